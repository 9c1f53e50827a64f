package io.github.ytbeam.it.postgres;

import io.github.ytbeam.YtConnection;
import io.github.ytbeam.sorted.YtSortedTableIO;
import io.github.ytbeam.sorted.model.YtDifference;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.beam.runners.direct.DirectOptions;
import org.apache.beam.runners.direct.DirectRunner;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TypeDescriptors;

/** Compares the replica with PostgreSQL, in a pipeline of its own. */
record Comparison(PostgresServer postgres, Database database, YtConnection yt) {
  /** Returns sorted lines such as {@code CUSTOMERS 7 DIFFERENT [notes]}. */
  List<String> differences() {
    DirectOptions options = PipelineOptionsFactory.as(DirectOptions.class);
    options.setRunner(DirectRunner.class);
    // These checks of Beam's take most of the time, and the diff's own tests have them.
    options.setEnforceImmutability(false);
    options.setEnforceEncodability(false);
    Pipeline pipeline = Pipeline.create(options);
    Local<Queue<String>> found = new Local<>(new ConcurrentLinkedQueue<>());
    for (ShopTable table : ShopTable.values()) {
      SourceRows.read(pipeline, postgres, database, table)
          .apply(
              "Compare " + table,
              YtSortedTableIO.<Row>diff().withConnection(yt).against(table.replicaPath()))
          .apply(
              "Collect " + table,
              MapElements.into(TypeDescriptors.booleans())
                  .via(difference -> found.get().add(describe(table, difference))));
    }
    pipeline.run().waitUntilFinish();
    return found.get().stream().sorted().toList();
  }

  private static String describe(ShopTable table, YtDifference difference) {
    Row row = difference.getExpected() != null ? difference.getExpected() : difference.getStored();
    Object key = row.getValue("id");
    return "%s %s %s %s".formatted(table, key, difference.getKind(), difference.getColumns());
  }
}

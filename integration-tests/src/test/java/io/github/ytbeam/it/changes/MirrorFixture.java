package io.github.ytbeam.it.changes;

import static io.github.ytbeam.it.harness.TestCluster.rooted;

import io.github.ytbeam.changes.YtChangeRecord;
import io.github.ytbeam.changes.YtChangesIO;
import io.github.ytbeam.changes.YtDebeziumWrite;
import io.github.ytbeam.it.harness.Collector;
import io.github.ytbeam.it.harness.Mode;
import io.github.ytbeam.it.harness.SinkTest;
import io.github.ytbeam.sorted.YtSortedTableIO;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.errorhandling.BadRecord;
import org.apache.beam.sdk.transforms.errorhandling.ErrorHandler;
import org.apache.beam.sdk.values.Row;
import org.joda.time.Duration;

/** A mirror, and jobs that give it records. */
abstract class MirrorFixture extends SinkTest {
  static final String ROOT = rooted("//home/replica");

  YtDebeziumWrite mirror =
      YtChangesIO.fromDebezium()
          .withConnection(connection)
          .to(ROOT)
          .withBackoffDuration(Duration.millis(10));

  MirrorFixture(Mode mode) {
    super(mode);
  }

  static String pathOf(String table) {
    return ROOT + "/public/" + table;
  }

  /** Runs one job, and returns the reasons of its bad rows. */
  List<String> apply(YtChangeRecord... records) {
    return apply(List.of(records));
  }

  List<String> apply(List<YtChangeRecord> records) {
    Collector<BadRecord> badRows = new Collector<>();
    try (ErrorHandler.BadRecordErrorHandler<?> handler =
        pipeline.registerBadRecordErrorHandler(badRows)) {
      pipeline.apply(Create.of(records)).apply(mirror.withErrorHandler(handler));
    }
    run();
    return badRows.values().stream().map(bad -> bad.getFailure().getDescription()).toList();
  }

  /** Returns a table's rows as the scan gives them. */
  List<Row> read(String table) {
    Collector<Row> rows =
        Collector.of(
            pipeline.apply(YtSortedTableIO.read().withConnection(connection).from(pathOf(table))));
    run();
    return rows.values();
  }

  /** Returns one column by key. */
  Map<Object, Object> column(String table, String name) {
    Map<Object, Object> values = new TreeMap<>();
    cluster
        .readTable(pathOf(table))
        .forEach(row -> values.put(row.get("id"), String.valueOf(row.get(name))));
    return values;
  }
}

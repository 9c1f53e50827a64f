package io.github.ytbeam.it.tables;

import com.google.common.collect.Maps;
import io.github.ytbeam.it.harness.Mode;
import io.github.ytbeam.it.harness.SinkTest;
import io.github.ytbeam.sorted.YtSortedTableIO;
import io.github.ytbeam.sorted.model.YtMutation;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.coders.SerializableCoder;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.values.PCollection;

/** Writes mutations, and reads tables without their nulls. */
abstract class TablesFixture extends SinkTest {
  static final String KEY = "{name=id;type=int64;sort_order=ascending}";

  TablesFixture() {
    super(Mode.DIRECT_BATCH);
  }

  static String schema(String columns) {
    return "[" + KEY + ";" + columns + "]";
  }

  static YtMutation row(long id, String column, Object value) {
    return YtMutation.update(Map.of("id", id, column, value));
  }

  static PCollection<YtMutation> input(Pipeline job, YtMutation... changes) {
    return job.apply(Create.of(List.of(changes)).withCoder(SerializableCoder.of(YtMutation.class)));
  }

  /** Runs a write, and returns the reasons of its bad rows. */
  List<String> apply(YtSortedTableIO.Write<YtMutation> write, YtMutation... changes) {
    Outputs outputs = collect(input(pipeline, changes), write);
    run();
    return outputs.reasons();
  }

  List<Map<String, Object>> rowsOf(String table) {
    return cluster.readTable(table).stream()
        .map(row -> Maps.filterValues(row, Objects::nonNull))
        .toList();
  }
}

package io.github.ytbeam.it.quirks;

import static java.util.Comparator.comparing;
import static org.junit.Assert.assertEquals;

import io.github.ytbeam.emulator.YtEmulator;
import io.github.ytbeam.emulator.YtQuirk;
import io.github.ytbeam.it.harness.Collector;
import io.github.ytbeam.it.harness.Mode;
import io.github.ytbeam.it.harness.SinkTest;
import io.github.ytbeam.it.harness.TestCluster;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonParser;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.values.PBegin;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;

/** A test on an emulator with some of a real cluster's quirks. */
abstract class QuirkTest extends SinkTest {
  static final String TABLE = "//tmp/shop/table";
  static final String ID = "{name=id;type=int64;sort_order=ascending}";
  static final String SCHEMA = "[" + ID + ";{name=n;type=int64}]";
  static final Schema FIELDS =
      Schema.builder().addInt64Field("id").addNullableInt64Field("n").build();

  QuirkTest(YtQuirk... quirks) {
    super(Mode.DIRECT_BATCH, TestCluster.of(YtEmulator.builder().withQuirks(quirks).start()));
  }

  static Row row(long id) {
    return Row.withSchema(FIELDS).addValues(id, 1000 * id).build();
  }

  static List<Row> rowsBelow(long count) {
    return LongStream.range(0, count).mapToObj(QuirkTest::row).toList();
  }

  PCollection<Row> input(long count) {
    return pipeline.apply(Create.of(rowsBelow(count)).withRowSchema(FIELDS));
  }

  List<Row> read(PTransform<PBegin, PCollection<Row>> source) {
    Collector<Row> rows = Collector.of(pipeline.apply(source));
    run();
    return rows.values().stream().sorted(comparing(row -> row.getInt64("id"))).toList();
  }

  void assertStored(String path, long count) {
    assertEquals(
        rowsBelow(count),
        cluster.readTable(path).stream()
            .map(row -> Row.withSchema(FIELDS).addValues(row.get("id"), row.get("n")).build())
            .sorted(comparing(row -> row.getInt64("id")))
            .toList());
  }

  Yson get(String path) {
    return YsonParser.parse(cluster.execute("get", "{path=\"" + path + "\"}")).get("value");
  }

  long requests(String command) {
    return emulator().requests().stream()
        .filter(request -> request.command().equals(command))
        .count();
  }
}

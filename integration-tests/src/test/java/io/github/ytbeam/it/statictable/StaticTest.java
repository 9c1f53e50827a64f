package io.github.ytbeam.it.statictable;

import static io.github.ytbeam.it.harness.Conditions.await;
import static io.github.ytbeam.it.harness.TestCluster.rooted;
import static java.util.stream.Collectors.joining;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;

import com.google.common.base.Throwables;
import com.google.common.collect.Lists;
import io.github.ytbeam.it.harness.Collector;
import io.github.ytbeam.it.harness.Mode;
import io.github.ytbeam.it.harness.SinkTest;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonParser;
import io.github.ytbeam.statictable.YtStaticRead;
import io.github.ytbeam.statictable.YtStaticTableIO;
import io.github.ytbeam.statictable.YtStaticWrite;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.stream.LongStream;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.errorhandling.BadRecord;
import org.apache.beam.sdk.transforms.errorhandling.ErrorHandler;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.joda.time.Duration;
import org.junit.Rule;
import org.junit.rules.TemporaryFolder;

/** Tables of numbered items, and transforms for them. */
abstract class StaticTest extends SinkTest {
  static final String FOLDER = rooted("//tmp/static");
  static final String TABLE = FOLDER + "/items";
  static final String DIRECTORY = FOLDER + "/sequence";
  static final String COLUMNS = "[{name=id;type_v3=int64};{name=name;type=utf8}]";
  static final String COMMIT = "commit_transaction";
  static final Duration PERIOD = Duration.standardSeconds(1);
  static final Schema ITEM =
      Schema.builder().addInt64Field("id").addNullableStringField("name").build();

  @Rule public final TemporaryFolder folder = new TemporaryFolder();

  StaticTest(Mode mode) {
    super(mode);
  }

  YtStaticRead read() {
    return YtStaticTableIO.read()
        .withConnection(connection)
        .withBackoffDuration(Duration.millis(10));
  }

  YtStaticWrite<Row> write() {
    return YtStaticTableIO.<Row>write()
        .withConnection(connection)
        .withBackoffDuration(Duration.millis(10));
  }

  YtStaticWrite<Row> sequence() {
    return write()
        .toDirectory(DIRECTORY)
        .withPeriod(PERIOD)
        .withTimeToLive(Duration.standardHours(1));
  }

  List<String> tables() {
    return cluster.list(DIRECTORY).stream().map(name -> DIRECTORY + "/" + name).toList();
  }

  List<Long> idsIn(List<String> tables) {
    return tables.stream().flatMap(table -> storedIds(table).stream()).toList();
  }

  void awaitRows(long count) {
    await(count + " rows are published", () -> idsIn(tables()).size() >= count);
  }

  void createDirectory(String path) {
    cluster.execute("create", "{type=map_node;path=\"%s\";recursive=%%true}".formatted(path));
  }

  static Row item(long id) {
    return Row.withSchema(ITEM).addValues(id, "item " + id).build();
  }

  static PCollection<Row> items(PCollection<Long> ids) {
    return ids.apply("Items", MapElements.into(TypeDescriptors.rows()).via(StaticTest::item))
        .setRowSchema(ITEM);
  }

  static List<Long> range(long from, long to) {
    return LongStream.range(from, to).boxed().toList();
  }

  /** Makes a table appear with all its rows. */
  void createItems(String path, long from, long to) {
    String draft = rooted("//tmp/draft");
    cluster.createStaticTable(draft, COLUMNS);
    insertItems(draft, from, to);
    cluster.execute(
        "move",
        "{source_path=\"%s\";destination_path=\"%s\";recursive=%%true}".formatted(draft, path));
  }

  void insertItems(String path, long from, long to) {
    cluster.insertRows(
        path,
        range(from, to).stream()
            .map(id -> "{id=%d;name=\"item %d\"};".formatted(id, id))
            .collect(joining()));
  }

  /** Returns the ids in a table's order, and checks the other column. */
  List<Long> storedIds(String path) {
    List<Long> ids = new ArrayList<>();
    for (Map<String, Object> row : cluster.readTable(path)) {
      assertEquals(Map.of("id", row.get("id"), "name", "item " + row.get("id")), row);
      ids.add((Long) row.get("id"));
    }
    return ids;
  }

  /** Returns the sorted ids of some rows, and checks their other field. */
  static List<Long> idsOf(Collector<Row> rows) {
    List<Row> values = rows.values();
    values.forEach(row -> assertEquals(item(row.getInt64("id")), row));
    return sorted(Lists.transform(values, row -> row.getInt64("id")));
  }

  static List<Long> sorted(List<Long> ids) {
    return ids.stream().sorted().toList();
  }

  Yson attribute(String path, String name) {
    return YsonParser.parse(cluster.execute("get", "{path=\"%s/@%s\"}".formatted(path, name)))
        .get("value");
  }

  long requests(String command) {
    return emulator().requests().stream().filter(each -> each.command().equals(command)).count();
  }

  /** Applies a write with an error handler, and returns the handler. */
  Collector<BadRecord> badRowsOf(PCollection<Row> input, YtStaticWrite<Row> write) {
    Collector<BadRecord> badRows = new Collector<>();
    try (ErrorHandler.BadRecordErrorHandler<?> handler =
        pipeline.registerBadRecordErrorHandler(badRows)) {
      input.apply(write.withErrorHandler(handler));
    }
    return badRows;
  }

  static String failureOf(Future<?> job) {
    return Throwables.getStackTraceAsString(assertThrows(ExecutionException.class, job::get));
  }
}

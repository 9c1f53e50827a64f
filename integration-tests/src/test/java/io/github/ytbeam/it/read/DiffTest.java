package io.github.ytbeam.it.read;

import static io.github.ytbeam.it.harness.TestCluster.rooted;
import static java.util.stream.Collectors.joining;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsInAnyOrder;
import static org.junit.Assert.assertEquals;

import io.github.ytbeam.YtTies;
import io.github.ytbeam.it.harness.Collector;
import io.github.ytbeam.it.harness.Mode;
import io.github.ytbeam.it.harness.SinkTest;
import io.github.ytbeam.sorted.YtSortedDiff;
import io.github.ytbeam.sorted.YtSortedTableIO;
import io.github.ytbeam.sorted.model.YtDifference;
import io.github.ytbeam.sorted.model.YtMutation;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.beam.sdk.coders.SerializableCoder;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.WithTimestamps;
import org.apache.beam.sdk.transforms.windowing.SlidingWindows;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.joda.time.Duration;
import org.joda.time.Instant;
import org.junit.Before;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;
import org.junit.runners.Parameterized.Parameters;

/** A diff finds each damaged row and nothing else, whatever the windows of its input. */
@RunWith(Parameterized.class)
public class DiffTest extends SinkTest {
  private static final String TABLE = rooted("//tmp/replica");
  private static final String COLUMNS =
      """
      [{name=hash;type=uint64;sort_order=ascending;expression="farm_hash(id)"};
       {name=id;type=int64;sort_order=ascending};{name=name;type=utf8};
       {name=version;type=int64;required=%true}]
      """;
  private static final Schema SOURCE =
      Schema.builder().addInt32Field("id").addNullableStringField("name").build();
  private static final int ROWS = 200;

  @Parameters(name = "{0}")
  public static Mode[] modes() {
    return Mode.usually(Mode.FLINK_BATCH);
  }

  public DiffTest(Mode mode) {
    super(mode);
  }

  @Before
  public void fillTable() {
    cluster.createTable(TABLE, COLUMNS, 4);
    cluster.insertRows(
        TABLE,
        IntStream.range(0, ROWS)
            .mapToObj(id -> "{id=%d;name=n%d;version=7}".formatted(id, id))
            .collect(joining(";")));
  }

  @Test
  public void findsEachKindOfDamage() {
    cluster.insertRows(
        TABLE, "{id=1;name=wrong;version=7};{id=2;version=7};{id=-1;name=x;version=7}");

    Collector<YtDifference> found = Collector.of(source(ROWS + 1).apply(diff()));
    run();

    assertThat(
        found.values().stream().map(DiffTest::describe).toList(),
        containsInAnyOrder(
            "DIFFERENT [name]: [1, n1] [1, wrong, 7]",
            "DIFFERENT [name]: [2, n2] [2, null, 7]",
            "EXTRA: null [-1, x, 7]",
            "MISSING: [200, n200] null"));
  }

  @Test
  public void aRepairHasTheStoredVersionAndLosesToANewerChange() {
    cluster.insertRows(
        TABLE, "{id=1;name=wrong;version=7};{id=2;name=wrong;version=7};{id=-1;name=x;version=7}");
    Collector<YtDifference> found = Collector.of(source(ROWS).apply(diff()));
    run();
    cluster.insertRows(TABLE, "{id=2;name=newer;version=8}");

    pipeline
        .apply(
            Create.of(found.values().stream().map(YtDifference::toVersionedRepair).toList())
                .withCoder(SerializableCoder.of(YtMutation.class)))
        .apply(
            this.<YtMutation>writeTo(TABLE)
                .withVersionColumn("version")
                .withTies(YtTies.INCOMING_WINS)
                .withMutationFn(repair -> repair));
    run();

    assertEquals(
        List.of(
            Map.of("id", 0L, "name", "n0", "version", 7L),
            Map.of("id", 1L, "name", "n1", "version", 7L),
            Map.of("id", 2L, "name", "newer", "version", 8L)),
        cluster.selectRows(
            "id, name, version from [" + TABLE + "] where id < 3 order by id limit 9"));
  }

  private PCollection<Row> source(int rows) {
    return pipeline
        .apply(
            Create.of(
                    IntStream.range(0, rows)
                        .mapToObj(id -> Row.withSchema(SOURCE).addValues(id, "n" + id).build())
                        .toList())
                .withRowSchema(SOURCE))
        .apply(WithTimestamps.of(row -> Instant.ofEpochMilli(row.getInt32("id"))))
        .apply(Window.into(SlidingWindows.of(Duration.millis(20)).every(Duration.millis(10))));
  }

  private YtSortedDiff<Row> diff() {
    return YtSortedTableIO.<Row>diff().withConnection(connection).against(TABLE);
  }

  private static String describe(YtDifference difference) {
    return difference
        + ": "
        + Stream.of(difference.getExpected(), difference.getStored())
            .map(row -> row == null ? "null" : row.getValues().toString())
            .collect(joining(" "));
  }
}

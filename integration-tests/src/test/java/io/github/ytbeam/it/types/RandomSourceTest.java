package io.github.ytbeam.it.types;

import static io.github.ytbeam.it.harness.TestCluster.rooted;
import static java.util.stream.Collectors.toSet;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsInAnyOrder;
import static org.hamcrest.Matchers.hasItem;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.not;
import static org.junit.Assert.assertEquals;

import io.github.ytbeam.it.harness.Collector;
import io.github.ytbeam.it.harness.Matrix;
import io.github.ytbeam.it.harness.Mode;
import io.github.ytbeam.it.harness.SinkTest;
import io.github.ytbeam.random.YtRandomIO;
import java.util.Set;
import java.util.stream.LongStream;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;
import org.junit.runners.Parameterized.Parameters;

@RunWith(Parameterized.class)
public class RandomSourceTest extends SinkTest {
  private static final String TABLE = rooted("//tmp/load");

  @Parameters(name = "{0}")
  public static Mode[] modes() {
    return Matrix.pick(
        new Mode[] {Mode.FLINK_STREAMING}, new Mode[] {Mode.DIRECT_BATCH, Mode.FLINK_STREAMING});
  }

  public RandomSourceTest(Mode mode) {
    super(mode);
  }

  @Test
  public void theRowsFollowFromTheSeedWhateverThePartitions() {
    YtRandomIO.Read source = upTo(101).withSeed(7).withRowSize(50);
    PCollection<Row> rows = pipeline.apply("One", source.withPartitions(1));
    Collector<Row> one = Collector.of(rows);
    Collector<Row> seven =
        Collector.of(
            pipeline.apply("Seven", source.withPartitions(7).withMaxRowsPerSecond(10_000)));
    run();

    Set<Row> expected = LongStream.range(0, 101).mapToObj(source.rowByNumber()).collect(toSet());
    assertThat(expected, hasSize(101));
    assertThat(one.values(), containsInAnyOrder(expected.toArray()));
    assertThat(seven.values(), containsInAnyOrder(expected.toArray()));
    assertThat(expected, not(hasItem(source.withSeed(8).rowByNumber().apply(0))));
    assertEquals(42, source.rowByNumber().apply(0).getString("data").length());
    assertEquals(mode.isStreaming(), rows.isBounded() == PCollection.IsBounded.UNBOUNDED);
  }

  @Test
  public void theRowsFitATableOfEveryType() {
    cluster.createTable(TABLE, EveryType.TABLE);
    pipeline.apply(upTo(200).fitting(connection, TABLE)).apply(writeTo(TABLE));
    run();

    assertThat(cluster.readTable(TABLE), hasSize(200));
  }

  @Test
  public void aKeyRangeIsSpelledOutOverNarrowColumns() {
    cluster.createTable(
        TABLE,
        """
        [{name=hash;type=uint64;sort_order=ascending;expression="farm_hash(n)"};{name=flag;type=boolean;sort_order=ascending};
         {name=n;type=int8;sort_order=ascending};{name=day;type=date;sort_order=ascending};{name=v;type=string};{name=zoned;type=tz_date}]
        """);
    pipeline
        .apply(upTo(5000).withKeyRange(300).withRowSize(40).fitting(connection, TABLE))
        .apply(writeTo(TABLE));
    run();

    assertThat(cluster.readTable(TABLE), hasSize(300));
  }

  @Test
  public void whatCannotBeFittedIsRefused() {
    assertRefusedAtLaunch(
        () -> upTo(1).fitting(connection, rooted("//tmp")), rooted("//tmp is not a table"));
    assertRefusedAtLaunch(
        () -> upTo(1).fitting(connection, TABLE), "Cannot read the schema of " + TABLE);
    assertRefusedAtLaunch(
        () -> upTo(1).withSchema("[{name=at;type=tz_date;required=%true}]"), "column \"at\"");
  }

  private YtRandomIO.Read upTo(long rows) {
    YtRandomIO.Read source = YtRandomIO.read().withRowCount(rows);
    return mode.isStreaming() ? source.asUnbounded() : source;
  }
}

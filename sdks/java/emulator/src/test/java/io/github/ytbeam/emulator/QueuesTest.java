package io.github.ytbeam.emulator;

import static io.github.ytbeam.emulator.TestCluster.assertRefused;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import io.github.ytbeam.emulator.RawHttp.Response;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonParser;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;

public class QueuesTest {
  private static final String QUEUE = TestCluster.TABLE;
  private static final String PULL = "queue_path=\"//tmp/t\";";

  @Rule public final TestCluster yt = new TestCluster();

  @Before
  public void createQueue() {
    yt.emulator.createQueue(QUEUE, "[{name=n;type=int64}]", 2);
  }

  @Test
  public void rowsAreAppendedToTheTabletThatTheyName() {
    yt.insert("", in(1, 10) + in(0, 20) + in(1, 10)).assertOk();
    pull(0, 0, "").assertRows(at(0, 0, 20));
    pull(1, 0, "").assertRows(at(1, 0, 10) + at(1, 1, 10));
    pull(1, 2, "").assertRows("");
    assertEquals(
        Map.of("$tablet_index", 1L, "$row_index", 1L, "n", 10L),
        yt.emulator.readTable(QUEUE).get(2));
    assertEquals(Map.of(0, 1, 1, 2), yt.emulator.transactions().get(0).rowsByTablet(QUEUE));
  }

  @Test
  public void rowsThatNameNoTabletShareAMountedOne() {
    yt.onTable("unmount_table", "first_tablet_index=0;last_tablet_index=0").assertOk();
    yt.insert("", "{n=1};{n=2;\"$tablet_index\"=#}").assertOk();
    pull(1, 0, "").assertRows(at(1, 0, 1) + at(1, 1, 2));
    yt.insert("", in(0, 3)).assertFails(1702, "unmounted");
    pull(0, 0, "").assertFails(1702, "unmounted");
    yt.onTable("unmount_table", "").assertOk();
    yt.insert("", "{n=1}").assertFails(1702, "has no mounted tablets");
  }

  @Test
  public void whatOnlySortedTablesCanDoIsRefused() {
    yt.insert(TestCluster.UPDATE, "{n=1}").assertFails(1, "for ordered tables");
    yt.delete("", "{n=1}").assertFails(1, "is not sorted");
    yt.lookup("", "{n=1}").assertFails(1, "is not sorted");
    yt.insert("", in(2, 1)).assertFails(1, "Invalid tablet index");
    yt.insert("", "{\"$row_index\"=1}").assertFails(307, "No column");
    pull(2, 0, "").assertFails(1701, "Invalid tablet index");
    pull(0, -1, "").assertFails(1, "negative");
    pull(0, 0, "max_row_count=0").assertFails(1, "positive");
  }

  @Test
  public void aBatchEndsAtEitherLimit() {
    yt.insert("", in(0, 1) + in(0, 2) + in(0, 3)).assertOk();
    pull(0, 1, "max_row_count=1").assertRows(at(0, 1, 2));
    pull(0, 0, "max_data_weight=1").assertRows(at(0, 0, 1));
    pull(0, 0, "max_data_weight=1000;data_weight_per_row_hint=500")
        .assertRows(at(0, 0, 1) + at(0, 1, 2));
  }

  @Test
  public void aTrimmedOffsetIsSkippedInSilence() {
    yt.insert("", in(0, 1) + in(0, 2) + in(0, 3)).assertOk();
    yt.emulator.trimRows(QUEUE, 0, 2);
    yt.onTable("trim_rows", "tablet_index=0;trimmed_row_count=1").assertOk();
    yt.onTable("trim_rows", "tablet_index=0;trimmed_row_count=4").assertFails(1, "only has 3");

    Response batch = pull(0, 0, "");
    batch.assertRows(at(0, 2, 3));
    assertEquals(
        YsonParser.parse("{start_offset=2}"),
        YsonParser.parse(batch.headers.get("X-YT-Response-Parameters")));
    assertEquals(Yson.of(3), info(0).get("total_row_count"));
    assertEquals(Yson.of(2), info(0).get("trimmed_row_count"));
  }

  @Test
  public void theServerFillsInTimestampAndWeight() {
    yt.createMounted(
        "{name=s;type=string};{name=\"$timestamp\";type=uint64};{name=\"$cumulative_data_weight\";type=int64}");
    String transaction = yt.beginWriting("", "{s=foo};{s=a}");
    long committed = yt.commit(transaction).node().get("primary_commit_timestamp").asLong();
    yt.select("", "[$timestamp] as t, [$cumulative_data_weight] as w from [//tmp/t]")
        .assertRows("{t=%du;w=20};{t=%du;w=38}".formatted(committed, committed));
    assertEquals(committed, info(0).get("last_write_timestamp").asLong());
    assertTrue(info(0).get("barrier_timestamp").asLong() >= committed);
    yt.insert("", "{\"$timestamp\"=1u}").assertFails(307, "No column");
    yt.create("{name=\"$timestamp\";type=int64}", "").assertFails(314, "Invalid type");
  }

  @Test
  public void queriesFindTheFirstRowSinceAnInstant() {
    yt.createMounted("{name=n;type=int64};{name=\"$timestamp\";type=uint64}", "tablet_count=2");
    yt.emulator.insertRows(QUEUE, in(0, 1) + in(1, 1), Instant.ofEpochSecond(100));
    yt.emulator.insertRows(QUEUE, in(0, 2), Instant.ofEpochSecond(300));
    yt.emulator.insertRows(QUEUE, in(0, 3), Instant.ofEpochSecond(200));
    String since = " from [//tmp/t] where [$timestamp] >= " + (200L << 30) + "u ";
    yt.select(
            "", "[$tablet_index] as t, min([$row_index]) as r" + since + "group by [$tablet_index]")
        .assertRows("{t=0;r=1}");
    yt.select("", "n" + since + "and [$tablet_index] = 0 order by [$timestamp] limit 1")
        .assertRows("{n=3}");
  }

  @Test
  public void aConflictOnASortedRowAppendsNothing() {
    yt.emulator.createTable("//tmp/s", TestCluster.DEFAULT_SCHEMA);
    String winner = yt.beginWriting("", in(0, 1));
    String loser = yt.beginWriting("", in(0, 2));
    for (String transaction : List.of(winner, loser)) {
      yt.http.call("insert_rows", transaction + "path=\"//tmp/s\"", "{key=1;value=a}").assertOk();
    }
    pull(0, 0, "").assertRows("");
    yt.commit(winner).assertOk();
    yt.commit(loser).assertFails(1700, "Row lock conflict");
    pull(0, 0, "").assertRows(at(0, 0, 1));
  }

  @Test
  public void reshardingAddsEmptyTabletsOrGluesTheLastOnes() {
    yt.insert("", in(0, 1) + in(1, 2)).assertOk();
    yt.onTable("reshard_table", "tablet_count=3").assertFails(1706, "unmounted");
    yt.emulator.reshardTable(QUEUE, 3);
    assertEquals(Yson.of(3), yt.attribute("tablet_count"));
    yt.insert("", in(2, 3) + in(2, 4)).assertOk();
    yt.emulator.trimRows(QUEUE, 2, 1);
    assertRefused("not fully trimmed", () -> yt.emulator.reshardTable(QUEUE, 1));
    yt.emulator.trimRows(QUEUE, 2, 2);
    yt.emulator.reshardTable(QUEUE, 1);
    yt.assertTable(at(0, 0, 1) + at(0, 1, 2));
  }

  @Test
  public void aNewColumnIsNullInOldRows() {
    yt.insert("", in(0, 1)).assertOk();
    yt.emulator.alterTable(QUEUE, "[{name=n;type=int64};{name=s;type=string}]");
    yt.select("", "n, s from [//tmp/t]").assertRows("{n=1;s=#}");
  }

  @Test
  public void commitOrderingChangesOnlyWhileUnmounted() {
    String attribute = "path=\"//tmp/t/@commit_ordering\"";
    assertEquals(Yson.of("weak"), yt.attribute("commit_ordering"));
    yt.http.call("set", attribute, "strong").assertFails(1706, "unmounted");
    yt.onTable("unmount_table", "").assertOk();
    yt.http.call("set", attribute, "strong").assertOk();
    assertEquals(Yson.of("strong"), yt.attribute("commit_ordering"));
  }

  @Test
  public void discardedRowsStillCount() {
    YtRowTally tally = yt.emulator.discardRows(QUEUE);
    yt.insert("", in(0, 1) + in(0, 2)).assertOk();
    assertEquals(2, tally.rows());
    assertEquals(Yson.of(2), info(0).get("total_row_count"));
    pull(0, 0, "").assertRows("");
  }

  @Test
  public void faultsHitAppendsAndPulls() {
    yt.emulator.inject(YtFault.refuseRow(QUEUE, row -> row.get("n").equals(13L), 307));
    yt.insert("", in(0, 1) + in(0, 13)).assertFails(307, "Injected");
    yt.insert("", in(0, 1) + in(0, 2)).assertOk();

    yt.emulator.inject(YtFault.failInTrailers(105).times(1));
    Response failed = pull(0, 0, "");
    failed.assertRows(at(0, 0, 1));
    failed.assertFails(105, "Injected");

    yt.emulator.inject(YtFault.breakStream());
    assertThrows(UncheckedIOException.class, () -> pull(0, 0, ""));
  }

  private Response pull(int tablet, long offset, String parameters) {
    return yt.http.call(
        "pull_queue", PULL + "partition_index=" + tablet + ";offset=" + offset + ";" + parameters);
  }

  private Yson info(int tablet) {
    return yt.onTable("get_tablet_infos", "tablet_indexes=[" + tablet + "]")
        .node()
        .get("tablets")
        .asList()
        .get(0);
  }

  private static String in(int tablet, int n) {
    return "{\"$tablet_index\"=%d;n=%d};".formatted(tablet, n);
  }

  private static String at(int tablet, int row, int n) {
    return "{\"$tablet_index\"=%d;\"$row_index\"=%d;n=%d};".formatted(tablet, row, n);
  }
}

package io.github.ytbeam.it.release;

import static io.github.ytbeam.it.harness.Conditions.PATIENCE;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.both;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.greaterThan;
import static org.hamcrest.Matchers.lessThan;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;

import com.google.common.base.Throwables;
import io.github.ytbeam.emulator.YtFault;
import io.github.ytbeam.it.harness.Counters;
import io.github.ytbeam.it.harness.Subprocess;
import io.github.ytbeam.it.harness.TestCluster;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.Test;

/** This checkout honours what the release's batch jobs have left on the cluster. */
public class ReleasedRunsIT extends ReleaseFixture {
  @Test
  public void aFailedSumIsFinishedByItsId() throws Exception {
    emulator.createTable(Jobs.SUMS, Counters.SCHEMA, 4);
    failOnTheRelease(halfWayThrough(Jobs.SUMS), job("sum", "monday"));
    assertPartial(Counters.rowsCounted(TestCluster.of(emulator)));
    emulator.reshardTable(Jobs.SUMS, 7);

    Jobs.run(job("sum", "monday"));

    Counters.assertExact(TestCluster.of(emulator), Jobs.ROWS);
  }

  @Test
  public void aFailedAppendToAQueueIsFinishedByItsId() throws Exception {
    emulator.createQueue(Jobs.QUEUE, ITEM_COLUMNS, 2);
    failOnTheRelease(halfWayThrough(Jobs.QUEUE), job("append", "monday"));
    assertPartial(idsIn(Jobs.QUEUE).size());

    Jobs.run(job("append", "monday"));

    assertItems(Jobs.QUEUE);
  }

  @Test
  public void aStaticAppendThatFailedAfterItsCommitAddsNothingMore() throws Exception {
    emulator.createStaticTable(Jobs.ARCHIVE, ITEM_COLUMNS);
    failOnTheRelease(YtFault.loseReply(), job("archive", "monday"));
    assertItems(Jobs.ARCHIVE);

    Jobs.run(job("archive", "monday"));

    assertItems(Jobs.ARCHIVE);
  }

  @Test
  public void aConsumersFailedRunComesFirstAndKeepsItsRows() throws Exception {
    String copy = Jobs.READ_BY + "queue";
    emulator.createQueue(Jobs.QUEUE, IDS, 1);
    emulator.createQueue(copy, IDS, 1);
    emulator.createConsumer(Jobs.CONSUMER, Jobs.QUEUE);
    insertIds(Jobs.QUEUE, 0, Jobs.ROWS);
    failOnTheRelease(halfWayThrough(copy), job("consume", "monday"));
    assertPartial(idsIn(copy).size());
    insertIds(Jobs.QUEUE, Jobs.ROWS, Jobs.ROWS + 10);

    assertThat(
        Throwables.getStackTraceAsString(
            assertThrows(RuntimeException.class, () -> Jobs.run(job("consume", "tuesday")))),
        containsString("monday"));

    Jobs.run(job("consume", "monday"));
    assertIds(copy, Jobs.ROWS);

    Jobs.run(job("consume", "tuesday"));
    assertIds(copy, Jobs.ROWS + 10);
    assertEquals(Map.of(0, Jobs.ROWS + 10L), emulator.consumerOffsets(Jobs.CONSUMER, Jobs.QUEUE));
  }

  @Test
  public void tombstonesKeepOlderWritesOut() throws Exception {
    emulator.createTable(Jobs.ITEMS, "[" + HASHED_ID + "{name=version;type=int64}]", 2);
    try (Subprocess released = RELEASE.start(job("change", "deletes"))) {
      released.awaitSuccess(PATIENCE);
    }

    Jobs.run(job("change", "writes"));

    assertEquals(
        LongStream.range(0, Jobs.ROWS).filter(id -> id % 2 == 1 || id % 10 > 5).boxed().toList(),
        idsIn(Jobs.ITEMS).stream().sorted().toList());
  }

  private void failOnTheRelease(YtFault fault, String[] job) throws Exception {
    try (YtFault.Handle injected = emulator.inject(fault);
        Subprocess released = RELEASE.start(job)) {
      assertEquals(released.output(), 1, released.awaitExit(PATIENCE));
      assertThat(released.output(), injected.hits(), greaterThan(0));
    }
    emulator.expireMasterTransactions();
  }

  private static YtFault halfWayThrough(String table) {
    return YtFault.refuseRow(table, row -> true, 105).skip(20);
  }

  private static void assertPartial(long rows) {
    assertThat(rows, both(greaterThan(0L)).and(lessThan((long) Jobs.ROWS)));
  }
}

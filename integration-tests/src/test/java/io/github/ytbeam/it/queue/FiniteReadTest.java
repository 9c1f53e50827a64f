package io.github.ytbeam.it.queue;

import static io.github.ytbeam.it.harness.Conditions.PATIENCE;
import static io.github.ytbeam.it.harness.TestCluster.rooted;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsInAnyOrder;
import static org.junit.Assert.assertEquals;

import com.google.common.primitives.Longs;
import io.github.ytbeam.emulator.YtFault;
import io.github.ytbeam.it.harness.Collector;
import io.github.ytbeam.it.harness.Mode;
import io.github.ytbeam.it.harness.Orders;
import java.util.List;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.transforms.Reify;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TimestampedValue;
import org.joda.time.Duration;
import org.junit.Test;

/** Where a read starts and ends, and what it does about trimmed rows. */
public class FiniteReadTest extends QueueFixture {
  public FiniteReadTest() {
    super(Mode.DIRECT_BATCH);
  }

  @Test
  public void everyRowComesOnceThroughBrokenRepliesAndNoneThatCameLater() throws Exception {
    add(0, 0, 12_000);
    add(3, 12_000, 12_500);
    pipeline = Pipeline.create(Mode.FLINK_BATCH.options());
    PCollection<Row> rows = pipeline.apply(events.asFinite());
    Collector<Row> seen = Collector.of(rows);

    YtFault.Handle held = emulator().inject(YtFault.hang().on("pull_queue").times(2));
    Future<PipelineResult> job = start();
    held.awaitHits(1, PATIENCE);
    add(0, 20_000, 20_010);
    add(1, 20_010, 20_020);
    List<YtFault.Handle> faults =
        List.of(
            emulator().inject(YtFault.breakStream().on("pull_queue").skip(1).times(2)),
            emulator().inject(YtFault.failInTrailers(105).on("pull_queue").skip(2).times(2)));
    held.close();

    assertEquals(12_500, counter(job.get(), "rows_read"));
    Events.assertRead(seen.values(), 0, 12_500);
    assertEquals(PCollection.IsBounded.BOUNDED, rows.isBounded());
    assertThat(faults.stream().map(YtFault.Handle::hits).toList(), contains(2, 2));
  }

  @Test
  public void systemColumnsComeOnRequestAndRowsHaveTheirCommitTimes() {
    add(2, 0, 2, 5);
    add(2, 2, 3, -5);
    Collector<TimestampedValue<Row>> seen =
        Collector.of(
            pipeline
                .apply(events.withColumns("$tablet_index", "$row_index", "n").asFinite())
                .apply(Reify.timestamps()));
    run();

    assertThat(
        seen.values().stream()
            .map(
                row ->
                    List.of(
                        row.getValue().getValues(), row.getTimestamp().getMillis() - T.getMillis()))
            .toList(),
        containsInAnyOrder(
            List.of(List.of(2L, 0L, 0L), 5000L),
            List.of(List.of(2L, 1L, 1L), 5000L),
            List.of(List.of(2L, 2L, 2L), -5000L)));
  }

  @Test
  public void aFilterPicksPartitions() {
    IntStream.range(0, 4).forEach(tablet -> add(tablet, 10L * tablet, 10L * tablet + 10));
    Events.assertRead(readAll(events.withPartitions(0, 1).withPartitions(2, 99)), 0, 10, 20, 40);
  }

  @Test
  public void aStartTimeIsExactWhereTimestampsStepBack() {
    fillAroundT();
    add(0, 900, 910, -300);
    add(0, 910, 920, 1);
    assertStartsAtT(910, 920);
  }

  @Test
  public void aStartTimeIsFoundByBisectionInCommitOrder() {
    orderByCommit();
    fillAroundT();
    assertStartsAtT();
    assertEquals(0, requests("select_rows"));
  }

  @Test
  public void aSearchByTimeSendsNoOldRowsAndGoesOnPastItsFirstQuery() {
    add(0, 0, 60_000, -10);
    add(0, 60_000, 120_000, -10);
    add(0, 120_000, 120_005, 0);
    Events.assertRead(readAll(events.startingAt(T)), 120_000, 120_005);
    // One pull is for the row by which a reshard would show.
    assertEquals(List.of(2L, 2L), List.of(requests("select_rows"), requests("pull_queue")));
  }

  @Test
  public void aTimeOlderThanWhatIsLeftActsAsEarliest() {
    add(0, 0, 10);
    cluster.trimRows(Events.PATH, 0, 4);
    Events.assertRead(readAll(events.startingAt("1")), 4, 10);
    Events.assertRead(readAll(events), 4, 10);
  }

  @Test
  public void mistakesAreRefusedAtLaunch() {
    cluster.createTable(Orders.PATH, Orders.TABLE_SCHEMA);
    cluster.createQueue(rooted("//tmp/bare"), "[{name=n;type=int64}]", 1);
    cluster.createConsumer(Events.CONSUMER, Events.PATH);

    assertRefusedAtLaunch(
        () -> pipeline.apply(events.from(Orders.PATH)), "is a sorted table, not a queue");
    assertRefusedAtLaunch(
        () -> pipeline.apply(events.asFinite().startingAtLatest()), "would skip all rows");
    assertRefusedAtLaunch(() -> pipeline.apply(advancing(events)), "needs withConsumer()");
    assertRefusedAtLaunch(
        () -> pipeline.apply(events.withRunId("a")), "withRunId() needs advancingAfter()");
    assertRefusedAtLaunch(
        () -> pipeline.apply(events.from(rooted("//tmp/none"))), "does not exist");
    assertRefusedAtLaunch(
        () -> pipeline.apply(events.withConsumer(Orders.PATH)), "yt create queue_consumer");
    assertRefusedAtLaunch(
        () -> pipeline.apply(events.withConsumer(Events.CONSUMER).asFinite()), "advancingAfter()");
    assertRefusedAtLaunch(
        () ->
            pipeline.apply(
                advancing(
                    consuming
                        .from(rooted("//tmp/bare"))
                        .startingAt(T)
                        .withPartitions(1, 2)
                        .withColumns("m"))),
        "is not registered",
        "needs the column $timestamp",
        "none of the queue's 1 tablets",
        "Column \"m\"");
    pipeline = Pipeline.create(Mode.FLINK_BATCH.options());
    assertRefusedAtLaunch(
        () -> pipeline.apply(events.withConsumer(Events.CONSUMER)), "--checkpointingInterval");
  }

  /** Tablet 0 straddles T, 1 lies wholly before it, 2 is empty, and 3 is trimmed past it. */
  private void fillAroundT() {
    add(0, 0, 300, -60);
    add(0, 300, 400, -1);
    add(0, 400, 500, 0);
    add(0, 500, 600, 30);
    add(1, 600, 700, -1);
    add(3, 700, 750, -1);
    add(3, 750, 800, 2);
    cluster.trimRows(Events.PATH, 3, 70);
  }

  private void assertStartsAtT(long... more) {
    // The resolution is a second, so the rows of T's own second count as after it.
    Events.assertRead(
        readAll(events.startingAt(T.plus(Duration.millis(999)))),
        Longs.concat(new long[] {400, 600, 770, 800}, more));
  }

  private long requests(String command) {
    return emulator().requests().stream()
        .filter(request -> request.command().equals(command))
        .count();
  }
}

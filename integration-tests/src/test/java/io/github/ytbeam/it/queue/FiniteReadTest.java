package io.github.ytbeam.it.queue;

import static io.github.ytbeam.it.harness.Conditions.PATIENCE;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.both;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsInAnyOrder;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.greaterThan;
import static org.hamcrest.Matchers.lessThan;
import static org.junit.Assert.assertEquals;

import com.google.common.primitives.Longs;
import io.github.ytbeam.DeliveryGuarantee;
import io.github.ytbeam.emulator.YtFault;
import io.github.ytbeam.it.harness.Collector;
import io.github.ytbeam.it.harness.Mode;
import io.github.ytbeam.it.harness.Orders;
import io.github.ytbeam.queue.YtQueueCommit;
import io.github.ytbeam.queue.YtQueueIO;
import io.github.ytbeam.queue.YtQueueRead;
import io.github.ytbeam.queue.YtQueueWrite;
import io.github.ytbeam.statictable.YtStaticTableIO;
import io.github.ytbeam.statictable.YtStaticWrite;
import io.github.ytbeam.statictable.YtWrittenTable;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.beam.runners.flink.FlinkPipelineOptions;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.Reify;
import org.apache.beam.sdk.values.PBegin;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TimestampedValue;
import org.joda.time.Duration;
import org.junit.Test;

/** Where a read starts and ends, and what it does about trimmed rows. */
public class FiniteReadTest extends QueueFixture {
  private static final String ARCHIVE = "//tmp/archive";

  private final YtQueueRead consuming = events.withConsumer(Events.CONSUMER).asFinite();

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

    YtFault.Handle held = emulator.inject(YtFault.hang().on("pull_queue").times(2));
    Future<PipelineResult> job = start();
    held.awaitHits(1, PATIENCE);
    add(0, 20_000, 20_010);
    add(1, 20_010, 20_020);
    List<YtFault.Handle> faults =
        List.of(
            emulator.inject(YtFault.breakStream().on("pull_queue").skip(1).times(2)),
            emulator.inject(YtFault.failInTrailers(105).on("pull_queue").skip(2).times(2)));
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
    assertEquals(List.of(2L, 1L), List.of(requests("select_rows"), requests("pull_queue")));
  }

  @Test
  public void aTimeOlderThanWhatIsLeftActsAsEarliest() {
    add(0, 0, 10, 0);
    emulator.trimRows(Events.PATH, 0, 4);
    Events.assertRead(readAll(events.startingAt("1")), 4, 10);
    Events.assertRead(readAll(events), 4, 10);
  }

  @Test
  public void aConsumerLetsEachRunGoOnFromTheLast() {
    emulator.createConsumer(Events.CONSUMER, Events.PATH);
    add(0, 0, 10);
    add(1, 10, 30);
    emulator.trimRows(Events.PATH, 0, 3);
    YtFault.Handle lost = emulator.inject(YtFault.loseReply().times(1));
    Events.assertRead(consume(consuming), 3, 30);
    assertEquals(Map.of(0, 10L, 1, 20L, 2, 0L, 3, 0L), offsets());
    assertEquals(1, lost.hits());

    add(1, 30, 35);
    Events.assertRead(consume(consuming), 30, 35);
    Events.assertRead(consume(consuming));

    add(1, 35, 40);
    setOffset(1, 28);
    Events.assertRead(consume(consuming.startingAtEarliest().withPartitions(1, 2)), 10, 40);
    assertEquals(Map.of(0, 10L, 1, 30L, 2, 0L, 3, 0L), offsets());
  }

  @Test
  public void aFailedRunLeavesTheConsumerAndIsFinishedExactlyThoughTheQueueGrows() {
    emulator.createConsumer(Events.CONSUMER, Events.PATH);
    emulator.createQueue("//tmp/copy", Events.QUEUE_SCHEMA, 1);
    YtQueueWrite<Row> copy =
        YtQueueIO.<Row>write()
            .withConnection(connection)
            .to("//tmp/copy")
            .withDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE)
            .withMaxRetryDuration(Duration.ZERO);
    Function<String, PTransform<PBegin, PCollection<YtQueueCommit>>> job =
        runId -> consuming.advancingAfter(rows -> rows.apply(copy.withRunId(runId)).getCommits());
    add(0, 0, 200);

    pipeline = Pipeline.create(Mode.FLINK_BATCH.options());
    pipeline.apply(job.apply("first"));
    emulator.inject(YtFault.refuseRow("//tmp/copy", row -> true, 105).skip(5).times(1));
    failure();
    assertThat(emulator.readTable("//tmp/copy").size(), both(greaterThan(0)).and(lessThan(200)));
    assertEquals(Map.of(), offsets());

    emulator.reshardTable(Events.PATH, 5);
    add(0, 200, 210);
    add(4, 210, 220);
    for (String runId : List.of("first", "second")) {
      pipeline = Pipeline.create(Mode.FLINK_BATCH.options());
      pipeline.apply(job.apply(runId));
      run();
      assertEquals(
          Events.numbers(0, runId.equals("first") ? 200 : 220),
          emulator.readTable("//tmp/copy").stream()
              .map(row -> (Long) row.get("n"))
              .sorted()
              .toList());
    }
    assertEquals(Map.of(0, 210L, 1, 0L, 2, 0L, 3, 0L, 4, 10L), offsets());
  }

  @Test
  public void aReshardDownBetweenRunsFailsTheNext() {
    emulator.createConsumer(Events.CONSUMER, Events.PATH);
    add(3, 0, 10);
    consume(consuming);
    emulator.reshardTable(Events.PATH, 2);
    pipeline.apply(advancing(consuming));
    assertThat(failure(), containsString("has read tablet 3"));
  }

  @Test
  public void theEndsOfAFailedRunDoNotOutliveAReshardDown() {
    emulator.createConsumer(Events.CONSUMER, Events.PATH);
    add(3, 0, 10);
    pipeline.apply(advancing(consuming.withMaxRetryDuration(Duration.ZERO)));
    try (YtFault.Handle refused = emulator.inject(YtFault.refuse(1).on("pull_queue"))) {
      failure();
      assertThat(refused.hits(), greaterThan(0));
    }
    emulator.reshardTable(Events.PATH, 2);

    pipeline = newPipeline();
    Events.assertRead(consume(consuming), 0, 10);
    add(0, 10, 20);
    Events.assertRead(consume(consuming), 10, 20);
  }

  @Test
  public void aJobThatRestartsAfterTheAdvanceHasTheSameRows() throws Exception {
    emulator.createConsumer(Events.CONSUMER, Events.PATH);
    add(0, 0, 100);
    FlinkPipelineOptions options = Mode.FLINK_BATCH.flinkOptions();
    options.setStreaming(true);
    options.setNumberOfExecutionRetries(1);
    options.setExecutionRetryDelay(100L);
    pipeline = Pipeline.create(options);
    pipeline.apply(archiving(archive()));
    YtFault.Handle pull = emulator.inject(YtFault.hang().on("pull_queue").times(1));
    Future<?> job = start();
    pull.awaitHits(1, PATIENCE);
    add(0, 100, 150);
    // The first commit is the table's.
    YtFault.Handle advance =
        emulator.inject(YtFault.loseReply().on("commit_transaction").skip(1).times(1));
    pull.close();
    job.get();

    assertEquals(1, advance.hits());
    assertArchivedAndConsumed(100);

    pipeline = newPipeline();
    pipeline.apply(archiving(archive()));
    run();
    assertArchivedAndConsumed(150);
  }

  @Test
  public void aRunThatCommittedItsTableButDidNotAdvanceIsFinishedByItsId() {
    emulator.createConsumer(Events.CONSUMER, Events.PATH);
    add(0, 0, 100);
    emulator.inject(YtFault.refuseRow(Events.CONSUMER, row -> true, 1).times(1));
    pipeline.apply(archiving(archive().withRunId("monday")));
    assertThat(failure(), containsString("advance the consumer " + Events.CONSUMER));
    assertEquals(100, emulator.readTable(ARCHIVE).size());
    add(0, 100, 150);

    pipeline = newPipeline();
    pipeline.apply(archiving(archive().withRunId("monday")));
    run();
    assertArchivedAndConsumed(100);

    pipeline.apply(archiving(archive().withRunId("monday")));
    assertThat(failure(), containsString("has already committed 100 rows"));
    assertArchivedAndConsumed(100);

    pipeline = newPipeline();
    pipeline.apply(archiving(archive().withRunId("tuesday")));
    run();
    assertArchivedAndConsumed(150);
  }

  @Test
  public void aPipelineThatIsRunTwiceGoesOn() {
    emulator.createConsumer(Events.CONSUMER, Events.PATH);
    add(0, 0, 10);
    pipeline.apply(archiving(archive()));
    pipeline.run().waitUntilFinish();
    add(0, 10, 20);
    run();

    assertArchivedAndConsumed(20);
  }

  @Test
  public void rowsTrimmedBeforeTheyWereReadFailTheJobUnlessAllowed() {
    emulator.createConsumer(Events.CONSUMER, Events.PATH);
    add(0, 0, 10);
    add(1, 10, 20);
    add(2, 20, 30);
    setOffset(0, 2);
    setOffset(1, 9);
    emulator.trimRows(Events.PATH, 0, 6);
    emulator.trimRows(Events.PATH, 1, 10);
    emulator.trimRows(Events.PATH, 2, 1);

    List<String> gaps = List.of("2 to 5", "9 to 9", "0 to 0");
    for (int tablet = 0; tablet < gaps.size(); tablet++) {
      pipeline.apply(advancing(consuming.withPartitions(tablet, tablet + 1)));
      assertThat(
          failure(),
          containsString(
              "Rows "
                  + gaps.get(tablet)
                  + " of tablet "
                  + tablet
                  + " of "
                  + Events.PATH
                  + " were trimmed"));
      pipeline = newPipeline();
    }

    Collector<Row> seen = Collector.of(pipeline.apply(advancing(consuming.allowingGaps())));
    assertEquals(6, counter(run(), "rows_trimmed"));
    Events.assertRead(seen.values(), 6, 10, 21, 30);
  }

  @Test
  public void mistakesAreRefusedAtLaunch() {
    emulator.createTable(Orders.PATH, Orders.TABLE_SCHEMA);
    emulator.createQueue("//tmp/bare", "[{name=n;type=int64}]", 1);
    emulator.createConsumer(Events.CONSUMER, Events.PATH);

    assertRefusedAtLaunch(
        () -> pipeline.apply(events.from(Orders.PATH)), "is a sorted table, not a queue");
    assertRefusedAtLaunch(
        () -> pipeline.apply(events.asFinite().startingAtLatest()), "would skip all rows");
    assertRefusedAtLaunch(() -> pipeline.apply(advancing(events)), "needs asFinite()");
    assertRefusedAtLaunch(() -> pipeline.apply(events.from("//tmp/none")), "does not exist");
    assertRefusedAtLaunch(
        () -> pipeline.apply(events.withConsumer(Orders.PATH)), "yt create queue_consumer");
    assertRefusedAtLaunch(
        () -> pipeline.apply(events.withConsumer(Events.CONSUMER).asFinite()), "advancingAfter()");
    assertRefusedAtLaunch(
        () ->
            pipeline.apply(
                advancing(
                    consuming
                        .from("//tmp/bare")
                        .startingAt(T)
                        .withPartitions(1, 2)
                        .withColumns("m"))),
        "is not registered",
        "needs the column $timestamp",
        "none of the queue's 1 tablets",
        "Column \"m\"");
    assertRefusedAtLaunch(
        () ->
            Pipeline.create(Mode.FLINK_BATCH.options()).apply(events.withConsumer(Events.CONSUMER)),
        "--checkpointingInterval");
  }

  private static PTransform<PBegin, PCollection<Row>> advancing(YtQueueRead read) {
    return read.advancingAfter(rows -> rows);
  }

  private List<Row> consume(YtQueueRead read) {
    Collector<Row> seen = Collector.of(pipeline.apply(advancing(read)));
    run();
    return seen.values();
  }

  private YtStaticWrite<Row> archive() {
    return YtStaticTableIO.<Row>write()
        .withConnection(connection)
        .to(ARCHIVE)
        .withWriteMode(YtStaticTableIO.WriteMode.APPEND);
  }

  /** Without retries, each fault of the read is a crash. */
  private PTransform<PBegin, PCollection<YtWrittenTable>> archiving(YtStaticWrite<Row> write) {
    return consuming
        .withMaxRetryDuration(Duration.ZERO)
        .advancingAfter(rows -> rows.apply(write).getTables());
  }

  private void assertArchivedAndConsumed(long rows) {
    assertEquals(
        Events.numbers(0, rows),
        emulator.readTable(ARCHIVE).stream().map(row -> (Long) row.get("n")).sorted().toList());
    assertEquals(Map.of(0, rows, 1, 0L, 2, 0L, 3, 0L), offsets());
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
    emulator.trimRows(Events.PATH, 3, 70);
  }

  private void assertStartsAtT(long... more) {
    // The resolution is a second, so the rows of T's own second count as after it.
    Events.assertRead(
        readAll(events.startingAt(T.plus(Duration.millis(999)))),
        Longs.concat(new long[] {400, 600, 770, 800}, more));
  }

  private long requests(String command) {
    return emulator.requests().stream()
        .filter(request -> request.command().equals(command))
        .count();
  }
}

package io.github.ytbeam.it.queue;

import static io.github.ytbeam.it.harness.Conditions.PATIENCE;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.both;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.greaterThan;
import static org.hamcrest.Matchers.lessThan;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import io.github.ytbeam.Clusters;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.connection.RefCountedCache.Lease;
import io.github.ytbeam.emulator.YtFault;
import io.github.ytbeam.it.harness.Collector;
import io.github.ytbeam.it.harness.Mode;
import io.github.ytbeam.it.harness.Remedy;
import io.github.ytbeam.protocol.yson.YsonParser;
import io.github.ytbeam.queue.YtQueueCommit;
import io.github.ytbeam.queue.YtQueueRead;
import io.github.ytbeam.queue.YtQueueWrite;
import io.github.ytbeam.statictable.YtStaticTableIO;
import io.github.ytbeam.statictable.YtStaticWrite;
import io.github.ytbeam.statictable.YtWrittenTable;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.beam.runners.flink.FlinkPipelineOptions;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.transforms.Filter;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.values.PBegin;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.joda.time.Duration;
import org.junit.Test;

/** Finite reads that go on from their consumer, one run after another. */
public class FiniteRunsTest extends ConsumerFixture {
  @Test
  public void aConsumerLetsEachRunGoOnFromTheLast() {
    add(0, 0, 10);
    add(1, 10, 30);
    cluster.trimRows(Events.PATH, 0, 3);
    YtFault.Handle lost = emulator().inject(YtFault.loseReply().times(1));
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
    YtQueueWrite<Row> copy = copy().withMaxRetryDuration(Duration.ZERO);
    Function<String, PTransform<PBegin, PCollection<YtQueueCommit>>> job =
        runId -> consuming.advancingAfter(rows -> rows.apply(copy.withRunId(runId)).getCommits());
    add(0, 0, 200);

    pipeline = Pipeline.create(Mode.FLINK_BATCH.options());
    pipeline.apply(job.apply("first"));
    emulator().inject(YtFault.refuseRow(COPY, row -> true, 105).skip(5).times(1));
    failure();
    assertThat(cluster.readTable(COPY).size(), both(greaterThan(0)).and(lessThan(200)));
    assertEquals(Map.of(), offsets());

    cluster.reshardTable(Events.PATH, 5);
    add(0, 200, 210);
    add(4, 210, 220);
    for (String runId : List.of("first", "second")) {
      pipeline = Pipeline.create(Mode.FLINK_BATCH.options());
      pipeline.apply(job.apply(runId));
      run();
      assertEquals(Events.numbers(0, runId.equals("first") ? 200 : 220), numbersIn(COPY));
    }
    assertEquals(Map.of(0, 210L, 1, 0L, 2, 0L, 3, 0L, 4, 10L), offsets());
  }

  @Test
  public void aReshardDownBetweenRunsFailsTheNext() {
    add(3, 0, 10);
    consume(consuming);
    cluster.reshardTable(Events.PATH, 2);
    pipeline.apply(advancing(consuming));
    assertThat(failure(), containsString("has read tablet 3"));
  }

  @Test
  public void theEndsOfAFailedRunDoNotOutliveAReshardDown() {
    add(3, 0, 10);
    failWhileReading(consuming);
    cluster.reshardTable(Events.PATH, 2);

    Events.assertRead(consume(consuming), 0, 10);
    add(0, 10, 20);
    Events.assertRead(consume(consuming), 10, 20);
  }

  @Test
  public void aJobThatRestartsAfterTheAdvanceHasTheSameRows() throws Exception {
    add(0, 0, 100);
    FlinkPipelineOptions options = Mode.FLINK_BATCH.flinkOptions();
    options.setStreaming(true);
    options.setNumberOfExecutionRetries(1);
    options.setExecutionRetryDelay(100L);
    pipeline = Pipeline.create(options);
    pipeline.apply(archiving(archive()));
    YtFault.Handle pull = emulator().inject(YtFault.hang().on("pull_queue").times(1));
    Future<?> job = start();
    pull.awaitHits(1, PATIENCE);
    add(0, 100, 150);
    // The first commit is the table's.
    YtFault.Handle advance =
        emulator().inject(YtFault.loseReply().on("commit_transaction").skip(1).times(1));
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
    add(0, 0, 100);
    emulator().inject(YtFault.refuseRow(Events.CONSUMER, row -> true, 1).times(1));
    pipeline.apply(archiving(archive().withRunId("monday")));
    assertThat(failure(), containsString("advance the consumer " + Events.CONSUMER));
    assertEquals(100, cluster.readTable(ARCHIVE).size());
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
    add(0, 0, 10);
    pipeline.apply(archiving(archive()));
    pipeline.run().waitUntilFinish();
    add(0, 10, 20);
    run();

    assertArchivedAndConsumed(20);
  }

  @Test
  public void rowsTrimmedBeforeTheyWereReadFailTheJobUnlessAllowed() {
    add(0, 0, 10);
    add(1, 10, 20);
    add(2, 20, 30);
    setOffset(0, 2);
    setOffset(1, 9);
    cluster.trimRows(Events.PATH, 0, 6);
    cluster.trimRows(Events.PATH, 1, 10);
    cluster.trimRows(Events.PATH, 2, 1);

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
  public void aNamedRunCanBeRepeatedAfterItsAdvanceAndDelaysNoRows() {
    add(0, 0, 100);
    for (int launch = 0; launch < 2; launch++) {
      pipeline.apply(archivingAs("monday"));
      run();
      assertArchivedAndConsumed(100);
      add(0, 100 + 10 * launch, 110 + 10 * launch);
    }

    pipeline.apply(archivingAs("tuesday"));
    run();
    assertArchivedAndConsumed(120);
  }

  @Test
  public void noOtherRunStartsWhileANamedOneIsUnfinished() {
    add(0, 0, 100);
    emulator().inject(YtFault.refuseRow(Events.CONSUMER, row -> true, 1).times(1));
    pipeline.apply(archivingAs("monday"));
    failure();

    pipeline = newPipeline();
    pipeline.apply(archivingAs("tuesday"));
    assertThat(failure(), containsString("The run monday of " + Events.PATH + " has not finished"));

    pipeline = newPipeline();
    pipeline.apply(archivingAs("monday"));
    run();
    assertArchivedAndConsumed(100);
  }

  @Test
  public void aNamedRunThatIsUnfinishedOutlivesAnotherFilterAndAReshardDown() {
    add(0, 0, 10);
    add(3, 10, 20);
    YtQueueRead monday = consuming.withRunId("monday").withPartitions(1, 4);
    failWhileReading(monday);

    assertFails(consuming.withRunId("monday"), "has not finished");
    Events.assertRead(consume(consuming.withPartitions(0, 1)), 0, 10);

    cluster.reshardTable(Events.PATH, 2);
    pipeline.apply(advancing(monday));
    Remedy.remove(cluster, failure());
    pipeline = newPipeline();
    assertFails(monday.withRunId("tuesday"), "has not finished");
    assertFails(monday, "a reshard down of " + Events.PATH + " has renumbered its rows");
    assertEquals(Map.of(0, 10L), offsets());
  }

  @Test
  public void anOlderRunsIdIsRefusedAndHoldsNothingUp() {
    add(0, 0, 10);
    consume(consuming.withRunId("monday"));
    consume(consuming);
    consume(consuming.withRunId("tuesday"));
    add(0, 10, 20);

    assertFails(consuming.withRunId("monday"), "The run monday of " + Events.PATH + " is over");
    assertFails(consuming.withRunId("tuesday").withPartitions(0, 1), "is over");
    Events.assertRead(consume(consuming.withRunId("wednesday")), 10, 20);
  }

  @Test
  public void aNamedRunIsGivenUpAsItsMessageSays() throws Exception {
    consume(consuming.withRunId("sunday"));
    add(0, 0, 10);
    failWhileReading(consuming.withRunId("monday"));
    add(0, 10, 20);
    pipeline.apply(advancing(consuming));
    Matcher remedy = Pattern.compile("yt set (\\S+) (\\S+)").matcher(failure());
    assertTrue(remedy.find());
    try (Lease<YtClient> client = new Clusters(connection).resolve(null).client()) {
      client.get().set(remedy.group(1), YsonParser.parse(remedy.group(2)));
    }

    pipeline = newPipeline();
    assertFails(consuming.withRunId("sunday"), "is over");
    assertFails(consuming.withRunId("monday"), "is over");
    Events.assertRead(consume(consuming), 0, 20);
  }

  @Test
  public void aMovedConsumerDoesNotGiveUpANamedRun() {
    add(0, 0, 10);
    add(1, 10, 20);
    failWhileReading(consuming.withRunId("monday"));
    add(0, 20, 30);
    setOffset(0, 15);

    assertFails(consuming.withRunId("tuesday"), "has not finished");
    Events.assertRead(consume(consuming.withRunId("monday")), 0, 20);
    Events.assertRead(consume(consuming.withRunId("tuesday")), 25, 30);
  }

  @Test
  public void anOffsetBeyondItsTabletDoesNotOutliveItsReset() {
    add(0, 0, 5);
    setOffset(0, 10);
    assertFails(consuming.withRunId("monday"), "has 5 rows, but is to be read from row 10");

    setOffset(0, 0);
    add(0, 5, 12);
    Events.assertRead(consume(consuming.withRunId("monday")), 0, 12);
  }

  @Test
  public void aRepeatDoesNotUndoARewind() {
    YtQueueRead monday = consuming.withRunId("monday");
    add(0, 0, 20);
    setOffset(0, 10);
    failWhileReading(monday);

    setOffset(0, 9);
    assertFails(monday, "moved back to before its rows. Move it forward again, to {0=10}");
    setOffset(0, 10);
    Events.assertRead(consume(monday), 10, 20);

    setOffset(0, 0);
    assertFails(monday, "moved back to before its rows. Go on with a new run id");
    Events.assertRead(consume(consuming.withRunId("tuesday")), 0, 20);
  }

  @Test
  public void aRepeatFromAStartTimeDoesNotUndoARewind() {
    add(0, 0, 10, -5);
    add(0, 10, 20, 5);
    add(1, 20, 30, -5);
    YtQueueRead monday = consuming.withRunId("monday").startingAt(T);
    Events.assertRead(consume(monday), 10, 20);
    Events.assertRead(consume(monday), 10, 20);

    setOffset(0, 0);
    assertFails(monday, "moved back to before its rows. Go on with a new run id");
    Events.assertRead(consume(consuming.withRunId("tuesday")), 0, 20);
  }

  @Test
  public void aReshardDownEndsOnlyTheFinishedRunsThatLostATablet() {
    add(0, 0, 10);
    add(3, 10, 20);
    YtQueueRead monday = consuming.withRunId("monday").startingAtEarliest();
    consume(monday.withPartitions(0, 2));
    consume(monday.withPartitions(2, 4));
    cluster.reshardTable(Events.PATH, 2);
    pipeline.apply(advancing(monday.withPartitions(0, 2)));
    Remedy.remove(cluster, failure());
    pipeline = newPipeline();
    Events.assertRead(consume(monday.withPartitions(0, 2)), 0, 10);

    cluster.reshardTable(Events.PATH, 4);
    setOffset(3, 0);
    assertFails(monday.withPartitions(2, 4), "has renumbered its rows. Go on with a new run id");
  }

  @Test
  public void partitionsThatTheQueueLacksFailTheRunWithoutValidationToo() {
    add(0, 0, 10);
    YtQueueRead beyond = consuming.withPartitions(4, 8).withSchema(Events.SCHEMA);

    assertFails(beyond.withoutValidation(), "names none of the queue's 4 tablets");
  }

  @Test
  public void aFinishedRunIsNotRepeatedWithWhatATrimHasLeft() {
    add(0, 0, 10);
    YtQueueRead monday = consuming.withRunId("monday").allowingGaps();
    YtStaticWrite<Row> replace = archive().withWriteMode(YtStaticTableIO.WriteMode.REPLACE);
    pipeline.apply(monday.advancingAfter(rows -> rows.apply(replace).getTables()));
    run();
    cluster.trimRows(Events.PATH, 0, 6);

    pipeline.apply(monday.advancingAfter(rows -> rows.apply(replace).getTables()));
    assertThat(failure(), containsString("The run monday has finished"));
    assertArchivedAndConsumed(10);
  }

  @Test
  public void anUnfinishedRunHoldsTheTabletThatAReshardDownGaveItsRows() {
    add(3, 0, 10);
    failWhileReading(consuming.withRunId("monday").withPartitions(2, 4));
    cluster.reshardTable(Events.PATH, 2);

    assertFails(consuming.withRunId("tuesday").withPartitions(0, 2), "has not finished");
    Events.assertRead(consume(consuming.withRunId("tuesday").withPartitions(0, 1)));
  }

  @Test
  public void anUnnamedRunWhoseSinkHasCommittedIsNotReadAgainByTheNext() {
    add(0, 0, 10);
    pipeline.apply(archiving(archive()));
    try (YtFault.Handle refused =
        emulator().inject(YtFault.refuse(1).on("advance_queue_consumer"))) {
      failure();
    }

    pipeline = newPipeline();
    pipeline.apply(archiving(archive()));

    String refusal = failure();
    assertThat(refusal, containsString("has not finished"));
    assertEquals(Events.numbers(0, 10), numbersIn(ARCHIVE));

    String id = refusal.replaceAll("(?s).*The run (\\S+) of.*", "$1");
    pipeline = newPipeline();
    assertRefusedAtLaunch(
        () ->
            pipeline.apply(
                consuming.withRunId(id).advancingAfter(rows -> rows.apply(archive()).getTables())),
        "withRunId(\"" + id + "\")");
    pipeline.apply(
        consuming
            .withRunId(id)
            .advancingAfter(rows -> rows.apply(archive().withRunId(id)).getTables()));
    run();
    assertArchivedAndConsumed(10);
  }

  @Test
  public void aFirstOffsetOfZeroIsNoMove() {
    add(0, 0, 10);
    failWhileReading(consuming);
    add(0, 10, 20);
    setOffset(0, 0);

    Events.assertRead(consume(consuming), 0, 10);
  }

  @Test
  public void aRunIsOverOnceOneWithOtherPartitionsHasFollowedIt() {
    add(0, 0, 10);
    YtQueueRead monday = consuming.withRunId("monday");
    YtQueueRead tuesday = consuming.withRunId("tuesday").withPartitions(0, 2);
    consume(monday);
    add(0, 10, 20);

    failWhileReading(tuesday);
    assertFails(monday, "The run tuesday of " + Events.PATH + " has not finished");
    Events.assertRead(consume(tuesday), 10, 20);
    assertFails(monday, "The run monday of " + Events.PATH + " is over");
  }

  @Test
  public void aConsumerKeepsTheRunsOfTwoQueuesApart() {
    cluster.createConsumer(Events.CONSUMER, COPY);
    cluster.insertRows(COPY, Events.yson(0, 100, 130));
    add(0, 0, 10);
    YtQueueRead monday = consuming.withRunId("monday");

    Events.assertRead(consume(monday), 0, 10);
    Events.assertRead(consume(monday.from(COPY)), 100, 130);
  }

  @Test
  public void aFailedFirstRunKeepsItsStartAndNoticesATrim() {
    add(0, 0, 10, -5);
    add(0, 10, 20, 0);
    add(0, 20, 25, -5);
    add(0, 25, 30, 5);
    failWhileReading(consuming.startingAt(T));
    cluster.trimRows(Events.PATH, 0, 14);

    pipeline.apply(advancing(consuming));
    assertThat(failure(), containsString("Rows 10 to 13 of tablet 0"));
    pipeline = newPipeline();
    Events.assertRead(consume(consuming.allowingGaps()), 14, 20, 25, 30);
  }

  @Test
  public void aMovedConsumerBeginsANewRun() {
    add(0, 0, 10);
    consume(consuming);
    add(0, 10, 20);
    consume(consuming);
    add(0, 20, 30);
    setOffset(0, 10);
    failWhileReading(consuming);
    add(0, 30, 40);
    setOffset(0, 15);
    Events.assertRead(consume(consuming), 15, 40);

    add(0, 40, 50);
    setOffset(0, 15);
    Events.assertRead(consume(consuming), 15, 50);
  }

  private void assertFails(YtQueueRead read, String cause) {
    pipeline.apply(advancing(read));
    assertThat(failure(), containsString(cause));
    pipeline = newPipeline();
  }

  private void failWhileReading(YtQueueRead read) {
    pipeline.apply(
        read.advancingAfter(
            rows ->
                rows.apply(
                    Filter.by(
                        row -> {
                          throw new IllegalStateException("Injected crash");
                        }))));
    assertThat(failure(), containsString("Injected crash"));
    pipeline = newPipeline();
  }

  private PTransform<PBegin, PCollection<YtWrittenTable>> archivingAs(String runId) {
    return consuming
        .withRunId(runId)
        .withMaxRetryDuration(Duration.ZERO)
        .advancingAfter(rows -> rows.apply(archive().withRunId(runId)).getTables());
  }

  private List<Row> consume(YtQueueRead read) {
    return rowsOf(advancing(read));
  }
}

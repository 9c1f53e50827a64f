package io.github.ytbeam.it.queue;

import static io.github.ytbeam.it.harness.Conditions.PATIENCE;
import static io.github.ytbeam.it.harness.Conditions.await;
import static io.github.ytbeam.it.harness.TestCluster.rooted;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsInAnyOrder;
import static org.hamcrest.Matchers.containsString;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertThrows;

import io.github.ytbeam.emulator.YtFault;
import io.github.ytbeam.it.harness.Collector;
import io.github.ytbeam.it.harness.Mode;
import java.io.IOException;
import java.util.Map;
import org.apache.beam.runners.direct.DirectOptions;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.metrics.GaugeResult;
import org.apache.beam.sdk.transforms.Combine;
import org.apache.beam.sdk.transforms.Count;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.values.Row;
import org.joda.time.Duration;
import org.joda.time.Instant;
import org.junit.After;
import org.junit.Test;

/** An endless read follows its queue. */
public class StreamingReadTest extends QueueFixture {
  private PipelineResult job;

  public StreamingReadTest() {
    super(Mode.DIRECT_STREAMING);
    pipeline.getOptions().as(DirectOptions.class).setBlockOnRun(false);
  }

  @After
  public void cancel() throws IOException {
    if (job != null) {
      job.cancel();
    }
  }

  @Test
  public void aTabletThatIsAddedLaterStartsAtTheTimeToo() {
    add(0, 0, 10, -1);
    add(0, 10, 20, 0);
    Collector<Row> seen = Collector.of(pipeline.apply(events.startingAt(T)));
    job = pipeline.run();
    awaitRead(seen, 10, 20);

    cluster.reshardTable(Events.PATH, 5);
    add(4, 20, 30, -1);
    add(4, 30, 40);
    add(2, 40, 50);
    awaitRead(seen, 10, 20, 30, 50);
  }

  @Test
  public void latestSkipsWhatIsThereButNothingOfANewTablet() {
    needsEmulator();
    cluster.createConsumer(Events.CONSUMER, Events.PATH);
    add(0, 0, 10);
    Collector<Row> seen =
        Collector.of(pipeline.apply(events.withConsumer(Events.CONSUMER).startingAtLatest()));
    job = pipeline.run();
    await("the read has its place", () -> offsets().equals(Map.of(0, 10L)));

    try (YtFault.Handle blind = emulator().inject(YtFault.refuse(105).on("get"))) {
      blind.awaitHits(1, PATIENCE);
      cluster.reshardTable(Events.PATH, 5);
      add(4, 10, 20);
      add(0, 20, 30);
    }
    awaitRead(seen, 10, 30);
    await("the consumer follows", () -> offsets().equals(Map.of(0, 20L, 4, 10L)));
  }

  @Test
  public void aConsumerIsNeverMovedBack() {
    cluster.createConsumer(Events.CONSUMER, Events.PATH);
    add(0, 0, 10);
    pipeline.apply(events.withConsumer(Events.CONSUMER));

    try (YtFault.Handle held =
        emulator().inject(YtFault.hang().on("advance_queue_consumer").times(1))) {
      job = pipeline.run();
      held.awaitHits(1, PATIENCE);
      setOffset(0, 17);
    }
    // One thread stores the offsets in turn, so this one comes after the held one's retry.
    add(1, 10, 15);
    await("the consumer follows", () -> offsets().containsKey(1));
    assertEquals(Map.of(0, 17L, 1, 5L), offsets());
  }

  @Test
  public void windowsCloseWholeDespiteIdleTabletsAndTimestampsThatStepBack() {
    add(0, 0, 3000, 100);
    add(0, 3000, 3007, 0);
    add(1, 3007, 3010);
    Collector<Long> counts =
        Collector.of(
            pipeline
                .apply(events)
                .apply(Window.into(FixedWindows.of(Duration.standardSeconds(1))))
                .apply(Combine.globally(Count.<Row>combineFn()).withoutDefaults()));
    job = pipeline.run();

    await("three windows have closed", () -> counts.values().size() >= 3);
    assertThat(counts.values(), containsInAnyOrder(3000L, 7L, 3L));
  }

  @Test
  public void aQueueWithoutTimestampsGoesByTheClock() {
    cluster.createQueue(rooted("//tmp/bare"), "[{name=n;type=int64}]", 2);
    cluster.insertRows(rooted("//tmp/bare"), "{n=1}");
    Instant start = Instant.now();
    Collector<Long> counts =
        Collector.of(
            pipeline
                .apply(events.from(rooted("//tmp/bare")))
                .apply(Window.into(FixedWindows.of(Duration.millis(100))))
                .apply(Combine.globally(Count.<Row>combineFn()).withoutDefaults()));
    job = pipeline.run();

    await("its window has closed", () -> !counts.values().isEmpty());
    assertFalse(counts.byWindow().get(0).getKey().maxTimestamp().isBefore(start));
  }

  @Test
  public void theBacklogShowsInAMetric() {
    add(2, 0, 50_000);
    emulator().inject(YtFault.hang().on("pull_queue").skip(5));
    pipeline.apply(events);
    job = pipeline.run();

    await(
        "a backlog shows",
        () ->
            metric(job.metrics().allMetrics().getGauges(), "backlog_rows_2", GaugeResult::getValue)
                .stream()
                .anyMatch(rows -> rows > 20_000 && rows < 50_000));
  }

  @Test
  public void aReshardDownFailsTheJobBeforeAnyRowIsReadAgain() {
    add(2, 0, 10);
    add(3, 10, 20);
    Collector<Row> seen =
        Collector.of(pipeline.apply(events.withTabletRefreshPeriod(Duration.standardHours(1))));
    assertFailsAfter(seen, () -> cluster.reshardTable(Events.PATH, 3), "from 4 tablets down to 3");
  }

  @Test
  public void aReplacedQueueFailsTheJob() {
    add(2, 0, 20);
    Collector<Row> seen =
        Collector.of(pipeline.apply(events.withTabletRefreshPeriod(Duration.standardHours(1))));
    assertFailsAfter(
        seen,
        () -> {
          orderByCommit();
          add(2, 100, 200);
        },
        "was replaced");
  }

  @Test
  public void aGapFailsTheJob() {
    needsEmulator();
    add(0, 0, 20);
    assertFailsAfter(
        Collector.of(pipeline.apply(events)), this::addAndTrimUnseen, "Rows 20 to 24 of tablet 0");
  }

  @Test
  public void unlessGapsAreAllowed() {
    needsEmulator();
    add(0, 0, 20);
    Collector<Row> seen = Collector.of(pipeline.apply(events.allowingGaps()));
    job = pipeline.run();
    awaitRead(seen, 0, 20);

    addAndTrimUnseen();

    awaitRead(seen, 0, 20, 25, 30);
  }

  private void addAndTrimUnseen() {
    try (YtFault.Handle outage = emulator().inject(YtFault.refuse(105).on("pull_queue"))) {
      add(0, 20, 30);
      outage.awaitHits(1, PATIENCE);
      cluster.trimRows(Events.PATH, 0, 25);
    }
  }

  private void assertFailsAfter(Collector<Row> seen, Runnable change, String message) {
    PipelineResult doomed = pipeline.run();
    awaitRead(seen, 0, 20);
    change.run();
    assertThat(
        assertThrows(RuntimeException.class, doomed::waitUntilFinish).getMessage(),
        containsString(message));
    Events.assertRead(seen.values(), 0, 20);
  }
}

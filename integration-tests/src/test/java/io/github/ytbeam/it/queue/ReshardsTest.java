package io.github.ytbeam.it.queue;

import static io.github.ytbeam.it.harness.Conditions.PATIENCE;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.junit.Assert.assertThrows;

import com.google.common.base.Throwables;
import io.github.ytbeam.emulator.YtFault;
import io.github.ytbeam.it.harness.Collector;
import io.github.ytbeam.it.harness.Mode;
import io.github.ytbeam.it.harness.Remedy;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.values.Row;
import org.joda.time.Duration;
import org.junit.Test;

/** A queue is resharded down and up again, which renumbers rows behind a reader's back. */
public class ReshardsTest extends QueueFixture {
  private static final String RENUMBERED = "was resharded down and up again";

  public ReshardsTest() {
    super(Mode.DIRECT_BATCH);
    cluster.createConsumer(Events.CONSUMER, Events.PATH);
    add(0, 0, 10);
    add(3, 10, 20);
  }

  @Test
  public void aConsumersOffsetsAreRefusedUntilTheyAreSetAnew() {
    Events.assertRead(rowsOf(advancing(consuming)), 0, 20);
    reshardDownAndUpTo(4);
    // Trimming takes away the only row that could tell.
    cluster.trimRows(Events.PATH, 3, 10);

    String failure = failureOfAFiniteRead();
    assertThat(failure, containsString(RENUMBERED));

    setOffset(0, 20);
    Remedy.remove(cluster, failure);
    Events.assertRead(rowsOf(advancing(consuming)), 30, 50);
  }

  @Test
  public void alsoIfTheQueueEndsUpWiderThanItWas() {
    Events.assertRead(rowsOf(advancing(consuming)), 0, 20);
    reshardDownAndUpTo(5);

    assertThat(failureOfAFiniteRead(), containsString(RENUMBERED));
  }

  @Test
  public void alsoIfItsLastTabletWasEmpty() {
    cluster.reshardTable(Events.PATH, 6);
    Events.assertRead(rowsOf(advancing(consuming)), 0, 20);
    reshardDownAndUpTo(7);

    assertThat(failureOfAFiniteRead(), containsString(RENUMBERED));
  }

  @Test
  public void alsoIfItsLastTabletHadBeenTrimmedAway() {
    cluster.trimRows(Events.PATH, 3, 10);
    Events.assertRead(rowsOf(advancing(consuming)), 0, 10);
    reshardDownAndUpTo(5);

    assertThat(failureOfAFiniteRead(), containsString(RENUMBERED));
  }

  @Test
  public void theRangeOfAFailedFirstRunEndsWithItsNumbering() {
    cluster.trimRows(Events.PATH, 3, 10);
    try (YtFault.Handle refused =
        emulator().inject(YtFault.refuse(1).on("advance_queue_consumer"))) {
      pipeline.apply(advancing(consuming.withMaxRetryDuration(Duration.ZERO)));
      failure();
    }
    reshardDownAndUpTo(4);

    pipeline = newPipeline();
    Events.assertRead(rowsOf(advancing(consuming)), 0, 10, 20, 50);
  }

  @Test
  public void alsoIfTheQueueIsReplacedByALongerOne() {
    Events.assertRead(rowsOf(advancing(consuming)), 0, 20);
    remove(Events.PATH);
    cluster.createQueue(Events.PATH, Events.QUEUE_SCHEMA, 4);
    add(0, 100, 120);
    add(3, 120, 140);

    assertThat(failureOfAFiniteRead(), containsString("was replaced"));
  }

  @Test
  public void aReshardUpOrANewColumnIsNoRenumbering() {
    Events.assertRead(rowsOf(advancing(consuming)), 0, 20);
    cluster.reshardTable(Events.PATH, 6);
    cluster.alterTable(
        Events.PATH, Events.QUEUE_SCHEMA.replace("}]", "};{name=extra;type=int64}]"));
    add(3, 20, 25);
    add(5, 25, 30);

    Events.assertRead(rowsOf(advancing(consuming.withColumns("n", "user"))), 20, 30);
  }

  /** The job looks at the queue's description too seldom to notice. */
  @Test
  public void aRunningJobFailsBeforeItEmitsARowAgain() {
    needsEmulator();
    pipeline = Pipeline.create(Mode.FLINK_STREAMING.options());
    Collector<Row> seen =
        Collector.of(pipeline.apply(events.withTabletRefreshPeriod(Duration.standardHours(1))));
    Future<?> job = start();
    awaitRead(seen, 0, 20);

    try (YtFault.Handle outage = emulator().inject(YtFault.refuse(105).on("get_tablet_infos"))) {
      outage.awaitHits(4, PATIENCE);
      reshardDownAndUpTo(5);
    }

    assertThat(
        Throwables.getStackTraceAsString(assertThrows(ExecutionException.class, job::get)),
        containsString("resharded"));
    Events.assertRead(seen.values(), 0, 20);
  }

  private void reshardDownAndUpTo(int tablets) {
    cluster.reshardTable(Events.PATH, 1);
    cluster.reshardTable(Events.PATH, tablets);
    add(3, 20, 50);
  }

  private String failureOfAFiniteRead() {
    Collector<Row> seen = Collector.of(pipeline.apply(advancing(consuming)));
    String failure = failure();
    pipeline = newPipeline();
    assertThat(seen.values(), empty());
    return failure;
  }
}

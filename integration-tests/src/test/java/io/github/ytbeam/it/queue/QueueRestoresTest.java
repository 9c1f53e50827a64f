package io.github.ytbeam.it.queue;

import static io.github.ytbeam.it.harness.Conditions.await;
import static io.github.ytbeam.it.harness.TestCluster.rooted;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Futures;
import io.github.ytbeam.YtConnection;
import io.github.ytbeam.emulator.YtFault;
import io.github.ytbeam.it.harness.Checkpoints;
import io.github.ytbeam.it.harness.Collector;
import io.github.ytbeam.it.harness.Mode;
import io.github.ytbeam.queue.YtQueueRead;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.beam.runners.flink.FlinkPipelineOptions;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.values.Row;
import org.joda.time.Duration;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/** A Flink job is built anew with other settings, and restored. */
public class QueueRestoresTest extends QueueFixture {
  private static final String OTHER = rooted("//home/shop/other");

  @Rule public final TemporaryFolder folder = new TemporaryFolder();

  private Checkpoints checkpoints;
  private Future<?> job;
  private int jobs;

  public QueueRestoresTest() {
    super(Mode.FLINK_STREAMING);
  }

  @Before
  public void keepCheckpoints() {
    // Each test stops its job with a fault.
    needsEmulator();
    checkpoints = new Checkpoints(folder);
  }

  @Test
  public void aChangedTimeIsIgnoredByARestoreAndHonouredByAFreshStart() throws Exception {
    cluster.createConsumer(Events.CONSUMER, Events.PATH);
    add(0, 0, 10, -100);
    add(0, 10, 20, 0);
    readUntil(events.startingAt(T), 10, 20);

    cluster.reshardTable(Events.PATH, 5);
    add(4, 20, 30, -100);
    add(4, 30, 40, 0);
    add(0, 40, 50, -100);
    add(0, 50, 60, 0);
    YtQueueRead earlier = events.startingAt(T.minus(Duration.standardSeconds(100)));
    readUntil(earlier.withConsumer(Events.CONSUMER), 30, 40, 50, 60);
    assertEquals(Map.of(0, 40L, 4, 20L), offsets());

    pipeline = Pipeline.create(Mode.DIRECT_BATCH.options());
    Events.assertRead(readAll(earlier), 0, 60);
  }

  @Test
  public void anotherQueueIsReadFromTheStartNowSetAndSoIsTheFirstOneAgain() throws Exception {
    add(0, 0, 10);
    add(3, 10, 20);
    readUntil(events, 0, 20);

    add(0, 20, 30);
    cluster.createQueue(OTHER, Events.QUEUE_SCHEMA, 2);
    emulator()
        .insertRows(
            OTHER, Events.yson(0, 100, 105), java.time.Instant.EPOCH.plusSeconds(1_000_000_000));
    cluster.insertRows(OTHER, Events.yson(0, 105, 110));
    Collector<Row> seen = launch(events.from(OTHER).startingAt(T));
    awaitRead(seen, 105, 110);
    // Tablet 3 meets a partition that is left over, and tablet 5 gets a new one.
    checkpoints.awaitNext();
    cluster.reshardTable(OTHER, 6);
    cluster.insertRows(OTHER, Events.yson(3, 110, 120) + ";" + Events.yson(5, 120, 130));
    stopAfter(seen, 105, 130);

    readUntil(events, 0, 30);
  }

  @Test
  public void theSameQueueBehindAnotherAddressGoesOnWhereItWas() throws Exception {
    add(0, 0, 10);
    readUntil(events, 0, 10);

    add(0, 10, 20);
    readUntil(
        events.withConnection(
            YtConnection.to(emulator().address().replace("127.0.0.1", "localhost"))),
        10,
        20);
  }

  @Test
  public void aConsumerWaitsForACheckpoint() throws Exception {
    cluster.createConsumer(Events.CONSUMER, Events.PATH);
    add(0, 0, 10);
    pipeline = Pipeline.create(Checkpoints.never(mode.flinkOptions()));
    Collector<Row> seen =
        Collector.of(
            pipeline.apply(
                events.withConsumer(Events.CONSUMER).withMaxRetryDuration(Duration.ZERO)));
    job = start();
    awaitRead(seen, 0, 10);
    add(0, 10, 20);
    awaitRead(seen, 0, 20);
    stop();

    assertEquals(Map.of(), offsets());
  }

  @Test
  public void aReshardDownAndUpWhileTheJobIsStoppedFailsItsRestore() throws Exception {
    add(0, 0, 10);
    add(3, 10, 20);
    readUntil(events, 0, 20);
    cluster.reshardTable(Events.PATH, 1);
    cluster.reshardTable(Events.PATH, 5);
    add(3, 20, 50);

    Collector<Row> seen = launch(events);

    assertThat(
        Throwables.getStackTraceAsString(assertThrows(ExecutionException.class, job::get)),
        containsString("was resharded down and up again"));
    assertThat(seen.values(), empty());
  }

  private void readUntil(YtQueueRead read, long... ranges) throws IOException {
    stopAfter(launch(read), ranges);
  }

  private Collector<Row> launch(YtQueueRead read) throws IOException {
    pipeline = checkpoints.nextJob();
    Collector<Row> seen = new Collector<>();
    pipeline
        .apply("Events", read.withMaxRetryDuration(Duration.standardSeconds(1)))
        .apply("Collect", seen);
    // A job is often restored because it has changed.
    for (int step = 0; step < jobs; step++) {
      pipeline.apply("Added " + step, Create.of(1, 2));
    }
    pipeline.getOptions().as(FlinkPipelineOptions.class).setParallelism(jobs == 0 ? 2 : 3);
    jobs++;
    job = start();
    return seen;
  }

  private void stopAfter(Collector<Row> seen, long... ranges) {
    await(
        "the rows are read",
        () -> job.isDone() || seen.values().size() >= Events.numbers(ranges).size());
    if (job.isDone()) {
      Futures.getUnchecked(job);
    }
    checkpoints.awaitNext();
    checkpoints.awaitNext();
    stop();
    Events.assertRead(seen.values(), ranges);
  }

  private void stop() {
    emulator().inject(YtFault.refuse(105, "Time to stop").on("get_tablet_infos"));
    assertThat(
        Throwables.getStackTraceAsString(assertThrows(ExecutionException.class, job::get)),
        containsString("Time to stop"));
    emulator().clearFaults();
  }
}

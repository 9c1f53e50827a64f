package io.github.ytbeam.it.queue;

import static io.github.ytbeam.it.harness.Conditions.await;
import static io.github.ytbeam.it.harness.TestCluster.rooted;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.hasSize;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;

import com.google.common.base.Throwables;
import io.github.ytbeam.DeliveryGuarantee;
import io.github.ytbeam.emulator.YtFault;
import io.github.ytbeam.it.harness.Checkpoints;
import io.github.ytbeam.it.harness.Collector;
import io.github.ytbeam.it.harness.Mode;
import io.github.ytbeam.it.harness.Remedy;
import io.github.ytbeam.queue.YtQueueIO;
import io.github.ytbeam.queue.YtQueueRead;
import io.github.ytbeam.queue.YtQueueWrite;
import io.github.ytbeam.sorted.YtSortedTableIO;
import io.github.ytbeam.sorted.model.YtCommit;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.transforms.Filter;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.Redistribute;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.GlobalWindows;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.joda.time.Duration;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/**
 * A stream from a consumer is killed with rows in its sink's buffer, and another job follows it.
 */
public class ConsumerRestoresTest extends QueueFixture {
  private static final String TABLE = rooted("//tmp/events");

  @Rule public final TemporaryFolder folder = new TemporaryFolder();

  private final Checkpoints checkpoints = new Checkpoints(folder);
  private final YtQueueRead stream =
      events.withConsumer(Events.CONSUMER).withMaxRetryDuration(Duration.standardSeconds(1));
  private final YtSortedTableIO.Write<Row> prompt =
      this.<Row>writeTo(TABLE).withMaxBufferingDuration(Duration.millis(100));
  private final YtSortedTableIO.Write<Row> buffering =
      prompt.withMaxBufferingDuration(Duration.standardHours(1));
  private Future<?> job;

  public ConsumerRestoresTest() {
    super(Mode.FLINK_STREAMING);
    cluster.createConsumer(Events.CONSUMER, Events.PATH);
    cluster.createTable(TABLE, "[{name=n;type=int64;sort_order=ascending};{name=user;type=utf8}]");
  }

  @Test
  public void aConsumerThatRanAheadOfTheWorkStartsNoNewJob() throws Exception {
    add(0, 0, 100, /* secondsAfterT= */ 60);
    pipeline = checkpoints.nextJob();
    pipeline.apply("Events", stream).apply("Write", buffering);
    job = start();
    await("the consumer has advanced", () -> offsets().equals(Map.of(0, 100L)));
    kill();
    assertThat(cluster.readTable(TABLE), empty());

    pipeline = newPipeline();
    pipeline.apply(stream);
    String refusal = failure();
    assertThat(
        refusal, allOf(containsString("a new job would skip them"), containsString("{0=0}")));
    pipeline = Pipeline.create(Mode.DIRECT_BATCH.options());
    assertRefusedAtLaunch(() -> pipeline.apply(advancing(consuming)), "a new job would skip them");

    pipeline = checkpoints.nextJob();
    pipeline.apply("Events", stream).apply("Write", prompt.withMaxRowsPerBatch(1));
    add(0, 100, 200);
    job = start();
    await("the restored job writes all", () -> cluster.readTable(TABLE).size() == 200);
    await("the consumer follows", () -> offsets().equals(Map.of(0, 200L)));
    kill();

    Remedy.remove(cluster, refusal);
    add(0, 200, 201);
    pipeline = Pipeline.create(Mode.DIRECT_BATCH.options());
    Events.assertRead(rowsOf(advancing(consuming)), 200, 201);
  }

  @Test
  public void aConsumerThatWaitsForTheWorkStartsTheNextJob() throws Exception {
    add(0, 0, 100, /* secondsAfterT= */ 60);
    pipeline = Pipeline.create(checkpoints.options());
    // Every row's window is long past. This row is filtered out, and the sink holds the others.
    add(1, -1, 0, /* secondsAfterT= */ 0);
    pipeline.apply(
        stream.advancingAfter(
            rows ->
                rows.apply(Filter.by(row -> row.getInt64("n") >= 0))
                    .apply(buffering)
                    .getCommits()));
    job = start();
    await(
        "the consumer passes the row that needs no more work",
        () -> job.isDone() || offsets().containsKey(1));
    checkpoints.awaitNext();
    kill();
    assertEquals(Map.of(1, 1L), offsets());

    for (long end : List.of(100L, 150L)) {
      pipeline = Pipeline.create(checkpoints.options());
      Collector<YtCommit> commits =
          Collector.of(
              pipeline.apply(
                  stream.advancingAfter(
                      rows -> rows.apply(Redistribute.arbitrarily()).apply(prompt).getCommits())));
      job = start();
      await("the consumer follows", () -> job.isDone() || offsets().equals(Map.of(0, end, 1, 1L)));
      kill();
      assertThat(cluster.readTable(TABLE), hasSize((int) end));
      assertEquals(
          end == 100 ? 100 : 50, commits.values().stream().mapToLong(YtCommit::getWritten).sum());
      add(0, end, end + 50);
    }
  }

  /** The runner cuts a turn of that length short. */
  @Test
  public void aBacklogIsCopiedOnceAndTheConsumerFollowsAcrossARestore() throws Exception {
    add(0, 0, 100, /* secondsAfterT= */ 60);
    add(0, 100, 30_000, /* secondsAfterT= */ 61);
    cluster.createQueue(rooted("//tmp/copy"), Events.QUEUE_SCHEMA, 1);
    YtQueueWrite<Row> copy =
        YtQueueIO.<Row>write()
            .withConnection(connection)
            .to(rooted("//tmp/copy"))
            .withDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE)
            .withMaxBufferingDuration(Duration.millis(100));

    for (long end : List.of(30_000L, 30_100L)) {
      pipeline = checkpoints.nextJob();
      pipeline.apply(
          "Events", stream.advancingAfter(rows -> rows.apply("Copy", copy).getCommits()));
      job = start();
      await("the consumer follows", () -> job.isDone() || offsets().equals(Map.of(0, end)));
      kill();
      assertEquals(
          Events.numbers(0, end),
          cluster.readTable(rooted("//tmp/copy")).stream()
              .map(row -> row.get("n"))
              .sorted()
              .toList());
      add(0, end, end + 100);
    }
  }

  @Test
  public void workWhoseWindowsProveNothingIsRefused() {
    assertRefusedAtLaunch(
        () ->
            pipeline.apply(
                stream.advancingAfter(rows -> rows.apply(Window.into(new GlobalWindows())))),
        "in fixed windows");
    assertRefusedAtLaunch(
        () ->
            pipeline.apply(
                stream.advancingAfter(rows -> rows.apply("Both", new HoursThenSeconds()))),
        "Work/Both] would take rows to other windows");
  }

  private static final class HoursThenSeconds
      extends PTransform<PCollection<Row>, PCollection<Row>> {
    @Override
    public PCollection<Row> expand(PCollection<Row> rows) {
      return rows.apply("Hours", Window.into(FixedWindows.of(Duration.standardHours(1))))
          .apply("Seconds", Window.into(FixedWindows.of(Duration.standardSeconds(1))));
    }
  }

  private void kill() {
    emulator().inject(YtFault.refuse(105, "Time to stop").on("get_tablet_infos"));
    assertThat(
        Throwables.getStackTraceAsString(assertThrows(ExecutionException.class, job::get)),
        containsString("Time to stop"));
    emulator().clearFaults();
  }
}

package io.github.ytbeam.it.once;

import static com.google.common.base.Preconditions.checkState;
import static io.github.ytbeam.it.harness.Conditions.PATIENCE;
import static io.github.ytbeam.it.harness.Conditions.await;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.anyOf;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.everyItem;
import static org.hamcrest.Matchers.greaterThan;
import static org.hamcrest.Matchers.hasItem;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;

import com.google.common.collect.Sets;
import com.google.common.primitives.Longs;
import io.github.ytbeam.DeliveryGuarantee;
import io.github.ytbeam.dynamic.ledger.SealedBatch;
import io.github.ytbeam.dynamic.ledger.ShardId;
import io.github.ytbeam.dynamic.write.once.SealStage;
import io.github.ytbeam.emulator.YtFault;
import io.github.ytbeam.it.harness.Checkpoints;
import io.github.ytbeam.it.harness.Collector;
import io.github.ytbeam.it.harness.CommitFaults;
import io.github.ytbeam.it.harness.Counters;
import io.github.ytbeam.it.harness.Local;
import io.github.ytbeam.it.harness.Logs;
import io.github.ytbeam.it.harness.Mode;
import io.github.ytbeam.it.harness.Orders;
import io.github.ytbeam.it.harness.SinkTest;
import io.github.ytbeam.it.harness.Tap;
import io.github.ytbeam.sorted.YtSortedTableIO;
import io.github.ytbeam.sorted.model.YtCommit;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.apache.beam.runners.flink.FlinkPipelineOptions;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.transforms.Filter;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.joda.time.Duration;
import org.junit.Before;
import org.junit.Test;

/** Flink restarts a job at the worst moments. */
public class FlinkCrashesTest extends SinkTest {
  private static final int ROWS = 3000;

  private final YtSortedTableIO.Write<Long> counters =
      Counters.write(connection).withMaxBatchesPerTransaction(3);
  private final Tap tap = new Tap();

  public FlinkCrashesTest() {
    super(Mode.FLINK_STREAMING);
  }

  @Before
  public void createTable() {
    cluster.createTable(Counters.PATH, Counters.SCHEMA, 4);
  }

  @Test
  public void aroundCheckpointsAndCommits() throws Exception {
    needsEmulator();
    pipeline = Pipeline.create(restarting(Mode.FLINK_STREAMING));
    tap.numbers(pipeline, ROWS).apply(crashingOnceAt(40, 460)).apply(counters);
    Future<?> job = start();
    tap.allow(500);
    awaitRows(500);

    // Between a checkpoint and its commit.
    try (YtFault.Handle refused = emulator().inject(YtFault.refuse(1703))) {
      tap.allow(1000);
      refused.awaitHits(5, PATIENCE);
      tap.crash();
      cluster.reshardTable(Counters.PATH, 9);
    }
    awaitRows(1000);

    // After a commit, whose outcome the job never learns.
    try (YtFault.Handle unanswered = emulator().inject(YtFault.hangAfterApplying().times(5))) {
      tap.allow(1500);
      unanswered.awaitHits(5, PATIENCE);
      tap.crash();
      awaitRows(1500);
    }

    // During commits that land after the restored job has made its own.
    try (YtFault.Handle late = emulator().inject(YtFault.hang().times(5))) {
      tap.allow(2000);
      late.awaitHits(5, PATIENCE);
      tap.crash();
      awaitRows(2000);
    }

    tap.open();
    job.get();
    Counters.assertExact(cluster, ROWS);
  }

  /** A restart is the nearest that Flink comes to Dataflow's retry of a failed bundle. */
  @Test
  public void anErrorThatFailedOneBundleShowsInTheNextOnesUntilItsShardCommits() throws Exception {
    cluster.createTable(Orders.PATH, Orders.TABLE_SCHEMA);
    for (DeliveryGuarantee guarantee :
        List.of(DeliveryGuarantee.AT_LEAST_ONCE, DeliveryGuarantee.EXACTLY_ONCE)) {
      pipeline = Pipeline.create(restarting(Mode.FLINK_STREAMING));
      Tap orders = new Tap();
      Outputs outputs =
          collect(
              Orders.of(
                  orders
                      .numbers(pipeline, ROWS)
                      .apply("OneShard", MapElements.into(TypeDescriptors.longs()).via(n -> 1L))),
              this.<Row>writeTo(Orders.PATH)
                  .withDeliveryGuarantee(guarantee)
                  .withMaxRetryDuration(Duration.ZERO));
      YtFault.Handle fault = emulator().inject(YtFault.refuseRow(Orders.PATH, row -> true, 105));
      try (Logs logs = new Logs("io.github.ytbeam")) {
        Supplier<List<String>> shown = () -> logs.containing(Orders.PATH + " is stalled");
        Future<PipelineResult> job = start();
        AtomicLong allowed = new AtomicLong();
        await(
            "a later bundle shows the error",
            () -> {
              orders.allow(allowed.incrementAndGet());
              return !shown.get().isEmpty();
            });
        fault.close();
        await("a row is reported", () -> outputs.total(YtCommit::getWritten) > 0);
        List<String> untilItCommitted = shown.get();
        orders.open();
        job.get();

        assertThat(untilItCommitted, everyItem(containsString("Injected fault")));
        assertEquals(untilItCommitted, shown.get());
      }
    }
  }

  @Test
  public void aBadRowWithoutAHandlerShowsInTheBundlesAfterTheOneThatItFailed() throws Exception {
    pipeline = Pipeline.create(restarting(Mode.FLINK_STREAMING));
    Local<AtomicBoolean> failed = new Local<>(new AtomicBoolean());
    Mode.FLINK_STREAMING
        .numbers(pipeline, 10)
        .apply(
            counters.withMutationFn(
                n -> {
                  checkState(failed.get().getAndSet(true), "Injected bad row");
                  return Counters.delta(n);
                }));

    try (Logs logs = new Logs("io.github.ytbeam")) {
      assertThat(counter(run(), "bundles_with_failed_shards"), greaterThan(0L));
      assertThat(
          logs.containing("Its input has failed"), hasItem(containsString("Injected bad row")));
    }
  }

  @Test
  public void aShardThatMovesAsksForItsBatchesAgainAtOnce() throws Exception {
    // No callback comes, and a shard that stays where it is waits two hours for one.
    pipeline = Pipeline.create(Checkpoints.never(mode.flinkOptions()));
    tap.numbers(pipeline, 1).apply(counters);
    SealStage seal = SealStage.of(pipeline);
    Collector<KV<ShardId, SealedBatch>> requests = Collector.of(seal.requests());
    Future<?> job = start();
    tap.allow(1);
    await("the batch is requested", () -> !requests.values().isEmpty());

    await(
        "it is requested again",
        () -> {
          seal.move(List.of(requests.values().get(0).getKey()));
          return requests.values().size() > 1;
        });
    tap.crash();

    assertThrows(ExecutionException.class, job::get);
  }

  @Test
  public void atLeastOnceLosesNothingEither() throws Exception {
    needsEmulator();
    cluster.createTable(Orders.PATH, Orders.TABLE_SCHEMA, 4);
    pipeline = Pipeline.create(restarting(Mode.FLINK_STREAMING));
    Orders.of(tap.numbers(pipeline, ROWS).apply(crashingOnceAt(460, 1900)))
        .apply(writeTo(Orders.PATH));

    Future<?> job = start();
    tap.allow(1000);
    await("rows are stored", () -> cluster.readTable(Orders.PATH).size() == 1000);
    try (YtFault.Handle refused = emulator().inject(YtFault.refuse(1703))) {
      tap.allow(1500);
      refused.awaitHits(5, PATIENCE);
      tap.crash();
    }
    tap.open();
    job.get();

    Orders.assertStored(cluster, ROWS);
  }

  @Test
  public void inTheFinalFlushOfAStream() throws Exception {
    FlinkPipelineOptions options = restarting(Mode.FLINK_STREAMING);
    options.setCheckpointingInterval(Duration.standardSeconds(5).getMillis());
    crashWhileCommitting(options, Mode.FLINK_STREAMING);
  }

  @Test
  public void aStreamThatGoesOnAfterAFailedDrainFails() throws Exception {
    FlinkPipelineOptions options = restarting(Mode.FLINK_STREAMING);
    options.setNumberOfExecutionRetries(3);
    options.setExecutionRetryDelay(100L);
    pipeline = Pipeline.create(options);
    // A run that has ended is what a drain leaves behind when it fails at its last step.
    tap.numbers(pipeline, 100).apply(counters.withRunId("drained"));
    tap.open();
    run();

    pipeline = Pipeline.create(options);
    Tap resumed = new Tap();
    resumed.numbers(pipeline, ROWS).apply(counters.withRunId("drained").withMaxRowsPerBatch(1));
    resumed.allow(ROWS);

    assertThat(failure(), anyOf(containsString("goes on past"), containsString("other rows")));
    Counters.assertExact(cluster, 100);
  }

  @Test
  public void inABatchJob() throws Exception {
    crashWhileCommitting(restarting(Mode.FLINK_BATCH), Mode.FLINK_BATCH);
  }

  @Test
  public void inABatchJobOnTheDataStreamApi() throws Exception {
    FlinkPipelineOptions options = restarting(Mode.FLINK_BATCH);
    options.setUseDataStreamForBatch(true);
    crashWhileCommitting(options, Mode.FLINK_BATCH);
  }

  @Test
  public void withBoundedInputInAStreamingJob() throws Exception {
    FlinkPipelineOptions options = restarting(Mode.FLINK_STREAMING);
    options.setCheckpointingInterval(-1L);
    crashWhileCommitting(options, Mode.FLINK_BATCH);
  }

  /** Allows no retry, so that each of these faults is a crash. */
  private void crashWhileCommitting(FlinkPipelineOptions options, Mode input) throws Exception {
    pipeline = Pipeline.create(options);
    CommitFaults faults = new CommitFaults(emulator(), /* firstDrop= */ 20);
    input
        .numbers(pipeline, ROWS)
        .apply(crashingOnceAt(ROWS / 2))
        .apply(
            counters
                // The faults come after so many transactions, which joined batches would not reach.
                .withMaxBatchesPerTransaction(1)
                .withMaxRetryDuration(Duration.ZERO)
                .withConnection(connection.withRequestTimeout(Duration.standardSeconds(3))));

    faults.awaitEnd(start(), PATIENCE, () -> cluster.reshardTable(Counters.PATH, 21));

    Counters.assertExact(cluster, ROWS);
  }

  private void awaitRows(long count) {
    await(count + " rows are counted", () -> Counters.rowsCounted(cluster) >= count);
  }

  private static FlinkPipelineOptions restarting(Mode mode) throws IOException {
    FlinkPipelineOptions options = mode.restartingFlinkOptions();
    options.setMaxBundleSize(20L);
    return options;
  }

  /** Crashes with earlier rows sealed, but in no checkpoint yet. */
  private static Filter<Long> crashingOnceAt(long... numbers) {
    Local<Set<Long>> left = new Local<>(Sets.newConcurrentHashSet(Longs.asList(numbers)));
    return Filter.by(
        n -> {
          checkState(!left.get().remove(n), "Injected crash");
          return true;
        });
  }
}

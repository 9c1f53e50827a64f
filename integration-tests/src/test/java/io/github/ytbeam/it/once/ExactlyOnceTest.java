package io.github.ytbeam.it.once;

import static io.github.ytbeam.it.harness.Conditions.await;
import static io.github.ytbeam.it.harness.TestCluster.rooted;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.everyItem;
import static org.hamcrest.Matchers.greaterThan;
import static org.hamcrest.Matchers.lessThanOrEqualTo;
import static org.junit.Assert.assertEquals;
import static org.junit.Assume.assumeTrue;

import com.google.common.collect.Iterables;
import io.github.ytbeam.emulator.YtFault;
import io.github.ytbeam.emulator.YtTransactionRecord;
import io.github.ytbeam.it.harness.Counters;
import io.github.ytbeam.it.harness.DroppedCallbacks;
import io.github.ytbeam.it.harness.Mode;
import io.github.ytbeam.it.harness.SinkTest;
import io.github.ytbeam.it.harness.Tap;
import io.github.ytbeam.sorted.YtSortedTableIO;
import io.github.ytbeam.sorted.model.YtCommit;
import io.github.ytbeam.sorted.model.YtMutation;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.stream.LongStream;
import org.apache.beam.runners.direct.DirectOptions;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.metrics.GaugeResult;
import org.apache.beam.sdk.transforms.Filter;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.values.PCollection;
import org.joda.time.Duration;
import org.junit.Before;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;
import org.junit.runners.Parameterized.Parameters;

/** Sums are exact on every runner, whatever the cluster does. */
@RunWith(Parameterized.class)
public class ExactlyOnceTest extends SinkTest {
  private final YtSortedTableIO.Write<Long> counters = Counters.write(connection);
  private final Tap tap = new Tap();

  @Parameters(name = "{0}")
  public static Mode[] modes() {
    return Mode.usually(Mode.DIRECT_BATCH, Mode.FLINK_STREAMING);
  }

  public ExactlyOnceTest(Mode mode) {
    super(mode);
  }

  @Before
  public void createTable() {
    cluster.createTable(Counters.PATH, Counters.SCHEMA, 4);
  }

  @Test
  public void lostRepliesARefusedRowAndALateCommit() throws Exception {
    emulator().inject(YtFault.refuseRow(Counters.PATH, row -> row.get("id").equals(7L), 1741));
    YtFault.Handle lost = emulator().inject(YtFault.loseReply().withProbability(0.2, 1));
    emulator().inject(YtFault.dropRequest().withProbability(0.1, 2));
    YtFault.Handle late =
        emulator().inject(YtFault.hang().on("commit_transaction").skip(25).times(1));
    Outputs outputs =
        collect(
            mode.isStreaming() ? tap.numbers(pipeline, 2000) : numbers(2000),
            counters.withConnection(connection.withRequestTimeout(Duration.standardSeconds(2))));

    Future<PipelineResult> job = start();
    tap.allow(1000);
    await("rows are reported", () -> outputs.total(YtCommit::getWritten) >= 990);
    tap.open();
    PipelineResult result = job.get();
    assertEquals(1, late.hits());
    late.close();

    Counters.assertExact(cluster, LongStream.range(0, 2000).filter(n -> n % 100 != 7));
    assertThat(lost.hits(), greaterThan(5));
    assertEquals(1980, outputs.total(YtCommit::getWritten));
    assertEquals(20, outputs.total(YtCommit::getRejected));
    assertThat(outputs.reasons(), contains(Collections.nCopies(20, containsString("1741"))));
    assertEquals(1980, counter(result, "rows_written"));
    for (YtTransactionRecord transaction : emulator().transactions()) {
      assertThat(transaction.tablets(Counters.PATH).size(), lessThanOrEqualTo(1));
    }
  }

  @Test
  public void aDeltaWhoseReplyIsLostCountsOnce() {
    // The first commit begins the run.
    YtFault.Handle lost =
        emulator().inject(YtFault.loseReply().on("commit_transaction").skip(1).times(2));
    numbers(1).apply(counters.withMutationFn(n -> YtMutation.update(Map.of("id", 1, "rows", 5))));

    run();

    assertThat(lost.hits(), greaterThan(0));
    assertEquals(5, Counters.rowsCounted(cluster));
  }

  @Test
  public void aFreshJobWithOtherShardsCountsAgain() {
    numbers(500).apply(counters);
    run();
    cluster.reshardTable(Counters.PATH, 23);
    Optional<Integer> before = cluster.fromEmulator(emulator -> emulator.transactions().size());

    numbers(500).apply(counters);
    PipelineResult second = run();

    Counters.assertExact(cluster, LongStream.range(0, 1000).map(n -> n / 2));
    assertEquals(0, counter(second, "batches_filtered"));
    before.ifPresent(
        earlier ->
            assertThat(
                emulator().transactions().stream()
                    .skip(earlier)
                    .map(t -> t.tablets(Counters.PATH).size())
                    .toList(),
                everyItem(lessThanOrEqualTo(1))));
  }

  @Test
  public void onePipelineRunTwiceCountsTwice() {
    numbers(100).apply(counters);
    Pipeline same = pipeline;

    run();
    same.run().waitUntilFinish();

    Counters.assertExact(cluster, LongStream.range(0, 200).map(n -> n / 2));
  }

  @Test
  public void twoSinksShareALedger() {
    PCollection<Long> numbers = numbers(300);
    numbers.apply("First", counters.withLedgerTable(rooted("//home/ledger")));
    numbers.apply("Second", counters.withLedgerTable(rooted("//home/ledger")).withoutValidation());

    run();

    Counters.assertExact(cluster, LongStream.range(0, 600).map(n -> n / 2));
  }

  @Test
  public void aListedColumnIsFoldedAndAnotherReplaced() {
    cluster.insertRows(Counters.PATH, "{id=0;rows=10;gauge=10};{id=1;rows=10;gauge=10}");
    numbers(3)
        .apply(
            counters.withMutationFn(
                n ->
                    n == 1
                        ? YtMutation.delete(Map.of("id", 1))
                        : YtMutation.update(Map.of("id", 0, "rows", 1, "gauge", 3))));

    run();

    assertEquals(
        List.of(Map.of("id", 0L, "rows", 12L, "gauge", 3L)),
        cluster.selectRows("id, rows, gauge from [" + Counters.PATH + "]"));
  }

  @Test
  public void withoutAHandlerARefusedRowFailsTheJob() {
    emulator().inject(YtFault.refuseRow(Counters.PATH, row -> row.get("id").equals(7L), 1741));
    tap.allow(100);
    (mode.isStreaming() ? tap.numbers(pipeline, 100) : numbers(100)).apply(counters);

    assertThat(failure(), containsString("Bad row for table " + Counters.PATH));
  }

  @Test
  public void droppedCallbacksAreRepairedOnIdleShards() throws Exception {
    assumeTrue(mode.isStreaming());
    Outputs outputs = collect(tap.numbers(pipeline, 500), counters);
    Set<Object> dropped = DroppedCallbacks.firstOfEachShard(pipeline);

    Future<PipelineResult> job = start();
    tap.allow(500);
    await("all rows are reported", () -> outputs.total(YtCommit::getWritten) == 500);
    Counters.assertExact(cluster, 500);
    tap.open();
    job.get();

    assertThat(dropped.size(), greaterThan(10));
    Counters.assertExact(cluster, 500);
    assertEquals(500, outputs.total(YtCommit::getWritten));
  }

  @Test
  public void aRowACheckpointARowAJumpOfTheWatermarkAndTheEnd() throws Exception {
    assumeTrue(mode.isStreaming());
    tap.numbers(pipeline, 5000)
        .apply(Filter.by(n -> n == 1 || n == 101))
        .apply(Window.into(FixedWindows.of(Duration.millis(200))))
        .apply(counters);

    Future<PipelineResult> job = start();
    tap.allow(100);
    await("the first row is stored", () -> Counters.rowsCounted(cluster) == 1);
    tap.open();
    job.get();

    Counters.assertExact(cluster, LongStream.of(1, 101));
  }

  @Test
  public void metricsShowWhatIsPending() throws Exception {
    needsEmulator();
    assumeTrue(mode == Mode.DIRECT_BATCH);
    // Only a stream has pending rows, and Flink shows metrics only when a job ends.
    pipeline = Pipeline.create(Mode.DIRECT_STREAMING.options());
    pipeline.getOptions().as(DirectOptions.class).setBlockOnRun(false);
    tap.numbers(pipeline, 300).apply(counters);
    PipelineResult job = pipeline.run();

    try (YtFault.Handle outage =
        emulator().inject(YtFault.refuseRow(Counters.PATH, row -> true, 1703))) {
      tap.allow(300);
      await("all rows are pending", () -> gauge(job, "pending_rows") == 300);
      await("the oldest grows old", () -> gauge(job, "oldest_pending_age_ms") > 500);
    }
    await("no row is pending", () -> gauge(job, "pending_rows") == 0);
    tap.open();
    job.waitUntilFinish();
  }

  private static long gauge(PipelineResult job, String name) {
    return Iterables.getFirst(
        metric(job.metrics().allMetrics().getGauges(), name, GaugeResult::getValue), -1L);
  }

  @Test
  public void anIdleShardKeepsItsHeadAlive() throws Exception {
    assumeTrue(mode.isStreaming());
    tap.numbers(pipeline, 1).apply(counters.withLedgerRetention(Duration.standardSeconds(20)));

    Future<PipelineResult> job = start();
    tap.allow(1);
    await("the row is stored", () -> Counters.rowsCounted(cluster) == 1);
    cluster.ifEmulated(
        emulator -> {
          int before = emulator.transactions().size();
          await("the head is rewritten twice", () -> emulator.transactions().size() >= before + 2);
        });
    tap.open();
    job.get();

    Counters.assertExact(cluster, 1);
  }
}

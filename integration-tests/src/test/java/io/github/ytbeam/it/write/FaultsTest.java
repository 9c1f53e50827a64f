package io.github.ytbeam.it.write;

import static io.github.ytbeam.it.harness.Conditions.PATIENCE;
import static io.github.ytbeam.it.harness.Conditions.await;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.greaterThan;
import static org.hamcrest.Matchers.greaterThanOrEqualTo;
import static org.hamcrest.Matchers.hasItem;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;

import io.github.ytbeam.DeliveryGuarantee;
import io.github.ytbeam.emulator.YtFault;
import io.github.ytbeam.it.harness.Mode;
import io.github.ytbeam.it.harness.Orders;
import io.github.ytbeam.it.harness.SinkTest;
import io.github.ytbeam.sorted.model.YtCommit;
import io.github.ytbeam.sorted.model.YtMutation;
import java.util.Map;
import java.util.concurrent.Future;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.metrics.GaugeResult;
import org.apache.beam.sdk.values.Row;
import org.joda.time.Duration;
import org.junit.Before;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;
import org.junit.runners.Parameterized.Parameters;

/** Writes to a failing cluster, on every runner. No bundle is replayed, so the sink must cope. */
@RunWith(Parameterized.class)
public class FaultsTest extends SinkTest {
  @Parameters(name = "{0}")
  public static Mode[] modes() {
    return Mode.usually(Mode.DIRECT_STREAMING, Mode.FLINK_BATCH);
  }

  public FaultsTest(Mode mode) {
    super(mode);
  }

  @Before
  public void createTable() {
    cluster.createTable(Orders.PATH, Orders.TABLE_SCHEMA, 8);
  }

  @Test
  public void aTabletThatMovesBeforeTheCommitGetsANewTransaction() {
    YtFault.Handle moved =
        emulator().inject(YtFault.refuse(1701).on("commit_transaction").times(3));
    Outputs outputs = writeEvenAndDeleteOddIds(600);

    PipelineResult result = run();

    assertEquals(3, moved.hits());
    Orders.assertStored(cluster, 600, id -> id % 2 == 0);
    assertEquals(600, outputs.total(YtCommit::getWritten));
    assertEquals(3, counter(result, "retries_stale_tablet_map"));
    assertThat(counter(result, "throttling-msecs"), greaterThan(0L));
    assertThat(
        metric(
            result.metrics().allMetrics().getGauges(), "latest_error_code", GaugeResult::getValue),
        hasItem(1701L));
  }

  @Test
  public void whenARequestFailsItsWholeTransactionIsSentAgain() {
    // A transaction gets its deletes, then its overwrites, then its updates.
    YtFault.Handle writes =
        emulator().inject(YtFault.refuse(105).on("insert_rows").withProbability(0.5, 1).times(8));
    writeEvenAndDeleteOddIds(600);

    PipelineResult result = run();

    assertEquals(8, writes.hits());
    long committedBySink = emulator().transactions().size() - 300L;
    long byLaunchCheck = 1;
    assertEquals(byLaunchCheck + committedBySink + writes.hits(), attemptedTransactions());
    assertEquals(writes.hits(), counter(result, "retries_transport"));
    Orders.assertStored(cluster, 600, id -> id % 2 == 0);
  }

  @Test
  public void aLastCommitThatFailsForGoodFailsTheJobAndIsNotReported() {
    emulator().inject(YtFault.refuse(1703, "No room left"));
    Outputs outputs =
        collect(
            Orders.of(numbers(1)),
            this.<Row>writeTo(Orders.PATH).withMaxRetryDuration(Duration.millis(200)));

    assertThat(failure(), allOf(containsString(Orders.PATH), containsString("No room left")));

    assertThat(outputs.commits().values(), empty());
    assertThat("An outage makes no bad row", outputs.reasons(), empty());
  }

  @Test
  public void aSilentServerMeansATimeoutAndARetry() {
    emulator().inject(YtFault.hangAfterApplying().times(1));
    Outputs outputs =
        collect(
            Orders.of(numbers(100)),
            this.<Row>writeTo(Orders.PATH)
                .withConnection(connection.withRequestTimeout(Duration.standardSeconds(1))));

    PipelineResult result = run();

    Orders.assertStored(cluster, 100);
    assertEquals(100, outputs.total(YtCommit::getWritten));
    assertThat(counter(result, "retries_transport"), greaterThanOrEqualTo(1L));
  }

  @Test
  public void anOverloadedTabletDoesNotHoldUpTheOthers() throws Exception {
    YtFault.Handle overload = emulator().inject(YtFault.overloadTablet(Orders.PATH, 3));
    Orders.of(numbers(800))
        .apply(
            this.<Row>writeTo(Orders.PATH).withMaxBufferingDuration(Duration.standardMinutes(10)));

    Future<PipelineResult> job = start();
    overload.awaitHits(6, PATIENCE);
    await("seven tablets have rows", () -> tabletsWritten() == 7);
    assertFalse(job.isDone());
    overload.close();

    assertEquals(overload.hits(), counter(job.get(), "retries_overload"));
    Orders.assertStored(cluster, 800);
  }

  @Test
  public void mixedFaultsAndAReshardLoseNothing() throws Exception {
    emulator().inject(YtFault.refuse(1700).withProbability(0.1, 1));
    emulator().inject(YtFault.dropRequest().withProbability(0.1, 2));
    emulator().inject(YtFault.loseReply().withProbability(0.1, 3));
    YtFault.Handle held = emulator().inject(YtFault.hang().skip(10).times(1));
    Outputs outputs =
        collect(Orders.of(numbers(2000)), this.<Row>writeTo(Orders.PATH).withMaxRowsPerBatch(20));

    Future<PipelineResult> job = start();
    held.awaitHits(1, PATIENCE);
    cluster.reshardTable(Orders.PATH, 5);
    held.close();
    job.get();

    Orders.assertStored(cluster, 2000);
    assertEquals(2000, outputs.total(YtCommit::getWritten));
    assertThat(outputs.reasons(), empty());
  }

  @Test
  public void withoutAGuaranteeAFailedBatchIsCountedAndLost() {
    emulator().inject(YtFault.refuse(1703).times(2));
    Outputs outputs =
        collect(
            Orders.of(numbers(500)),
            this.<Row>writeTo(Orders.PATH).withDeliveryGuarantee(DeliveryGuarantee.NONE));

    PipelineResult result = run();

    int stored = cluster.readTable(Orders.PATH).size();
    assertEquals(2, counter(result, "batches_lost"));
    assertEquals(500 - stored, counter(result, "rows_lost"));
    assertEquals(stored, outputs.total(YtCommit::getWritten));
    assertEquals(0, counter(result, "retries_overload"));
  }

  private Outputs writeEvenAndDeleteOddIds(int count) {
    for (int id = 1; id < count; id += 2) {
      cluster.insertRows(Orders.PATH, "{id=" + id + ";customer=old}");
    }
    return collect(
        numbers(count),
        this.<Long>writeTo(Orders.PATH)
            .withMutationFn(
                id ->
                    switch ((int) (id % 4)) {
                      case 0 -> YtMutation.update(Orders.row(id));
                      case 2 -> YtMutation.overwrite(Orders.row(id));
                      default -> YtMutation.delete(Map.of("id", id));
                    }));
  }

  /** Over HTTP, a batch with one kind of change is a lone request, which the proxy wraps. */
  private long attemptedTransactions() {
    return emulator().requests().stream()
        .filter(
            sent ->
                sent.command().equals("start_transaction")
                    || (sent.command().matches("(insert|delete)_rows")
                        && !sent.parameters().contains("transaction_id")))
        .count();
  }

  private long tabletsWritten() {
    return emulator().transactions().stream()
        .flatMap(transaction -> transaction.tablets(Orders.PATH).stream())
        .distinct()
        .count();
  }
}

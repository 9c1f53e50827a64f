package io.github.ytbeam.it.write;

import static io.github.ytbeam.it.harness.Conditions.PATIENCE;
import static io.github.ytbeam.it.harness.Conditions.await;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.both;
import static org.hamcrest.Matchers.greaterThan;
import static org.hamcrest.Matchers.lessThan;
import static org.junit.Assert.assertEquals;
import static org.junit.Assume.assumeTrue;

import com.google.common.base.Stopwatch;
import io.github.ytbeam.DeliveryGuarantee;
import io.github.ytbeam.emulator.YtFault;
import io.github.ytbeam.it.harness.Mode;
import io.github.ytbeam.it.harness.Orders;
import io.github.ytbeam.it.harness.SinkTest;
import io.github.ytbeam.sorted.YtSortedTableIO;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Future;
import org.apache.beam.runners.flink.FlinkPipelineOptions;
import org.apache.beam.sdk.values.Row;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;
import org.junit.runners.Parameterized.Parameters;

/**
 * A backfill slows down, and loses nothing. Exact rates are checked with a clock of a test's own.
 */
@RunWith(Parameterized.class)
public class BackfillTest extends SinkTest {
  private final DeliveryGuarantee guarantee;
  private final YtSortedTableIO.Write<Row> orders;

  @Parameters(name = "{0}")
  public static List<DeliveryGuarantee> guarantees() {
    return List.of(DeliveryGuarantee.AT_LEAST_ONCE, DeliveryGuarantee.EXACTLY_ONCE);
  }

  public BackfillTest(DeliveryGuarantee guarantee) {
    super(Mode.FLINK_BATCH);
    this.guarantee = guarantee;
    cluster.createTable(Orders.PATH, Orders.TABLE_SCHEMA, 2);
    orders =
        this.<Row>writeTo(Orders.PATH).withDeliveryGuarantee(guarantee).withMaxRowsPerBatch(50);
  }

  @Test
  public void aClusterThatThrottlesGetsEveryRow() {
    YtFault.Handle throttle = emulator().inject(YtFault.refuse(1725).withProbability(0.4, 1));
    Orders.of(numbers(5000)).apply(orders);

    run();

    Orders.assertStored(cluster, 5000);
    assertThat(throttle.hits(), greaterThan(20));
  }

  @Test
  public void anOverloadedTabletGetsOneCommitAtATimeAndThenRecovers() throws Exception {
    cluster.reshardTable(Orders.PATH, 1);
    YtFault.Handle overload = emulator().inject(YtFault.overloadTablet(Orders.PATH, 0));
    Orders.of(numbers(20_000)).apply(orders);
    Future<?> job = start();
    overload.awaitHits(100, PATIENCE);

    YtFault.Handle held = emulator().inject(YtFault.hang());
    overload.close();
    await("15 shards wait for the 16th", () -> waitingCommits() >= 15 && held.hits() == 1);

    YtFault.Handle heldLater = emulator().inject(YtFault.hang().skip(100));
    held.close();
    heldLater.awaitHits(8, PATIENCE);
    heldLater.close();
    job.get();
    Orders.assertStored(cluster, 20_000);
  }

  @Test
  public void aRunThatIsFinishedByItsIdDoesNotPayForWhatItSkips() {
    assumeTrue(guarantee == DeliveryGuarantee.EXACTLY_ONCE);
    Orders.of(numbers(2000)).apply(orders.withRunId("backfill"));
    run();

    Orders.of(numbers(2000)).apply(orders.withRunId("backfill").withMaxRowsPerSecond(1));
    assertEquals(0, counter(run(), "throttling-msecs"));
  }

  @Test
  public void aRateLimitMakesShardsWaitButNotForLongerThanTheJobRuns() {
    pipeline.getOptions().as(FlinkPipelineOptions.class).setParallelism(1);
    Orders.of(numbers(4000)).apply(orders.withMaxRowsPerSecond(1000));
    Stopwatch job = Stopwatch.createStarted();

    long throttled = counter(run(), "throttling-msecs");

    Orders.assertStored(cluster, 4000);
    assertThat(throttled, both(greaterThan(0L)).and(lessThan(job.elapsed().toMillis())));
  }

  private static long waitingCommits() {
    return Thread.getAllStackTraces().values().stream()
        .filter(stack -> Arrays.toString(stack).contains("AdaptiveLimit.enter"))
        .count();
  }
}

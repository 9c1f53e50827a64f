package io.github.ytbeam.it.write;

import static io.github.ytbeam.it.harness.Conditions.PATIENCE;
import static io.github.ytbeam.it.harness.TestCluster.rooted;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.greaterThan;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.lessThan;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;

import com.google.common.base.Throwables;
import io.github.ytbeam.YtConnection;
import io.github.ytbeam.YtTransport;
import io.github.ytbeam.emulator.YtEmulator;
import io.github.ytbeam.emulator.YtFault;
import io.github.ytbeam.emulator.YtRequestRecord;
import io.github.ytbeam.it.harness.ConnectionBalancer;
import io.github.ytbeam.it.harness.Mode;
import io.github.ytbeam.it.harness.RequestBalancer;
import io.github.ytbeam.it.harness.SinkTest;
import io.github.ytbeam.sorted.YtSortedTableIO;
import io.github.ytbeam.sorted.model.YtMutation;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.joda.time.Duration;
import org.junit.Test;

/** Over HTTP, a batch is a transaction whose calls share a connection. */
public class HttpTransactionsTest extends SinkTest {
  private static final String TABLE = rooted("//tmp/t");
  private static final String SCHEMA =
      "[{name=id;type=int64;sort_order=ascending};{name=v;type=int64}]";

  public HttpTransactionsTest() {
    super(Mode.DIRECT_BATCH);
  }

  @Test
  public void aCommitThatLandsAfterTheNextBatchUndoesNothing() throws Exception {
    cluster.createTable(TABLE, SCHEMA);
    cluster.insertRows(TABLE, "{id=0;v=-1};{id=1;v=-1}");
    YtFault.Handle held = emulator().inject(YtFault.hang().times(1));
    YtSortedTableIO.Write<Long> write = write(connection).withMaxRetryDuration(Duration.ZERO);
    numbers(1).apply(write);
    Future<?> late = start();
    held.awaitHits(1, PATIENCE);
    pipeline = newPipeline();
    numbers(1).apply(write.withMutationFn(n -> YtMutation.delete(Map.of("id", n))));
    run();

    held.close();

    assertThat(
        Throwables.getStackTraceAsString(assertThrows(ExecutionException.class, late::get)),
        containsString("1700"));
    assertEquals(List.of(Map.of("id", 1L, "v", -1L)), cluster.readTable(TABLE));
  }

  @Test
  public void aBalancerOfConnectionsSufficesAndTheyAreReused() throws Exception {
    try (YtEmulator emulator = YtEmulator.builder().withDataProxies(3).start();
        ConnectionBalancer balancer = new ConnectionBalancer(emulator.dataProxyAddresses())) {
      emulator.createTable(TABLE, SCHEMA);
      numbers(600)
          .apply(
              write(behind(balancer.address()))
                  .withMaxRowsPerBatch(2)
                  .withMaxRetryDuration(Duration.ZERO));
      run();

      assertThat(emulator.readTable(TABLE), hasSize(600));
      assertThat(
          emulator.requests().stream().map(YtRequestRecord::proxy).distinct().count(),
          greaterThan(1L));
      assertThat(balancer.connections(), lessThan(100));
    }
  }

  @Test
  public void aBalancerOfRequestsIsRefusedAtLaunchAndTakesSingleRequests() throws Exception {
    try (YtEmulator emulator = YtEmulator.builder().withDataProxies(2).start();
        RequestBalancer balancer = new RequestBalancer(emulator.dataProxyAddresses())) {
      emulator.createTable(TABLE, SCHEMA);
      YtConnection scattered = behind(balancer.address());
      assertRefusedAtLaunch(
          () -> numbers(10).apply(write(scattered)), "is a balancer", "withSingleRequestWrites()");

      numbers(10).apply(write(scattered.withSingleRequestWrites()));
      run();

      assertThat(emulator.readTable(TABLE), hasSize(10));
    }
  }

  private static YtConnection behind(String balancer) {
    return YtConnection.to(balancer).withProxyDiscovery(false);
  }

  private YtSortedTableIO.Write<Long> write(YtConnection over) {
    return this.<Long>writeTo(TABLE)
        .withConnection(over.withTransport(YtTransport.HTTP))
        .withMutationFn(n -> YtMutation.update(Map.of("id", n, "v", n)));
  }
}

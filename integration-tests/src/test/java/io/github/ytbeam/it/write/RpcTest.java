package io.github.ytbeam.it.write;

import static io.github.ytbeam.it.harness.Conditions.PATIENCE;
import static io.github.ytbeam.it.harness.TestCluster.rooted;
import static java.util.stream.Collectors.toSet;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.greaterThan;
import static org.hamcrest.Matchers.hasItem;
import static org.junit.Assert.assertEquals;

import io.github.ytbeam.DeliveryGuarantee;
import io.github.ytbeam.YtConnection;
import io.github.ytbeam.YtOptions;
import io.github.ytbeam.YtTransport;
import io.github.ytbeam.emulator.YtEmulator;
import io.github.ytbeam.emulator.YtFault;
import io.github.ytbeam.emulator.YtRequestRecord;
import io.github.ytbeam.it.harness.Mode;
import io.github.ytbeam.it.harness.Orders;
import io.github.ytbeam.it.harness.SinkTest;
import io.github.ytbeam.sorted.model.YtMutation;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.stream.LongStream;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.values.Row;
import org.junit.Test;

/** What only the RPC transport can meet. The other suites run on it with {@code -Dyt.transport}. */
public class RpcTest extends SinkTest {
  private final YtConnection rpc = connection.withTransport(YtTransport.RPC);

  public RpcTest() {
    super(Mode.FLINK_BATCH);
    cluster.createTable(Orders.PATH, Orders.TABLE_SCHEMA, 4);
  }

  @Test
  public void proxiesThatDieInMidTransactionLoseAndDoubleNothing() throws Exception {
    try (YtEmulator emulator = YtEmulator.builder().withRpcProxies(3).start()) {
      emulator.createTable(
          rooted("//tmp/sums"),
          "[{name=id;type=int64;sort_order=ascending};{name=n;type=int64;aggregate=sum}]");
      numbers(6000)
          .apply(
              this.<Long>writeTo(rooted("//tmp/sums"))
                  .withConnection(
                      YtConnection.to(emulator.address()).withTransport(YtTransport.RPC))
                  .withDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE)
                  .withAggregateColumns("n")
                  .withMaxRowsPerBatch(20)
                  .withMutationFn(n -> YtMutation.update(Map.of("id", n % 60, "n", 1))));
      YtFault.Handle beforeCommit = emulator.inject(YtFault.hang().on("insert_rows").skip(50));
      Future<PipelineResult> job = start();
      beforeCommit.awaitHits(16, PATIENCE);
      emulator.stopRpcProxy(0);
      YtFault.Handle afterCommit = emulator.inject(YtFault.hangAfterApplying().skip(30));
      beforeCommit.close();
      afterCommit.awaitHits(12, PATIENCE);
      emulator.stopRpcProxy(1);
      afterCommit.close();
      PipelineResult result = job.get();

      assertEquals(
          LongStream.range(0, 60).mapToObj(id -> Map.of("id", id, "n", 100L)).toList(),
          emulator.readTable(rooted("//tmp/sums")));
      assertThat(counter(result, "retries_transport"), greaterThan(0L));
    }
  }

  @Test
  public void theOptionPicksTheTransportUnlessTheConnectionDoes() {
    pipeline.getOptions().as(YtOptions.class).setYtTransport(YtTransport.RPC);
    Orders.of(numbers(10)).apply(writeTo(Orders.PATH));
    run();
    Orders.assertStored(cluster, 10);
    cluster.ifEmulated(
        emulator -> assertEquals(Set.copyOf(emulator.rpcProxyAddresses()), proxiesThatGotRows()));

    pipeline.getOptions().as(YtOptions.class).setYtTransport(YtTransport.RPC);
    Orders.of(numbers(20))
        .apply(
            this.<Row>writeTo(Orders.PATH)
                .withConnection(connection.withTransport(YtTransport.HTTP)));
    run();
    Orders.assertStored(cluster, 20);
    cluster.ifEmulated(emulator -> assertThat(proxiesThatGotRows(), hasItem(emulator.address())));
  }

  @Test
  public void proxiesThatCannotBeUsedAreRefusedAtLaunch() {
    assertRefused(rpc.withProxyRole("absent"), "lists no RPC proxy with the role \"absent\"");
    assertRefused(rpc.withProxyDiscovery(false), "discovery is off");
    cluster.ifEmulated(
        emulator -> {
          emulator.stopRpcProxy(0);
          assertRefused(
              rpc, "Cannot connect to the RPC proxy " + emulator.rpcProxyAddresses().get(0));
        });
  }

  private void assertRefused(YtConnection broken, String cause) {
    assertRefusedAtLaunch(
        () -> Orders.of(numbers(1)).apply(this.<Row>writeTo(Orders.PATH).withConnection(broken)),
        cause,
        "or use the HTTP transport");
  }

  private Set<String> proxiesThatGotRows() {
    return emulator().requests().stream()
        .filter(request -> request.command().equals("insert_rows"))
        .map(YtRequestRecord::proxy)
        .collect(toSet());
  }
}

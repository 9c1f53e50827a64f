package io.github.ytbeam.client.rpc;

import static io.github.ytbeam.client.http.ClientRig.PATIENCE;
import static io.github.ytbeam.client.http.ClientRig.TABLE;
import static io.github.ytbeam.client.http.ClientRig.assertFails;
import static io.github.ytbeam.client.http.ClientRig.idsBelow;
import static io.github.ytbeam.client.http.ClientRig.overwrite;
import static io.github.ytbeam.client.http.ClientRig.rows;
import static io.github.ytbeam.client.http.ClientRig.selectIds;
import static io.github.ytbeam.client.http.ClientRig.storedIds;
import static io.github.ytbeam.client.http.ClientRig.write;
import static io.github.ytbeam.protocol.error.ErrorClass.NEEDS_OPERATOR;
import static io.github.ytbeam.protocol.error.ErrorClass.OVERLOAD;
import static io.github.ytbeam.protocol.error.ErrorClass.TRANSPORT;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.hasItem;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.instanceOf;
import static org.hamcrest.Matchers.not;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertThrows;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import com.google.common.net.HostAndPort;
import io.github.ytbeam.client.Atomicity;
import io.github.ytbeam.client.TabletTransaction;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.client.access.ProxyList;
import io.github.ytbeam.client.http.ClientRig;
import io.github.ytbeam.emulator.YtEmulator;
import io.github.ytbeam.emulator.YtFault;
import io.github.ytbeam.emulator.YtRequestRecord;
import io.github.ytbeam.protocol.error.YtException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.Timeout;

public class RpcProxiesTest {
  @Rule(order = 0)
  public final Timeout timeout = Timeout.seconds(60);

  @Rule(order = 1)
  public final ClientRig rig = new ClientRig();

  @Test
  public void transactionsSpreadOverAFewProxiesAndEachStaysOnItsOwn() throws Exception {
    YtEmulator emulator = rig.emulator(YtEmulator.builder().withRpcProxies(8));
    YtClient client = rig.client(emulator.address(), RpcConfig.DEFAULT);
    for (long id : idsBelow(150)) {
      write(client, id);
    }

    assertEquals(idsBelow(150), storedIds(emulator));
    assertThat(Set.copyOf(proxiesOf(emulator, "commit_transaction")), hasSize(ProxyList.SPREAD));
    assertEquals(
        proxiesOf(emulator, "start_transaction"), proxiesOf(emulator, "commit_transaction"));
  }

  @Test
  public void aTransactionDiesWithItsProxyAndTheNextOnesMove() throws Exception {
    YtEmulator emulator = rig.emulator(YtEmulator.builder().withRpcProxies(2));
    YtClient client = rig.client(emulator.address(), RpcConfig.DEFAULT);
    try (TabletTransaction transaction = client.startTransaction(Atomicity.FULL)) {
      transaction.modify(overwrite("{id=99}"));
      String proxy = proxiesOf(emulator, "insert_rows").get(0);
      emulator.stopRpcProxy(emulator.rpcProxyAddresses().indexOf(proxy));
      assertFails(TRANSPORT, proxy, transaction::commit);
    }

    for (long id : idsBelow(20)) {
      write(client, id);
    }
    assertEquals(idsBelow(20), storedIds(emulator));
  }

  @Test
  public void aBannedProxyIsAvoidedForAWhileButABusyTabletIsNoFaultOfIts() throws Exception {
    YtEmulator emulator = rig.emulator(YtEmulator.builder().withRpcProxies(2));
    YtClient client = rig.client(emulator.address(), RpcConfig.DEFAULT);
    emulator.inject(YtFault.refuse(2100).on("select_rows").times(1));
    assertFails(OVERLOAD, "2100", () -> selectIds(client));
    String banned = proxiesOf(emulator, "select_rows").get(0);
    assertThat(proxiesOfNextSelects(emulator, client), not(hasItem(banned)));

    rig.advance(Duration.ofMinutes(2));
    emulator.inject(YtFault.refuse(1725).on("select_rows").times(1));
    assertFails(OVERLOAD, "1725", () -> selectIds(client));
    assertThat(proxiesOfNextSelects(emulator, client), hasSize(2));
  }

  @Test
  public void aProxyThatFailsBeforeAnyRowIsSentCostsNoWrite() throws Exception {
    YtEmulator emulator = rig.emulator(YtEmulator.builder().withRpcProxies(3));
    YtFault.Handle banned = emulator.inject(YtFault.refuse(2100).on("start_transaction").times(1));
    YtFault.Handle broken =
        emulator.inject(YtFault.refuse(105).on("get_table_mount_info").times(1));
    write(rig.client(emulator.address(), RpcConfig.DEFAULT), 0);

    assertEquals(2, banned.hits() + broken.hits());
    assertEquals(idsBelow(1), storedIds(emulator));
  }

  @Test
  public void threadsShareOneRequestForASchemaAndOutliveTheOneThatAsked() throws Exception {
    YtEmulator emulator = rig.emulator(YtEmulator.builder());
    YtClient client = rig.client(emulator.address(), RpcConfig.DEFAULT);
    YtFault.Handle held = emulator.inject(YtFault.hang().on("get_table_mount_info"));
    List<FutureTask<?>> lookups = new ArrayList<>();
    List<Thread> threads = new ArrayList<>();
    for (int i = 0; i < 8; i++) {
      lookups.add(new FutureTask<>(() -> client.lookupRows(TABLE, rows("{id=1}"))));
      threads.add(new Thread(lookups.get(i)));
      threads.get(i).start();
      held.awaitHits(1, PATIENCE);
    }
    while (!threads.stream()
        .skip(1)
        .allMatch(thread -> thread.getState() == Thread.State.WAITING)) {
      Thread.onSpinWait();
    }
    assertEquals(1, held.hits());

    threads.get(0).interrupt();
    held.awaitHits(2, PATIENCE);
    held.close();
    for (FutureTask<?> lookup : lookups.subList(1, 8)) {
      assertEquals(List.of(Optional.empty()), lookup.get());
    }
  }

  @Test
  public void aFixedListNeedsNoDiscoveryAndMayHaveDeadEntries() throws Exception {
    YtEmulator emulator = rig.emulator(YtEmulator.builder());
    List<HostAndPort> fixed =
        Stream.of(rig.deadAuthority(), emulator.rpcProxyAddresses().get(0))
            .map(RpcConfig::parseProxy)
            .toList();
    YtClient client = rig.client(rig.deadAuthority(), RpcConfig.DEFAULT.withProxies(fixed));
    for (long id : idsBelow(20)) {
      write(client, id);
    }

    assertEquals(idsBelow(20), storedIds(emulator));
  }

  @Test
  public void havingNoProxyIsExplained() {
    YtEmulator emulator = rig.emulator(YtEmulator.builder());
    assertFails(
        TRANSPORT,
        "on the network \"fast\"",
        () -> write(rig.client(emulator.address(), RpcConfig.DEFAULT.withNetwork("fast")), 0));
    rig.role = "heavy";
    assertFails(
        TRANSPORT,
        "with the role \"heavy\"",
        () -> write(rig.client(emulator.address(), RpcConfig.DEFAULT), 0));
    rig.discovery = false;
    assertFails(
        TRANSPORT,
        "the option rpc_proxies",
        () -> write(rig.client(emulator.address(), RpcConfig.DEFAULT), 0));
  }

  @Test
  public void anAddressIsAHostAndAPort() {
    assertEquals(HostAndPort.fromParts("::1", 9013), RpcConfig.parseProxy(" [::1]:9013\n"));
    for (String bad :
        List.of(
            "rpc.example.com", "https://rpc:9013", "user:secret@rpc:1", "rpc:0", "a:1,b:2", "")) {
      assertThat(
          assertThrows(IllegalArgumentException.class, () -> RpcConfig.parseProxy(bad))
              .getMessage(),
          not(containsString("secret")));
    }
  }

  @Test
  public void aRefusedTokenIsReadAgainAndNeverShown() throws Exception {
    YtEmulator emulator = rig.emulator(YtEmulator.builder().withToken("second-token"));
    Iterator<String> tokens = List.of("first-token", "second-token").iterator();
    rig.token = () -> Optional.of(tokens.next());
    YtClient client =
        rig.client(
            emulator.address(),
            RpcConfig.DEFAULT.withProxies(
                List.of(RpcConfig.parseProxy(emulator.rpcProxyAddresses().get(0)))));
    assertFails(NEEDS_OPERATOR, "", () -> write(client, 0));
    write(client, 0);

    emulator.inject(YtFault.refuse(901, "second-token may not"));
    assertFails(NEEDS_OPERATOR, "<token> may not", () -> write(client, 0));
  }

  @Test
  public void aColumnThatIsAddedIsWrittenAtOnceAndOverwrittenWithinASecond() throws Exception {
    YtEmulator emulator = rig.emulator(YtEmulator.builder());
    YtClient client = rig.client(emulator.address(), RpcConfig.DEFAULT);
    String schema =
        "[{name=id;type=int64;sort_order=ascending};{name=name;type=string};{name=extra;type=any};{name=a;type=int64}";
    write(client, 0);
    emulator.alterTable(TABLE, schema + "]");
    client.commit(List.of(overwrite("{id=0;a=1}")), Atomicity.FULL);
    assertEquals(1L, emulator.readTable(TABLE).get(0).get("a"));

    emulator.alterTable(TABLE, schema + ";{name=b;type=int64}]");
    emulator.insertRows(TABLE, "{id=0;b=2}");
    rig.advance(Duration.ofSeconds(1));
    write(client, 0);
    assertNull(emulator.readTable(TABLE).get(0).get("b"));
  }

  @Test
  public void closingEndsCallsInFlightAndEveryThread() throws Exception {
    YtEmulator emulator = rig.emulator(YtEmulator.builder());
    YtFault.Handle hang = emulator.inject(YtFault.hang().on("select_rows"));
    Set<Thread> before = Thread.getAllStackTraces().keySet();
    YtClient client = rig.client(emulator.address(), RpcConfig.DEFAULT);
    FutureTask<?> call = new FutureTask<>(() -> selectIds(client));
    new Thread(call).start();
    hang.awaitHits(1, PATIENCE);
    List<Thread> started =
        Sets.difference(Thread.getAllStackTraces().keySet(), before).stream()
            .filter(thread -> thread.getName().startsWith("ytbeam-rpc"))
            .toList();
    assertThat(started, hasSize(2));

    client.close();
    assertThat(
        assertThrows(ExecutionException.class, call::get).getCause(),
        instanceOf(YtException.class));
    for (Thread thread : started) {
      thread.join(PATIENCE.toMillis());
      assertFalse(thread.isAlive());
    }
    assertThrows(IllegalStateException.class, () -> selectIds(client));
  }

  private static Set<String> proxiesOfNextSelects(YtEmulator emulator, YtClient client)
      throws Exception {
    for (int call = 0; call < 40; call++) {
      selectIds(client);
    }
    return Set.copyOf(Lists.reverse(proxiesOf(emulator, "select_rows")).subList(0, 40));
  }

  private static List<String> proxiesOf(YtEmulator emulator, String command) {
    return emulator.requests().stream()
        .filter(request -> request.command().equals(command))
        .map(YtRequestRecord::proxy)
        .toList();
  }
}

package io.github.ytbeam.emulator;

import static io.github.ytbeam.emulator.RawRpc.end;
import static io.github.ytbeam.emulator.RawRpc.modify;
import static io.github.ytbeam.emulator.RawRpc.rowset;
import static io.github.ytbeam.emulator.RawRpc.start;
import static io.github.ytbeam.emulator.TestCluster.DEFAULT_SCHEMA;
import static io.github.ytbeam.emulator.TestCluster.TABLE;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.greaterThan;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNotEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import com.google.common.net.HostAndPort;
import io.github.ytbeam.messages.CancellationHeader;
import io.github.ytbeam.messages.DiscoverResponse;
import io.github.ytbeam.messages.GenerateTimestampsResponse;
import io.github.ytbeam.messages.Handshake;
import io.github.ytbeam.messages.Handshake.Encryption;
import io.github.ytbeam.messages.ObjectId;
import io.github.ytbeam.messages.SelectRowsRequest;
import io.github.ytbeam.protocol.rpc.Guid;
import io.github.ytbeam.protocol.rpc.Packet;
import io.github.ytbeam.protocol.rpc.Tag;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.vendor.protobuf.Empty;
import java.io.EOFException;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;

/** The bus and the calls above it, whatever the method. */
public class RpcProtocolTest {
  private static final String ALL = "* from [//tmp/t]";
  private static final Duration WAIT = Duration.ofSeconds(30);

  @Rule public final TestCluster yt = new TestCluster();

  private RawRpc rpc;

  @Before
  public void connect() throws IOException {
    yt.emulator.createTable(TABLE, DEFAULT_SCHEMA);
    rpc = yt.rpc();
  }

  @Test
  public void aHandshakeIsAnsweredAndThenTheProxyIsUp() throws IOException {
    Handshake server = rpc.greet(Encryption.OPTIONAL);
    assertEquals(Encryption.DISABLED, server.getEncryptionMode());
    assertTrue(server.hasConnectionId());
    rpc.header.setProtocolVersionMajor(-1);
    assertTrue(rpc.call("Discover", Empty.newBuilder()).body(DiscoverResponse.parser()).getUp());
  }

  @Test
  public void aClientThatRequiresTlsLearnsThatThereIsNone() throws IOException {
    assertEquals(Encryption.DISABLED, rpc.greet(Encryption.REQUIRED).getEncryptionMode());
    assertThrows(EOFException.class, rpc::read);
  }

  @Test
  public void anAckComesBeforeTheCallEnds() throws IOException {
    yt.emulator.inject(YtFault.hang().on("generate_timestamp"));
    Guid id = Guid.random();
    rpc.write(
        new Packet(
            Packet.Type.MESSAGE, true, id, rpc.request("GenerateTimestamps", new byte[0]).parts()));
    assertEquals(new Packet(Packet.Type.ACK, false, id, List.of()), rpc.read());
    yt.emulator.clearFaults();
    assertThat(
        rpc.receive().body(GenerateTimestampsResponse.parser()).getTimestamp(), greaterThan(0L));
  }

  @Test
  public void withoutCodecFieldsBodiesAreInEnvelopes() throws IOException {
    rpc.header.clearRequestCodec().clearResponseCodec();
    // An envelope of two bytes that names lz4, and lz4's eight bytes for an empty message.
    rpc.write(
        rpc.request(
            "GenerateTimestamps", HexFormat.of().parseHex("020000000800000008040100004000000000")));
    RawRpc.Response response = rpc.receive();
    response.assertOk();
    assertFalse(response.header().hasCodec());
    assertEquals("000000000a00000008", HexFormat.of().formatHex(response.parts().get(1), 0, 9));
    rpc.select(ALL).assertFails(101, "neither a codec nor an envelope");
  }

  @Test
  public void aRowsetMayBeCutAnywhereAndALongOneComesInPartsOf64KiB() throws IOException {
    String rows = "[[1;" + "x".repeat(150_000) + "]]";
    byte[] bytes = rowset(rows);
    rpc.header.setRequestCodec(4);
    ObjectId transaction = rpc.begin();
    rpc.call(
            "ModifyRows",
            modify(transaction, 0),
            Arrays.copyOf(bytes, 13),
            Arrays.copyOfRange(bytes, 13, bytes.length))
        .assertOk();
    rpc.commit(transaction).assertOk();

    assertEquals(
        List.of(65_536, 65_536, bytes.length - 131_072),
        rpc.select(ALL).parts().stream().skip(2).map(part -> part.length).toList());
    rpc.header.setResponseCodec(4);
    RawRpc.Response compressed = rpc.select(ALL);
    assertEquals(4, compressed.header().getCodec());
    compressed.assertRows(rows);
  }

  @Test
  public void whatIsNotImplementedIsRefusedByName() throws IOException {
    rpc.call("PullQueue", Empty.newBuilder()).assertFails(103, "implement the method PullQueue");
    rpc.header.addRequiredServerFeatureIds(1);
    rpc.select(ALL).assertFails(114, "the features [1]");
    rpc.header.setProtocolVersionMinor(3);
    rpc.select(ALL).assertFails(101, "version is 1.3");
    rpc.header.clearProtocolVersionMajor().setProtocolVersionMinor(0);
    rpc.select(ALL).assertFails(101, "version is 0.0");
    rpc.header.setProtocolVersionMajor(1).clearRequiredServerFeatureIds().setResponseCodec(26);
    rpc.select(ALL).assertFails(101, "codec 26");
    rpc.header.setService("DiscoveryService");
    rpc.select(ALL).assertFails(102, "the service DiscoveryService");
  }

  @Test
  public void aSelectCanBeCanceledAndACommitCannot() throws IOException {
    ObjectId transaction = rpc.beginWriting("[1;a]");
    YtFault.Handle hang =
        yt.emulator.inject(YtFault.hang().on("commit_transaction", "select_rows"));
    ObjectId commit = rpc.send("CommitTransaction", end(transaction));
    ObjectId select = rpc.send("SelectRows", SelectRowsRequest.newBuilder().setQuery(ALL));
    hang.awaitHits(2, WAIT);
    for (ObjectId id : List.of(commit, select)) {
      rpc.write(
          Packet.message(
              List.of(
                  Tag.CANCELLATION.before(
                      CancellationHeader.newBuilder().setRequestId(id).build()))));
    }

    RawRpc.Response first = rpc.receive();
    assertEquals(select, first.header().getRequestId());
    first.assertFails(2, "canceled");
    hang.close();
    rpc.receive().assertOk();
    yt.assertTable("{key=1;value=a}");
  }

  @Test
  public void aTokenIsNeededForAllButDiscovery() throws IOException {
    try (YtEmulator emulator = YtEmulator.builder().withToken("secret").start();
        RawRpc client = new RawRpc(emulator.rpcProxyAddresses().get(0));
        RawHttp http = new RawHttp(emulator.address())) {
      http.call("discover_proxies", "").assertOk();
      client.call("Discover", Empty.newBuilder()).assertOk();
      client.call("StartTransaction", start()).assertFails(109, "missing credentials");
      client.header.getCredentialsBuilder().setToken("wrong");
      client.call("StartTransaction", start()).assertFails(109, "not valid");
      client.header.getCredentialsBuilder().setToken("secret");
      client.call("StartTransaction", start()).assertOk();
    }
  }

  @Test
  public void discoveryListsTheDefaultRoleAndNetworkOnly() {
    assertEquals(yt.emulator.rpcProxyAddresses(), discover("type=rpc;role=default"));
    assertEquals(List.of(), discover("role=other"));
    assertEquals(List.of(), discover("network_name=other"));
    assertEquals(List.of(), discover("address_type=public_rpc"));
    yt.http.call("discover_proxies", "kind=grpc").assertFails(1, "implement kind=grpc");
  }

  @Test
  public void eachProxyHasItsOwnTransactionsAndStopsAlone() throws IOException {
    YtEmulator emulator = YtEmulator.builder().withRpcProxies(2).start();
    List<String> addresses = emulator.rpcProxyAddresses();
    try (emulator;
        RawRpc first = new RawRpc(addresses.get(0));
        RawRpc second = new RawRpc(addresses.get(1))) {
      emulator.createTable(TABLE, DEFAULT_SCHEMA);
      ObjectId transaction = first.beginWriting("[1;a]");
      second.commit(transaction).assertFails(11000, "is not found");
      YtFault.Handle hang = emulator.inject(YtFault.hang().times(1));
      first.send("CommitTransaction", end(transaction));
      hang.awaitHits(1, WAIT);

      emulator.stopRpcProxy(0);

      assertThrows(IOException.class, first::receive);
      assertEquals(addresses, emulator.rpcProxyAddresses());
      second.commit(second.beginWriting("[2;b]")).assertOk();
      second.select(ALL).assertRows("[[2;b]]");
      assertNotEquals(List.of(), threadsOf(addresses.get(1)));
    }
    addresses.forEach(address -> assertEquals(List.of(), threadsOf(address)));
  }

  private List<String> discover(String parameters) {
    return yt.http.call("discover_proxies", parameters).node().get("proxies").asList().stream()
        .map(Yson::asString)
        .toList();
  }

  private static List<Thread> threadsOf(String address) {
    return ProxiesTest.threadsOn(HostAndPort.fromString(address).getPort());
  }
}

package io.github.ytbeam.client.rpc;

import static io.github.ytbeam.client.http.ClientRig.PATIENCE;
import static io.github.ytbeam.client.http.ClientRig.TABLE;
import static io.github.ytbeam.client.http.ClientRig.assertFails;
import static io.github.ytbeam.client.http.ClientRig.rows;
import static io.github.ytbeam.client.http.ClientRig.selectIds;
import static io.github.ytbeam.protocol.error.ErrorClass.TRANSPORT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.junit.Assert.assertFalse;

import com.google.common.collect.Sets;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.client.http.ClientRig;
import io.github.ytbeam.messages.Handshake;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.rpc.WireRowset;
import io.github.ytbeam.protocol.rpc.WireValue;
import io.github.ytbeam.protocol.schema.ValueType;
import io.github.ytbeam.protocol.yson.Yson;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.Timeout;

/** Whatever a peer does, a call ends in a clear error, and leaves no thread or socket behind. */
public class BrokenPeersTest {
  @Rule(order = 0)
  public final Timeout timeout = Timeout.seconds(60);

  @Rule(order = 1)
  public final ClientRig rig = new ClientRig();

  private static final byte[] NO_ROWS = WireRowset.write(List.of());

  private final Set<Thread> earlierThreads = Thread.getAllStackTraces().keySet();

  @Test
  public void aCorruptPacket() throws Exception {
    assertDropped(
        "checksum of a packet's data is wrong",
        peer -> {
          byte[] reply = ScriptedBus.reply(peer.greeted().request(), "rows".getBytes(UTF_8));
          reply[reply.length - 1] ^= 1;
          peer.write(reply);
        });
  }

  @Test
  public void anOversizedLength() throws Exception {
    assertDropped(
        "and the limit is 268435456",
        peer -> {
          peer.greeted().request();
          byte[] claim = new byte[56];
          ByteBuffer.wrap(claim)
              .order(ByteOrder.LITTLE_ENDIAN)
              .putInt(0x78616d4f)
              .putInt(24, 1)
              .putInt(36, 1 << 30);
          peer.write(claim);
        });
  }

  @Test
  public void aPeerThatIsNoRpcProxy() throws Exception {
    assertDropped(
        "lacks the signature",
        peer ->
            peer.write("HTTP/1.1 400 Bad Request\r\nConnection: close\r\n\r\n".getBytes(UTF_8)));
  }

  @Test
  public void aPeerThatNeverGreets() throws Exception {
    rig.connectTimeout = Duration.ofMillis(200);
    assertDropped("Cannot connect to the RPC proxy", peer -> {});
    rig.connectTimeout = PATIENCE;
    rig.requestTimeout = Duration.ofMillis(200);
    assertDropped("within 200 ms", peer -> {});
  }

  @Test
  public void aPeerThatNeverAnswers() throws Exception {
    rig.requestTimeout = Duration.ofSeconds(1);
    assertDropped("within 1000 ms", peer -> peer.greeted().request());
  }

  @Test
  public void aPeerThatHangsUpInTheMiddleOfAReply() throws Exception {
    assertDropped(
        "closed the connection",
        peer -> {
          peer.write(Arrays.copyOf(ScriptedBus.reply(peer.greeted().request(), NO_ROWS), 60));
          peer.socket().shutdownOutput();
        });
  }

  @Test
  public void aPeerThatDemandsAClientCertificate() throws Exception {
    assertDropped(
        "demands a client certificate",
        peer ->
            peer.greet(
                Handshake.newBuilder()
                    .setEncryptionMode(Handshake.Encryption.REQUIRED)
                    .setVerificationMode(Handshake.Verification.AUTHORITY)));
  }

  @Test
  public void aPeerThatStopsReadingAnUpload() throws Exception {
    rig.requestTimeout = Duration.ofSeconds(1);
    YtClient client =
        clientOf(
            rig.own(
                new ScriptedBus(
                    peer -> {
                      peer.greeted();
                      new CountDownLatch(1).await();
                    })));

    assertFails(
        TRANSPORT, "within 1000 ms", () -> client.selectRows("x".repeat(32 << 20), Map.of()));
    assertNoThreadIsLeft();
  }

  @Test
  public void aReplyThatMakesNoSenseIsNeverTakenForRows() throws Exception {
    byte[] stray =
        WireRowset.write(
            List.of(Optional.of(List.of(WireValue.of(0, ValueType.INT64, false, Yson.of(1))))));
    Map<String, byte[][]> replies =
        Map.of(
            "no body",
            new byte[][] {},
            "cut short",
            new byte[][] {{}},
            "belongs to no column",
            new byte[][] {{}, stray});
    for (Map.Entry<String, byte[][]> reply : replies.entrySet()) {
      YtClient client =
          clientOf(
              rig.own(
                  new ScriptedBus(
                      peer ->
                          peer.write(
                              ScriptedBus.reply(peer.greeted().request(), reply.getValue())))));
      assertFails(TRANSPORT, reply.getKey(), () -> selectIds(client));
    }
  }

  @Test
  public void aLookupWithTooFewRowsIsNoMiss() throws Exception {
    ScriptedBus bus =
        new ScriptedBus(
            peer -> {
              peer.write(ScriptedBus.reply(peer.greeted().request(), new byte[0]));
              peer.write(ScriptedBus.reply(peer.request(), new byte[0], NO_ROWS));
            });

    assertFails(
        TRANSPORT, "0 rows for 1 keys", () -> clientOf(rig.own(bus)).lookupRows(TABLE, rows("{}")));
  }

  private void assertDropped(String cause, ScriptedBus.Script script) throws Exception {
    ScriptedBus bus = rig.own(new ScriptedBus(script));
    YtException failure = assertFails(TRANSPORT, cause, () -> selectIds(clientOf(bus)));

    assertThat(failure.getMessage(), containsString(bus.address().toString()));
    bus.awaitHangUp();
    assertNoThreadIsLeft();
  }

  private void assertNoThreadIsLeft() throws InterruptedException {
    for (Thread thread : Sets.difference(Thread.getAllStackTraces().keySet(), earlierThreads)) {
      if (thread.getName().startsWith("ytbeam-rpc")) {
        thread.join(PATIENCE.toMillis());
        assertFalse(thread.isAlive());
      }
    }
  }

  private YtClient clientOf(ScriptedBus bus) {
    return rig.client(
        bus.address().toString(), RpcConfig.DEFAULT.withProxies(List.of(bus.address())));
  }
}

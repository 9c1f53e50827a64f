package io.github.ytbeam.client.rpc;

import static io.github.ytbeam.client.http.ClientRig.PATIENCE;
import static io.github.ytbeam.client.http.ClientRig.assertFails;
import static io.github.ytbeam.protocol.error.ErrorClass.TRANSPORT;
import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import io.github.ytbeam.client.access.NotAcceptedException;
import io.github.ytbeam.client.http.ClientRig;
import io.github.ytbeam.messages.CancellationHeader;
import io.github.ytbeam.messages.RequestHeader;
import io.github.ytbeam.protocol.rpc.Guid;
import io.github.ytbeam.protocol.rpc.Packet;
import io.github.ytbeam.protocol.rpc.Tag;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.Timeout;

public class BusConnectionTest {
  @Rule(order = 0)
  public final Timeout timeout = Timeout.seconds(60);

  @Rule(order = 1)
  public final ClientRig rig = new ClientRig();

  private final BlockingQueue<Packet> received = new LinkedBlockingQueue<>();
  private final CompletableFuture<ScriptedBus.Peer> connected = new CompletableFuture<>();
  private ScriptedBus bus;

  @Before
  public void listen() throws IOException {
    bus =
        rig.own(
            new ScriptedBus(
                peer -> {
                  connected.complete(peer.greeted());
                  while (true) {
                    received.add(peer.read());
                  }
                }));
  }

  @Test
  public void answersFindTheirCallsInAnyOrder() throws Exception {
    BusConnection connection = open(PATIENCE);
    BusConnection.Pending first = send(connection, PATIENCE);
    BusConnection.Pending second = send(connection, PATIENCE);
    RequestHeader firstHeader = nextRequest();
    connected.get().write(ScriptedBus.reply(header(), new byte[] {0}));
    connected.get().write(ScriptedBus.reply(nextRequest(), new byte[] {2}));
    connected.get().write(ScriptedBus.reply(firstHeader, new byte[] {1}));

    assertArrayEquals(new byte[] {1}, first.await().parts().get(0));
    assertArrayEquals(new byte[] {2}, second.await().parts().get(0));
  }

  @Test
  public void aCallWaitsForRoomAndACancellationMakesSome() throws Exception {
    BusConnection connection = open(PATIENCE);
    BusConnection.Pending oldest = send(connection, PATIENCE);
    RequestHeader oldestHeader = nextRequest();
    for (int call = 1; call < BusConnection.MAX_CALLS; call++) {
      send(connection, PATIENCE);
      nextRequest();
    }
    assertThrows(NotAcceptedException.class, () -> send(connection, Duration.ofMillis(50)));

    oldest.cancel();
    assertEquals(
        oldestHeader.getRequestId(),
        Tag.CANCELLATION.headerOf(received.take(), CancellationHeader.parser()).getRequestId());
    send(connection, PATIENCE);
    nextRequest();
  }

  @Test
  public void oneSlowCallDoesNotEndAConnectionThatAnswersOthers() throws Exception {
    BusConnection connection = open(PATIENCE);
    BusConnection.Pending quick = send(connection, PATIENCE);
    RequestHeader quickHeader = nextRequest();
    BusConnection.Pending slow = send(connection, Duration.ofMillis(100));
    connected.get().write(ScriptedBus.reply(quickHeader));
    quick.await();

    assertFails(TRANSPORT, "within 100 ms", slow::await);
    assertTrue(connection.claim());
  }

  @Test
  public void aPacketThatWantsAnAckGetsOne() throws Exception {
    open(PATIENCE);
    Packet reply = ScriptedBus.replyPacket(header());
    connected
        .get()
        .write(ScriptedBus.bytesOf(new Packet(reply.type(), true, reply.id(), reply.parts())));

    assertEquals(reply.ack(), received.take());
  }

  @Test
  public void anIdleConnectionClosesAndTakesNoCall() throws Exception {
    BusConnection connection = open(Duration.ofMillis(20));
    bus.awaitHangUp();

    assertFalse(connection.claim());
    assertThrows(NotAcceptedException.class, () -> send(connection, PATIENCE));
  }

  private BusConnection open(Duration maxIdle) {
    Dialer dialer = new Dialer(rig.config(bus.address().toString()), RpcConfig.DEFAULT);
    return rig.own(BusConnection.open(bus.address(), dialer, maxIdle));
  }

  private RequestHeader nextRequest() throws IOException, InterruptedException {
    return Tag.REQUEST.headerOf(received.take(), RequestHeader.parser());
  }

  private static BusConnection.Pending send(BusConnection connection, Duration deadline)
      throws Exception {
    return connection.send(header(), List.of(), Deadline.in(deadline));
  }

  private static RequestHeader header() {
    return RequestHeader.newBuilder().setRequestId(Guid.random().toMessage()).build();
  }
}

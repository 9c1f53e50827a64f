package io.github.ytbeam.emulator.rpc;

import static io.github.ytbeam.protocol.rpc.WireException.check;

import io.github.ytbeam.emulator.proxy.Listener;
import io.github.ytbeam.messages.Handshake;
import io.github.ytbeam.messages.Handshake.Encryption;
import io.github.ytbeam.protocol.rpc.Greetings;
import io.github.ytbeam.protocol.rpc.Guid;
import io.github.ytbeam.protocol.rpc.Packet;
import io.github.ytbeam.protocol.rpc.Tag;
import io.github.ytbeam.protocol.rpc.WireException;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** The server's end of a connection: handshake, TLS and acks, and above them whole messages. */
final class Bus {
  /** The limit on a message, and on what its parts may be decompressed to. */
  static final int MAX_BYTES = 1 << 30;

  private static final int BUFFER_BYTES = 64 << 10;

  private final Socket socket;
  private InputStream in;
  private OutputStream out;
  private @Nullable Packet readAhead;

  private Bus(Socket socket) throws IOException {
    this.socket = socket;
    // Not buffered yet, since TLS may take over behind the greetings.
    this.in = socket.getInputStream();
    this.out = new BufferedOutputStream(socket.getOutputStream(), BUFFER_BYTES);
  }

  /** Waits for the client's first packet, which need not be a handshake, and answers if it is. */
  static Bus accept(Socket socket, @Nullable SSLContext tls) throws IOException {
    Bus bus = new Bus(socket);
    Packet first = bus.nextPacket();
    if (Tag.HANDSHAKE.marks(first)) {
      bus.greet(Tag.HANDSHAKE.headerOf(first, Handshake.parser()), tls);
    } else {
      bus.readAhead = first;
    }
    bus.in = new BufferedInputStream(bus.in, BUFFER_BYTES);
    return bus;
  }

  /** Returns the next packet, which has been acknowledged if it asked for that. For one thread. */
  Packet nextPacket() throws IOException {
    Packet packet = readAhead;
    if (packet != null) {
      readAhead = null;
      return packet;
    }
    packet = Packet.read(in, MAX_BYTES);
    check(packet.type() != Packet.Type.ACK, "an ack came, and none was asked for");
    if (packet.type() == Packet.Type.MESSAGE && packet.wantsAck()) {
      send(packet.ack());
    }
    return packet;
  }

  synchronized void send(Packet packet) throws IOException {
    packet.write(out);
    out.flush();
  }

  void disconnect() {
    Listener.closeQuietly(socket);
  }

  private void greet(Handshake client, @Nullable SSLContext tls) throws IOException {
    Handshake own =
        Handshake.newBuilder()
            .setConnectionId(Guid.random().toMessage())
            .setEncryptionMode(tls == null ? Encryption.DISABLED : Encryption.OPTIONAL)
            .setVerificationMode(Handshake.Verification.NONE)
            .build();
    // It is sent even before a refusal, so that the client can tell the cause.
    send(Greetings.of(own));
    if (!Greetings.callForTls(own, client)) {
      return;
    }
    if (tls == null) {
      throw new WireException("the client requires TLS, which is disabled");
    }
    check(nextPacket().type() == Packet.Type.TLS_ACK, "a TLS ack is missing");
    send(Greetings.TLS_ACK);
    Socket secure = tls.getSocketFactory().createSocket(socket, null, true);
    in = secure.getInputStream();
    out = new BufferedOutputStream(secure.getOutputStream(), BUFFER_BYTES);
  }
}

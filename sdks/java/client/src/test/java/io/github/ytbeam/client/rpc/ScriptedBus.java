package io.github.ytbeam.client.rpc;

import com.google.common.collect.Lists;
import com.google.common.net.HostAndPort;
import io.github.ytbeam.messages.Handshake;
import io.github.ytbeam.messages.RequestHeader;
import io.github.ytbeam.messages.ResponseHeader;
import io.github.ytbeam.protocol.rpc.Greetings;
import io.github.ytbeam.protocol.rpc.Packet;
import io.github.ytbeam.protocol.rpc.Tag;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.Semaphore;

/** A peer on the bus that does what a test tells it, on one connection after another. */
final class ScriptedBus implements AutoCloseable {
  interface Script {
    void run(Peer peer) throws IOException, InterruptedException;
  }

  /** One connection. */
  record Peer(Socket socket) {
    Packet read() throws IOException {
      return Packet.read(socket.getInputStream(), 1 << 30);
    }

    RequestHeader request() throws IOException {
      return Tag.REQUEST.headerOf(read(), RequestHeader.parser());
    }

    void greet(Handshake.Builder answer) throws IOException {
      Tag.HANDSHAKE.headerOf(read(), Handshake.parser());
      write(bytesOf(Greetings.of(answer.build())));
    }

    Peer greeted() throws IOException {
      greet(Handshake.newBuilder());
      return this;
    }

    void write(byte[] bytes) throws IOException {
      socket.getOutputStream().write(bytes);
    }
  }

  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final Semaphore hangUps = new Semaphore(0);
  private final Thread thread;
  private volatile Socket current;

  /** After the script, it reads on until the client hangs up. */
  ScriptedBus(Script script) throws IOException {
    thread = new Thread(() -> serve(script), "scripted-bus");
    thread.start();
  }

  static byte[] reply(RequestHeader request, byte[]... payload) throws IOException {
    return bytesOf(replyPacket(request, payload));
  }

  static Packet replyPacket(RequestHeader request, byte[]... payload) {
    ResponseHeader header =
        ResponseHeader.newBuilder().setRequestId(request.getRequestId()).setCodec(0).build();
    return Packet.message(Lists.asList(Tag.RESPONSE.before(header), payload));
  }

  static byte[] bytesOf(Packet packet) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    packet.write(out);
    return out.toByteArray();
  }

  HostAndPort address() {
    return HostAndPort.fromParts("127.0.0.1", listener.getLocalPort());
  }

  void awaitHangUp() throws InterruptedException {
    hangUps.acquire();
  }

  @Override
  public void close() throws IOException, InterruptedException {
    listener.close();
    thread.interrupt();
    if (current != null) {
      current.close();
    }
    thread.join();
  }

  private void serve(Script script) {
    while (!listener.isClosed()) {
      try (Socket socket = listener.accept()) {
        current = socket;
        script.run(new Peer(socket));
        socket.getInputStream().transferTo(OutputStream.nullOutputStream());
        hangUps.release();
      } catch (IOException | InterruptedException e) {
        hangUps.release();
      }
    }
  }
}

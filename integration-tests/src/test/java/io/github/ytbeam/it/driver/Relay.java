package io.github.ytbeam.it.driver;

import com.google.common.net.InetAddresses;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Stands on loopback between clients and one port, and shows a test each message that passes. */
final class Relay implements AutoCloseable {
  /** Reads one message, and not a byte more. The relay passes it on afterwards. */
  interface Tap {
    void read(InputStream in) throws IOException;
  }

  private final ServerSocket server = new ServerSocket(0, 0, InetAddresses.forString("127.0.0.1"));
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<Socket> sockets = new CopyOnWriteArrayList<>();

  Relay(int port, Tap requests, Tap replies) throws IOException {
    threads.execute(() -> accept(port, requests, replies));
  }

  String hostAndPort() {
    return "127.0.0.1:" + server.getLocalPort();
  }

  @Override
  public void close() throws IOException {
    server.close();
    for (Socket socket : sockets) {
      socket.close();
    }
    threads.shutdown();
  }

  private void accept(int port, Tap requests, Tap replies) {
    try {
      while (true) {
        Socket client = server.accept();
        Socket proxy = new Socket(server.getInetAddress(), port);
        sockets.addAll(List.of(client, proxy));
        threads.execute(() -> pump(client, proxy, requests));
        threads.execute(() -> pump(proxy, client, replies));
      }
    } catch (IOException closed) {
      // The test is over.
    }
  }

  @SuppressWarnings("InputStreamSlowMultibyteRead")
  private static void pump(Socket from, Socket to, Tap tap) {
    try (from;
        to) {
      to.setTcpNoDelay(true);
      ByteArrayOutputStream message = new ByteArrayOutputStream();
      InputStream source = new BufferedInputStream(from.getInputStream());
      InputStream copying =
          new InputStream() {
            @Override
            public int read() throws IOException {
              int next = source.read();
              if (next < 0) {
                throw new EOFException();
              }
              message.write(next);
              return next;
            }
          };
      while (true) {
        tap.read(copying);
        message.writeTo(to.getOutputStream());
        message.reset();
      }
    } catch (IOException ended) {
      // One end has left, and now the other learns of it.
    }
  }
}

package io.github.ytbeam.emulator.proxy;

import com.google.common.net.InetAddresses;
import com.google.common.util.concurrent.Uninterruptibles;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One port on the loopback interface, with a daemon thread for each connection. */
public final class Listener {
  /** Talks to one client. The socket is closed afterwards. */
  public interface Protocol {
    void serve(Socket socket) throws IOException;
  }

  static final String HOST = "127.0.0.1";
  private static final int BACKLOG = 1024;

  private final ServerSocket server = new ServerSocket();
  private final Map<Thread, Closeable> running = new HashMap<>();
  private boolean closed;

  private Listener(int port) throws IOException {
    try {
      server.bind(new InetSocketAddress(InetAddresses.forString(HOST), port), BACKLOG);
    } catch (IOException e) {
      server.close();
      throw e;
    }
  }

  /** Binds all of several ports or none. The first is as given, and the others are free ones. */
  public static List<Listener> bind(int firstPort, int count) throws IOException {
    List<Listener> listeners = new ArrayList<>();
    try {
      for (int i = 0; i < count; i++) {
        listeners.add(new Listener(i == 0 ? firstPort : 0));
      }
    } catch (IOException e) {
      listeners.forEach(Listener::close);
      throw e;
    }
    return listeners;
  }

  public String hostAndPort() {
    return HOST + ":" + server.getLocalPort();
  }

  public void start(Protocol protocol) {
    spawn(server, () -> accept(protocol));
  }

  /** Returns a thread, not yet started, that is named after this port and keeps no JVM alive. */
  public Thread newThread(Runnable work) {
    Thread thread = new Thread(work, "yt-emulator-" + server.getLocalPort());
    thread.setDaemon(true);
    return thread;
  }

  /** Closes every socket, interrupts the connections' threads and waits for them. */
  public void close() {
    Map<Thread, Closeable> stopping;
    synchronized (this) {
      closed = true;
      stopping = Map.copyOf(running);
    }
    closeQuietly(server);
    stopping.values().forEach(Listener::closeQuietly);
    stopping.keySet().forEach(Thread::interrupt);
    stopping.keySet().forEach(Uninterruptibles::joinUninterruptibly);
  }

  public static void closeQuietly(Closeable socket) {
    try {
      socket.close();
    } catch (IOException alreadyBroken) {
      // It is of no more use either way.
    }
  }

  private void accept(Protocol protocol) {
    try {
      while (true) {
        Socket socket = server.accept();
        spawn(socket, () -> serve(protocol, socket));
      }
    } catch (IOException stopped) {
      closeQuietly(server);
    }
  }

  private static void serve(Protocol protocol, Socket socket) {
    try (socket) {
      socket.setTcpNoDelay(true);
      protocol.serve(socket);
    } catch (IOException ended) {
      // The client left, broke the protocol, or was cut off by a fault. Nobody is left to tell.
    }
  }

  private synchronized void spawn(Closeable socket, Runnable work) {
    if (closed) {
      closeQuietly(socket);
      return;
    }
    running.keySet().removeIf(thread -> !thread.isAlive());
    Thread thread = newThread(work);
    running.put(thread, socket);
    thread.start();
  }
}

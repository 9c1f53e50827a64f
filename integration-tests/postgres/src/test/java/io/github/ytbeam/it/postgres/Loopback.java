package io.github.ytbeam.it.postgres;

import com.google.common.net.InetAddresses;
import java.io.IOException;
import java.net.ServerSocket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Where the test's servers listen. */
final class Loopback {
  static final String HOST = "127.0.0.1";

  private static final Set<Integer> GIVEN_OUT = ConcurrentHashMap.newKeySet();

  private Loopback() {}

  /** Never returns a port twice, since its first taker may not have bound it yet. */
  static int freePort() throws IOException {
    while (true) {
      try (ServerSocket socket = new ServerSocket(0, 1, InetAddresses.forString(HOST))) {
        if (GIVEN_OUT.add(socket.getLocalPort())) {
          return socket.getLocalPort();
        }
      }
    }
  }
}

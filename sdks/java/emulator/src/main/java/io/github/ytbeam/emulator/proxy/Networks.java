package io.github.ytbeam.emulator.proxy;

import com.google.common.net.InetAddresses;
import io.github.ytbeam.emulator.driver.ProxyDiscovery;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Makes proxies known to discovery, under addresses that a client may be unable to reach. */
public final class Networks implements AutoCloseable {
  private static final String EXTERNAL = "external";

  private final ProxyDiscovery discovery;
  private final boolean defaultIsUnreachable;
  private final List<Socket> closedPorts = new ArrayList<>();

  public Networks(ProxyDiscovery discovery, boolean defaultIsUnreachable) {
    this.discovery = discovery;
    this.defaultIsUnreachable = defaultIsUnreachable;
  }

  /** Registers a proxy, and returns its address on the default network. */
  public String register(Listener proxy, ProxyDiscovery.Kind kind, ProxyDiscovery.AddressType type)
      throws IOException {
    String listed = defaultIsUnreachable ? closedPort() : proxy.hostAndPort();
    discovery.register(
        kind,
        type,
        defaultIsUnreachable
            ? Map.of(ProxyDiscovery.DEFAULT_NETWORK, listed, EXTERNAL, proxy.hostAndPort())
            : Map.of(ProxyDiscovery.DEFAULT_NETWORK, listed));
    return listed;
  }

  @Override
  public void close() {
    closedPorts.forEach(Listener::closeQuietly);
  }

  /** The port is bound and never listens, so no other program can take it meanwhile. */
  private String closedPort() throws IOException {
    Socket socket = new Socket();
    closedPorts.add(socket);
    socket.bind(new InetSocketAddress(InetAddresses.forString(Listener.HOST), 0));
    return Listener.HOST + ":" + socket.getLocalPort();
  }
}

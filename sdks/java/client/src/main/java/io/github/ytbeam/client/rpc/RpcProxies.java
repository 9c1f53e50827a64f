package io.github.ytbeam.client.rpc;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Ticker;
import com.google.common.net.HostAndPort;
import io.github.ytbeam.client.ClientConfig;
import io.github.ytbeam.client.access.ProxyList;
import io.github.ytbeam.client.http.HttpYtClient;
import io.github.ytbeam.protocol.error.ErrorCode;
import io.github.ytbeam.protocol.error.YtError;
import io.github.ytbeam.protocol.error.YtException;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Chooses among a cluster's RPC proxies, and keeps one connection to each that is in use. */
final class RpcProxies implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(RpcProxies.class);
  // Under the time after which firewalls tend to forget a connection without telling either end.
  private static final Duration MAX_IDLE = Duration.ofMinutes(1);

  private final ClientConfig config;
  private final RpcConfig rpc;
  private final HttpYtClient http;
  private final Dialer dialer;
  private final ProxyList<HostAndPort> list;
  private final Comparator<HostAndPort> preference = ProxyList.randomPreference();
  private final Map<HostAndPort, BusConnection> connections = new HashMap<>();
  private boolean closed;

  RpcProxies(ClientConfig config, RpcConfig rpc, HttpYtClient http, Ticker ticker) {
    this.config = config;
    this.rpc = rpc;
    this.http = http;
    this.dialer = new Dialer(config, rpc);
    this.list = new ProxyList<>(config.address(), this::fetch, ticker);
  }

  /** Returns where to send a call, best first. */
  List<HostAndPort> candidates() throws YtException, InterruptedException {
    List<HostAndPort> listed = list.current();
    if (listed.isEmpty()) {
      throw new YtException(list.refreshError().orElseThrow());
    }
    return list.bestFew(listed);
  }

  synchronized BusConnection connectionTo(HostAndPort proxy) {
    checkState(!closed, "The client is closed");
    BusConnection connection = connections.get(proxy);
    if (connection == null || !connection.claim()) {
      connections.values().removeIf(BusConnection::hasFailed);
      connection = BusConnection.open(proxy, dialer, MAX_IDLE);
      connections.put(proxy, connection);
    }
    return connection;
  }

  void reportFailure(HostAndPort proxy) {
    list.reportFailure(proxy, /* unreachable= */ false);
  }

  /** Warns too, as the call may succeed elsewhere and hide why it was slow. */
  void reportUnreachable(HostAndPort proxy, YtError reason) {
    if (!list.isUnreachable(proxy)) {
      LOG.warn("Avoiding an RPC proxy. {}", reason);
    }
    list.reportFailure(proxy, /* unreachable= */ true);
  }

  @Override
  public synchronized void close() {
    closed = true;
    connections.values().forEach(BusConnection::close);
  }

  private List<HostAndPort> fetch() throws YtException, InterruptedException {
    return (rpc.proxies().isEmpty() ? discover() : rpc.proxies())
        .stream().sorted(preference).toList();
  }

  private List<HostAndPort> discover() throws YtException, InterruptedException {
    if (!config.discoverProxies()) {
      throw new YtException(
          ErrorCode.UNAVAILABLE,
          "Proxy discovery is off, and no RPC proxy of "
              + config.address()
              + " is named in the option rpc_proxies");
    }
    String role = requireNonNullElse(config.proxyRole(), RpcConfig.DEFAULT_NAME);
    List<String> listed = http.listRpcProxies(role, rpc.network());
    if (listed.isEmpty()) {
      throw new YtException(
          ErrorCode.UNAVAILABLE,
          String.format(
              "%s lists no RPC proxy with the role \"%s\" on the network \"%s\"",
              config.address(), role, rpc.network()));
    }
    try {
      return listed.stream().map(RpcConfig::parseProxy).toList();
    } catch (IllegalArgumentException e) {
      throw new YtException(
          ErrorCode.PROTOCOL_ERROR, "Cannot read the list of RPC proxies: " + e.getMessage());
    }
  }
}

package io.github.ytbeam.client.http;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Ticker;
import io.github.ytbeam.client.ClientConfig;
import io.github.ytbeam.client.ProxyAddress;
import io.github.ytbeam.client.access.ProxyList;
import io.github.ytbeam.protocol.error.YtError;
import io.github.ytbeam.protocol.error.YtException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Chooses among the configured address and the HTTP proxies that the cluster lists. */
final class Proxies {
  private static final Logger LOG = LoggerFactory.getLogger(Proxies.class);

  private final ClientConfig config;
  private final ProxyDiscovery discovery;
  private final ProxyList<ProxyAddress> list;
  private volatile boolean configuredIsControl;

  Proxies(ClientConfig config, HttpTransport transport, Ticker ticker) {
    this.config = config;
    this.discovery = new ProxyDiscovery(config, transport);
    this.list = new ProxyList<>(config.address(), this::fetch, ticker);
  }

  /** Returns where to send a light command, best first. */
  List<ProxyAddress> forMetadata() {
    List<ProxyAddress> candidates = new ArrayList<>(List.of(config.address()));
    if (config.discoverProxies()) {
      candidates.addAll(list.known());
    }
    return list.failedLast(candidates).stream().limit(ProxyList.SPREAD).toList();
  }

  /**
   * Returns where to send rows, best first. The configured address is always among them, since the
   * listed names cannot be reached from behind a port mapping.
   */
  List<ProxyAddress> forRows() throws InterruptedException {
    if (!config.discoverProxies()) {
      return List.of(config.address());
    }
    // The cluster lists its least loaded proxies first.
    List<ProxyAddress> ranked = list.bestFew(list.current());
    // The configured address is usually a control proxy, so it only stands in for unreachable ones.
    List<ProxyAddress> preferred =
        ranked.stream().filter(proxy -> configuredIsControl || !list.isUnreachable(proxy)).toList();
    return Stream.concat(andConfigured(preferred).stream(), ranked.stream()).distinct().toList();
  }

  void reportFailure(ProxyAddress proxy) {
    list.reportFailure(proxy, /* unreachable= */ false);
  }

  /** Warns too, as the call may succeed elsewhere and hide why it was slow. */
  void reportUnreachable(ProxyAddress proxy, YtError reason) {
    if (!proxy.equals(config.address()) && !list.isUnreachable(proxy)) {
      LOG.warn(
          "Avoiding a listed proxy. If the workers can reach none, name their network or turn proxy"
              + " discovery off. {}",
          reason);
    }
    list.reportFailure(proxy, /* unreachable= */ true);
  }

  void reportControlRole(ProxyAddress proxy) {
    if (proxy.equals(config.address())) {
      configuredIsControl = true;
      list.refreshSoon();
    } else {
      reportFailure(proxy);
    }
  }

  /** Says why rows had nowhere to go but a control proxy. */
  String whyNoOther() {
    if (!config.discoverProxies()) {
      return "proxy discovery is off; turn it on, or use the address of a data proxy";
    }
    List<ProxyAddress> listed = list.known();
    if (!listed.isEmpty()) {
      return "the proxies that the cluster lists have failed; check that the workers can reach "
          + listed.get(0)
          + ", or name their network with the option http_network";
    }
    return list.refreshError().isPresent() ? "the list of proxies cannot be read" : noneListed();
  }

  /**
   * Returns the proxy that a redirect means, if the cluster vouches for it, so that the token may
   * go there. Such a proxy has the configured scheme, so HTTPS never leads to plain HTTP.
   */
  Optional<ProxyAddress> vouchedFor(ProxyAddress named) throws InterruptedException {
    if (known(named).isEmpty()) {
      list.refresh();
    }
    return known(named);
  }

  private Optional<ProxyAddress> known(ProxyAddress named) {
    // A cluster that lists its proxies without ports also redirects without one.
    return Stream.concat(Stream.of(named), config.address().sibling(named.authority()).stream())
        .filter(proxy -> proxy.tls() == named.tls())
        .filter(andConfigured(list.known())::contains)
        .findFirst();
  }

  private List<ProxyAddress> andConfigured(List<ProxyAddress> proxies) {
    return Stream.concat(proxies.stream(), Stream.of(config.address())).distinct().toList();
  }

  private String noneListed() {
    String network = config.http().network();
    return "the cluster lists no proxy with the role \""
        + requireNonNullElse(config.proxyRole(), ProxyDiscovery.DEFAULT_ROLE)
        + (network == null ? "\"" : "\" on the network \"" + network + "\"");
  }

  List<ProxyAddress> fetch() throws YtException, InterruptedException {
    List<ProxyAddress> listed = discovery.list();
    if (listed.isEmpty() && (config.proxyRole() != null || config.http().network() != null)) {
      LOG.warn("Rows go to {}, since {}", config.address(), noneListed());
    }
    return listed;
  }
}

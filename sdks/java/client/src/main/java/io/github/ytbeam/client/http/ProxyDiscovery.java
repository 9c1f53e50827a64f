package io.github.ytbeam.client.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.github.ytbeam.client.ClientConfig;
import io.github.ytbeam.client.ProxyAddress;
import io.github.ytbeam.client.access.Failover;
import io.github.ytbeam.client.access.ProxyList;
import io.github.ytbeam.protocol.error.YtError;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.yson.Yson;
import java.net.URLEncoder;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.apache.hc.client5.http.classic.methods.HttpUriRequestBase;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Asks the configured address which HTTP proxies take rows. Its requests carry no token. */
final class ProxyDiscovery {
  static final String DEFAULT_ROLE = "data";
  private static final Logger LOG = LoggerFactory.getLogger(ProxyDiscovery.class);
  private static final int MAX_LIST_BYTES = 1 << 20;

  private final ClientConfig config;
  private final HttpTransport transport;
  private final Comparator<String> preference = ProxyList.randomPreference();

  ProxyDiscovery(ClientConfig config, HttpTransport transport) {
    this.config = config;
    this.transport = transport;
  }

  /**
   * Returns the proxies, best first. Only {@code /hosts} knows their load, so it is the default.
   */
  List<ProxyAddress> list() throws YtException, InterruptedException {
    String network = config.http().network();
    List<String> names =
        network == null ? onDefaultNetwork() : on(network, /* ignoresBalancers= */ false);
    return names.stream().flatMap(name -> config.address().sibling(name).stream()).toList();
  }

  private List<String> onDefaultNetwork() throws YtException, InterruptedException {
    String role = config.proxyRole();
    String path = role == null ? "/hosts" : "/hosts?role=" + URLEncoder.encode(role, UTF_8);
    List<String> hosts = ask(HttpTransport.request("GET", path)).json(ProxyDiscovery::names);
    // A port in /hosts is always that of plain HTTP, so for TLS the right one must be asked for.
    if (config.address().tls()
        && hosts.stream().anyMatch(host -> ProxyAddress.withPort(host).isPresent())) {
      try {
        List<String> secure = on("default", /* ignoresBalancers= */ true);
        return secure.isEmpty() ? hosts : secure;
      } catch (YtException e) {
        LOG.debug("Keeping the ports of /hosts, since discover_proxies failed: {}", e.getMessage());
      }
    }
    return hosts;
  }

  private List<String> on(String network, boolean ignoresBalancers)
      throws YtException, InterruptedException {
    Call call =
        Call.discoverProxies(requireNonNullElse(config.proxyRole(), DEFAULT_ROLE), network)
            .with("type", Yson.of("http"))
            .with("ignore_balancers", Yson.of(ignoresBalancers))
            .with("address_type", Yson.of(config.address().scheme()));
    return ask(Requests.of(call, /* token= */ "", config.http()))
        .node(reply -> names(reply.get("proxies")))
        .stream()
        .sorted(preference)
        .toList();
  }

  private Reply ask(HttpUriRequestBase request) throws YtException, InterruptedException {
    Reply reply =
        Failover.among(
            List.of(config.address()),
            proxy ->
                transport.send(
                    proxy, request, Affinity.NONE, config.metadataTimeout(), MAX_LIST_BYTES));
    Optional<YtError> error = reply.error();
    if (error.isPresent()) {
      throw new YtException(error.get());
    }
    return reply;
  }

  private static List<String> names(Yson list) {
    return list.asList().stream().map(Yson::asString).toList();
  }
}

package io.github.ytbeam.emulator.http;

import com.google.common.collect.Iterables;
import io.github.ytbeam.emulator.driver.ProxyDiscovery;
import io.github.ytbeam.emulator.proxy.Listener;
import io.github.ytbeam.emulator.proxy.ProxyContext;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.SSLContext;
import org.apache.hc.core5.http.io.HttpRequestHandler;
import org.jspecify.annotations.Nullable;

/** A cluster's HTTP proxies: one data proxy, or several behind a control proxy or a balancer. */
public final class Proxies implements AutoCloseable {
  private final List<Listener> all;
  private final List<Listener> data;
  private final @Nullable SSLContext tls;

  /**
   * Starts a proxy on a port. With further data proxies, on free ports, it stands in front of them.
   */
  public Proxies(int port, int furtherDataProxies, boolean balanced, ProxyContext shared)
      throws IOException {
    this.all = Listener.bind(port, 1 + furtherDataProxies);
    this.data = all.subList(all.size() == 1 ? 0 : 1, all.size());
    this.tls = shared.tls();
    List<String> listed = new ArrayList<>();
    for (Listener listener : data) {
      listed.add(
          shared
              .networks()
              .register(
                  listener,
                  ProxyDiscovery.Kind.HTTP,
                  tls == null
                      ? ProxyDiscovery.AddressType.HTTP
                      : ProxyDiscovery.AddressType.HTTPS));
    }
    List<HttpRequestHandler> handlers = new ArrayList<>();
    for (Listener listener : data) {
      handlers.add(
          new ProxyHandler(
              listener, /* isControl= */ false, listed, shared.drivers().get(), shared));
      listener.start(new HttpProtocol(Iterables.getLast(handlers), tls));
    }
    if (furtherDataProxies > 0) {
      Listener front = all.get(0);
      front.start(
          new HttpProtocol(
              balanced
                  ? new Balancer(handlers)
                  : new ProxyHandler(
                      front, /* isControl= */ true, listed, shared.drivers().get(), shared),
              tls));
    }
  }

  public String address() {
    return HttpProtocol.addressOf(all.get(0), tls);
  }

  public List<String> dataAddresses() {
    return data.stream().map(listener -> HttpProtocol.addressOf(listener, tls)).toList();
  }

  public void stopDataProxy(int index) {
    data.get(index).close();
  }

  @Override
  public void close() {
    all.forEach(Listener::close);
  }
}

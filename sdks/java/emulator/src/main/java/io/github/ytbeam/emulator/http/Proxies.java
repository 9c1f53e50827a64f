package io.github.ytbeam.emulator.http;

import io.github.ytbeam.emulator.proxy.Listener;
import io.github.ytbeam.emulator.proxy.ProxyContext;
import java.io.IOException;
import java.util.List;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** A cluster's HTTP proxies: one data proxy, or a control proxy in front of several. */
public final class Proxies implements AutoCloseable {
  private final List<Listener> all;
  private final List<Listener> data;
  private final @Nullable SSLContext tls;

  /** Starts a proxy on a port. With further data proxies, on free ports, it is their control. */
  public Proxies(int port, int furtherDataProxies, ProxyContext shared) throws IOException {
    this.all = Listener.bind(port, 1 + furtherDataProxies);
    this.data = all.subList(all.size() == 1 ? 0 : 1, all.size());
    this.tls = shared.tls();
    for (Listener listener : all) {
      listener.start(
          new HttpProtocol(new ProxyHandler(listener, data, shared.drivers().get(), shared), tls));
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

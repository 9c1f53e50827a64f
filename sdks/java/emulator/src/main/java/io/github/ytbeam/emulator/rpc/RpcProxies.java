package io.github.ytbeam.emulator.rpc;

import io.github.ytbeam.emulator.driver.ProxyDiscovery;
import io.github.ytbeam.emulator.proxy.Listener;
import io.github.ytbeam.emulator.proxy.ProxyContext;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** A cluster's RPC proxies. */
public final class RpcProxies implements AutoCloseable {
  private record Proxy(Listener listener, Workers workers) {
    void stop() {
      // With the sockets closed first, an interrupted call cannot answer.
      listener.close();
      workers.stop();
    }
  }

  private final List<Proxy> proxies = new ArrayList<>();

  /** Starts proxies on free ports. */
  public RpcProxies(int count, ProxyContext shared) throws IOException {
    for (Listener listener : Listener.bind(0, count)) {
      Workers workers = new Workers(listener::newThread);
      ApiService service = new ApiService(listener.hostAndPort(), shared.drivers().get(), shared);
      listener.start(
          socket -> new Connection(Bus.accept(socket, shared.tls()), service, workers).serve());
      proxies.add(new Proxy(listener, workers));
      shared
          .networks()
          .register(listener, ProxyDiscovery.Kind.RPC, ProxyDiscovery.AddressType.INTERNAL_RPC);
    }
  }

  public List<String> addresses() {
    return proxies.stream().map(proxy -> proxy.listener().hostAndPort()).toList();
  }

  public void stop(int index) {
    proxies.get(index).stop();
  }

  @Override
  public void close() {
    proxies.forEach(Proxy::stop);
  }
}

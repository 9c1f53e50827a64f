package io.github.ytbeam.connection;

import io.github.ytbeam.client.ClientConfig;
import io.github.ytbeam.client.HttpOptions;
import io.github.ytbeam.client.ProxyAddress;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.client.http.HttpYtClient;
import io.github.ytbeam.client.rpc.RpcConfig;
import io.github.ytbeam.client.rpc.RpcYtClient;
import io.github.ytbeam.connection.RefCountedCache.Lease;
import java.io.Serializable;
import java.security.cert.Certificate;
import java.time.Duration;
import java.util.List;
import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.Nullable;

/**
 * All that a worker needs to reach one cluster. Equal values share one client in a JVM.
 *
 * @param rpc null if rows go over HTTP
 * @param singleRequestWrites whether to send a batch without opening a transaction, where possible
 */
@Internal
public record Cluster(
    ProxyAddress address,
    @Nullable RpcConfig rpc,
    TokenSetting token,
    boolean discoverProxies,
    boolean singleRequestWrites,
    @Nullable String proxyRole,
    HttpOptions http,
    List<Certificate> trustedCertificates,
    Duration connectTimeout,
    Duration requestTimeout)
    implements Serializable {
  private static final RefCountedCache<Cluster, YtClient> CLIENTS =
      new RefCountedCache<>(YtClient::close);

  /** Borrows this JVM's client, which closes when its last lease does. */
  public Lease<YtClient> client() {
    return CLIENTS.lease(this, this::connect);
  }

  private YtClient connect() {
    ClientConfig config =
        new ClientConfig(
            address,
            token,
            discoverProxies,
            proxyRole,
            http,
            trustedCertificates,
            connectTimeout,
            requestTimeout);
    return rpc == null ? new HttpYtClient(config) : new RpcYtClient(config, rpc);
  }
}

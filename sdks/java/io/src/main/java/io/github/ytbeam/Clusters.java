package io.github.ytbeam;

import static java.util.Objects.requireNonNullElse;

import io.github.ytbeam.client.ProxyAddress;
import io.github.ytbeam.client.rpc.RpcConfig;
import io.github.ytbeam.connection.Cluster;
import io.github.ytbeam.frontend.FrontEnd;
import java.io.Serializable;
import java.util.List;
import org.apache.beam.sdk.annotations.Internal;
import org.apache.beam.sdk.options.PipelineOptions;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The clusters that a connection can reach: its own, and those that paths name. */
@Internal
public record Clusters(YtConnection connection) implements Serializable {
  private static final Logger LOG = LoggerFactory.getLogger(Clusters.class);

  /** Applies {@code --ytTransport} to a connection that has no transport of its own. */
  static Clusters of(YtConnection connection, PipelineOptions options) {
    YtTransport transport =
        requireNonNullElse(connection.transport(), options.as(YtOptions.class).getYtTransport());
    if (transport == YtTransport.HTTP && !connection.rpc().equals(RpcConfig.DEFAULT)) {
      LOG.warn(
          "The RPC options of {} have no effect without {}",
          connection,
          FrontEnd.phrase("withTransport(YtTransport.RPC)", "transport: RPC"));
    }
    return new Clusters(connection.withTransport(transport));
  }

  /** Returns the cluster that a path names, or the connection's own if the name is null. */
  public Cluster resolve(@Nullable String name) {
    ProxyAddress address = name == null ? connection.address() : connection.clusters().get(name);
    if (address == null && connection.address().host().equalsIgnoreCase(name)) {
      address = connection.address();
    }
    if (address == null) {
      throw new IllegalArgumentException(
          String.format(
              "The path names the cluster \"%1$s\", whose address is unknown: add "
                  + FrontEnd.phrase(
                      "withCluster(\"%1$s\", address) to the connection", "it to clusters")
                  + ", or drop the name to use %2$s",
              name,
              connection.address()));
    }
    RpcConfig rpc =
        address.equals(connection.address())
            ? connection.rpc()
            : connection.rpc().withProxies(List.of());
    return new Cluster(
        address,
        connection.transport() == YtTransport.RPC ? rpc : null,
        connection.token(),
        connection.proxyDiscovery(),
        connection.singleRequestWrites(),
        connection.proxyRole(),
        connection.http(),
        connection.trustedCertificates(),
        java.time.Duration.ofMillis(connection.connectTimeout().getMillis()),
        java.time.Duration.ofMillis(connection.requestTimeout().getMillis()));
  }
}

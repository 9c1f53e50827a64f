package io.github.ytbeam.client.rpc;

import com.google.common.net.HostAndPort;
import io.github.ytbeam.client.ProxyAddress;
import io.github.ytbeam.protocol.rpc.Codec;
import java.io.Serializable;
import java.util.List;

/**
 * What the RPC transport needs beyond a {@link io.github.ytbeam.client.ClientConfig}.
 *
 * @param proxies a fixed list, or none to ask the cluster
 * @param network the network whose addresses the cluster is asked for
 * @param allowsClearText whether TLS is left to the proxy even if the cluster's address is HTTPS
 */
public record RpcConfig(
    List<HostAndPort> proxies, String network, boolean allowsClearText, Codec codec)
    implements Serializable {
  /** The name of the role, and of the network, that a cluster has unless told otherwise. */
  static final String DEFAULT_NAME = "default";

  public static final RpcConfig DEFAULT = new RpcConfig(List.of(), DEFAULT_NAME, false, Codec.NONE);

  /**
   * Reads {@code host:port}.
   *
   * @throws IllegalArgumentException for anything else
   */
  public static HostAndPort parseProxy(String text) {
    return ProxyAddress.withPort(text.strip())
        .map(parsed -> HostAndPort.fromParts(parsed.host(), parsed.port()))
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "An RPC proxy's address must be one host:port with no scheme, as in rpc.example.com:9013"));
  }

  public RpcConfig withProxies(List<HostAndPort> fixed) {
    return new RpcConfig(fixed, network, allowsClearText, codec);
  }

  public RpcConfig withNetwork(String name) {
    return new RpcConfig(proxies, name, allowsClearText, codec);
  }

  public RpcConfig allowingClearText() {
    return new RpcConfig(proxies, network, true, codec);
  }

  public RpcConfig withCodec(Codec other) {
    return new RpcConfig(proxies, network, allowsClearText, other);
  }
}

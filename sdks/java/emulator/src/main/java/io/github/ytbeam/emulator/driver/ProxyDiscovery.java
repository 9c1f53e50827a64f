package io.github.ytbeam.emulator.driver;

import io.github.ytbeam.protocol.yson.Yson;
import java.util.List;
import java.util.function.Supplier;

/** The command that lists RPC proxies. Each has one address, in the default role and network. */
record ProxyDiscovery(Supplier<List<String>> rpcProxies) {
  private static final String DEFAULT = "default";

  private enum AddressType {
    INTERNAL_RPC,
    PUBLIC_RPC
  }

  Reply discover(Parameters parameters) {
    parameters.refuseUnless("kind", "rpc");
    parameters.refuseUnless("type", "rpc");
    boolean matches =
        parameters.choice("address_type", AddressType.INTERNAL_RPC) == AddressType.INTERNAL_RPC
            && parameters.text("role", DEFAULT).equals(DEFAULT)
            && parameters.text("network_name", DEFAULT).equals(DEFAULT);
    List<String> addresses = matches ? rpcProxies.get() : List.of();
    return Reply.of("proxies", Yson.of(addresses.stream().map(Yson::of).toList()));
  }
}

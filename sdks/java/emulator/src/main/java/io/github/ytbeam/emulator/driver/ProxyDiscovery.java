package io.github.ytbeam.emulator.driver;

import com.google.common.base.Ascii;
import com.google.common.collect.Maps;
import io.github.ytbeam.emulator.error.Refusal;
import io.github.ytbeam.emulator.store.Cypress;
import io.github.ytbeam.emulator.store.NodePath;
import io.github.ytbeam.protocol.yson.Yson;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Lists proxies. As on a server, each has a node in Cypress with its role and its addresses. */
public record ProxyDiscovery(Cypress cypress) {
  public static final String DEFAULT_NETWORK = "default";

  /** A kind of proxy, with the role and the type of address that a request means by default. */
  public enum Kind {
    RPC("//sys/rpc_proxies", "default", AddressType.INTERNAL_RPC),
    HTTP("//sys/http_proxies", "data", AddressType.HTTP);

    private final String directory;
    private final String role;
    private final AddressType addressType;

    Kind(String directory, String role, AddressType addressType) {
      this.directory = directory;
      this.role = role;
      this.addressType = addressType;
    }
  }

  /** The protocol of a proxy's port. */
  public enum AddressType {
    INTERNAL_RPC,
    PUBLIC_RPC,
    HTTP,
    HTTPS
  }

  /** Enters a proxy of its kind's usual role, with its address on each network. */
  public void register(Kind kind, AddressType type, Map<String, String> addresses) {
    Yson attributes =
        Yson.of(Map.of("role", Yson.of(kind.role)))
            .with(
                "addresses",
                Yson.of(Map.of(nameOf(type), Yson.of(Maps.transformValues(addresses, Yson::of)))));
    NodePath path = NodePath.parse(kind.directory + "/" + addresses.get(DEFAULT_NETWORK));
    cypress.change(
        Cypress.Access.PLAIN,
        tree -> tree.set(path, Yson.of(Map.of()).withAttributes(attributes.asMap()), false, false));
  }

  Reply discover(Parameters parameters) {
    String name = parameters.has("kind") ? "kind" : "type";
    if (parameters.text(name, "").equals("grpc")) {
      throw Refusal.notImplemented("%s=grpc", name);
    }
    Kind kind = parameters.choice(name, Kind.RPC);
    Yson role = Yson.of(parameters.text("role", kind.role));
    String type = nameOf(parameters.choice("address_type", kind.addressType));
    String network = parameters.text("network_name", DEFAULT_NETWORK);
    List<Yson> proxies =
        cypress.read(
            Cypress.Access.PLAIN,
            tree -> tree.list(NodePath.parse(kind.directory), List.of("role", "addresses")));
    return Reply.of(
        "proxies",
        Yson.of(
            proxies.stream()
                .map(proxy -> Yson.of(proxy.attributes()))
                .filter(proxy -> proxy.get("role").equals(role))
                .map(proxy -> proxy.get("addresses").getOrDefault(type, Yson.of(Map.of())))
                .flatMap(addresses -> Stream.ofNullable(addresses.asMap().get(network)))
                .toList()));
  }

  private static String nameOf(AddressType type) {
    return Ascii.toLowerCase(type.name());
  }
}

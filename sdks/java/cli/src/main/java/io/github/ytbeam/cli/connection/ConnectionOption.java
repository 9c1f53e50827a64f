package io.github.ytbeam.cli.connection;

import com.google.common.base.Ascii;
import com.google.common.base.CaseFormat;
import io.github.ytbeam.YtConnection;
import io.github.ytbeam.YtTransport;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonJson;
import java.nio.file.Path;
import java.util.function.BiFunction;

/** An option of a connection that the command line can give, in each front end's spelling. */
public enum ConnectionOption {
  TRUSTED_CERTIFICATES((connection, file) -> connection.withTrustedCertificates(Path.of(file))),
  PROXY_ROLE(YtConnection::withProxyRole),
  HTTP_NETWORK(YtConnection::withHttpNetwork),
  RPC_NETWORK(YtConnection::withRpcNetwork),
  PROXY_DISCOVERY(
      (connection, enabled) -> connection.withProxyDiscovery(Boolean.parseBoolean(enabled))),
  TRANSPORT((connection, name) -> connection.withTransport(YtTransport.valueOf(name))),
  BEARER_TOKEN((connection, on) -> connection.withBearerToken()),
  UNENCRYPTED_RPC((connection, on) -> connection.withUnencryptedRpc()),
  SINGLE_REQUEST_WRITES((connection, on) -> connection.withSingleRequestWrites());

  /** The value of an option that is only ever switched on. */
  public static final String ON = "true";

  @SuppressWarnings("ImmutableEnumChecker") // Each is a function without state.
  private final BiFunction<YtConnection, String, YtConnection> setter;

  ConnectionOption(BiFunction<YtConnection, String, YtConnection> setter) {
    this.setter = setter;
  }

  public boolean isSwitch() {
    return this == BEARER_TOKEN || this == UNENCRYPTED_RPC || this == SINGLE_REQUEST_WRITES;
  }

  /** Returns the name of the option's flag, without its dashes. */
  public String flag() {
    return this == TRANSPORT
        ? "ytTransport"
        : CaseFormat.UPPER_UNDERSCORE.to(CaseFormat.LOWER_CAMEL, name());
  }

  public String method() {
    return "with" + CaseFormat.UPPER_UNDERSCORE.to(CaseFormat.UPPER_CAMEL, name());
  }

  YtConnection apply(YtConnection connection, String value) {
    return setter.apply(connection, value);
  }

  String inJava(String value) {
    String quoted = YsonJson.TEXT.write(Yson.of(value));
    String argument =
        switch (this) {
          case TRUSTED_CERTIFICATES -> "Path.of(" + quoted + ")";
          case TRANSPORT -> "YtTransport." + value;
          case PROXY_DISCOVERY -> value;
          default -> isSwitch() ? "" : quoted;
        };
    return "." + method() + "(" + argument + ")";
  }

  String inYaml(String value) {
    return Ascii.toLowerCase(name())
        + ": "
        + (isSwitch() || this == PROXY_DISCOVERY ? value : YsonJson.TEXT.write(Yson.of(value)));
  }

  String onCommandLine(String value) {
    return "--" + flag() + (isSwitch() ? "" : "=" + value);
  }
}

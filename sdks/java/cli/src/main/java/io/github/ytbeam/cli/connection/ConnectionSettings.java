package io.github.ytbeam.cli.connection;

import static java.util.stream.Collectors.joining;

import io.github.ytbeam.YtConnection;
import io.github.ytbeam.client.ProxyAddress;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiFunction;

/** An address and its options, from which a connection can be made and also written down. */
public record ConnectionSettings(ProxyAddress address, Map<ConnectionOption, String> options) {
  public ConnectionSettings with(ConnectionOption option, String value) {
    Map<ConnectionOption, String> changed = new TreeMap<>(options);
    changed.put(option, value);
    return new ConnectionSettings(address, changed);
  }

  public YtConnection connection() {
    YtConnection connection = YtConnection.to(written());
    for (Map.Entry<ConnectionOption, String> option : options.entrySet()) {
      connection = option.getKey().apply(connection, option.getValue());
    }
    return connection;
  }

  public String inJava() {
    return "YtConnection.to(\"" + written() + "\")" + spelt(ConnectionOption::inJava, "");
  }

  public String inYaml() {
    return "{proxy: \"" + written() + "\"" + spelt(ConnectionOption::inYaml, ", ") + "}";
  }

  public String onCommandLine() {
    return "--ytProxy=" + written() + spelt(ConnectionOption::onCommandLine, " ");
  }

  /**
   * Adds no {@code http://} of its own, which would let the token leave the machine in clear text.
   */
  private String written() {
    return address.tls() || address.clearTextChosen()
        ? address.toString()
        : address.host() + ":" + address.port();
  }

  private String spelt(BiFunction<ConnectionOption, String, String> spelling, String separator) {
    return options.entrySet().stream()
        .map(option -> separator + spelling.apply(option.getKey(), option.getValue()))
        .collect(joining());
  }
}

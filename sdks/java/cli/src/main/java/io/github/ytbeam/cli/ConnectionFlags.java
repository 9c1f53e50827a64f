package io.github.ytbeam.cli;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Strings;
import io.github.ytbeam.YtTransport;
import io.github.ytbeam.cli.connection.ConnectionOption;
import io.github.ytbeam.cli.connection.ConnectionSettings;
import io.github.ytbeam.client.ProxyAddress;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The flags that say how to reach a cluster. */
final class ConnectionFlags {
  private ConnectionFlags() {}

  static ConnectionSettings take(Flags flags) {
    String address = flags.text("ytProxy").orElse(Strings.nullToEmpty(System.getenv("YT_PROXY")));
    Map<ConnectionOption, String> options = new TreeMap<>();
    for (ConnectionOption option : ConnectionOption.values()) {
      valueOf(option, flags).ifPresent(value -> options.put(option, value));
    }
    checkArgument(
        !address.isBlank(), "No cluster is given: pass --ytProxy=ADDRESS or set YT_PROXY");
    return new ConnectionSettings(ProxyAddress.parse(address), options);
  }

  private static Optional<String> valueOf(ConnectionOption option, Flags flags) {
    String name = option.flag();
    return switch (option) {
      case TRANSPORT -> flags.choice(name, YtTransport.class).map(YtTransport::name);
      case TRUSTED_CERTIFICATES -> flags.path(name).map(Path::toString);
      case PROXY_DISCOVERY ->
          flags
              .text(name)
              .map(
                  text -> {
                    checkArgument(
                        text.equals("true") || text.equals("false"),
                        "--%s must be true or false, but is %s",
                        name,
                        text);
                    return text;
                  });
      default ->
          option.isSwitch()
              ? Optional.of(ConnectionOption.ON).filter(on -> flags.isSet(name))
              : flags.text(name);
    };
  }
}

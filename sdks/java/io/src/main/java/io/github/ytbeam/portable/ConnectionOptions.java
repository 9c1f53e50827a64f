package io.github.ytbeam.portable;

import static com.google.common.base.Preconditions.checkArgument;
import static io.github.ytbeam.portable.Option.choice;
import static io.github.ytbeam.portable.Option.duration;
import static io.github.ytbeam.portable.Option.flag;
import static io.github.ytbeam.portable.Option.optIn;
import static io.github.ytbeam.portable.Option.text;
import static io.github.ytbeam.portable.Option.texts;

import com.google.common.collect.ImmutableList;
import io.github.ytbeam.YtConnection;
import io.github.ytbeam.YtTransport;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.values.Row;

/** The options that make a {@link YtConnection}. None takes the token itself. */
final class ConnectionOptions {
  private static final String PROXY = "proxy";
  private static final String TOKEN_FILE = "token_file";
  private static final String TOKEN_VARIABLE = "token_environment_variable";

  private static final ImmutableList<Option<YtConnection>> OPTIONS =
      ImmutableList.of(
          text(
              TOKEN_FILE,
              "A file on every worker that holds the token, by default YT_TOKEN, YT_TOKEN_PATH or"
                  + " ~/.yt/token.",
              YtConnection::withTokenFile),
          text(
              TOKEN_VARIABLE,
              "An environment variable on every worker that holds the token.",
              YtConnection::withTokenEnvironmentVariable),
          Option.entries(
              "clusters",
              "The addresses of the clusters that paths name.",
              (connection, cluster) ->
                  connection.withCluster(cluster.getKey(), cluster.getValue())),
          choice(
              "transport",
              "The kind of proxy for rows, by default HTTP.",
              YtTransport.class,
              YtConnection::withTransport),
          text("http_network", "The network of the HTTP proxies.", YtConnection::withHttpNetwork),
          optIn(
              "http_compression",
              "Compresses rows over HTTP with gzip.",
              YtConnection::withHttpCompression),
          optIn(
              "bearer_token",
              "Labels the token Bearer, and not OAuth.",
              YtConnection::withBearerToken),
          texts("rpc_proxies", "The RPC proxies, each as host:port.", YtConnection::withRpcProxies),
          text("rpc_network", "The network of the RPC proxies.", YtConnection::withRpcNetwork),
          optIn("rpc_compression", "Compresses RPC with LZ4.", YtConnection::withRpcCompression),
          optIn(
              "unencrypted_rpc",
              "Allows RPC in clear text although the address is HTTPS.",
              YtConnection::withUnencryptedRpc),
          text("proxy_role", "The role of the proxies for rows.", YtConnection::withProxyRole),
          flag(
              "proxy_discovery",
              "Whether rows go to the proxies that the cluster lists, by default {default}.",
              YtConnection::withProxyDiscovery),
          optIn(
              "single_request_writes",
              "Sends a batch in one request, for a balancer that allows no transactions. A late"
                  + " request can then replace newer rows.",
              YtConnection::withSingleRequestWrites),
          text(
              "trusted_certificates",
              "A PEM file of the authorities to trust, read at launch.",
              (connection, path) -> connection.withTrustedCertificates(Path.of(path))),
          duration(
              "connect_timeout",
              "The wait for a connection, by default {default}.",
              YtConnection::withConnectTimeout),
          duration(
              "request_timeout",
              "The wait for a whole request, by default {default}.",
              YtConnection::withRequestTimeout));

  private ConnectionOptions() {}

  static Stream<Schema.Field> fields() {
    return Stream.concat(
        Stream.of(
            Option.field(
                PROXY,
                Schema.FieldType.STRING,
                "The cluster's address, as in https://yt.example.com. By default YT_PROXY.")),
        Option.fields(OPTIONS, YtConnection.to("localhost")));
  }

  static YtConnection connection(Row configuration, PipelineOptions defaults) {
    checkArgument(
        configuration.getValue(TOKEN_FILE) == null
            || configuration.getValue(TOKEN_VARIABLE) == null,
        "Give either %s or %s",
        TOKEN_FILE,
        TOKEN_VARIABLE);
    String proxy = configuration.getString(PROXY);
    return Option.apply(
        OPTIONS,
        configuration,
        proxy == null ? YtConnection.fromOptions(defaults) : YtConnection.to(proxy));
  }
}

package io.github.ytbeam;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.auto.value.AutoValue;
import com.google.common.base.Strings;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import io.github.ytbeam.client.HttpOptions;
import io.github.ytbeam.client.ProxyAddress;
import io.github.ytbeam.client.rpc.RpcConfig;
import io.github.ytbeam.connection.TextFile;
import io.github.ytbeam.connection.TokenSetting;
import io.github.ytbeam.frontend.FrontEnd;
import io.github.ytbeam.frontend.OptionName;
import io.github.ytbeam.protocol.rpc.Codec;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.nio.file.Path;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.transforms.display.DisplayData;
import org.apache.beam.sdk.transforms.display.HasDisplayData;
import org.apache.beam.sdk.util.SerializableSupplier;
import org.joda.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How to reach a YTsaurus cluster.
 *
 * <pre>{@code
 * YtConnection.to("https://yt.example.com").withTokenFile("/run/secrets/yt-token")
 * }</pre>
 *
 * <p>A connection says where the token is and never holds it: each worker reads the token itself,
 * as does the launcher when it validates the job. With no token setting it is looked for where the
 * official clients look: in {@code YT_TOKEN}, in the file named by {@code YT_TOKEN_PATH}, and in
 * {@code ~/.yt/token}. It is read again whenever the cluster refuses it.
 *
 * <p>A token is printable ASCII, and white space around it is dropped. A token file is UTF-8 of at
 * most 64 KiB, and may have a byte order mark. Of several token options the last one counts, and it
 * must yield a token. The token is also read again after access is denied or a connection breaks.
 *
 * <h2>Limits on replies</h2>
 *
 * <p>A request fails if its reply exceeds one of these limits.
 *
 * <ul>
 *   <li>Rows, one row of a static table, or an RPC packet: 256 MiB
 *   <li>Attributes and other single values: 32 MiB, and 2,000,000 YSON values
 *   <li>The list of proxies: 1 MiB
 *   <li>Headers, and trailers: 100 lines of 1 MiB
 *   <li>Nesting: 512 levels
 * </ul>
 *
 * <p>It also fails if the reply is cut short or has an error in its trailers. So does a successful
 * reply with neither a length nor chunked encoding, since its end cannot be told from a broken
 * connection.
 *
 * <p>Parameters travel in a header up to 4 KiB, and in the body beyond that, so a balancer's usual
 * limit of 8 KiB suffices. The exception is a lookup, whose body holds its keys. The names of its
 * columns always go in the header.
 *
 * <h2>Requests to the master</h2>
 *
 * <ul>
 *   <li>A sink on a worker, or an instance of a reading step, makes one when it first meets a
 *       table.
 *   <li>Looks for changes go to the master's cache. It asks the master once in 15 seconds for each
 *       table, or twice in the refresh period if that is shorter than 30 seconds. A JVM's readers
 *       of a table share one such look. If the cache shows a change, the worker asks the master,
 *       since a cached answer may be older than what the worker has.
 *   <li>While rows do not fit the schema, each worker makes up to one a second for each table, and
 *       one each time that the server complains of a column.
 *   <li>A job that follows a queue or watches a directory makes one in each period.
 * </ul>
 */
@AutoValue
public abstract class YtConnection implements Serializable, HasDisplayData {
  private static final long serialVersionUID = 1L;
  private static final int MAX_PEM_BYTES = 4 << 20;
  private static final Duration MAX_TIMEOUT = Duration.standardDays(1);

  YtConnection() {}

  /**
   * Connects to an HTTP proxy, or to a balancer in front of the proxies.
   *
   * @param address {@code [http[s]://]host[:port]}; without a scheme it is HTTPS, or HTTP if the
   *     host is loopback
   */
  public static YtConnection to(String address) {
    return new AutoValue_YtConnection.Builder()
        .setAddress(ProxyAddress.parse(address))
        .setClusters(ImmutableMap.of())
        .setToken(new TokenSetting.Standard())
        .setProxyDiscovery(true)
        .setSingleRequestWrites(false)
        .setHttp(HttpOptions.DEFAULT)
        .setRpc(RpcConfig.DEFAULT)
        .setTrustedCertificates(ImmutableList.of())
        .setConnectTimeout(Duration.standardSeconds(10))
        .setRequestTimeout(Duration.standardMinutes(1))
        .build();
  }

  /**
   * Connects to the address in {@code --ytProxy}, or else in the {@code YT_PROXY} environment
   * variable. This is the connection of a transform that is given none.
   */
  public static YtConnection fromOptions(PipelineOptions options) {
    return fromOptions(options, System.getenv());
  }

  static YtConnection fromOptions(PipelineOptions options, Map<String, String> environment) {
    String address = Strings.nullToEmpty(options.as(YtOptions.class).getYtProxy());
    if (address.isBlank()) {
      address = environment.getOrDefault("YT_PROXY", "");
    }
    checkArgument(
        !address.isBlank(),
        "No YTsaurus cluster is given: %s or set YT_PROXY",
        FrontEnd.phrase("call withConnection(), pass --ytProxy", "give the option proxy"));
    return to(address);
  }

  /** Reads the token from a local file, which must exist on every worker. */
  public YtConnection withTokenFile(String path) {
    checkArgument(!path.isBlank(), "The token file's path must not be empty");
    return toBuilder().setToken(new TokenSetting.InFile(path)).build();
  }

  /** Reads the token from an environment variable, which must be set on every worker. */
  public YtConnection withTokenEnvironmentVariable(String name) {
    checkArgument(!name.isBlank(), "The token variable's name must not be empty");
    return toBuilder().setToken(new TokenSetting.InVariable(name)).build();
  }

  /**
   * Asks a supplier for the token, on the worker. Let it fetch the token, from a secret manager for
   * example: a token that it captures becomes part of the job graph.
   */
  public YtConnection withTokenSupplier(SerializableSupplier<String> supplier) {
    return toBuilder().setToken(new TokenSetting.Supplied(supplier)).build();
  }

  /**
   * Gives the address of a cluster that paths name, as in {@code name://path}. The token and the
   * other settings apply to it too.
   */
  public YtConnection withCluster(String name, String address) {
    checkArgument(!name.isBlank(), "A cluster's name must not be empty");
    return toBuilder()
        .setClusters(
            ImmutableMap.<String, ProxyAddress>builder()
                .putAll(clusters())
                .put(name, ProxyAddress.parse(address))
                .buildKeepingLast())
        .build();
  }

  /**
   * Sets the kind of proxy that rows go to. The default is {@code --ytTransport}, or else HTTP.
   *
   * <p>With RPC, each JVM picks five proxies at random. It keeps one connection to each, with up to
   * 256 calls in flight, and closes it after 1 to 2 minutes without use. A transaction stays on the
   * proxy that began it.
   *
   * <p>A proxy is avoided for 2 minutes if it takes no connection, fails the TLS handshake, hangs
   * up, sends a corrupt packet, says that it is banned or unavailable, or lets a call time out. A
   * call that times out is cancelled, and its connection is closed if nothing at all came
   * meanwhile. Starting a transaction and reading a schema are harmless to repeat, so they go on to
   * the next proxy. The transform retries any other call as its guarantee says.
   *
   * <p>The RPC protocol has no overwrite, so the client lists a null for each other column, by a
   * schema that it keeps for a second. An overwrite therefore leaves a new column as it is for up
   * to a second after the proxy has learnt of that column.
   */
  public YtConnection withTransport(YtTransport transport) {
    return toBuilder().setTransport(requireNonNull(transport)).build();
  }

  /**
   * Asks for the addresses that the HTTP proxies have on another network than the default one. A
   * cluster in Kubernetes often has the network {@code external} for clients outside it.
   */
  public YtConnection withHttpNetwork(String name) {
    checkArgument(!name.isBlank(), "The network's name must not be empty");
    return toBuilder().setHttp(http().withNetwork(name)).build();
  }

  /**
   * Compresses rows over HTTP with gzip, in both directions, which spends CPU to save bandwidth.
   */
  public YtConnection withHttpCompression() {
    return toBuilder().setHttp(http().withCompression()).build();
  }

  /**
   * Labels the token {@code Bearer} over HTTP, and not {@code OAuth}. YTsaurus takes either, but a
   * cloud's front for IAM tokens may not.
   */
  public YtConnection withBearerToken() {
    return toBuilder().setHttp(http().withBearer()).build();
  }

  /**
   * Names the RPC proxies, instead of asking the cluster for them. Other clusters are still asked.
   *
   * @param addresses each as {@code host:port}
   */
  public YtConnection withRpcProxies(String... addresses) {
    checkArgument(addresses.length > 0, OptionName.RPC_PROXIES + " needs at least one address");
    return toBuilder()
        .setRpc(rpc().withProxies(Arrays.stream(addresses).map(RpcConfig::parseProxy).toList()))
        .build();
  }

  /** Asks for the addresses that the RPC proxies have on another network than {@code default}. */
  public YtConnection withRpcNetwork(String name) {
    checkArgument(!name.isBlank(), "The network's name must not be empty");
    return toBuilder().setRpc(rpc().withNetwork(name)).build();
  }

  /** Compresses RPC requests and replies with LZ4, which spends CPU to save bandwidth. */
  public YtConnection withRpcCompression() {
    return toBuilder().setRpc(rpc().withCodec(Codec.LZ4)).build();
  }

  /**
   * Lets the token and the rows go to the RPC proxies in clear text although the cluster's address
   * does not begin with {@code http://}. A proxy that demands TLS still gets it.
   */
  public YtConnection withUnencryptedRpc() {
    return toBuilder().setRpc(rpc().allowingClearText()).build();
  }

  /** Sends rows to proxies of this role, and not {@code data} (HTTP) or {@code default} (RPC). */
  public YtConnection withProxyRole(String role) {
    checkArgument(!role.isBlank(), "The proxy role must not be empty");
    return toBuilder().setProxyRole(role).build();
  }

  /**
   * Sets whether rows go to the proxies that the cluster lists, which is the default. If not, they
   * go only to the configured address, or to those in {@link #withRpcProxies}. Turn discovery off
   * where the listed names cannot be reached.
   *
   * <p>The client asks for {@code /hosts}, and sends each write to one of the first five proxies,
   * at random. A listed name takes the configured scheme, and the configured port if it has none. A
   * port in {@code /hosts} is that of plain HTTP, so over HTTPS the client then takes the addresses
   * of {@code discover_proxies}, if that has any.
   *
   * <p>The list is fetched again after a minute, or after 2 seconds if a proxy has failed. If that
   * fails, the old list stays. If the list is empty or its proxies cannot be reached, rows go to
   * the configured address. A redirect with status 307 is followed once, if it leads to a listed
   * proxy and keeps the scheme. Any other redirect is an error.
   *
   * <p>A proxy that takes no connection or fails the TLS handshake is passed over with a warning.
   * If a proxy times out, hangs up or answers with status 5xx, the error goes to the transform,
   * since the request may have been executed. Either way the proxy is avoided for 2 minutes.
   */
  public YtConnection withProxyDiscovery(boolean enabled) {
    return toBuilder().setProxyDiscovery(enabled).build();
  }

  /**
   * Over HTTP, sends each batch of plain writes in one request, for a balancer that spreads a
   * transaction's requests over several proxies. A request that timed out can then land after a
   * later batch, and replace its rows. Exactly-once, versions and a batch that mixes writes with
   * deletes still need transactions.
   */
  public YtConnection withSingleRequestWrites() {
    return toBuilder().setSingleRequestWrites(true).build();
  }

  /**
   * Trusts the certificates in a PEM file instead of the JVM's authorities. The file is read now,
   * so workers do not need it.
   */
  public YtConnection withTrustedCertificates(Path pemFile) {
    ImmutableList<Certificate> certificates;
    try {
      InputStream pem =
          new ByteArrayInputStream(TextFile.read(pemFile, MAX_PEM_BYTES).getBytes(UTF_8));
      certificates =
          ImmutableList.copyOf(CertificateFactory.getInstance("X.509").generateCertificates(pem));
    } catch (IOException e) {
      throw new IllegalArgumentException("Cannot read PEM certificates: " + e.getMessage(), e);
    } catch (CertificateException e) {
      throw new IllegalArgumentException(
          pemFile + " must hold PEM certificates and no key: " + e.getMessage(), e);
    }
    checkArgument(!certificates.isEmpty(), "%s holds no certificate", pemFile);
    return toBuilder().setTrustedCertificates(certificates).build();
  }

  /**
   * Limits the wait for one proxy to take a connection, and for each step of its TLS handshake. The
   * default is 10 seconds.
   */
  public YtConnection withConnectTimeout(Duration timeout) {
    checkTimeout("connectTimeout", timeout);
    return toBuilder().setConnectTimeout(timeout).build();
  }

  /**
   * Limits a whole request, from connecting to the last byte of the reply. The default is 1 minute.
   * Requests for metadata never get more than 20 seconds.
   *
   * <p>Each proxy that is tried, each request of a transaction, and each further MiB of a static
   * table has this long. A transaction that is left behind holds no locks, and its proxy drops it
   * after 30 seconds. Over RPC that takes a minute, or this timeout if it is longer.
   */
  public YtConnection withRequestTimeout(Duration timeout) {
    checkTimeout("requestTimeout", timeout);
    return toBuilder().setRequestTimeout(timeout).build();
  }

  @Override
  public void populateDisplayData(DisplayData.Builder builder) {
    builder
        .add(DisplayData.item("address", address().toString()))
        .add(DisplayData.item("tokenSource", token().toString()))
        .addIfNotNull(DisplayData.item("transport", Objects.toString(transport(), null)))
        .addIfNotDefault(
            DisplayData.item("http", http().toString()), HttpOptions.DEFAULT.toString())
        .addIfNotDefault(DisplayData.item("rpc", rpc().toString()), RpcConfig.DEFAULT.toString())
        .add(DisplayData.item("proxyDiscovery", proxyDiscovery()))
        .addIfNotDefault(DisplayData.item("singleRequestWrites", singleRequestWrites()), false)
        .addIfNotNull(DisplayData.item("proxyRole", proxyRole()))
        .addIfNotDefault(DisplayData.item("clusters", clusters().toString()), "{}")
        .addIfNotDefault(DisplayData.item("trustedCertificates", trustedCertificates().size()), 0)
        .add(DisplayData.item("connectTimeout", connectTimeout()))
        .add(DisplayData.item("requestTimeout", requestTimeout()));
  }

  @Override
  public final String toString() {
    return "YtConnection to " + address();
  }

  private static void checkTimeout(String name, Duration timeout) {
    checkArgument(
        timeout.getMillis() > 0 && !timeout.isLongerThan(MAX_TIMEOUT),
        "%s must be from 1 ms to 1 day, not %s",
        name,
        timeout);
  }

  abstract ProxyAddress address();

  abstract ImmutableMap<String, ProxyAddress> clusters();

  abstract TokenSetting token();

  abstract @Nullable YtTransport transport();

  abstract HttpOptions http();

  abstract RpcConfig rpc();

  abstract boolean proxyDiscovery();

  abstract boolean singleRequestWrites();

  abstract @Nullable String proxyRole();

  abstract ImmutableList<Certificate> trustedCertificates();

  abstract Duration connectTimeout();

  abstract Duration requestTimeout();

  abstract Builder toBuilder();

  @AutoValue.Builder
  abstract static class Builder {
    abstract Builder setAddress(ProxyAddress address);

    abstract Builder setClusters(ImmutableMap<String, ProxyAddress> clusters);

    abstract Builder setToken(TokenSetting token);

    abstract Builder setTransport(@Nullable YtTransport transport);

    abstract Builder setHttp(HttpOptions http);

    abstract Builder setRpc(RpcConfig rpc);

    abstract Builder setProxyDiscovery(boolean enabled);

    abstract Builder setSingleRequestWrites(boolean enabled);

    abstract Builder setProxyRole(@Nullable String role);

    abstract Builder setTrustedCertificates(ImmutableList<Certificate> certificates);

    abstract Builder setConnectTimeout(Duration timeout);

    abstract Builder setRequestTimeout(Duration timeout);

    abstract YtConnection build();
  }
}

package io.github.ytbeam;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.toMap;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.not;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNotSame;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertSame;
import static org.junit.Assert.assertThrows;

import com.google.common.net.HostAndPort;
import io.github.ytbeam.client.HttpOptions;
import io.github.ytbeam.client.ProxyAddress;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.client.rpc.RpcConfig;
import io.github.ytbeam.connection.Cluster;
import io.github.ytbeam.connection.RefCountedCache.Lease;
import io.github.ytbeam.connection.TokenSetting;
import io.github.ytbeam.emulator.YtEmulator;
import io.github.ytbeam.emulator.YtFault;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.rpc.Codec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.transforms.display.DisplayData;
import org.apache.beam.sdk.util.SerializableUtils;
import org.joda.time.Duration;
import org.junit.After;
import org.junit.Rule;
import org.junit.Test;
import org.junit.function.ThrowingRunnable;
import org.junit.rules.TemporaryFolder;

public class YtConnectionTest {
  private static final String TOKEN = "rec0gnisable-t0ken";
  private static final YtConnection EXAMPLE = YtConnection.to("https://yt.example.com");

  @Rule public final TemporaryFolder folder = new TemporaryFolder();
  private final YtEmulator emulator = YtEmulator.builder().withToken(TOKEN).start();
  private final YtConnection local =
      YtConnection.to(emulator.address()).withTokenSupplier(() -> TOKEN);

  @After
  public void stopEmulator() {
    emulator.close();
  }

  @Test
  public void rpcOptionsCountOnlyWithThatTransportAndAFixedListOnlyForItsCluster() {
    YtConnection http =
        YtConnection.to("yt")
            .withCluster("east", "east")
            .withRpcProxies("rpc:9013")
            .withRpcNetwork("fast")
            .withRpcCompression()
            .withUnencryptedRpc();
    YtConnection rpc = SerializableUtils.clone(http.withTransport(YtTransport.RPC));

    assertNull(new Clusters(http).resolve(null).rpc());
    assertEquals(
        new RpcConfig(List.of(HostAndPort.fromParts("rpc", 9013)), "fast", true, Codec.LZ4),
        new Clusters(rpc).resolve(null).rpc());
    assertEquals(
        new RpcConfig(List.of(), "fast", true, Codec.LZ4), new Clusters(rpc).resolve("east").rpc());
  }

  @Test
  public void theOptionComesBeforeTheEnvironment() {
    Map<String, String> environment = Map.of("YT_PROXY", "variable");
    assertEquals(
        YtConnection.to("option"),
        YtConnection.fromOptions(options("--ytProxy=option"), environment));
    assertEquals(YtConnection.to("variable"), YtConnection.fromOptions(options(), environment));
    assertEquals(
        YtConnection.to("variable"), YtConnection.fromOptions(options("--ytProxy= "), environment));
    assertRefused(
        "pass --ytProxy or set YT_PROXY", () -> YtConnection.fromOptions(options(), Map.of()));
  }

  @Test
  public void defaultsAndOptionsReachTheCluster() {
    ProxyAddress address = new ProxyAddress(true, false, "yt.example.com", 443);
    assertEquals(
        new Cluster(
            address,
            null,
            new TokenSetting.Standard(),
            true,
            false,
            null,
            HttpOptions.DEFAULT,
            List.of(),
            java.time.Duration.ofSeconds(10),
            java.time.Duration.ofMinutes(1)),
        new Clusters(EXAMPLE).resolve(null));
    assertEquals(
        new Cluster(
            address,
            null,
            new TokenSetting.InVariable("MINE"),
            false,
            true,
            "bulk",
            new HttpOptions("external", true, true),
            List.of(),
            java.time.Duration.ofMillis(1),
            java.time.Duration.ofDays(1)),
        new Clusters(
                EXAMPLE
                    .withTokenEnvironmentVariable("MINE")
                    .withHttpNetwork("external")
                    .withHttpCompression()
                    .withBearerToken()
                    .withProxyDiscovery(false)
                    .withSingleRequestWrites()
                    .withProxyRole("bulk")
                    .withConnectTimeout(Duration.millis(1))
                    .withRequestTimeout(Duration.standardDays(1)))
            .resolve(null));
  }

  @Test
  public void badValuesAreRefusedAtOnce() {
    assertRefused("Invalid YTsaurus address", () -> EXAMPLE.withCluster("east", "east/api"));
    assertRefused("must not be empty", () -> EXAMPLE.withTokenFile(" "));
    assertRefused("must not be empty", () -> EXAMPLE.withProxyRole(""));
    assertRefused(
        "connectTimeout must be from 1 ms", () -> EXAMPLE.withConnectTimeout(Duration.ZERO));
    assertRefused("to 1 day", () -> EXAMPLE.withRequestTimeout(Duration.millis(Long.MAX_VALUE)));
  }

  @Test
  public void aNamedClusterMustBeKnown() {
    YtConnection yt =
        YtConnection.to("main").withCluster("east", "old").withCluster("east", "https://east:8443");
    assertEquals(
        new Clusters(YtConnection.to("https://east:8443")).resolve(null),
        new Clusters(yt).resolve("east"));
    assertEquals(new Clusters(yt).resolve(null), new Clusters(yt).resolve("main"));
    assertRefused("withCluster(\"west\", address)", () -> new Clusters(yt).resolve("west"));
  }

  @Test
  public void aTokenFileWorksHoweverItWasSaved() throws Exception {
    for (String content :
        List.of(TOKEN, TOKEN + "\n", TOKEN + "\r\n\r\n", "\uFEFF" + TOKEN + "\r\n")) {
      assertEquals("map_node", rootType(local.withTokenFile(file(content).toString())));
    }
  }

  @Test
  public void aTokenFileIsReadOnUseAndUntilItIsRight() throws Exception {
    Path file = folder.getRoot().toPath().resolve("token");
    YtConnection yt = local.withTokenFile(file.toString());
    try (Lease<YtClient> client = new Clusters(yt).resolve(null).client()) {
      assertThat(
          assertThrows(YtException.class, () -> rootType(yt)).getMessage(),
          containsString(file + " does not exist"));
      Files.writeString(file, "expired");
      assertThat(
          assertThrows(YtException.class, () -> rootType(yt)).getMessage(),
          containsString("status 401"));
      Files.writeString(file, TOKEN);
      assertEquals(Map.of(), client.get().getAttributes("/", List.of()));
    }
  }

  @Test
  public void theTokenIsInNoSerializedFormOrDisplayData() throws Exception {
    for (YtConnection yt : List.of(local, local.withTokenFile(file(TOKEN).toString()))) {
      try (Lease<YtClient> client = new Clusters(yt).resolve(null).client()) {
        assertEquals("map_node", rootType(SerializableUtils.clone(yt)));
        String seen =
            new String(SerializableUtils.serializeToByteArray(yt), ISO_8859_1)
                + new String(
                    SerializableUtils.serializeToByteArray(new Clusters(yt).resolve(null)),
                    ISO_8859_1)
                + List.of(yt, new Clusters(yt).resolve(null), client.get(), DisplayData.from(yt));
        assertThat(seen, not(containsString(TOKEN)));
      }
    }
  }

  @Test
  public void displayDataShowsTheEffectiveOptions() {
    YtConnection yt =
        EXAMPLE.withTokenFile("/run/token").withProxyRole("bulk").withCluster("east", "e");
    assertEquals(
        Map.of(
            "address", "https://yt.example.com",
            "tokenSource", "the file /run/token",
            "proxyDiscovery", true,
            "proxyRole", "bulk",
            "clusters", "{east=https://e}",
            "connectTimeout", 10_000L,
            "requestTimeout", 60_000L),
        DisplayData.from(yt).items().stream()
            .collect(toMap(DisplayData.Item::getKey, DisplayData.Item::getValue)));
  }

  @Test
  public void copiesOfAConnectionShareOneClientUntilTheLastLeaseEnds() throws Exception {
    Lease<YtClient> first = new Clusters(local).resolve(null).client();
    YtClient client = first.get();
    try (Lease<YtClient> copy =
            SerializableUtils.clone(new Clusters(local).resolve(null)).client();
        Lease<YtClient> other =
            new Clusters(local.withTokenSupplier(() -> "other")).resolve(null).client()) {
      assertSame(client, copy.get());
      assertNotSame(client, other.get());
      first.close();
      first.close();
      assertEquals(Map.of(), client.getAttributes("/", List.of()));
    }
    assertThrows(IllegalStateException.class, () -> client.getAttributes("/", List.of()));
    assertEquals("map_node", rootType(local));
  }

  @Test
  public void theRequestTimeoutBindsTheClient() {
    emulator.inject(YtFault.hang().on("get"));
    YtConnection hasty = local.withRequestTimeout(Duration.millis(200));
    assertThat(
        assertThrows(YtException.class, () -> rootType(hasty)).getMessage(),
        containsString("within 200 ms"));
  }

  @Test
  public void certificatesAreReadNowAndTravelWithTheConnection() throws Exception {
    TrustManagerFactory jvm =
        TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    jvm.init((KeyStore) null);
    List<Certificate> authorities =
        List.<Certificate>of(((X509TrustManager) jvm.getTrustManagers()[0]).getAcceptedIssuers())
            .subList(0, 2);
    StringBuilder pem = new StringBuilder();
    for (Certificate authority : authorities) {
      pem.append("-----BEGIN CERTIFICATE-----\r\n")
          .append(Base64.getMimeEncoder().encodeToString(authority.getEncoded()))
          .append("\r\n-----END CERTIFICATE-----\r\n");
    }
    for (String content :
        List.of(
            "\uFEFF" + pem, "# Roots\n" + pem.toString().replace("\r", "").strip(), pem + "\r\n")) {
      Path file = file(content);
      YtConnection yt = EXAMPLE.withTrustedCertificates(file);
      Files.delete(file);
      assertEquals(
          authorities,
          new Clusters(SerializableUtils.clone(yt)).resolve(null).trustedCertificates());
      assertRefused(file + " does not exist", () -> EXAMPLE.withTrustedCertificates(file));
    }
    assertRefused("holds no certificate", () -> EXAMPLE.withTrustedCertificates(file("")));
    assertRefused(
        "must hold PEM certificates", () -> EXAMPLE.withTrustedCertificates(file("text")));
  }

  private static String rootType(YtConnection yt) throws YtException, InterruptedException {
    try (Lease<YtClient> client = new Clusters(yt).resolve(null).client()) {
      return client.get().getAttributes("/", List.of("type")).get("type").asString();
    }
  }

  private Path file(String content) throws IOException {
    return Files.writeString(folder.newFile().toPath(), content);
  }

  private static PipelineOptions options(String... arguments) {
    return PipelineOptionsFactory.fromArgs(arguments).create();
  }

  private static void assertRefused(String cause, ThrowingRunnable call) {
    assertThat(
        assertThrows(IllegalArgumentException.class, call).getMessage(), containsString(cause));
  }
}

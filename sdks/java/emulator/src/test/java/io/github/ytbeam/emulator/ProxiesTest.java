package io.github.ytbeam.emulator;

import static io.github.ytbeam.emulator.TestCluster.DEFAULT_COLUMNS;
import static io.github.ytbeam.emulator.TestCluster.PATH;
import static io.github.ytbeam.emulator.TestCluster.TABLE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.not;
import static org.hamcrest.Matchers.startsWith;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;

import io.github.ytbeam.emulator.RawHttp.Response;
import io.github.ytbeam.messages.Handshake;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Duration;
import java.util.List;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManagerFactory;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/** Roles, tokens, TLS, and what is left after a stop. */
public class ProxiesTest {

  private static final String SCHEMA = "[" + DEFAULT_COLUMNS + "]";

  @Rule public final TemporaryFolder folder = new TemporaryFolder();

  @Test
  public void aControlProxyTurnsHeavyCommandsAway() throws IOException {
    try (YtEmulator emulator = YtEmulator.builder().withDataProxies(1).start();
        RawHttp control = new RawHttp(emulator.address())) {
      emulator.createTable(TABLE, SCHEMA);
      String data = emulator.dataProxyAddresses().get(0);
      assertEquals("[\"" + URI.create(data).getAuthority() + "\"]", control.get("/hosts").text());
      Response write = control.call("insert_rows", PATH, "{key=1}");
      assertEquals(503, write.status);
      assertEquals("60", write.headers.get("Retry-After"));
      Response read = control.get("/api/v4/select_rows?query=q");
      assertEquals(307, read.status);
      assertEquals(data + "/api/v4/select_rows?query=q", read.headers.get("Location"));
      assertEquals(List.of(), emulator.readTable(TABLE));
      control.call("insert_rows", PATH, "{key=1}", "X-YT-Suppress-Redirect: 1").assertOk();
      control.call("get", PATH).assertOk();
    }
  }

  @Test
  public void aTransactionLivesInOneProxyAndDiesWithIt() throws IOException {
    try (YtEmulator emulator = YtEmulator.builder().withDataProxies(2).start();
        RawHttp first = new RawHttp(emulator.dataProxyAddresses().get(0));
        RawHttp second = new RawHttp(emulator.dataProxyAddresses().get(1))) {
      String tx =
          "transaction_id="
              + first.call("start_transaction", "type=tablet").node().get("transaction_id");
      first.call("ping_transaction", tx).assertOk();
      emulator.stopDataProxy(0);
      assertThrows(UncheckedIOException.class, () -> first.call("ping_transaction", tx));
      second.call("ping_transaction", tx).assertFails(11000, "Sticky transaction");
    }
  }

  @Test
  public void aTokenIsNeededForCommandsAndIsNeverRepeated() throws IOException {
    try (YtEmulator emulator = YtEmulator.builder().withToken("s3cret").start();
        RawHttp http = new RawHttp(emulator.address())) {
      http.get("/hosts").assertOk();
      Response missing = http.get("/api/v4/get?path=/");
      Response wrong = http.get("/api/v4/get?path=/", "Authorization: OAuth s3cret2");
      http.get("/api/v4/get?path=/", "Authorization: OAuth s3cret").assertOk();
      assertEquals(List.of(401, 401), List.of(missing.status, wrong.status));
      missing.assertFails(111, "missing credentials");
      wrong.assertFails(900, "Authentication failed");
      assertThat(wrong.text() + emulator.requests(), not(containsString("s3cret")));
    }
  }

  @Test
  public void tlsServesOnlyClientsThatTrustItsCertificate() throws Exception {
    SSLContext tls = selfSignedContext();
    try (YtEmulator emulator = YtEmulator.builder().withTls(tls).start();
        RawHttp wary = new RawHttp(emulator.address(), SSLSocketFactory.getDefault());
        RawHttp plain = new RawHttp(emulator.address());
        RawHttp trusting = new RawHttp(emulator.address(), tls.getSocketFactory())) {
      assertThat(emulator.address(), startsWith("https://127.0.0.1:"));
      assertThrows(UncheckedIOException.class, () -> wary.get("/ping"));
      assertThrows(RuntimeException.class, () -> plain.get("/ping"));
      trusting.call("get", "path=\"/\"").assertOk();
    }
  }

  @Test
  public void rpcTakesUpTlsOnlyIfTheClientRequiresIt() throws Exception {
    SSLContext tls = selfSignedContext();
    try (YtEmulator emulator = YtEmulator.builder().withTls(tls).start();
        RawRpc secure = new RawRpc(emulator.rpcProxyAddresses().get(0));
        RawRpc plain = new RawRpc(emulator.rpcProxyAddresses().get(0))) {
      assertEquals(
          Handshake.Encryption.OPTIONAL,
          secure.greet(Handshake.Encryption.REQUIRED).getEncryptionMode());
      secure.startTls(tls);
      plain.greet(Handshake.Encryption.OPTIONAL);
      plain.commit(secure.begin()).assertOk();
    }
  }

  @Test
  public void closingEndsHeldRequestsAndEveryThreadAndFreesThePort() throws IOException {
    YtEmulator emulator = YtEmulator.start();
    int port = URI.create(emulator.address()).getPort();
    try (emulator;
        RawHttp http = new RawHttp(emulator.address())) {
      emulator.createTable(TABLE, SCHEMA);
      YtFault.Handle hang = emulator.inject(YtFault.hang());
      http.sendCommand("insert_rows", PATH, "{key=1}");
      hang.awaitHits(1, Duration.ofSeconds(30));
      assertEquals(List.of(true, true), threadsOn(port).stream().map(Thread::isDaemon).toList());
      assertThrows(UncheckedIOException.class, () -> YtEmulator.builder().withPort(port).start());
      emulator.close();
      assertThrows(UncheckedIOException.class, http::receive);
    }
    assertThat(threadsOn(port), empty());
    assertEquals(List.of(), emulator.readTable(TABLE));
    try (YtEmulator successor = YtEmulator.builder().withPort(port).start()) {
      assertEquals(emulator.address(), successor.address());
    }
  }

  static List<Thread> threadsOn(int port) {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().equals("yt-emulator-" + port))
        .toList();
  }

  private SSLContext selfSignedContext() throws Exception {
    File file = new File(folder.getRoot(), "key.p12");
    String password = "changeit";
    Process keytool =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
                "-genkeypair",
                "-keyalg",
                "EC",
                "-dname",
                "CN=emulator",
                "-ext",
                "san=ip:127.0.0.1",
                "-keystore",
                file.getPath(),
                "-storepass",
                password)
            .redirectErrorStream(true)
            .start();
    String output = new String(keytool.getInputStream().readAllBytes(), UTF_8);
    assertEquals(output, 0, keytool.waitFor());
    KeyStore store = KeyStore.getInstance(file, password.toCharArray());
    KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    keys.init(store, password.toCharArray());
    TrustManagerFactory trust =
        TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    trust.init(store);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
    return context;
  }
}

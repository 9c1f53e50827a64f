package io.github.ytbeam.client.http;

import static io.github.ytbeam.client.http.ClientRig.assertFails;
import static io.github.ytbeam.client.http.ClientRig.describe;
import static io.github.ytbeam.client.http.ClientRig.rows;
import static io.github.ytbeam.client.http.ClientRig.selectIds;
import static io.github.ytbeam.client.http.ClientRig.write;
import static io.github.ytbeam.client.http.ClientRig.writeInTransaction;
import static io.github.ytbeam.client.http.ClientRig.writeLargeRow;
import static io.github.ytbeam.protocol.error.ErrorClass.TRANSPORT;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.emulator.YtEmulator;
import io.github.ytbeam.protocol.error.ErrorCode;
import io.github.ytbeam.protocol.error.YtException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.Test;

public class TlsTest extends TlsFixture {
  @Test
  public void writesThroughDiscoveredProxies() throws Exception {
    YtEmulator emulator =
        rig.emulator(YtEmulator.builder().withTls(loopback.context()).withDataProxies(2));
    rig.trusted = List.of(otherHost.certificate(), loopback.certificate());
    YtClient client = rig.client(emulator.address());
    writeInTransaction(client, 0);
    writeLargeRow(client);
    assertEquals(rows("{id=0};{id=1}"), selectIds(client));
  }

  @Test
  public void anUntrustedCertificateIsRefused() {
    YtEmulator emulator = rig.emulator(YtEmulator.builder().withTls(loopback.context()));
    assertRefused(emulator, "certification path");
    rig.trusted = List.of(otherHost.certificate());
    assertRefused(emulator, "TLS with " + emulator.address());
  }

  @Test
  public void aTrustedCertificateOfAnotherHostIsRefused() {
    rig.trusted = List.of(otherHost.certificate());
    assertRefused(
        rig.emulator(YtEmulator.builder().withTls(otherHost.context())),
        "subject alternative names");
  }

  @Test
  public void aRedirectToPlainHttpIsRefusedEvenToAListedProxy() throws Exception {
    ScriptedServer plain = rig.server(exchange -> exchange.reply(200, ""));
    ScriptedServer secure =
        rig.server(
            loopback.context(),
            exchange -> {
              if (exchange.target.equals("/hosts")) {
                exchange.listProxies(plain.authority());
              } else {
                exchange.reply(307, "", "Location: " + plain.address());
              }
            });
    rig.trusted = List.of(loopback.certificate());
    assertFails(TRANSPORT, "was not sent there", () -> describe(rig.client(secure.address())));
    assertThat(plain.received, empty());
  }

  @Test
  public void listedProxiesThatFailTheHandshakeArePassedOver() throws Exception {
    ScriptedServer misnamed = rig.server(otherHost.context(), exchange -> exchange.reply(200, ""));
    ServerSocket silent = rig.own(new ServerSocket(0, 1, InetAddress.getLoopbackAddress()));
    ScriptedServer configured =
        rig.server(
            loopback.context(),
            exchange -> {
              if (exchange.target.equals("/hosts")) {
                exchange.listProxies(misnamed.authority(), "127.0.0.1:" + silent.getLocalPort());
              } else {
                exchange.reply(200, "");
              }
            });
    rig.trusted = List.of(loopback.certificate(), otherHost.certificate());
    rig.connectTimeout = Duration.ofSeconds(3);
    write(rig.client(configured.address()), 0);
    assertEquals(
        List.of("/hosts", "/api/v4/discover_proxies", "/api/v4/insert_rows"), configured.targets());
    assertThat(misnamed.received, empty());
  }

  @Test
  public void anUploadThatNobodyReadsMeetsItsDeadline() throws Exception {
    ScriptedServer server = rig.server(loopback.context(), ScriptedServer.Exchange::stall);
    rig.trusted = List.of(loopback.certificate());
    rig.discovery = false;
    rig.requestTimeout = Duration.ofSeconds(2);
    assertFails(TRANSPORT, "within 2000 ms", () -> writeLargeRow(rig.client(server.address())));
  }

  @Test
  public void aTokenRefusedDuringAnUploadIsReadAgain() throws Exception {
    ScriptedServer server =
        rig.server(loopback.context(), exchange -> exchange.head(401, "Content-Length: 0"));
    AtomicInteger reads = new AtomicInteger();
    rig.token = () -> Optional.of("t0ken-" + reads.incrementAndGet());
    rig.trusted = List.of(loopback.certificate());
    rig.discovery = false;
    YtClient client = rig.client(server.address());
    assertThrows(YtException.class, () -> writeLargeRow(client));
    assertThrows(YtException.class, () -> writeLargeRow(client));
    assertEquals("OAuth t0ken-2", server.received.get(1).headers.get("Authorization"));
  }

  private void assertRefused(YtEmulator emulator, String cause) {
    YtException failure =
        assertFails(TRANSPORT, cause, () -> write(rig.client(emulator.address()), 0));
    assertTrue(failure.error().contains(ErrorCode.SSL_ERROR));
    assertThat(emulator.requests(), empty());
  }

  /** Only Java's resolver knows 127.1 for loopback, so the client takes it for another host. */
  @Test
  public void anAddressWithoutASchemeSendsNoTokenInClearText() throws Exception {
    ScriptedServer plain = rig.server(exchange -> exchange.reply(200, ""));
    rig.token = () -> Optional.of("secret");
    rig.connectTimeout = Duration.ofSeconds(1);
    YtClient client = rig.client(plain.address().replace("http://127.0.0.1", "127.1"));

    assertThat(
        assertThrows(YtException.class, () -> describe(client)).getMessage(),
        allOf(containsString("https://127.1"), containsString("http:// chooses clear text")));
    assertThat(plain.received, empty());
  }
}

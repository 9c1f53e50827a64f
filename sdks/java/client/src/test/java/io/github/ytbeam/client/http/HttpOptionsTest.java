package io.github.ytbeam.client.http;

import static io.github.ytbeam.client.http.ClientRig.assertFails;
import static io.github.ytbeam.client.http.ClientRig.authority;
import static io.github.ytbeam.client.http.ClientRig.describe;
import static io.github.ytbeam.client.http.ClientRig.idsBelow;
import static io.github.ytbeam.client.http.ClientRig.rows;
import static io.github.ytbeam.client.http.ClientRig.selectIds;
import static io.github.ytbeam.client.http.ClientRig.storedIds;
import static io.github.ytbeam.client.http.ClientRig.write;
import static io.github.ytbeam.client.http.ClientRig.writeInTransaction;
import static io.github.ytbeam.client.http.ClientRig.writeLargeRow;
import static io.github.ytbeam.protocol.error.ErrorClass.OVERLOAD;
import static io.github.ytbeam.protocol.error.ErrorClass.TRANSPORT;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNull;

import io.github.ytbeam.client.HttpOptions;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.emulator.YtEmulator;
import io.github.ytbeam.emulator.YtFault;
import io.github.ytbeam.emulator.YtQuirk;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Optional;
import java.util.zip.GZIPOutputStream;
import org.junit.Test;

/** Networks, compression and the token's label. */
public class HttpOptionsTest extends TlsFixture {
  @Test
  public void proxiesAreReachedOnTheNetworkThatIsNamed() throws Exception {
    YtEmulator emulator =
        rig.emulator(
            YtEmulator.builder()
                .withTls(loopback.context())
                .withQuirks(YtQuirk.UNREACHABLE_PROXIES));
    rig.trusted = List.of(loopback.certificate());
    assertFails(
        TRANSPORT,
        "the option http_network",
        () -> writeInTransaction(rig.client(emulator.address()), 0));
    rig.http = HttpOptions.DEFAULT.withNetwork("elsewhere");
    assertFails(
        TRANSPORT,
        "on the network \"elsewhere\"",
        () -> writeInTransaction(rig.client(emulator.address()), 0));

    rig.http = HttpOptions.DEFAULT.withNetwork("external");
    writeInTransaction(rig.client(emulator.address()), 0);

    assertEquals(idsBelow(1), storedIds(emulator));
  }

  @Test
  public void tlsGoesToItsOwnPortAndNotToTheOneInHosts() throws Exception {
    YtEmulator emulator = rig.emulator(YtEmulator.builder().withTls(loopback.context()));
    ScriptedServer plainPort = rig.server(exchange -> exchange.reply(200, ""));
    ScriptedServer control =
        rig.server(
            loopback.context(),
            exchange -> {
              if (exchange.target.equals("/hosts")) {
                exchange.listProxies(plainPort.authority());
              } else {
                exchange.reply(200, "{proxies=[\"" + authority(emulator.address()) + "\"]}");
              }
            });
    rig.trusted = List.of(loopback.certificate());
    rig.token = () -> Optional.of("t0ken");

    write(rig.client(control.address()), 0);

    assertEquals(idsBelow(1), storedIds(emulator));
    assertEquals(List.of("/hosts", "/api/v4/discover_proxies"), control.targets());
    assertNull(control.received.get(1).headers.get("Authorization"));
  }

  @Test
  public void compressedRowsArriveInBothDirections() throws Exception {
    YtEmulator emulator = rig.emulator(YtEmulator.builder());
    rig.http = HttpOptions.DEFAULT.withCompression();
    YtClient client = rig.client(emulator.address());
    assertEquals(List.of(), selectIds(client));

    writeInTransaction(client, 0);
    writeLargeRow(client);

    assertEquals(rows("{id=0};{id=1}"), selectIds(client));
    emulator.inject(YtFault.failInTrailers(1703));
    assertFails(OVERLOAD, "1703", () -> selectIds(client));
  }

  @Test
  public void aCompressedReplyMustBeOneWholeStream() throws Exception {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream gzip = new GZIPOutputStream(bytes)) {
      gzip.write("{id=1};".getBytes(ISO_8859_1));
    }
    String whole = bytes.toString(ISO_8859_1);
    rig.http = HttpOptions.DEFAULT.withCompression();

    assertEquals(rows("{id=1}"), selectIds(answeringInGzip(whole)));
    assertEquals(List.of(), selectIds(answeringInGzip("")));
    assertFails(
        TRANSPORT,
        "broke",
        () -> selectIds(answeringInGzip(whole.substring(0, whole.length() - 4))));
  }

  @Test
  public void theTokenCanBeLabelledBearer() throws Exception {
    rig.token = () -> Optional.of("t0ken");
    rig.http = HttpOptions.DEFAULT.withBearer();
    ScriptedServer front = rig.server(exchange -> exchange.reply(200, "{value={}}"));

    describe(rig.client(front.address()));
    writeInTransaction(
        rig.client(rig.emulator(YtEmulator.builder().withToken("t0ken")).address()), 0);

    assertEquals("Bearer t0ken", front.received.get(0).headers.get("Authorization"));
  }

  @Test
  public void theUserIsFoundBehindAFrontThatPassesOnlyTheApi() throws Exception {
    YtClient client =
        rig.client(
            exchange ->
                exchange.reply(
                    exchange.target.equals("/api/v4/get_current_user") ? 200 : 404,
                    "{user=robot}"));

    assertEquals("robot", client.administration().currentUser());
  }

  private YtClient answeringInGzip(String body) throws IOException {
    return rig.client(
        exchange ->
            exchange.reply(
                200,
                exchange.headers.get("Accept-Encoding").equals("gzip") ? body : "?",
                "Content-Encoding: gzip"));
  }
}

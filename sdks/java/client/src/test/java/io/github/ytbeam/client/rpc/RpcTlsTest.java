package io.github.ytbeam.client.rpc;

import static io.github.ytbeam.client.http.ClientRig.assertFails;
import static io.github.ytbeam.client.http.ClientRig.idsBelow;
import static io.github.ytbeam.client.http.ClientRig.rows;
import static io.github.ytbeam.client.http.ClientRig.selectIds;
import static io.github.ytbeam.client.http.ClientRig.storedIds;
import static io.github.ytbeam.client.http.ClientRig.write;
import static io.github.ytbeam.client.http.ClientRig.writeLargeRow;
import static io.github.ytbeam.protocol.error.ErrorClass.TRANSPORT;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.empty;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import com.google.common.collect.Lists;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.client.http.TlsFixture;
import io.github.ytbeam.emulator.YtEmulator;
import io.github.ytbeam.protocol.error.ErrorCode;
import io.github.ytbeam.protocol.error.YtException;
import java.util.List;
import org.junit.Test;

public class RpcTlsTest extends TlsFixture {
  @Test
  public void writesThroughDiscoveredProxies() throws Exception {
    YtEmulator emulator = rig.emulator(YtEmulator.builder().withTls(loopback.context()));
    rig.trusted = List.of(loopback.certificate());
    YtClient client = rig.client(emulator.address(), RpcConfig.DEFAULT);
    write(client, 0);
    writeLargeRow(client);

    assertEquals(rows("{id=0};{id=1}"), selectIds(client));
  }

  @Test
  public void anUntrustedCertificateGetsNoRequest() {
    rig.trusted = List.of(otherHost.certificate());
    assertRefused(
        rig.emulator(YtEmulator.builder().withTls(loopback.context())), "TLS with the RPC proxy");
  }

  @Test
  public void aCertificateForAnotherHostGetsNoRequest() {
    rig.trusted = List.of(otherHost.certificate());
    assertRefused(
        rig.emulator(YtEmulator.builder().withTls(otherHost.context())), "127.0.0.1 found");
  }

  @Test
  public void withAnHttpsAddressClearTextMustBeAllowedByName() throws Exception {
    YtEmulator plain = rig.emulator(YtEmulator.builder());
    assertRefused(plain, "the option unencrypted_rpc");

    write(rig.client(asHttps(plain), proxiesOf(plain).allowingClearText()), 0);
    assertEquals(idsBelow(1), storedIds(plain));
  }

  private void assertRefused(YtEmulator emulator, String cause) {
    YtException failure =
        assertFails(
            TRANSPORT, cause, () -> write(rig.client(asHttps(emulator), proxiesOf(emulator)), 0));
    assertTrue(failure.error().contains(ErrorCode.SSL_ERROR));
    assertThat(emulator.requests(), empty());
  }

  private static String asHttps(YtEmulator emulator) {
    return emulator.address().replace("http:", "https:");
  }

  private static RpcConfig proxiesOf(YtEmulator emulator) {
    return RpcConfig.DEFAULT.withProxies(
        Lists.transform(emulator.rpcProxyAddresses(), RpcConfig::parseProxy));
  }
}

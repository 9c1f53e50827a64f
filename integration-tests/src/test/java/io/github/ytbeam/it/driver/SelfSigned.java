package io.github.ytbeam.it.driver;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.Assert.assertEquals;

import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.Base64;
import java.util.List;
import javax.net.ssl.SSLContext;
import org.apache.hc.core5.ssl.SSLContexts;

/** A key for 127.0.0.1, and a PEM file with its certificate. */
record SelfSigned(SSLContext context, Path certificate) {
  private static final String PASSWORD = "changeit";

  static SelfSigned create(Path folder, String name) throws Exception {
    Path file = folder.resolve(name + ".p12");
    ProcessBuilder keytool =
        new ProcessBuilder(Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
    keytool
        .command()
        .addAll(List.of("-genkeypair -keyalg EC -alias key -ext san=ip:127.0.0.1".split(" ")));
    keytool
        .command()
        .addAll(
            List.of("-dname", "CN=" + name, "-keystore", file.toString(), "-storepass", PASSWORD));
    Process process = keytool.redirectErrorStream(true).start();
    assertEquals(new String(process.getInputStream().readAllBytes(), UTF_8), 0, process.waitFor());

    KeyStore store = KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray());
    String encoded =
        Base64.getMimeEncoder().encodeToString(store.getCertificate("key").getEncoded());
    return new SelfSigned(
        SSLContexts.custom().loadKeyMaterial(store, PASSWORD.toCharArray()).build(),
        Files.writeString(
            folder.resolve(name + ".pem"),
            "-----BEGIN CERTIFICATE-----\n" + encoded + "\n-----END CERTIFICATE-----\n"));
  }
}

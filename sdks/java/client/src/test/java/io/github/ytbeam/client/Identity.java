package io.github.ytbeam.client;

import static org.junit.Assert.assertEquals;

import com.google.common.base.Splitter;
import java.io.File;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.SSLContext;
import org.apache.hc.core5.ssl.SSLContexts;
import org.junit.rules.TemporaryFolder;

/** A server's key and its certificate. */
public record Identity(SSLContext context, Certificate certificate) {
  private static final String PASSWORD = "password";

  public static Identity selfSigned(TemporaryFolder folder, String name) throws Exception {
    File store = new File(folder.newFolder(), "keys.p12");
    List<String> command =
        new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/keytool"));
    command.addAll(
        Splitter.on(' ')
            .splitToList(
                "-genkeypair -alias key -keyalg EC -dname CN=test -storepass " + PASSWORD));
    command.addAll(List.of("-ext", "san=" + name, "-keystore", store.getPath()));
    assertEquals(0, new ProcessBuilder(command).start().waitFor());
    KeyStore keys = KeyStore.getInstance(store, PASSWORD.toCharArray());
    return new Identity(
        SSLContexts.custom().loadKeyMaterial(keys, PASSWORD.toCharArray()).build(),
        keys.getCertificate("key"));
  }
}

package io.github.ytbeam.client;

import com.google.common.collect.Comparators;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.time.Duration;
import java.util.List;
import javax.net.ssl.SSLContext;
import org.apache.hc.core5.ssl.SSLContexts;
import org.jspecify.annotations.Nullable;

/**
 * How to reach one cluster.
 *
 * @param proxyRole the role of the proxies that take rows, or null for the cluster's default
 * @param trustedCertificates the authorities to trust, or none for the JVM's own
 * @param requestTimeout the deadline of a whole call
 */
public record ClientConfig(
    ProxyAddress address,
    TokenSource token,
    boolean discoverProxies,
    @Nullable String proxyRole,
    HttpOptions http,
    List<Certificate> trustedCertificates,
    Duration connectTimeout,
    Duration requestTimeout) {
  private static final Duration MAX_METADATA_TIMEOUT = Duration.ofSeconds(20);

  /** Returns the deadline of a call that carries no rows and waits for none. */
  public Duration metadataTimeout() {
    return Comparators.min(requestTimeout, MAX_METADATA_TIMEOUT);
  }

  /** Returns a context that trusts the right authorities. */
  public SSLContext tlsContext() {
    if (trustedCertificates.isEmpty()) {
      return SSLContexts.createSystemDefault();
    }
    try {
      KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
      store.load(null, null);
      for (Certificate certificate : trustedCertificates) {
        store.setCertificateEntry("trusted-" + store.size(), certificate);
      }
      return SSLContexts.custom().loadTrustMaterial(store, null).build();
    } catch (GeneralSecurityException | IOException e) {
      throw new IllegalArgumentException("Cannot use the trusted certificates", e);
    }
  }
}

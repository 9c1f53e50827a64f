package io.github.ytbeam.client;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * The options that only HTTP has.
 *
 * @param network the network whose addresses the cluster is asked for, or null for its default
 * @param compresses whether rows travel in gzip, in both directions
 * @param usesBearer whether the token is labelled {@code Bearer}, and not {@code OAuth}
 */
public record HttpOptions(@Nullable String network, boolean compresses, boolean usesBearer)
    implements Serializable {
  public static final HttpOptions DEFAULT = new HttpOptions(null, false, false);

  public HttpOptions withNetwork(String name) {
    return new HttpOptions(name, compresses, usesBearer);
  }

  public HttpOptions withCompression() {
    return new HttpOptions(network, true, usesBearer);
  }

  public HttpOptions withBearer() {
    return new HttpOptions(network, compresses, true);
  }
}

package io.github.ytbeam.source;

import io.github.ytbeam.connection.Cluster;
import io.github.ytbeam.retry.RetryPolicy;
import java.io.Serializable;

/** A table to read, and how patiently. */
public record Source(Cluster cluster, String path, RetryPolicy retries) implements Serializable {
  /** Tells this source from another that a restored job may be given. A stored format. */
  public String identity() {
    return cluster.address().authority() + ":" + path;
  }

  Source withRetries(RetryPolicy policy) {
    return new Source(cluster, path, policy);
  }
}

package io.github.ytbeam.sorted.read;

import io.github.ytbeam.connection.Cluster;
import io.github.ytbeam.retry.RetryPolicy;
import java.io.Serializable;

/** A table to read, and how patiently. */
public record Source(Cluster cluster, String path, RetryPolicy retries) implements Serializable {
  Source withRetries(RetryPolicy policy) {
    return new Source(cluster, path, policy);
  }
}

package io.github.ytbeam.source;

import static com.google.common.base.Preconditions.checkArgument;

import io.github.ytbeam.Settings;
import io.github.ytbeam.YtReadTransform;
import io.github.ytbeam.connection.Cluster;
import io.github.ytbeam.protocol.path.RichPath;
import io.github.ytbeam.retry.RetryPolicy;
import java.io.Serializable;
import org.apache.beam.sdk.annotations.Internal;
import org.apache.beam.sdk.options.PipelineOptions;
import org.jspecify.annotations.Nullable;

/** A table or directory to read, with its cluster and the retry policy for calls about it. */
@Internal
public record Source(Cluster cluster, String path, RetryPolicy retries) implements Serializable {
  public static Source of(
      YtReadTransform<?, ?, ?> read,
      @Nullable RichPath table,
      PipelineOptions pipeline,
      boolean bounded) {
    checkArgument(table != null, "Name the table with from()");
    Settings settings = Settings.of(read);
    return new Source(
        settings.clusters(pipeline).resolve(table.cluster()),
        table.path(),
        settings.retryPolicy(bounded));
  }

  /** Returns the text by which a restored job notices a changed source. It is a stored format. */
  public String identity() {
    return cluster.address().authority() + ":" + path;
  }

  public Source withRetries(RetryPolicy policy) {
    return new Source(cluster, path, policy);
  }
}

package io.github.ytbeam.source;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Stopwatch;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.connection.Freshness;
import io.github.ytbeam.connection.RefCountedCache.Lease;
import io.github.ytbeam.metrics.MetricCatalog;
import io.github.ytbeam.metrics.StageMetrics;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.retry.RetryLoop;
import java.io.IOException;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import org.apache.beam.sdk.annotations.Internal;
import org.apache.beam.sdk.metrics.Lineage;
import org.joda.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A client for one table or directory that is being read, which retries its calls. Thread-safe.
 *
 * @param <D> the description of that node, which is fetched from the master and cached
 */
@Internal
public abstract class SourceClient<D> implements AutoCloseable {
  private static final Duration DESCRIPTION_LIFE = Duration.standardMinutes(1);

  /** A call that does not retry by itself. {@link #ask} repeats it on {@link YtException}. */
  public interface Request<T> {
    T send(YtClient client) throws IOException, InterruptedException;
  }

  private final Source source;
  private final StageMetrics metrics;
  private final Lease<YtClient> client;
  private final Lease<SharedDescription> shared;
  private @Nullable D description;
  private long describedAt;

  protected SourceClient(Source source, StageMetrics metrics) {
    this.source = source;
    this.metrics = metrics;
    this.client = source.cluster().client();
    this.shared = SharedDescription.lease(source, getClass());
  }

  /** Notes the thread that may update metrics. A step calls this before it uses the client. */
  public void startBundle() {
    metrics.startBundle();
  }

  public String path() {
    return source.path();
  }

  public <T> T ask(Request<T> request) throws IOException, InterruptedException {
    return ask("read " + path(), request);
  }

  /** Sends a request with retries. Messages name it by {@code action}, as in "Cannot ...". */
  public <T> T ask(String action, Request<T> request) throws IOException, InterruptedException {
    return new RetryLoop(source.retries(), metrics).run(action, () -> request.send(client.get()));
  }

  /** Sends a request for rows with retries, and reports its latency and the lineage. */
  public <T> List<T> fetch(Request<List<T>> request) throws IOException, InterruptedException {
    return ask(
        yt -> {
          Stopwatch watch = Stopwatch.createStarted();
          List<T> rows = request.send(yt);
          long millis = watch.elapsed(TimeUnit.MILLISECONDS);
          metrics.update(
              () -> {
                MetricCatalog.READ_LATENCY_MS.update(millis);
                Lineage.getSources()
                    .add("ytsaurus", List.of(source.cluster().address().authority(), path()));
              });
          return rows;
        });
  }

  /** Counts rows as read. A fetch does not, since rows that a split takes are fetched again. */
  public void countRows(long rows) {
    metrics.count(MetricCatalog.ROWS_READ, rows);
  }

  /** Fetches the node's description from the master. The caller retries. */
  protected abstract D fetchDescription(YtClient yt, Freshness freshness)
      throws YtException, InterruptedException;

  /** Returns whether a node cannot be read until an operator mounts it. */
  protected abstract boolean isUnmounted(D node);

  /** Returns the node as it was at most a minute ago. */
  public D describe() throws IOException, InterruptedException {
    return describe(DESCRIPTION_LIFE);
  }

  public synchronized D describe(Duration maxAge) throws IOException, InterruptedException {
    if (description == null
        || System.nanoTime() - describedAt >= TimeUnit.MILLISECONDS.toNanos(maxAge.getMillis())) {
      description = ask(yt -> refreshed(yt, java.time.Duration.ofMillis(maxAge.getMillis())));
    }
    return description;
  }

  /** Returns the latest description, without asking. There must have been one. */
  protected synchronized D described() {
    return requireNonNull(description);
  }

  @Override
  public void close() {
    shared.close();
    client.close();
  }

  /** Asks the master itself only if there is no description yet, or its cache shows a change. */
  private D refreshed(YtClient yt, java.time.Duration maxAge)
      throws YtException, InterruptedException {
    D known = description;
    if (known != null && !maxAge.isZero()) {
      OptionalLong confirmedAsOf =
          shared.get().confirm(known, maxAge, freshness -> fetchDescription(yt, freshness));
      if (confirmedAsOf.isPresent()) {
        describedAt = confirmedAsOf.getAsLong();
        return known;
      }
    }
    D current = fetchDescription(yt, Freshness.CURRENT);
    describedAt = System.nanoTime();
    return current;
  }
}

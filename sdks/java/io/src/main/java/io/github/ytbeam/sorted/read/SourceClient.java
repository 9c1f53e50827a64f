package io.github.ytbeam.sorted.read;

import com.google.common.base.Stopwatch;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.connection.Shared;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.retry.RetryLoop;
import io.github.ytbeam.retry.StageMetrics;
import io.github.ytbeam.sorted.table.SortedTable;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.beam.sdk.metrics.Counter;
import org.apache.beam.sdk.metrics.Distribution;
import org.apache.beam.sdk.metrics.Lineage;
import org.apache.beam.sdk.metrics.Metrics;
import org.jspecify.annotations.Nullable;

/** Calls about one table that is being read, with retries. Thread-safe. */
final class SourceClient implements AutoCloseable {
  private static final Counter ROWS_READ = Metrics.counter(StageMetrics.NAMESPACE, "rows_read");
  private static final Distribution LATENCY =
      Metrics.distribution(StageMetrics.NAMESPACE, "read_latency_ms");
  private static final long DESCRIPTION_LIFE_NANOS = TimeUnit.MINUTES.toNanos(1);

  /** One try. It is retried if it throws {@link YtException}. */
  interface Request<T> {
    T send(YtClient client) throws IOException, InterruptedException;
  }

  private final Source source;
  private final StageMetrics metrics;
  private final Shared.Lease<YtClient> client;
  private @Nullable SortedTable description;
  private long describedAt;

  SourceClient(Source source, StageMetrics metrics) {
    this.source = source;
    this.metrics = metrics;
    this.client = source.cluster().client();
  }

  String path() {
    return source.path();
  }

  <T> T ask(Request<T> request) throws IOException, InterruptedException {
    return new RetryLoop(source.retries(), metrics)
        .run("read " + path(), () -> request.send(client.get()));
  }

  /** Like {@link #ask}, for rows, and reports the latency and the lineage. */
  <T> List<T> fetch(Request<List<T>> request) throws IOException, InterruptedException {
    return ask(
        yt -> {
          Stopwatch watch = Stopwatch.createStarted();
          List<T> rows = request.send(yt);
          long millis = watch.elapsed(TimeUnit.MILLISECONDS);
          metrics.update(
              () -> {
                LATENCY.update(millis);
                Lineage.getSources()
                    .add("ytsaurus", List.of(source.cluster().address().authority(), path()));
              });
          return rows;
        });
  }

  /** Counts rows that were used. A page that a split takes away is fetched again elsewhere. */
  void countRows(long rows) {
    metrics.update(() -> ROWS_READ.inc(rows));
  }

  /** Returns the table as it was at most a minute ago. */
  synchronized SortedTable describe() throws IOException, InterruptedException {
    if (description == null || System.nanoTime() - describedAt > DESCRIPTION_LIFE_NANOS) {
      description = ask(yt -> SortedTable.fetch(yt, path()));
      describedAt = System.nanoTime();
    }
    return description;
  }

  @Override
  public void close() {
    client.close();
  }
}

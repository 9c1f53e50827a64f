package io.github.ytbeam.metrics;

import com.google.common.base.Ascii;
import io.github.ytbeam.protocol.error.ErrorClass;
import org.apache.beam.sdk.annotations.Internal;
import org.apache.beam.sdk.metrics.Counter;
import org.apache.beam.sdk.metrics.Distribution;
import org.apache.beam.sdk.metrics.Gauge;
import org.apache.beam.sdk.metrics.Metrics;
import org.apache.beam.sdk.metrics.StringSet;

/** Every metric that the connectors report. The manual's page on metrics says what each means. */
@Internal
public final class MetricCatalog {
  private static final String NAMESPACE = "ytbeam";

  // The sinks.
  public static final Counter ROWS_WRITTEN = counter("rows_written");
  public static final Counter BYTES_WRITTEN = counter("bytes_written");
  public static final Counter BATCHES_WRITTEN = counter("batches_written");
  public static final Counter TABLES_WRITTEN = counter("tables_written");
  public static final Counter ROWS_STAGED = counter("rows_staged");
  public static final Counter ROWS_REJECTED = counter("rows_rejected");
  public static final Counter ROWS_IGNORED = counter("rows_ignored");
  public static final Counter ROWS_STALE = counter("rows_stale");
  public static final Counter ROWS_STALE_AGAINST_TABLE = counter("rows_stale_against_table");
  public static final Counter ROWS_STALE_IN_BATCH = counter("rows_stale_in_batch");
  public static final Gauge NEWEST_CHANGE_AGE_MS = gauge("newest_change_age_ms");
  public static final Counter ROWS_LOST = counter("rows_lost");
  public static final Counter BATCHES_LOST = counter("batches_lost");
  public static final Counter BATCHES_FILTERED = counter("batches_filtered");
  public static final Gauge PENDING_ROWS = gauge("pending_rows");
  public static final Gauge PENDING_TABLES = gauge("pending_tables");
  public static final Gauge OLDEST_PENDING_AGE_MS = gauge("oldest_pending_age_ms");
  public static final Distribution COMMIT_LATENCY_MS =
      Metrics.distribution(NAMESPACE, "commit_latency_ms");

  // A counter, since in a gauge a healthy worker's latest value would hide another's.
  public static final Counter BUNDLES_WITH_FAILED_SHARDS = counter("bundles_with_failed_shards");

  // The readers.
  public static final Counter ROWS_READ = counter("rows_read");
  public static final Distribution READ_LATENCY_MS =
      Metrics.distribution(NAMESPACE, "read_latency_ms");
  public static final Counter ROWS_ABSENT = counter("rows_absent");
  public static final Counter CACHE_HITS = counter("cache_hits");
  public static final Counter PARTITION_CYCLES = counter("partition_cycles");
  public static final Counter ROWS_RESTAMPED = counter("rows_restamped");
  public static final Counter ROWS_TRIMMED = counter("rows_trimmed");
  public static final Counter ROWS_SKIPPED = counter("rows_skipped");
  public static final Counter TABLES_FOUND = counter("tables_found");
  public static final Counter TABLES_SKIPPED = counter("tables_skipped");

  // Every stage that retries.
  public static final Gauge LATEST_ERROR_CODE = gauge("latest_error_code");
  public static final Gauge LATEST_ERROR_AGE_MS = gauge("latest_error_age_ms");
  public static final StringSet ERRORS = Metrics.stringSet(NAMESPACE, "errors");

  private MetricCatalog() {}

  public static Counter retries(ErrorClass cause) {
    return counter("retries_" + Ascii.toLowerCase(cause.name()));
  }

  public static Gauge backlogRows(int tablet) {
    return gauge("backlog_rows_" + tablet);
  }

  private static Counter counter(String name) {
    return Metrics.counter(NAMESPACE, name);
  }

  private static Gauge gauge(String name) {
    return Metrics.gauge(NAMESPACE, name);
  }
}

package io.github.ytbeam.dynamic.write;

import io.github.ytbeam.batch.TableRef;
import io.github.ytbeam.dynamic.version.VersionGate;
import io.github.ytbeam.metrics.MetricCatalog;
import io.github.ytbeam.metrics.StageMetrics;
import io.github.ytbeam.protocol.error.YtError;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import org.apache.beam.sdk.annotations.Internal;
import org.apache.beam.sdk.metrics.Lineage;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Adds what a write does to its metrics, lineage and log. */
@Internal
public final class WriteMetrics extends StageMetrics {
  private static final Logger LOG = LoggerFactory.getLogger(WriteMetrics.class);

  private final WriteSpec spec;
  private Set<TableRef> tablesInLineage = Set.of();

  public WriteMetrics(WriteSpec spec) {
    this.spec = spec;
  }

  public void committed(Duration latency) {
    update(() -> MetricCatalog.COMMIT_LATENCY_MS.update(latency.toMillis()));
  }

  public void written(Set<TableRef> tables, int rows, long bytes) {
    update(
        () -> {
          MetricCatalog.ROWS_WRITTEN.inc(rows);
          MetricCatalog.BYTES_WRITTEN.inc(bytes);
          MetricCatalog.BATCHES_WRITTEN.inc();
          if (!tables.equals(tablesInLineage)) {
            tablesInLineage = tables;
            String cluster = spec.target().cluster().address().authority();
            tables.forEach(
                table ->
                    Lineage.getSinks()
                        .add("ytsaurus", List.of(cluster, spec.target().pathOf(table))));
          }
        });
  }

  /** Reports a committed batch of a write with versions, whose newest change may tell its time. */
  public void versioned(VersionGate.Decision decision, OptionalLong newestMillis) {
    count(MetricCatalog.ROWS_STALE_AGAINST_TABLE, decision.staleAgainstTable());
    count(
        MetricCatalog.ROWS_STALE_IN_BATCH, decision.stale().size() - decision.staleAgainstTable());
    newestMillis.ifPresent(this::committedChangeOf);
  }

  public void pending(long rows, long oldestAgeMillis) {
    update(
        () -> {
          MetricCatalog.PENDING_ROWS.set(rows);
          MetricCatalog.OLDEST_PENDING_AGE_MS.set(oldestAgeMillis);
        });
  }

  public void lost(int rows, YtError error) {
    LOG.error("Lost a batch of {} rows for {}, with no retry: {}", rows, spec.target(), error);
    failed(error);
    count(MetricCatalog.ROWS_LOST, rows);
    count(MetricCatalog.BATCHES_LOST, 1);
  }
}

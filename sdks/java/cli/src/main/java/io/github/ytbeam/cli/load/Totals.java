package io.github.ytbeam.cli.load;

import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.metrics.MetricNameFilter;
import org.apache.beam.sdk.metrics.MetricResult;
import org.apache.beam.sdk.metrics.MetricsFilter;

/**
 * What became of a file's lines.
 *
 * @param lost the rows of batches that failed under the guarantee {@code NONE}
 */
public record Totals(long written, long rejected, long stale, long lost) {
  static final Totals ZERO = new Totals(0, 0, 0, 0);

  /** Adds the sink's counters in a finished job. */
  Totals plus(PipelineResult job) {
    return new Totals(
        written + counter(job, "rows_written"),
        rejected + counter(job, "rows_rejected"),
        stale + counter(job, "rows_stale"),
        lost + counter(job, "rows_lost"));
  }

  /** An input without one good line is a mistake, even if its lines could be set aside. */
  public void checkSomeLineWasGood() {
    if (rejected > 0 && written + stale == 0) {
      throw new LoadException("Every line was rejected; the file of --deadLetters says why");
    }
  }

  @Override
  public String toString() {
    return written
        + (written == 1 ? " row" : " rows")
        + " written, "
        + rejected
        + " rejected"
        + (stale == 0 ? "" : ", " + stale + " stale")
        + (lost == 0 ? "" : ", " + lost + " lost");
  }

  private static long counter(PipelineResult job, String name) {
    MetricsFilter filter =
        MetricsFilter.builder().addNameFilter(MetricNameFilter.named("ytbeam", name)).build();
    long sum = 0;
    for (MetricResult<Long> step : job.metrics().queryMetrics(filter).getCounters()) {
      // DirectRunner's attempted values can lag behind a finished job, and Flink has no others.
      sum += step.hasCommitted() ? step.getCommitted() : step.getAttempted();
    }
    return sum;
  }
}

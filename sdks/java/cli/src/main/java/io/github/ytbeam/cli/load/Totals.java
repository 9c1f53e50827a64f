package io.github.ytbeam.cli.load;

import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.metrics.Counter;
import org.apache.beam.sdk.metrics.MetricNameFilter;
import org.apache.beam.sdk.metrics.MetricResult;
import org.apache.beam.sdk.metrics.Metrics;
import org.apache.beam.sdk.metrics.MetricsFilter;

/**
 * What became of a file's lines.
 *
 * @param lost the rows of batches that failed under the guarantee {@code NONE}
 * @param merged the lines whose effect is part of the row of another line with their key
 * @param refusedMerges the keys whose merged row was refused
 */
public record Totals(
    long written, long rejected, long stale, long lost, long merged, long refusedMerges) {
  static final Totals ZERO = new Totals(0, 0, 0, 0, 0, 0);
  static final Counter LINES_MERGED = Metrics.counter("ytbeam", "lines_merged");
  static final Counter MERGES_REFUSED = Metrics.counter("ytbeam", "merges_refused");
  static final Counter MERGED_LINES_REFUSED = Metrics.counter("ytbeam", "merged_lines_refused");

  /** Adds the sink's counters in a finished job. */
  Totals plus(PipelineResult job) {
    long refusedLines = counter(job, MERGED_LINES_REFUSED.getName().getName());
    return new Totals(
        written + counter(job, "rows_written"),
        rejected + counter(job, "rows_rejected") + refusedLines,
        stale + counter(job, "rows_stale"),
        lost + counter(job, "rows_lost"),
        merged + counter(job, LINES_MERGED.getName().getName()) - refusedLines,
        refusedMerges + counter(job, MERGES_REFUSED.getName().getName()));
  }

  /** Fails if a refused row stood for several lines, of which some may have been good. */
  public void checkNoLineWasHidden() {
    if (refusedMerges > 0) {
      throw new LoadException(
          "For "
              + refusedMerges
              + " of the keys, the row that several lines made together was refused, so good lines"
              + " among them are not written either. The file of --deadLetters has those rows;"
              + " correct their keys' lines, and load only these again");
    }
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
        + (merged == 0 ? "" : ", " + merged + " merged into other lines of their keys")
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

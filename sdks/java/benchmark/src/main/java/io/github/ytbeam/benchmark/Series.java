package io.github.ytbeam.benchmark;

import com.google.common.math.Quantiles;
import java.time.Duration;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntToDoubleFunction;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/** The measured runs of one contender. Its figures are medians. */
record Series(Contender contender, List<Run> runs) {
  record Run(Meter.Reading reading, double tabletsPerTransaction) {}

  double rowsPerSecond() {
    return median(this::rateOf);
  }

  /** Returns the median ratio of this contender's rate to another's in the same round. */
  double ratioTo(Series other) {
    return median(
        runs.size(), round -> rateOf(runs.get(round)) / other.rateOf(other.runs.get(round)));
  }

  double cpuMicrosPerRow(int round) {
    return runs.get(round).reading().cpu().toNanos() / 1e3 / contender.rows();
  }

  static double median(int rounds, IntToDoubleFunction ofRound) {
    return Quantiles.median().compute(IntStream.range(0, rounds).mapToDouble(ofRound).toArray());
  }

  /** Returns the fastest run less the slowest, as a part of the median. */
  double spread() {
    DoubleSummaryStatistics rates = runs.stream().mapToDouble(this::rateOf).summaryStatistics();
    return (rates.getMax() - rates.getMin()) / rowsPerSecond();
  }

  double microsPerRow(Function<Meter.Reading, Duration> cpu) {
    return median(run -> cpu.apply(run.reading()).toNanos() / 1e3 / contender.rows());
  }

  long peakHeapBytes() {
    return runs.stream().mapToLong(run -> run.reading().peakHeapBytes()).max().orElse(0);
  }

  double tabletsPerTransaction() {
    return median(Run::tabletsPerTransaction);
  }

  private double rateOf(Run run) {
    return contender.rows() * 1e9 / run.reading().time().toNanos();
  }

  private double median(ToDoubleFunction<Run> figure) {
    return median(runs.size(), round -> figure.applyAsDouble(runs.get(round)));
  }
}

package io.github.ytbeam.benchmark;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import io.github.ytbeam.YtTransport;
import java.util.Map;
import java.util.OptionalDouble;

/** The writers' results under one set of conditions, all from the same rounds. */
record Comparison(Map<Contender.Kind, Series> results) {
  Series of(Contender.Kind kind) {
    return requireNonNull(results.get(kind), kind.name());
  }

  Series ours() {
    return of(Contender.Kind.AT_LEAST_ONCE);
  }

  /** Returns the baseline with the size of bundle that suits it best. */
  Series tunedBaseline() {
    return results.values().stream()
        .filter(series -> series.contender().kind().isBaseline())
        .max(comparing(Series::rowsPerSecond))
        .orElseThrow();
  }

  double toTunedBaseline() {
    return ours().ratioTo(tunedBaseline());
  }

  double exactlyOnceToOurs() {
    return of(Contender.Kind.EXACTLY_ONCE).ratioTo(ours());
  }

  /**
   * Returns the CPU that the baseline adds to that of the pipeline without a sink, to what we add.
   */
  double baselinesCpuToOurs() {
    return Series.median(
        ours().runs().size(), round -> addedCpu(tunedBaseline(), round) / addedCpu(ours(), round));
  }

  /**
   * Returns the µs that a sink adds for each row, or nothing if the limit has not run on its rows.
   */
  OptionalDouble addedCpu(Series sink) {
    Series limit = results.get(Contender.Kind.LIMIT);
    return limit == null || limit.contender().rows() != sink.contender().rows()
        ? OptionalDouble.empty()
        : OptionalDouble.of(Series.median(sink.runs().size(), round -> addedCpu(sink, round)));
  }

  String conditions() {
    Contender ours = ours().contender();
    return ours.scenario() + (ours.transport() == YtTransport.HTTP ? "" : ", " + ours.transport());
  }

  private double addedCpu(Series sink, int round) {
    return sink.cpuMicrosPerRow(round) - of(Contender.Kind.LIMIT).cpuMicrosPerRow(round);
  }
}

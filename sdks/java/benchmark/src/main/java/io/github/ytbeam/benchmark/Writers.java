package io.github.ytbeam.benchmark;

import static io.github.ytbeam.benchmark.Contender.Kind.AT_LEAST_ONCE;
import static io.github.ytbeam.benchmark.Contender.Kind.BASELINE;
import static io.github.ytbeam.benchmark.Contender.Kind.BASELINE_LARGE;
import static io.github.ytbeam.benchmark.Contender.Kind.BASELINE_SMALL;
import static io.github.ytbeam.benchmark.Contender.Kind.EXACTLY_ONCE;
import static io.github.ytbeam.benchmark.Contender.Kind.LIMIT;
import static io.github.ytbeam.benchmark.Contender.Kind.VERSIONED_OVERWRITES;
import static io.github.ytbeam.benchmark.Contender.Kind.VERSIONED_UPDATES;
import static io.github.ytbeam.benchmark.Scenario.BATCH;
import static io.github.ytbeam.benchmark.Scenario.STREAM;
import static java.util.Comparator.comparing;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.github.ytbeam.YtTransport;
import java.io.IOException;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Runs the sorted sink against the baseline, and works out the ratios.
 *
 * @param scale multiplies the rows of every run
 */
record Writers(Arena arena, Report report, double scale, int rounds) {
  private static final long ROWS = 1_000_000;
  private static final long VERSIONED_ROWS = 200_000;
  private static final int STALL_SAMPLES = 7;

  /** Measures the conditions of the headline ratios. With {@code full}, all writers run in each. */
  void headlines(boolean full) throws IOException, InterruptedException {
    // Streams come first. They have many more blocks and requests, so they warm that code up
    // sooner.
    Comparison stream = compare(STREAM, YtTransport.HTTP, full, EXACTLY_ONCE, BASELINE);
    Comparison hot = compare(STREAM.withSkew(), YtTransport.HTTP, full, EXACTLY_ONCE);
    Comparison batch = compare(BATCH, YtTransport.HTTP, full, LIMIT);
    Comparison large = compare(BATCH.withRowBytes(1000), YtTransport.HTTP, full);
    report.ratio("vs_baseline_tuned", batch.toTunedBaseline(), 1.0);
    report.ratio("hot_tablet", hot.toTunedBaseline(), 1.0);
    report.ratio("large_rows", large.toTunedBaseline(), 0.9);
    report.ratio("cpu_vs_baseline", batch.baselinesCpuToOurs(), 1.2);
    report.ratio("vs_limit", batch.ours().ratioTo(batch.of(LIMIT)), 0.45);
    report.ratio("vs_baseline_default", stream.ours().ratioTo(stream.of(BASELINE)), 8);
    report.ratio("exactly_once", stream.exactlyOnceToOurs(), 0.75);
    report.ratio("exactly_once_hot_tablet", hot.exactlyOnceToOurs(), 0.4);
  }

  void otherConditions() throws IOException, InterruptedException {
    for (Scenario scenario :
        List.of(
            BATCH.withLatency(100),
            BATCH.withLatency(100).withSkew(),
            BATCH.withTablets(1),
            BATCH.withTablets(256),
            STREAM.withLatency(0),
            STREAM.withTablets(1),
            STREAM.withTinyBundles())) {
      compare(scenario, YtTransport.HTTP, /* full= */ false);
    }
    for (Scenario scenario : List.of(STREAM.withRowBytes(1000), STREAM.withTablets(256))) {
      compare(scenario, YtTransport.HTTP, /* full= */ false, EXACTLY_ONCE);
    }
    compare(BATCH, YtTransport.RPC, /* full= */ false);
    compare(STREAM, YtTransport.RPC, /* full= */ false);
  }

  /** Measures writes with versions against the plain write of the same rows. */
  void versions() throws IOException, InterruptedException {
    long rows = Math.max(1, Math.round(VERSIONED_ROWS * scale));
    for (Scenario scenario : List.of(STREAM, BATCH)) {
      List<Contender> contenders =
          Stream.of(AT_LEAST_ONCE, VERSIONED_OVERWRITES, VERSIONED_UPDATES)
              .map(kind -> new Contender(kind, YtTransport.HTTP, scenario, rows))
              .toList();
      List<Series> results = List.copyOf(arena.alternate(contenders, rounds).values());
      report.add("Versions", results);
      Series plain = results.get(0);
      String conditions = " to plain writes, " + (scenario.streaming() ? "streaming" : "batch");
      report.furtherRatio(
          "Versioned overwrites" + conditions, results.get(1).ratioTo(plain), Double.NaN);
      report.furtherRatio(
          "Versioned partial updates" + conditions, results.get(2).ratioTo(plain), Double.NaN);
    }
    report.note(
        "The emulator keeps no rows and delays only commits, so the lookups of a write with"
            + " versions found nothing, and did not wait.");
  }

  /** Shows that time grows only with the rows, and the heap neither with them nor with a stall. */
  void growth() throws IOException, InterruptedException {
    for (Contender.Kind kind : List.of(AT_LEAST_ONCE, EXACTLY_ONCE)) {
      for (Scenario scenario : List.of(BATCH, STREAM)) {
        Contender usual = contender(kind, scenario, YtTransport.HTTP);
        Contender few = usual.withRows(usual.rows() / 2);
        List<Series> results =
            List.copyOf(arena.alternate(List.of(few, few.withRows(10 * few.rows())), 1).values());
        report.add("Ten times the rows", results);
        report.furtherRatio(
            "Ten times the rows, "
                + usual.name()
                + ", "
                + (scenario.streaming() ? "streaming" : "batch"),
            results.get(1).ratioTo(results.get(0)),
            10.0 / 11);
      }
      Contender stream = contender(kind, STREAM, YtTransport.HTTP);
      List<Long> heap = arena.heapWhileStalled(stream.withRows(3 * stream.rows()), STALL_SAMPLES);
      report.note(
          "Live heap every 5 s with one tablet stalled, "
              + stream.name()
              + ": "
              + Lists.transform(heap, bytes -> bytes >> 20)
              + " MB, which is "
              + (isFlat(heap) ? "flat." : "still growing."));
    }
  }

  /** Runs our sink, the baseline at its best and some others, or with {@code full} every writer. */
  private Comparison compare(
      Scenario scenario, YtTransport transport, boolean full, Contender.Kind... others)
      throws IOException, InterruptedException {
    Set<Contender.Kind> kinds = EnumSet.of(AT_LEAST_ONCE, others);
    kinds.addAll(contendingBaselines(scenario, transport));
    if (full) {
      kinds.addAll(List.of(LIMIT, EXACTLY_ONCE));
    }
    Collection<Series> results =
        arena
            .alternate(
                kinds.stream().map(kind -> contender(kind, scenario, transport)).toList(), rounds)
            .values();
    Comparison comparison =
        new Comparison(Maps.uniqueIndex(results, series -> series.contender().kind()));
    report.add(comparison);
    return comparison;
  }

  /** Returns the sizes of bundle with which the baseline may be at its best. */
  private List<Contender.Kind> contendingBaselines(Scenario scenario, YtTransport transport)
      throws IOException, InterruptedException {
    if (scenario.tinyBundles()) {
      return List.of(BASELINE);
    }
    // The baseline waits for each commit, so where those are slow, smaller bundles only make more.
    if (scenario.latencyMillis() > 0) {
      return List.of(BASELINE_LARGE);
    }
    List<Contender> sizes =
        Stream.of(BASELINE_LARGE, BASELINE_SMALL, BASELINE)
            .map(kind -> contender(kind, scenario, transport))
            .toList();
    Collection<Series> trials = arena.alternate(sizes, 1).values();
    // The largest is mostly the best, so no unlucky trial may drop it.
    return List.of(
        BASELINE_LARGE,
        Collections.max(trials, comparing(Series::rowsPerSecond)).contender().kind());
  }

  /** The slow ones get fewer rows, so that each run takes some seconds. */
  private Contender contender(Contender.Kind kind, Scenario scenario, YtTransport transport) {
    long rows = ROWS;
    if (scenario.tinyBundles()) {
      rows /= kind == BASELINE ? 10_000 : 10;
    } else if (scenario.rowBytes() > BATCH.rowBytes()) {
      rows /= 3;
    } else if (kind == BASELINE && scenario.streaming()) {
      rows /= 10;
    }
    return new Contender(kind, transport, scenario, Math.max(1, Math.round(rows * scale)));
  }

  /** Buffers fill at first, so only the second half of the samples counts. */
  private static boolean isFlat(List<Long> heap) {
    return heap.get(heap.size() - 1) <= 1.05 * heap.get(heap.size() / 2);
  }
}

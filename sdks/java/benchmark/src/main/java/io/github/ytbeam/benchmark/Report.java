package io.github.ytbeam.benchmark;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Iterables;
import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalDouble;
import java.util.stream.Stream;

/** The benchmark's results, as Markdown, JSON or a chart. */
public final class Report {
  /** Its value is not a number if a contender was skipped, nor its target if there is none. */
  private record Ratio(String name, double value, double target) {}

  private final ListMultimap<String, Series> heats = LinkedListMultimap.create();
  private final List<Comparison> comparisons = new ArrayList<>();
  private final List<Ratio> headlines = new ArrayList<>();
  private final List<Ratio> further = new ArrayList<>();
  private final List<String> notes = new ArrayList<>();

  Report() {}

  void add(String heat, Collection<Series> results) {
    heats.putAll(heat, results);
  }

  void add(Comparison comparison) {
    comparisons.add(comparison);
    add("Each writer", comparison.results().values());
  }

  void ratio(String key, double value, double target) {
    headlines.add(new Ratio(key, value, target));
  }

  void furtherRatio(String name, double value, double target) {
    further.add(new Ratio(name, value, target));
  }

  void note(String text) {
    notes.add(text);
  }

  public void print(PrintStream out) {
    out.println("| Ratio | Measured | Target | Met |\n|---|--:|--:|---|");
    for (Ratio ratio : Iterables.concat(headlines, further)) {
      boolean skipped = Double.isNaN(ratio.value());
      boolean aimless = Double.isNaN(ratio.target());
      out.printf(
          Locale.ROOT,
          "| %s | %s | %s | %s |%n",
          ratio.name(),
          skipped ? "skipped" : String.format(Locale.ROOT, "%.2f", ratio.value()),
          aimless ? "" : String.format(Locale.ROOT, "%.2f", ratio.target()),
          skipped || aimless ? "" : ratio.value() >= ratio.target() ? "yes" : "no");
    }
    printComparisons(out);
    heats.asMap().forEach((title, results) -> printHeat(title, results, out));
    notes.forEach(note -> out.printf("%n%s%n", note));
    out.printf(
        "%nJava %s, %d cores, a heap of %d MB, Flink parallelism %d. The server was an emulator on the same cores.%n",
        Runtime.version().feature(),
        Runtime.getRuntime().availableProcessors(),
        Runtime.getRuntime().maxMemory() >> 20,
        PipelineRun.PARALLELISM);
  }

  /** Returns the headline ratios by their keys. One that was skipped is null. */
  public String toJson() {
    ObjectNode json = JsonNodeFactory.instance.objectNode();
    headlines.forEach(
        ratio ->
            json.put(
                ratio.name(), Double.isNaN(ratio.value()) ? null : Double.valueOf(ratio.value())));
    return json.toPrettyString() + "\n";
  }

  public String toSvg() {
    Map<String, Collection<Series>> drawn = new LinkedHashMap<>();
    for (Comparison comparison : comparisons) {
      Series baseline = comparison.tunedBaseline();
      drawn.put(
          comparison.conditions(),
          Stream.of(
                  comparison.ours(),
                  baseline,
                  comparison.results().get(Contender.Kind.EXACTLY_ONCE))
              .filter(Objects::nonNull)
              .toList());
    }
    return Chart.of(drawn.isEmpty() ? heats.asMap() : drawn);
  }

  private void printComparisons(PrintStream out) {
    if (comparisons.isEmpty()) {
      return;
    }
    out.printf("%n### Writing%n%n");
    out.println(
        "| Conditions | ytbeam, rows/s | Baseline, rows/s | Ratio | Exactly once, rows/s | CPU added by ytbeam, µs/row | By the baseline |");
    out.println("|---|--:|--:|--:|--:|--:|--:|");
    for (Comparison each : comparisons) {
      Series once = each.results().get(Contender.Kind.EXACTLY_ONCE);

      out.printf(
          Locale.ROOT,
          "| %s | %,.0f | %,.0f | %,.2f | %s | %s | %s |%n",
          each.conditions(),
          each.ours().rowsPerSecond(),
          each.tunedBaseline().rowsPerSecond(),
          each.toTunedBaseline(),
          once == null ? "" : String.format(Locale.ROOT, "%,.0f", once.rowsPerSecond()),
          micros(each.addedCpu(each.ours())),
          micros(each.addedCpu(each.tunedBaseline())));
    }
  }

  private static String micros(OptionalDouble value) {
    return value.isPresent() ? String.format(Locale.ROOT, "%,.1f", value.getAsDouble()) : "";
  }

  private static void printHeat(String title, Collection<Series> results, PrintStream out) {
    out.printf("%n### %s%n%n", title);
    out.println(
        "| Conditions | Contender | Rows | Rows/s | Spread | CPU, µs/row | JIT, µs/row | Emulator, µs/row | Peak heap, MB | Tablets per transaction |");
    out.println("|---|---|--:|--:|--:|--:|--:|--:|--:|--:|");
    for (Series series : results) {
      out.printf(
          Locale.ROOT,
          "| %s | %s | %,d | %,.0f | %s | %.1f | %.1f | %.1f | %s | %.1f |%n",
          series.contender().scenario(),
          series.contender().name(),
          series.contender().rows(),
          series.rowsPerSecond(),
          series.runs().size() == 1 ? "" : Math.round(100 * series.spread()) + "%",
          series.microsPerRow(Meter.Reading::cpu),
          series.microsPerRow(Meter.Reading::jit),
          series.microsPerRow(Meter.Reading::serverCpu),
          series.peakHeapBytes() == 0 ? "" : series.peakHeapBytes() >> 20,
          series.tabletsPerTransaction());
    }
  }
}

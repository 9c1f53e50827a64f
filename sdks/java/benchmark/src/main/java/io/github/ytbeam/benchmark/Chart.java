package io.github.ytbeam.benchmark;

import com.google.common.collect.ImmutableSet;
import java.util.Collection;
import java.util.Locale;
import java.util.Map;

/** Draws rows per second as bars in SVG, ours in colour. */
final class Chart {
  private static final int LINE = 20;
  private static final int LABEL_WIDTH = 300;
  private static final int BAR_WIDTH = 320;
  private static final ImmutableSet<Contender.Kind> OURS =
      ImmutableSet.of(
          Contender.Kind.AT_LEAST_ONCE,
          Contender.Kind.EXACTLY_ONCE,
          Contender.Kind.OUR_CLIENT,
          Contender.Kind.SCAN,
          Contender.Kind.LOOKUP);

  private Chart() {}

  static String of(Map<String, Collection<Series>> heats) {
    double fastest =
        heats.values().stream()
            .flatMap(Collection::stream)
            .mapToDouble(Series::rowsPerSecond)
            .max()
            .orElse(1);
    StringBuilder body = new StringBuilder();
    int y = 0;
    for (Map.Entry<String, Collection<Series>> heat : heats.entrySet()) {
      y += LINE * 3 / 2;
      body.append("<text x='8' y='%s' font-weight='bold'>%s</text>\n".formatted(y, heat.getKey()));
      for (Series series : heat.getValue()) {
        y += LINE;
        body.append(bar(series, y, Math.round(BAR_WIDTH * series.rowsPerSecond() / fastest)));
      }
    }
    return """
        <svg xmlns='http://www.w3.org/2000/svg' width='%s' height='%s' font-family='sans-serif' font-size='12'>
        <title>Rows per second</title>
        <rect width='100%%' height='100%%' fill='white'/>
        %s</svg>
        """
        .formatted(LABEL_WIDTH + BAR_WIDTH + 110, y + LINE, body);
  }

  private static String bar(Series series, int y, long width) {
    Contender contender = series.contender();
    return String.format(
        Locale.ROOT,
        "<text x='%3$d' y='%1$d' text-anchor='end'><title>%2$s</title>%4$s</text>"
            + "<rect x='%5$d' y='%6$d' width='%7$d' height='14' fill='%8$s'/><text x='%9$d' y='%1$d'>%10$,.0f rows/s</text>\n",
        y,
        contender.scenario(),
        LABEL_WIDTH - 8,
        contender.name(),
        LABEL_WIDTH,
        y - 11,
        width,
        OURS.contains(contender.kind()) || RoundTrips.has(contender.kind()) ? "#1f6feb" : "#9aa4af",
        LABEL_WIDTH + width + 6,
        series.rowsPerSecond());
  }
}

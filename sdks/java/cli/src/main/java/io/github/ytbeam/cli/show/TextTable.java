package io.github.ytbeam.cli.show;

import java.util.ArrayList;
import java.util.List;

/** Text in aligned columns. */
public final class TextTable {
  private static final int MAX_WIDTH = 80;
  private static final int GAP = 2;

  private final List<List<String>> rows = new ArrayList<>();
  private final int[] widths;

  public TextTable(List<String> header) {
    widths = new int[header.size()];
    add(header);
  }

  public void add(List<?> values) {
    List<String> cells = values.stream().map(value -> shorten(value.toString())).toList();
    for (int i = 0; i < widths.length; i++) {
      widths[i] = Math.max(widths[i], width(cells.get(i)));
    }
    rows.add(cells);
  }

  @Override
  public String toString() {
    StringBuilder text = new StringBuilder();
    for (List<String> cells : rows) {
      int padding = GAP;
      for (int i = 0; i < widths.length; i++) {
        text.append(" ".repeat(padding)).append(cells.get(i));
        padding = widths[i] - width(cells.get(i)) + GAP;
      }
      text.append(System.lineSeparator());
    }
    return text.toString();
  }

  private static String shorten(String cell) {
    return width(cell) <= MAX_WIDTH
        ? cell
        : cell.substring(0, cell.offsetByCodePoints(0, MAX_WIDTH - 1)) + "…";
  }

  private static int width(String cell) {
    return cell.codePointCount(0, cell.length());
  }
}

package io.github.ytbeam.emulator.statictable;

import static io.github.ytbeam.emulator.error.Refusal.check;

import com.google.common.collect.Lists;
import io.github.ytbeam.emulator.error.Refusal;
import io.github.ytbeam.protocol.yson.Yson;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The rows that one item of a path's {@code ranges} selects: {@code from} up to before {@code to}.
 */
record RowRange(int from, int to) {
  private static final Yson ABOVE_ALL =
      Yson.entity().withAttributes(Map.of("type", Yson.of("max")));
  private static final Yson BELOW_ALL =
      Yson.entity().withAttributes(Map.of("type", Yson.of("min")));

  /** Finds a range among rows, which are maps in the schema's order. */
  static RowRange locate(Yson range, StaticSchema schema, List<Yson> rows) {
    Map<String, Yson> limits = range.asMap();
    Yson exact = limits.get("exact");
    check(
        exact == null || !(limits.containsKey("lower_limit") || limits.containsKey("upper_limit")),
        "Exact limit cannot be specified simultaneously with lower or upper limits");
    Yson none = Yson.of(Map.of());
    Yson lower = exact == null ? range.getOrDefault("lower_limit", none) : exact;
    Yson upper = exact == null ? range.getOrDefault("upper_limit", none) : successorOf(exact);
    int from = positions(lower, ">", schema, rows).max().orElse(0);
    int to = positions(upper, "<", schema, rows).min().orElse(rows.size());
    return new RowRange(from, Math.max(from, to));
  }

  private static Yson successorOf(Yson exact) {
    check(exact.asMap().size() == 1, "Exact read limit must have exactly one selector");
    return exact.asMap().containsKey("row_index")
        ? exact.with("row_index", Yson.of(exact.get("row_index").asLong() + 1))
        : exact.with("key", Yson.of(pastPrefix(exact.get("key").asList())));
  }

  /** Returns, for each selector of a limit, the index of the first row that is not before it. */
  private static IntStream positions(
      Yson limit, String side, StaticSchema schema, List<Yson> rows) {
    return limit.asMap().entrySet().stream()
        .mapToInt(
            selector ->
                switch (selector.getKey()) {
                  case "row_index" ->
                      (int) Math.max(0, Math.min(selector.getValue().asLong(), rows.size()));
                  case "key" -> search(selector.getValue().asList(), schema, rows);
                  case "key_bound" ->
                      search(keyOf(selector.getValue().asList(), side), schema, rows);
                  default ->
                      throw Refusal.notImplemented("read limits by \"%s\"", selector.getKey());
                });
  }

  private static List<Yson> keyOf(List<Yson> bound, String side) {
    String relation = bound.size() == 2 ? bound.get(0).asString() : "";
    check(
        relation.equals(side) || relation.equals(side + "="),
        "This key bound must be a list of \"%s\" or \"%s=\" and a key prefix",
        side,
        side);
    List<Yson> prefix = bound.get(1).asList();
    return relation.equals(">") || relation.equals("<=") ? pastPrefix(prefix) : prefix;
  }

  private static List<Yson> pastPrefix(List<Yson> prefix) {
    return Stream.concat(prefix.stream(), Stream.of(ABOVE_ALL)).toList();
  }

  private static int search(List<Yson> key, StaticSchema schema, List<Yson> rows) {
    check(schema.isSorted(), "Cannot use key or key bound in read limit for an unsorted object");
    // No row compares as equal, so this finds the border.
    return ~Collections.binarySearch(
        Lists.transform(rows, row -> isBefore(row, key, schema) ? -1 : 1), 0);
  }

  private static boolean isBefore(Yson row, List<Yson> key, StaticSchema schema) {
    List<String> names = schema.keyNames();
    for (int i = 0; i < key.size(); i++) {
      if (i == names.size() || key.get(i).equals(ABOVE_ALL)) {
        return true;
      }
      int order =
          key.get(i).equals(BELOW_ALL) ? 1 : schema.compareAt(i, row.get(names.get(i)), key.get(i));
      if (order != 0) {
        return order < 0;
      }
    }
    return false;
  }
}

package io.github.ytbeam.source;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.stream.Collectors.joining;

import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.protocol.schema.ValueType;
import io.github.ytbeam.protocol.yson.Yson;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.beam.sdk.annotations.Internal;

/** Builds a query in which names are quoted and values are placeholders. */
@Internal
public final class QueryText {
  // Matches {name} in group 2. Strings and quoted names match first, to hide the braces in them.
  public static final Pattern PLACEHOLDER =
      Pattern.compile("(?s)([\"'`])(?:\\\\.|(?!\\1).)*+\\1|\\[[^]]*+]|\\{([A-Za-z_]\\w*)}");

  private final Map<String, Yson> placeholders = new LinkedHashMap<>();
  private final List<String> conditions = new ArrayList<>();

  /** Refuses the mistakes in a predicate that the server would take for another valid query. */
  public static void checkPredicate(String predicate, Set<String> valueNames) {
    int depth = 0;
    for (char c : PLACEHOLDER.matcher(predicate).replaceAll("").toCharArray()) {
      if (c == '(') {
        depth++;
      } else if (c == ')') {
        checkArgument(--depth >= 0, "The predicate closes a parenthesis that it never opened");
      }
    }
    checkArgument(depth == 0, "The predicate leaves a parenthesis open");
    Set<String> unused = new TreeSet<>(valueNames);
    PLACEHOLDER
        .matcher(predicate)
        .results()
        .map(found -> found.group(2))
        .filter(Objects::nonNull)
        .forEach(unused::remove);
    checkArgument(
        unused.isEmpty(),
        "The predicate has no placeholder for the values %s. Write {name}, without quotes",
        unused);
  }

  /** Says why a table cannot be paged, if that is so. */
  public static Optional<String> obstacleToPaging(TableSchema table) {
    return table.keyColumns().stream()
        .filter(
            key ->
                key.type().valueType() == ValueType.ANY
                    || key.type().valueType() == ValueType.COMPOSITE)
        .findFirst()
        .map(
            key ->
                String.format(
                    "The key column \"%s\" is of type %s, by which a query cannot page",
                    key.name(), key.type()));
  }

  /** Adds a condition that is made of this query's own {@link #comparison comparisons}. */
  public QueryText and(String condition) {
    conditions.add(condition);
    return this;
  }

  /** Returns a comparison of the first of some columns with a prefix of values. */
  public String comparison(List<String> columns, String operator, List<Yson> prefix) {
    return String.format(
        "(%s) %s %s",
        names(columns.subList(0, prefix.size())), operator, constant(Yson.of(prefix)));
  }

  /**
   * Adds the user's predicate as a condition. A placeholder without a value stays in the text.
   *
   * @param values the placeholders' values, by their offsets in the predicate
   */
  public QueryText where(String predicate, Map<Integer, Yson> values) {
    conditions.add(
        PLACEHOLDER
            .matcher(predicate)
            .replaceAll(
                found -> {
                  Yson value = values.get(found.start());
                  return Matcher.quoteReplacement(value == null ? found.group() : constant(value));
                }));
    return this;
  }

  public String select(
      List<String> columns, String table, List<String> order, long offset, long limit) {
    return String.format(
        "%s from %s%s order by %s%s limit %s",
        names(columns),
        name(table),
        conditions.isEmpty() ? "" : " where (" + String.join(") and (", conditions) + ")",
        names(order),
        offset == 0 ? "" : " offset " + offset,
        limit);
  }

  public Map<String, Yson> placeholders() {
    return placeholders;
  }

  private String constant(Yson value) {
    if (value instanceof Yson.ListNode list) {
      return list.items().stream().map(this::constant).collect(joining(", ", "(", ")"));
    }
    if (value instanceof Yson.Float64 real) {
      // A double is written into the query, because the server would round a placeholder to six
      // decimals, and a page would then skip or repeat rows.
      return Double.isFinite(real.value())
          ? Double.toString(real.value())
          : "(" + Math.signum(real.value()) + " / 0.0)";
    }
    String name = "ytbeam_" + placeholders.size();
    placeholders.put(name, value);
    return "{" + name + "}";
  }

  private static String names(List<String> names) {
    return names.stream().map(QueryText::name).collect(joining(", "));
  }

  private static String name(String name) {
    return '`' + name.replace("\\", "\\\\").replace("`", "\\`") + '`';
  }
}

package io.github.ytbeam.sorted.scan;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.Lists;
import io.github.ytbeam.protocol.schema.Column;
import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.rows.BadValueException;
import io.github.ytbeam.rows.ColumnValues;
import io.github.ytbeam.rows.FieldRules;
import io.github.ytbeam.sorted.read.Bound;
import io.github.ytbeam.sorted.read.KeyRange;
import io.github.ytbeam.source.QueryText;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.beam.sdk.annotations.Internal;
import org.apache.beam.sdk.util.SerializableUtils;
import org.jspecify.annotations.Nullable;

/**
 * Says which rows a scan reads: a key range, a predicate, and hints from SQL.
 *
 * @param fromKey inclusive, and like {@code toKey} a prefix of the key without its computed columns
 * @param toKey exclusive, or empty for the table's end
 */
@Internal
public record RowFilter(
    List<@Nullable Object> fromKey,
    List<@Nullable Object> toKey,
    @Nullable String predicate,
    Map<String, @Nullable Object> placeholders,
    List<KeyHint> hints)
    implements Serializable {
  public static final RowFilter NONE =
      new RowFilter(List.of(), List.of(), null, Map.of(), List.of());

  /**
   * A filter as it applies to one table.
   *
   * @param keys the part of the table that need be read
   * @param conditions adds to a query what {@code keys} cannot express, if anything
   */
  record Resolved(KeyRange keys, Optional<Consumer<QueryText>> conditions) {}

  public RowFilter withKeyRange(
      List<? extends @Nullable Object> from, List<? extends @Nullable Object> to) {
    checkArgument(
        from != null && to != null, "An open end of a key range is an empty list, not null");
    checkArgument(fromKey.isEmpty() && toKey.isEmpty(), "A scan takes only one key range");
    return SerializableUtils.clone(
        new RowFilter(new ArrayList<>(from), new ArrayList<>(to), predicate, placeholders, hints));
  }

  public RowFilter withPredicate(String text, Map<String, ? extends @Nullable Object> values) {
    checkArgument(!text.isBlank(), "The predicate is empty");
    checkArgument(
        predicate == null, "A scan takes only one predicate; join conditions with \"and\"");
    QueryText.checkPredicate(text, values.keySet());
    return SerializableUtils.clone(
        new RowFilter(fromKey, toKey, text, new LinkedHashMap<>(values), hints));
  }

  public RowFilter withHints(List<KeyHint> given) {
    return new RowFilter(fromKey, toKey, predicate, placeholders, List.copyOf(given));
  }

  /** Throws {@link IllegalArgumentException} if the key range or a value does not fit the table. */
  Resolved resolve(TableSchema table) {
    List<Column> plain =
        table.keyColumns().stream().filter(column -> !column.isComputed()).toList();
    KeyRange range =
        new KeyRange(
            Bound.before(prefix(fromKey, plain)),
            toKey.isEmpty() ? Bound.END : Bound.before(prefix(toKey, plain)));
    checkArgument(!range.to().isBelow(range.from()), "The key range ends before it begins");
    // After a computed column, such as a hash, the range is not contiguous and needs a condition.
    boolean scattered =
        table.keyColumns().stream()
            .limit(Math.max(fromKey.size(), toKey.size()))
            .anyMatch(Column::isComputed);
    Map<Integer, Yson> values =
        predicate == null ? Map.of() : Placeholders.resolve(predicate, placeholders, table);
    List<Map.Entry<String, List<KeyRange>>> hinted =
        hints.stream()
            .flatMap(
                hint ->
                    hint.rangesIn(table).map(ranges -> Map.entry(hint.column(), ranges)).stream())
            .toList();
    Consumer<QueryText> conditions =
        query -> {
          hinted.forEach(hint -> KeyRange.restrictToAny(query, hint.getKey(), hint.getValue()));
          if (scattered) {
            range.restrict(query, Lists.transform(plain, Column::name));
          }
          if (predicate != null) {
            query.where(predicate, values);
          }
        };
    return new Resolved(
        scattered ? KeyRange.ALL : range,
        scattered || predicate != null || !hinted.isEmpty()
            ? Optional.of(conditions)
            : Optional.empty());
  }

  private static List<Yson> prefix(List<@Nullable Object> values, List<Column> columns) {
    checkArgument(
        values.size() <= columns.size(),
        "The key range has %s values, but the key without computed columns is %s",
        values.size(),
        Lists.transform(columns, Column::name));
    List<Yson> prefix = new ArrayList<>();
    for (Column column : columns.subList(0, values.size())) {
      try {
        prefix.add(
            ColumnValues.convertKey(column.type(), values.get(prefix.size()), FieldRules.STRICT));
      } catch (BadValueException e) {
        throw new IllegalArgumentException(
            "The key range does not fit the column \"" + column.name() + "\": " + e.getMessage(),
            e);
      }
    }
    return prefix;
  }
}

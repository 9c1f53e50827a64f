package io.github.ytbeam.emulator.statictable;

import com.google.common.collect.ImmutableMap;
import io.github.ytbeam.emulator.error.Refusal;
import io.github.ytbeam.emulator.schema.SchemaChange;
import io.github.ytbeam.emulator.schema.SchemaRules;
import io.github.ytbeam.protocol.error.ErrorCode;
import io.github.ytbeam.protocol.key.KeyOrder;
import io.github.ytbeam.protocol.schema.Column;
import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonParser;
import io.github.ytbeam.protocol.yson.YsonText;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/**
 * The schema of a static table or of one of its chunks.
 *
 * @param attribute the schema as the server reports it
 * @param strong whether it was declared; a weak one only describes the order of the rows
 */
public record StaticSchema(Yson attribute, TableSchema table, boolean strong) {
  public static final StaticSchema WEAK = sortedBy(List.of());

  public static StaticSchema declared(Yson schema) {
    try {
      return of(schema, true);
    } catch (Refusal | IllegalArgumentException e) {
      throw Refusal.from(e)
          .within(ErrorCode.INVALID_SCHEMA_VALUE.number(), "New table schema is not valid");
    }
  }

  static StaticSchema sortedBy(List<String> keys) {
    Yson key = YsonParser.parse("{type=any;sort_order=ascending}");
    List<Yson> columns = keys.stream().map(name -> key.with("name", Yson.of(name))).toList();
    return of(Yson.of(columns).withAttributes(Map.of("strict", Yson.of(false))), false);
  }

  boolean isStrict() {
    return flag("strict");
  }

  boolean hasUniqueKeys() {
    return flag("unique_keys");
  }

  boolean isSorted() {
    return !table.keyColumns().isEmpty();
  }

  List<String> keyNames() {
    return table.keyColumns().stream().map(Column::name).toList();
  }

  /** Returns only names, types and strictness, with the columns in the order of their names. */
  StaticSchema stripped() {
    List<Yson> columns =
        table.columns().stream()
            .sorted(Comparator.comparing(Column::name))
            .map(
                each ->
                    Yson.of(
                        ImmutableMap.of(
                            "name", Yson.of(each.name()), "type_v3", each.type().toYson())))
            .toList();
    return of(Yson.of(columns).withAttributes(Map.of("strict", Yson.of(isStrict()))), strong);
  }

  /** Compares values of the key column at a position, in that column's direction. */
  int compareAt(int position, Yson left, Yson right) {
    int order = KeyOrder.compareValues(left, right);
    return "descending".equals(table.keyColumns().get(position).sortOrder()) ? -order : order;
  }

  /** Compares two keys by this schema's key columns; they may have more. */
  int compare(List<Yson> left, List<Yson> right) {
    int order = 0;
    for (int i = 0; order == 0 && i < table.keyColumns().size(); i++) {
      order = compareAt(i, left.get(i), right.get(i));
    }
    return order;
  }

  /** Checks that a key may come right after another. */
  void checkOrder(List<Yson> earlier, List<Yson> later) {
    int order = compare(earlier, later);
    if (order > 0) {
      throw Refusal.of(
          ErrorCode.SORT_ORDER_VIOLATION,
          "Sort order violation: %s > %s",
          text(earlier),
          text(later));
    }
    if (order == 0 && hasUniqueKeys()) {
      throw Refusal.of(ErrorCode.UNIQUE_KEY_VIOLATION, "Duplicate key %s", text(later));
    }
  }

  /** Checks that every row of another schema fits this one, whatever their order. */
  void checkAccepts(StaticSchema input) {
    SchemaChange.validateStatic(input.table, input.isStrict(), table, isStrict());
  }

  /** Checks that rows in another schema's order are in this one's too. */
  void checkOrderedLike(StaticSchema input) {
    int keys = table.keyColumns().size();
    if (!input.keyOrders().stream().limit(keys).toList().equals(keyOrders())) {
      throw Refusal.of(
          ErrorCode.SCHEMA_VIOLATION,
          "Rows sorted by %s do not fit a schema sorted by %s",
          input.keyOrders(),
          keyOrders());
    }
    if (hasUniqueKeys() && !(input.hasUniqueKeys() && input.keyNames().size() == keys)) {
      throw Refusal.of(
          ErrorCode.SCHEMA_VIOLATION,
          "Output table schema forces keys to be unique while the input's does not");
    }
  }

  private List<String> keyOrders() {
    return table.keyColumns().stream().map(key -> key.name() + " " + key.sortOrder()).toList();
  }

  private boolean flag(String name) {
    return Yson.of(attribute.attributes()).get(name).asBoolean();
  }

  private static String text(List<Yson> key) {
    return YsonText.write(Yson.of(key));
  }

  private static StaticSchema of(Yson declared, boolean strong) {
    Yson attribute = SchemaRules.normalize(declared, false);
    return new StaticSchema(attribute, TableSchema.parse(attribute), strong);
  }
}

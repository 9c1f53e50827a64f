package io.github.ytbeam.emulator.statictable;

import io.github.ytbeam.emulator.error.Refusal;
import io.github.ytbeam.emulator.query.Functions;
import io.github.ytbeam.emulator.schema.Rowset;
import io.github.ytbeam.emulator.schema.ValueRules;
import io.github.ytbeam.protocol.error.ErrorCode;
import io.github.ytbeam.protocol.query.ComputedKeys;
import io.github.ytbeam.protocol.schema.Column;
import io.github.ytbeam.protocol.schema.ColumnType;
import io.github.ytbeam.protocol.schema.ColumnType.Member;
import io.github.ytbeam.protocol.schema.RowLimits;
import io.github.ytbeam.protocol.schema.SimpleType;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonBinary;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Checks rows against a schema, one by one, and packs them into a chunk. */
public final class ChunkWriter {
  /** The weights that a row and a key may not exceed, from {@code table_writer}. */
  public record Limits(long rowWeight, long keyWeight) {}

  private static final ColumnType UNDECLARED = new ColumnType.OptionalType(SimpleType.YSON);

  private final StaticSchema schema;
  private final boolean strict;
  private final Limits limits;
  private final ComputedKeys computedKeys;
  private final Map<String, Integer> undeclared = new LinkedHashMap<>();
  private final List<byte[]> rows = new ArrayList<>();
  private long weight;
  private List<Yson> firstKey = List.of();
  private List<Yson> lastKey = List.of();

  public ChunkWriter(StaticSchema schema, Limits limits) {
    if (schema.table().columns().stream().anyMatch(each -> each.isComputed() && !each.isKey())) {
      throw Refusal.notImplemented("computed columns outside the key");
    }
    this.schema = schema;
    this.strict = schema.isStrict();
    this.limits = limits;
    this.computedKeys = ComputedKeys.compile(schema.table(), Functions.BY_NAME);
  }

  /** Adds a row of values in their stored form. A declared column that it lacks is null. */
  public void add(Map<String, Yson> row) {
    List<Column> columns = schema.table().columns();
    Yson[] values = new Yson[columns.size()];
    long rowWeight = 1;
    for (int i = 0; i < values.length; i++) {
      Column column = columns.get(i);
      values[i] = row.getOrDefault(column.name(), Yson.entity());
      if (column.isComputed() && !values[i].isEntity()) {
        throw Refusal.of(
            ErrorCode.SCHEMA_VIOLATION, "Column \"%s\" is computed automatically", column.name());
      }
      rowWeight += ValueRules.validateStatic(column, values[i]);
    }
    computedKeys.fill(values);
    YsonBinary stored = new YsonBinary();
    for (int i = 0; i < values.length; i++) {
      stored.int64(i).node(values[i]);
    }
    for (Map.Entry<String, Yson> value : row.entrySet()) {
      if (schema.table().indexOf(value.getKey()) < 0) {
        stored.int64(positionOfUndeclared(value.getKey())).node(value.getValue());
        rowWeight += RowLimits.weight(value.getValue());
      }
    }
    checkWeight("Row", rowWeight, limits.rowWeight());
    if (schema.isSorted()) {
      advanceTo(List.of(Arrays.copyOf(values, schema.table().keyColumns().size())));
    }
    rows.add(stored.toByteArray());
    weight += rowWeight;
  }

  public Contents finish() {
    List<Member> columns = new ArrayList<>(Rowset.of(schema.table(), List.of()).columns());
    undeclared.keySet().forEach(name -> columns.add(new Member(name, UNDECLARED)));
    return new Contents(
        schema,
        rows.isEmpty()
            ? List.of()
            : List.of(new Chunk(schema, columns, rows, rows.size(), weight, firstKey, lastKey)));
  }

  private int positionOfUndeclared(String name) {
    if (strict) {
      throw Refusal.of(ErrorCode.SCHEMA_VIOLATION, "Unknown column \"%s\" in strict schema", name);
    }
    int next = schema.table().columns().size() + undeclared.size();
    return undeclared.computeIfAbsent(name, unused -> next);
  }

  private void advanceTo(List<Yson> key) {
    checkWeight("Key", key.stream().mapToLong(RowLimits::weight).sum(), limits.keyWeight());
    if (rows.isEmpty()) {
      firstKey = key;
    } else {
      schema.checkOrder(lastKey, key);
    }
    lastKey = key;
  }

  private static void checkWeight(String what, long weight, long limit) {
    if (weight > limit) {
      throw Refusal.of(
          ErrorCode.ROW_WEIGHT_LIMIT_EXCEEDED,
          "%s weight is too large: %d, limit %d",
          what,
          weight,
          limit);
    }
  }
}

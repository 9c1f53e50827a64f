package io.github.ytbeam.emulator.store;

import static io.github.ytbeam.emulator.error.Refusal.check;
import static io.github.ytbeam.protocol.error.ErrorCode.MISSING_REQUIRED_COLUMN_IN_SCHEMA;
import static io.github.ytbeam.protocol.error.ErrorCode.ROW_WEIGHT_LIMIT_EXCEEDED;
import static io.github.ytbeam.protocol.error.ErrorCode.TOO_MANY_VALUES_IN_ROW;

import io.github.ytbeam.emulator.error.Refusal;
import io.github.ytbeam.emulator.schema.QueueColumns;
import io.github.ytbeam.emulator.schema.ValueRules;
import io.github.ytbeam.emulator.store.Modification.Kind;
import io.github.ytbeam.protocol.error.ErrorCode;
import io.github.ytbeam.protocol.schema.Column;
import io.github.ytbeam.protocol.schema.RowLimits;
import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.protocol.yson.Yson;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Checks the rows of one request against a table, computes their keys and finds their tablets. */
final class RowValidator {
  private static final int MAX_VALUES_PER_ROW = 1024;

  /** The primary lock covers every named group. */
  private static final int PRIMARY_LOCK = -1;

  private final Table table;
  private final TableSchema schema;
  private final LockType lockType;
  private final int[] columnLocks;
  private final int requestLocks;
  private int defaultTablet = -1;

  /** Prepares for rows that hold these lock groups, besides those of their columns. */
  RowValidator(Table table, LockType lockType, List<String> lockGroups) {
    this.table = table;
    this.schema = table.schema();
    this.lockType = lockType;
    this.columnLocks =
        schema.columns().stream()
            .mapToInt(column -> column.lock() == null ? PRIMARY_LOCK : lockOf(column.lock()))
            .toArray();
    this.requestLocks = lockGroups.stream().mapToInt(this::lockOf).reduce(0, (a, b) -> a | b);
  }

  /** Returns a row with no values: a slot for each column, and in a queue one for the tablet. */
  Yson[] newRow() {
    return new Yson[schema.columns().size() + (table.isSorted() ? 0 : 1)];
  }

  Column columnAt(int position) {
    return position < schema.columns().size()
        ? schema.columns().get(position)
        : QueueColumns.TABLET_INDEX;
  }

  /** Returns the position of a column that a client may send. */
  int positionOf(String column) {
    if (!table.isSorted() && column.equals(QueueColumns.TABLET_INDEX.name())) {
      return schema.columns().size();
    }
    int position = schema.indexOf(column);
    check(
        position >= 0
            && !columnAt(position).isComputed()
            && !QueueColumns.isSetByServer(columnAt(position)),
        "Unexpected column \"%s\"",
        column);
    return position;
  }

  /** Notes that a column's value is to be folded into the stored one. */
  void markDelta(int position, BitSet deltas) {
    Column column = columnAt(position);
    check(
        column.aggregate() != null,
        "\"aggregate\" flag is set for value in column \"%s\" which is not aggregating",
        column.name());
    deltas.set(position);
  }

  /** Takes over a {@link #newRow}, with a Java null for a column that was not sent. */
  RowChange validate(Kind kind, Yson[] values, BitSet deltas) {
    if (kind != Kind.WRITE && !table.isSorted()) {
      throw Refusal.of(
          ErrorCode.TABLE_MUST_BE_SORTED,
          "Cannot perform deletes in a non-sorted table %s",
          table.path());
    }
    int locks = kind == Kind.DELETE ? PRIMARY_LOCK : requestLocks;
    int count = 0;
    long weight = 1;
    for (int i = 0; i < schema.columns().size(); i++) {
      if (values[i] != null) {
        Column column = schema.columns().get(i);
        weight += ValueRules.validate(column, values[i]);
        count++;
        if (!column.isKey()) {
          check(kind == Kind.WRITE, "Non-key column \"%s\" in a key", column.name());
          locks |= columnLocks[i];
        }
      }
    }
    checkSize(count, weight);
    checkComplete(kind, values);
    if (!table.isSorted()) {
      int width = schema.columns().size();
      return new RowChange(
          kind,
          List.of(),
          tabletOf(values[width]),
          Arrays.asList(values).subList(0, width),
          deltas,
          lockType,
          locks,
          weight);
    }
    check(kind != Kind.WRITE || locks != 0, "At least one non-key column must be specified");
    Yson[] slots = Arrays.copyOf(values, schema.keyColumns().size());
    table.layout().computedKeys().fill(slots);
    System.arraycopy(slots, 0, values, 0, slots.length);
    List<Yson> key = List.of(slots);
    return new RowChange(
        kind,
        key,
        table.tablets().pivots().tabletOf(key),
        Arrays.asList(values),
        deltas,
        lockType,
        locks,
        weight);
  }

  /** The rows of a request that name no tablet all go to one that is picked at random. */
  private int tabletOf(@Nullable Yson named) {
    if (named == null || named.isEntity()) {
      if (defaultTablet < 0) {
        defaultTablet = table.randomMountedTablet();
      }
      return defaultTablet;
    }
    ValueRules.validate(QueueColumns.TABLET_INDEX, named);
    int last = table.tablets().whole().last();
    check(
        named.asLong() >= 0 && named.asLong() <= last,
        "Invalid tablet index: actual %d, expected in range [0, %d]",
        named.asLong(),
        last);
    return (int) named.asLong();
  }

  private static void checkSize(int count, long weight) {
    if (count > MAX_VALUES_PER_ROW) {
      throw Refusal.of(
          TOO_MANY_VALUES_IN_ROW,
          "Too many values in row: actual %d, limit %d",
          count,
          MAX_VALUES_PER_ROW);
    }
    if (weight >= RowLimits.ROW_WEIGHT_LIMIT) {
      throw Refusal.of(
          ROW_WEIGHT_LIMIT_EXCEEDED,
          "Row is too large: data weight %d, limit %d",
          weight,
          RowLimits.ROW_WEIGHT_LIMIT);
    }
  }

  private void checkComplete(Kind kind, Yson[] values) {
    for (int i = 0; i < schema.columns().size(); i++) {
      Column column = schema.columns().get(i);
      if (values[i] != null || column.isComputed() || QueueColumns.isSetByServer(column)) {
        continue;
      }
      check(!column.isKey(), "Missing key column \"%s\"", column.name());
      if (kind == Kind.WRITE && column.isRequired()) {
        throw Refusal.of(
            MISSING_REQUIRED_COLUMN_IN_SCHEMA,
            "Missing required column \"%s\" in table schema",
            column.name());
      }
    }
  }

  private int lockOf(String group) {
    int index = table.layout().lockGroups().indexOf(group);
    check(index >= 0, "Lock group \"%s\" not found in schema", group);
    return 1 << index;
  }
}

package io.github.ytbeam.client.rpc;

import io.github.ytbeam.client.Modification;
import io.github.ytbeam.client.SystemColumns;
import io.github.ytbeam.messages.RowsetDescriptor;
import io.github.ytbeam.protocol.error.ErrorCode;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.rpc.WireRowset;
import io.github.ytbeam.protocol.rpc.WireValue;
import io.github.ytbeam.protocol.schema.Column;
import io.github.ytbeam.protocol.schema.ComplexValues;
import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.protocol.schema.ValueType;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Puts one table's rows and keys into their wire form.
 *
 * <p>The wire knows no modes. An overwrite is a write that lists a null for every other column, and
 * a delta is a value with a flag.
 */
final class RowLayout {
  private static final ComplexValues NAMED =
      new ComplexValues(/* namedMembers= */ true, /* namedDicts= */ false);

  private final List<Column> columns;
  private final int keyCount;

  RowLayout(TableSchema schema) {
    TableSchema writable =
        schema.keyColumns().isEmpty()
            ? SystemColumns.withIndexes(SystemColumns.without(schema), SystemColumns.TABLET_INDEX)
            : schema;
    this.columns = writable.columns().stream().filter(column -> !column.isComputed()).toList();
    this.keyCount = (int) columns.stream().filter(Column::isKey).count();
  }

  RowsetDescriptor describe(boolean keysOnly) {
    RowsetDescriptor.Builder descriptor =
        RowsetDescriptor.newBuilder().setWireFormatVersion(1).setRowsetKind(1);
    columnsOf(keysOnly)
        .forEach(column -> descriptor.addNameTableEntriesBuilder().setName(column.name()));
    return descriptor.build();
  }

  /**
   * Adds rows to a rowset. Keys to look up are as those to delete.
   *
   * @throws YtException as an HTTP proxy does, if they do not fit the table
   */
  void encode(List<Yson> rows, Modification.Kind kind, WireRowset.Writer out) throws YtException {
    for (Yson row : rows) {
      out.add(encode(row.asMap(), kind));
    }
  }

  private List<WireValue> encode(Map<String, Yson> row, Modification.Kind kind) throws YtException {
    List<Column> allowed = columnsOf(kind == Modification.Kind.DELETE);
    List<WireValue> values = new ArrayList<>(allowed.size());
    int given = 0;
    for (int id = 0; id < allowed.size(); id++) {
      Column column = allowed.get(id);
      Yson value = row.get(column.name());
      if (value != null) {
        given++;
        boolean delta = kind == Modification.Kind.AGGREGATE && column.aggregate() != null;
        values.add(WireValue.of(id, column.type().valueType(), delta, stored(column, value)));
      } else if (id < keyCount || (kind == Modification.Kind.OVERWRITE && keyCount > 0)) {
        values.add(new WireValue(id, ValueType.NULL, false, Yson.entity()));
      }
    }
    if (given < row.size()) {
      Set<String> unknown = new LinkedHashSet<>(row.keySet());
      allowed.forEach(column -> unknown.remove(column.name()));
      throw new YtException(
          ErrorCode.SCHEMA_VIOLATION,
          "No column \"" + unknown.iterator().next() + "\" in table schema");
    }
    return values;
  }

  private static Yson stored(Column column, Yson value) throws YtException {
    try {
      return column.type().valueType() == ValueType.COMPOSITE && !value.isEntity()
          ? NAMED.toStored(column.type(), value)
          : value;
    } catch (YsonException e) {
      // No bad row: the proxy's schema may be the older of the two.
      throw new YtException(
          ErrorCode.GENERIC, "Error parsing column \"" + column.name() + "\": " + e.getMessage());
    }
  }

  private List<Column> columnsOf(boolean keysOnly) {
    return keysOnly ? columns.subList(0, keyCount) : columns;
  }
}

package io.github.ytbeam.client.rpc;

import static io.github.ytbeam.protocol.rpc.WireException.check;

import io.github.ytbeam.messages.GetTableMountInfoResponse;
import io.github.ytbeam.messages.RowsResponse;
import io.github.ytbeam.messages.RowsetDescriptor;
import io.github.ytbeam.messages.WireSchema;
import io.github.ytbeam.protocol.rpc.WireException;
import io.github.ytbeam.protocol.rpc.WireValue;
import io.github.ytbeam.protocol.schema.Column;
import io.github.ytbeam.protocol.schema.ColumnType;
import io.github.ytbeam.protocol.schema.ComplexValues;
import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonParser;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads the schemas and rows that a proxy sends. */
final class Replies {
  private Replies() {}

  static TableSchema schemaOf(Reply mountInfo) throws IOException {
    WireSchema schema = mountInfo.body(GetTableMountInfoResponse.parser()).getSchema();
    return new TableSchema(columnsOf(schema));
  }

  /** Returns rows as maps by column name, with structs as maps too. A null row is absent. */
  static List<Optional<Yson>> rowsOf(Reply reply) throws IOException {
    RowsetDescriptor descriptor = reply.body(RowsResponse.parser()).getRowsetDescriptor();
    check(
        descriptor.getWireFormatVersion() == 1 && descriptor.getRowsetKind() == 1,
        "its rowset is of another kind");
    List<Column> columns = columnsOf(descriptor.getSchema());
    List<Optional<Yson>> rows = new ArrayList<>();
    for (Optional<List<WireValue>> row : reply.rowset()) {
      rows.add(row.isEmpty() ? Optional.empty() : Optional.of(rowOf(row.get(), columns)));
    }
    return rows;
  }

  private static Yson rowOf(List<WireValue> values, List<Column> columns) throws WireException {
    Map<String, Yson> row = new LinkedHashMap<>();
    for (WireValue value : values) {
      check(value.id() < columns.size(), "a value belongs to no column");
      Column column = columns.get(value.id());
      row.put(column.name(), ComplexValues.toNamed(column.type(), value.stored()));
    }
    return Yson.of(row);
  }

  private static List<Column> columnsOf(WireSchema schema) {
    return schema.getColumnsList().stream()
        .map(
            column ->
                new Column(
                    column.getName(),
                    ColumnType.parse(YsonParser.parse(column.getTypeV3().toByteArray())),
                    !column.hasSortOrder()
                        ? null
                        : column.getSortOrder() == 0 ? "ascending" : "descending",
                    column.hasExpression() ? column.getExpression() : null,
                    column.hasAggregate() ? column.getAggregate() : null,
                    column.hasLock() ? column.getLock() : null))
        .toList();
  }
}

package io.github.ytbeam.cli.show;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;

import io.github.ytbeam.client.RowStream;
import io.github.ytbeam.client.StaticTables;
import io.github.ytbeam.client.SystemColumns;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.emulator.values.JavaValues;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.schema.Column;
import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.statictable.table.StaticTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The first rows of a sorted table, a queue or a static table.
 *
 * @param hasMoreColumns whether the rows may have columns that the schema does not declare
 */
public record Excerpt(
    TableSchema schema, List<Yson> rows, boolean hasMoreRows, boolean hasMoreColumns) {

  public static Excerpt read(YtClient client, String path, int limit)
      throws YtException, InterruptedException {
    Yson node =
        client
            .findAttributes(path, List.of("id", "type", "dynamic", "schema"))
            .map(Yson::of)
            .orElseThrow(() -> new IllegalArgumentException(path + " does not exist"));
    String type = node.get("type").asString();
    checkArgument(type.endsWith("table"), "%s is a %s, not a table", path, type);
    // A chaos table is dynamic, and has no attribute that says so.
    return node.getOrDefault("dynamic", Yson.of(true)).asBoolean()
        ? ofDynamic(client, node.get("id").asString(), TableSchema.parse(node.get("schema")), limit)
        : ofStatic(client.staticTables(), path, limit);
  }

  /** Returns the rows, with their values as {@link JavaValues#DECODED} gives them. */
  public List<Map<String, @Nullable Object>> decodedRows() {
    return rows.stream().map(this::decode).toList();
  }

  private Map<String, @Nullable Object> decode(Yson row) {
    Map<String, @Nullable Object> values = new HashMap<>();
    for (Column column : schema.columns()) {
      Yson value = row.getOrDefault(column.name(), Yson.entity());
      values.put(column.name(), JavaValues.DECODED.ofValue(column.type(), value));
    }
    return values;
  }

  private static Excerpt ofDynamic(YtClient client, String id, TableSchema schema, int limit)
      throws YtException, InterruptedException {
    // A limit makes the server read in the table's own order and stop early, whereas "order by"
    // could scan it all. The extra row tells whether there are more.
    List<Yson> rows = client.selectRows("* from [#" + id + "] limit " + (limit + 1L), Map.of());
    return new Excerpt(
        schema.keyColumns().isEmpty()
            ? SystemColumns.withIndexes(schema, SystemColumns.TABLET_INDEX, SystemColumns.ROW_INDEX)
            : schema,
        rows.subList(0, Math.min(limit, rows.size())),
        /* hasMoreRows= */ rows.size() > limit,
        /* hasMoreColumns= */ false);
  }

  private static Excerpt ofStatic(StaticTables calls, String path, int limit)
      throws YtException, InterruptedException {
    StaticTable table = StaticTable.fetch(calls, path);
    TableSchema schema = table.schema();
    checkArgument(
        !schema.columns().isEmpty(), "%s has no schema; print it with: yt read-table", path);
    int count = (int) Math.min(limit, table.rows());
    List<Yson> rows = new ArrayList<>();
    // A reply may end before its range does, but has at least one row.
    while (rows.size() < count) {
      try (RowStream reply =
          calls.read(StaticTable.pathOf(table.id()), schema.names(), rows.size(), count)) {
        for (List<Yson> some = reply.next(count); !some.isEmpty(); some = reply.next(count)) {
          rows.addAll(some);
        }
      }
    }
    checkState(
        StaticTable.fetch(calls, path).revision() == table.revision(),
        "%s changed while it was read; try again",
        path);
    return new Excerpt(schema, rows, table.rows() > count, !table.isStrict());
  }
}

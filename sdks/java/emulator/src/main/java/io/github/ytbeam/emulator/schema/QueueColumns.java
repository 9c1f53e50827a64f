package io.github.ytbeam.emulator.schema;

import static io.github.ytbeam.emulator.error.Refusal.check;

import com.google.common.collect.ImmutableMap;
import io.github.ytbeam.protocol.schema.Column;
import io.github.ytbeam.protocol.schema.ColumnType;
import io.github.ytbeam.protocol.schema.SimpleType;
import io.github.ytbeam.protocol.schema.TableSchema;
import java.util.List;
import java.util.stream.Stream;

/** The system columns of an ordered table. */
public final class QueueColumns {
  public static final String TIMESTAMP = "$timestamp";
  public static final String CUMULATIVE_DATA_WEIGHT = "$cumulative_data_weight";
  public static final Column TABLET_INDEX = index("$tablet_index");

  private static final Column ROW_INDEX = index("$row_index");
  private static final ImmutableMap<String, SimpleType> SET_BY_SERVER =
      ImmutableMap.of(TIMESTAMP, SimpleType.UINT64, CUMULATIVE_DATA_WEIGHT, SimpleType.INT64);

  private QueueColumns() {}

  public static boolean isSetByServer(Column column) {
    return SET_BY_SERVER.containsKey(column.name());
  }

  /** Returns the columns that a client may send. */
  public static List<Column> writable(TableSchema schema) {
    return Stream.concat(
            Stream.of(TABLET_INDEX), schema.columns().stream().filter(each -> !isSetByServer(each)))
        .toList();
  }

  /** Returns the schema that reads see, keyed by tablet and row index. */
  public static TableSchema readable(TableSchema schema) {
    return new TableSchema(
        Stream.concat(Stream.of(TABLET_INDEX, ROW_INDEX), schema.columns().stream()).toList());
  }

  /** Checks a column whose name starts with a dollar sign, in a schema without keys. */
  static void checkDeclared(Column column) {
    SimpleType expected = SET_BY_SERVER.get(column.name());
    check(expected != null, "System column name \"%s\" is not allowed here", column.name());
    check(
        column.type().present() == expected,
        "Invalid type of column \"%s\": expected %s, got %s",
        column.name(),
        expected,
        column.type());
  }

  private static Column index(String name) {
    return new Column(
        name, new ColumnType.OptionalType(SimpleType.INT64), "ascending", null, null, null);
  }
}

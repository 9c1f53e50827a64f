package io.github.ytbeam.client;

import io.github.ytbeam.protocol.schema.Column;
import io.github.ytbeam.protocol.schema.SimpleType;
import io.github.ytbeam.protocol.schema.TableSchema;
import java.util.ArrayList;
import java.util.List;

/** The columns that YTsaurus itself gives the rows of a queue. */
public final class SystemColumns {
  /** Not in the schema. A write may give it. */
  public static final String TABLET_INDEX = "$tablet_index";

  /** Not in the schema. */
  public static final String ROW_INDEX = "$row_index";

  /** The row's commit, if the schema lists it. */
  public static final String TIMESTAMP = "$timestamp";

  private SystemColumns() {}

  /** Returns a queue's columns without those that the server fills in. */
  public static TableSchema without(TableSchema queue) {
    return new TableSchema(
        queue.columns().stream().filter(column -> !column.name().startsWith("$")).toList());
  }

  /** Returns the columns of a queue, followed by some of the indexes. */
  public static TableSchema withIndexes(TableSchema queue, String... indexes) {
    List<Column> columns = new ArrayList<>(queue.columns());
    for (String name : indexes) {
      columns.add(new Column(name, SimpleType.INT64, null, null, null, null));
    }
    return new TableSchema(columns);
  }
}

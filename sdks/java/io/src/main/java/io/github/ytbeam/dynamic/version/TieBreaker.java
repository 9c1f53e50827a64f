package io.github.ytbeam.dynamic.version;

import io.github.ytbeam.YtTies;
import io.github.ytbeam.batch.ColumnFilter;
import io.github.ytbeam.protocol.schema.ColumnType;
import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.rows.EntryOrder;
import org.jspecify.annotations.Nullable;

/**
 * Chooses among the changes of one key that have the same version.
 *
 * @param rule which change wins, or null if such changes must not differ
 * @param written the columns that the write may set, which are the only ones compared
 */
record TieBreaker(@Nullable YtTies rule, TableSchema schema, ColumnFilter written) {

  /** Returns whether two edits leave different things in a column. */
  boolean differIn(String column, Edit incoming, Edit held) {
    int index = schema.indexOf(column);
    if (index < 0 || !written.includes(column) || incoming.defaulted().contains(column)) {
      return false;
    }
    ColumnType type = schema.columns().get(index).type();
    return !EntryOrder.sorted(incoming.valueOf(column), type)
        .equals(EntryOrder.sorted(held.valueOf(column), type));
  }

  /** Returns whether an edit replaces a different one of the same version. */
  boolean replaces(Edit incoming, Edit held) {
    return rule != null
        && switch (rule) {
          case DELETE_WINS -> incoming.isDelete();
          case WRITE_WINS -> held.isDelete();
          case INCOMING_WINS -> true;
        };
  }
}

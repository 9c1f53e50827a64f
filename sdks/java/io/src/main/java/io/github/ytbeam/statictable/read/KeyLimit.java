package io.github.ytbeam.statictable.read;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.Lists;
import io.github.ytbeam.protocol.key.KeyOrder;
import io.github.ytbeam.protocol.schema.Column;
import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.rows.BadValueException;
import io.github.ytbeam.rows.ColumnValues;
import io.github.ytbeam.rows.FieldRules;
import io.github.ytbeam.source.RowReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The place in a sorted table just before all the keys that begin with a prefix. */
record KeyLimit(List<Column> columns, List<Yson> prefix) {
  /** Throws {@link IllegalArgumentException} if the values are no prefix of the table's key. */
  static KeyLimit of(List<@Nullable Object> values, String path, TableSchema table) {
    checkArgument(
        values.size() <= table.keyColumns().size(),
        "The key range has %s values, but %s is sorted by %s",
        values.size(),
        path,
        Lists.transform(table.keyColumns(), Column::name));
    List<Column> columns = table.keyColumns().subList(0, values.size());
    List<Yson> prefix = new ArrayList<>();
    for (Column column : columns) {
      try {
        prefix.add(
            ColumnValues.convertKey(column.type(), values.get(prefix.size()), FieldRules.STRICT));
      } catch (BadValueException e) {
        throw new IllegalArgumentException(
            "The key range does not fit " + path + ". " + RowReader.problem(column.name(), e), e);
      }
    }
    return new KeyLimit(columns, prefix);
  }

  /** Compares this prefix with another, in the table's order. */
  int compareTo(List<Yson> other) {
    for (int i = 0; i < Math.min(prefix.size(), other.size()); i++) {
      int order = KeyOrder.compareValues(prefix.get(i), other.get(i));
      if (order != 0) {
        return "descending".equals(columns.get(i).sortOrder()) ? -order : order;
      }
    }
    return Integer.compare(prefix.size(), other.size());
  }

  /** Returns the first index in a range whose row is not before this limit, or the range's end. */
  long indexIn(VersionReader table, long from, long to) throws IOException, InterruptedException {
    List<String> names = Lists.transform(columns, Column::name);
    long low = from;
    long high = to;
    while (low < high) {
      long middle = low + (high - low) / 2;
      Yson row = table.readRow(names, middle);
      if (compareTo(Lists.transform(names, name -> row.getOrDefault(name, Yson.entity()))) > 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }
}

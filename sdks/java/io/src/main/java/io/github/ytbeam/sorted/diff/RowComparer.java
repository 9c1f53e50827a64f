package io.github.ytbeam.sorted.diff;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableSet;
import io.github.ytbeam.batch.BadRowException;
import io.github.ytbeam.batch.ColumnFilter;
import io.github.ytbeam.batch.ColumnRoles;
import io.github.ytbeam.batch.EncodedRow;
import io.github.ytbeam.batch.RowEncoder;
import io.github.ytbeam.protocol.key.KeyOrder;
import io.github.ytbeam.protocol.schema.Column;
import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonBinary;
import io.github.ytbeam.rows.FieldRules;
import io.github.ytbeam.sorted.model.YtMutation;
import io.github.ytbeam.source.RowReader;
import io.github.ytbeam.source.RowShape;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.values.Row;

/**
 * Brings elements into the form of a scan's rows, and compares such rows by their stored values.
 */
final class RowComparer {

  private final TableSchema table;
  private final List<String> compared;
  private final RowEncoder elementEncoder;
  private final RowReader reader;
  private final RowEncoder rowEncoder;

  RowComparer(Diff diff) {
    String path = diff.path();
    this.table = diff.columns().table();
    this.compared = diff.columns().compared();
    this.elementEncoder = new RowEncoder(path, table, diff.roles());
    this.reader = RowReader.of(path, table, new RowShape(diff.expectedSchema(), FieldRules.STRICT));
    this.rowEncoder =
        new RowEncoder(
            path,
            table,
            ColumnRoles.appending(
                new ColumnFilter(ImmutableSet.copyOf(compared)), FieldRules.STRICT));
  }

  /** Returns the compared columns as a scan would give them once the element was written. */
  Row asRead(Row element) throws BadRowException {
    return reader.read(Yson.of(valuesOf(elementEncoder.encode(YtMutation.overwrite(element)))));
  }

  /** Returns bytes that are equal for two rows exactly if the table takes their keys for equal. */
  byte[] keyOf(Row row) throws BadRowException {
    Map<String, Yson> key = valuesOf(rowEncoder.encode(YtMutation.delete(row)));
    return YsonBinary.write(Yson.of(key.values().stream().map(KeyOrder::canonical).toList()));
  }

  /** Returns the compared columns in which two rows of one key differ. */
  List<String> differingColumns(Row first, Row second) throws BadRowException {
    Map<String, Yson> left = valuesOf(rowEncoder.encode(YtMutation.overwrite(first)));
    Map<String, Yson> right = valuesOf(rowEncoder.encode(YtMutation.overwrite(second)));
    return compared.stream()
        .map(name -> table.columns().get(table.indexOf(name)))
        .filter(column -> !column.isKey() && !valueIn(left, column).equals(valueIn(right, column)))
        .map(Column::name)
        .toList();
  }

  private static Yson valueIn(Map<String, Yson> row, Column column) {
    return DictOrder.sorted(requireNonNull(row.get(column.name())), column.type());
  }

  private Map<String, Yson> valuesOf(EncodedRow row) {
    Map<String, Yson> values = new LinkedHashMap<>();
    for (int i = 0; i < table.names().size(); i++) {
      Yson value = row.values()[i];
      if (value != null) {
        values.put(table.names().get(i), value);
      }
    }
    return values;
  }
}

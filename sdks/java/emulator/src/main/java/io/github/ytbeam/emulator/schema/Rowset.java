package io.github.ytbeam.emulator.schema;

import com.google.common.collect.Lists;
import io.github.ytbeam.emulator.error.Refusal;
import io.github.ytbeam.protocol.schema.ColumnType.Member;
import io.github.ytbeam.protocol.schema.ComplexValues;
import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.protocol.yson.Yson;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Rows in the form that the server stores.
 *
 * @param rows one value for each column, or no values for a row that a lookup did not find
 */
public record Rowset(List<Member> columns, List<Yson[]> rows) {

  /** Returns whole rows of a table. */
  public static Rowset of(TableSchema schema, List<Yson[]> rows) {
    return new Rowset(
        schema.columns().stream().map(each -> new Member(each.name(), each.type())).toList(), rows);
  }

  /** Returns these columns, in this order. */
  public Rowset project(List<String> names) {
    List<String> all = columns.stream().map(Member::name).toList();
    if (names.equals(all)) {
      return this;
    }
    names.forEach(name -> Refusal.check(all.contains(name), "No such column \"%s\"", name));
    List<Integer> positions = names.stream().map(all::indexOf).toList();
    return new Rowset(
        positions.stream().map(columns::get).toList(),
        rows.stream()
            .map(
                row ->
                    row.length == 0
                        ? row
                        : positions.stream().map(i -> row[i]).toArray(Yson[]::new))
            .toList());
  }

  /** Returns a view of the rows as clients get them: maps, or the entity for a missing row. */
  public List<Yson> toYson() {
    return Lists.transform(rows, this::toYson);
  }

  private Yson toYson(Yson[] row) {
    return row.length == 0 ? Yson.entity() : toMap(columns, row);
  }

  /** Returns a row as clients get it, without the columns for which it holds a Java null. */
  public static Yson toMap(List<Member> columns, Yson[] row) {
    Map<String, Yson> values = new LinkedHashMap<>();
    for (int i = 0; i < row.length; i++) {
      if (row[i] != null) {
        Member column = columns.get(i);
        values.put(column.name(), ComplexValues.toNamed(column.type(), row[i].withoutAttributes()));
      }
    }
    return Yson.of(values);
  }
}

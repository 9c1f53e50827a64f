package io.github.ytbeam.emulator.statictable;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.github.ytbeam.emulator.schema.LazyLists;
import io.github.ytbeam.emulator.schema.Rowset;
import io.github.ytbeam.protocol.yson.Yson;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** What a {@code read_table} returns: some columns of some ranges of rows. */
public final class TableRead {
  /** Which entities with attributes are to stand between the rows and say where they are from. */
  public record Controls(boolean tableIndex, boolean rangeIndex, boolean rowIndex) {}

  private final List<Yson> rows;
  private final List<RowRange> ranges;

  public TableRead(Contents contents, Optional<Set<String>> columns, List<Yson> ranges) {
    // Rows are sent as they are read, and by then it is too late for an error in the headers.
    contents.chunks().forEach(Chunk::checkIsKept);
    List<Yson> whole = LazyLists.concat(Lists.transform(contents.rows(), TableRead::toMaps));
    this.ranges =
        ranges.stream().map(range -> RowRange.locate(range, contents.schema(), whole)).toList();
    this.rows =
        columns.isEmpty() ? whole : Lists.transform(whole, row -> project(row, columns.get()));
  }

  /** Returns the response parameters. */
  public Map<String, Yson> parameters() {
    Map<String, Yson> parameters = new LinkedHashMap<>();
    parameters.put(
        "approximate_row_count",
        Yson.of(ranges.stream().mapToLong(range -> range.to() - (long) range.from()).sum()));
    parameters.put("omitted_inaccessible_columns", Yson.of(List.of()));
    ranges.stream()
        .filter(range -> range.from() < range.to())
        .findFirst()
        .ifPresent(first -> parameters.put("start_row_index", Yson.of(first.from())));
    return parameters;
  }

  /** Returns the stream. An index is announced only where a reader could not count it. */
  public List<Yson> items(Controls controls) {
    List<List<Yson>> parts = new ArrayList<>();
    int expectedRow = -1;
    for (int i = 0; i < ranges.size(); i++) {
      RowRange range = ranges.get(i);
      if (range.from() == range.to()) {
        continue;
      }
      if (controls.tableIndex() && parts.isEmpty()) {
        parts.add(control("table_index", 0));
      }
      if (controls.rangeIndex()) {
        parts.add(control("range_index", i));
      }
      if (controls.rowIndex() && (controls.rangeIndex() || range.from() != expectedRow)) {
        parts.add(control("row_index", range.from()));
      }
      parts.add(rows.subList(range.from(), range.to()));
      expectedRow = range.to();
    }
    return LazyLists.concat(parts);
  }

  private static List<Yson> toMaps(Rowset chunk) {
    return Lists.transform(chunk.rows(), row -> Rowset.toMap(chunk.columns(), row));
  }

  private static Yson project(Yson row, Set<String> columns) {
    return Yson.of(Maps.filterKeys(row.asMap(), columns::contains));
  }

  private static List<Yson> control(String name, int index) {
    return List.of(Yson.entity().withAttributes(Map.of(name, Yson.of(index))));
  }
}

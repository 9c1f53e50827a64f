package io.github.ytbeam.sorted.servicelog;

import com.google.common.base.CharMatcher;
import io.github.ytbeam.protocol.key.KeyOrder;
import io.github.ytbeam.protocol.schema.Column;
import io.github.ytbeam.protocol.schema.ColumnType;
import io.github.ytbeam.protocol.schema.SimpleType;
import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.sorted.read.KeyRange;
import io.github.ytbeam.sorted.read.Page;
import io.github.ytbeam.sorted.read.Pager;
import io.github.ytbeam.sorted.read.TableClient;
import io.github.ytbeam.source.QueryText;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;

/**
 * A full outer join of tables with the same key columns, which reads like a single table.
 *
 * @param names a field prefix for each table, or none for a lone table, whose columns keep their
 *     names
 */
record Join(List<String> names, List<TableSchema> tables) {
  private static final String IS_PRESENT = "ispresent";

  static Join of(List<String> names, List<TableClient> clients)
      throws IOException, InterruptedException {
    List<TableSchema> tables = new ArrayList<>();
    for (TableClient client : clients) {
      tables.add(client.describe().schema());
    }
    return new Join(names, tables);
  }

  /** Says what keeps these tables from being a service log. */
  List<String> problems() {
    List<String> problems = new ArrayList<>();
    QueryText.obstacleToPaging(tables.get(0)).ifPresent(problems::add);
    Column first = key().get(0);
    if (first.type().present() != SimpleType.UINT64) {
      problems.add(
          "The first key column must be an evenly spread uint64, such as a farm_hash of the others,"
              + " but \""
              + first.name()
              + "\" is "
              + first.type());
    }
    for (int i = 1; i < tables.size(); i++) {
      if (!describeKey(i).equals(describeKey(0))) {
        problems.add(
            "Joined tables need the same key, but %s has %s and %s has %s"
                .formatted(names.get(0), describeKey(0), names.get(i), describeKey(i)));
      }
    }
    Set<String> seen = new HashSet<>();
    columns().stream()
        .filter(column -> !seen.add(column.name()))
        .forEach(
            column ->
                problems.add(
                    "Two fields would be called \""
                        + column.name()
                        + "\"; join a table under another name"));
    return problems;
  }

  /** Returns the joined schema. The tables must have no {@link #problems}. */
  TableSchema schema() {
    return new TableSchema(columns());
  }

  /**
   * Returns the first page of a range, with at least these fields.
   *
   * @param paths one for each table, in the same order as {@code pagers}
   */
  Page first(KeyRange range, List<String> fields, List<String> paths, List<Pager> pagers)
      throws IOException, InterruptedException {
    NavigableMap<List<Yson>, Map<String, Yson>> rows = new TreeMap<>(KeyOrder::compare);
    List<Page> pages = new ArrayList<>();
    KeyRange covered = range;
    for (int i = 0; i < tables.size(); i++) {
      int table = i;
      List<String> wanted =
          valueColumns(table).stream()
              .map(Column::name)
              .filter(name -> fields.contains(field(table, name)))
              .toList();
      Page page =
          pagers
              .get(table)
              .first(
                  covered,
                  new Pager.Query(
                      paths.get(table),
                      tables.get(table),
                      wanted,
                      Optional.empty(),
                      OptionalLong.empty()));
      if (names.isEmpty()) {
        return page;
      }
      pages.add(page);
      covered = covered.endingAt(page.end());
      for (Map.Entry<List<Yson>, Yson> found : page.rows()) {
        Map<String, Yson> row = rows.computeIfAbsent(found.getKey(), this::rowInNoTable);
        row.put(field(table, IS_PRESENT), Yson.of(true));
        wanted.forEach(
            name ->
                row.put(field(table, name), found.getValue().getOrDefault(name, Yson.entity())));
      }
    }
    // The join is complete only up to the end of the shortest page. Beyond that, a key that is
    // missing from a table's page may still be in the table.
    KeyRange complete = covered;
    for (int table = 0; table < pages.size(); table++) {
      List<Map.Entry<List<Yson>, Yson>> fetched = pages.get(table).rows();
      long used = fetched.stream().filter(row -> complete.contains(row.getKey())).count();
      if (used < fetched.size()) {
        // The unused rows will be fetched again, so shrink this table's pages to waste fewer.
        pagers.get(table).limitTo(2 * used);
      }
    }
    return new Page(
        rows.entrySet().stream()
            .filter(row -> complete.contains(row.getKey()))
            .map(row -> Map.entry(row.getKey(), Yson.of(row.getValue())))
            .toList(),
        complete.to());
  }

  private Map<String, Yson> rowInNoTable(List<Yson> key) {
    Map<String, Yson> row = new HashMap<>();
    for (int i = 0; i < key.size(); i++) {
      row.put(key().get(i).name(), key.get(i));
    }
    for (int table = 0; table < tables.size(); table++) {
      row.put(field(table, IS_PRESENT), Yson.of(false));
    }
    return row;
  }

  private List<Column> columns() {
    if (names.isEmpty()) {
      return tables.get(0).columns();
    }
    List<Column> columns = new ArrayList<>();
    for (int i = 0; i < key().size(); i++) {
      int position = i;
      // One table's key column may be optional, and another's not.
      columns.add(
          tables.stream()
              .flatMap(table -> table.keyColumns().stream().skip(position).limit(1))
              .filter(column -> !column.isRequired())
              .findFirst()
              .orElse(key().get(i)));
    }
    for (int table = 0; table < tables.size(); table++) {
      columns.add(new Column(field(table, IS_PRESENT), SimpleType.BOOL, null, null, null, null));
      for (Column column : valueColumns(table)) {
        ColumnType type =
            column.isRequired() ? new ColumnType.OptionalType(column.type()) : column.type();
        columns.add(new Column(field(table, column.name()), type, null, null, null, null));
      }
    }
    return columns;
  }

  private List<Column> key() {
    return tables.get(0).keyColumns();
  }

  private List<Column> valueColumns(int table) {
    return tables.get(table).columns().stream().filter(column -> !column.isKey()).toList();
  }

  private String field(int table, String column) {
    return names.isEmpty() ? column : names.get(table) + "_" + column;
  }

  private List<String> describeKey(int table) {
    return tables.get(table).keyColumns().stream()
        .map(
            key ->
                String.format(
                    "%s %s%s",
                    key.name(),
                    key.type().present(),
                    key.isComputed()
                        ? " = "
                            + CharMatcher.whitespace().removeFrom(String.valueOf(key.expression()))
                        : ""))
        .toList();
  }
}

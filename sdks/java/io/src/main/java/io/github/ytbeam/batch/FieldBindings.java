package io.github.ytbeam.batch;

import static java.util.stream.Collectors.toList;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import com.google.common.collect.MapMaker;
import io.github.ytbeam.protocol.schema.Column;
import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.rows.ColumnConverter;
import io.github.ytbeam.rows.FieldRules;
import io.github.ytbeam.rows.RowFields;
import io.github.ytbeam.sorted.model.YtWriteMode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.apache.beam.sdk.schemas.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Matches fields to one table's columns. A Beam schema's fields are matched once, and not for each
 * row. Threads may share it.
 */
final class FieldBindings {
  /** In place of a column's index: the field is not to be sent. */
  static final int SKIPPED = -1;

  /** In place of a column's index: the field is to be sent, and the table has no column for it. */
  static final int UNKNOWN = -2;

  private static final int MAX_OTHER_NAMES = 10_000;

  /** Where a field goes in a write and in a delete, and its converter if it has a column. */
  record Binding(String field, int inWrite, int inDelete, @Nullable ColumnConverter converter) {
    int columnIn(YtWriteMode mode) {
      return mode == YtWriteMode.DELETE ? inDelete : inWrite;
    }
  }

  /** A mutation's fields, each as its binding and its value. */
  record Bound(List<Binding> bindings, IntFunction<@Nullable Object> values) {}

  private final Map<String, Binding> columnNames = new HashMap<>();
  private final LoadingCache<String, Binding> otherNames;
  // Weak keys are compared by identity, which is what makes this quick enough for every row.
  private final Map<Schema, List<Binding>> schemas = new MapMaker().weakKeys().makeMap();

  FieldBindings(TableSchema table, ColumnRoles roles) {
    table.names().forEach(name -> columnNames.put(name, match(name, table, roles)));
    otherNames =
        CacheBuilder.newBuilder()
            .maximumSize(MAX_OTHER_NAMES)
            .build(CacheLoader.from(field -> match(field, table, roles)));
  }

  Bound bind(Map<String, @Nullable Object> fields) {
    if (fields instanceof RowFields row) {
      return new Bound(
          schemas.computeIfAbsent(
              row.schema(),
              schema -> schema.getFieldNames().stream().map(this::bindingOf).collect(toList())),
          row::valueAt);
    }
    List<Binding> bindings = new ArrayList<>(fields.size());
    List<@Nullable Object> values = new ArrayList<>(fields.size());
    fields.forEach(
        (field, value) -> {
          bindings.add(bindingOf(field));
          values.add(value);
        });
    return new Bound(bindings, values::get);
  }

  private Binding bindingOf(String field) {
    Binding known = columnNames.get(field);
    return known != null ? known : otherNames.getUnchecked(field);
  }

  private static Binding match(String field, TableSchema table, ColumnRoles roles) {
    FieldRules rules = roles.fields();
    int index = rules.indexOf(field, table);
    Column column = index < 0 ? null : table.columns().get(index);
    String name = column == null ? field : column.name();
    boolean skipped =
        !roles.filter().includes(name)
            || (column == null ? rules.ignores(field, table.names()) : column.isComputed());
    int inWrite = skipped ? SKIPPED : column == null ? UNKNOWN : index;
    boolean identifies = roles.version().contains(name) || (column != null && column.isKey());
    return new Binding(
        field,
        inWrite,
        identifies ? inWrite : SKIPPED,
        column == null ? null : new ColumnConverter(column, rules.inside(field)));
  }
}

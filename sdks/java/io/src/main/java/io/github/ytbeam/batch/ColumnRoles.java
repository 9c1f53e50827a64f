package io.github.ytbeam.batch;

import com.google.common.collect.ImmutableSet;
import io.github.ytbeam.frontend.OptionName;
import io.github.ytbeam.protocol.schema.Column;
import io.github.ytbeam.protocol.schema.ColumnType;
import io.github.ytbeam.protocol.schema.SimpleType;
import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.protocol.schema.ValueType;
import io.github.ytbeam.rows.FieldRules;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.beam.sdk.annotations.Internal;

/**
 * What a write's options say of particular columns.
 *
 * @param version the columns that order a key's changes, which are none in a write without versions
 */
@Internal
public record ColumnRoles(
    ColumnFilter filter, AggregateColumns aggregates, List<String> version, FieldRules fields)
    implements Serializable {
  public static final ColumnRoles NONE =
      new ColumnRoles(ColumnFilter.ALL, AggregateColumns.NONE, List.of(), FieldRules.STRICT);

  private static final ImmutableSet<ValueType> ORDERED =
      ImmutableSet.of(ValueType.INT64, ValueType.UINT64);

  /** Returns the roles of a write that only appends. */
  public static ColumnRoles appending(ColumnFilter filter, FieldRules fields) {
    return new ColumnRoles(filter, AggregateColumns.NONE, List.of(), fields);
  }

  /** Returns these roles with each field name in their filters replaced by its column's name. */
  public ColumnRoles inColumnsOf(TableSchema table) {
    ColumnFilter undecided = aggregates.undecided();
    return new ColumnRoles(
        filter.inColumnsOf(table, fields),
        new AggregateColumns(
            aggregates.names(), undecided == null ? null : undecided.inColumnsOf(table, fields)),
        version,
        fields);
  }

  /** Returns each reason why a table's columns cannot play these roles, with its remedy. */
  public List<String> problemsWith(TableSchema table) {
    List<String> problems = new ArrayList<>(aggregates.problemsWith(table));
    for (String name : version) {
      problemWithVersion(table, name)
          .ifPresent(why -> problems.add("The version column \"" + name + "\" " + why));
    }
    return problems;
  }

  private Optional<String> problemWithVersion(TableSchema table, String name) {
    if (table.indexOf(name) < 0) {
      return Optional.of(
          "is not in the table; add it, or correct " + OptionName.VERSION_COLUMN.inAnyFrontEnd());
    }
    Column column = table.columns().get(table.indexOf(name));
    ColumnType type = column.type().present();
    if (column.isKey()) {
      return Optional.of(
          "is part of the key, so each version is a row; drop "
              + OptionName.VERSION_COLUMN.inAnyFrontEnd());
    }
    if (!ORDERED.contains(type.valueType())
        && type != SimpleType.STRING
        && type != SimpleType.UTF8) {
      return Optional.of("has the type " + type + "; use an integer, a timestamp or a string");
    }
    return filter.includes(name)
        ? Optional.empty()
        : Optional.of("must be in " + OptionName.COLUMN_FILTER.inAnyFrontEnd());
  }
}

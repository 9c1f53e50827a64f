package io.github.ytbeam.batch;

import com.google.common.collect.ImmutableSet;
import io.github.ytbeam.protocol.schema.Column;
import io.github.ytbeam.protocol.schema.TableSchema;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;

/** The columns whose values are deltas, to be folded into what is stored. */
public record AggregateColumns(ImmutableSet<String> names) implements Serializable {
  public static final AggregateColumns NONE = new AggregateColumns(ImmutableSet.of());

  /** Returns each reason why a table cannot take these deltas, with its remedy. */
  public List<String> problemsWith(TableSchema table) {
    List<String> problems = new ArrayList<>();
    for (String name : names) {
      int index = table.indexOf(name);
      String listed = "Column \"" + name + "\" is in withAggregateColumns() but ";
      if (index < 0) {
        problems.add(listed + "not in the table; correct its name");
      } else if (table.columns().get(index).aggregate() == null) {
        problems.add(
            listed + "does not aggregate; drop it from the list, or give it an aggregate like sum");
      }
    }
    // Every request must hold the required columns, and folds all its aggregating ones or none.
    List<Column> aggregating = table.columns().stream().filter(c -> c.aggregate() != null).toList();
    boolean mixed =
        !names.isEmpty() && aggregating.stream().anyMatch(column -> !names.contains(column.name()));
    for (Column column : aggregating) {
      if (mixed && column.isRequired()) {
        problems.add(
            "Column \""
                + column.name()
                + "\" is required and aggregates, so one write cannot fold some columns and replace"
                + " others; list every aggregating column in withAggregateColumns(), or make this"
                + " one optional");
      }
    }
    return problems;
  }

  StoredColumn describe(Column column) {
    return new StoredColumn(
        column.name(),
        column.type(),
        column.isKey(),
        names.contains(column.name()) ? column.aggregate() : null);
  }
}

package io.github.ytbeam.batch;

import com.google.common.collect.ImmutableSet;
import io.github.ytbeam.frontend.OptionName;
import io.github.ytbeam.protocol.schema.Column;
import io.github.ytbeam.protocol.schema.TableSchema;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.Nullable;

/**
 * The columns whose values are deltas, to be folded into what is stored.
 *
 * @param undecided the columns that must not aggregate, since the user has not said whether their
 *     values are deltas; null if there are none
 */
@Internal
public record AggregateColumns(ImmutableSet<String> names, @Nullable ColumnFilter undecided)
    implements Serializable {
  public static final AggregateColumns NONE = new AggregateColumns(ImmutableSet.of());

  public AggregateColumns(ImmutableSet<String> names) {
    this(names, null);
  }

  /** Returns each reason why a table cannot take these deltas, with its remedy. */
  public List<String> problemsWith(TableSchema table) {
    List<String> problems = new ArrayList<>();
    for (String name : names) {
      int index = table.indexOf(name);
      String listed =
          "Column \"" + name + "\" is in " + OptionName.AGGREGATE_COLUMNS.inAnyFrontEnd() + " but ";
      if (index < 0) {
        problems.add(listed + "not in the table; correct its name");
      } else if (table.columns().get(index).aggregate() == null) {
        problems.add(
            listed + "does not aggregate; drop it from the list, or give it an aggregate like sum");
      }
    }
    // Every request must hold all required columns, and either folds all its aggregating columns or
    // replaces them all. So a required column that aggregates rules out a mix of the two.
    List<Column> aggregating = table.columns().stream().filter(c -> c.aggregate() != null).toList();
    boolean mixed =
        !names.isEmpty() && aggregating.stream().anyMatch(column -> !names.contains(column.name()));
    for (Column column : aggregating) {
      if (mixed && column.isRequired()) {
        problems.add(
            String.format(
                "Column \"%s\" is required and aggregates, so one write cannot fold some columns and"
                    + " replace others; list every aggregating column in %s, or make this one optional",
                column.name(), OptionName.AGGREGATE_COLUMNS.inAnyFrontEnd()));
      }
    }
    return problems;
  }

  /** Returns the error for setting a column, if it aggregates and is {@link #undecided}. */
  Optional<String> problemIfUndecided(Column column) {
    return column.aggregate() != null && undecided != null && undecided.includes(column.name())
        ? Optional.of(
            String.format(
                "Column \"%s\" has the aggregate %s, but this write would replace its values; to fold"
                    + " them in, list it in %s, or give that an empty list to replace them",
                column.name(), column.aggregate(), OptionName.AGGREGATE_COLUMNS.inAnyFrontEnd()))
        : Optional.empty();
  }

  StoredColumn describe(int index, Column column) {
    return new StoredColumn(
        index,
        column.name(),
        column.type(),
        column.isKey(),
        names.contains(column.name()) ? column.aggregate() : null);
  }
}

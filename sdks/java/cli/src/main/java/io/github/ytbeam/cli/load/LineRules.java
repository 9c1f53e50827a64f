package io.github.ytbeam.cli.load;

import com.google.common.collect.ImmutableSet;
import io.github.ytbeam.YtTies;
import io.github.ytbeam.batch.AggregateColumns;
import io.github.ytbeam.batch.ColumnFilter;
import io.github.ytbeam.batch.ColumnRoles;
import io.github.ytbeam.rows.FieldRules;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The options that decide what a line does to its row. The sink must have the same ones.
 *
 * @param columns the fields to write, or none for all
 * @param deltas the columns whose values are folded into the stored ones
 */
public record LineRules(
    LineToMutation toMutation,
    ImmutableSet<String> columns,
    ImmutableSet<String> deltas,
    @Nullable String versionColumn,
    @Nullable YtTies ties)
    implements Serializable {

  public static LineRules plain(LineToMutation toMutation) {
    return new LineRules(
        toMutation,
        ImmutableSet.of(),
        ImmutableSet.of(),
        /* versionColumn= */ null,
        /* ties= */ null);
  }

  ColumnRoles roles() {
    return new ColumnRoles(
        new ColumnFilter(columns),
        new AggregateColumns(deltas),
        versionColumn == null ? List.of() : List.of(versionColumn),
        FieldRules.STRICT);
  }

  /** Versions decide alone unless a rule for ties is given, since a tie is then a bad line. */
  boolean orderMatters() {
    return versionColumn == null || ties != null;
  }

  /** Under these rules, of two writes with one version the one that came first stays. */
  boolean firstWriteWins() {
    return ties != null && ties != YtTies.INCOMING_WINS;
  }

  /**
   * No single mutation clears a counter and then adds to it, so such deletes need an earlier job.
   */
  boolean deletesGoFirst() {
    return !deltas.isEmpty() && toMutation.deleteFlag() != null;
  }
}

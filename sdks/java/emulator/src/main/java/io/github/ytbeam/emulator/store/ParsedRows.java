package io.github.ytbeam.emulator.store;

import io.github.ytbeam.protocol.yson.Yson;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Set;

/**
 * Rows that an HTTP proxy has parsed with the table's schema.
 *
 * @param columns the names of the positions in a row
 * @param rows values in their stored form; a Java null is a column that the row leaves alone
 * @param deltaColumns the columns whose values are folded into the stored ones
 * @param lockGroups the groups that a {@link Kind#LOCK} takes
 */
public record ParsedRows(
    NodePath path,
    Kind kind,
    List<String> columns,
    List<Yson[]> rows,
    Set<String> deltaColumns,
    LockType lockType,
    List<String> lockGroups,
    boolean requireSyncReplica)
    implements Modification {

  /** Returns rows that hold only keys. */
  public static ParsedRows ofKeys(
      NodePath path,
      Kind kind,
      List<String> columns,
      List<Yson[]> keys,
      LockType lockType,
      List<String> lockGroups) {
    return new ParsedRows(path, kind, columns, keys, Set.of(), lockType, lockGroups, true);
  }

  public ParsedRows withRequireSyncReplica(boolean required) {
    return new ParsedRows(path, kind, columns, rows, deltaColumns, lockType, lockGroups, required);
  }

  @Override
  public boolean changesRows() {
    return kind != Kind.LOCK && !rows.isEmpty();
  }

  @Override
  public List<RowChange> validate(Table table) {
    RowValidator validator = new RowValidator(table, lockType, lockGroups);
    int[] positions = columns.stream().mapToInt(validator::positionOf).toArray();
    BitSet deltas = new BitSet();
    deltaColumns.forEach(name -> validator.markDelta(validator.positionOf(name), deltas));
    List<RowChange> changes = new ArrayList<>(rows.size());
    for (Yson[] sent : rows) {
      Yson[] values = validator.newRow();
      for (int i = 0; i < sent.length; i++) {
        values[positions[i]] = sent[i];
      }
      changes.add(validator.validate(kind, values, deltas));
    }
    return changes;
  }
}

package io.github.ytbeam.emulator.store;

import static io.github.ytbeam.protocol.error.ErrorCode.DUPLICATE_COLUMN_IN_SCHEMA;

import io.github.ytbeam.emulator.error.Refusal;
import io.github.ytbeam.emulator.schema.ValueRules;
import io.github.ytbeam.protocol.rpc.WireValue;
import io.github.ytbeam.protocol.schema.Column;
import io.github.ytbeam.protocol.yson.Yson;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;

/**
 * Rows that an RPC proxy has decoded without a look at the table.
 *
 * @param names the columns that the values' ids stand for; one that no value uses may be anything
 * @param kinds what happens to each row
 */
public record WireRows(
    NodePath path,
    List<String> names,
    List<Kind> kinds,
    List<Optional<List<WireValue>>> rows,
    boolean requireSyncReplica)
    implements Modification {
  private static final int UNRESOLVED = -1;

  @Override
  public boolean changesRows() {
    return kinds.stream().anyMatch(kind -> kind != Kind.LOCK);
  }

  @Override
  public List<RowChange> validate(Table table) {
    RowValidator validator = new RowValidator(table, LockType.EXCLUSIVE, List.of());

    int[] positions = new int[names.size()];
    Arrays.fill(positions, UNRESOLVED);
    List<RowChange> changes = new ArrayList<>(rows.size());
    for (Optional<List<WireValue>> row : rows) {
      Yson[] values = validator.newRow();
      BitSet deltas = new BitSet(0);
      for (WireValue value : row.orElseThrow(() -> Refusal.of("Row cannot be null"))) {
        int position = positionOf(value.id(), positions, validator);
        if (values[position] != null) {
          throw duplicate(validator.columnAt(position));
        }
        values[position] = ValueRules.fromWire(validator.columnAt(position), value);
        if (value.aggregate()) {
          validator.markDelta(position, deltas);
        }
      }
      changes.add(validator.validate(kinds.get(changes.size()), values, deltas));
    }
    return changes;
  }

  private int positionOf(int id, int[] known, RowValidator validator) {
    if (id >= known.length) {
      throw Refusal.of("Expected value id in range [0:%d] but got %d", known.length - 1, id);
    }
    if (known[id] == UNRESOLVED) {
      known[id] = validator.positionOf(names.get(id));
    }
    return known[id];
  }

  private static Refusal duplicate(Column column) {
    return column.isKey()
        ? Refusal.of("Duplicate key column \"%s\"", column.name())
        : Refusal.of(DUPLICATE_COLUMN_IN_SCHEMA, "Duplicate column \"%s\"", column.name());
  }
}

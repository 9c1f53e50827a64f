package io.github.ytbeam.emulator.store;

import static io.github.ytbeam.emulator.error.Refusal.check;

import io.github.ytbeam.emulator.error.Refusal;
import io.github.ytbeam.emulator.schema.QueueColumns;
import io.github.ytbeam.emulator.schema.Rowset;
import io.github.ytbeam.protocol.error.ErrorCode;
import io.github.ytbeam.protocol.schema.RowLimits;
import io.github.ytbeam.protocol.yson.Yson;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Reads and trims the tablets of ordered tables. Thread-safe. */
public record Queues(Cypress cypress) {
  /** The counters of one tablet. */
  public record TabletInfo(
      long totalRowCount, long trimmedRowCount, long barrierTimestamp, long lastWriteTimestamp) {}

  /** Returns rows of a tablet, up to and including the one that reaches the weight. */
  public Rowset pull(NodePath path, long tablet, long offset, long maxRows, long maxWeight) {
    Table table = cypress.table(path).orderedDynamic();
    check(offset >= 0, "Cannot read table %s at a negative row index %d", path, offset);
    List<Yson[]> rows = new ArrayList<>();
    long weight = 0;
    for (Yson[] row :
        table.queue().read(serving(table, tablet, Tablets.State.FROZEN), offset, maxRows)) {
      rows.add(row);
      weight += 1 + Arrays.stream(row).mapToLong(RowLimits::weight).sum();
      if (weight >= maxWeight) {
        break;
      }
    }
    return Rowset.of(QueueColumns.readable(table.schema()), rows);
  }

  public TabletInfo info(NodePath path, long tablet) {
    synchronized (SharedClock.LOCK) {
      Table table = cypress.table(path).requireDynamic();
      if (table.isSorted()) {
        throw Refusal.notImplemented("get_tablet_infos for sorted tables, such as %s", path);
      }
      Partition partition = table.queue().partition(serving(table, tablet, Tablets.State.FROZEN));
      // No commit is under way while the lock is held, so any fresh timestamp is a barrier.
      return new TabletInfo(
          partition.totalRowCount(),
          partition.trimmedRowCount(),
          SharedClock.next(),
          partition.lastWriteTimestamp());
    }
  }

  /** Drops the rows below an index. One that has been passed already changes nothing. */
  public void trim(NodePath path, long tablet, long count) {
    synchronized (SharedClock.LOCK) {
      Table table = cypress.table(path).orderedDynamic();
      Partition partition = table.queue().partition(serving(table, tablet, Tablets.State.MOUNTED));
      check(
          count <= partition.totalRowCount(),
          "Cannot trim tablet %d at row %d since it only has %d row(s)",
          tablet,
          count,
          partition.totalRowCount());
      partition.trim(count);
    }
  }

  private static int serving(Table table, long tablet, Tablets.State needed) {
    int last = table.tablets().whole().last();
    if (tablet < 0 || tablet > last) {
      throw Refusal.of(
          ErrorCode.NO_SUCH_TABLET,
          "Invalid tablet index for table %s: expected in range [0,%d], got %d",
          table.path(),
          last,
          tablet);
    }
    table.checkServes((int) tablet, needed);
    return (int) tablet;
  }
}

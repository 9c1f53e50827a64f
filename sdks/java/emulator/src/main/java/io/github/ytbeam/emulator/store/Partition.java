package io.github.ytbeam.emulator.store;

import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/** The rows of one tablet of an ordered table. Guarded by {@link SharedClock#LOCK}. */
final class Partition {
  /** Consecutive rows, each as the binary YSON of its values in the schema's order. */
  record Slice(long firstIndex, List<byte[]> rows) {}

  private final List<byte[]> rows = new ArrayList<>();
  private long trimmed;
  private long cumulativeWeight;
  private long lastWriteTimestamp = 1;

  long trimmedRowCount() {
    return trimmed;
  }

  long totalRowCount() {
    return trimmed + rows.size();
  }

  long lastWriteTimestamp() {
    return lastWriteTimestamp;
  }

  /** Accounts for a row that is about to be appended, and returns the weight up to its end. */
  long weigh(long rowWeight) {
    cumulativeWeight += rowWeight;
    return cumulativeWeight;
  }

  void append(byte[] row, long timestamp) {
    rows.add(row);
    lastWriteTimestamp = timestamp;
  }

  /** Counts a row without keeping it, as if the tablet were trimmed at once. */
  void skip(long timestamp) {
    trimmed = totalRowCount() + 1;
    rows.clear();
    lastWriteTimestamp = timestamp;
  }

  void trim(long count) {
    if (count > trimmed) {
      rows.subList(0, (int) (count - trimmed)).clear();
      trimmed = count;
    }
  }

  /** Returns rows from an offset, or from the first surviving row if that has been trimmed. */
  Slice slice(long offset, long maxRows) {
    int from = (int) Math.min(Math.max(offset - trimmed, 0), rows.size());
    int count = (int) Math.min(maxRows, rows.size() - from);
    return new Slice(trimmed + from, List.copyOf(rows.subList(from, from + count)));
  }

  /** Returns a copy with these tablets' surviving rows at its end. */
  Partition followedBy(List<Partition> others) {
    Partition joined = rewrite(UnaryOperator.identity());
    for (Partition other : others) {
      joined.rows.addAll(other.rows);
      joined.cumulativeWeight += other.cumulativeWeight;
    }
    return joined;
  }

  Partition rewrite(UnaryOperator<byte[]> change) {
    Partition copy = new Partition();
    rows.forEach(row -> copy.rows.add(change.apply(row)));
    copy.trimmed = trimmed;
    copy.cumulativeWeight = cumulativeWeight;
    copy.lastWriteTimestamp = lastWriteTimestamp;
    return copy;
  }
}

package io.github.ytbeam.batch;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.Lists;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonBinary;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.Nullable;

/** Writes rows in the format of a {@link Block}. */
@Internal
public final class BlockBuilder {
  private static final byte[] NO_ANNEX = {};

  private final TableRef table;
  private final YsonBinary packed;
  private Dictionary<String> windows = new Dictionary<>();
  private @Nullable StoredColumn[] usedByIndex = {};
  private List<StoredColumn> latestColumns = List.of();
  private int rows;
  private long bytes;

  public BlockBuilder(TableRef table) {
    this(table, 0);
  }

  BlockBuilder(TableRef table, int expectedBytes) {
    this.packed = new YsonBinary(expectedBytes);
    this.table = table;
  }

  /** Returns false if a row was encoded for another schema than the block's rows. */
  @SuppressWarnings("ReferenceEquality") // Rows share their list, so few need the full comparison.
  boolean accepts(BlockRow row) {
    if (row.columns() == latestColumns) {
      return true;
    }
    for (StoredColumn column : row.columns()) {
      StoredColumn used = column.index() < usedByIndex.length ? usedByIndex[column.index()] : null;
      if (used != null && !used.equals(column)) {
        return false;
      }
    }
    return true;
  }

  public void add(BlockRow row, String window) {
    checkArgument(accepts(row), "A block holds rows of one schema");
    List<StoredColumn> columns = row.columns();
    int cells = 0;
    for (int i = 0; i < columns.size(); i++) {
      cells += row.has(i) ? 1 : 0;
    }
    packed
        .int64(Block.MODES.indexOf(row.mode()))
        .int64(windows.indexOf(window))
        .int64(row.bytes())
        .int64(cells);
    for (int i = 0; i < columns.size(); i++) {
      if (row.has(i)) {
        row.writeValue(i, packed.int64(use(columns.get(i))));
      }
    }
    latestColumns = columns;
    rows++;
    bytes += row.bytes();
  }

  /** Returns the block, and empties the builder for the next. */
  public Block build() {
    byte[] header =
        BlockHeader.encode(Arrays.stream(usedByIndex).filter(Objects::nonNull).toList());
    byte[] body =
        packed.toByteArrayAfter(
            YsonBinary.write(Yson.of(Lists.transform(windows.values(), Yson::of))));
    Block block = new Block(table, rows, bytes, header, body, NO_ANNEX);
    packed.clear();
    windows = new Dictionary<>();
    Arrays.fill(usedByIndex, null);
    rows = 0;
    bytes = 0;
    return block;
  }

  int rows() {
    return rows;
  }

  long bytes() {
    return bytes;
  }

  int packedBytes() {
    return packed.size();
  }

  int heapBytes() {
    return packed.capacity();
  }

  private int use(StoredColumn column) {
    if (column.index() >= usedByIndex.length) {
      usedByIndex = Arrays.copyOf(usedByIndex, 2 * column.index() + 1);
    }
    if (usedByIndex[column.index()] == null) {
      usedByIndex[column.index()] = column;
    }
    return column.index();
  }
}

package io.github.ytbeam.batch;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Iterables;
import io.github.ytbeam.protocol.yson.PackedValues;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonParser;
import io.github.ytbeam.sorted.model.YtWriteMode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds the rows and values in blocks, and parses no value. Consecutive blocks reuse an equal
 * header, and rows an equal list of columns.
 */
final class BlockReader {
  private byte @Nullable [] header;
  private @Nullable StoredColumn[] columnsByIndex = {};
  private List<StoredColumn> lastColumns = List.of();

  static List<String> readWindows(YsonParser body) {
    return body.readNode().asList().stream().map(Yson::asString).toList();
  }

  void read(Block block, List<Change> changes) {
    if (!Arrays.equals(header, block.header())) {
      header = block.header();
      List<StoredColumn> columns = BlockHeader.decode(header);
      columnsByIndex =
          new StoredColumn[columns.isEmpty() ? 0 : Iterables.getLast(columns).index() + 1];
      columns.forEach(column -> columnsByIndex[column.index()] = column);
    }
    YsonParser in = new YsonParser(block.body());
    List<String> windows = readWindows(in);
    for (int row = 0; row < block.rows(); row++) {
      YtWriteMode mode = Block.MODES.get(readInt(in));
      String window = windows.get(readInt(in));
      int rowBytes = readInt(in);
      PackedValues values = new PackedValues(block.body(), findCells(in));
      changes.add(new Change(block.table(), mode, lastColumns, values, window, rowBytes));
    }
  }

  /** Returns the bounds of a row's values, and leaves their columns in {@link #lastColumns}. */
  @SuppressWarnings("ReferenceEquality") // At worst, an equal list is made again.
  private int[] findCells(YsonParser in) {
    int cells = readInt(in);
    int[] bounds = new int[2 * cells];
    List<StoredColumn> others = cells == lastColumns.size() ? null : new ArrayList<>();
    for (int i = 0; i < cells; i++) {
      StoredColumn column = requireNonNull(columnsByIndex[readInt(in)]);
      if (others == null && column != lastColumns.get(i)) {
        others = new ArrayList<>(lastColumns.subList(0, i));
      }
      if (others != null) {
        others.add(column);
      }
      bounds[2 * i] = in.position();
      in.skipBinaryNode();
      bounds[2 * i + 1] = in.position();
    }
    lastColumns = requireNonNullElse(others, lastColumns);
    return bounds;
  }

  private static int readInt(YsonParser in) {
    return Math.toIntExact(in.readLong());
  }
}

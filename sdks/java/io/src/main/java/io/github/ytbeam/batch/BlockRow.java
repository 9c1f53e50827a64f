package io.github.ytbeam.batch;

import io.github.ytbeam.protocol.yson.YsonBinary;
import io.github.ytbeam.sorted.model.YtWriteMode;
import java.util.List;
import org.apache.beam.sdk.annotations.Internal;

/** A row that can be added to a block: one that was just encoded, or one from another block. */
@Internal
public interface BlockRow {
  YtWriteMode mode();

  /** Returns the row's size in a request: binary YSON, column names included. */
  int bytes();

  /** Returns the columns for which the row may have values, key columns first. */
  List<StoredColumn> columns();

  /** Returns whether the row has a value for the column at a position in {@link #columns}. */
  boolean has(int position);

  void writeValue(int position, YsonBinary out);
}

package io.github.ytbeam.batch;

import static java.util.Objects.requireNonNull;

import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonBinary;
import io.github.ytbeam.sorted.model.YtWriteMode;
import java.util.List;
import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.Nullable;

/** A mutation that has been checked against its table's schema and converted, ready for a block. */
@Internal
public final class EncodedRow implements BlockRow {
  private final List<StoredColumn> columns;
  private final YtWriteMode mode;
  private final @Nullable Yson[] values;
  private final @Nullable Yson[] routingValues;
  private final int bytes;

  EncodedRow(
      List<StoredColumn> columns,
      YtWriteMode mode,
      @Nullable Yson[] values,
      @Nullable Yson[] routingValues,
      int bytes) {
    this.routingValues = routingValues;
    this.columns = columns;
    this.mode = mode;
    this.values = values;
    this.bytes = bytes;
  }

  /** Returns the values in schema order, with null for a column that is absent. */
  public @Nullable Yson[] values() {
    return values;
  }

  /**
   * Returns the values that choose the row's shard. A change of key goes by its old key, so that it
   * is not overtaken by that key's next row.
   */
  public @Nullable Yson[] routingValues() {
    return routingValues;
  }

  @Override
  public int bytes() {
    return bytes;
  }

  @Override
  public List<StoredColumn> columns() {
    return columns;
  }

  @Override
  public YtWriteMode mode() {
    return mode;
  }

  @Override
  public boolean has(int position) {
    return values[position] != null;
  }

  @Override
  public void writeValue(int position, YsonBinary out) {
    out.node(requireNonNull(values[position]));
  }
}

package io.github.ytbeam.protocol.schema;

import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonBinary;

/** The server's limits on a row of a dynamic table. */
public final class RowLimits {
  /** The most bytes in one string, {@code any} or composite value. */
  public static final int MAX_VALUE_BYTES = 16 << 20;

  /** A row must weigh less than this: 1, plus the {@link #weight} of each value. */
  public static final long ROW_WEIGHT_LIMIT = 128L << 20;

  /** The most levels in a value, its innermost one included. The row takes the 256th. */
  public static final int MAX_VALUE_DEPTH = 255;

  private RowLimits() {}

  /** Returns what a value adds to the weight of its row. */
  public static int weight(Yson value) {
    if (value instanceof Yson.Bytes) {
      return value.asBytes().length;
    }
    if (value instanceof Yson.Int64
        || value instanceof Yson.Uint64
        || value instanceof Yson.Float64) {
      return Long.BYTES;
    }
    if (value instanceof Yson.Bool) {
      return 1;
    }
    return value instanceof Yson.Entity ? 0 : YsonBinary.sizeOf(value);
  }
}

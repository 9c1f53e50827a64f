package io.github.ytbeam.emulator;

import io.github.ytbeam.emulator.store.RowChange;
import io.github.ytbeam.protocol.key.FarmHash;
import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonBinary;
import java.util.ArrayList;
import java.util.List;

/** What has been committed to a table since {@link YtEmulator#discardRows}. */
public final class YtRowTally {
  private final TableSchema schema;
  private long rows;
  private long checksum;

  YtRowTally(TableSchema schema) {
    this.schema = schema;
  }

  /** Returns the number of rows written and deleted, as sent. */
  public synchronized long rows() {
    return rows;
  }

  /**
   * Returns the sum, wrapping around, of a {@code farm_hash} for each row. It takes the values that
   * were sent in schema order, and for a list or a map its binary YSON.
   */
  public synchronized long checksum() {
    return checksum;
  }

  synchronized void add(RowChange change) {
    List<Yson> sent = new ArrayList<>(schema.columns().size());
    for (int i = 0; i < schema.columns().size(); i++) {
      Yson value = change.value(i);
      if (value != null && !schema.columns().get(i).isComputed()) {
        boolean nested =
            value instanceof Yson.ListNode
                || value instanceof Yson.MapNode
                || value instanceof Yson.Attributed;
        sent.add(nested ? Yson.of(YsonBinary.write(value)) : value);
      }
    }
    rows++;
    checksum += FarmHash.of(sent);
  }
}

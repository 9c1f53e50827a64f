package io.github.ytbeam.emulator;

import io.github.ytbeam.emulator.store.RowChange;
import io.github.ytbeam.protocol.key.FarmHash;
import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonBinary;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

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

  void add(RowChange change) {
    addValues(change.values());
  }

  /** Takes values in the schema's order, and after them those of any undeclared columns. */
  synchronized void addValues(List<@Nullable Yson> values) {
    List<Yson> sent = new ArrayList<>(values.size());
    for (int i = 0; i < values.size(); i++) {
      Yson value = values.get(i);
      if (value != null
          && (i >= schema.columns().size() || !schema.columns().get(i).isComputed())) {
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

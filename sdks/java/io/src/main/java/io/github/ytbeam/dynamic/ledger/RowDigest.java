package io.github.ytbeam.dynamic.ledger;

import com.google.common.hash.Hashing;
import io.github.ytbeam.batch.Change;
import io.github.ytbeam.batch.StoredColumn;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonBinary;
import io.github.ytbeam.rows.EntryOrder;
import java.util.List;

/**
 * Fingerprints what a change does, leaving out what a replay may alter: its window, and the order
 * of a Java map's entries. Ledgers hold these digests, so the function is a stored format, and with
 * it the names of the write modes.
 */
final class RowDigest {
  private static final int SLACK_BYTES = 32;

  private RowDigest() {}

  /** Returns the change's digest, which has 16 bytes. */
  static byte[] of(Change change) {
    YsonBinary row = new YsonBinary(change.bytes() + SLACK_BYTES).text(change.mode().name());
    if (!change.table().isOnly()) {
      row.node(Yson.of(List.of(Yson.of(change.table().stored()))));
    }
    for (int i = 0; i < change.values().size(); i++) {
      StoredColumn column = change.columns().get(i);
      row.text(column.name()).node(Yson.of(column.holdsDeltas()));
      if (change.values().isComposite(i)) {
        row.node(EntryOrder.sorted(change.values().get(i), column.type()));
      } else {
        change.writeValue(i, row);
      }
    }
    return row.hash(Hashing.murmur3_128()).asBytes();
  }
}

package io.github.ytbeam.batch;

import io.github.ytbeam.protocol.schema.ColumnType;
import io.github.ytbeam.protocol.schema.SimpleType;
import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.Nullable;

/**
 * A column as it was when a block's rows were encoded.
 *
 * @param index its position in the table's schema
 * @param foldedBy the column's aggregate if the rows hold deltas for it, or null for plain values
 */
@Internal
public record StoredColumn(
    int index, String name, ColumnType type, boolean isKey, @Nullable String foldedBy) {
  public boolean holdsDeltas() {
    return foldedBy != null;
  }

  /** Returns the column that holds a changed key's old value, behind those of a table. */
  static StoredColumn oldKey(int index) {
    return new StoredColumn(
        index, Change.OLD_KEY, SimpleType.YSON, /* isKey= */ false, /* foldedBy= */ null);
  }
}

package io.github.ytbeam.batch;

import io.github.ytbeam.protocol.schema.ColumnType;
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
}

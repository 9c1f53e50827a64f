package io.github.ytbeam.dynamic.ledger;

import com.google.common.hash.Hashing;
import io.github.ytbeam.batch.Change;
import io.github.ytbeam.batch.StoredColumn;
import io.github.ytbeam.protocol.schema.ColumnType;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonBinary;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Fingerprints what a change does, leaving out what a replay may alter: its window, and the order
 * of a Java map's entries. Ledgers hold these digests, so the function is a stored format.
 */
final class RowDigest {
  private static final Comparator<Yson> BY_BYTES =
      Comparator.comparing(YsonBinary::write, Arrays::compareUnsigned);

  private static final int SLACK_BYTES = 32;

  private RowDigest() {}

  /** Returns 16 bytes. */
  static byte[] of(Change change) {
    YsonBinary row = new YsonBinary(change.bytes() + SLACK_BYTES).text(change.mode().name());
    if (!change.table().isEmpty()) {
      row.node(Yson.of(List.of(Yson.of(change.table()))));
    }
    for (int i = 0; i < change.values().size(); i++) {
      StoredColumn column = change.columns().get(i);
      Yson value = change.values().get(i);
      boolean nested = value instanceof Yson.ListNode || value instanceof Yson.MapNode;
      row.text(column.name())
          .node(Yson.of(column.holdsDeltas()))
          .node(nested ? ordered(value, hasDict(column.type())) : value);
    }
    return Hashing.murmur3_128().hashBytes(row.toByteArray()).asBytes();
  }

  private static Yson ordered(Yson value, boolean pairsAreDicts) {
    if (value instanceof Yson.MapNode map) {
      Map<String, Yson> entries = new TreeMap<>();
      map.entries().forEach((name, item) -> entries.put(name, ordered(item, pairsAreDicts)));
      return Yson.of(entries);
    }
    if (!(value instanceof Yson.ListNode list)) {
      return value;
    }
    List<Yson> items = new ArrayList<>();
    list.items().forEach(item -> items.add(ordered(item, pairsAreDicts)));
    if (pairsAreDicts
        && items.stream().allMatch(i -> i instanceof Yson.ListNode p && p.items().size() == 2)) {
      items.sort(BY_BYTES);
    }
    return Yson.of(items);
  }

  private static boolean hasDict(ColumnType type) {
    return type instanceof ColumnType.DictType
        || type.parts().stream().anyMatch(RowDigest::hasDict);
  }
}

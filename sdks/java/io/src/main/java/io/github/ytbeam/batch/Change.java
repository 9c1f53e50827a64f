package io.github.ytbeam.batch;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.hash.HashCode;
import com.google.common.hash.HashFunction;
import com.google.common.hash.Hashing;
import io.github.ytbeam.protocol.key.KeyOrder;
import io.github.ytbeam.protocol.yson.PackedValues;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonBinary;
import io.github.ytbeam.sorted.model.YtWriteMode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.annotations.Internal;

/**
 * One element's change. Its values stay in their block until they are read.
 *
 * @param columns the columns that have values, key columns first
 * @param window the id of the element's window
 * @param bytes its size in a request
 */
@Internal
public record Change(
    TableRef table,
    YtWriteMode mode,
    List<StoredColumn> columns,
    PackedValues values,
    String window,
    int bytes)
    implements BlockRow {

  /**
   * The name under which a change of key holds the old key, as a map. No table's column can have
   * it.
   */
  public static final String OLD_KEY = "$old_key";

  @Override
  public boolean has(int position) {
    return true;
  }

  @Override
  public void writeValue(int position, YsonBinary out) {
    values.copyTo(out, position);
  }

  public Map<String, Yson> row() {
    Map<String, Yson> row = Maps.newLinkedHashMapWithExpectedSize(values.size());
    for (int i = 0; i < values.size(); i++) {
      row.put(columns.get(i).name(), values.get(i));
    }
    return row;
  }

  /** Returns the value of a column, or YSON's null if the change was encoded without it. */
  public Yson valueOf(String name) {
    for (int i = 0; i < columns.size(); i++) {
      if (columns.get(i).name().equals(name)) {
        return values.get(i);
      }
    }
    return Yson.entity();
  }

  /** Returns the key columns' values by name. */
  public Yson key() {
    Map<String, Yson> key = new LinkedHashMap<>();
    for (int i = 0; i < columns.size() && columns.get(i).isKey(); i++) {
      key.put(columns.get(i).name(), values.get(i));
    }
    return Yson.of(key);
  }

  /** Returns the key in a form that is equal for two changes exactly when they address one row. */
  public List<Yson> identity() {
    List<Yson> key = new ArrayList<>();
    for (int i = 0; i < columns.size() && columns.get(i).isKey(); i++) {
      key.add(values.get(i));
    }
    return identityOf(key);
  }

  /** Returns the {@link #identity} of a key's values, given without those of computed columns. */
  public static List<Yson> identityOf(List<Yson> values) {
    List<Yson> key = new ArrayList<>(Lists.transform(values, KeyOrder::canonical));
    // Drop trailing nulls: a row encoded before a key column was added has null in that column.
    while (!key.isEmpty() && key.get(key.size() - 1).isEntity()) {
      key.remove(key.size() - 1);
    }
    return key;
  }

  /**
   * Returns a hash that is equal for two changes whenever their table and {@link #identity} are. A
   * change of key has the hash of its old key, with whose changes it must stay in order.
   */
  public long keyHash() {
    int last = columns.size() - 1;
    if (last >= 0 && columns.get(last).name().equals(OLD_KEY)) {
      PackedValues oldKey = PackedValues.of(List.copyOf(values.get(last).asMap().values()));
      return hashOf(oldKey, oldKey.size());
    }
    int keyColumns = 0;
    while (keyColumns <= last && columns.get(keyColumns).isKey()) {
      keyColumns++;
    }
    return hashOf(values, keyColumns);
  }

  private long hashOf(PackedValues key, int count) {
    HashFunction function = Hashing.farmHashFingerprint64();
    long hash = table.stored().hashCode();
    for (int i = 0; i < count; i++) {
      if (!key.isEntity(i)) {
        HashCode value =
            key.hasOneForm(i)
                ? key.hash(i, function)
                : function.hashBytes(YsonBinary.write(KeyOrder.canonical(key.get(i))));
        hash = 31 * hash + value.asLong();
      }
    }
    return hash;
  }
}

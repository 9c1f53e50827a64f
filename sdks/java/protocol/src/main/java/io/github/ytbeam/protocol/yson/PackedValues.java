package io.github.ytbeam.protocol.yson;

import com.google.common.hash.HashCode;
import com.google.common.hash.HashFunction;
import java.util.AbstractList;
import java.util.List;
import java.util.RandomAccess;

/** Values that stay in binary YSON. Reading one parses it, and writing one only copies it. */
public final class PackedValues extends AbstractList<Yson> implements RandomAccess {
  private final byte[] data;
  private final int[] bounds;

  /**
   * Wraps values without copying them.
   *
   * @param bounds for each value, its offset in the data and the offset behind it
   */
  public PackedValues(byte[] data, int[] bounds) {
    this.data = data;
    this.bounds = bounds;
  }

  public static PackedValues of(List<Yson> values) {
    YsonBinary data = new YsonBinary();
    int[] bounds = new int[2 * values.size()];
    for (int i = 0; i < values.size(); i++) {
      bounds[2 * i] = data.size();
      bounds[2 * i + 1] = data.node(values.get(i)).size();
    }
    return new PackedValues(data.toByteArray(), bounds);
  }

  @Override
  public int size() {
    return bounds.length / 2;
  }

  @Override
  public Yson get(int index) {
    return new YsonParser(data).seek(bounds[2 * index]).readNode();
  }

  /** Returns whether a value is a list or a map, without parsing it. */
  public boolean isComposite(int index) {
    byte first = data[bounds[2 * index]];
    return first == '[' || first == '{';
  }

  /**
   * Returns whether equal keys always have this value's very bytes: it is no double, and holds
   * none.
   */
  public boolean hasOneForm(int index) {
    return data[bounds[2 * index]] != YsonBinary.DOUBLE && !isComposite(index);
  }

  public boolean isEntity(int index) {
    return data[bounds[2 * index]] == '#';
  }

  public HashCode hash(int index, HashFunction function) {
    return function.hashBytes(data, bounds[2 * index], bounds[2 * index + 1] - bounds[2 * index]);
  }

  /** Appends one value to a buffer, and returns the buffer. */
  public YsonBinary copyTo(YsonBinary out, int index) {
    return out.put(data, bounds[2 * index], bounds[2 * index + 1]);
  }

  void copyEntriesTo(YsonBinary out, byte[][] prefixes) {
    out.putEntries(prefixes, data, bounds);
  }

  int bytes() {
    int bytes = 0;
    for (int i = 0; i < bounds.length; i += 2) {
      bytes += bounds[i + 1] - bounds[i];
    }
    return bytes;
  }
}

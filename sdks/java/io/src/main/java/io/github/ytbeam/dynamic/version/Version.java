package io.github.ytbeam.dynamic.version;

import io.github.ytbeam.protocol.key.KeyOrder;
import io.github.ytbeam.protocol.yson.Yson;
import java.util.List;
import java.util.stream.Stream;

/**
 * The values of a change's version columns, ordered by the first that differs. A null is below
 * every value.
 *
 * <p>A value that a change of key has carried over has that change's version followed by its own.
 * It so beats what the new key held before, and older values of the old key, but no later change.
 */
record Version(List<Yson> parts) implements Comparable<Version> {
  /** Below every other version. */
  static final Version NONE = new Version(List.of());

  static Version parse(Yson stored) {
    return new Version(stored instanceof Yson.ListNode list ? list.items() : List.of(stored));
  }

  Yson toYson() {
    return parts.size() == 1 ? parts.get(0) : Yson.of(parts);
  }

  Version followedBy(Version other) {
    return new Version(Stream.concat(parts.stream(), other.parts.stream()).toList());
  }

  /** Returns the version without what {@link #followedBy} has added to its first columns. */
  Version first(int columns) {
    return parts.size() <= columns ? this : new Version(parts.subList(0, columns));
  }

  /** Returns whether this or a version that it was carried over from is below a plain one. */
  boolean reachesBelow(Version limit) {
    return downTo(limit).parts.size() < parts.size();
  }

  /** Returns this without the versions at its end that are below a plain one. */
  Version downTo(Version limit) {
    int width = limit.parts.size();
    int end = parts.size();
    while (width > 0
        && end >= width
        && new Version(parts.subList(end - width, end)).isBelow(limit)) {
      end -= width;
    }
    return first(end);
  }

  boolean isBelow(Version other) {
    return compareTo(other) < 0;
  }

  boolean ties(Version other) {
    return compareTo(other) == 0;
  }

  @Override
  public int compareTo(Version other) {
    for (int i = 0; i < Math.min(parts.size(), other.parts.size()); i++) {
      int order = compare(parts.get(i), other.parts.get(i));
      if (order != 0) {
        return order;
      }
    }
    return Integer.compare(parts.size(), other.parts.size());
  }

  // Signed and unsigned versions can meet, since a tombstone outlives a change of the column's
  // type, as from date to date32.
  private static int compare(Yson left, Yson right) {
    if (left instanceof Yson.Int64 signed && right instanceof Yson.Uint64 unsigned) {
      return signed.value() < 0 ? -1 : Long.compareUnsigned(signed.value(), unsigned.bits());
    }
    if (left instanceof Yson.Uint64 && right instanceof Yson.Int64) {
      return -compare(right, left);
    }
    return KeyOrder.compareValues(left, right);
  }
}

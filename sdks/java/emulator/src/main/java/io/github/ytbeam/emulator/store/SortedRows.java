package io.github.ytbeam.emulator.store;

import static java.nio.file.StandardOpenOption.WRITE;

import com.google.common.collect.Lists;
import io.github.ytbeam.emulator.query.ValueSpan;
import io.github.ytbeam.emulator.schema.Aggregate;
import io.github.ytbeam.protocol.key.KeyOrder;
import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonBinary;
import io.github.ytbeam.protocol.yson.YsonParser;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Every version of every row of a table, whichever tablet it is in. One thread writes at a time.
 * Readers never block it: a version never changes, and they skip those newer than their snapshot.
 */
public final class SortedRows {
  /**
   * A row as one commit left it, and the locks that this commit held.
   *
   * @param values the non-key columns as binary YSON, or null if there is no row
   */
  @SuppressWarnings("ArrayRecordComponent") // Private, and a wrapper would add to every row.
  private record Version(
      long timestamp,
      byte @Nullable [] values,
      LockType lockType,
      int lockGroups,
      @Nullable Version previous) {}

  private final TableSchema schema;
  private final int keyCount;
  private final List<Optional<Aggregate>> aggregates;
  private final Map<List<Yson>, Version> latest = new ConcurrentHashMap<>();

  // Keys are put in order by the next scan. A sorted map made commits several times slower.
  private final Queue<List<Yson>> unsortedKeys = new ConcurrentLinkedQueue<>();
  private List<List<Yson>> sortedKeys = List.of();
  private volatile long retainedTimestamp;
  private volatile long expiredUpTo;
  private volatile @Nullable Consumer<RowChange> diversion;

  SortedRows(TableSchema schema) {
    this.schema = schema;
    this.keyCount = schema.keyColumns().size();
    this.aggregates =
        schema.columns().stream()
            .map(column -> Optional.ofNullable(column.aggregate()).flatMap(Aggregate::named))
            .toList();
  }

  Optional<Yson[]> lookup(List<Yson> key, long timestamp) {
    return Optional.ofNullable(valuesAt(newest(key), timestamp)).map(values -> decode(key, values));
  }

  /** Returns the rows in key order. They are decoded on access, so the list takes little memory. */
  List<Yson[]> scan(long timestamp) {
    List<Map.Entry<List<Yson>, byte[]>> visible = new ArrayList<>();
    for (List<Yson> key : keysInOrder()) {
      byte[] values = valuesAt(newest(key), timestamp);
      if (values != null) {
        visible.add(Map.entry(key, values));
      }
    }
    return Lists.transform(visible, row -> decode(row.getKey(), row.getValue()));
  }

  /** Returns the rows whose first column lies in a span, in key order, as they are needed. */
  Stream<Yson[]> scan(ValueSpan span, long timestamp) {
    List<List<Yson>> keys = keysInOrder();
    // No key compares as equal, so this finds where the span begins.
    int first =
        ~Collections.binarySearch(
            Lists.transform(keys, key -> span.startsAbove(key.get(0)) ? -1 : 1), 0);
    return keys.subList(first, keys.size()).stream()
        .takeWhile(key -> !span.endsBelow(key.get(0)))
        .map(key -> lookup(key, timestamp))
        .flatMap(Optional::stream);
  }

  /** Returns the earliest timestamp at which the rows may be read. */
  long retainedTimestamp() {
    return retainedTimestamp;
  }

  public synchronized void retainFrom(long timestamp) {
    retainedTimestamp = Math.max(retainedTimestamp, timestamp);
  }

  /** Drops the rows that were last written at or before a timestamp. */
  synchronized void expireUpTo(long timestamp) {
    expiredUpTo = Math.max(expiredUpTo, timestamp);
  }

  /** Returns the timestamp of a commit since {@code start} to which this change loses. */
  OptionalLong findConflict(RowChange change, long start) {
    Version version = newest(change.key());
    for (; version != null && version.timestamp() > start; version = version.previous()) {
      if ((version.lockGroups() & change.lockGroups()) != 0
          && change.lockType().conflictsWith(version.lockType())) {
        return OptionalLong.of(version.timestamp());
      }
    }
    return OptionalLong.empty();
  }

  /** Hands later changes over instead of applying them. */
  public void divertTo(Consumer<RowChange> taker) {
    diversion = taker;
  }

  void apply(RowChange change, long timestamp) {
    Consumer<RowChange> taker = diversion;
    if (taker != null) {
      taker.accept(change);
      return;
    }
    Version previous = newest(change.key());
    byte[] stored = valuesAt(previous, timestamp);
    byte[] values =
        switch (change.kind()) {
          case WRITE -> encode(merge(stored, change));
          case DELETE -> null;
          case LOCK -> stored;
        };
    put(
        change.key(),
        new Version(timestamp, values, change.lockType(), change.lockGroups(), previous));
  }

  /** Returns the same history under a schema with further or reordered columns. */
  SortedRows rewrite(TableSchema wider) {
    SortedRows copy = new SortedRows(wider);
    copy.retainedTimestamp = retainedTimestamp;
    copy.expiredUpTo = expiredUpTo;
    for (List<Yson> key : keysInOrder()) {
      Deque<Version> history = new ArrayDeque<>();
      for (Version version = newest(key); version != null; version = version.previous()) {
        history.push(version);
      }
      List<Yson> longKey =
          List.of(Arrays.copyOf(copy.widen(decode(key, null), schema), copy.keyCount));
      for (Version old : history) {
        byte[] values =
            old.values() == null
                ? null
                : copy.encode(copy.widen(decode(key, old.values()), schema));
        copy.put(
            longKey,
            new Version(
                old.timestamp(), values, old.lockType(), old.lockGroups(), copy.newest(longKey)));
      }
    }
    return copy;
  }

  private @Nullable Version newest(List<Yson> key) {
    return latest.get(canonical(key));
  }

  private void put(List<Yson> key, Version version) {
    if (latest.put(canonical(key), version) == null) {
      unsortedKeys.add(key);
    }
  }

  /** Returns equal lists for keys that compare as equal, such as 0.0 and -0.0. */
  private static List<Yson> canonical(List<Yson> key) {
    List<Yson> canonical = Lists.transform(key, KeyOrder::canonical);
    return canonical.equals(key) ? key : List.copyOf(canonical);
  }

  private synchronized List<List<Yson>> keysInOrder() {
    if (!unsortedKeys.isEmpty()) {
      List<List<Yson>> added = new ArrayList<>();
      for (List<Yson> key = unsortedKeys.poll(); key != null; key = unsortedKeys.poll()) {
        added.add(key);
      }
      added.sort(KeyOrder::compare);
      // Sorting all keys again would compare each of them for every page of a scan during writes.
      List<List<Yson>> keys = new ArrayList<>(sortedKeys.size() + added.size());
      int copied = 0;
      for (List<Yson> key : added) {
        int place = ~Collections.binarySearch(sortedKeys, key, KeyOrder::compare);
        keys.addAll(sortedKeys.subList(copied, place));
        keys.add(key);
        copied = place;
      }
      keys.addAll(sortedKeys.subList(copied, sortedKeys.size()));
      sortedKeys = keys;
    }
    return sortedKeys;
  }

  private Yson[] widen(Yson[] row, TableSchema narrower) {
    return schema.columns().stream()
        .mapToInt(column -> narrower.indexOf(column.name()))
        .mapToObj(index -> index < 0 ? Yson.entity() : row[index])
        .toArray(Yson[]::new);
  }

  private Yson[] merge(byte @Nullable [] stored, RowChange change) {
    Yson[] row = decode(change.key(), stored);
    for (int i = keyCount; i < row.length; i++) {
      Yson value = change.value(i);
      if (value != null) {
        row[i] = change.isDelta(i) ? aggregates.get(i).orElseThrow().fold(row[i], value) : value;
      }
    }
    return row;
  }

  private byte @Nullable [] valuesAt(@Nullable Version newest, long timestamp) {
    Version version = newest;
    while (version != null && version.timestamp() > timestamp) {
      version = version.previous();
    }
    return version == null || version.timestamp() <= expiredUpTo ? null : version.values();
  }

  private byte[] encode(Yson[] row) {
    YsonBinary values = new YsonBinary();
    for (int i = keyCount; i < row.length; i++) {
      values.node(row[i]);
    }
    return values.toByteArray();
  }

  private Yson[] decode(List<Yson> key, byte @Nullable [] values) {
    Yson[] row = key.toArray(new Yson[schema.columns().size()]);
    YsonParser parser = values == null ? null : new YsonParser(values);
    for (int i = keyCount; i < row.length; i++) {
      row[i] = parser == null ? Yson.entity() : parser.readNode();
    }
    return row;
  }
}

package io.github.ytbeam.emulator.store;

import static io.github.ytbeam.emulator.error.Refusal.check;

import io.github.ytbeam.emulator.query.ValueSpan;
import io.github.ytbeam.emulator.schema.LazyLists;
import io.github.ytbeam.emulator.schema.QueueColumns;
import io.github.ytbeam.protocol.schema.Column;
import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonBinary;
import io.github.ytbeam.protocol.yson.YsonParser;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rows of an ordered table, by tablet. Resharding or a new schema makes a new instance. */
public final class OrderedRows {
  private static final int INDEX_COLUMNS = 2;

  private final TableSchema schema;
  private final List<Partition> partitions;
  private volatile @Nullable Consumer<RowChange> diversion;

  OrderedRows(TableSchema schema) {
    this(schema, List.of(new Partition()));
  }

  private OrderedRows(TableSchema schema, List<Partition> partitions) {
    this.schema = schema;
    this.partitions = partitions;
  }

  /** Hands later rows over instead of keeping them. */
  public void divertTo(Consumer<RowChange> taker) {
    diversion = taker;
  }

  Partition partition(int tablet) {
    return partitions.get(tablet);
  }

  /** Appends a row, with {@code stamp} as its {@code $timestamp}. */
  void append(RowChange change, long timestamp, long stamp) {
    Partition partition = partitions.get(change.tablet());
    Consumer<RowChange> taker = diversion;
    if (taker != null) {
      taker.accept(change);
      partition.skip(timestamp);
      return;
    }
    int stampAt = schema.indexOf(QueueColumns.TIMESTAMP);
    int weightAt = schema.indexOf(QueueColumns.CUMULATIVE_DATA_WEIGHT);
    long cumulativeWeight =
        partition.weigh(
            change.weight() + (stampAt < 0 ? 0 : Long.BYTES) + (weightAt < 0 ? 0 : Long.BYTES));
    YsonBinary row = new YsonBinary();
    for (int i = 0; i < schema.columns().size(); i++) {
      if (i == stampAt) {
        row.node(Yson.unsigned(stamp));
      } else if (i == weightAt) {
        row.int64(cumulativeWeight);
      } else {
        row.node(Objects.requireNonNullElse(change.value(i), Yson.entity()));
      }
    }
    partition.append(row.toByteArray(), timestamp);
  }

  /** Returns rows in the form of {@link QueueColumns#readable}. They are decoded on access. */
  List<Yson[]> read(int tablet, long offset, long maxRows) {
    Partition.Slice slice;
    synchronized (SharedClock.LOCK) {
      slice = partitions.get(tablet).slice(offset, maxRows);
    }
    return LazyLists.of(
        slice.rows().size(), i -> decode(tablet, slice.firstIndex() + i, slice.rows().get(i)));
  }

  /** Returns the surviving rows of the tablets whose indexes lie in a span. */
  List<Yson[]> scan(ValueSpan tablets) {
    synchronized (SharedClock.LOCK) {
      return LazyLists.concat(
          IntStream.range(0, partitions.size())
              .filter(i -> !tablets.startsAbove(Yson.of(i)) && !tablets.endsBelow(Yson.of(i)))
              .mapToObj(i -> read(i, 0, Long.MAX_VALUE))
              .toList());
    }
  }

  /** Adds empty tablets after a range, or glues its trailing ones to the last that is kept. */
  OrderedRows reshard(Tablets.Range range, int count) {
    List<Partition> changed = new ArrayList<>(partitions);
    int keptEnd = range.first() + count;
    int oldEnd = range.last() + 1;
    if (keptEnd >= oldEnd) {
      changed.addAll(oldEnd, Stream.generate(Partition::new).limit(keptEnd - oldEnd).toList());
    } else {
      List<Partition> dropped = partitions.subList(keptEnd, oldEnd);
      check(
          dropped.stream()
              .allMatch(
                  each ->
                      each.trimmedRowCount() == 0
                          || each.trimmedRowCount() == each.totalRowCount()),
          "Some chunks of a tablet are not fully trimmed; such a tablet cannot participate in"
              + " resharding");
      changed.set(keptEnd - 1, partitions.get(keptEnd - 1).followedBy(dropped));
      changed.subList(keptEnd, oldEnd).clear();
    }
    OrderedRows resharded = new OrderedRows(schema, changed);
    resharded.diversion = diversion;
    return resharded;
  }

  /** Returns the same rows under a schema with further or reordered columns. */
  OrderedRows rewrite(TableSchema wider) {
    return new OrderedRows(
        wider, partitions.stream().map(each -> each.rewrite(row -> widen(row, wider))).toList());
  }

  private byte[] widen(byte[] stored, TableSchema wider) {
    Yson[] row = decode(0, 0, stored);
    YsonBinary widened = new YsonBinary();
    for (Column column : wider.columns()) {
      int index = schema.indexOf(column.name());
      widened.node(index < 0 ? Yson.entity() : row[INDEX_COLUMNS + index]);
    }
    return widened.toByteArray();
  }

  private Yson[] decode(int tablet, long index, byte[] stored) {
    Yson[] row = new Yson[INDEX_COLUMNS + schema.columns().size()];
    row[0] = Yson.of(tablet);
    row[1] = Yson.of(index);
    YsonParser parser = new YsonParser(stored);
    for (int i = INDEX_COLUMNS; i < row.length; i++) {
      row[i] = parser.readNode();
    }
    return row;
  }
}

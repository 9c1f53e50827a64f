package io.github.ytbeam.emulator.store;

import static io.github.ytbeam.emulator.error.Refusal.check;
import static io.github.ytbeam.protocol.error.ErrorCode.INVALID_TABLET_STATE;
import static io.github.ytbeam.protocol.error.ErrorCode.SCHEMA_VIOLATION;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableMap;
import io.github.ytbeam.emulator.error.Refusal;
import io.github.ytbeam.emulator.schema.ValueRules;
import io.github.ytbeam.protocol.key.KeyOrder;
import io.github.ytbeam.protocol.key.Pivots;
import io.github.ytbeam.protocol.schema.Column;
import io.github.ytbeam.protocol.schema.SimpleType;
import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.protocol.schema.ValueType;
import io.github.ytbeam.protocol.yson.Yson;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The tablets of a table: where each one starts, and whether it serves. Immutable. */
public record Tablets(Pivots pivots, List<Tablet> all) {
  /** A change of state that takes no time. */
  public static final BooleanSupplier AT_ONCE = () -> true;

  private static final int MAX_COUNT = 10_000;

  /** What a tablet serves: nothing, reads, or reads and writes. */
  public enum State {
    UNMOUNTED,
    MOUNTING,
    FROZEN_MOUNTING,
    FROZEN,
    MOUNTED;

    @Override
    public String toString() {
      return Ascii.toLowerCase(name());
    }
  }

  /** One tablet, which is still mounting until it has {@code arrived} in its target state. */
  public record Tablet(String id, State target, BooleanSupplier arrived) {
    private static Tablet create() {
      return new Tablet(Ids.TABLET.next(), State.UNMOUNTED, AT_ONCE);
    }

    public State state() {
      if (arrived.getAsBoolean()) {
        return target;
      }
      return target == State.FROZEN ? State.FROZEN_MOUNTING : State.MOUNTING;
    }
  }

  /** Consecutive tablets, with both ends included. */
  public record Range(int first, int last) {}

  static Tablets one() {
    return new Tablets(Pivots.ONE_TABLET, List.of(Tablet.create()));
  }

  /** Returns pivots that cut the range of the first key column into equal parts. */
  public static List<List<Yson>> uniformPivots(TableSchema schema, long count) {
    check(count > 0 && count <= MAX_COUNT, "Tablet count must be from 1 to %d", MAX_COUNT);
    if (!(schema.columns().get(0).type().present() instanceof SimpleType type)
        || !EnumSet.range(SimpleType.INT8, SimpleType.UINT64).contains(type)) {
      throw Refusal.of("First key column has improper type for a uniform reshard: not an integer");
    }
    BigInteger values =
        new BigInteger(Long.toUnsignedString(type.max() - type.min())).add(BigInteger.ONE);
    List<List<Yson>> pivots = new ArrayList<>(List.of(List.of()));
    for (long i = 1; i < count; i++) {
      long bits =
          type.min()
              + values
                  .multiply(BigInteger.valueOf(i))
                  .divide(BigInteger.valueOf(count))
                  .longValue();
      pivots.add(
          List.of(type.valueType() == ValueType.INT64 ? Yson.of(bits) : Yson.unsigned(bits)));
    }
    return pivots;
  }

  public Range whole() {
    return new Range(0, all.size() - 1);
  }

  /**
   * Moves tablets to a state. Each must be there or on its way already, or in one of {@code from}.
   */
  public Tablets transition(Range range, Set<State> from, State to, BooleanSupplier arrived) {
    checkRange(range);
    List<Tablet> changed = new ArrayList<>(all);
    for (int i = range.first(); i <= range.last(); i++) {
      Tablet tablet = all.get(i);
      if (tablet.target() == to) {
        continue;
      }
      State state = tablet.state();
      if (!from.contains(state)) {
        throw Refusal.of(INVALID_TABLET_STATE, "Tablet %s is in \"%s\" state", tablet.id(), state);
      }
      changed.set(i, new Tablet(tablet.id(), to, arrived));
    }
    return new Tablets(pivots, changed);
  }

  /** Replaces unmounted tablets with new ones that start at these keys. */
  public Tablets reshard(Range range, List<List<Yson>> keys, TableSchema schema) {
    checkUnmounted(range, "reshard the table");
    check(!keys.isEmpty(), "Tablet count must be positive");
    keys.forEach(key -> checkPivot(key, schema));
    check(
        KeyOrder.compare(keys.get(0), pivots.keys().get(range.first())) == 0,
        "First pivot key must match that of the first tablet in the resharded range");
    List<Tablet> tablets = splice(all, range, keys.stream().map(key -> Tablet.create()).toList());
    check(tablets.size() <= MAX_COUNT, "Tablet count cannot exceed the limit of %d", MAX_COUNT);
    return new Tablets(new Pivots(splice(pivots.keys(), range, keys)), tablets);
  }

  /** Replaces unmounted tablets of an ordered table, whose pivots are just their indexes. */
  Tablets resize(Range range, long count) {
    checkUnmounted(range, "reshard the table");
    check(count > 0, "Tablet count must be positive");
    long others = all.size() - (range.last() + 1L - range.first());
    check(count <= MAX_COUNT - others, "Tablet count cannot exceed the limit of %d", MAX_COUNT);
    List<Tablet> tablets =
        splice(all, range, Stream.generate(Tablet::create).limit(count).toList());
    List<List<Yson>> indexes = new ArrayList<>(Pivots.ONE_TABLET.keys());
    IntStream.range(1, tablets.size()).forEach(index -> indexes.add(List.of(Yson.of(index))));
    return new Tablets(new Pivots(indexes), tablets);
  }

  void checkUnmounted(Range range, String action) {
    checkRange(range);
    if (all.subList(range.first(), range.last() + 1).stream()
        .anyMatch(tablet -> tablet.state() != State.UNMOUNTED)) {
      throw Refusal.of(
          INVALID_TABLET_STATE, "Cannot %s since not all tablets are unmounted", action);
    }
  }

  /** Returns the {@code tablet_state} attribute. */
  String state() {
    if (!all.stream().allMatch(tablet -> tablet.arrived().getAsBoolean())) {
      return "transient";
    }
    List<State> states = all.stream().map(Tablet::target).distinct().toList();
    return states.size() == 1 ? states.get(0).toString() : "mixed";
  }

  /** Returns the {@code tablets} attribute. Tablets take the cells of their bundle in turn. */
  Yson describe(boolean sorted, List<String> cells) {
    List<Yson> described = new ArrayList<>();
    for (Tablet tablet : all) {
      int index = described.size();
      Yson entry =
          Yson.of(
              ImmutableMap.of(
                  "index", Yson.of(index),
                  "tablet_id", Yson.of(tablet.id()),
                  "state", Yson.of(tablet.state().toString())));
      if (tablet.state() != State.UNMOUNTED && !cells.isEmpty()) {
        entry = entry.with("cell_id", Yson.of(cells.get(index % cells.size())));
      }
      described.add(sorted ? entry.with("pivot_key", Yson.of(pivots.keys().get(index))) : entry);
    }
    return Yson.of(described);
  }

  private void checkRange(Range range) {
    check(
        0 <= range.first() && range.first() <= range.last() && range.last() < all.size(),
        "Tablet indexes %d to %d are out of range [0, %d]",
        range.first(),
        range.last(),
        all.size() - 1);
  }

  private static void checkPivot(List<Yson> key, TableSchema schema) {
    if (key.size() > schema.keyColumns().size()) {
      throw Refusal.of(SCHEMA_VIOLATION, "Pivot key must form a prefix of key");
    }
    for (int i = 0; i < key.size(); i++) {
      Column column = schema.columns().get(i);
      Yson value = key.get(i);
      if (!value.isEntity() && !ValueRules.isStoredAs(column.type().valueType(), value)) {
        throw Refusal.of(
            SCHEMA_VIOLATION,
            "Mismatched type of column \"%s\" in pivot key: expected %s, found %s",
            column.name(),
            column.type().present(),
            value.kind());
      }
    }
  }

  private static <T> List<T> splice(List<T> items, Range range, List<T> replacement) {
    List<T> spliced = new ArrayList<>(items.subList(0, range.first()));
    spliced.addAll(replacement);
    spliced.addAll(items.subList(range.last() + 1, items.size()));
    return spliced;
  }
}

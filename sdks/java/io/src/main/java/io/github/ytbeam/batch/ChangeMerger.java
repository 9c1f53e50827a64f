package io.github.ytbeam.batch;

import com.google.common.collect.Lists;
import io.github.ytbeam.client.Modification;
import io.github.ytbeam.protocol.yson.MapShape;
import io.github.ytbeam.protocol.yson.Yson;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.annotations.Internal;

/**
 * Turns a batch into requests. A request has one mode for all its rows, so the changes of each key
 * are first merged, in order, into one {@link RowEffect}. A change that is alone with its key needs
 * no merging, and its values go from the block to the request unparsed.
 */
@Internal
public final class ChangeMerger {
  private final Map<Modification.Kind, List<Yson>> byKind = new EnumMap<>(Modification.Kind.class);
  private final Map<List<Yson>, RowEffect> effects = new LinkedHashMap<>();
  private final Map<List<StoredColumn>, Shape> shapes = new HashMap<>();
  private Shape latest = Shape.of(List.of());

  /** What follows from a row's columns. */
  private record Shape(List<StoredColumn> columns, MapShape names, long plainValues, long deltas) {
    static Shape of(List<StoredColumn> columns) {
      long deltas = columns.stream().filter(StoredColumn::holdsDeltas).count();
      return new Shape(
          columns,
          new MapShape(Lists.transform(columns, StoredColumn::name)),
          columns.stream().filter(column -> !column.isKey()).count() - deltas,
          deltas);
    }
  }

  private ChangeMerger() {}

  public static List<Modification> merge(String path, List<Change> changes) {
    long[] hashes = changes.stream().mapToLong(Change::keyHash).toArray();
    KeySet repeated = repeatedAmong(hashes);
    ChangeMerger merger = new ChangeMerger();
    for (int i = 0; i < hashes.length; i++) {
      Change change = changes.get(i);
      if (repeated.contains(hashes[i]) || !merger.addUnmerged(change)) {
        merger.effects.computeIfAbsent(change.identity(), key -> new RowEffect()).apply(change);
      }
    }
    merger.effects.values().forEach(effect -> effect.sendTo(merger::add));
    List<Modification> modifications = new ArrayList<>();
    merger.byKind.forEach((kind, rows) -> modifications.add(new Modification(path, kind, rows)));
    return modifications;
  }

  private static KeySet repeatedAmong(long[] hashes) {
    KeySet seen = new KeySet(hashes.length);
    long[] again = Arrays.stream(hashes).filter(hash -> !seen.add(hash)).toArray();
    KeySet repeated = new KeySet(again.length);
    Arrays.stream(again).forEach(repeated::add);
    return repeated;
  }

  /**
   * Adds a change as it is, or returns false if it needs more or less than one row of its values.
   */
  private boolean addUnmerged(Change change) {
    Shape shape = shapeOf(change);
    Modification.Kind kind =
        switch (change.mode()) {
          case DELETE ->
              shape.plainValues() + shape.deltas() == 0 ? Modification.Kind.DELETE : null;
          case OVERWRITE -> shape.deltas() == 0 ? Modification.Kind.OVERWRITE : null;
          case UPDATE ->
              shape.deltas() == 0
                  ? Modification.Kind.UPDATE
                  : shape.plainValues() == 0 ? Modification.Kind.AGGREGATE : null;
        };
    if (kind != null) {
      add(kind, shape.names().of(change.values()));
    }
    return kind != null;
  }

  @SuppressWarnings("ReferenceEquality") // Neighbouring rows share their list of columns.
  private Shape shapeOf(Change change) {
    if (latest.columns() != change.columns()) {
      Shape known = shapes.computeIfAbsent(change.columns(), Shape::of);
      latest = new Shape(change.columns(), known.names(), known.plainValues(), known.deltas());
    }
    return latest;
  }

  private void add(Modification.Kind kind, Yson row) {
    byKind.computeIfAbsent(kind, any -> new ArrayList<>()).add(row);
  }
}

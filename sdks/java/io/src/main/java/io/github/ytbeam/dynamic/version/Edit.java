package io.github.ytbeam.dynamic.version;

import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.github.ytbeam.batch.Change;
import io.github.ytbeam.batch.StoredColumn;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.sorted.model.YtWriteMode;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What one change does to one key, or what an earlier one has left there.
 *
 * @param source the change's index in its batch, or a negative number if it comes from none
 * @param values the columns outside the key, which are parsed only if they are needed
 * @param defaulted the columns whose values are the table's defaults, since the change lacks them
 * @param verbatim the change, if sending it as it is has this edit's effect
 */
record Edit(
    int source,
    Version version,
    YtWriteMode mode,
    Supplier<Map<String, Yson>> values,
    Set<String> defaulted,
    @Nullable Change verbatim) {
  static final int STORED = -1;
  private static final int BY_TRUNCATION = -2;

  /** The start of a key that has no history. */
  static final Edit NOTHING = delete(STORED, Version.NONE);

  static Edit of(int source, Version version, Change change, Map<String, Yson> defaults) {
    List<String> names = Lists.transform(change.columns(), StoredColumn::name);
    Set<String> defaulted =
        change.mode() == YtWriteMode.OVERWRITE && !defaults.isEmpty()
            ? ImmutableSet.copyOf(Sets.difference(defaults.keySet(), Set.copyOf(names)))
            : Set.of();
    return new Edit(
        source,
        version,
        change.mode(),
        Suppliers.memoize(() -> valuesOf(change, Maps.filterKeys(defaults, defaulted::contains))),
        defaulted,
        defaulted.isEmpty() && !names.contains(Change.OLD_KEY) ? change : null);
  }

  static Edit delete(int source, Version version) {
    return new Edit(source, version, YtWriteMode.DELETE, Map::of, Set.of(), /* verbatim= */ null);
  }

  static Edit stored(Version version, YtWriteMode mode, Supplier<Map<String, Yson>> row) {
    return new Edit(STORED, version, mode, row, Set.of(), /* verbatim= */ null);
  }

  /** Returns the update by which a truncation empties one column. */
  static Edit clearing(String column, Version version) {
    return new Edit(
        BY_TRUNCATION,
        version,
        YtWriteMode.UPDATE,
        () -> Map.of(column, Yson.entity()),
        Set.of(),
        /* verbatim= */ null);
  }

  /** Returns the update that takes some of these columns along to a row's new key. */
  Edit carriedOver(int change, Version movedAt, Set<String> columns) {
    Map<String, Yson> carried = Maps.toMap(columns, this::valueOf);
    return new Edit(
        change,
        movedAt.followedBy(version),
        YtWriteMode.UPDATE,
        () -> carried,
        defaulted,
        /* verbatim= */ null);
  }

  /** Returns this edit, or if it leaves a column null, one that has only that column's default. */
  Edit orDefault(String column, Map<String, Yson> defaults) {
    Yson value = defaults.get(column);
    return value == null || !valueOf(column).isEntity()
        ? this
        : new Edit(
            source, version, mode, () -> Map.of(column, value), Set.of(), /* verbatim= */ null);
  }

  boolean isDelete() {
    return mode == YtWriteMode.DELETE;
  }

  boolean isPartial() {
    return mode == YtWriteMode.UPDATE;
  }

  boolean isNew() {
    return source != STORED;
  }

  Set<String> columns() {
    return values.get().keySet();
  }

  Yson valueOf(String column) {
    return values.get().getOrDefault(column, Yson.entity());
  }

  private static Map<String, Yson> valuesOf(Change change, Map<String, Yson> defaults) {
    Map<String, Yson> values = new LinkedHashMap<>(defaults);
    for (int i = 0; i < change.columns().size() && change.mode() != YtWriteMode.DELETE; i++) {
      StoredColumn column = change.columns().get(i);
      if (!column.isKey() && !column.name().equals(Change.OLD_KEY)) {
        values.put(column.name(), change.values().get(i));
      }
    }
    return values;
  }
}

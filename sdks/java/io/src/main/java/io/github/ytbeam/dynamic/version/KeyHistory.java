package io.github.ytbeam.dynamic.version;

import com.google.common.collect.Comparators;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.github.ytbeam.batch.Change;
import io.github.ytbeam.client.Modification;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.sorted.model.YtWriteMode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntConsumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One key within one transaction: which edit each column's value comes from. That is the newest
 * update which has the column or else the floor, which is the newest overwrite or delete. The
 * result does not depend on the order in which edits are applied.
 */
final class KeyHistory {
  private final Yson key;
  private final Tombstone tombstone;
  private final boolean isStored;
  private final Version storedVersion;
  private final Map<String, Edit> updates = new HashMap<>();
  private final List<Heir> heirs;
  private final Map<String, Yson> filled = new HashMap<>();
  private Map<String, Yson> storedValues;
  private Edit floor;
  private boolean hasNewFloor;
  private boolean mustWrite;
  private @Nullable Version undecided;

  /**
   * Takes up what is stored for a key.
   *
   * @param row the stored row's columns outside the key, or at least those of its version
   */
  KeyHistory(Yson key, Optional<Map<String, Yson>> row, Tombstone tombstone, VersionSpec spec) {
    this.key = key;
    this.tombstone = tombstone;
    this.isStored = row.isPresent();
    this.storedValues = row.orElse(Map.of());
    this.heirs = new ArrayList<>(tombstone.heirs());
    Version ofRow =
        isStored
            ? spec.versionOf(name -> storedValues.getOrDefault(name, Yson.entity()))
            : Version.NONE;
    // The columns' versions hold only while the row is as their newest update left it.
    boolean isPartial =
        tombstone.columns().values().stream()
            .max(Comparator.naturalOrder())
            .filter(newest -> newest.first(spec.columns().size()).ties(ofRow))
            .isPresent();
    if (isPartial) {
      tombstone
          .columns()
          .forEach((name, version) -> updates.put(name, stored(version, YtWriteMode.UPDATE)));
    }
    if (tombstone.isDelete() && (isPartial || ofRow.isBelow(tombstone.floor()))) {
      this.floor = Edit.delete(Edit.STORED, tombstone.floor());
    } else {
      this.floor =
          isStored
              ? stored(isPartial ? tombstone.floor() : ofRow, YtWriteMode.OVERWRITE)
              : Edit.NOTHING;
    }
    this.storedVersion = newest();
  }

  Yson key() {
    return key;
  }

  Version floor() {
    return floor.version();
  }

  List<Heir> heirs() {
    return heirs;
  }

  /** Returns the newest version of the key before this transaction. */
  Version storedVersion() {
    return storedVersion;
  }

  Version newest() {
    Version newest = floor.version();
    for (Edit update : updates.values()) {
      newest = Comparators.max(newest, update.version());
    }
    return newest;
  }

  boolean hasRow() {
    return !floor.isDelete() || !updates.isEmpty();
  }

  /** Returns the columns that the stored row or an edit has. */
  Set<String> columns() {
    return Sets.union(storedValues.keySet(), Sets.union(floor.columns(), updates.keySet()));
  }

  Edit holderOf(String column) {
    return updates.getOrDefault(column, floor);
  }

  /** Returns whether an edit of this version can be judged only by the stored row's values. */
  boolean needsValuesFor(Version version) {
    return isStored && !version.isBelow(floor()) && !storedVersion.isBelow(version);
  }

  /** Returns whether a truncation may leave some of the stored row's columns. */
  boolean needsValuesToTruncate(Version below) {
    return (!updates.isEmpty() && floor().isBelow(below))
        || updates.values().stream().anyMatch(update -> update.version().reachesBelow(below));
  }

  void setStoredValues(Map<String, Yson> values) {
    storedValues = values;
  }

  /** Forgets all that is older than a version. */
  void truncate(Version below) {
    if (floor().isBelow(below)) {
      boolean losesColumns = updates.values().removeIf(update -> update.version().isBelow(below));
      if (losesColumns || (isStored && (!floor.isDelete() || updates.isEmpty()))) {
        setFloor(Edit.NOTHING);
      }
    }
    if (needsValuesToTruncate(below)) {
      // A value that came with a change of key is gone too, if the old key had it from before.
      updates.replaceAll(
          (column, update) ->
              update.version().reachesBelow(below)
                  ? Edit.clearing(column, update.version().downTo(below))
                  : update);
      mustWrite |= updates.values().stream().anyMatch(Edit::isNew);
    }
  }

  /** Gives a column of the stored row its default, if it is null. */
  void fill(String column, Yson value) {
    if (isStored && hasRow() && storedValues.getOrDefault(column, Yson.entity()).isEntity()) {
      filled.put(column, value);
    }
  }

  /** Makes the transaction write this key, so that it conflicts with every other that does. */
  void fence() {
    mustWrite = true;
  }

  void addHeir(Heir heir) {
    heirs.add(heir);
    fence();
  }

  void apply(Edit edit, TieBreaker ties) {
    if (edit.version().isBelow(floor())) {
      return;
    }
    Optional<Edit> rival = rivalOf(edit, ties);
    if (rival.isPresent() && ties.rule() == null) {
      undecided = edit.version();
    }
    boolean winsTies = rival.isPresent() && ties.replaces(edit, rival.get());
    Predicate<Edit> beats =
        held ->
            held.version().isBelow(edit.version())
                || (winsTies && held.version().ties(edit.version()));
    for (String column : edit.defaulted()) {
      if (holderOf(column).version().ties(edit.version())) {
        fill(column, edit.valueOf(column));
      }
    }
    if (edit.isPartial()) {
      for (String column : edit.columns()) {
        if (beats.test(holderOf(column))) {
          updates.put(column, edit);
          fence();
        }
      }
      return;
    }
    // A repeated delete applies again if a writer without versions has brought the row back.
    if (beats.test(floor) || (edit.isDelete() && isStored && !hasRow())) {
      setFloor(edit);
      updates.values().removeIf(beats);
    }
  }

  /** Returns whether different edits share a version that still matters, and no rule decides. */
  boolean isUndecided() {
    return undecided != null && !undecided.isBelow(floor());
  }

  /** Passes the index of each change that has left something. */
  void forEachSource(IntConsumer action) {
    Stream.concat(Stream.of(floor), updates.values().stream())
        .mapToInt(Edit::source)
        .filter(source -> source >= 0)
        .forEach(action);
  }

  /** Adds the writes that turn what is stored into the outcome. */
  void writeTo(VersionedWrites writes) {
    if (!hasNewFloor && !mustWrite && filled.isEmpty()) {
      return;
    }
    Change verbatim = floor.verbatim();
    if (verbatim != null && updates.isEmpty()) {
      writes.addVerbatim(verbatim);
    } else if (!hasRow()) {
      writes.addRow(Modification.Kind.DELETE, key, Map.of());
    } else if ((hasNewFloor || floor.isDelete())
        && updates.values().stream().allMatch(Edit::isNew)) {
      writes.addRow(
          Modification.Kind.OVERWRITE,
          key,
          Maps.asMap(
              Sets.union(floor.columns(), updates.keySet()), name -> holderOf(name).valueOf(name)));
    } else {
      Set<String> changed =
          new HashSet<>(Sets.union(writes.columnsOfEveryUpdate(), filled.keySet()));
      changed.addAll(Maps.filterValues(updates, Edit::isNew).keySet());
      if (hasNewFloor) {
        changed.addAll(
            Sets.difference(Sets.union(storedValues.keySet(), floor.columns()), updates.keySet()));
      }
      writes.addRow(Modification.Kind.UPDATE, key, Maps.asMap(changed, this::valueOf));
    }
    Tombstone after =
        new Tombstone(
            floor(), floor.isDelete(), Maps.transformValues(updates, Edit::version), heirs);
    Optional<Yson> value = after.toYson();
    if (value.isPresent() ? !value.equals(tombstone.toYson()) : tombstone.hasDetails()) {
      writes.addTombstone(key, value);
    }
  }

  private Yson valueOf(String column) {
    Edit holder = holderOf(column);
    return holder.isNew()
        ? holder.valueOf(column)
        : filled.getOrDefault(column, holder.valueOf(column));
  }

  /** Finds an edit that has the same version as this one, and another effect. */
  private Optional<Edit> rivalOf(Edit edit, TieBreaker ties) {
    if (newest().isBelow(edit.version())) {
      return Optional.empty();
    }
    if (!edit.isPartial() && floor().ties(edit.version()) && floor.isDelete() != edit.isDelete()) {
      return Optional.of(floor);
    }
    Set<String> columns =
        edit.isPartial()
            ? edit.columns()
            : Sets.union(edit.columns(), Sets.union(floor.columns(), updates.keySet()));
    for (String column : columns) {
      Edit held = holderOf(column);
      if (held.version().ties(edit.version())
          && (held.isDelete() != edit.isDelete() || ties.differIn(column, edit, held))) {
        return Optional.of(held);
      }
    }
    return Optional.empty();
  }

  private void setFloor(Edit edit) {
    floor = edit;
    hasNewFloor = true;
  }

  private Edit stored(Version version, YtWriteMode mode) {
    return Edit.stored(version, mode, () -> storedValues);
  }
}

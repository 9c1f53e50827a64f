package io.github.ytbeam.dynamic.version;

import com.google.common.collect.ImmutableMap;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.stored.Versioned;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * What a key's row cannot say about its own history. It is a stored format: the bare version of a
 * delete if that is all, and otherwise a map.
 *
 * @param floor the version of the newest overwrite or delete
 * @param columns the version of each column that an update has set since then
 */
record Tombstone(Version floor, boolean isDelete, Map<String, Version> columns, List<Heir> heirs) {
  static final Tombstone NONE =
      new Tombstone(Version.NONE, /* isDelete= */ true, Map.of(), List.of());

  static Tombstone parse(Yson stored) {
    if (!(stored instanceof Yson.MapNode)) {
      return new Tombstone(Version.parse(stored), /* isDelete= */ true, Map.of(), List.of());
    }
    Yson node = Versioned.read(stored, "tombstone");
    Map<String, Version> columns = new HashMap<>();
    for (Yson update : node.get("updates").asList()) {
      Version version = Version.parse(update.get("at"));
      update.get("columns").asList().forEach(name -> columns.put(name.asString(), version));
    }
    return new Tombstone(
        Version.parse(node.get("floor")),
        node.get("deleted").asBoolean(),
        columns,
        node.get("heirs").asList().stream().map(Heir::parse).toList());
  }

  /** Returns whether there is more to remember than one overwrite or delete. */
  boolean hasDetails() {
    return !columns.isEmpty() || !heirs.isEmpty();
  }

  /** Returns nothing if the row itself says all, since it is whole or there has never been one. */
  Optional<Yson> toYson() {
    if (!hasDetails()) {
      return isDelete && !floor.equals(Version.NONE)
          ? Optional.of(floor.toYson())
          : Optional.empty();
    }
    Map<Version, List<Yson>> byVersion = new TreeMap<>();
    new TreeMap<>(columns)
        .forEach(
            (name, version) ->
                byVersion.computeIfAbsent(version, any -> new ArrayList<>()).add(Yson.of(name)));
    List<Yson> updates = new ArrayList<>();
    byVersion.forEach(
        (version, names) ->
            updates.add(
                Yson.of(ImmutableMap.of("at", version.toYson(), "columns", Yson.of(names)))));
    return Optional.of(
        Versioned.EMPTY
            .with("floor", floor.toYson())
            .with("deleted", Yson.of(isDelete))
            .with("updates", Yson.of(updates))
            .with("heirs", Yson.of(heirs.stream().map(Heir::toYson).toList())));
  }
}

package io.github.ytbeam.dynamic.version;

import com.google.common.base.Strings;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.stored.Versioned;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What holds for all the rows of a table with versions. Every transaction applies it to its own
 * keys, and a {@link Sweeper} to the others. It is a stored format.
 *
 * @param truncatedBelow the version below which rows are gone
 * @param doubt why that truncation could not be applied to some row
 * @param announced the default, or null, of each column that is about to be added or has been
 * @param defaults those of the announced defaults whose columns are known to exist
 * @param sweep how far the stored rows have been brought in line, unless all have
 */
record TableRules(
    Version truncatedBelow,
    @Nullable String doubt,
    Map<String, Yson> announced,
    Map<String, Yson> defaults,
    @Nullable Sweep sweep) {
  static final TableRules NONE = new TableRules(Version.NONE, null, Map.of(), Map.of(), null);

  /**
   * An unfinished pass over the table.
   *
   * @param after the last key that is done, which is empty at the start
   * @param columns the new columns whose nulls are to become defaults
   */
  record Sweep(List<Yson> after, List<String> columns) {}

  static TableRules parse(Yson stored) {
    Yson node = Versioned.read(stored, "table rules");
    Yson sweep = node.get("sweep");
    return new TableRules(
        Version.parse(node.get("truncated_below")),
        Versioned.optionalText(node, "doubt"),
        node.get("announced").asMap(),
        node.get("defaults").asMap(),
        sweep.isEntity()
            ? null
            : new Sweep(
                sweep.get("after").asList(),
                sweep.get("columns").asList().stream().map(Yson::asString).toList()));
  }

  Yson toYson() {
    return Versioned.EMPTY
        .with("truncated_below", truncatedBelow.toYson())
        .with("doubt", Yson.of(Strings.nullToEmpty(doubt)))
        .with("announced", Yson.of(announced))
        .with("defaults", Yson.of(defaults))
        .with(
            "sweep",
            sweep == null
                ? Yson.entity()
                : Yson.of(
                    ImmutableMap.of(
                        "after",
                        Yson.of(sweep.after()),
                        "columns",
                        Yson.of(sweep.columns().stream().map(Yson::of).toList()))));
  }

  /** Returns whether a change has the same effect under other rules. */
  boolean actsLike(TableRules other) {
    return truncatedBelow.equals(other.truncatedBelow) && defaults.equals(other.defaults);
  }

  TableRules truncating(Version below) {
    return truncatedBelow.isBelow(below)
        ? new TableRules(below, null, announced, defaults, restartedSweep(Set.of()))
        : this;
  }

  /** The first word on a column stands, since a default that was set later filled no rows. */
  TableRules announcing(Map<String, Yson> columns) {
    Map<String, Yson> all = new TreeMap<>(columns);
    all.putAll(announced);
    return new TableRules(truncatedBelow, doubt, all, defaults, sweep);
  }

  /** Puts the announced defaults of a table's columns in force. */
  TableRules activatingFor(TableSchema table) {
    Map<String, Yson> due =
        Maps.filterEntries(
            announced,
            column ->
                !column.getValue().isEntity()
                    && table.indexOf(column.getKey()) >= 0
                    && !defaults.containsKey(column.getKey()));
    Map<String, Yson> all = new TreeMap<>(defaults);
    all.putAll(due);
    return due.isEmpty()
        ? this
        : new TableRules(truncatedBelow, doubt, announced, all, restartedSweep(due.keySet()));
  }

  TableRules sweptTo(@Nullable Sweep progress, @Nullable String latestDoubt) {
    return new TableRules(truncatedBelow, latestDoubt, announced, defaults, progress);
  }

  private Sweep restartedSweep(Set<String> newColumns) {
    return new Sweep(
        List.of(),
        Stream.concat(
                sweep == null ? Stream.empty() : sweep.columns().stream(), newColumns.stream())
            .toList());
  }
}

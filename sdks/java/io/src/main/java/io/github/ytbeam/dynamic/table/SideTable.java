package io.github.ytbeam.dynamic.table;

import com.google.common.base.Ascii;
import com.google.common.collect.Comparators;
import com.google.common.collect.ImmutableMap;
import io.github.ytbeam.client.Atomicity;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.connection.Freshness;
import io.github.ytbeam.frontend.OptionName;
import io.github.ytbeam.launch.Permissions;
import io.github.ytbeam.protocol.error.ErrorCode;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.key.Pivots;
import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.protocol.yson.Yson;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.beam.sdk.annotations.Internal;
import org.joda.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Creates and checks a table that the sink keeps for itself: a ledger or a tombstone table.
 *
 * @param retention the least time for which the table must keep a row
 * @param keepsRowsForEver whether a table that is created here keeps its rows beyond that time
 */
@Internal
public record SideTable(
    YtClient client,
    SideTable.Kind kind,
    String path,
    Duration retention,
    boolean keepsRowsForEver) {
  private static final int TABLETS = 16;
  // How long old versions of a row are kept: longer than any transaction, whose snapshot needs
  // them, and short enough that a busy row does not pile them up.
  private static final Duration HISTORY = Duration.standardMinutes(2);

  private static final List<String> ATTRIBUTES =
      List.of(
          "id",
          "type",
          "dynamic",
          "schema",
          "atomicity",
          "tablet_state",
          "min_data_versions",
          "max_data_ttl",
          "mount_config");

  /**
   * What tells a ledger from a tombstone table.
   *
   * @param title begins a sentence, as in "The ledger"
   * @param pathOption the option that names such a table
   */
  public record Kind(
      String title, OptionName pathOption, OptionName retentionOption, Yson schema) {}

  /** Finds what is wrong with a side table, wherever its owner finds it. */
  public interface Inspection {
    List<String> problemsWith(SideTable table) throws YtException, InterruptedException;
  }

  /** Returns why the table is unfit, with remedies. A missing table is fine: it will be created. */
  public List<String> problems() throws YtException, InterruptedException {
    try {
      return problemsWith(Yson.of(client.getAttributes(path, ATTRIBUTES)));
    } catch (YtException e) {
      if (DynamicTable.isRuledOutBy(e.error())) {
        return List.of(kind.title() + " " + path + " would lie inside a table; " + remedy());
      }
      if (e.error().contains(ErrorCode.RESOLVE_ERROR)) {
        return List.of();
      }
      throw e;
    }
  }

  /**
   * Returns the permissions that the user lacks to use the table, or to make it ready first.
   *
   * @param neighbour the table whose bundle this one shares, or null if there is none
   * @param neighbourIsNew whether that table is yet to be created, and so answers for the bundle
   *     itself
   */
  public List<String> missingPermissions(
      Permissions permissions, @Nullable String neighbour, boolean neighbourIsNew)
      throws YtException, InterruptedException {
    String purpose = "for " + Ascii.toLowerCase(kind.title()) + " " + path;
    Optional<Yson> table = attributes();
    if (table.isEmpty()) {
      return neighbourIsNew
          ? permissions.toCreateMountableTable(path, purpose)
          : permissions.toCreateDynamicTable(path, placementBeside(neighbour), purpose);
    }
    List<String> problems = permissions.onNode(path, purpose, "write");
    if (table.get().get("tablet_state").asString().equals("unmounted")) {
      problems.addAll(permissions.toMount(path, purpose));
    }
    return problems;
  }

  /** Returns the table's object id, if the table exists. */
  public Optional<String> id(Freshness freshness) throws YtException, InterruptedException {
    try {
      return Optional.of(
          Yson.of(freshness.attributes(client, path, List.of("id"))).get("id").asString());
    } catch (YtException e) {
      if (e.error().contains(ErrorCode.RESOLVE_ERROR)) {
        return Optional.empty();
      }
      throw e;
    }
  }

  /**
   * Returns the id of the mounted table, creating it in {@code neighbour}'s tablet cell bundle if
   * need be. Workers may race to do so, and each finishes what another left half done.
   *
   * @throws YtException if the table is not mounted yet
   */
  public String prepare(@Nullable String neighbour) throws IOException, InterruptedException {
    Optional<Yson> found = attributes();
    if (found.isEmpty()) {
      client.createTable(path, definition(placementBeside(neighbour)));
      found = attributes();
    }
    Yson table = found.orElseThrow(this::notMounted);
    List<String> problems = problemsWith(table);
    if (!problems.isEmpty()) {
      throw new IOException(String.join(". ", problems));
    }
    String state = table.get("tablet_state").asString();
    if (state.equals("unmounted")) {
      client.mountTable(path);
      state = attributes().orElseThrow(this::notMounted).get("tablet_state").asString();
    }
    if (!state.equals("mounted")) {
      throw notMounted();
    }
    return table.get("id").asString();
  }

  /**
   * Returns the attributes that put a side table into its neighbour's bundle. A chaos table has
   * none, and another bundle may have another clock, so the bundle of a local replica stands in.
   */
  private Map<String, Yson> placementBeside(@Nullable String neighbour)
      throws YtException, InterruptedException {
    if (neighbour == null) {
      return Map.of();
    }
    Map<String, Yson> own = client.getAttributes(neighbour, List.of(Permissions.BUNDLE));
    if (!own.isEmpty()) {
      return own;
    }
    for (Replica replica :
        Replica.parseAll(client.findAttribute(neighbour, "replicas").orElse(Yson.of(Map.of())))) {
      if (client
          .findAttribute("//sys", "cluster_name")
          .equals(Optional.of(Yson.of(replica.cluster())))) {
        return client.findAttributes(replica.path(), List.of(Permissions.BUNDLE)).orElse(Map.of());
      }
    }
    return Map.of();
  }

  private Map<String, Yson> definition(Map<String, Yson> placement) {
    return ImmutableMap.<String, Yson>builder()
        .putAll(placement)
        .put("dynamic", Yson.of(true))
        .put("schema", kind.schema())
        .put("atomicity", Atomicity.FULL.toYson())
        .put("optimize_for", Yson.of("lookup"))
        .put("pivot_keys", Pivots.ofHashes(TABLETS).toYson())
        .put("tablet_balancer_config", Yson.of(Map.of("min_tablet_count", Yson.of(TABLETS))))
        .put("min_data_versions", Yson.of(keepsRowsForEver ? 1 : 0))
        .put("max_data_versions", Yson.of(1))
        .put("min_data_ttl", Yson.of(HISTORY.getMillis()))
        .put("max_data_ttl", Yson.of(Comparators.max(HISTORY, retention).getMillis()))
        .put("merge_rows_on_flush", Yson.of(true))
        .put("auto_compaction_period", Yson.of(Duration.standardDays(1).getMillis()))
        .buildOrThrow();
  }

  private List<String> problemsWith(Yson table) {
    String name = kind.title() + " " + path;
    Yson schema = table.asMap().get("schema");
    if (!table.get("type").asString().equals("table")
        || !table.getOrDefault("dynamic", Yson.of(false)).asBoolean()
        || schema == null
        || !TableSchema.parse(schema).equals(TableSchema.parse(kind.schema()))) {
      return List.of(name + " exists and is something else; " + remedy());
    }
    List<String> problems = new ArrayList<>();
    if (Atomicity.ofTable(table) == Atomicity.NONE) {
      problems.add(name + " has atomicity=none; unmount it, set atomicity=full and mount it");
    }
    if (table.get("tablet_state").asString().equals("frozen")) {
      problems.add(name + " is frozen; run: yt unfreeze-table " + path);
    }
    long ttl = mountOption(table, "max_data_ttl", Duration.standardMinutes(30).getMillis());
    if (mountOption(table, "min_data_versions", 1) == 0 && ttl < retention.getMillis()) {
      problems.add(
          String.format(
              "%s keeps rows for %d ms, but the retention is %d ms; raise its max_data_ttl and"
                  + " remount it, or lower %s",
              name, ttl, retention.getMillis(), kind.retentionOption().inAnyFrontEnd()));
    }
    return problems;
  }

  private String remedy() {
    return "name a free path with " + kind.pathOption().inAnyFrontEnd();
  }

  private static long mountOption(Yson table, String name, long standard) {
    return table
        .getOrDefault("mount_config", Yson.of(Map.of()))
        .getOrDefault(name, table.getOrDefault(name, Yson.of(standard)))
        .asLong();
  }

  private Optional<Yson> attributes() throws YtException, InterruptedException {
    return client.findAttributes(path, ATTRIBUTES).map(Yson::of);
  }

  private YtException notMounted() {
    return new YtException(
        ErrorCode.TABLE_MOUNT_INFO_NOT_READY, kind.title() + " " + path + " is not mounted yet");
  }
}

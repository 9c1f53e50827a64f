package io.github.ytbeam.dynamic.table;

import io.github.ytbeam.client.Atomicity;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.protocol.error.ErrorCode;
import io.github.ytbeam.protocol.error.YtError;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.key.Pivots;
import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonException;
import java.util.List;
import java.util.Map;

/**
 * A sorted dynamic table as the master described it at one moment.
 *
 * @param awaitsMount whether the sink created it, and nobody has been seen to mount it yet
 * @param tabletState such as {@code mounted}, {@code unmounted}, {@code frozen} or {@code mixed}
 */
public record DynamicTable(
    String id,
    TableSchema schema,
    Pivots pivots,
    Atomicity atomicity,
    String tabletState,
    Kind kind,
    List<Replica> replicas,
    boolean awaitsMount) {
  /** How a table takes part in replication. */
  public enum Kind {
    PLAIN,
    REPLICATED,
    CHAOS,
    /** A replica of a replicated table, which takes no writes. */
    REPLICA,
    /** A replica of a chaos table, which passes writes on to it but may lag behind it. */
    CHAOS_REPLICA
  }

  static final String AWAITS_MOUNT = "ytbeam_awaits_mount";
  private static final String NO_ID = "0-0-0-0";
  private static final String MOUNTED = "mounted";
  private static final List<String> ATTRIBUTES =
      List.of(
          "id",
          "type",
          "dynamic",
          "schema",
          "pivot_keys",
          "atomicity",
          "tablet_state",
          "replicas",
          "upstream_replica_id",
          "replication_card_id",
          AWAITS_MOUNT);

  /**
   * Asks the master, since the proxy's own tablet map can lag.
   *
   * @throws YtException with {@link ErrorCode#TABLE_MUST_BE_SORTED} if the path is anything else
   */
  public static DynamicTable fetch(YtClient client, String path)
      throws YtException, InterruptedException {
    Yson attributes = Yson.of(client.getAttributes(path, ATTRIBUTES));
    try {
      return parse(attributes, path);
    } catch (YsonException e) {
      throw new YtException(
          ErrorCode.PROTOCOL_ERROR,
          "Cannot read the attributes of " + path + ": " + e.getMessage());
    }
  }

  /** Returns whether an error says that no sorted table is at a path, or can be created there. */
  public static boolean isRuledOutBy(YtError error) {
    return error.contains(ErrorCode.TABLE_MUST_BE_SORTED)
        // The master has no code for a path that leads through a table.
        || error.tree().anyMatch(each -> each.message().endsWith(" cannot have children"));
  }

  /** Returns a path that leads to this very table, and not to one that has replaced it. */
  public String pathById() {
    return "#" + id;
  }

  DynamicTable withPivots(Pivots other) {
    return new DynamicTable(id, schema, other, atomicity, tabletState, kind, replicas, awaitsMount);
  }

  public boolean isMounted() {
    return tabletState.equals(MOUNTED);
  }

  private static DynamicTable parse(Yson attributes, String path) throws YtException {
    String type = attributes.getOrDefault("type", Yson.of("table")).asString();
    if (!type.endsWith("table")) {
      throw notSorted(path + " is a " + type + ", not a table; give the path of a table");
    }
    if (!attributes.getOrDefault("dynamic", Yson.of(true)).asBoolean()) {
      throw notSorted(
          path + " is a static table; use one created with dynamic=%true and key columns");
    }
    TableSchema schema = TableSchema.parse(attributes.get("schema"));
    if (schema.columns().isEmpty()) {
      throw notSorted(path + " has no schema; give it one with: yt alter-table");
    }
    if (schema.keyColumns().isEmpty()) {
      throw notSorted(
          path + " is an ordered table; use one whose key columns have sort_order=ascending");
    }
    // A chaos table has neither these nor an atomicity.
    Yson pivots = attributes.getOrDefault("pivot_keys", Pivots.ONE_TABLET.toYson());
    Yson tabletState = attributes.getOrDefault("tablet_state", Yson.of(MOUNTED));
    return new DynamicTable(
        attributes.get("id").asString(),
        schema,
        Pivots.parse(pivots),
        Atomicity.ofTable(attributes),
        tabletState.asString(),
        kindOf(type, attributes),
        Replica.parseAll(attributes.getOrDefault("replicas", Yson.of(Map.of()))),
        attributes.getOrDefault(AWAITS_MOUNT, Yson.of(false)).asBoolean());
  }

  private static Kind kindOf(String type, Yson attributes) {
    Kind ifReplica = isSet(attributes, "replication_card_id") ? Kind.CHAOS_REPLICA : Kind.REPLICA;
    return switch (type) {
      case "replicated_table" -> Kind.REPLICATED;
      case "chaos_replicated_table" -> Kind.CHAOS;
      default -> isSet(attributes, "upstream_replica_id") ? ifReplica : Kind.PLAIN;
    };
  }

  private static boolean isSet(Yson attributes, String id) {
    return !attributes.getOrDefault(id, Yson.of(NO_ID)).asString().equals(NO_ID);
  }

  private static YtException notSorted(String message) {
    return new YtException(ErrorCode.TABLE_MUST_BE_SORTED, message);
  }
}

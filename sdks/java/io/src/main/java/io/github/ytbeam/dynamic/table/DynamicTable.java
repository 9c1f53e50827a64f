package io.github.ytbeam.dynamic.table;

import io.github.ytbeam.client.Atomicity;
import io.github.ytbeam.client.SystemColumns;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.connection.Freshness;
import io.github.ytbeam.launch.Remedies;
import io.github.ytbeam.protocol.error.ErrorCode;
import io.github.ytbeam.protocol.error.YtError;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.key.Pivots;
import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonException;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.beam.sdk.annotations.Internal;

/**
 * A dynamic table as the master described it at one moment.
 *
 * @param schema the table's columns, without those that the server adds to a queue's rows
 * @param pivots the keys at which a sorted table's tablets begin
 * @param hasIndexes whether the table has a secondary index
 * @param awaitsMount whether the sink created the table, and nobody has been seen to mount it yet
 * @param isBeingAltered whether a {@link SchemaEvolution} is unfinished
 * @param defaults what columns get in rows whose overwrites lack them, as of the table's creation
 * @param tabletState such as {@code mounted}, {@code unmounted}, {@code frozen} or {@code mixed}
 */
@Internal
public record DynamicTable(
    String id,
    TableSchema schema,
    Pivots pivots,
    int tabletCount,
    Atomicity atomicity,
    String tabletState,
    Kind kind,
    List<Replica> replicas,
    boolean hasIndexes,
    boolean awaitsMount,
    boolean isBeingAltered,
    Map<String, Yson> defaults) {
  /** How a table takes part in replication. */
  public enum Kind {
    PLAIN,
    REPLICATED,
    CHAOS,
    /** A replica of a replicated table, which takes no writes. */
    REPLICA,
    /** A replica of a chaos table. It passes writes on to that table, but may lag behind it. */
    CHAOS_REPLICA
  }

  static final String AWAITS_MOUNT = "ytbeam_awaits_mount";
  // The master gives this attribute only for a table that has an index.
  private static final String SECONDARY_INDICES = "secondary_indices";
  private static final String NO_ID = "0-0-0-0";
  private static final String MOUNTED = "mounted";
  private static final List<String> ATTRIBUTES =
      List.of(
          "id",
          "type",
          "dynamic",
          "schema",
          "pivot_keys",
          "tablet_count",
          "atomicity",
          "tablet_state",
          "replicas",
          "upstream_replica_id",
          "replication_card_id",
          SECONDARY_INDICES,
          AWAITS_MOUNT,
          SchemaEvolution.ATTRIBUTE,
          TableDefinition.DEFAULTS);

  /**
   * Asks the master to describe a sorted table, since a proxy's own tablet map can lag.
   *
   * @throws YtException with {@link ErrorCode#TABLE_MUST_BE_SORTED} if the path is anything else
   */
  public static DynamicTable fetch(YtClient client, String path)
      throws YtException, InterruptedException {
    return fetch(client, path, Freshness.CURRENT);
  }

  public static DynamicTable fetch(YtClient client, String path, Freshness freshness)
      throws YtException, InterruptedException {
    return fetch(client, path, /* sorted= */ true, freshness);
  }

  static DynamicTable fetch(YtClient client, String path, boolean sorted, Freshness freshness)
      throws YtException, InterruptedException {
    Yson attributes = Yson.of(freshness.attributes(client, path, ATTRIBUTES));
    try {
      return parse(attributes, schemaOf(attributes, path, sorted));
    } catch (YsonException e) {
      throw new YtException(
          ErrorCode.PROTOCOL_ERROR,
          "Cannot read the attributes of " + path + ": " + e.getMessage());
    }
  }

  /** Returns whether an error says that a path is no sorted table, and cannot become one. */
  public static boolean isRuledOutBy(YtError error) {
    return error.contains(ErrorCode.TABLE_MUST_BE_SORTED)
        // The master has no error code for a path that leads through a table, so match the text.
        || error.tree().anyMatch(each -> each.message().endsWith(" cannot have children"));
  }

  /** Returns a path that leads to this very table, and not to one that has replaced it. */
  public String pathById() {
    return "#" + id;
  }

  DynamicTable withPivots(Pivots other) {
    return new DynamicTable(
        id,
        schema,
        other,
        other.tabletCount(),
        atomicity,
        tabletState,
        kind,
        replicas,
        hasIndexes,
        awaitsMount,
        isBeingAltered,
        defaults);
  }

  /** Returns whether the table keeps its rows in replicas, and passes queries on to them. */
  public boolean hasReplicas() {
    return kind == Kind.REPLICATED || kind == Kind.CHAOS;
  }

  public boolean isMounted() {
    return tabletState.equals(MOUNTED);
  }

  /**
   * Returns a dynamic table's whole schema from its {@code type}, {@code dynamic} and {@code
   * schema} attributes, and throws if they describe another kind of node.
   */
  public static TableSchema schemaOf(Yson attributes, String path, boolean sorted)
      throws YtException {
    Function<String, YtException> refusal =
        sorted
            ? message -> new YtException(ErrorCode.TABLE_MUST_BE_SORTED, message)
            : Remedies::wrongKind;
    String type = typeOf(attributes);
    if (!type.endsWith("table")) {
      throw refusal.apply(path + " is a " + type + ", not a table; give the path of a table");
    }
    if (!attributes.getOrDefault("dynamic", Yson.of(true)).asBoolean()) {
      throw refusal.apply(
          path
              + " is a static table; use one created with dynamic=%true and "
              + (sorted ? "key columns" : "no key columns"));
    }
    TableSchema schema = TableSchema.parse(attributes.get("schema"));
    if (schema.columns().isEmpty()) {
      throw refusal.apply(path + " has no schema; give it one with: yt alter-table");
    }
    if (schema.keyColumns().isEmpty() == sorted) {
      throw refusal.apply(
          path
              + (sorted
                  ? " is an ordered table; use one whose key columns have sort_order=ascending"
                  : " is a sorted table, not a queue; use one without key columns"));
    }
    return schema;
  }

  private static String typeOf(Yson attributes) {
    return attributes.getOrDefault("type", Yson.of("table")).asString();
  }

  private static DynamicTable parse(Yson attributes, TableSchema schema) {
    // A chaos table has no pivot keys, tablet state or atomicity, so those need defaults.
    Yson pivots = attributes.getOrDefault("pivot_keys", Pivots.ONE_TABLET.toYson());
    Yson tabletState = attributes.getOrDefault("tablet_state", Yson.of(MOUNTED));
    return new DynamicTable(
        attributes.get("id").asString(),
        SystemColumns.without(schema),
        Pivots.parse(pivots),
        Math.toIntExact(attributes.getOrDefault("tablet_count", Yson.of(1)).asLong()),
        Atomicity.ofTable(attributes),
        tabletState.asString(),
        kindOf(typeOf(attributes), attributes),
        Replica.parseAll(attributes.getOrDefault("replicas", Yson.of(Map.of()))),
        attributes.asMap().containsKey(SECONDARY_INDICES),
        attributes.getOrDefault(AWAITS_MOUNT, Yson.of(false)).asBoolean(),
        attributes.asMap().containsKey(SchemaEvolution.ATTRIBUTE),
        TableDefinition.defaultsIn(attributes.asMap()));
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
}

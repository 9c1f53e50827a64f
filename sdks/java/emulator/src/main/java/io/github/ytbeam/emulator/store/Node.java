package io.github.ytbeam.emulator.store;

import static io.github.ytbeam.emulator.error.Refusal.check;

import com.google.common.collect.ImmutableSet;
import io.github.ytbeam.protocol.yson.Yson;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A Cypress node: a map of other nodes, a table or a scalar. It never changes its place. */
final class Node {
  static final String MAP = "map_node";
  static final String TABLE = "table";
  static final String REPLICATED_TABLE = "replicated_table";
  static final String CHAOS_REPLICATED_TABLE = "chaos_replicated_table";
  static final String REPLICATION_LOG_TABLE = "replication_log_table";

  /** Built-in attributes that only some nodes have, and that must not pass for a user's. */
  private static final ImmutableSet<String> RESERVED =
      ImmutableSet.of("pivot_keys", "sorted_by", "tablet_count", "tablet_state", "tablets");

  final String id;
  final String type;
  final @Nullable Node parent;
  final String name;
  final User owner;

  /** The committed state. A transaction keeps its changes apart from it. */
  final Layer published = Layer.ofNewNode();

  final Set<MasterTransaction> lockHolders = new LinkedHashSet<>();
  Instant createdAt = published.modifiedAt;
  Instant touchedAt = createdAt;
  Yson scalar = Yson.entity();

  /** Whether a {@code get} shows a million descendants, which no other command knows of. */
  boolean isCrowded;

  /** What no transaction can change about a table: everything, if it is dynamic. */
  @Nullable Table table;

  /** Takes the rows that are committed to a static table, which then only counts them. */
  @Nullable Consumer<List<@Nullable Yson>> diversion;

  Node(String type, @Nullable Node parent, String name, User owner) {
    this.owner = owner;
    this.id = idsOf(type).next();
    this.type = type;
    this.parent = parent;
    this.name = name;
  }

  String path() {
    return parent == null ? "/" : parent.path() + "/" + NodePath.escape(name);
  }

  boolean isWithin(Node other) {
    return equals(other) || (parent != null && parent.isWithin(other));
  }

  Optional<Yson> committed(String attribute) {
    return published.attributes.getOrDefault(attribute, Optional.empty());
  }

  /** Returns an attribute of this node, or else of the nearest ancestor that has it. */
  Optional<Yson> inherited(String attribute) {
    return committed(attribute)
        .or(() -> parent == null ? Optional.empty() : parent.inherited(attribute));
  }

  String account() {
    return inherited(SystemTree.ACCOUNT).orElseThrow().asString();
  }

  void touch() {
    touchedAt = Instant.now();
  }

  void publish(Layer changes) {
    if (diversion != null && changes.contents != null) {
      changes.contents = changes.contents.discard(diversion);
    }
    published.absorb(changes);
  }

  Map<String, Yson> attributes(Layer state, SystemTree system) {
    List<String> cells =
        committed(SystemTree.BUNDLE)
            .map(name -> SystemTree.cellsOf(system.bundle(name.asString())))
            .orElse(List.of());
    Map<String, Yson> all = builtInAttributes(state, cells);
    all.put("acl", Yson.of(List.of()));
    all.put(SystemTree.ACCOUNT, Yson.of(account()));
    state.attributes.forEach((key, value) -> all.put(key, value.orElseThrow()));
    return all;
  }

  void checkSettable(String attribute) {
    check(
        !RESERVED.contains(attribute)
            && !builtInAttributes(published, List.of()).containsKey(attribute),
        "Builtin attribute \"%s\" cannot be set",
        attribute);
  }

  private static Ids idsOf(String type) {
    return switch (type) {
      case TABLE -> Ids.TABLE;
      case REPLICATED_TABLE -> Ids.REPLICATED_TABLE;
      case CHAOS_REPLICATED_TABLE -> Ids.CHAOS_REPLICATED_TABLE;
      case REPLICATION_LOG_TABLE -> Ids.REPLICATION_LOG_TABLE;
      default -> Ids.NODE;
    };
  }

  private Map<String, Yson> builtInAttributes(Layer state, List<String> cells) {
    Map<String, Yson> attributes = new LinkedHashMap<>();
    attributes.put("id", Yson.of(id));
    attributes.put("type", Yson.of(type));
    attributes.put("path", Yson.of(path()));
    attributes.put("key", Yson.of(name));
    attributes.put("creation_time", Instants.toYson(createdAt));
    attributes.put("modification_time", Instants.toYson(state.modifiedAt));
    attributes.put("revision", Yson.unsigned(state.revision()));
    attributes.put("content_revision", Yson.unsigned(state.contentRevision));
    attributes.put("attribute_revision", Yson.unsigned(state.attributeRevision));
    if (type.equals(MAP)) {
      attributes.put("count", Yson.of(state.children.size()));
    }
    if (table != null) {
      attributes.putAll(table.attributes(cells));
    }
    if (state.contents != null) {
      attributes.putAll(state.contents.attributes());
    }
    return attributes;
  }
}

package io.github.ytbeam.emulator.store;

import static io.github.ytbeam.emulator.error.Refusal.check;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import io.github.ytbeam.emulator.error.Refusal;
import io.github.ytbeam.emulator.statictable.Contents;
import io.github.ytbeam.emulator.statictable.StaticSchema;
import io.github.ytbeam.protocol.error.ErrorCode;
import io.github.ytbeam.protocol.yson.Yson;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Changes the tree inside one transaction, and takes the locks that a master would. It is valid
 * only inside {@link Cypress#edit}.
 */
public final class NodeEditor {
  /** What happens to a node that is already where a new one is to go. */
  public enum IfExists {
    FAIL,
    KEEP,
    REPLACE
  }

  /** Where a new node goes, and whether its missing parents are made too. */
  public record Place(NodePath path, boolean parents, IfExists ifExists) {}

  private static final ImmutableSet<Yson> OPTIMIZATIONS =
      ImmutableSet.of(Yson.of("lookup"), Yson.of("scan"));

  private final Cypress cypress;
  private final MasterTransaction transaction;
  private final NodeVersions versions;
  private final NodeReader reader;
  private final User user;

  NodeEditor(Cypress cypress, MasterTransaction transaction, Cypress.Access access) {
    this.user = access.user();
    this.cypress = cypress;
    this.transaction = transaction;
    this.versions = new NodeVersions(transaction);
    this.reader = new NodeReader(cypress, versions, access);
  }

  public NodeReader reader() {
    return reader;
  }

  /** Creates a map node or a table, and returns its id. */
  public String create(String type, Place place, Map<String, Yson> attributes) {
    if (!type.equals(Node.MAP) && !type.equals(Node.TABLE)) {
      throw Refusal.notImplemented("nodes of type \"%s\"", type);
    }
    return put(type, place, node -> initialize(node, attributes)).id;
  }

  /** Creates a table that takes part in replication, with its parents, ready for rows. */
  public String createMounted(NodePath path, Yson schema, Role role) {
    Map<String, Yson> attributes = Map.of("dynamic", Yson.of(true), "schema", schema);
    return put(
            role.nodeType(),
            new Place(path, true, IfExists.FAIL),
            node -> {
              Table table = Table.create(node.id, node.path(), attributes, role);
              node.table = role.hasTablets() ? table.mounted() : table.sortedDynamic();
              if (role.hasTablets()) {
                giveAttribute(node, SystemTree.BUNDLE, Yson.of(cypress.system().workingBundle()));
              }
            })
        .id;
  }

  /** Sets an attribute or a key of one, or builds a subtree of maps and scalars. */
  public void set(NodePath path, Yson value, boolean parents, boolean force) {
    if (path.attribute() == null) {
      check(
          force || !reader.exists(path) || reader.resolve(path).type.equals(typeOf(value)),
          "\"set\" command without \"force\" flag is forbidden; use \"create\" instead");
      put(typeOf(value), new Place(path, parents, IfExists.REPLACE), node -> build(node, value));
      return;
    }
    Node node = reader.resolve(path);
    List<String> steps = path.attribute();
    if (steps.size() == 2) {
      Yson whole = reader.attribute(path, steps.subList(0, 1));
      if (whole instanceof Yson.ListNode list && steps.get(1).equals("end")) {
        setAttribute(
            node,
            steps.get(0),
            Yson.of(Stream.concat(list.items().stream(), Stream.of(value)).toList()));
        return;
      }
      if (whole instanceof Yson.MapNode) {
        setAttribute(node, steps.get(0), whole.with(steps.get(1), value));
        return;
      }
    }
    String name = wholeAttribute(path);
    if (node.table != null && (name.equals("atomicity") || name.equals("commit_ordering"))) {
      check(transaction.parent() == null, "Operation cannot be performed in transaction");
      user.require("write", node);
      node.table =
          name.equals("atomicity")
              ? node.table.withAtomicity(value)
              : node.table.withCommitOrdering(value);
    } else {
      setAttribute(node, name, value);
    }
  }

  public void remove(NodePath path, boolean recursive, boolean force) {
    if (force && !reader.exists(path)) {
      return;
    }
    Node node = reader.resolve(path);
    if (path.attribute() == null) {
      check(
          recursive || versions.children(node).isEmpty(), "Cannot remove non-empty composite node");
      detach(node);
      return;
    }
    List<String> steps = path.attribute();
    reader.attribute(path, steps);
    if (steps.size() > 1) {
      Yson whole = reader.attribute(path, steps.subList(0, 1));
      setAttribute(node, steps.get(0), without(whole, steps.subList(1, steps.size())));
      return;
    }
    String name = wholeAttribute(path);
    check(
        versions.state(node).attributes.containsKey(name),
        "Builtin attribute %s cannot be removed",
        path);
    user.require(permissionToChange(name), node);
    transaction.lock(node, NodeLock.onAttribute(name)).attributes.put(name, Optional.empty());
  }

  /**
   * Copies a subtree, and returns the new id of its top.
   *
   * @param preserved which of {@code creation_time}, {@code modification_time} and the attributes
   *     of expiration the copies keep
   */
  public String copy(NodePath source, Place place, Set<String> preserved) {
    check(source.attribute() == null, "Cannot copy or move the attribute %s", source);
    Node original = reader.resolve(source);
    check(
        !reader.exists(place.path()) || !reader.resolve(place.path()).equals(original),
        "Cannot copy or move a node to itself");
    return put(
            original.type,
            place,
            copy -> {
              check(!copy.isWithin(original), "Cannot copy or move a node to its descendant");
              fill(copy, original, preserved);
            })
        .id;
  }

  /** A move is a copy and a removal, so the node gets a new id. */
  public String move(NodePath source, Place place, Set<String> preserved) {
    Node original = reader.resolve(source);
    String id = copy(source, place, preserved);
    detach(original);
    return id;
  }

  /** Replaces the contents of a static table, or adds to them. */
  public void write(NodePath path, Contents written, boolean append) {
    reader.require("write", path);
    if (append) {
      reader.contents(path).orElseThrow().checkFollowedBy(written);
    }
    transaction
        .lock(reader.resolve(path), append ? NodeLock.SHARED : NodeLock.EXCLUSIVE)
        .write(written, append);
  }

  void detach(Node node) {
    if (node.parent == null) {
      throw Refusal.of("Node / cannot be removed");
    }
    user.require("write", node.parent);
    lockSubtree(node);
    transaction
        .lock(node.parent, NodeLock.onChild(node.name))
        .children
        .put(node.name, Optional.empty());
  }

  private void lockSubtree(Node node) {
    user.require("remove", node);
    transaction.lock(node, NodeLock.EXCLUSIVE);
    versions.children(node).forEach(this::lockSubtree);
  }

  private Node put(String type, Place place, Consumer<Node> initializer) {
    NodePath path = place.path();
    check(path.attribute() == null, "Cannot create a node at the attribute path %s", path);
    if (place.ifExists() != IfExists.REPLACE && reader.exists(path)) {
      Node existing = reader.resolve(path);
      if (place.ifExists() == IfExists.KEEP && existing.type.equals(type)) {
        return existing;
      }
      throw Refusal.of(
          ErrorCode.ALREADY_EXISTS,
          "Node %s already exists and has type \"%s\"",
          path,
          existing.type);
    }
    List<String> names = path.names();
    check(!names.isEmpty(), "Node %s cannot be replaced", path);
    Node parent = reader.start(path);
    for (String name : names.subList(0, names.size() - 1)) {
      parent =
          place.parents() && versions.child(parent, name).isEmpty()
              ? addChild(parent, Node.MAP, name)
              : reader.child(parent, name, path);
    }
    Node node = addChild(parent, type, Iterables.getLast(names));
    initializer.accept(node);
    user.require("use", cypress.system().account(node.account()));
    return node;
  }

  private Node addChild(Node parent, String type, String name) {
    check(parent.type.equals(Node.MAP), "Node %s cannot have children", parent.path());
    user.require("write", parent);

    versions.child(parent, name).ifPresent(this::lockSubtree);
    Node node = cypress.newNode(type, parent, name, user);
    transaction.lock(parent, NodeLock.onChild(name)).children.put(name, Optional.of(node));
    transaction.lock(node, NodeLock.EXCLUSIVE);
    return node;
  }

  private void initialize(Node node, Map<String, Yson> attributes) {
    Map<String, Yson> remaining = new LinkedHashMap<>(attributes);
    if (node.type.equals(Node.TABLE)) {
      node.table = Table.create(node.id, node.path(), attributes, new Role.Plain());
      if (!node.table.dynamic()) {
        Yson schema = attributes.get("schema");
        node.published.contents =
            Contents.empty(schema == null ? StaticSchema.WEAK : StaticSchema.declared(schema));
      }
      remaining.keySet().removeAll(Table.CREATION_ATTRIBUTES);
      remaining.putIfAbsent(
          SystemTree.BUNDLE,
          node.inherited(SystemTree.BUNDLE).orElse(Yson.of(SystemTree.DEFAULT_BUNDLE)));
    }
    remaining.forEach((name, value) -> giveAttribute(node, name, value));
  }

  private void build(Node node, Yson value) {
    initialize(node, value.attributes());
    if (node.type.equals(Node.MAP)) {
      value.asMap().forEach((name, item) -> build(addChild(node, typeOf(item), name), item));
    } else {
      node.scalar = value.withoutAttributes();
    }
  }

  private void fill(Node copy, Node original, Set<String> preserved) {
    Layer state = versions.state(original);
    if (original.table != null) {
      if (original.table.dynamic()) {
        throw Refusal.notImplemented(
            "copying or moving dynamic tables, such as %s", original.path());
      }
      copy.table = Table.create(copy.id, copy.path(), Map.of(), new Role.Plain());
    }
    copy.scalar = original.scalar;
    copy.published.contents = state.contents;
    if (preserved.contains("creation_time")) {
      copy.createdAt = original.createdAt;
    }
    if (preserved.contains("modification_time")) {
      copy.published.modifiedAt = state.modifiedAt;
    }
    Stream.of(Expiration.TIME, Expiration.TIMEOUT)
        .filter(name -> !preserved.contains(name))
        .forEach(state.attributes::remove);
    state.attributes.forEach((name, value) -> giveAttribute(copy, name, value.orElseThrow()));
    for (Node child : versions.children(original)) {
      fill(addChild(copy, child.type, child.name), child, preserved);
    }
  }

  /** Nobody else sees a new node, so its first state needs no layer. */
  private void giveAttribute(Node node, String name, Yson value) {
    node.published.attributes.put(name, admitted(node, name, value));
  }

  private void setAttribute(Node node, String name, Yson value) {
    user.require("write", node);
    transaction
        .lock(node, NodeLock.onAttribute(name))
        .attributes
        .put(name, admitted(node, name, value));
  }

  private Optional<Yson> admitted(Node node, String name, Yson value) {
    node.checkSettable(name);
    if (!permissionToChange(name).equals("write")) {
      user.require(permissionToChange(name), node);
    }
    if (name.equals(SystemTree.BUNDLE)) {
      cypress.system().bundle(value.asString());
    }
    if (name.equals(SystemTree.ACCOUNT)) {
      user.require("use", cypress.system().account(value.asString()));
    }
    if (name.equals("optimize_for") && !node.type.equals(Node.MAP)) {
      check(OPTIMIZATIONS.contains(value), "Error parsing EOptimizeFor value %s", value);
    }
    return Optional.of(cypress.expiration().admit(node, name, value));
  }

  private static String permissionToChange(String attribute) {
    return switch (attribute) {
      case "acl", "inherit_acl" -> "administer";
      case Expiration.TIME, Expiration.TIMEOUT -> "remove";
      default -> "write";
    };
  }

  private static Yson without(Yson value, List<String> keys) {
    if (!(value instanceof Yson.MapNode map)) {
      throw Refusal.notImplemented("removing a part of a %s in an attribute", value.kind());
    }
    String key = keys.get(0);
    return keys.size() == 1
        ? Yson.of(Maps.filterKeys(map.entries(), other -> !other.equals(key)))
        : value.with(key, without(value.get(key), keys.subList(1, keys.size())));
  }

  private static String typeOf(Yson value) {
    if (value.isEntity() || value.withoutAttributes() instanceof Yson.ListNode) {
      throw Refusal.notImplemented("%s nodes", value.kind());
    }
    return value.kind() + "_node";
  }

  private static String wholeAttribute(NodePath path) {
    if (path.attribute() == null || path.attribute().size() != 1) {
      throw Refusal.notImplemented("changes to anything but one whole attribute, as at %s", path);
    }
    return path.attribute().get(0);
  }
}

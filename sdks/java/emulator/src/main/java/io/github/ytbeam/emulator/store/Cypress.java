package io.github.ytbeam.emulator.store;

import static io.github.ytbeam.emulator.error.Refusal.check;
import static io.github.ytbeam.protocol.error.ErrorCode.ALREADY_EXISTS;
import static io.github.ytbeam.protocol.error.ErrorCode.RESOLVE_ERROR;

import com.google.common.primitives.Ints;
import io.github.ytbeam.emulator.error.Refusal;
import io.github.ytbeam.protocol.yson.Yson;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The tree of nodes. Its lock also guards commits, so no table changes during one. */
public final class Cypress {
  /** What {@link #create} does about a node that is already there. */
  public enum IfExists {
    FAIL,
    KEEP,
    REPLACE
  }

  private final Node root = new Node(Node.MAP, null, "");
  private final Map<String, Node> byId = new HashMap<>();

  Cypress(String clusterName) {
    byId.put(root.id, root);
    for (String name : List.of("home", "sys", "tmp")) {
      attach(new Node(Node.MAP, root, name));
    }
    set(NodePath.parse("//sys/@cluster_name"), Yson.of(clusterName), false, false);
    set(
        NodePath.parse("//sys/@cluster_connection"),
        Yson.of(Map.of("cluster_name", Yson.of(clusterName))),
        false,
        false);
  }

  /** Creates a map node or a table, and returns its id. */
  public String create(
      String type,
      NodePath path,
      Map<String, Yson> attributes,
      boolean parents,
      IfExists ifExists) {
    synchronized (SharedClock.LOCK) {
      if (!type.equals(Node.MAP) && !type.equals(Node.TABLE)) {
        throw Refusal.notImplemented("nodes of type \"%s\"", type);
      }
      check(path.attribute() == null, "Cannot create a node at the attribute path %s", path);
      if (ifExists != IfExists.REPLACE && exists(path)) {
        Node existing = resolve(path);
        if (ifExists == IfExists.KEEP && existing.type.equals(type)) {
          return existing.id;
        }
        throw alreadyExists(path);
      }
      Node node = newNode(type, path, parents);
      Map<String, Yson> remaining = new LinkedHashMap<>(attributes);
      if (type.equals(Node.TABLE)) {
        node.table = Table.create(node.id, node.path(), attributes, new Role.Plain());
        remaining.keySet().removeAll(Table.CREATION_ATTRIBUTES);
      }
      remaining.keySet().forEach(node::checkSettable);
      node.userAttributes.putAll(remaining);
      attach(node);
      return node.id;
    }
  }

  /** Creates a sorted table that takes part in replication, with its parents, ready for rows. */
  public void createMounted(NodePath path, Yson schema, Role role) {
    synchronized (SharedClock.LOCK) {
      check(path.attribute() == null, "Cannot create a node at the attribute path %s", path);
      if (exists(path)) {
        throw alreadyExists(path);
      }
      Node node = newNode(role.nodeType(), path, true);
      Table table =
          Table.create(
                  node.id, node.path(), Map.of("dynamic", Yson.of(true), "schema", schema), role)
              .sortedDynamic();
      node.table = role.hasTablets() ? table.mounted() : table;
      attach(node);
    }
  }

  public boolean exists(NodePath path) {
    synchronized (SharedClock.LOCK) {
      try {
        Node node = resolve(path);
        if (path.attribute() != null) {
          attribute(node, path.attribute());
        }
        return true;
      } catch (Refusal missing) {
        return false;
      }
    }
  }

  public Yson get(NodePath path, List<String> attributes) {
    synchronized (SharedClock.LOCK) {
      Node node = resolve(path);
      if (path.attribute() == null) {
        return node.toYson(attributes);
      }
      return path.attribute().isEmpty() && !attributes.isEmpty()
          ? Yson.of(node.withAttributes(Yson.entity(), attributes).attributes())
          : attribute(node, path.attribute());
    }
  }

  public List<Yson> list(NodePath path, List<String> attributes) {
    synchronized (SharedClock.LOCK) {
      Node node = resolve(path);
      if (path.attribute() != null) {
        return attribute(node, path.attribute()).asMap().keySet().stream().map(Yson::of).toList();
      }
      check(node.type.equals(Node.MAP), "\"List\" method is not supported by %s", path);
      return node.children.values().stream()
          .map(child -> child.withAttributes(Yson.of(child.name), attributes))
          .toList();
    }
  }

  /** Sets an attribute, or builds a subtree of maps and scalars. */
  public void set(NodePath path, Yson value, boolean parents, boolean force) {
    synchronized (SharedClock.LOCK) {
      if (path.attribute() == null) {
        check(
            force || !exists(path) || resolve(path).type.equals(typeOf(value)),
            "\"set\" command without \"force\" flag is forbidden; use \"create\" instead");
        attach(build(type -> newNode(type, path, parents), value));
        return;
      }
      Node node = resolve(path);
      String name = wholeAttribute(path);
      if (node.table != null && name.equals("atomicity")) {
        node.table = node.table.withAtomicity(value);
      } else if (node.table != null && name.equals("commit_ordering")) {
        node.table = node.table.withCommitOrdering(value);
      } else {
        node.checkSettable(name);
        node.userAttributes.put(name, value);
      }
    }
  }

  public void remove(NodePath path, boolean recursive, boolean force) {
    synchronized (SharedClock.LOCK) {
      if (force && !exists(path)) {
        return;
      }
      Node node = resolve(path);
      if (path.attribute() != null) {
        attribute(node, path.attribute());
        check(
            node.userAttributes.remove(wholeAttribute(path)) != null,
            "Builtin attribute %s cannot be removed",
            path);
        return;
      }
      if (node.parent == null) {
        throw Refusal.of("Node / cannot be removed");
      }
      check(recursive || node.children.isEmpty(), "Cannot remove non-empty composite node");
      node.parent.children.remove(node.name);
      forget(node);
    }
  }

  /** Returns a table's present state. */
  public Table table(NodePath path) {
    synchronized (SharedClock.LOCK) {
      Node node = resolve(path);
      if (node.table == null || path.attribute() != null) {
        throw Refusal.of("Invalid type of %s: expected \"table\", actual \"%s\"", path, node.type);
      }
      return node.table;
    }
  }

  public void updateTable(NodePath path, UnaryOperator<Table> change) {
    synchronized (SharedClock.LOCK) {
      resolve(path).table = change.apply(table(path));
    }
  }

  private Refusal alreadyExists(NodePath path) {
    return Refusal.of(
        ALREADY_EXISTS, "Node %s already exists and has type \"%s\"", path, resolve(path).type);
  }

  private Node resolve(NodePath path) {
    Node node = start(path);
    for (String name : path.names()) {
      node = child(node, name, path);
    }
    return node;
  }

  private Node start(NodePath path) {
    Node start = path.root().equals("/") ? root : byId.get(path.root().substring(1));
    if (start == null) {
      throw Refusal.of(RESOLVE_ERROR, "No such object %s", path.root().substring(1));
    }
    return start;
  }

  private static Node child(Node parent, String name, NodePath path) {
    Node child = parent.children.get(name);
    if (child == null) {
      throw (parent.type.equals(Node.MAP)
              ? Refusal.of(
                  RESOLVE_ERROR, "Node %s has no child with key \"%s\"", parent.path(), name)
              : Refusal.of("Object cannot have children"))
          .within(RESOLVE_ERROR.number(), "Error resolving path %s", path);
    }
    return child;
  }

  /** Returns a node that is not in the tree yet, and neither are any parents made for it. */
  private Node newNode(String type, NodePath path, boolean parents) {
    List<String> names = path.names();
    check(!names.isEmpty(), "Node %s cannot be replaced", path);
    Node parent = start(path);
    for (String name : names.subList(0, names.size() - 1)) {
      check(parent.type.equals(Node.MAP), "Node %s cannot have children", parent.path());
      parent =
          parents && !parent.children.containsKey(name)
              ? new Node(Node.MAP, parent, name)
              : child(parent, name, path);
    }
    check(parent.type.equals(Node.MAP), "Node %s cannot have children", parent.path());
    return new Node(type, parent, names.get(names.size() - 1));
  }

  private static Node build(Function<String, Node> nodeOfType, Yson value) {
    Node node = nodeOfType.apply(typeOf(value));
    value.attributes().keySet().forEach(node::checkSettable);
    node.userAttributes.putAll(value.attributes());
    if (node.type.equals(Node.MAP)) {
      value
          .asMap()
          .forEach(
              (name, item) ->
                  node.children.put(name, build(type -> new Node(type, node, name), item)));
    } else {
      node.scalar = value.withoutAttributes();
    }
    return node;
  }

  private static String typeOf(Yson value) {
    if (value.isEntity() || value.withoutAttributes() instanceof Yson.ListNode) {
      throw Refusal.notImplemented("%s nodes", value.kind());
    }
    return value.kind() + "_node";
  }

  /** Puts a subtree and its new parents into the tree, in place of what was there. */
  private void attach(Node subtree) {
    for (Node node = subtree;
        node.parent != null && !byId.containsKey(node.id);
        node = node.parent) {
      forget(node.parent.children.put(node.name, node));
      remember(node);
    }
  }

  private void remember(Node node) {
    byId.put(node.id, node);
    node.children.values().forEach(this::remember);
  }

  private void forget(@Nullable Node node) {
    if (node != null) {
      byId.remove(node.id);
      node.children.values().forEach(this::forget);
    }
  }

  private static String wholeAttribute(NodePath path) {
    if (path.attribute() == null || path.attribute().size() != 1) {
      throw Refusal.notImplemented("changes to anything but one whole attribute, as at %s", path);
    }
    return path.attribute().get(0);
  }

  private static Yson attribute(Node node, List<String> steps) {
    Yson value = Yson.of(node.attributes());
    for (String step : steps) {
      value = part(value.withoutAttributes(), step);
      if (value == null) {
        throw Refusal.of(RESOLVE_ERROR, "Attribute \"%s\" is not found", String.join("/", steps));
      }
    }
    return value;
  }

  private static @Nullable Yson part(Yson value, String step) {
    Integer index = Ints.tryParse(step);
    if (value instanceof Yson.ListNode list && index != null) {
      int size = list.items().size();
      return index >= -size && index < size ? list.items().get(Math.floorMod(index, size)) : null;
    }
    return value instanceof Yson.MapNode map ? map.entries().get(step) : null;
  }
}

package io.github.ytbeam.emulator.store;

import static io.github.ytbeam.emulator.error.Refusal.check;

import com.google.common.collect.Maps;
import com.google.common.primitives.Ints;
import io.github.ytbeam.emulator.error.Refusal;
import io.github.ytbeam.emulator.statictable.Contents;
import io.github.ytbeam.protocol.error.ErrorCode;
import io.github.ytbeam.protocol.yson.Yson;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads the tree as one transaction sees it. It is valid only inside {@link Cypress#read}. */
public final class NodeReader {
  private final Cypress cypress;
  private final NodeVersions versions;
  private final Cypress.Access access;

  NodeReader(Cypress cypress, NodeVersions versions, Cypress.Access access) {
    this.cypress = cypress;
    this.versions = versions;
    this.access = access;
  }

  /** Refuses the command unless its user has a permission for the node at which a path ends. */
  public void require(String permission, NodePath path) {
    if (!isTransaction(path)) {
      access.user().require(permission, resolve(path));
    }
  }

  public User.Verdict judge(User user, String permission, NodePath path) {
    return user.judge(permission, resolve(path));
  }

  /**
   * Refuses the command unless its user may use a table's bundle, and returns the bundle's cells.
   */
  public List<String> useBundleOf(NodePath table) {
    Node bundle = cypress.system().bundle(attribute(table, List.of(SystemTree.BUNDLE)).asString());
    access.user().require("use", bundle);
    return SystemTree.cellsOf(bundle);
  }

  public boolean exists(NodePath path) {
    try {
      if (path.attribute() != null || isTransaction(path)) {
        attribute(path, Objects.requireNonNullElse(path.attribute(), List.of()));
      } else {
        resolve(path);
      }
      return true;
    } catch (Refusal missing) {
      return false;
    }
  }

  public Yson get(NodePath path, List<String> attributes) {
    require("read", path);
    if (path.attribute() == null) {
      return isTransaction(path)
          ? Yson.entity().withAttributes(only(attributes, attributesAt(path)))
          : toYson(resolve(path), attributes);
    }
    return path.attribute().isEmpty() && !attributes.isEmpty()
        ? Yson.of(only(attributes, attributesAt(path)))
        : attribute(path, path.attribute());
  }

  public List<Yson> list(NodePath path, List<String> attributes) {
    require("read", path);
    if (path.attribute() != null) {
      return attribute(path, path.attribute()).asMap().keySet().stream().map(Yson::of).toList();
    }
    Node node = resolve(path);
    check(node.type.equals(Node.MAP), "\"List\" method is not supported by %s", path);
    return versions.children(node).stream()
        .map(child -> withAttributes(Yson.of(child.name), child, attributes))
        .toList();
  }

  public Table table(NodePath path) {
    Node node = resolve(path);
    if (node.table == null || path.attribute() != null) {
      throw Refusal.of("Invalid type of %s: expected \"table\", actual \"%s\"", path, node.type);
    }
    return node.table;
  }

  /** Returns the schema and the rows of a static table, and nothing for a dynamic one. */
  public Optional<Contents> contents(NodePath path) {
    return table(path).dynamic()
        ? Optional.empty()
        : Optional.ofNullable(versions.state(resolve(path)).contents);
  }

  /** Returns the node at which a path ends, or whose attribute it names. */
  Node resolve(NodePath path) {
    Node node = start(path);
    for (String name : path.names()) {
      node = child(node, name, path);
    }
    if (access.touches()) {
      node.touch();
    }
    return node;
  }

  Node start(NodePath path) {
    return cypress
        .origin(path)
        .filter(versions::sees)
        .orElseThrow(
            () ->
                Refusal.of(ErrorCode.RESOLVE_ERROR, "No such object %s", path.root().substring(1)));
  }

  Node child(Node parent, String name, NodePath path) {
    return versions
        .child(parent, name)
        .orElseThrow(
            () ->
                (parent.type.equals(Node.MAP)
                        ? Refusal.of(
                            ErrorCode.RESOLVE_ERROR,
                            "Node %s has no child with key \"%s\"",
                            parent.path(),
                            name)
                        : Refusal.of("Object cannot have children"))
                    .within(ErrorCode.RESOLVE_ERROR.number(), "Error resolving path %s", path));
  }

  Yson attribute(NodePath path, List<String> steps) {
    Yson value = Yson.of(attributesAt(path));
    for (String step : steps) {
      value = part(value.withoutAttributes(), step);
      if (value == null) {
        throw Refusal.of(
            ErrorCode.RESOLVE_ERROR, "Attribute \"%s\" is not found", String.join("/", steps));
      }
    }
    return value;
  }

  private Map<String, Yson> attributesAt(NodePath path) {
    if (isTransaction(path)) {
      return cypress.transactions().get(path.root().substring(1)).attributes();
    }
    Node node = resolve(path);
    return node.attributes(versions.state(node), cypress.system());
  }

  private boolean isTransaction(NodePath path) {
    return path.names().isEmpty()
        && cypress.transactions().find(path.root().substring(1)).isPresent();
  }

  /** Returns a subtree, with the wanted attributes on each node. A table shows as the entity. */
  private Yson toYson(Node node, List<String> wanted) {
    if (!access.user().may("read", node)) {
      return Yson.entity();
    }
    if (node.isCrowded) {
      return crowdOf(crowdOf(withAttributes(Yson.entity(), node, wanted)));
    }
    Map<String, Yson> entries = new LinkedHashMap<>();
    versions.children(node).forEach(child -> entries.put(child.name, toYson(child, wanted)));
    return withAttributes(
        node.type.equals(Node.MAP) ? Yson.of(entries) : node.scalar, node, wanted);
  }

  private static Yson crowdOf(Yson child) {
    Map<String, Yson> children = new LinkedHashMap<>();
    IntStream.range(0, SystemTree.CROWD).forEach(index -> children.put("node" + index, child));
    return Yson.of(children);
  }

  /** A child that the user may not read comes without attributes, and without an error. */
  private Yson withAttributes(Yson value, Node node, List<String> wanted) {
    return wanted.isEmpty() || !access.user().may("read", node)
        ? value
        : value.withAttributes(
            only(wanted, node.attributes(versions.state(node), cypress.system())));
  }

  private static Map<String, Yson> only(List<String> wanted, Map<String, Yson> attributes) {
    return new LinkedHashMap<>(Maps.filterKeys(attributes, wanted::contains));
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

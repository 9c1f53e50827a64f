package io.github.ytbeam.emulator.store;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Nodes as one transaction sees them: its own changes over its ancestors' over the public state.
 *
 * @param transaction null for the public state alone
 */
record NodeVersions(@Nullable MasterTransaction transaction) {
  static final NodeVersions PUBLIC = new NodeVersions(null);

  /** Returns a copy of a node's whole state. */
  Layer state(Node node) {
    Layer state = new Layer(true);
    Lists.reverse(newestFirst(node)).forEach(state::absorb);
    return state;
  }

  Optional<Node> child(Node parent, String name) {
    for (Layer layer : newestFirst(parent)) {
      if (layer.children.containsKey(name)) {
        return layer.children.get(name);
      }
    }
    return Optional.empty();
  }

  /** Returns the children in the order of their names. */
  List<Node> children(Node parent) {
    return state(parent).children.values().stream().flatMap(Optional::stream).toList();
  }

  /** Returns whether a node is in the tree, or is kept by a snapshot lock. */
  boolean sees(Node node) {
    return node.parent == null
        || !Iterables.getLast(newestFirst(node)).equals(node.published)
        || (child(node.parent, node.name).equals(Optional.of(node)) && sees(node.parent));
  }

  private List<Layer> newestFirst(Node node) {
    List<Layer> layers = new ArrayList<>();
    for (MasterTransaction each = transaction; each != null; each = each.parent()) {
      Layer layer = each.layerOn(node);
      if (layer != null) {
        layers.add(layer);
        if (layer.complete) {
          return layers;
        }
      }
    }
    layers.add(node.published);
    return layers;
  }
}

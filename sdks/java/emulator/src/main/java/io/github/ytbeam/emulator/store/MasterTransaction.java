package io.github.ytbeam.emulator.store;

import io.github.ytbeam.protocol.yson.Yson;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A transaction over Cypress: its locks, and its changes as a layer on each locked node. */
final class MasterTransaction {
  private final String id;
  private final @Nullable MasterTransaction parent;
  private final Map<String, Yson> attributes;
  private final Map<Node, Layer> layers = new LinkedHashMap<>();

  MasterTransaction(@Nullable MasterTransaction parent, Map<String, Yson> attributes) {
    this.id = (parent == null ? Ids.MASTER_TRANSACTION : Ids.NESTED_TRANSACTION).next();
    this.parent = parent;
    this.attributes = attributes;
  }

  String id() {
    return id;
  }

  @Nullable MasterTransaction parent() {
    return parent;
  }

  Map<String, Yson> attributes() {
    Map<String, Yson> all = new LinkedHashMap<>(attributes);
    all.put("id", Yson.of(id));
    all.put("type", Yson.of(parent == null ? "transaction" : "nested_transaction"));
    all.put("parent_id", Yson.of(parent == null ? Ids.NONE : parent.id));
    return all;
  }

  /** Returns whether this is the other transaction, or nested in it at any depth. */
  boolean isWithin(MasterTransaction other) {
    return equals(other) || (parent != null && parent.isWithin(other));
  }

  @Nullable Layer layerOn(Node node) {
    return layers.get(node);
  }

  Set<Node> lockedNodes() {
    return layers.keySet();
  }

  Set<NodeLock> locksOn(Node node) {
    Layer layer = layers.get(node);
    return layer == null ? Set.of() : layer.locks;
  }

  /** Takes a lock, and returns the layer that holds this transaction's changes to the node. */
  Layer lock(Node node, NodeLock lock) {
    lock.checkAvailable(node, this);
    if (lock.mode() == NodeLock.Mode.SNAPSHOT) {
      layers.putIfAbsent(node, new NodeVersions(this).state(node));
    }
    Layer layer = branch(node);
    layer.locks.add(lock);
    return layer;
  }

  /**
   * Commits a transaction that a client has started, and not one that stands for a lone command.
   */
  void merge() {
    layers.values().stream().filter(layer -> !layer.complete).forEach(Layer::stampMerge);
    commit();
  }

  /** Hands the changes and their locks to the parent, or without one makes the changes public. */
  void commit() {
    layers.forEach(
        (node, layer) -> {
          if (layer.complete) {
            return; // A snapshot holds no changes, and ends with its transaction.
          }
          layer.stamp();
          if (parent == null) {
            node.publish(layer);
          } else {
            parent.branch(node).absorb(layer);
            parent.branch(node).locks.addAll(layer.locks);
          }
        });
    release();
  }

  /** Drops the locks, with any changes that have not been committed. */
  void release() {
    for (Node node : layers.keySet()) {
      node.lockHolders.remove(this);
    }
    layers.clear();
  }

  private Layer branch(Node node) {
    node.lockHolders.add(this);
    return layers.computeIfAbsent(node, unused -> new Layer(false));
  }
}

package io.github.ytbeam.emulator.store;

import static io.github.ytbeam.emulator.error.Refusal.check;

import com.google.common.collect.MapMaker;
import io.github.ytbeam.emulator.error.Refusal;
import io.github.ytbeam.protocol.yson.Yson;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The tree of nodes. Its lock also guards commits, so no table changes during one. Thread-safe. */
public final class Cypress {
  /**
   * How a command comes to the tree.
   *
   * @param touches whether it starts the expiration timeout of the node that it names anew
   */
  public record Access(Optional<String> transaction, boolean touches) {
    public static final Access PLAIN = new Access(Optional.empty(), true);
  }

  /** The node that a lock was taken on. */
  public record Locked(String nodeId, long revision) {}

  private final Node root = new Node(Node.MAP, null, "");

  // A node that has left the tree lives only as long as some transaction refers to it.
  private final Map<String, Node> byId = new MapMaker().weakValues().makeMap();
  private final MasterTransactions transactions = new MasterTransactions();
  private final Expiration expiration = new Expiration();

  Cypress(String clusterName) {
    byId.put(root.id, root);
    Yson name = Yson.of(clusterName);
    Map<String, Yson> identity =
        Map.of("cluster_name", name, "cluster_connection", Yson.of(Map.of("cluster_name", name)));
    for (String path : List.of("//home", "//sys", "//tmp")) {
      Yson directory = Yson.of(Map.of()).withAttributes(path.equals("//sys") ? identity : Map.of());
      change(Access.PLAIN, editor -> editor.set(NodePath.parse(path), directory, false, false));
    }
  }

  public MasterTransactions transactions() {
    return transactions;
  }

  public <T> T read(Access access, Function<NodeReader, T> command) {
    synchronized (SharedClock.LOCK) {
      return command.apply(new NodeReader(this, new NodeVersions(enter(access)), access.touches()));
    }
  }

  /** Runs a command in a transaction of its own, so that one that fails halfway leaves nothing. */
  public <T> T edit(Access access, Function<NodeEditor, T> command) {
    synchronized (SharedClock.LOCK) {
      return atomically(enter(access), access.touches(), command);
    }
  }

  /** Like {@link #edit}, for a command without a result. */
  public void change(Access access, Consumer<NodeEditor> command) {
    edit(
        access,
        editor -> {
          command.accept(editor);
          return true;
        });
  }

  public Locked lock(Access access, NodePath path, NodeLock lock) {
    synchronized (SharedClock.LOCK) {
      MasterTransaction transaction = enter(access);
      if (transaction == null) {
        throw Refusal.of("Transaction is required");
      }
      check(path.attribute() == null, "Cannot lock the attribute %s", path);
      NodeVersions versions = new NodeVersions(transaction);
      Node node = new NodeReader(this, versions, access.touches()).resolve(path);
      transaction.lock(node, lock);
      return new Locked(node.id, versions.state(node).revision());
    }
  }

  /** Returns a table's present state. */
  public Table table(NodePath path) {
    return read(Access.PLAIN, reader -> reader.table(path));
  }

  public void updateTable(NodePath path, UnaryOperator<Table> change) {
    read(Access.PLAIN, reader -> reader.resolve(path).table = change.apply(reader.table(path)));
  }

  /** Hands over the rows that are committed to a static table from now on, and only counts them. */
  public void divert(NodePath path, Consumer<List<@Nullable Yson>> taker) {
    read(Access.PLAIN, reader -> reader.resolve(path).diversion = taker);
  }

  /** Returns the node from which a path starts. */
  Optional<Node> origin(NodePath path) {
    return Optional.ofNullable(path.root().equals("/") ? root : byId.get(path.root().substring(1)));
  }

  Node newNode(String type, Node parent, String name) {
    Node node = new Node(type, parent, name);
    byId.put(node.id, node);
    return node;
  }

  Expiration expiration() {
    return expiration;
  }

  /** Lets time take its toll, and returns the transaction of a command. */
  private @Nullable MasterTransaction enter(Access access) {
    transactions.expireOverdue();
    for (Node node : expiration.overdue()) {
      try {
        atomically(
            null,
            false,
            editor -> {
              editor.detach(node);
              return true;
            });
      } catch (Refusal locked) {
        // The node goes once the lock has.
      }
    }
    return access.transaction().map(transactions::get).orElse(null);
  }

  private <T> T atomically(
      @Nullable MasterTransaction parent, boolean touches, Function<NodeEditor, T> command) {
    MasterTransaction own = new MasterTransaction(parent, Map.of());
    try {
      T result = command.apply(new NodeEditor(this, own, touches));
      own.commit();
      return result;
    } finally {
      own.release();
    }
  }
}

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
  public record Access(Optional<String> transaction, boolean touches, User user) {
    public static final Access PLAIN = new Access(Optional.empty(), true, User.ROOT);
    public static final Access UNSEEN = new Access(Optional.empty(), false, User.ROOT);
  }

  /** The node that a lock was taken on. */
  public record Locked(String nodeId, long revision) {}

  private final Node root = new Node(Node.MAP, null, "", User.ROOT);

  // A node that has left the tree lives only as long as some transaction refers to it.
  private final Map<String, Node> byId = new MapMaker().weakValues().makeMap();
  private final MasterTransactions transactions = new MasterTransactions();
  private final Expiration expiration = new Expiration();

  private final SystemTree system;

  Cypress(String clusterName, Quirks quirks) {
    byId.put(root.id, root);
    system = new SystemTree(this, root, clusterName, quirks);
  }

  public MasterTransactions transactions() {
    return transactions;
  }

  public <T> T read(Access access, Function<NodeReader, T> command) {
    synchronized (SharedClock.LOCK) {
      return command.apply(new NodeReader(this, new NodeVersions(enter(access)), access));
    }
  }

  /** Runs a command in a transaction of its own, so that one that fails halfway leaves nothing. */
  public <T> T edit(Access access, Function<NodeEditor, T> command) {
    synchronized (SharedClock.LOCK) {
      return atomically(enter(access), access, command);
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
      Node node = new NodeReader(this, versions, access).resolve(path);
      access.user().require(lock.mode() == NodeLock.Mode.SNAPSHOT ? "read" : "write", node);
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

  Node newNode(String type, Node parent, String name, User owner) {
    Node node = new Node(type, parent, name, owner);
    byId.put(node.id, node);
    return node;
  }

  public SystemTree system() {
    return system;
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
            Access.UNSEEN,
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
      @Nullable MasterTransaction parent, Access access, Function<NodeEditor, T> command) {
    MasterTransaction own = new MasterTransaction(parent, Map.of());
    try {
      T result = command.apply(new NodeEditor(this, own, access));
      own.commit();
      return result;
    } finally {
      own.release();
    }
  }
}

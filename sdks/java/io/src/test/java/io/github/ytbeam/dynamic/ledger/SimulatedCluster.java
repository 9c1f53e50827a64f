package io.github.ytbeam.dynamic.ledger;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import io.github.ytbeam.client.Administration;
import io.github.ytbeam.client.Atomicity;
import io.github.ytbeam.client.AttributeChange;
import io.github.ytbeam.client.Modification;
import io.github.ytbeam.client.Queues;
import io.github.ytbeam.client.StaticTables;
import io.github.ytbeam.client.TabletTransaction;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.protocol.error.ErrorCode;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.yson.Yson;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;

/**
 * A store with snapshot isolation and write-write conflicts, on one thread. Other actors run in the
 * middle of any call, and a commit may be dropped, lose its reply, or land long after it has
 * failed.
 */
final class SimulatedCluster implements YtClient {
  /** Ends whoever is calling, as the death of its process would. */
  static final class Crash extends RuntimeException {
    Crash() {
      super(null, null, false, false);
    }
  }

  static final String LEDGER = "//ledger";

  /** A row's version. That of a deleted row is empty. */
  private record Version(long timestamp, Optional<Yson> row) {}

  /** The table or the ledger, until it is removed. */
  static final class Node {
    final String id;
    final Multiset<Long> counters = HashMultiset.create();
    private final Map<String, Yson> attributes = new HashMap<>();
    private final Map<Yson, List<Version>> versions = new HashMap<>();

    private Node(String id) {
      this.id = id;
    }
  }

  /** Every table that has been at the path, the present one last. */
  final List<Node> tables = new ArrayList<>();

  final Multiset<String> events = HashMultiset.create();
  boolean faulty = true;
  boolean detectsConflicts = true;
  boolean keepsAttributes = true;

  private final Random random;
  private final Set<Long> refusedIds;
  private final Runnable otherActors;
  private final Map<String, Node> nodes = new HashMap<>();
  private final List<Transaction> late = new ArrayList<>();
  private long now;

  SimulatedCluster(Random random, Set<Long> refusedIds, Runnable otherActors) {
    this.random = random;
    this.refusedIds = refusedIds;
    this.otherActors = otherActors;
    replaceTable();
  }

  Node table() {
    return Iterables.getLast(tables);
  }

  void replaceTable() {
    remove(Counters.PATH);
    tables.add(create(Counters.PATH));
  }

  void remove(String path) {
    nodes.values().removeAll(Collections.singleton(nodes.get(path)));
  }

  void emptyLedger() {
    now++;
    Optional.ofNullable(nodes.get(LEDGER))
        .ifPresent(
            ledger ->
                ledger
                    .versions
                    .values()
                    .forEach(history -> history.add(new Version(now, Optional.empty()))));
  }

  /** Lets one commit land that its sender has given up on. Returns false if there is none. */
  boolean landLateCommit() {
    if (late.isEmpty()) {
      return false;
    }
    try {
      late.remove(random.nextInt(late.size())).apply();
      events.add("late commit landed");
    } catch (YtException e) {
      events.add("late commit refused");
    }
    return true;
  }

  @Override
  public TabletTransaction startTransaction(Atomicity atomicity) throws YtException {
    beforeCall();
    return new Transaction(now);
  }

  @Override
  public List<Optional<Yson>> lookupRows(String path, List<Yson> keys, List<String> columns)
      throws YtException {
    // Outside a transaction, the keys need not be read at one moment.
    List<Optional<Yson>> rows = new ArrayList<>();
    for (Yson key : keys) {
      beforeCall();
      rows.add(read(find(path), key, now));
    }
    return rows;
  }

  @Override
  public Map<String, Yson> getAttributes(String path, List<String> names) throws YtException {
    return !path.equals(LEDGER)
        ? Map.of()
        : ImmutableMap.of(
            "id", Yson.of(find(path).id),
            "type", Yson.of("table"),
            "dynamic", Yson.of(true),
            "schema", Entries.SCHEMA,
            "tablet_state", Yson.of("mounted"));
  }

  @Override
  public void createTable(String path, Map<String, Yson> attributes) {
    create(path);
  }

  @Override
  public Optional<Yson> findAttribute(String path, String name) throws YtException {
    beforeCall();
    return Optional.ofNullable(nodes.get(path)).map(node -> node.attributes.get(name));
  }

  @Override
  public Optional<Yson> updateAttribute(String path, String name, AttributeChange change)
      throws IOException, InterruptedException {
    beforeCall();
    Map<String, Yson> attributes = find(path).attributes;
    Optional<Yson> changed = change.apply(Optional.ofNullable(attributes.get(name)));
    attributes.compute(name, (key, old) -> keepsAttributes ? changed.orElse(null) : null);
    return changed;
  }

  @Override
  public void set(String path, Yson value) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void mountTable(String path) {
    throw new UnsupportedOperationException();
  }

  @Override
  public List<Yson> selectRows(String query, Map<String, Yson> placeholders, long timestamp) {
    throw new UnsupportedOperationException();
  }

  @Override
  public StaticTables staticTables() {
    throw new UnsupportedOperationException();
  }

  @Override
  public Queues queues() {
    throw new UnsupportedOperationException();
  }

  @Override
  public long generateTimestamp() {
    throw new UnsupportedOperationException();
  }

  @Override
  public void close() {}

  private void beforeCall() throws YtException {
    otherActors.run();
    if (faulty && random.nextInt(60) == 0) {
      throw new Crash();
    }
    if (faulty && random.nextInt(60) == 0) {
      throw silence();
    }
  }

  private Node create(String path) {
    Node node = new Node("1-2-3-" + ++now);
    nodes.put(path, node);
    nodes.put("#" + node.id, node);
    return node;
  }

  private Node find(String path) throws YtException {
    Node node = nodes.get(path);
    if (node == null) {
      throw new YtException(ErrorCode.RESOLVE_ERROR, "No such node");
    }
    return node;
  }

  private static Optional<Yson> read(Node node, Yson key, long timestamp) {
    return Lists.reverse(node.versions.getOrDefault(key, List.of())).stream()
        .filter(version -> version.timestamp() <= timestamp)
        .findFirst()
        .flatMap(Version::row);
  }

  private static YtException silence() {
    return new YtException(ErrorCode.TIMEOUT, "No reply");
  }

  private final class Transaction implements TabletTransaction {
    private final long start;
    private final List<Map.Entry<String, Yson>> rows = new ArrayList<>();

    private Transaction(long start) {
      this.start = start;
    }

    @Override
    public List<Optional<Yson>> lookupRows(String path, List<Yson> keys) throws YtException {
      beforeCall();
      Node node = find(path);
      return keys.stream().map(key -> read(node, key, start)).toList();
    }

    @Override
    public void modify(Modification modification) {
      modification.rows().forEach(row -> rows.add(Map.entry(modification.path(), row)));
    }

    @Override
    public void advanceConsumer(
        String consumer, String queue, int tablet, long expected, long offset) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void commit() throws YtException {
      beforeCall();
      int fate = faulty ? random.nextInt(12) : -1;
      if (fate == 0 || fate == 1) {
        late.add(this);
      } else {
        apply();
      }
      if (fate == 0 || fate == 2) {
        events.add("reply lost");
        throw silence();
      }
      if (fate == 1 || fate == 3) {
        throw new Crash();
      }
    }

    @Override
    public void close() {}

    private void apply() throws YtException {
      for (Map.Entry<String, Yson> written : rows) {
        Node node = find(written.getKey());
        Yson row = written.getValue();
        if (isCounter(row) && refusedIds.contains(row.get("id").asLong())) {
          throw new YtException(ErrorCode.UNIQUE_INDEX_CONFLICT, "Some row is refused");
        }
        List<Version> history = node.versions.get(keyOf(row));
        if (detectsConflicts && history != null && Iterables.getLast(history).timestamp() > start) {
          events.add("conflict");
          throw new YtException(ErrorCode.TRANSACTION_LOCK_CONFLICT, "Row lock conflict");
        }
      }
      now++;
      for (Map.Entry<String, Yson> written : rows) {
        Node node = find(written.getKey());
        Yson row = written.getValue();
        node.versions
            .computeIfAbsent(keyOf(row), key -> new ArrayList<>())
            .add(new Version(now, Optional.of(row)));
        if (isCounter(row)) {
          node.counters.add(row.get("id").asLong(), (int) row.get("n").asLong());
        }
      }
    }

    private static boolean isCounter(Yson row) {
      return row.asMap().containsKey("n");
    }

    private static Yson keyOf(Yson row) {
      return Yson.of(
          Maps.filterKeys(row.asMap(), name -> !name.equals("value") && !name.equals("n")));
    }
  }

  @Override
  public Administration administration() {
    throw new UnsupportedOperationException();
  }
}

package io.github.ytbeam.emulator.store;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import io.github.ytbeam.emulator.error.Refusal;
import io.github.ytbeam.emulator.query.Query;
import io.github.ytbeam.emulator.query.Selection;
import io.github.ytbeam.emulator.query.ValueSpan;
import io.github.ytbeam.emulator.schema.QueueColumns;
import io.github.ytbeam.emulator.schema.Rowset;
import io.github.ytbeam.emulator.store.Tablets.State;
import io.github.ytbeam.protocol.yson.Yson;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** What all the proxies share: Cypress, the clock and the rows. Thread-safe. */
public final class Cluster {
  /** The timestamp that asks for the latest committed state. */
  public static final long LATEST = 0x3fffffffffffff01L;

  private final String name;
  private final Quirks quirks;
  private final Timeline timeline = new Timeline();
  private final Cypress cypress;
  private final Consumers consumers = new Consumers(this);
  private final Consumer<List<TableChanges>> onCommit;
  private final MountDelay mountDelay = new MountDelay();

  /** Creates an empty cluster that reports each commit, in order. */
  public Cluster(String name, Quirks quirks, Consumer<List<TableChanges>> onCommit) {
    this.name = name;
    this.quirks = quirks;
    this.cypress = new Cypress(name, quirks);
    this.onCommit = onCommit;
  }

  public String name() {
    return name;
  }

  public Quirks quirks() {
    return quirks;
  }

  public Timeline timeline() {
    return timeline;
  }

  public Consumers consumers() {
    return consumers;
  }

  public Cypress cypress() {
    return cypress;
  }

  public MountDelay mountDelay() {
    return mountDelay;
  }

  /** Returns a new timestamp. Every commit with a lower one is complete. */
  public long generateTimestamp() {
    return SharedClock.next();
  }

  public Transaction startTransaction(Atomicity atomicity) {
    return new Transaction(atomicity, generateTimestamp());
  }

  /** Validates rows and finds their tablets, but changes nothing. */
  public List<TableChanges> prepare(List<Modification> modifications) {
    Map<String, Table> tables = new LinkedHashMap<>();
    ListMultimap<String, Modification> byTable = ArrayListMultimap.create();
    for (Modification modification : modifications) {
      Table table = cypress.table(modification.path()).requireDynamic();
      tables.put(table.id(), table);
      byTable.put(table.id(), modification);
    }
    return tables.values().stream()
        .map(table -> TableChanges.validate(table, byTable.get(table.id())))
        .toList();
  }

  /** Applies all of a transaction or none of it, and returns the commit timestamp. */
  public long commit(Transaction transaction) {
    try {
      // Validation is most of the work, so it runs outside the lock unless a table changes.
      List<TableChanges> prepared = prepare(transaction.modifications());
      synchronized (SharedClock.LOCK) {
        if (!prepared.stream().map(TableChanges::table).allMatch(this::isCurrent)) {
          prepared = prepare(transaction.modifications());
        }
        prepared.forEach(changes -> compact(changes.table()));
        Commit commit = new Commit(this, transaction);
        prepared.forEach(commit::add);
        return commit.apply();
      }
    } catch (Refusal e) {
      throw e.within("Error committing transaction %s", transaction.id());
    }
  }

  /** Returns the table that serves reads of this one: itself, or a replica that is in sync. */
  public Table serving(Table table, long timestamp) {
    if (table.role() instanceof ReplicaSet replicas && replicas.hasTablets()) {
      table.checkAllReadable(); // Its tablets know which replicas are in sync.
    }
    return table.holderOfRows(timestamp);
  }

  /** Returns a row for each key, in the keys' order. A missing row has no values. */
  public List<Yson[]> lookup(Table table, Modification keys, long timestamp) {
    compact(table);
    table.checkRetains(timestamp);
    long snapshot = snapshotAt(timestamp);
    List<Yson[]> rows = new ArrayList<>();
    for (RowChange located : keys.validate(table)) {
      table.checkServes(located.tablet(), State.FROZEN);
      rows.add(table.rows().lookup(located.key(), snapshot).orElse(new Yson[0]));
    }
    return rows;
  }

  public Rowset select(Query given, Selection.Limits limits, long timestamp) {
    Table named = cypress.table(NodePath.parse(given.table())).requireDynamic();
    Query query = named.role() instanceof ReplicaSet ? given.asPassedOn() : given;
    Table table = serving(named, timestamp);
    table.checkAllReadable();
    if (!table.isSorted()) {
      return new Selection(query, QueueColumns.readable(table.schema()), limits)
          .run(tablets -> table.queue().scan(tablets).stream());
    }
    compact(table);
    table.checkRetains(timestamp);
    long snapshot = snapshotAt(timestamp);
    return new Selection(query, table.schema(), limits)
        .run(span -> table.rows().scan(span, snapshot));
  }

  /** Returns all the committed rows of a table, mounted or not. */
  public Rowset dump(NodePath path) {
    long snapshot = generateTimestamp();
    Table table = cypress.table(path).requireDynamic().holderOfRows(LATEST);
    compact(table);
    return table.isSorted()
        ? Rowset.of(table.schema(), table.rows().scan(snapshot))
        : Rowset.of(QueueColumns.readable(table.schema()), table.queue().scan(ValueSpan.ALL));
  }

  void report(List<TableChanges> commit, long timestamp) {
    if (quirks.expiringRows()) {
      timeline.noteCommit(timestamp);
    }
    onCommit.accept(commit);
  }

  private long snapshotAt(long timestamp) {
    return Math.min(timestamp, generateTimestamp());
  }

  private boolean isCurrent(Table table) {
    return cypress.table(NodePath.parse(table.path())).equals(table);
  }

  private void compact(Table table) {
    if (quirks.expiringRows() && table.role() instanceof Role.Plain) {
      new Retention(cypress, timeline).apply(table);
    }
  }
}

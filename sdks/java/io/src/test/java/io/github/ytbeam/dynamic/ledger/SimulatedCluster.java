package io.github.ytbeam.dynamic.ledger;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import io.github.ytbeam.client.Atomicity;
import io.github.ytbeam.client.Modification;
import io.github.ytbeam.client.Queues;
import io.github.ytbeam.client.StaticTables;
import io.github.ytbeam.client.TabletTransaction;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.protocol.error.ErrorCode;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonParser;
import java.util.ArrayList;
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

  private record Version(long timestamp, Yson row) {}

  private static final Map<String, Yson> LEDGER_ATTRIBUTES =
      YsonParser.parse("{id=\"1-2-3-4\";type=table}").asMap();

  final Multiset<Long> counters = HashMultiset.create();
  final Multiset<String> events = HashMultiset.create();
  boolean faulty = true;
  boolean detectsConflicts = true;

  private final Random random;
  private final Set<Long> refusedIds;
  private final Runnable otherActors;
  private final Map<Yson, List<Version>> versions = new HashMap<>();
  private final List<Transaction> late = new ArrayList<>();
  private long now;

  SimulatedCluster(Random random, Set<Long> refusedIds, Runnable otherActors) {
    this.random = random;
    this.refusedIds = refusedIds;
    this.otherActors = otherActors;
  }

  /** Returns the run, whose row is already in the ledger. */
  Run startRun(LedgerSpec ledger) {
    Run run = new Run("run", Counters.PATH, "1-2-3-4", 0);
    Yson key = new Entries(ledger.path(), run.id(), run.table()).run();
    Yson row = key.with("value", YsonParser.parse("{format=1;started_at=0}"));
    versions.put(key, List.of(new Version(0, row)));
    return run;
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
      rows.add(read(key, now));
    }
    return rows;
  }

  @Override
  public Map<String, Yson> getAttributes(String path, List<String> names) {
    return LEDGER_ATTRIBUTES;
  }

  @Override
  public void createTable(String path, Map<String, Yson> attributes) {
    throw new UnsupportedOperationException();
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

  private Optional<Yson> read(Yson key, long timestamp) {
    return Lists.reverse(versions.getOrDefault(key, List.of())).stream()
        .filter(version -> version.timestamp() <= timestamp)
        .map(Version::row)
        .findFirst();
  }

  private static YtException silence() {
    return new YtException(ErrorCode.TIMEOUT, "No reply");
  }

  private final class Transaction implements TabletTransaction {
    private final long start;
    private final List<Yson> rows = new ArrayList<>();

    private Transaction(long start) {
      this.start = start;
    }

    @Override
    public List<Optional<Yson>> lookupRows(String path, List<Yson> keys) throws YtException {
      beforeCall();
      return keys.stream().map(key -> read(key, start)).toList();
    }

    @Override
    public void modify(Modification modification) {
      rows.addAll(modification.rows());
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
      for (Yson row : rows) {
        if (isCounter(row) && refusedIds.contains(row.get("id").asLong())) {
          throw new YtException(ErrorCode.UNIQUE_INDEX_CONFLICT, "Some row is refused");
        }
        List<Version> history = versions.get(keyOf(row));
        if (detectsConflicts && history != null && Iterables.getLast(history).timestamp() > start) {
          events.add("conflict");
          throw new YtException(ErrorCode.TRANSACTION_LOCK_CONFLICT, "Row lock conflict");
        }
      }
      now++;
      for (Yson row : rows) {
        versions.computeIfAbsent(keyOf(row), key -> new ArrayList<>()).add(new Version(now, row));
        if (isCounter(row)) {
          counters.add(row.get("id").asLong(), (int) row.get("n").asLong());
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
}

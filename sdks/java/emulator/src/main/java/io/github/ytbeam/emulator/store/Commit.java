package io.github.ytbeam.emulator.store;

import static io.github.ytbeam.emulator.error.Refusal.check;

import io.github.ytbeam.emulator.error.Refusal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * One commit on all the clusters that it reaches. Everything is checked before anything is applied,
 * and the caller holds {@link SharedClock#LOCK} throughout.
 */
final class Commit {
  private final Cluster coordinator;
  private final Transaction transaction;
  private final Map<Cluster, List<TableChanges>> byCluster = new LinkedHashMap<>();
  private final Map<ReplicaSet, List<Modification>> toLog = new LinkedHashMap<>();

  Commit(Cluster coordinator, Transaction transaction) {
    this.coordinator = coordinator;
    this.transaction = transaction;
    byCluster.put(coordinator, new ArrayList<>());
  }

  /** Checks the changes to a table that the client named, and to its sync replicas. */
  void add(TableChanges changes) {
    Role role = changes.table().role();
    if (role instanceof Replica replica) {
      check(
          replica.set().isChaos(),
          "Table is bound to upstream replica %s; direct modifications are forbidden",
          replica.id());
      replicate(replica.set(), changes);
      return;
    }
    include(coordinator, changes);
    if (role instanceof ReplicaSet set) {
      replicate(set, changes);
    }
  }

  /** Returns the commit timestamp. */
  long apply() {
    long timestamp = SharedClock.next();
    byCluster.forEach(
        (cluster, tables) -> {
          tables.forEach(
              table -> table.apply(timestamp, transaction.queueStamp().orElse(timestamp)));
          cluster.report(tables, timestamp);
        });
    toLog.forEach((set, requests) -> set.append(requests, timestamp));
    return timestamp;
  }

  private void replicate(ReplicaSet set, TableChanges changes) {
    if (toLog.put(set, changes.requests()) != null) {
      throw Refusal.notImplemented("writes to a chaos table by two paths in one transaction");
    }
    for (Replica replica : set.writers(changes)) {
      include(replica.cluster(), TableChanges.validate(replica.table(), changes.requests()));
    }
  }

  private void include(Cluster cluster, TableChanges changes) {
    if (changes.table().role().hasTablets()) {
      changes.checkCommittable(transaction);
    }
    byCluster.computeIfAbsent(cluster, unused -> new ArrayList<>()).add(changes);
  }
}

package io.github.ytbeam.emulator.store;

import static io.github.ytbeam.emulator.error.Refusal.check;
import static io.github.ytbeam.protocol.error.ErrorCode.SYNC_REPLICA_NOT_IN_SYNC;

import io.github.ytbeam.emulator.error.Refusal;
import io.github.ytbeam.protocol.yson.Yson;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** One replica, and how much of the log it has applied. Guarded by {@link SharedClock#LOCK}. */
public final class Replica implements Role {
  /** Where a replica lives, and how it starts. */
  public record Options(
      Optional<String> id,
      String clusterName,
      NodePath path,
      boolean queue,
      boolean sync,
      boolean enabled) {}

  private final ReplicaSet set;
  private final Cluster cluster;
  private final Options options;
  private final String id;
  private boolean sync;
  private boolean enabled;
  private int appliedEntries;
  private long completeUpTo;

  Replica(ReplicaSet set, Cluster cluster, Options options) {
    check(set.isChaos() || !options.queue(), "Only a chaos replicated table has queue replicas");
    this.set = set;
    this.cluster = cluster;
    this.options = options;
    this.id = options.id().orElseGet((set.isChaos() ? Ids.CHAOS_REPLICA : Ids.REPLICA)::next);
    this.sync = options.sync();
    this.enabled = options.enabled();
  }

  public String id() {
    return id;
  }

  public void setSync(boolean sync) {
    alter(() -> this.sync = sync);
  }

  public void setEnabled(boolean enabled) {
    alter(() -> this.enabled = enabled);
  }

  /** Applies the commits that the replica lacks, one by one and under their own timestamps. */
  public void catchUp() {
    synchronized (SharedClock.LOCK) {
      check(enabled, "Replica %s is disabled", id);
      while (lags()) {
        ReplicaSet.Entry entry = set.entry(appliedEntries);
        TableChanges changes = TableChanges.validate(table(), entry.requests());
        changes.checkMounted();
        changes.apply(entry.timestamp(), entry.timestamp());
        cluster.report(List.of(changes), entry.timestamp());
        advance();
      }
      completeUpTo = SharedClock.next();
    }
  }

  @Override
  public String nodeType() {
    return isQueue() ? Node.REPLICATION_LOG_TABLE : Node.TABLE;
  }

  @Override
  public Map<String, Yson> attributes() {
    Map<String, Yson> attributes = set.cardAttributes();
    attributes.put("upstream_replica_id", Yson.of(id));
    return attributes;
  }

  @Override
  public boolean holdsLog() {
    return isQueue() && appliedEntries > 0;
  }

  /** Returns this replica's entry in {@code @replicas}. */
  Yson describe() {
    Duration lag =
        lags() ? SharedClock.since(set.entry(appliedEntries).timestamp()) : Duration.ZERO;
    Map<String, Yson> entry = new LinkedHashMap<>();
    entry.put("cluster_name", Yson.of(options.clusterName()));
    entry.put("replica_path", Yson.of(options.path().text()));
    entry.put("mode", Yson.of(sync ? "sync" : "async"));
    entry.put("state", Yson.of(enabled ? "enabled" : "disabled"));
    entry.put("replication_lag_time", Yson.of(lag.toMillis()));
    if (set.isChaos()) {
      entry.put("content_type", Yson.of(isQueue() ? "queue" : "data"));
    }
    return Yson.of(entry);
  }

  ReplicaSet set() {
    return set;
  }

  Cluster cluster() {
    return cluster;
  }

  boolean isQueue() {
    return options.queue();
  }

  /** Returns the replica's table, which may have been removed or replaced since. */
  Table table() {
    Table table = cluster.cypress().table(options.path());
    check(equals(table.role()), "Table %s is not bound to upstream replica %s", table.path(), id);
    return table;
  }

  /** A disabled sync replica drops out of a chaos table's commits, but blocks a classic one's. */
  boolean joinsCommits() {
    return sync && (enabled || !set.isChaos());
  }

  void checkWritable() {
    check(
        !(set.isChaos() && lags()), "Direct write is not allowed: replica is probably catching up");
    if (lags()) {
      throw Refusal.of(
          SYNC_REPLICA_NOT_IN_SYNC,
          "Cannot write to sync replica %s since it is not in-sync yet",
          id);
    }
    check(
        enabled, "Replica %s is not synchronously writeable since it is in \"disabled\" state", id);
  }

  boolean isInSync(long timestamp) {
    return isCurrent() || timestamp <= completeUpTo;
  }

  void advance() {
    appliedEntries++;
  }

  private boolean isCurrent() {
    return joinsCommits() && !lags();
  }

  private boolean lags() {
    return appliedEntries < set.logSize();
  }

  private void alter(Runnable change) {
    synchronized (SharedClock.LOCK) {
      if (isCurrent()) {
        completeUpTo = SharedClock.next();
      }
      change.run();
      set.beginEra();
    }
  }
}

package io.github.ytbeam.emulator.store;

import static io.github.ytbeam.emulator.error.Refusal.check;
import static io.github.ytbeam.protocol.error.ErrorCode.CHAOS_COORDINATORS_ARE_NOT_AVAILABLE;
import static io.github.ytbeam.protocol.error.ErrorCode.NO_IN_SYNC_REPLICAS;
import static io.github.ytbeam.protocol.error.ErrorCode.NO_SYNC_REPLICAS;

import io.github.ytbeam.emulator.error.Refusal;
import io.github.ytbeam.protocol.yson.Yson;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The replicas of a replicated or chaos replicated table, and the log of all that was written to
 * it. Guarded by {@link SharedClock#LOCK}.
 */
public final class ReplicaSet implements Role {
  /** The writes and deletes of one commit. */
  record Entry(long timestamp, List<Modification> requests) {}

  private final boolean chaos;
  private final Consumers.Place place;
  private final String cardId = Ids.REPLICATION_CARD.next();
  private final Map<String, Replica> replicas = new LinkedHashMap<>();
  private final List<Entry> log = new ArrayList<>();
  private long era;

  private ReplicaSet(boolean chaos, Consumers.Place place) {
    this.place = place;
    this.chaos = chaos;
  }

  public static ReplicaSet classic(Consumers.Place place) {
    return new ReplicaSet(false, place);
  }

  public static ReplicaSet chaos(Consumers.Place place) {
    return new ReplicaSet(true, place);
  }

  /** Adds a replica to a table, and creates the replica's own table with the same schema. */
  public static Replica addReplica(Table source, Cluster cluster, Replica.Options options) {
    if (!(source.role() instanceof ReplicaSet set)) {
      throw Refusal.of("Table %s is not replicated", source.path());
    }
    synchronized (SharedClock.LOCK) {
      Replica replica = new Replica(set, cluster, options);
      check(!set.replicas.containsKey(replica.id()), "Replica %s already exists", replica.id());
      cluster
          .cypress()
          .edit(
              Cypress.Access.PLAIN,
              editor -> editor.createMounted(options.path(), source.layout().attribute(), replica));
      set.replicas.put(replica.id(), replica);
      set.beginEra();
      return replica;
    }
  }

  @Override
  public String nodeType() {
    return chaos ? Node.CHAOS_REPLICATED_TABLE : Node.REPLICATED_TABLE;
  }

  @Override
  public Map<String, Yson> attributes() {
    Map<String, Yson> described = new LinkedHashMap<>();
    replicas.forEach((id, replica) -> described.put(id, replica.describe()));
    Map<String, Yson> attributes = cardAttributes();
    attributes.put("replicas", Yson.of(described));
    if (chaos) {
      attributes.put("era", Yson.unsigned(era));
    }
    return attributes;
  }

  @Override
  public boolean hasTablets() {
    return !chaos;
  }

  @Override
  public boolean holdsLog() {
    return !log.isEmpty();
  }

  /** Returns where the replicated table itself is. */
  Consumers.Place place() {
    return place;
  }

  boolean isChaos() {
    return chaos;
  }

  Map<String, Yson> cardAttributes() {
    return new LinkedHashMap<>(chaos ? Map.of("replication_card_id", Yson.of(cardId)) : Map.of());
  }

  void beginEra() {
    era++;
  }

  /** Returns the replicas that take part in a commit, or refuses the commit. */
  List<Replica> writers(TableChanges changes) {
    List<Replica> writers = replicas.values().stream().filter(Replica::joinsCommits).toList();
    if (chaos && writers.stream().noneMatch(Replica::isQueue)) {
      throw Refusal.of(
          CHAOS_COORDINATORS_ARE_NOT_AVAILABLE,
          "Coordinators are not available: table %s has no enabled sync queue replica",
          changes.table().path());
    }
    if (!replicas.isEmpty()
        && writers.isEmpty()
        && changes.requests().stream().anyMatch(Modification::requireSyncReplica)) {
      throw Refusal.of(
          NO_SYNC_REPLICAS,
          "Table %s has no synchronous replicas and \"require_sync_replica\" option is set",
          changes.table().path());
    }
    writers.forEach(Replica::checkWritable);
    return writers;
  }

  /** Logs a commit, in which the replicas that {@link #writers} chose have taken part. */
  void append(List<Modification> requests, long timestamp) {
    List<Modification> logged = requests.stream().filter(Modification::changesRows).toList();
    if (!logged.isEmpty()) {
      log.add(new Entry(timestamp, logged));
      replicas.values().stream().filter(Replica::joinsCommits).forEach(Replica::advance);
    }
  }

  int logSize() {
    return log.size();
  }

  Entry entry(int position) {
    return log.get(position);
  }

  /** Returns the table of a data replica that has every commit up to a timestamp. */
  Table inSyncTable(String path, long timestamp) {
    synchronized (SharedClock.LOCK) {
      return replicas.values().stream()
          .filter(replica -> !replica.isQueue() && replica.isInSync(timestamp))
          .findFirst()
          .orElseThrow(
              () -> Refusal.of(NO_IN_SYNC_REPLICAS, "No in-sync replicas found for table %s", path))
          .table();
    }
  }
}

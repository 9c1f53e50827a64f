package io.github.ytbeam.emulator.store;

import static io.github.ytbeam.emulator.error.Refusal.check;

import io.github.ytbeam.emulator.error.Refusal;
import io.github.ytbeam.protocol.error.ErrorCode;
import io.github.ytbeam.protocol.schema.Column;
import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonParser;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * Which consumers are registered for which queues, and the offsets in their tables. Thread-safe.
 */
public final class Consumers {
  /** The schema of a new consumer. Older ones lack the last column. */
  public static final Yson SCHEMA =
      YsonParser.parse(
          """
          [{name=queue_cluster;type=string;required=%true;sort_order=ascending};
           {name=queue_path;type=string;required=%true;sort_order=ascending};
           {name=partition_index;type=uint64;required=%true;sort_order=ascending};
           {name=offset;type=uint64;required=%true};
           {name=meta;type=any}]
          """);

  private static final List<Column> COLUMNS = TableSchema.parse(SCHEMA).columns();
  private static final int PARTITION = 2;
  private static final int OFFSET = 3;

  /** A table on any cluster. */
  public record Place(String cluster, String path) {
    @Override
    public String toString() {
      return cluster + ":" + path;
    }
  }

  /** A queue, as {@link #resolve} gives it, and a consumer of this cluster by its resolved path. */
  public record Subscription(Place queue, String consumer) {}

  /** The terms of a subscription. {@code partitions} is a list, or the entity for all of them. */
  public record Registration(Subscription subscription, boolean vital, Yson partitions) {}

  private final Cluster cluster;
  private final Map<Subscription, Registration> registrations = new LinkedHashMap<>();

  Consumers(Cluster cluster) {
    this.cluster = cluster;
  }

  /**
   * Returns the place by which registrations and offsets know a queue. For a replica that is its
   * replicated table, as with {@code resolve_replicas}, which the Kubernetes operator turns on.
   */
  public Place resolve(Table queue) {
    return queue.role() instanceof Replica replica
        ? replica.set().place()
        : new Place(cluster.name(), queue.path());
  }

  public synchronized void register(Registration registration) {
    registrations.put(registration.subscription(), registration);
  }

  public synchronized void unregister(Subscription subscription) {
    registrations.remove(subscription);
  }

  public synchronized List<Registration> registrations() {
    return List.copyOf(registrations.values());
  }

  public synchronized void checkRegistered(Subscription subscription) {
    if (!registrations.containsKey(subscription)) {
      throw Refusal.of(
          ErrorCode.AUTHORIZATION_ERROR,
          "Consumer %s is not registered for queue %s",
          subscription.consumer(),
          subscription.queue());
    }
  }

  /** Returns the first unread row of a partition, as of a timestamp. */
  public long offset(Subscription subscription, long partition, long timestamp) {
    Table table = table(subscription);
    Modification key = row(subscription, Modification.Kind.LOCK, keyOf(subscription, partition));
    Yson[] found = cluster.lookup(cluster.serving(table, timestamp), key, timestamp).get(0);
    return found.length == 0 ? 0 : found[OFFSET].asLong();
  }

  /** Returns the stored offsets by partition, whether or not the consumer is mounted. */
  public Map<Integer, Long> offsets(Subscription subscription) {
    Map<Integer, Long> offsets = new TreeMap<>();
    for (Yson[] row : cluster.dump(NodePath.parse(table(subscription).path())).rows()) {
      long partition = row[PARTITION].asLong();
      if (Arrays.asList(row).subList(0, OFFSET).equals(keyOf(subscription, partition))) {
        offsets.put(Math.toIntExact(partition), row[OFFSET].asLong());
      }
    }
    return offsets;
  }

  /**
   * Returns the write that stores an offset, with its {@code meta} if the consumer has that column.
   */
  public Modification advance(Subscription subscription, long partition, long offset, Yson meta) {
    List<Yson> values = new ArrayList<>(keyOf(subscription, partition));
    values.add(Yson.unsigned(offset));
    if (table(subscription).schema().columns().equals(COLUMNS)) {
      values.add(meta);
    }
    return row(subscription, Modification.Kind.WRITE, values);
  }

  private Table table(Subscription subscription) {
    Table table = cluster.cypress().table(NodePath.parse(subscription.consumer())).requireDynamic();
    List<Column> columns = table.schema().columns();
    check(
        columns.equals(COLUMNS) || columns.equals(COLUMNS.subList(0, OFFSET + 1)),
        "Table schema is not recognized as a valid consumer schema");
    return table;
  }

  private List<Yson> keyOf(Subscription subscription, long partition) {
    return List.of(
        Yson.of(subscription.queue().cluster()),
        Yson.of(subscription.queue().path()),
        Yson.unsigned(partition));
  }

  private Modification row(Subscription subscription, Modification.Kind kind, List<Yson> values) {
    return new ParsedRows(
        NodePath.parse(table(subscription).path()),
        kind,
        COLUMNS.stream().limit(values.size()).map(Column::name).toList(),
        List.<Yson[]>of(values.toArray(Yson[]::new)),
        Set.of(),
        LockType.EXCLUSIVE,
        List.of(),
        false);
  }
}

package io.github.ytbeam.queue.read;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import io.github.ytbeam.client.Atomicity;
import io.github.ytbeam.client.Queues;
import io.github.ytbeam.client.TabletTransaction;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.launch.Permissions;
import io.github.ytbeam.protocol.error.ErrorCode;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.protocol.yson.Yson;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Reads and advances a consumer's offsets for one queue on the same cluster. No method retries; the
 * callers do.
 *
 * @param queue the queue's path, with links resolved
 */
record QueueConsumer(YtClient client, String path, String queue) {
  private static final String PARTITION = "partition_index";
  private static final String OFFSET = "offset";

  /** Returns why the consumer cannot serve the queue, with the remedies. */
  List<String> problems() throws YtException, InterruptedException {
    Map<String, Yson> node =
        client.findAttributes(path, List.of("schema", "tablet_state")).orElse(Map.of());
    if (TableSchema.parse(node.getOrDefault("schema", Yson.of(List.<Yson>of())))
            .indexOf("queue_cluster")
        < 0) {
      return List.of(
          "There is no consumer at " + path + "; make one with: yt create queue_consumer PATH");
    }
    if (Yson.of("unmounted").equals(node.get("tablet_state"))) {
      return List.of("The consumer is unmounted; run: yt mount-table " + path);
    }
    List<String> problems =
        new ArrayList<>(Permissions.of(client).onNode(path, "to advance the consumer", "write"));
    if (client.queues().registration(path, queue).isEmpty()) {
      problems.add(unregistered());
    }
    return problems;
  }

  /** Returns the stored offsets by tablet, including those of tablets that no longer exist. */
  Map<Integer, Long> offsets() throws YtException, InterruptedException {
    Queues.Registration registration = registration();
    String table = "#" + Yson.of(client.getAttributes(path, List.of("id"))).get("id").asString();
    Map<Integer, Long> offsets =
        offsetsIn(table, registration.queueCluster(), registration.queuePath());
    // Version 1 of our formats keyed a replica's rows by the replica, and not as it is registered.
    if (!registration.queueCluster().equals(registration.consumerCluster())
        || !registration.queuePath().equals(queue)) {
      offsetsIn(table, registration.consumerCluster(), queue).forEach(offsets::putIfAbsent);
    }
    return offsets;
  }

  /** Moves an offset up, and never down, whoever else moves it meanwhile. */
  void advance(int tablet, long offset) throws YtException, InterruptedException {
    long stored = offsetIn(client.lookupRows(path, List.of(keyOf(registration(), tablet))).get(0));
    if (stored < offset) {
      client.queues().advance(path, queue, tablet, stored, offset);
    }
  }

  /** Moves the offsets of several tablets up, and never down, in one transaction. */
  void advanceAll(Map<Integer, Long> offsets) throws YtException, InterruptedException {
    Queues.Registration registration = registration();
    List<Integer> tablets = List.copyOf(offsets.keySet());
    List<Yson> keys = tablets.stream().map(tablet -> keyOf(registration, tablet)).toList();
    try (TabletTransaction transaction = client.startTransaction(Atomicity.FULL)) {
      List<Optional<Yson>> stored = transaction.lookupRows(path, keys);
      boolean hasMoved = false;
      for (int i = 0; i < keys.size(); i++) {
        long offset = requireNonNull(offsets.get(tablets.get(i)));
        if (stored.get(i).isEmpty() || offsetIn(stored.get(i)) < offset) {
          transaction.advanceConsumer(path, queue, tablets.get(i), offsetIn(stored.get(i)), offset);
          hasMoved = true;
        }
      }
      if (hasMoved) {
        transaction.commit();
      }
    }
  }

  /** The proxy answers from its own cache, so this costs the master nothing. */
  private Queues.Registration registration() throws YtException, InterruptedException {
    return client
        .queues()
        .registration(path, queue)
        .orElseThrow(() -> new YtException(ErrorCode.AUTHORIZATION_ERROR, unregistered()));
  }

  private String unregistered() {
    return "The consumer is not registered; run: yt register-queue-consumer %s %s --vital"
        .formatted(queue, path);
  }

  private Map<Integer, Long> offsetsIn(String table, String queueCluster, String queuePath)
      throws YtException, InterruptedException {
    String query =
        "[partition_index], [offset] from ["
            + table
            + "] where queue_cluster = {cluster} and queue_path = {queue}";
    Map<Integer, Long> offsets = new HashMap<>();
    for (Yson row :
        client.selectRows(
            query,
            ImmutableMap.of("cluster", Yson.of(queueCluster), "queue", Yson.of(queuePath)))) {
      offsets.put(Math.toIntExact(row.get(PARTITION).asLong()), row.get(OFFSET).asLong());
    }
    return offsets;
  }

  private static Yson keyOf(Queues.Registration registration, int tablet) {
    return Yson.of(
        ImmutableMap.of(
            "queue_cluster",
            Yson.of(registration.queueCluster()),
            "queue_path",
            Yson.of(registration.queuePath()),
            PARTITION,
            Yson.unsigned(tablet)));
  }

  private static long offsetIn(Optional<Yson> row) {
    return row.map(found -> found.get(OFFSET).asLong()).orElse(0L);
  }
}

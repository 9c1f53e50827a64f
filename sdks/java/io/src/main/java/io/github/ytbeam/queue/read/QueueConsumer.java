package io.github.ytbeam.queue.read;

import com.google.common.collect.ImmutableMap;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.yson.Yson;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A consumer's offsets in one queue of its own cluster. Each method is one attempt.
 *
 * @param queue the queue's own path, by which the consumer's rows name it
 */
record QueueConsumer(YtClient client, String path, String queue) {
  /** Returns why the consumer cannot serve the queue, with the remedy. */
  Optional<String> problem() throws YtException, InterruptedException {
    Optional<Map<String, Yson>> found = client.findAttributes(path, List.of("tablet_state"));
    if (found.isEmpty()) {
      return Optional.of(
          "The consumer " + path + " does not exist; run: yt create queue_consumer " + path);
    }
    if (Yson.of("unmounted").equals(found.get().get("tablet_state"))) {
      return Optional.of("The consumer is unmounted; run: yt mount-table " + path);
    }
    return client.queues().isRegistered(path, queue)
        ? Optional.empty()
        : Optional.of(
            "The consumer is not registered; run: yt register-queue-consumer "
                + queue
                + " "
                + path
                + " --vital");
  }

  String clusterName() throws YtException, InterruptedException {
    return Yson.of(client.getAttributes("//sys", List.of("cluster_name")))
        .get("cluster_name")
        .asString();
  }

  /** Returns each tablet's first unread row, or nothing if none was ever stored. */
  List<Optional<Long>> offsets(String clusterName, List<Integer> tablets)
      throws YtException, InterruptedException {
    List<Yson> keys =
        tablets.stream()
            .map(
                tablet ->
                    Yson.of(
                        ImmutableMap.of(
                            "queue_cluster",
                            Yson.of(clusterName),
                            "queue_path",
                            Yson.of(queue),
                            "partition_index",
                            Yson.unsigned(tablet))))
            .toList();
    return client.lookupRows(path, keys).stream()
        .map(row -> row.map(found -> found.get("offset").asLong()))
        .toList();
  }

  /** Moves an offset up, and never down, whoever else moves it meanwhile. */
  void advance(String clusterName, int tablet, long offset)
      throws YtException, InterruptedException {
    long stored = offsets(clusterName, List.of(tablet)).get(0).orElse(0L);
    if (stored < offset) {
      client.queues().advance(path, queue, tablet, stored, offset);
    }
  }
}

package io.github.ytbeam.sorted.write;

import io.github.ytbeam.sorted.batch.Block;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Each shard's waiting batches, in order. One thread at a time takes from a shard. */
final class ShardQueues {
  private record Waiting(Backlog.Entry batch, long bytes) {}

  private final Map<Integer, Queue<Waiting>> queues = new ConcurrentHashMap<>();

  void add(int shard, Backlog.Entry batch, long bytes) {
    queueOf(shard).add(new Waiting(batch, bytes));
  }

  /** Takes the oldest batch, if there is one, and as many after it as the limits allow. */
  List<Block> take(int shard, int maxBatches, long maxBytes) throws IOException {
    Queue<Waiting> queue = queueOf(shard);
    List<Block> joined = new ArrayList<>();
    long bytes = 0;
    for (int taken = 0; taken < maxBatches && !queue.isEmpty(); taken++) {
      bytes += queue.element().bytes();
      if (taken > 0 && bytes > maxBytes) {
        break;
      }
      joined.addAll(queue.remove().batch().take());
    }
    return joined;
  }

  private Queue<Waiting> queueOf(int shard) {
    return queues.computeIfAbsent(shard, any -> new ConcurrentLinkedQueue<>());
  }
}

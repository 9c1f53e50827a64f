package io.github.ytbeam.dynamic.write.commit;

import io.github.ytbeam.batch.Block;
import io.github.ytbeam.batch.Change;
import io.github.ytbeam.dynamic.write.ShardOrder;
import io.github.ytbeam.rate.CommitScheduler;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Each shard's waiting batches, in order, and the transactions that take them.
 *
 * <p>An idle shard commits at once. Batches that come meanwhile join into one transaction, which
 * starts beside the earlier ones as soon as it is worth it. {@link ShardOrder} then holds it back
 * if it has a key of theirs, and no further one starts until it has gone ahead.
 */
final class ShardQueues<T> {
  // The disk costs CPU, so it is used only once waiting has proved not to free the heap soon.
  private static final Duration SLOW_COMMIT = Duration.ofSeconds(1);

  /** Writes the rows of one or more batches. */
  interface Committer<T> {
    /** Returns whether these rows may overtake earlier ones of their shard that have other keys. */
    boolean mayOvertake(List<Change> changes) throws IOException, InterruptedException;

    T commit(int shard, List<Change> changes) throws Exception;
  }

  private record Waiting(Backlog.Entry batch, long bytes, long unpackedBytes) {}

  private final JoinPolicy policy;
  private final Backlog backlog;
  private final BackgroundCommits<T> commits;
  private final IntFunction<ShardOrder> orders;
  private final Committer<T> committer;
  private final Map<Integer, Lane> lanes = new HashMap<>();
  // The shard of the latest batch, as long as more of its batches can be expected at once.
  private @Nullable Lane filling;
  private boolean draining;
  private volatile boolean failed;

  ShardQueues(
      JoinPolicy policy,
      Backlog backlog,
      BackgroundCommits<T> commits,
      IntFunction<ShardOrder> orders,
      Committer<T> committer) {
    this.policy = policy;
    this.backlog = backlog;
    this.commits = commits;
    this.orders = orders;
    this.committer = committer;
  }

  /** Queues a batch behind its shard's earlier ones, or returns false if there is no room yet. */
  boolean offer(int shard, List<Block> batch) throws IOException {
    Optional<Backlog.Entry> entry = backlog.addToHeap(batch);
    // Without joining, one shard is too slow for the input, so other shards must get their batches.
    if (entry.isEmpty()
        && (policy.limits().maxBatches() == 1
            || commits.longestWait().compareTo(SLOW_COMMIT) > 0)) {
      entry = backlog.addToDisk(batch);
    }
    if (entry.isPresent()) {
      add(shard, new Waiting(entry.get(), Block.bytes(batch), Block.unpackedBytes(batch)));
    } else {
      setFilling(null);
    }
    return entry.isPresent();
  }

  /** Lets no batch wait for others to join it, until the next is offered. */
  synchronized void drain() {
    draining = true;
    filling = null;
    lanes.values().forEach(this::startIfDue);
  }

  private synchronized void add(int shard, Waiting batch) {
    Lane lane = lanes.computeIfAbsent(shard, Lane::new);
    lane.waiting.add(batch);
    lane.waitingBytes += batch.bytes();
    draining = false;
    setFilling(policy.bounded() ? lane : null);
    startIfDue(lane);
  }

  private synchronized void setFilling(@Nullable Lane lane) {
    Lane previous = filling;
    filling = lane;
    if (previous != null) {
      startIfDue(previous);
    }
  }

  private void startIfDue(Lane lane) {
    if (failed || lane.isStarting || lane.waiting.isEmpty()) {
      return;
    }
    boolean isWorthIt =
        draining || policy.isWorthATransaction(lane.waiting.size(), lane.waitingBytes);
    boolean isDue =
        lane.transactions == 0
            ? isWorthIt || !lane.equals(filling)
            : isWorthIt && lane.transactions < policy.maxTransactions() && commits.hasSpare();
    if (isDue) {
      lane.isStarting = true;
      lane.transactions++;
      commits.start(lane.waiting.element().unpackedBytes(), turn -> run(lane, turn));
    }
  }

  private T run(Lane lane, CommitScheduler.Turn turn) throws Exception {
    try (ShardOrder.Place place = orders.apply(lane.shard).enter()) {
      try {
        return committer.commit(lane.shard, prepare(lane, turn, place));
      } catch (Exception | Error e) {
        // This comes before the place is left, so that no later batch overtakes the failed one.
        failed = true;
        throw e;
      }
    } finally {
      ended(lane);
    }
  }

  /** Takes a transaction's rows and waits for their turn. Returns none if an earlier one failed. */
  private List<Change> prepare(Lane lane, CommitScheduler.Turn turn, ShardOrder.Place place)
      throws IOException, InterruptedException {
    List<Block> blocks = new ArrayList<>();
    for (Waiting batch : take(lane, turn)) {
      blocks.addAll(batch.batch().take());
    }
    commits.wake();
    List<Change> changes = Block.unpack(blocks);
    place.announce(changes);
    if (place.isFirst() || committer.mayOvertake(changes)) {
      place.awaitSameKeys();
    } else {
      place.awaitAll();
    }
    started(lane);
    return failed ? List.of() : changes;
  }

  /** Takes the oldest batch, and as many after it as the limits and the spare memory allow. */
  private synchronized List<Waiting> take(Lane lane, CommitScheduler.Turn turn) {
    List<Waiting> taken =
        policy
            .limits()
            .leading(lane.waiting, Waiting::bytes, next -> turn.tryGrow(next.unpackedBytes()));
    for (Waiting batch : taken) {
      lane.waiting.remove();
      lane.waitingBytes -= batch.bytes();
    }
    return taken;
  }

  private synchronized void started(Lane lane) {
    lane.isStarting = false;
    startIfDue(lane);
  }

  private synchronized void ended(Lane lane) {
    lane.transactions--;
    startIfDue(lane);
    if (lane.transactions == 0 && lane.waiting.isEmpty()) {
      lanes.remove(lane.shard);
    }
  }

  private static final class Lane {
    private final int shard;
    private final Queue<Waiting> waiting = new ArrayDeque<>();
    private long waitingBytes;
    private int transactions;
    // One transaction at a time takes its batches and its place, so that both are in the same
    // order.
    private boolean isStarting;

    private Lane(int shard) {
      this.shard = shard;
    }
  }
}

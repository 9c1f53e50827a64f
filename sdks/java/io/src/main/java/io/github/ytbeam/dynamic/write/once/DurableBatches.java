package io.github.ytbeam.dynamic.write.once;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.base.Throwables;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.util.concurrent.Futures;
import io.github.ytbeam.connection.RefCountedCache;
import io.github.ytbeam.connection.RefCountedCache.Lease;
import io.github.ytbeam.dynamic.ledger.BatchIdentity;
import io.github.ytbeam.dynamic.ledger.Marker;
import io.github.ytbeam.dynamic.ledger.SealedBatch;
import io.github.ytbeam.dynamic.ledger.ShardId;
import io.github.ytbeam.dynamic.write.WriteMetrics;
import io.github.ytbeam.dynamic.write.WriteSpec;
import io.github.ytbeam.dynamic.write.WriteWorker;
import io.github.ytbeam.dynamic.write.commit.TableWriter;
import io.github.ytbeam.rate.CommitScheduler;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.joda.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Commits, in the background, the batches whose finalization callback has run in this JVM.
 *
 * <p>None of this must survive: {@link SealFn} keeps a batch in state until its marker is seen.
 */
final class DurableBatches {
  // Kept below RunnerLimits.stateBytes, so that PendingBatches can still rewrite its bag.
  private static final long MAX_QUEUED_BYTES = 64 << 20;

  // Markers and stalled lanes expire, since their shard may have moved to another worker.
  private static final java.time.Duration FORGOTTEN_AFTER = java.time.Duration.ofMinutes(10);
  private static final RefCountedCache<String, DurableBatches> SHARED =
      new RefCountedCache<>(DurableBatches::close);

  private record BatchId(ShardId shard, long sequence) {}

  private final Lease<WriteWorker> worker;
  private final WriteMetrics metrics;
  private final PendingShards pendingShards = new PendingShards();

  private final Cache<BatchId, Marker> markers =
      CacheBuilder.newBuilder().expireAfterWrite(FORGOTTEN_AFTER).build();
  // Active shards are being committed. A stalled shard's next batch has had no callback yet.
  private final Map<ShardId, Lane> active = new HashMap<>();
  private final Cache<ShardId, Lane> stalled =
      CacheBuilder.newBuilder().expireAfterWrite(FORGOTTEN_AFTER).build();
  private long activeBytes;
  private boolean closed;
  private @Nullable Throwable failure;

  private DurableBatches(WriteSpec spec) {
    worker = WriteWorker.lease(spec);
    metrics = new WriteMetrics(spec);
  }

  static Lease<DurableBatches> lease(WriteSpec spec) {
    return SHARED.lease(spec.id(), () -> new DurableBatches(spec));
  }

  PendingShards pendingShards() {
    return pendingShards;
  }

  /** Queues a batch. It neither blocks nor throws, since a callback calls it. */
  synchronized void add(ShardId shard, SealedBatch batch) {
    Lane lane = active.get(shard);
    boolean wasIdle = lane == null;
    if (lane == null) {
      lane = requireNonNullElseGet(stalled.asMap().remove(shard), () -> new Lane(shard));
      active.put(shard, lane);
      activeBytes += lane.bytes();
    }
    lane.grown = true;
    if (lane.batches.putIfAbsent(batch.sequence(), batch) == null) {
      activeBytes += batch.storedBytes();
    }
    if (wasIdle) {
      schedule(lane);
    }
  }

  /**
   * Holds the input back while too many bytes wait for the cluster. Batches that wait for a
   * callback do not count, or they would block the very checkpoint that brings the callback.
   */
  synchronized void awaitRoom() throws Exception {
    checkHealth();
    while (activeBytes > MAX_QUEUED_BYTES) {
      SECONDS.timedWait(this, 1);
      checkHealth();
    }
  }

  /** Publishes the background threads' metrics, and throws their failure, if any, only once. */
  synchronized void checkHealth() throws Exception {
    metrics.publish();
    Throwable thrown = failure;
    failure = null;
    if (thrown != null) {
      Throwables.throwIfInstanceOf(thrown, Exception.class);
      throw new ExecutionException(thrown);
    }
  }

  synchronized boolean isCommitting(ShardId shard) {
    return active.containsKey(shard);
  }

  /** Waits for this JVM's commits of a shard to end, with a timeout, since a commit may hang. */
  synchronized void awaitIdle(ShardId shard, Duration patience) throws InterruptedException {
    long end = System.nanoTime() + MILLISECONDS.toNanos(patience.getMillis());
    while (isCommitting(shard) && end - System.nanoTime() > 0) {
      NANOSECONDS.timedWait(this, end - System.nanoTime());
    }
  }

  boolean hasMarker(ShardId shard, long sequence) {
    return markers.getIfPresent(new BatchId(shard, sequence)) != null;
  }

  /** Removes and returns the markers of the leading batches that this JVM has seen committed. */
  List<Marker> takeMarkers(ShardId shard, List<BatchIdentity> pending) {
    List<Marker> found = new ArrayList<>();
    for (BatchIdentity identity : pending) {
      Marker marker = markers.asMap().remove(new BatchId(shard, identity.sequence()));
      if (marker == null || !marker.completes(identity)) {
        break;
      }
      found.add(marker);
    }
    return found;
  }

  void keepMarker(ShardId shard, long sequence, Marker marker) {
    markers.put(new BatchId(shard, sequence), marker);
  }

  private synchronized void close() {
    closed = true;
    active.values().forEach(lane -> lane.turn.cancel(/* mayInterruptIfRunning= */ true));
    worker.close();
  }

  /** Queues one transaction's worth of a lane, so that no shard keeps a thread for good. */
  private void schedule(Lane lane) {
    if (!closed) {
      WriteWorker shared = worker.get();
      long bytes = requireNonNull(lane.batches.firstEntry()).getValue().unpackedBytes();
      lane.turn =
          shared
              .scheduler()
              .submit(
                  shared.spec().id(),
                  bytes,
                  shared.spec().memoryWeight(),
                  turn -> {
                    run(lane, turn);
                    return lane;
                  });
    }
  }

  private void run(Lane lane, CommitScheduler.Turn turn) {
    try {
      List<SealedBatch> batches = beginTurn(lane, turn);
      List<SealedBatch> left = new ArrayList<>(batches);
      TableWriter.logOf(lane.shard, worker.get(), metrics)
          .filterAndCommit(batches, (batch, marker) -> done(lane, left.remove(0), marker));
      endTurn(lane, left.isEmpty());
    } catch (Throwable e) {
      fail(lane, e);
    }
  }

  private synchronized List<SealedBatch> beginTurn(Lane lane, CommitScheduler.Turn turn) {
    lane.grown = false;
    return worker
        .get()
        .spec()
        .joinLimits()
        .leading(
            lane.batches.values(), SealedBatch::bytes, next -> turn.tryGrow(next.unpackedBytes()));
  }

  private synchronized void done(Lane lane, SealedBatch batch, Marker marker) {
    keepMarker(lane.shard, batch.sequence(), marker);
    lane.batches.remove(batch.sequence());
    batch.retire();
    activeBytes -= batch.storedBytes();
    notifyAll();
  }

  private synchronized void endTurn(Lane lane, boolean mayGoOn) {
    if (!lane.batches.isEmpty() && (mayGoOn || lane.grown)) {
      schedule(lane);
      return;
    }
    deactivate(lane);
    if (!lane.batches.isEmpty()) {
      stalled.put(lane.shard, lane);
    }
  }

  private synchronized void fail(Lane lane, Throwable cause) {
    failure = requireNonNullElse(failure, cause);
    worker.get().failedShards().add(lane.shard.index(), cause);
    deactivate(lane);
  }

  private void deactivate(Lane lane) {
    active.remove(lane.shard);
    activeBytes -= lane.bytes();
    notifyAll();
  }

  /** A shard's batches that have had their callback, by number. */
  private static final class Lane {
    private final ShardId shard;
    private final NavigableMap<Long, SealedBatch> batches = new TreeMap<>();
    private Future<?> turn = Futures.immediateVoidFuture();
    private boolean grown;

    private Lane(ShardId shard) {
      this.shard = shard;
    }

    private long bytes() {
      return batches.values().stream().mapToLong(SealedBatch::storedBytes).sum();
    }
  }
}

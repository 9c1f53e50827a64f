package io.github.ytbeam.dynamic.write;

import static java.util.concurrent.TimeUnit.MINUTES;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.github.ytbeam.dynamic.ledger.ShardId;

/** The shards that have pending batches and were lately served by this JVM. */
final class PendingShards {
  // A shard's timer fires far more often, unless the shard has moved to another worker.
  private final Cache<ShardId, Watch> watches =
      CacheBuilder.newBuilder().expireAfterWrite(1, MINUTES).build();

  void put(ShardId shard, Watch watch) {
    watches.put(shard, watch);
  }

  void remove(ShardId shard) {
    watches.invalidate(shard);
  }

  boolean contains(ShardId shard) {
    return watches.getIfPresent(shard) != null;
  }

  void reportTo(WriteMetrics metrics) {
    long now = System.currentTimeMillis();
    long rows = 0;
    long oldest = now;
    for (Watch watch : watches.asMap().values()) {
      rows += watch.rows();
      oldest = Math.min(oldest, watch.oldestSealedAtMillis());
    }
    metrics.pending(rows, now - oldest);
  }
}

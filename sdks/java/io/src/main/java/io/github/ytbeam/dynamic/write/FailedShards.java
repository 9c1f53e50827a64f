package io.github.ytbeam.dynamic.write;

import static java.util.concurrent.TimeUnit.MINUTES;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.github.ytbeam.metrics.MetricCatalog;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.beam.sdk.annotations.Internal;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The shards of a write that have stopped in this JVM on an error which the sink does not retry.
 *
 * <p>Such an error fails one bundle. That ends a Flink job, but Dataflow retries the bundle, drops
 * its metrics and goes on. So the error is also kept here, for every later bundle to show, until
 * the shard commits again. The encoding stage shows it too, since its bundles still pass when all
 * those of the committing stage fail.
 */
@Internal
public record FailedShards(WriteSpec spec) {
  private static final Logger LOG = LoggerFactory.getLogger(FailedShards.class);

  /** The shard number for a bad row that failed the job before it was routed to a shard. */
  public static final int UNROUTED = -1;

  private record Key(String write, int shard) {}

  // Static, because a failed bundle's DoFns are torn down with all that they share. Entries expire:
  // a shard still on this worker fails again within about a minute, and one that moved does not.
  private static final Cache<Key, String> ERRORS =
      CacheBuilder.newBuilder().expireAfterWrite(3, MINUTES).build();

  public void add(int shard, Throwable error) {
    // An interrupt is no failure of this shard: a teardown stops healthy shards' commits that way.
    if (!(error instanceof InterruptedException)) {
      ERRORS.put(
          new Key(spec.id(), shard),
          (shard == UNROUTED ? "Its input" : "Shard " + shard) + " has failed: " + error);
    }
  }

  /** Makes a shard's commit, and notes whether it failed. */
  public <T> T noting(int shard, Callable<T> commit) throws Exception {
    Key key = new Key(spec.id(), shard);
    String earlier = ERRORS.getIfPresent(key);
    try {
      T result = commit.call();
      // A commit that ran beside this one may have failed meanwhile, and its error must stay.
      if (earlier != null) {
        ERRORS.asMap().remove(key, earlier);
      }
      return result;
    } catch (Exception e) {
      add(shard, e);
      throw e;
    }
  }

  public void remove(int shard) {
    ERRORS.invalidate(new Key(spec.id(), shard));
  }

  /** If any shard has failed, counts this bundle and logs one of the errors. */
  public void reportTo(WriteMetrics metrics) {
    List<String> errors =
        ERRORS.asMap().entrySet().stream()
            .filter(failure -> failure.getKey().write().equals(spec.id()))
            .map(Map.Entry::getValue)
            .toList();
    if (!errors.isEmpty()) {
      metrics.count(MetricCatalog.BUNDLES_WITH_FAILED_SHARDS, 1);
      LOG.error(
          "The write to {} is stalled on this worker. {} (1 of {} errors)",
          spec.target(),
          errors.get(0),
          errors.size());
    }
  }
}

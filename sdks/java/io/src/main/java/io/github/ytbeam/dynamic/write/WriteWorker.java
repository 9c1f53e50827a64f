package io.github.ytbeam.dynamic.write;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.base.Ticker;
import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import io.github.ytbeam.batch.KeySet;
import io.github.ytbeam.batch.TableRef;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.connection.RefCountedCache;
import io.github.ytbeam.connection.RefCountedCache.Lease;
import io.github.ytbeam.dynamic.ledger.Ledger;
import io.github.ytbeam.rate.CommitScheduler;
import io.github.ytbeam.rate.Pacer;
import io.github.ytbeam.rate.WorkerShare;
import io.github.ytbeam.retry.RetryListener;
import io.github.ytbeam.retry.RetryLoop;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.Nullable;

/** What all the stages of one write share within a JVM. */
@Internal
public final class WriteWorker {
  private static final int MAX_OPEN_TABLES = 10_000;
  private static final RefCountedCache<String, WriteWorker> WORKERS =
      new RefCountedCache<>(WriteWorker::close);

  private final WriteSpec spec;
  private final Lease<YtClient> client;
  private final LoadingCache<TableRef, OpenTable> tables;

  private final @Nullable WorkerRuns runs;
  private final WorkerShare share;
  private final Pacer pacer;
  private final CountDownLatch closed = new CountDownLatch(1);

  private final Map<Integer, ShardOrder> shardOrders = new ConcurrentHashMap<>();
  private final Lease<CommitScheduler> scheduler;

  private WriteWorker(WriteSpec spec) {
    this.spec = spec;
    this.client = spec.target().cluster().client();

    this.scheduler = CommitScheduler.lease();
    this.share = new WorkerShare(spec.bounded(), spec.parallelism());
    this.pacer = new Pacer(spec.options().rateLimits(), share, Ticker.systemTicker(), this::sleep);
    this.tables =
        CacheBuilder.newBuilder()
            .maximumSize(MAX_OPEN_TABLES)
            .build(CacheLoader.from(table -> new OpenTable(spec, client(), table)));
    this.runs = spec.isExactlyOnce() ? new WorkerRuns(spec, client(), tables::getUnchecked) : null;
  }

  public static Lease<WriteWorker> lease(WriteSpec spec) {
    return WORKERS.lease(spec.id(), () -> new WriteWorker(spec));
  }

  public WriteSpec spec() {
    return spec;
  }

  public YtClient client() {
    return client.get();
  }

  public OpenTable table(TableRef table) {
    return tables.getUnchecked(table);
  }

  public RetryLoop retries(RetryListener listener) {
    return new RetryLoop(spec.retryPolicy(), listener, Ticker.systemTicker(), this::sleep);
  }

  public WorkerShare share() {
    return share;
  }

  public Pacer pacer() {
    return pacer;
  }

  public FailedShards failedShards() {
    return new FailedShards(spec);
  }

  public WorkerRuns runs() {
    return requireNonNull(runs, "Only an exactly-once write has runs");
  }

  public Ledger ledger() {
    return runs().ledger();
  }

  public CommitScheduler scheduler() {
    return scheduler.get();
  }

  /**
   * Returns the order of a shard's commits, which DirectRunner makes from many instances of a step.
   */
  public ShardOrder orderOf(int shard) {
    return shardOrders.computeIfAbsent(shard, any -> new ShardOrder(KeySet::intersects));
  }

  /** Sleeps, but throws once the write is torn down, since DirectRunner does not interrupt. */
  private void sleep(long millis) throws InterruptedException {
    if (closed.await(millis, MILLISECONDS)) {
      throw new InterruptedException("The write has been torn down");
    }
  }

  private void close() {
    closed.countDown();
    scheduler.close();
    client.close();
  }
}

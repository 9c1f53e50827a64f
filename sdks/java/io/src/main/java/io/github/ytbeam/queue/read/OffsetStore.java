package io.github.ytbeam.queue.read;

import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.util.concurrent.MoreExecutors;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.connection.RefCountedCache;
import io.github.ytbeam.connection.RefCountedCache.Lease;
import io.github.ytbeam.metrics.StageMetrics;
import io.github.ytbeam.retry.RetryLoop;
import io.github.ytbeam.retry.RetryPolicy;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.BinaryOperator;
import org.apache.beam.sdk.transforms.DoFn;
import org.joda.time.Duration;
import org.joda.time.Instant;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Advances a consumer, on a thread of its own, to the offsets that the runner has made durable.
 *
 * <p>Nothing here has to survive a crash: a partition offers its offset again until it is stored.
 */
final class OffsetStore {
  private static final Logger LOG = LoggerFactory.getLogger(OffsetStore.class);
  private static final Duration PATIENCE = Duration.standardSeconds(10);
  private static final Duration CALLBACK_LIFE = Duration.standardMinutes(10);
  private static final RefCountedCache<String, OffsetStore> SHARED =
      new RefCountedCache<>(OffsetStore::close);

  private record Offset(String queue, long index) {}

  private final String consumer;
  private final Lease<YtClient> client;
  private final StageMetrics metrics = new StageMetrics();
  private final RetryLoop retries;
  private final Map<Integer, Offset> waiting = new HashMap<>();
  private final Map<Integer, Long> stored = new ConcurrentHashMap<>();
  private final ExecutorService thread =
      new ThreadPoolExecutor(
          0,
          1,
          1,
          MINUTES,
          new LinkedBlockingQueue<>(),
          new ThreadFactoryBuilder().setDaemon(true).setNameFormat("ytbeam-consumer-%d").build(),
          new ThreadPoolExecutor.DiscardPolicy());

  private OffsetStore(QueueRead read) {
    consumer = requireNonNull(read.consumer());
    client = read.source().cluster().client();
    retries =
        new RetryLoop(
            RetryPolicy.limitedTo(PATIENCE, read.source().retries().firstDelay()), metrics);
  }

  static Lease<OffsetStore> lease(QueueRead read) {
    return SHARED.lease(read.id(), () -> new OffsetStore(read));
  }

  /** Stores an offset once the bundle is durable. Only the bundle's thread may call this. */
  void addOnceDurable(DoFn.BundleFinalizer finalizer, String queue, int tablet, long offset) {
    metrics.publish();
    if (stored.getOrDefault(tablet, 0L) < offset) {
      finalizer.afterBundleCommit(
          Instant.now().plus(CALLBACK_LIFE), () -> add(queue, tablet, offset));
    }
  }

  /** Queues an offset. It must neither block nor throw, since finalization callbacks call it. */
  private synchronized void add(String queue, int tablet, long offset) {
    boolean isNew = !waiting.containsKey(tablet);
    waiting.merge(
        tablet, new Offset(queue, offset), BinaryOperator.maxBy(comparingLong(Offset::index)));
    if (isNew) {
      thread.execute(() -> store(tablet));
    }
  }

  private synchronized Offset take(int tablet) {
    return requireNonNull(waiting.remove(tablet));
  }

  private void store(int tablet) {
    Offset offset = take(tablet);
    QueueConsumer target = new QueueConsumer(client.get(), consumer, offset.queue());
    try {
      retries.run(
          "advance the consumer " + consumer,
          () -> {
            target.advance(tablet, offset.index());
            return stored.merge(tablet, offset.index(), Math::max);
          });
    } catch (IOException e) {
      LOG.warn("The consumer {} stays behind for now: {}", consumer, e.getMessage());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Waits for the queued offsets, since the last checkpoint's callbacks come just before this. */
  private void close() {
    MoreExecutors.shutdownAndAwaitTermination(thread, 2 * PATIENCE.getStandardSeconds(), SECONDS);
    client.close();
  }
}

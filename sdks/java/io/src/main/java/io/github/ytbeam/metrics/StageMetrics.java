package io.github.ytbeam.metrics;

import com.google.common.base.Ticker;
import io.github.ytbeam.protocol.error.ErrorCode;
import io.github.ytbeam.protocol.error.YtError;
import io.github.ytbeam.retry.RetryListener;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.beam.sdk.annotations.Internal;
import org.apache.beam.sdk.metrics.Counter;
import org.apache.beam.sdk.metrics.Metrics;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reports one stage instance's retries and errors, in metrics and in the log.
 *
 * <p>Beam drops a metric that is updated off the bundle's thread, so updates from other threads
 * wait for that thread to call {@link #publish}.
 */
@Internal
public class StageMetrics implements RetryListener {

  private static final Logger LOG = LoggerFactory.getLogger(StageMetrics.class);
  private static final Counter THROTTLED =
      Metrics.counter(Metrics.THROTTLE_TIME_NAMESPACE, Metrics.THROTTLE_TIME_COUNTER_NAME);

  private final Queue<Runnable> unpublished = new ConcurrentLinkedQueue<>();
  private final WaitingTime waiting = new WaitingTime(Ticker.systemTicker());
  private volatile @Nullable Thread bundleThread;
  private @Nullable Long latestErrorNanos;
  private long newestChangeMillis = Long.MIN_VALUE;

  /** Returns metrics bound to the calling thread, for a step that needs them only in one call. */
  public static StageMetrics forThisThread() {
    StageMetrics metrics = new StageMetrics();
    metrics.startBundle();
    return metrics;
  }

  public final void startBundle() {
    bundleThread = Thread.currentThread();
  }

  @Override
  public final void retrying(String action, YtError error, long failingMillis, long delayMillis) {
    LOG.warn(
        "Cannot {}; trying for {} ms so far, and again in {} ms. Latest error: {}",
        action,
        failingMillis,
        delayMillis,
        error);
    failed(error);
    count(MetricCatalog.retries(error.errorClass()), 1);
  }

  @Override
  public final void waited(long millis) {
    count(THROTTLED, waiting.newPartOf(millis));
  }

  /** Hands the updates to Beam. Only a bundle's thread may call this. */
  public final synchronized void publish() {
    for (Runnable update = unpublished.poll(); update != null; update = unpublished.poll()) {
      update.run();
    }
    if (newestChangeMillis != Long.MIN_VALUE) {
      MetricCatalog.NEWEST_CHANGE_AGE_MS.set(System.currentTimeMillis() - newestChangeMillis);
    }
    if (latestErrorNanos != null) {
      MetricCatalog.LATEST_ERROR_AGE_MS.set(
          Duration.ofNanos(System.nanoTime() - latestErrorNanos).toMillis());
    }
  }

  /** Runs an update of metrics on the bundle's thread, now or at its next {@link #publish}. */
  public final void update(Runnable update) {
    unpublished.add(update);
    if (Thread.currentThread().equals(bundleThread)) {
      publish();
    }
  }

  public final void count(Counter counter, long more) {
    update(() -> counter.inc(more));
  }

  /**
   * Notes the time of a committed change. The newest one's age is set at each {@link #publish}, so
   * that it grows during a stall.
   */
  protected final void committedChangeOf(long millis) {
    update(() -> newestChangeMillis = Math.max(newestChangeMillis, millis));
  }

  protected final void failed(YtError error) {
    long now = System.nanoTime();
    int code = error.decisive().code();
    update(
        () -> {
          latestErrorNanos = now;
          MetricCatalog.LATEST_ERROR_CODE.set(code);
          // Record codes, not messages: messages hold ids, so the set would grow without end.
          MetricCatalog.ERRORS.add(code + ErrorCode.of(code).map(known -> " " + known).orElse(""));
        });
  }
}

package io.github.ytbeam.dynamic.write.commit;

import static com.google.common.util.concurrent.MoreExecutors.directExecutor;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.base.Stopwatch;
import com.google.common.base.Throwables;
import com.google.common.util.concurrent.ListenableFuture;
import io.github.ytbeam.rate.CommitScheduler;
import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;

/**
 * The commits that one instance of a step has handed to the JVM's scheduler. Their results and
 * failures come back on the bundle's thread, and the first failure cancels the rest for good.
 */
final class BackgroundCommits<T> implements AutoCloseable {
  /** What the bundle's thread waits for. It is not asked again once it has held. */
  interface Condition {
    boolean holds() throws IOException;
  }

  private record Commit<T>(ListenableFuture<T> result, Stopwatch sinceQueued) {}

  private final CommitScheduler scheduler;
  private final String write;
  private final int weight;
  private final Runnable whileWaiting;
  private final Set<Commit<T>> uncollected = new LinkedHashSet<>();
  // An empty event only makes the bundle's thread look at its condition again.
  private final BlockingQueue<Optional<Commit<T>>> events = new LinkedBlockingQueue<>();
  private boolean closed;

  /** Calls {@code whileWaiting} at least once a second while the bundle's thread waits. */
  BackgroundCommits(CommitScheduler scheduler, String write, int weight, Runnable whileWaiting) {
    this.weight = weight;
    this.scheduler = scheduler;
    this.write = write;
    this.whileWaiting = whileWaiting;
  }

  /** Queues a commit that needs some memory. Any thread may call this, and it does not block. */
  synchronized void start(long bytes, CommitScheduler.Work<T> work) {
    if (!closed) {
      Commit<T> commit =
          new Commit<>(scheduler.submit(write, bytes, weight, work), Stopwatch.createStarted());
      uncollected.add(commit);
      commit.result().addListener(() -> events.add(Optional.of(commit)), directExecutor());
    }
  }

  /** Says that a condition may have come to hold. Any thread may call this. */
  void wake() {
    events.add(Optional.empty());
  }

  boolean hasSpare() {
    return scheduler.hasSpare(write);
  }

  synchronized boolean isIdle() {
    return uncollected.isEmpty();
  }

  /** Returns how long ago the oldest commit that has not been collected was queued. */
  synchronized Duration longestWait() {
    return uncollected.stream()
        .findFirst()
        .map(oldest -> oldest.sinceQueued().elapsed())
        .orElse(Duration.ZERO);
  }

  /** Hands over the results that are ready. */
  void collect(Consumer<T> results) throws Exception {
    awaitUntil(events::isEmpty, results);
  }

  /** Hands over the results of commits as they end, until the condition holds. */
  void awaitUntil(Condition condition, Consumer<T> results) throws Exception {
    checkNotClosed();
    while (!condition.holds()) {
      collectOne(results);
      checkNotClosed();
    }
  }

  /** Interrupts the commits under way and drops those that are queued. */
  @Override
  public synchronized void close() {
    closed = true;
    uncollected.forEach(commit -> commit.result().cancel(/* mayInterruptIfRunning= */ true));
  }

  private void collectOne(Consumer<T> results) throws Exception {
    try {
      Optional<Commit<T>> ended = requireNonNullElse(events.poll(1, SECONDS), Optional.empty());
      whileWaiting.run();
      if (ended.isPresent()) {
        results.accept(ended.get().result().get());
        forget(ended.get());
      }
    } catch (InterruptedException e) {
      close();
      throw e;
    } catch (ExecutionException e) {
      close();
      Throwables.throwIfInstanceOf(requireNonNullElse(e.getCause(), e), Exception.class);
      throw e;
    }
  }

  private synchronized void forget(Commit<T> commit) {
    uncollected.remove(commit);
  }

  private synchronized void checkNotClosed() {
    if (closed) {
      throw new CancellationException("This bundle has already failed or been cancelled");
    }
  }
}

package io.github.ytbeam.rate;

import com.google.common.collect.Iterables;
import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.ListenableFuture;
import com.google.common.util.concurrent.ListenableFutureTask;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.github.ytbeam.connection.RefCountedCache;
import io.github.ytbeam.connection.RefCountedCache.Lease;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.Nullable;

/**
 * Runs the commits of all the JVM's dynamic sinks, within one limit on threads and one on memory.
 *
 * <p>A commit keeps its thread and its rows while it is retried or paced, so one write can hold all
 * there is for as long as an outage lasts. Each busy write may therefore take an equal share of the
 * limits, whatever the others hold. Those start nothing beyond their own share until there is room.
 */
@Internal
public final class CommitScheduler implements AutoCloseable {
  private static final int MAX_THREADS = 128;
  private static final RefCountedCache<Class<?>, CommitScheduler> SHARED =
      new RefCountedCache<>(CommitScheduler::close);

  /** A commit, which runs on a thread of the scheduler. */
  public interface Work<T> {
    T run(Turn turn) throws Exception;
  }

  private record Task(Turn turn, Runnable commit) {}

  private final int maxThreads;
  private final long maxBytes;
  private final ExecutorService threads =
      Executors.newCachedThreadPool(
          new ThreadFactoryBuilder().setDaemon(true).setNameFormat("ytbeam-commit-%d").build());
  private final Map<String, Write> busyWrites = new HashMap<>();
  private int running;
  private long heldBytes;

  public CommitScheduler(int maxThreads, long maxBytes) {
    this.maxThreads = maxThreads;
    this.maxBytes = maxBytes;
  }

  /** Leases the JVM's scheduler, whose threads end with its last lease. */
  public static Lease<CommitScheduler> lease() {
    return SHARED.lease(
        CommitScheduler.class,
        () -> new CommitScheduler(MAX_THREADS, MemoryBudget.COMMITTING_BYTES));
  }

  /**
   * Queues a commit behind its write's others, and does not block. Cancelling the result drops or
   * interrupts the commit.
   *
   * @param write tells the commits of one write from those of the others
   * @param bytes the memory that the commit needs from its start
   */
  public <T> ListenableFuture<T> submit(String write, long bytes, Work<T> work) {
    return submit(write, bytes, /* weight= */ 1, work);
  }

  /**
   * Like the other {@code submit}, for a commit that needs {@code weight} times the bytes of its
   * rows, also of those that join it.
   */
  public synchronized <T> ListenableFuture<T> submit(
      String write, long bytes, int weight, Work<T> work) {
    if (threads.isShutdown()) {
      return Futures.immediateCancelledFuture();
    }
    Turn turn = new Turn(busyWrites.computeIfAbsent(write, Write::new), bytes, weight);
    ListenableFutureTask<T> result = ListenableFutureTask.create(() -> work.run(turn));
    turn.write.queued.add(new Task(turn, result));
    admit().forEach(this::execute);
    return result;
  }

  /**
   * Returns whether there is room for a commit that only adds speed, and so must starve no other.
   */
  public synchronized boolean hasSpare(String write) {
    return hasRoom(busyWrites.getOrDefault(write, new Write(write)), /* parts= */ 2);
  }

  /** Drops the queued commits, and interrupts those under way. */
  @Override
  public synchronized void close() {
    busyWrites.values().forEach(write -> write.queued.clear());
    threads.shutdownNow();
  }

  /**
   * Returns whether all writes stay below one of so many parts of the limits, or this one of its
   * share.
   */
  private boolean hasRoom(Write write, int parts) {
    long shares = (long) parts * busyWrites.size();
    return (running * parts < maxThreads && heldBytes * parts < maxBytes)
        || (write.running * shares < maxThreads && write.heldBytes * shares < maxBytes);
  }

  /**
   * Starts the queued commits that have room. One may pass the limit, so that any size gets a turn.
   */
  private List<Task> admit() {
    List<Task> admitted = new ArrayList<>();
    for (Write write : busyWrites.values()) {
      while (!write.queued.isEmpty() && hasRoom(write, /* parts= */ 1)) {
        Task task = write.queued.remove();
        charge(write, 1, task.turn().bytes);
        admitted.add(task);
      }
    }
    return admitted;
  }

  private void charge(Write write, int commits, long bytes) {
    running += commits;
    write.running += commits;
    heldBytes += bytes;
    write.heldBytes += bytes;
  }

  private void execute(Task first) {
    threads.execute(
        () -> {
          for (Task task = first; task != null; task = finish(task.turn())) {
            task.commit().run();
            boolean unused = Thread.interrupted(); // A cancellation must not hit the next commit.
          }
        });
  }

  /**
   * Ends a commit, and returns the next for its thread, so that no more threads are made than run.
   */
  private synchronized @Nullable Task finish(Turn turn) {
    charge(turn.write, -1, -turn.bytes);
    if (turn.write.running == 0 && turn.write.queued.isEmpty()) {
      busyWrites.remove(turn.write.id);
    }
    List<Task> admitted = admit();
    admitted.stream().skip(1).forEach(this::execute);
    return Iterables.getFirst(admitted, null);
  }

  private synchronized boolean tryGrow(Turn turn, long more) {
    // Joining takes no further thread, so only the memory must be spare.
    boolean granted =
        2 * (heldBytes + more) <= maxBytes
            || 2 * (turn.write.heldBytes + more) * busyWrites.size() <= maxBytes;
    if (granted) {
      turn.bytes += more;
      charge(turn.write, 0, more);
    }
    return granted;
  }

  /** A write that has commits queued or under way. */
  private static final class Write {
    private final String id;
    private final Queue<Task> queued = new ArrayDeque<>();
    private int running;
    private long heldBytes;

    private Write(String id) {
      this.id = id;
    }
  }

  /** The memory that a running commit holds. Only that commit may use it. */
  public final class Turn {
    private final Write write;
    private final int weight;
    private long bytes;

    private Turn(Write write, long bytes, int weight) {
      this.write = write;
      this.weight = weight;
      this.bytes = bytes * weight;
    }

    /** Takes more memory if some is spare, and says whether it did. */
    public boolean tryGrow(long more) {
      return CommitScheduler.this.tryGrow(this, more * weight);
    }
  }
}

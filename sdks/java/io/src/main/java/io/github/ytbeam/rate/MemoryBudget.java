package io.github.ytbeam.rate;

import java.util.concurrent.atomic.AtomicLong;
import org.apache.beam.sdk.annotations.Internal;

/**
 * A part of the memory that the rows of all the JVM's dynamic sinks may take, however many
 * instances of their steps the runner makes. Each stage has its own part, so that none can starve
 * the one after it, which would free its memory.
 */
@Internal
public final class MemoryBudget {
  /** For rows that are being packed into blocks. */
  public static final MemoryBudget PACKING = ofHeap(16);

  /** For batches that wait for their transaction. */
  public static final MemoryBudget WAITING = ofHeap(16);

  /** For the rows of transactions that are under way. {@link CommitScheduler} shares it out. */
  static final long COMMITTING_BYTES = ofHeap(8).limit;

  /** For the batches that an exactly-once stream keeps from their sealing to their commit. */
  public static final MemoryBudget SEALED = ofHeap(4);

  // More than this heap's parts would add delay, and no speed.
  private static final long LARGEST_HEAP = 4L << 30;

  private final long limit;
  private final AtomicLong used = new AtomicLong();

  public MemoryBudget(long limit) {
    this.limit = limit;
  }

  /** Takes bytes if they fit, and says whether it did. */
  public boolean tryTake(long bytes) {
    return used.getAndUpdate(now -> now + bytes <= limit ? now + bytes : now) + bytes <= limit;
  }

  /** Takes bytes whether they fit or not. */
  public void take(long bytes) {
    used.addAndGet(bytes);
  }

  public void release(long bytes) {
    used.addAndGet(-bytes);
  }

  public boolean isSpent() {
    return used.get() >= limit;
  }

  private static MemoryBudget ofHeap(int parts) {
    return new MemoryBudget(Math.min(LARGEST_HEAP, Runtime.getRuntime().maxMemory()) / parts);
  }
}

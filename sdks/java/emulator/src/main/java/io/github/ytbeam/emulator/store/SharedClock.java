package io.github.ytbeam.emulator.store;

import java.time.Duration;
import java.time.Instant;

/**
 * The clock and the lock of every cluster in the JVM. A commit may span clusters, so they need
 * comparable timestamps, and with one lock between them there is no order of locks to get wrong.
 */
final class SharedClock {
  /** Guards nodes, replicas and commits. Nothing waits, and no test's code runs, under it. */
  static final Object LOCK = new Object();

  private static final int COUNTER_BITS = 30;

  private static long last;

  private SharedClock() {}

  /** Returns a new timestamp. Every commit with a lower one is complete. */
  static long next() {
    synchronized (LOCK) {
      last = Math.max(last + 1, firstOf(Instant.now()));
      return last;
    }
  }

  /** Returns the first timestamp of an instant's second. */
  static long firstOf(Instant instant) {
    return instant.getEpochSecond() << COUNTER_BITS;
  }

  static Duration since(long timestamp) {
    return Duration.ofSeconds((next() >> COUNTER_BITS) - (timestamp >> COUNTER_BITS));
  }
}

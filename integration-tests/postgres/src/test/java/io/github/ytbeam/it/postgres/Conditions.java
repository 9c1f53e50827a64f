package io.github.ytbeam.it.postgres;

import static org.junit.Assert.assertTrue;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Waits for what cannot signal. */
final class Conditions {
  static final Duration PATIENCE = Duration.ofMinutes(2);

  private Conditions() {}

  static void await(String what, BooleanSupplier condition) {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (!condition.getAsBoolean()) {
      assertTrue("Timed out waiting until " + what, System.nanoTime() < deadline);
      LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
    }
  }

  /**
   * Repeats a slow check until it passes, or else throws its last failure.
   *
   * @param stillPossible throws if waiting has become pointless
   */
  static void awaitPassing(Runnable check, Runnable stillPossible) {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (true) {
      stillPossible.run();
      try {
        check.run();
        return;
      } catch (AssertionError | RuntimeException e) {
        if (System.nanoTime() > deadline) {
          throw e;
        }
        System.err.println("Not yet: " + e);
      }
    }
  }
}

package io.github.ytbeam.client.rpc;

import java.time.Duration;

/** The time that one call has in all: to connect, to wait its turn and to be answered. */
record Deadline(long startNanos, Duration length) {
  static Deadline in(Duration length) {
    return new Deadline(System.nanoTime(), length);
  }

  long nanosLeft() {
    return length.toNanos() - (System.nanoTime() - startNanos);
  }

  @Override
  public String toString() {
    return length.toMillis() + " ms";
  }
}

package io.github.ytbeam.it.postgres;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** Sees each record that a job reads, and crashes the job when told to. */
final class Tripwire {
  static final String CRASH = "An injected crash";

  private final Map<String, Long> firstOffsets = new ConcurrentHashMap<>();
  private final Map<String, Long> lastOffsets = new ConcurrentHashMap<>();
  private final AtomicLong recordsUntilCrash = new AtomicLong(Long.MAX_VALUE);

  void pass(String topic, long offset) {
    if (recordsUntilCrash.getAndDecrement() <= 0) {
      throw new IllegalStateException(CRASH);
    }
    firstOffsets.putIfAbsent(topic, offset);
    lastOffsets.put(topic, offset);
  }

  void crashAfter(int records) {
    recordsUntilCrash.set(records);
  }

  long firstOffset(String topic) {
    return firstOffsets.getOrDefault(topic, -1L);
  }

  long lastOffset(String topic) {
    return lastOffsets.getOrDefault(topic, -1L);
  }
}

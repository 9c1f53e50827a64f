package io.github.ytbeam.emulator.store;

import com.google.common.base.Stopwatch;
import java.time.Duration;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** The time by which caches, limits and rows grow old. A test can skip some of it. Thread-safe. */
public final class Timeline {
  private final Stopwatch running = Stopwatch.createStarted();
  private final NavigableMap<Duration, Long> commits = new TreeMap<>();
  private Duration skipped = Duration.ZERO;

  /** Returns the time since the cluster started. */
  public synchronized Duration now() {
    return running.elapsed().plus(skipped);
  }

  public synchronized void skip(Duration time) {
    skipped = skipped.plus(time);
  }

  synchronized void noteCommit(long timestamp) {
    commits.put(now(), timestamp);
  }

  /** Returns the timestamp of the newest noted commit that is at least this old, or else 0. */
  synchronized long newestOlderThan(Duration age) {
    Map.Entry<Duration, Long> commit = commits.floorEntry(now().minus(age));
    return commit == null ? 0 : commit.getValue();
  }
}

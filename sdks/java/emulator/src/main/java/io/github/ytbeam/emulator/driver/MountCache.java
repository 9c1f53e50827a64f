package io.github.ytbeam.emulator.driver;

import io.github.ytbeam.emulator.store.Table;
import io.github.ytbeam.emulator.store.Timeline;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** What one proxy believes of the tables that it has served. Thread-safe. */
final class MountCache {
  private static final Duration REFRESH_PERIOD = Duration.ofSeconds(30);

  private record Entry(Table table, Duration fetchedAt) {}

  private final Timeline timeline;
  private final boolean canBeStale;
  private final Map<String, Entry> entries = new ConcurrentHashMap<>();

  MountCache(Timeline timeline, boolean canBeStale) {
    this.timeline = timeline;
    this.canBeStale = canBeStale;
  }

  boolean canBeStale() {
    return canBeStale;
  }

  /** Returns a table as it was before its schema changed, while this proxy still believes that. */
  Optional<Table> outdated(Table present) {
    if (!canBeStale) {
      return Optional.empty();
    }
    Duration now = timeline.now();
    Entry entry =
        entries.merge(
            present.id(),
            new Entry(present, now),
            (old, fresh) -> now.minus(old.fetchedAt()).compareTo(REFRESH_PERIOD) < 0 ? old : fresh);
    return Optional.of(entry.table()).filter(table -> !table.schema().equals(present.schema()));
  }

  /** Drops a table's entry, as a proxy does when a tablet node tells it of a new mount. */
  void forget(Table table) {
    entries.remove(table.id());
  }
}

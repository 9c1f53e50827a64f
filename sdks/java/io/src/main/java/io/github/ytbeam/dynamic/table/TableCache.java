package io.github.ytbeam.dynamic.table;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ticker;
import io.github.ytbeam.connection.Freshness;
import io.github.ytbeam.protocol.error.YtException;
import java.time.Duration;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The latest description of one table, shared by the threads of a worker. */
@Internal
public final class TableCache {
  private static final Logger LOG = LoggerFactory.getLogger(TableCache.class);
  // A table that is not mounted may be in the middle of a reshard, so it is reread this often.
  private static final long UNSETTLED_PERIOD_NANOS = Duration.ofSeconds(1).toNanos();

  @FunctionalInterface
  public interface Source {
    DynamicTable fetch(Freshness freshness) throws YtException, InterruptedException;
  }

  private record Entry(DynamicTable table, long askedAt, long schemaSeenAt) {}

  private final Source source;
  private final long periodNanos;

  private final Ticker ticker;
  private final ReentrantLock fetching = new ReentrantLock();
  private volatile @Nullable Entry entry;
  private volatile long dueAt;
  private volatile boolean expired;

  public TableCache(Source source, Duration period, Ticker ticker) {
    this.source = source;
    // The cap of a century means "never", and keeps sums of nanoseconds from overflowing.
    this.periodNanos = Math.min(period.toMillis(), Duration.ofDays(36_500).toMillis()) * 1_000_000;

    this.ticker = ticker;
  }

  /**
   * Returns the description, refreshed first if that is due. It is the same object for as long as
   * the table is unchanged. Only the first fetch can fail: later, the last good one stands.
   */
  public DynamicTable get() throws YtException, InterruptedException {
    Entry known = entry;
    long now = ticker.read();
    if (known == null) {
      return fetchedSince(Long.MIN_VALUE);
    }
    if (now < dueAt && !expired) {
      return known.table();
    }
    try {
      return refresh(now);
    } catch (YtException e) {
      dueAt = ticker.read() + periodNanos;
      LOG.warn("Keeping the last tablet map, since its refresh failed: {}", e.getMessage());
      return known.table();
    }
  }

  /** Returns a description that was requested at or after {@code time}, a value of {@link #now}. */
  public DynamicTable fetchedSince(long time) throws YtException, InterruptedException {
    fetching.lockInterruptibly();
    try {
      Entry known = entry;
      if (known != null && known.askedAt() >= time) {
        return known.table();
      }
      expired = false;
      long askedAt = ticker.read();
      DynamicTable fetched = source.fetch(Freshness.CURRENT);
      DynamicTable table = known != null && known.table().equals(fetched) ? known.table() : fetched;
      boolean hasSameSchema = known != null && known.table().schema().equals(table.schema());
      entry =
          new Entry(
              table, askedAt, hasSameSchema ? requireNonNull(known).schemaSeenAt() : ticker.read());
      dueAt = ticker.read() + periodOf(table);
      return table;
    } finally {
      fetching.unlock();
    }
  }

  /** Returns for how long the latest description's schema has been known here. */
  public Duration schemaAge() {
    return Duration.ofNanos(ticker.read() - requireNonNull(entry).schemaSeenAt());
  }

  /** Makes the next {@link #get} refresh. */
  public void expire() {
    expired = true;
  }

  public long now() {
    return ticker.read();
  }

  /** Asks the master itself only if its cache shows a change, since every worker does this. */
  private DynamicTable refresh(long now) throws YtException, InterruptedException {
    if (!fetching.tryLock()) {
      return requireNonNull(entry).table();
    }
    try {
      DynamicTable known = requireNonNull(entry).table();
      boolean wasExpired = expired;
      expired = false;
      Freshness freshness = Freshness.forPeriod(Duration.ofNanos(periodOf(known)));
      if (!freshness.confirms(known, source::fetch)) {
        return fetchedSince(now);
      }
      // The change that made a commit fail may be newer than the cache, so look again once it
      // cannot be.
      dueAt = ticker.read() + (wasExpired ? freshness.maxAge().toNanos() : periodOf(known));
      return known;
    } finally {
      fetching.unlock();
    }
  }

  private long periodOf(DynamicTable table) {
    return table.isMounted() ? periodNanos : Math.min(periodNanos, UNSETTLED_PERIOD_NANOS);
  }
}

package io.github.ytbeam.source;

import io.github.ytbeam.connection.Cluster;
import io.github.ytbeam.connection.Freshness;
import io.github.ytbeam.connection.RefCountedCache;
import io.github.ytbeam.connection.RefCountedCache.Lease;
import io.github.ytbeam.protocol.error.YtException;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** Lets a JVM's many readers of one node make a single periodic check between them. */
final class SharedDescription {
  private static final RefCountedCache<Key, SharedDescription> SHARED =
      new RefCountedCache<>(unused -> {});

  private record Key(Cluster cluster, String path, Class<?> reader) {}

  private final Lock asking = new ReentrantLock();
  private long confirmedAsOf;
  private @Nullable Object confirmed;

  private SharedDescription() {}

  static Lease<SharedDescription> lease(Source source, Class<?> reader) {
    return SHARED.lease(new Key(source.cluster(), source.path(), reader), SharedDescription::new);
  }

  /**
   * Returns a time of {@link System#nanoTime}, less than a period ago, at which a description still
   * held, as this reader or another has found. Returns nothing if it may have changed.
   */
  <D> OptionalLong confirm(D known, Duration period, Freshness.Question<D> question)
      throws YtException, InterruptedException {
    asking.lockInterruptibly();
    try {
      long now = System.nanoTime();
      if (!known.equals(confirmed) || now - confirmedAsOf >= period.toNanos()) {
        Freshness freshness = Freshness.forPeriod(period);
        confirmed = freshness.confirms(known, question) ? known : null;
        confirmedAsOf = now - freshness.maxAge().toNanos();
      }
      return known.equals(confirmed) ? OptionalLong.of(confirmedAsOf) : OptionalLong.empty();
    } finally {
      asking.unlock();
    }
  }
}

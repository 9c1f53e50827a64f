package io.github.ytbeam.statictable.read;

import io.github.ytbeam.connection.Cluster;
import io.github.ytbeam.connection.RefCountedCache;
import io.github.ytbeam.connection.RefCountedCache.Lease;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;

/**
 * Keeps readers open between two calls of {@link ReadFn}. A streaming runner cuts a range every few
 * pages, and to begin each piece anew would cost the master a few requests. Thread-safe.
 */
final class PausedReaders {
  // Each holds a socket and about 1 MiB of its reply.
  static final int MAX_READERS = 64;

  // The rest of a range may go to another worker, so a reader may wait in vain.
  private static final Executor AFTER_LONGEST_PAUSE =
      CompletableFuture.delayedExecutor(1, TimeUnit.MINUTES);

  private static final RefCountedCache<Cluster, PausedReaders> SHARED =
      new RefCountedCache<>(PausedReaders::closeAll);

  private record Place(Part.Hold hold, Version version, long nextRow) {}

  private final Map<Place, VersionReader> readers = new ConcurrentHashMap<>();
  private final Executor expiry;

  PausedReaders(Executor expiry) {
    this.expiry = expiry;
  }

  /**
   * The caller must hold a client of the cluster for as long as this lease, since the readers use
   * it.
   */
  static Lease<PausedReaders> lease(Cluster cluster) {
    return SHARED.lease(cluster, () -> new PausedReaders(AFTER_LONGEST_PAUSE));
  }

  /**
   * Closes the reader if there is no room. To evict the oldest would make every one miss its turn.
   */
  void put(Part part, long nextRow, VersionReader reader) {
    Place place = new Place(part.hold(), part.version(), nextRow);
    if (readers.size() >= MAX_READERS || readers.putIfAbsent(place, reader) != null) {
      reader.close();
    } else {
      expiry.execute(() -> close(place));
    }
  }

  Optional<VersionReader> take(Part part, long nextRow) {
    return Optional.ofNullable(readers.remove(new Place(part.hold(), part.version(), nextRow)));
  }

  void closeAll() {
    readers.keySet().forEach(this::close);
  }

  private void close(Place place) {
    Optional.ofNullable(readers.remove(place)).ifPresent(VersionReader::close);
  }
}

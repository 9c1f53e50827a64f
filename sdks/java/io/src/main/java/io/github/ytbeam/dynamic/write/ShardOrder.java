package io.github.ytbeam.dynamic.write;

import com.google.common.base.Suppliers;
import io.github.ytbeam.batch.Change;
import io.github.ytbeam.batch.KeySet;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.function.BiPredicate;
import java.util.function.Supplier;
import org.apache.beam.sdk.annotations.Internal;

/**
 * Keeps the order of each key's changes while a shard's transactions overlap. A transaction waits
 * until every earlier one that has any of its keys has ended, with all its retries.
 *
 * <p>A commit that timed out and lands late cannot undo that: it conflicts with its own retry, and
 * with every later write of its keys.
 */
@Internal
public final class ShardOrder {
  private static final KeySet NO_KEYS = KeySet.of(List.of());

  private final BiPredicate<KeySet, KeySet> shareKeys;
  private final Set<Place> underWay = new LinkedHashSet<>();

  public ShardOrder(BiPredicate<KeySet, KeySet> shareKeys) {
    this.shareKeys = shareKeys;
  }

  /** Gives a transaction its place behind those under way. It must then announce, and close. */
  public synchronized Place enter() {
    Place place = new Place(new ArrayList<>(underWay));
    underWay.add(place);
    return place;
  }

  private synchronized void leave(Place place) {
    underWay.remove(place);
  }

  /** One transaction's place in the order. Only that transaction's thread may use it. */
  public final class Place implements AutoCloseable {
    private final List<Place> ahead;
    private final CountDownLatch announced = new CountDownLatch(1);
    private final CountDownLatch ended = new CountDownLatch(1);
    private volatile Supplier<KeySet> keys = () -> NO_KEYS;

    private Place(List<Place> ahead) {
      this.ahead = ahead;
    }

    /** Tells later transactions of this one's rows. Their keys are hashed only if one asks. */
    public void announce(List<Change> changes) {
      keys = Suppliers.memoize(() -> KeySet.of(changes));
      announced.countDown();
    }

    public boolean isFirst() {
      return ahead.isEmpty();
    }

    /** Waits for the earlier transactions that have a key of this one. */
    public void awaitSameKeys() throws InterruptedException {
      for (Place earlier : ahead) {
        earlier.announced.await();
        if (shareKeys.test(earlier.keys.get(), keys.get())) {
          earlier.ended.await();
        }
      }
    }

    /** Waits for all the earlier transactions. */
    public void awaitAll() throws InterruptedException {
      for (Place earlier : ahead) {
        earlier.ended.await();
      }
    }

    @Override
    public void close() {
      leave(this);
      ahead.clear();
      keys = () -> NO_KEYS;
      announced.countDown();
      ended.countDown();
    }
  }
}

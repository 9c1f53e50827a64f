package io.github.ytbeam.batch;

import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import org.apache.beam.sdk.annotations.Internal;

/**
 * The most that a transaction takes when batches join. A batch beyond these limits travels alone.
 */
@Internal
public record JoinLimits(int maxBatches, long maxBytes) {
  /**
   * Returns the batches of the next transaction: the first, and those after it that fit.
   *
   * @param mayJoin is asked about each batch that fits, in order, until it declines one
   */
  public <T> List<T> leading(Iterable<T> batches, ToLongFunction<T> bytesOf, Predicate<T> mayJoin) {
    List<T> taken = new ArrayList<>();
    long bytes = 0;
    for (T batch : Iterables.limit(batches, maxBatches)) {
      bytes += bytesOf.applyAsLong(batch);
      if (!taken.isEmpty() && (bytes > maxBytes || !mayJoin.test(batch))) {
        break;
      }
      taken.add(batch);
    }
    return taken;
  }
}

package io.github.ytbeam.dynamic.write.commit;

import io.github.ytbeam.batch.JoinLimits;
import io.github.ytbeam.dynamic.table.TableKind;
import io.github.ytbeam.dynamic.write.WriteSpec;

/**
 * Says when a shard starts a transaction, and how many of its waiting batches that takes.
 *
 * @param limits the most that a transaction takes
 * @param maxTransactions the most transactions that a shard has under way
 * @param bounded whether the input is bounded, so that nobody waits for any one batch
 */
record JoinPolicy(JoinLimits limits, int maxTransactions, boolean bounded) {
  private static final int MAX_OVERLAPPING = 4;
  private static final int ENOUGH_BATCHES_OF_A_STREAM = 5;
  private static final int ENOUGH_BOUNDED_BATCHES = 10;

  static JoinPolicy of(WriteSpec spec) {
    return new JoinPolicy(
        spec.joinLimits(), mayOverlap(spec) ? MAX_OVERLAPPING : 1, spec.bounded());
  }

  /** A queue's rows keep their order, and a write with a rate limit is not after more speed. */
  static boolean mayOverlap(WriteSpec spec) {
    return spec.target().kind() instanceof TableKind.Sorted && !spec.isRateLimited();
  }

  /** Returns whether so many waiting batches should not wait for more. */
  boolean isWorthATransaction(int batches, long bytes) {
    int enough = bounded ? ENOUGH_BOUNDED_BATCHES : ENOUGH_BATCHES_OF_A_STREAM;
    return batches >= Math.min(limits.maxBatches(), enough) || 2 * bytes > limits.maxBytes();
  }
}

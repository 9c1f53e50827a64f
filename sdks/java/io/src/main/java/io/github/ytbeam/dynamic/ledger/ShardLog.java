package io.github.ytbeam.dynamic.ledger;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.github.ytbeam.batch.BadRowException;
import io.github.ytbeam.batch.BatchLimits;
import io.github.ytbeam.batch.Change;
import io.github.ytbeam.batch.JoinLimits;
import io.github.ytbeam.client.Atomicity;
import io.github.ytbeam.client.TabletTransaction;
import io.github.ytbeam.launch.RunFailure;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.retry.RetryLoop;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.beam.sdk.annotations.Internal;

/**
 * Commits one shard's numbered batches, in order and each once.
 *
 * <p>Any call may be a repeat, or race with a writer that was given up for dead. So every
 * transaction reads the shard's head and the batch's marker, and writes both along with its rows:
 * an earlier commit is then either seen by the read or in conflict with the write.
 */
@Internal
public class ShardLog {
  private static final String RUN_STARTED_AT = "run_started_at";

  private final Ledger ledger;
  private final ShardId shard;
  private final BatchTarget target;
  private final BatchLimits limits;
  private final int maxBatches;
  private final RetryLoop retries;
  private final Entries entries;

  /** The head and a batch's marker, as one transaction sees them. */
  record Position(Head head, Marker marker) {}

  interface HeadChange {
    Head apply(Head head) throws LedgerException;
  }

  /** Makes a log whose transactions keep to some limits, and hold at most {@code maxBatches}. */
  public ShardLog(
      Ledger ledger,
      ShardId shard,
      BatchTarget target,
      BatchLimits limits,
      int maxBatches,
      RetryLoop retries) {
    this.ledger = ledger;
    this.shard = shard;
    this.target = target;
    this.limits = limits;
    this.maxBatches = maxBatches;
    this.retries = retries;
    this.entries = ledger.entriesOf(shard.run());
  }

  /** Commits what is left of a batch whose predecessors are committed, and returns its marker. */
  public Marker commit(BatchIdentity identity, List<Change> changes)
      throws IOException, InterruptedException, BadRowException {
    return new BatchCommit(this, identity, () -> changes, /* staged= */ false, List.of())
        .run()
        .orElseThrow(() -> notDue(identity));
  }

  /**
   * Skips the batches that are already recorded, and commits the rest in order, several to a
   * transaction if they fit. It stops early at one whose predecessor is missing, or which the
   * shard's manifest has replaced.
   *
   * @param done is told of each batch that the ledger records, whether skipped or committed here
   * @return how many batches it committed
   */
  public int filterAndCommit(List<SealedBatch> batches, BatchListener done)
      throws IOException, InterruptedException, BadRowException {
    return commitInOrder(batches, /* staged= */ false, done);
  }

  /**
   * Returns the markers of as many leading batches as are committed. It does not retry. It never
   * writes, so the batches need not be in a checkpoint yet.
   *
   * @param pending all the batches that the shard's state does not record as settled
   */
  public List<Marker> recorded(List<BatchIdentity> pending)
      throws IOException, InterruptedException {
    List<Yson> keys = Lists.newArrayList(entries.head(shard.index()));
    pending.forEach(identity -> keys.add(entries.marker(shard.index(), identity.sequence())));
    List<Optional<Yson>> found = once(() -> entries.read(ledger.client()::lookupRows, keys));
    Head head = ownHead(found.get(0));
    checkNotBehind(head, pending.get(0).sequence());
    checkNotPastTheEnd(head, Iterables.getLast(pending));
    List<Marker> markers = new ArrayList<>();
    for (BatchIdentity identity : pending) {
      Optional<Marker> marker = found.get(markers.size() + 1).map(Marker::parse);
      if (marker.isEmpty() || !marker.get().completes(identity)) {
        checkAge(identity);
        break;
      }
      markers.add(marker.get());
    }
    return markers;
  }

  /** Rewrites an idle shard's head, so that it never goes missing by expiry. Does not retry. */
  public void keepAlive(Progress progress) throws IOException, InterruptedException {
    once(() -> updateHead(progress, head -> head));
  }

  /** Commits what is left of some batches that the shard's manifest names, in order. */
  void commitStaged(List<SealedBatch> batches, BatchListener done)
      throws IOException, InterruptedException, BadRowException {
    commitInOrder(batches, /* staged= */ true, done);
  }

  /** Reads, changes and writes the head in one transaction. Does not retry. */
  Head updateHead(Progress progress, HeadChange change) throws IOException, InterruptedException {
    try (TabletTransaction transaction = ledger.client().startTransaction(Atomicity.FULL)) {
      Head head = change.apply(readHead(transaction::lookupRows, progress));
      transaction.modify(entries.write(Map.of(entries.head(shard.index()), signed(head))));
      transaction.commit();
      return head;
    }
  }

  Head readHead(Entries.Reader reader, Progress progress) throws IOException, InterruptedException {
    Head head = headOf(entries.read(reader, List.of(entries.head(shard.index()))).get(0), reader);
    checkNotBehind(head, progress.settled());
    return head;
  }

  <T> T retried(String action, RetryLoop.Attempt<T> attempt)
      throws IOException, InterruptedException {
    try {
      return retries.run(
          action + " of " + shard.run().target() + " in run " + shard.run().id(),
          () -> once(attempt));
    } catch (IOException | IllegalArgumentException e) {
      throw RunFailure.of(shard.run().id(), e);
    }
  }

  Ledger ledger() {
    return ledger;
  }

  ShardId shard() {
    return shard;
  }

  BatchTarget target() {
    return target;
  }

  BatchLimits limits() {
    return limits;
  }

  JoinLimits joinLimits() {
    return new JoinLimits(maxBatches, limits.maxBytes());
  }

  /** Reads and checks a batch's marker and the head. Returns nothing if the batch is not due. */
  Optional<Position> locate(TabletTransaction transaction, BatchIdentity identity, boolean staged)
      throws IOException, InterruptedException {
    List<Optional<Yson>> found =
        entries.read(
            transaction::lookupRows,
            List.of(
                entries.head(shard.index()), entries.marker(shard.index(), identity.sequence())));
    Head head = headOf(found.get(0), transaction::lookupRows);
    Head.Manifest manifest = head.manifest();
    if (!staged && manifest != null && identity.sequence() >= manifest.first()) {
      checkNotPastTheEnd(head, identity);
      return Optional.empty();
    }
    if (head.next() < identity.sequence()) {
      return Optional.empty();
    }
    Marker marker = found.get(1).map(Marker::parse).orElse(Marker.fresh(identity));
    boolean isNext = head.next() == identity.sequence();
    if (!marker.digest().equals(identity.digest())
        || (isNext && !head.total().equals(identity.before()))) {
      throw LedgerException.diverged(shard, "batch " + identity.sequence() + " differs");
    }
    if (isNext == marker.completes(identity)) {
      throw ledger.lost(
          shard.run(), "the marker of " + describe(identity) + " does not fit its head");
    }
    if (isNext) {
      checkAge(identity);
    }
    return Optional.of(new Position(head, marker));
  }

  private int commitInOrder(List<SealedBatch> batches, boolean staged, BatchListener done)
      throws IOException, InterruptedException, BadRowException {
    // A rate limit is charged before a transaction begins, when it is not yet known what will join.
    boolean joins = !target.isRateLimited();
    int committed = 0;
    int next = 0;
    while (next < batches.size()) {
      SealedBatch batch = batches.get(next);
      List<SealedBatch> followers =
          joins ? followersOfFirst(batches.subList(next, batches.size())) : List.of();
      BatchCommit commit =
          new BatchCommit(this, batch.identity(), batch::changes, staged, followers);
      Optional<Marker> marker = commit.run();
      if (marker.isEmpty()) {
        if (staged) {
          throw notDue(batch.identity());
        }
        break;
      }
      done.recorded(batches.get(next++), marker.get());
      for (Marker ofFollower : commit.followersMarkers()) {
        done.recorded(batches.get(next++), ofFollower);
      }
      committed += commit.wasAttempted() ? 1 + commit.followersMarkers().size() : 0;
      // The refused row may be in any follower, and would spoil each transaction that it joined.
      joins &= !commit.wasRefusedTogether();
    }
    return committed;
  }

  /** Returns the batches that come directly after the first, and fit its transaction. */
  private List<SealedBatch> followersOfFirst(List<SealedBatch> batches) {
    List<SealedBatch> fitting = joinLimits().leading(batches, SealedBatch::bytes, next -> true);
    long rowsBefore = fitting.get(0).identity().before().rows();
    int end = 1;
    while (end < fitting.size()
        && follows(fitting.get(end), fitting.get(end - 1))
        && fitting.get(end).identity().after().rows() - rowsBefore <= limits.maxRows()) {
      end++;
    }
    return fitting.subList(1, end);
  }

  private boolean follows(SealedBatch next, SealedBatch previous) {
    return next.sequence() == previous.sequence() + 1
        && next.identity().before().equals(previous.identity().after())
        && previous.tables().size() == 1
        && next.tables().equals(previous.tables())
        && ledger.stillHolds(next.identity().sealedAtMillis());
  }

  private LedgerException notDue(BatchIdentity identity) {
    return ledger.lost(
        shard.run(), describe(identity) + " has no predecessor, or the run id has served a stream");
  }

  private Head headOf(Optional<Yson> found, Entries.Reader reader)
      throws IOException, InterruptedException {
    if (found.isEmpty()) {
      ledger.checkNotEmptied(shard.run(), reader);
    }
    return ownHead(found);
  }

  // Parses a head, and fails if an earlier run with the same id wrote it. An id can be used again
  // once all record of it is gone, yet a late commit of the old run can still leave a head.
  private Head ownHead(Optional<Yson> found) throws LedgerException {
    Yson own = Yson.of(shard.run().startedAtMillis());
    if (found.isPresent() && !found.get().getOrDefault(RUN_STARTED_AT, own).equals(own)) {
      throw ledger.lost(
          shard.run(), "shard " + shard.index() + " has the batches of another run with that id");
    }
    return found.map(Head::parse).orElse(Head.START);
  }

  Yson signed(Head head) {
    return head.toYson().with(RUN_STARTED_AT, Yson.of(shard.run().startedAtMillis()));
  }

  private void checkNotBehind(Head head, long settled) throws LedgerException {
    if (head.next() < settled) {
      throw ledger.lost(
          shard.run(),
          String.format(
              "it was emptied or has expired: shard %d has committed %d batches, but it records %d",
              shard.index(), settled, head.next()));
    }
  }

  private void checkNotPastTheEnd(Head head, BatchIdentity identity) throws LedgerException {
    Head.Manifest manifest = head.manifest();
    if (manifest != null && identity.after().rows() > manifest.total().rows()) {
      throw new LedgerException(
          String.format(
              "Run %s began to end, by a drain or at the end of its input, and shard %d now goes on past"
                  + " that point. Some of the rows since the last checkpoint are in %s, and nothing tells"
                  + " which. Cancel the job, reconcile the table, and start a new run",
              shard.run().id(), shard.index(), shard.run().target()));
    }
  }

  private void checkAge(BatchIdentity identity) throws LedgerException {
    if (!ledger.stillHolds(identity.sealedAtMillis())) {
      throw ledger.lost(
          shard.run(),
          describe(identity) + " is about as old as the retention, so its marker may have expired");
    }
  }

  String describe(BatchIdentity identity) {
    return "batch " + identity.sequence() + " of shard " + shard.index();
  }

  private <T> T once(RetryLoop.Attempt<T> attempt) throws IOException, InterruptedException {
    return ledger.inLedgerOf(shard.run(), attempt);
  }
}

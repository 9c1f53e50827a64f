package io.github.ytbeam.dynamic.ledger;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.base.Suppliers;
import com.google.common.collect.Lists;
import io.github.ytbeam.batch.AttemptResult;
import io.github.ytbeam.batch.BadRowException;
import io.github.ytbeam.batch.BadRowSearch;
import io.github.ytbeam.batch.Change;
import io.github.ytbeam.client.Atomicity;
import io.github.ytbeam.client.Modification;
import io.github.ytbeam.client.TabletTransaction;
import io.github.ytbeam.protocol.error.YtError;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.yson.Yson;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;

/**
 * Commits one batch, in as many transactions as that takes. The server validates rows only at the
 * commit, so each range that passes the search for a bad row is committed with the marker.
 *
 * <p>A transaction that has the whole batch also takes the batches that follow it. It writes each
 * one's marker and moves the head past them all, which leaves the ledger as their own transactions
 * would have.
 */
final class BatchCommit {
  private final ShardLog log;
  private final BatchTarget target;
  private final Entries entries;
  private final BatchIdentity identity;
  private final Supplier<List<Change>> changes;
  private final boolean staged;
  private final List<SealedBatch> followers;
  private final BadRowSearch search;
  private List<Marker> followersMarkers = List.of();
  private boolean attempted;
  private boolean refusedTogether;

  /** The followers must come directly after the batch, and fit one transaction with it. */
  BatchCommit(
      ShardLog log,
      BatchIdentity identity,
      Supplier<List<Change>> changes,
      boolean staged,
      List<SealedBatch> followers) {
    this.log = log;
    this.target = log.target();
    this.entries = log.ledger().entriesOf(log.shard().run());
    this.identity = identity;
    this.changes = Suppliers.memoize(changes::get);
    this.staged = staged;
    this.followers = followers;
    this.search = new BadRowSearch(identity.rows());
  }

  /** Returns the batch's marker once it is complete, or nothing if the batch is not due. */
  Optional<Marker> run() throws IOException, InterruptedException, BadRowException {
    Optional<Marker> marker = Optional.of(Marker.fresh(identity));
    do {
      int next = marker.get().nextRow();
      // Recorded batches are exempt from the rate limit, so a repeated run skips them quickly.
      if (target.isRateLimited() && (attempted || !isRecorded())) {
        target.awaitTurn(log.shard().index(), log.shard().shardCount(), nextTry(next));
      }
      Optional<YtError> refusal = search.refusalOf(next);
      if (refusal.isPresent()) {
        target.checkMayReject(changes.get().get(next), refusal.get());
      }
      marker = log.retried("commit " + log.describe(identity), this::advance);
    } while (marker.isPresent() && !marker.get().completes(identity));
    if (marker.isPresent() && !attempted) {
      log.retried(
          "check the tables of " + log.describe(identity),
          () -> {
            target.checkTables(changes.get());
            return true;
          });
      target.filtered();
    }
    return marker;
  }

  /**
   * Returns the markers of the leading followers that are known to have committed with the batch.
   */
  List<Marker> followersMarkers() {
    return followersMarkers;
  }

  boolean wasAttempted() {
    return attempted;
  }

  boolean wasRefusedTogether() {
    return refusedTogether;
  }

  private boolean isRecorded() throws IOException, InterruptedException {
    List<Yson> key = List.of(markerKey(identity));
    return log.retried(
            "look for " + log.describe(identity),
            () -> entries.read(log.ledger().client()::lookupRows, key))
        .get(0)
        .map(Marker::parse)
        .filter(marker -> marker.completes(identity))
        .isPresent();
  }

  /** Makes one transaction, and returns the marker as it then stands. */
  private Optional<Marker> advance() throws IOException, InterruptedException {
    try (TabletTransaction transaction = log.ledger().client().startTransaction(Atomicity.FULL)) {
      Optional<ShardLog.Position> position = log.locate(transaction, identity, staged);
      if (position.isEmpty() || position.get().marker().completes(identity)) {
        return position.map(ShardLog.Position::marker);
      }
      attempted = true;
      Marker marker = position.get().marker();
      Optional<YtError> refusal = search.refusalOf(marker.nextRow());
      if (refusal.isEmpty()) {
        return Optional.of(write(transaction, position.get().head(), marker));
      }
      Marker rejecting = marker.afterRejecting(refusal.get());
      transaction.commit(List.of(record(position.get().head(), List.of(rejecting))));
      return Optional.of(rejecting);
    }
  }

  private Marker write(TabletTransaction transaction, Head head, Marker marker)
      throws IOException, InterruptedException {
    int from = marker.nextRow();
    List<Change> rows = new ArrayList<>(nextTry(from));
    int own = rows.size();
    List<SealedBatch> joined =
        own == identity.rows() && !refusedTogether ? unmarkedFollowers(transaction) : List.of();
    joined.forEach(follower -> rows.addAll(follower.changes()));
    AttemptResult result =
        target.commit(
            transaction, rows, stale -> record(head, markersAfter(marker, own, joined, stale)));
    if (result.refusal().isEmpty()) {
      List<Marker> markers = markersAfter(marker, own, joined, result.stale());
      followersMarkers = markers.subList(1, markers.size());
      return markers.get(0);
    }
    if (joined.isEmpty()) {
      search.refused(from, from + own, result.refusal().get());
    } else {
      refusedTogether = true;
    }
    return marker;
  }

  /** Stops before a follower that has a marker. That is a fault, which its own commit will name. */
  private List<SealedBatch> unmarkedFollowers(TabletTransaction transaction)
      throws YtException, InterruptedException {
    if (followers.isEmpty()) {
      return followers;
    }
    List<Optional<Yson>> markers =
        entries.read(
            transaction::lookupRows,
            Lists.transform(followers, each -> markerKey(each.identity())));
    return followers.subList(0, (int) markers.stream().takeWhile(Optional::isEmpty).count());
  }

  /**
   * Returns the markers of the batch and its followers, given the stale rows among all of theirs.
   */
  private static List<Marker> markersAfter(
      Marker marker, int own, List<SealedBatch> joined, Set<Integer> stale) {
    NavigableSet<Integer> sorted = new TreeSet<>(stale);
    List<Marker> markers = Lists.newArrayList(marker.afterWriting(own, within(sorted, 0, own)));
    int from = own;
    for (SealedBatch follower : joined) {
      int rows = follower.identity().rows();
      markers.add(Marker.fresh(follower.identity()).afterWriting(rows, within(sorted, from, rows)));
      from += rows;
    }
    return markers;
  }

  private static Set<Integer> within(NavigableSet<Integer> indexes, int from, int count) {
    return indexes.subSet(from, from + count).stream()
        .map(index -> index - from)
        .collect(toImmutableSet());
  }

  private List<Change> nextTry(int from) {
    return log.limits().firstBatch(changes.get().subList(from, search.endOfNextTry(from)));
  }

  /** Writes the markers of the batch and of its leading followers, and the head that fits them. */
  private Modification record(Head head, List<Marker> markers) {
    Map<Yson, Yson> rows = new LinkedHashMap<>();
    Head after = head;
    for (int i = 0; i < markers.size(); i++) {
      BatchIdentity batch = i == 0 ? identity : followers.get(i - 1).identity();
      rows.put(markerKey(batch), markers.get(i).toYson());
      after = after.after(batch, markers.get(i));
    }
    rows.put(entries.head(log.shard().index()), log.signed(after));
    return entries.write(rows);
  }

  private Yson markerKey(BatchIdentity batch) {
    return entries.marker(log.shard().index(), batch.sequence());
  }
}

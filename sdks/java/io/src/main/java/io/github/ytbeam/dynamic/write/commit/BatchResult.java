package io.github.ytbeam.dynamic.write.commit;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.LinkedHashMultiset;
import com.google.common.collect.Multiset;
import io.github.ytbeam.batch.BadRowException;
import io.github.ytbeam.batch.Block;
import io.github.ytbeam.batch.Change;
import io.github.ytbeam.batch.DeadLetters;
import io.github.ytbeam.batch.TableRef;
import io.github.ytbeam.dynamic.ledger.Marker;
import io.github.ytbeam.dynamic.ledger.SealedBatch;
import io.github.ytbeam.dynamic.write.BadRecords;
import io.github.ytbeam.dynamic.write.Counts;
import io.github.ytbeam.dynamic.write.Tally;
import io.github.ytbeam.dynamic.write.WriteMetrics;
import io.github.ytbeam.dynamic.write.WriteSpec;
import io.github.ytbeam.metrics.MetricCatalog;
import io.github.ytbeam.protocol.error.YtError;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.beam.sdk.annotations.Internal;
import org.apache.beam.sdk.transforms.errorhandling.BadRecord;
import org.jspecify.annotations.Nullable;

/** Counts a commit's rows by their fate, table and window, and keeps the bad rows' records. */
@Internal
public final class BatchResult {
  private record Group(TableRef table, String window) {
    static Group of(Change change) {
      return new Group(change.table(), change.window());
    }

    boolean has(Change change) {
      return window.equals(change.window()) && table.equals(change.table());
    }
  }

  private final WriteSpec spec;
  private final WriteMetrics metrics;
  private final Multiset<Group> settled = LinkedHashMultiset.create();
  private final Multiset<Group> written = HashMultiset.create();
  private final Multiset<Group> rejected = HashMultiset.create();
  private final Multiset<Group> stale = HashMultiset.create();
  private final List<BadRecord> badRecords = new ArrayList<>();
  private long badRecordBytes;

  public BatchResult(WriteSpec spec, WriteMetrics metrics) {
    this.spec = spec;
    this.metrics = metrics;
  }

  void committed(List<Change> changes, Set<Integer> staleRows) {
    count(changes, staleRows, Set.of());
  }

  void rejected(Change change, YtError refusal) throws BadRowException {
    BadRecord record = new BadRecords(spec, metrics).ofChange(change, refusal);
    badRecords.add(record);
    badRecordBytes += DeadLetters.bytesOf(record);
    settled.add(Group.of(change));
    rejected.add(Group.of(change));
  }

  void lost(List<Change> changes, YtError error) {
    metrics.lost(changes.size(), error);
    changes.forEach(change -> settled.add(Group.of(change)));
  }

  /** Counts a batch's rows as written, stale or rejected, according to its marker in the ledger. */
  public void recorded(List<Change> changes, Marker marker) throws BadRowException {
    for (Map.Entry<Integer, YtError> refusal : marker.rejected().entrySet()) {
      rejected(changes.get(refusal.getKey()), refusal.getValue());
    }
    count(changes, marker.stale(), marker.rejected().keySet());
  }

  /**
   * Like {@link #recorded(List, Marker)}, but reads no row if the blocks' own counts tell enough.
   */
  public void recorded(SealedBatch batch, Marker marker) throws BadRowException {
    List<Block> blocks = batch.blocks();
    if (!marker.rejected().isEmpty()
        || !marker.stale().isEmpty()
        || blocks.stream().anyMatch(block -> block.windows().size() != 1)) {
      recorded(Block.unpack(blocks), marker);
      return;
    }
    blocks.forEach(
        block -> addWritten(new Group(block.table(), block.windows().get(0)), block.rows()));
    metrics.written(batch.tables(), batch.identity().rows(), batch.bytes());
  }

  public List<Tally> tallies() {
    return settled.elementSet().stream()
        .map(
            group ->
                new Tally(
                    group.window(),
                    -settled.count(group),
                    new Counts(
                        spec.target().nameOf(group.table()),
                        written.count(group),
                        rejected.count(group),
                        stale.count(group))))
        .toList();
  }

  public List<BadRecord> badRecords() {
    return badRecords;
  }

  public long badRecordBytes() {
    return badRecordBytes;
  }

  private void count(List<Change> changes, Set<Integer> staleRows, Set<Integer> counted) {
    Set<TableRef> tables = new HashSet<>();
    int rows = 0;
    long bytes = 0;
    Group run = null;
    int inRun = 0;
    for (int i = 0; i < changes.size(); i++) {
      Change change = changes.get(i);
      if (!staleRows.isEmpty() && staleRows.contains(i)) {
        settled.add(Group.of(change));
        stale.add(Group.of(change));
      } else if (counted.isEmpty() || !counted.contains(i)) {
        // Neighbours are mostly of one group, so they are added together.
        if (run == null || !run.has(change)) {
          addWritten(run, inRun);
          run = Group.of(change);
          inRun = 0;
          tables.add(change.table());
        }
        inRun++;
        rows++;
        bytes += change.bytes();
      }
    }
    addWritten(run, inRun);
    if (rows > 0) {
      metrics.written(tables, rows, bytes);
    }
    if (!staleRows.isEmpty()) {
      metrics.count(MetricCatalog.ROWS_STALE, staleRows.size());
    }
  }

  private void addWritten(@Nullable Group group, int rows) {
    if (group != null) {
      settled.add(group, rows);
      written.add(group, rows);
    }
  }
}

package io.github.ytbeam.dynamic.write.once;

import io.github.ytbeam.batch.BadRowException;
import io.github.ytbeam.batch.Block;
import io.github.ytbeam.batch.Change;
import io.github.ytbeam.dynamic.ledger.BatchIdentity;
import io.github.ytbeam.dynamic.ledger.Progress;
import io.github.ytbeam.dynamic.ledger.Run;
import io.github.ytbeam.dynamic.ledger.ShardId;
import io.github.ytbeam.dynamic.ledger.ShardLog;
import io.github.ytbeam.dynamic.ledger.SortedBatches;
import io.github.ytbeam.dynamic.write.Note;
import io.github.ytbeam.dynamic.write.WriteSpec;
import io.github.ytbeam.dynamic.write.commit.BatchResult;
import io.github.ytbeam.dynamic.write.commit.CommittingFn;
import io.github.ytbeam.dynamic.write.commit.TableWriter;
import io.github.ytbeam.frontend.OptionName;
import io.github.ytbeam.sorted.model.YtWriteMode;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.beam.sdk.annotations.Internal;
import org.apache.beam.sdk.schemas.logicaltypes.Timestamp;
import org.apache.beam.sdk.values.KV;
import org.joda.time.Instant;
import org.jspecify.annotations.Nullable;

/** Commits a shard of bounded input exactly once. It sorts, so that a retry has equal batches. */
@Internal
public final class CommitSortedFn extends CommittingFn<KV<ShardId, Iterable<Block>>> {

  private final Set<SortedBatches> open = ConcurrentHashMap.newKeySet();

  public CommitSortedFn(WriteSpec spec) {
    super(spec);
  }

  @ProcessElement
  public void processElement(
      @Element KV<ShardId, Iterable<Block>> group,
      @Timestamp Instant timestamp,
      MultiOutputReceiver out)
      throws Exception {
    ShardId shard = group.getKey();
    if (shard.index() == Note.KEY) {
      passOnNotes(group.getValue(), out);
      return;
    }
    SortedBatches batches = new SortedBatches();
    open.add(batches);
    batches.sort(group.getValue());
    submitLast(shard, batches.heldBytes(), timestamp, () -> commit(shard, batches), out);
  }

  @Teardown
  @Override
  public void teardown() throws Exception {
    super.teardown();
    open.forEach(SortedBatches::close);
  }

  private BatchResult commit(ShardId shard, SortedBatches batches)
      throws IOException, InterruptedException, BadRowException {
    ShardLog log = TableWriter.logOf(shard, worker(), metrics);
    BatchResult result = new BatchResult(spec, metrics);
    try (batches) {
      Progress progress = Progress.START;
      Change previous = null;
      while (batches.hasNext()) {
        SortedBatches.Batch next = batches.next();
        List<Change> batch = next.changes();
        for (Change change : batch) {
          checkOrderCannotMatter(shard.run(), previous, change);
          previous = change;
        }
        // Use the run's start time, as an earlier attempt may have committed at any time since.
        BatchIdentity identity = progress.identify(next, shard.run().startedAtMillis());
        result.recorded(batch, log.commit(identity, batch));
        progress = progress.afterSealing(identity);
      }
    } finally {
      open.remove(batches);
    }
    return result;
  }

  /** Fails if a key has both a delete and a write but no versions, as sorting loses their order. */
  private void checkOrderCannotMatter(Run run, @Nullable Change previous, Change change)
      throws IOException {
    if (previous != null
        && spec.versions() == null
        && (previous.mode() == YtWriteMode.DELETE) != (change.mode() == YtWriteMode.DELETE)
        && previous.table().equals(change.table())
        && previous.identity().equals(change.identity())) {
      throw new IOException(
          String.format(
              "Run %s has both a delete and a write for one key of %s, and bounded input keeps no"
                  + " order under EXACTLY_ONCE. Order the changes with %s, or write the deletes in a step of"
                  + " their own. Other keys may have been written",
              run.id(),
              spec.target().nameOf(change.table()),
              OptionName.VERSION_COLUMN.inAnyFrontEnd()));
    }
  }
}

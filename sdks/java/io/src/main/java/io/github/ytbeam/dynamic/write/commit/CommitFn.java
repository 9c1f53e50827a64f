package io.github.ytbeam.dynamic.write.commit;

import com.google.common.collect.ImmutableList;
import io.github.ytbeam.batch.Block;
import io.github.ytbeam.dynamic.write.Note;
import io.github.ytbeam.dynamic.write.WriteSpec;
import io.github.ytbeam.rate.MemoryBudget;
import java.util.List;
import org.apache.beam.sdk.annotations.Internal;
import org.apache.beam.sdk.schemas.logicaltypes.Timestamp;
import org.apache.beam.sdk.values.KV;
import org.joda.time.Instant;
import org.jspecify.annotations.Nullable;

/** Commits batches as they come, without a ledger. */
@Internal
public final class CommitFn extends CommittingFn<KV<Integer, Iterable<Block>>> {
  private transient @Nullable Backlog backlog;
  private transient ShardQueues<BatchResult> queues;

  public CommitFn(WriteSpec spec) {
    super(spec);
  }

  @Setup
  @Override
  public void setup() {
    super.setup();
    backlog = new Backlog(MemoryBudget.WAITING, Backlog.DISK);
    queues =
        new ShardQueues<>(
            JoinPolicy.of(spec),
            backlog,
            commits(),
            worker()::orderOf,
            new BatchCommitter(spec, worker(), metrics));
  }

  @ProcessElement
  public void processElement(
      @Element KV<Integer, Iterable<Block>> batch,
      @Timestamp Instant timestamp,
      MultiOutputReceiver out)
      throws Exception {
    int shard = batch.getKey();
    if (shard == Note.KEY) {
      passOnNotes(batch.getValue(), out);
      return;
    }
    // The runner's iterable may be backed by state that only this call can read.
    List<Block> blocks = ImmutableList.copyOf(batch.getValue());
    beginWork(timestamp, out);
    awaitUntil(() -> queues.offer(shard, blocks), out);
  }

  @FinishBundle
  @Override
  public void finishBundle(FinishBundleContext context) throws Exception {
    queues.drain();
    super.finishBundle(context);
  }

  @Teardown
  @Override
  public void teardown() throws Exception {
    try (Backlog unused = backlog) {
      super.teardown();
    }
  }
}

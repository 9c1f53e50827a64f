package io.github.ytbeam.dynamic.write.commit;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.Comparators;
import io.github.ytbeam.batch.Block;
import io.github.ytbeam.dynamic.ledger.ShardId;
import io.github.ytbeam.dynamic.write.Note;
import io.github.ytbeam.dynamic.write.Tags;
import io.github.ytbeam.dynamic.write.Tally;
import io.github.ytbeam.dynamic.write.WriteSpec;
import io.github.ytbeam.dynamic.write.WriteStageFn;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.beam.sdk.annotations.Internal;
import org.apache.beam.sdk.transforms.windowing.GlobalWindow;
import org.apache.beam.sdk.values.KV;
import org.joda.time.Duration;
import org.joda.time.Instant;

/** A stage that commits in the background, and ends a bundle only after all its commits. */
@Internal
public abstract class CommittingFn<T> extends WriteStageFn<T, Tally> {

  private transient BackgroundCommits<BatchResult> commits;
  private transient Instant earliest;
  private transient boolean hasShards;
  private transient List<ShardId> ending;

  protected CommittingFn(WriteSpec spec) {
    super(spec);
  }

  @Setup
  @Override
  public void setup() {
    super.setup();
    commits =
        new BackgroundCommits<>(
            worker().scheduler(), spec.id(), spec.memoryWeight(), metrics::publish);
  }

  @StartBundle
  @Override
  public void startBundle() {
    super.startBundle();
    earliest = GlobalWindow.INSTANCE.maxTimestamp();
    ending = new ArrayList<>();
  }

  @FinishBundle
  public void finishBundle(FinishBundleContext context) throws Exception {
    commits.awaitUntil(
        commits::isIdle,
        result -> {
          result.tallies().forEach(tally -> context.output(tally, earliest, GlobalWindow.INSTANCE));
          result
              .badRecords()
              .forEach(bad -> context.output(Tags.BAD_ROWS, bad, earliest, GlobalWindow.INSTANCE));
        });
    for (ShardId shard : ending) {
      context.output(
          Tags.ENDED_SHARDS, KV.of(shard.run(), shard.index()), earliest, GlobalWindow.INSTANCE);
    }
    worker().failedShards().reportTo(metrics);
    metrics.publish();
  }

  @Teardown
  @Override
  public void teardown() throws Exception {
    if (hasShards) {
      worker().share().taskEnded();
    }
    if (commits != null) {
      commits.close();
    }
    super.teardown();
  }

  /**
   * Lets a note, or a timer that waits for a batch, have an earlier timestamp than the current one.
   */
  @Override
  @SuppressWarnings("deprecation") // Beam has no replacement.
  public Duration getAllowedTimestampSkew() {
    return Duration.millis(Long.MAX_VALUE);
  }

  /**
   * Starts the last commit of an exactly-once run's shard, and waits until the scheduler admits it.
   */
  protected final void submitLast(
      ShardId shard,
      long bytes,
      Instant timestamp,
      Callable<BatchResult> commit,
      MultiOutputReceiver out)
      throws Exception {
    beginWork(timestamp, out);
    ending.add(shard);
    AtomicBoolean admitted = new AtomicBoolean();
    commits.start(
        bytes,
        turn -> {
          admitted.set(true);
          commits.wake();
          return worker().failedShards().noting(shard.index(), commit);
        });
    awaitUntil(admitted::get, out);
  }

  /** Emits what the encoding stage has sent through the shuffle in place of its side outputs. */
  protected final void passOnNotes(Iterable<Block> notes, MultiOutputReceiver out)
      throws IOException {
    for (Block block : notes) {
      Note note = Note.of(block);
      checkState(
          spec.handlesBadRows() || note.badRows().isEmpty(),
          "The restored job holds bad rows, and has no error handler for them");
      note.tallies()
          .forEach(tally -> out.get(Tags.TALLIES).outputWithTimestamp(tally, note.timestamp()));
      note.badRows()
          .forEach(bad -> out.get(Tags.BAD_ROWS).outputWithTimestamp(bad, note.timestamp()));
    }
  }

  final BackgroundCommits<BatchResult> commits() {
    return commits;
  }

  /** Notes that the bundle has rows to commit, and reports any commits that have ended. */
  final void beginWork(Instant timestamp, MultiOutputReceiver out) throws Exception {
    if (!hasShards) {
      hasShards = true;
      worker().share().taskBegan();
    }
    earliest = Comparators.min(earliest, timestamp);
    commits.collect(result -> report(result, out));
  }

  /** Reports commits as they end, until the condition holds. */
  final void awaitUntil(BackgroundCommits.Condition condition, MultiOutputReceiver out)
      throws Exception {
    commits.awaitUntil(condition, result -> report(result, out));
  }

  private static void report(BatchResult result, MultiOutputReceiver out) {
    result.tallies().forEach(out.get(Tags.TALLIES)::output);
    result.badRecords().forEach(out.get(Tags.BAD_ROWS)::output);
  }
}

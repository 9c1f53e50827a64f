package io.github.ytbeam.dynamic.write.once;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import com.google.common.collect.Comparators;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import io.github.ytbeam.batch.BadRowException;
import io.github.ytbeam.batch.Block;
import io.github.ytbeam.connection.RefCountedCache.Lease;
import io.github.ytbeam.dynamic.ledger.BatchIdentity;
import io.github.ytbeam.dynamic.ledger.LedgerException;
import io.github.ytbeam.dynamic.ledger.Marker;
import io.github.ytbeam.dynamic.ledger.Progress;
import io.github.ytbeam.dynamic.ledger.SealedBatch;
import io.github.ytbeam.dynamic.ledger.ShardCloser;
import io.github.ytbeam.dynamic.ledger.ShardId;
import io.github.ytbeam.dynamic.write.Tags;
import io.github.ytbeam.dynamic.write.Watch;
import io.github.ytbeam.dynamic.write.WriteSpec;
import io.github.ytbeam.dynamic.write.commit.BatchResult;
import io.github.ytbeam.dynamic.write.commit.CommittingFn;
import io.github.ytbeam.dynamic.write.commit.TableWriter;
import io.github.ytbeam.protocol.error.YtException;
import java.io.IOException;
import java.util.List;
import org.apache.beam.sdk.annotations.Internal;
import org.apache.beam.sdk.schemas.logicaltypes.Timestamp;
import org.apache.beam.sdk.state.BagState;
import org.apache.beam.sdk.state.StateSpec;
import org.apache.beam.sdk.state.StateSpecs;
import org.apache.beam.sdk.state.TimeDomain;
import org.apache.beam.sdk.state.Timer;
import org.apache.beam.sdk.state.TimerSpec;
import org.apache.beam.sdk.state.TimerSpecs;
import org.apache.beam.sdk.state.ValueState;
import org.apache.beam.sdk.transforms.windowing.GlobalWindow;
import org.apache.beam.sdk.values.KV;
import org.joda.time.Duration;
import org.joda.time.Instant;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Numbers a shard's batches, and keeps each in state until the ledger records it.
 *
 * <p>While input lasts this stage commits no row, since a replay could put other rows under the
 * same number. It only requests commits from {@link ArmFn}. Its timer reports the batches whose
 * markers have appeared and requests the others again, which repairs a lost callback.
 */
@Internal
public final class SealFn extends CommittingFn<KV<ShardId, Iterable<Block>>> {
  private static final Logger LOG = LoggerFactory.getLogger(SealFn.class);
  private static final String PROGRESS = "progress";
  private static final String PENDING = "pending";
  private static final String WATCH = "watch";
  private static final String CHECK = "check";
  private static final Duration CHECK_PERIOD = Duration.millis(250);
  private static final Duration CLOSE_PATIENCE = Duration.standardSeconds(5);
  private static final Duration BASE_PATIENCE = Duration.standardSeconds(2);

  // A timer's output must fit one bundle, so bad rows beyond this wait for its next firing.
  private static final long MAX_DEAD_LETTER_BYTES = 16 << 20;

  private transient @Nullable Lease<DurableBatches> durable;
  private transient @Nullable Instant closingSince;

  @StateId(PROGRESS)
  private final StateSpec<ValueState<Progress>> progressSpec =
      StateSpecs.value(new Progress.Coder());

  @StateId(PENDING)
  private final StateSpec<BagState<SealedBatch>> pendingSpec =
      StateSpecs.bag(new SealedBatch.Coder());

  @StateId(WATCH)
  private final StateSpec<ValueState<Watch>> watchSpec = StateSpecs.value(new Watch.Coder());

  @TimerId(CHECK)
  private final TimerSpec checkSpec = TimerSpecs.timer(TimeDomain.PROCESSING_TIME);

  public SealFn(WriteSpec spec) {
    super(spec);
  }

  @Setup
  @Override
  public void setup() {
    super.setup();
    durable = DurableBatches.lease(spec);
  }

  @ProcessElement
  public void processElement(
      @Element KV<ShardId, Iterable<Block>> element,
      @Timestamp Instant timestamp,
      @StateId(PROGRESS) ValueState<Progress> progressState,
      @StateId(PENDING) BagState<SealedBatch> pendingState,
      @StateId(WATCH) ValueState<Watch> watchState,
      @TimerId(CHECK) Timer timer,
      MultiOutputReceiver out) {
    ShardId shard = element.getKey();
    List<Block> blocks = ImmutableList.copyOf(element.getValue());
    Progress progress = requireNonNullElse(progressState.read(), Progress.START);
    BatchIdentity identity = progress.identify(Block.unpack(blocks), System.currentTimeMillis());
    SealedBatch batch = new SealedBatch(identity, timestamp, blocks);
    progressState.write(progress.afterSealing(identity));
    pendingState.add(batch);
    out.get(Tags.REQUESTS).output(KV.of(shard, batch));

    Watch watch = watchState.read();
    if (watch == null) {
      Instant now = timer.getCurrentRelativeTime();
      watch = Watch.of(List.of(batch), now).checkedAgainAt(now.plus(CHECK_PERIOD));
      durable().pendingShards().put(shard, watch);
    } else {
      watch = watch.plus(batch);
    }
    setTimer(watch, watchState, timer);
  }

  // Reports committed batches, and requests overdue ones again. Outputs go through the context,
  // since Beam's Java harness sends every tag of a timer's MultiOutputReceiver to the main output.
  @OnTimer(CHECK)
  public void onCheck(
      @Key ShardId shard,
      OnTimerContext context,
      @StateId(PROGRESS) ValueState<Progress> progressState,
      @StateId(PENDING) BagState<SealedBatch> pendingState,
      @StateId(WATCH) ValueState<Watch> watchState,
      @TimerId(CHECK) Timer timer)
      throws Exception {
    Progress progress = progressState.read();
    Watch watch = watchState.read();
    if (progress == null) {
      return; // The shard is closed.
    }
    if (watch == null) {
      keepAlive(
          shard, progress, isKeepAliveDue(context.fireTimestamp(), timer.getCurrentRelativeTime()));
      idle(timer);
      return;
    }
    durable().checkHealth();
    Instant now = timer.getCurrentRelativeTime();
    Duration patience = BASE_PATIENCE.plus(spec.launch().checkpointInterval().multipliedBy(2));
    PendingShards shards = durable().pendingShards();
    // The callbacks of a shard that has just been restored or moved are surely lost.
    boolean arrived = !shards.contains(shard);
    boolean repeating = shards.isRepeating(shard);
    boolean ask =
        arrived || (!repeating && watch.isOverdue(now, patience) && !durable().isCommitting(shard));
    if (ask || repeating || durable().hasMarker(shard, progress.settled())) {
      PendingBatches stored = new PendingBatches(pendingState, spec.runnerLimits());
      List<SealedBatch> pending = stored.read(progress);
      List<SealedBatch> left = reportRecorded(shard, pending, /* fromLedger= */ ask, context);
      if (left.size() < pending.size()) {
        progressState.write(progress.afterSettling(pending.size() - left.size()));
        stored.shrinkTo(left);
        if (left.isEmpty()) {
          watchState.clear();
          shards.remove(shard);
          idle(timer);
          return;
        }
        watch = Watch.of(left, now);
      }
      if (arrived || (ask && left.size() == pending.size())) {
        warnIfRepeated(shard, watch);
        shards.beginRepeating(shard, left);
        watch = arrived ? Watch.of(left, now) : watch.repeatedAt(now);
      }
      shards
          .takeRepeats(shard, left)
          .forEach(batch -> context.output(Tags.REQUESTS, KV.of(shard, batch)));
    }
    shards.put(shard, watch);
    setTimer(watch.checkedAgainAt(now.plus(CHECK_PERIOD)), watchState, timer);
  }

  /** Closes the shard. No callback can be awaited, so the last batches are staged in the ledger. */
  @OnWindowExpiration
  public void onEndOfInput(
      @Key ShardId shard,
      @StateId(PROGRESS) ValueState<Progress> progressState,
      @StateId(PENDING) BagState<SealedBatch> pendingState,
      @StateId(WATCH) ValueState<Watch> watchState,
      MultiOutputReceiver out)
      throws Exception {
    Progress progress = progressState.read();
    if (progress == null) {
      return;
    }
    List<SealedBatch> pending =
        new PendingBatches(pendingState, spec.runnerLimits()).read(progress);
    // A runner may keep an expired window's state, and the timer would report these batches again.
    progressState.clear();
    pendingState.clear();
    watchState.clear();
    durable().pendingShards().remove(shard);
    // Let background commits end first, or closing would conflict with them and back off. A
    // bundle's shards share one wait.
    closingSince = requireNonNullElseGet(closingSince, Instant::now);
    durable().awaitIdle(shard, CLOSE_PATIENCE.minus(new Duration(closingSince, Instant.now())));
    submitLast(
        shard,
        closingBytes(pending),
        GlobalWindow.INSTANCE.maxTimestamp(),
        () -> {
          BatchResult result = new BatchResult(spec, metrics);
          new ShardCloser(TableWriter.logOf(shard, worker(), metrics))
              .close(progress, pending, result::recorded);
          return result;
        },
        out);
  }

  @FinishBundle
  @Override
  public void finishBundle(FinishBundleContext context) throws Exception {
    super.finishBundle(context);
    durable().pendingShards().reportTo(metrics);
    closingSince = null;
  }

  @Teardown
  @Override
  public void teardown() throws Exception {
    if (durable != null) {
      durable.close();
    }
    super.teardown();
  }

  /** Returns the memory that closing a shard needs: that of the batches in one transaction. */
  private long closingBytes(List<SealedBatch> pending) {
    return spec.joinLimits().leading(pending, SealedBatch::bytes, next -> true).stream()
        .mapToLong(SealedBatch::unpackedBytes)
        .sum();
  }

  /** Reports the leading batches that are committed, and returns the others. */
  private List<SealedBatch> reportRecorded(
      ShardId shard, List<SealedBatch> pending, boolean fromLedger, OnTimerContext context)
      throws IOException, InterruptedException, BadRowException {
    List<BatchIdentity> identities = Lists.transform(pending, SealedBatch::identity);
    List<Marker> markers = durable().takeMarkers(shard, identities);
    if (markers.isEmpty() && fromLedger) {
      try {
        enter(shard);
        markers = TableWriter.logOf(shard, worker(), metrics).recorded(identities);
      } catch (YtException e) {
        LOG.warn("Cannot read the ledger {}: {}", spec.ledger().path(), e.error());
      } catch (LedgerException e) {
        worker().failedShards().add(shard.index(), e);
        throw e;
      }
    }
    BatchResult result = new BatchResult(spec, metrics);
    int reported = 0;
    for (;
        reported < markers.size() && result.badRecordBytes() < MAX_DEAD_LETTER_BYTES;
        reported++) {
      result.recorded(pending.get(reported), markers.get(reported));
      pending.get(reported).retire();
    }
    for (int i = reported; i < markers.size(); i++) {
      durable().keepMarker(shard, pending.get(i).sequence(), markers.get(i));
    }
    if (reported > 0) {
      worker().failedShards().remove(shard.index());
    }
    result.tallies().forEach(context::output);
    result.badRecords().forEach(bad -> context.output(Tags.BAD_ROWS, bad));
    return pending.subList(reported, pending.size());
  }

  private void keepAlive(ShardId shard, Progress progress, boolean headIsDue)
      throws IOException, InterruptedException {
    try {
      enter(shard);
      if (headIsDue) {
        TableWriter.logOf(shard, worker(), metrics).keepAlive(progress);
        worker().runs().checkOnlyTable(shard.run());
      }
    } catch (YtException e) {
      // A warning is enough, since there are many more tries before the head expires.
      LOG.warn("Cannot refresh the ledger {}: {}", spec.ledger().path(), e.error());
    } catch (LedgerException e) {
      worker().failedShards().add(shard.index(), e);
      throw e;
    }
  }

  /** Puts the run on record, since a restored job may never get a row that makes RouteFn do so. */
  private void enter(ShardId shard) throws IOException, InterruptedException {
    worker().runs().tryToEnter(shard.run(), spec.launch().run());
  }

  private void warnIfRepeated(ShardId shard, Watch watch) {
    if (watch.repeats() > 0) {
      LOG.warn(
          "Shard {} of {} has had {} rows pending for up to {} ms. Do checkpoints complete, or did a drain fail?",
          shard.index(),
          spec.target(),
          watch.rows(),
          System.currentTimeMillis() - watch.oldestSealedAtMillis());
    }
  }

  private void idle(Timer timer) {
    timer.withNoOutputTimestamp().offset(idlePeriod()).setRelative();
  }

  // An idle shard's timer fires at least each minute, because a Dataflow drain waits for timers.
  private Duration idlePeriod() {
    return Comparators.min(spec.ledger().keepAlivePeriod(), Duration.standardMinutes(1));
  }

  /** Returns whether a new keep-alive period has begun since an idle timer was set. */
  private boolean isKeepAliveDue(Instant firesAt, Instant now) {
    long period = spec.ledger().keepAlivePeriod().getMillis();
    return firesAt.minus(idlePeriod()).getMillis() / period != now.getMillis() / period;
  }

  private static void setTimer(Watch watch, ValueState<Watch> state, Timer timer) {
    state.write(watch);
    timer.withOutputTimestamp(watch.hold()).set(watch.checkAt());
  }

  private DurableBatches durable() {
    return requireNonNull(durable).get();
  }
}

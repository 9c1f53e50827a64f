package io.github.ytbeam.dynamic.write;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import io.github.ytbeam.batch.Block;
import io.github.ytbeam.connection.Shared;
import io.github.ytbeam.dynamic.ledger.PinnedShards;
import io.github.ytbeam.dynamic.ledger.Run;
import io.github.ytbeam.dynamic.ledger.ShardId;
import io.github.ytbeam.protocol.yson.YsonBinary;
import io.github.ytbeam.protocol.yson.YsonParser;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import org.apache.beam.sdk.coders.ByteArrayCoder;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.apache.beam.sdk.state.StateSpec;
import org.apache.beam.sdk.state.StateSpecs;
import org.apache.beam.sdk.state.ValueState;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.values.KV;
import org.jspecify.annotations.Nullable;

/** Splits blocks along the shards of the run that its state records. */
final class RouteFn extends DoFn<KV<Integer, Block>, KV<ShardId, Block>> {
  private static final long serialVersionUID = 1L;
  private static final String RUN = "run";
  private static final String SHARDS = "shards";
  private static final String READER = "reader";

  private final RunSeed seed;
  private final boolean bounded;
  private final Map<Run, PinnedShards> pins = new HashMap<>();
  private transient Shared.@Nullable Lease<WriteWorker> worker;
  private transient RunSeed.@Nullable Pinned own;
  private transient String instanceId;

  @StateId(RUN)
  @SuppressWarnings("unused") // Beam finds these by reflection.
  private final StateSpec<ValueState<Run>> runSpec = StateSpecs.value(new Run.Coder());

  @StateId(SHARDS)
  @SuppressWarnings("unused")
  private final StateSpec<ValueState<byte[]>> shardsSpec = StateSpecs.value(ByteArrayCoder.of());

  @StateId(READER)
  @SuppressWarnings("unused")
  private final StateSpec<ValueState<String>> readerSpec = StateSpecs.value(StringUtf8Coder.of());

  RouteFn(RunSeed seed, boolean bounded) {
    this.bounded = bounded;
    this.seed = seed;
  }

  @Setup
  public void setup() {
    instanceId = UUID.randomUUID().toString();
    worker = WriteWorker.lease(seed.spec());
  }

  @ProcessElement
  public void processElement(
      @Element KV<Integer, Block> element,
      @StateId(RUN) ValueState<Run> runState,
      @StateId(SHARDS) ValueState<byte[]> shardsState,
      @StateId(READER) ValueState<String> readerState,
      OutputReceiver<KV<ShardId, Block>> out)
      throws IOException, InterruptedException {
    if (runState.read() == null) {
      RunSeed.Pinned pinned = ownRun();
      runState.write(pinned.run());
      shardsState.write(YsonBinary.write(pinned.shards()));
    }
    Run run = runState.read();
    if (bounded && seed.checkpointInterval().getMillis() > 0 && element.getValue().rows() > 0) {
      checkNotResumed(readerState, run);
    }
    PinnedShards shards =
        pins.computeIfAbsent(run, any -> PinnedShards.parse(YsonParser.parse(shardsState.read())));
    // A block passes whole unless the table has been resharded.
    element
        .getValue()
        .split(shards.router())
        .forEach(
            (shard, block) -> out.output(KV.of(new ShardId(run, shard, shards.count()), block)));
  }

  @Teardown
  public void teardown() {
    if (worker != null) {
      worker.close();
    }
  }

  /** Flink checkpoints no position in a bounded source, so a restore reads its rows again. */
  private void checkNotResumed(ValueState<String> readerState, Run run) {
    String reader = readerState.read();
    checkState(
        reader == null || reader.equals(instanceId),
        "Flink restored a checkpoint from the middle of the bounded input for %s, and may be reading"
            + " rows a second time. Run the job again without checkpoints, and with"
            + " withRunId(\"%s\")",
        run.target(),
        run.id());
    readerState.write(instanceId);
  }

  private RunSeed.Pinned ownRun() throws IOException, InterruptedException {
    if (own == null) {
      WriteMetrics metrics = new WriteMetrics(seed.spec());
      metrics.startBundle();
      WriteWorker shared = requireNonNull(worker).get();
      own = seed.resolve(shared, shared.retries(metrics));
    }
    return own;
  }
}

package io.github.ytbeam.dynamic.write.once;

import io.github.ytbeam.batch.Block;
import io.github.ytbeam.dynamic.ledger.PinnedShards;
import io.github.ytbeam.dynamic.ledger.Run;
import io.github.ytbeam.dynamic.ledger.ShardId;
import io.github.ytbeam.dynamic.write.Note;
import io.github.ytbeam.dynamic.write.WorkerRuns;
import io.github.ytbeam.dynamic.write.WriteSpec;
import io.github.ytbeam.dynamic.write.WriteStageFn;
import io.github.ytbeam.launch.AbsorbsRereads;
import io.github.ytbeam.launch.RereadGuard;
import io.github.ytbeam.launch.RunIdentity;
import io.github.ytbeam.protocol.yson.YsonBinary;
import io.github.ytbeam.protocol.yson.YsonParser;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.apache.beam.sdk.coders.ByteArrayCoder;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.state.StateSpec;
import org.apache.beam.sdk.state.StateSpecs;
import org.apache.beam.sdk.state.ValueState;
import org.apache.beam.sdk.values.KV;
import org.jspecify.annotations.Nullable;

/** Splits blocks by the run's pinned shards, and keeps the run and those shards in its state. */
final class RouteFn extends WriteStageFn<KV<Integer, Block>, KV<ShardId, Block>>
    implements AbsorbsRereads {
  private static final String RUN = "run";
  private static final String SHARDS = "shards";
  private static final String READER = "reader";

  private final Map<Run, PinnedShards> pins = new HashMap<>();

  private transient WorkerRuns.@Nullable Pinned own;

  private transient @Nullable RunIdentity launch;
  private transient RereadGuard guard;

  @StateId(RUN)
  private final StateSpec<ValueState<Run>> runSpec = StateSpecs.value(new Run.Coder());

  @StateId(SHARDS)
  private final StateSpec<ValueState<byte[]>> shardsSpec = StateSpecs.value(ByteArrayCoder.of());

  @StateId(READER)
  private final StateSpec<ValueState<String>> readerSpec = StateSpecs.value(StringUtf8Coder.of());

  RouteFn(WriteSpec spec) {
    super(spec);
  }

  @Setup
  @Override
  public void setup() {
    super.setup();
    guard = new RereadGuard();
  }

  @ProcessElement
  public void processElement(
      @Element KV<Integer, Block> element,
      @StateId(RUN) ValueState<Run> runState,
      @StateId(SHARDS) ValueState<byte[]> shardsState,
      @StateId(READER) ValueState<String> readerState,
      PipelineOptions options,
      OutputReceiver<KV<ShardId, Block>> out)
      throws IOException, InterruptedException {
    if (launch == null) {
      launch = spec.launch().runInJobOf(options);
    }
    if (runState.read() == null) {
      WorkerRuns.Pinned pinned = ownRun(launch);
      runState.write(pinned.run());
      shardsState.write(YsonBinary.write(pinned.shards()));
    }
    Run run = runState.read();
    boolean hasRows = element.getValue().rows() > 0;
    if (spec.bounded() && spec.launch().mayReread() && guard.isRestored(readerState) && hasRows) {
      throw RereadGuard.failure(run.id(), run.target());
    }
    // Put a stream's run on record now, since its source may forget these rows at the next
    // checkpoint. CheckInput does so for bounded input.
    if (!spec.bounded() && hasRows) {
      worker().runs().enter(run, launch, retries());
    }
    PinnedShards shards =
        pins.computeIfAbsent(run, any -> PinnedShards.parse(YsonParser.parse(shardsState.read())));
    if (Note.isIn(element.getValue())) {
      out.output(KV.of(new ShardId(run, Note.KEY, shards.count()), element.getValue()));
    }
    // A block passes whole unless the table has been resharded.
    element
        .getValue()
        .split(shards.router())
        .forEach(
            (shard, block) -> out.output(KV.of(new ShardId(run, shard, shards.count()), block)));
  }

  private WorkerRuns.Pinned ownRun(RunIdentity launch) throws IOException, InterruptedException {
    if (own == null) {
      own = worker().runs().start(launch, retries());
    }
    return own;
  }
}

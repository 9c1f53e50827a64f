package io.github.ytbeam.benchmark;

import static com.google.common.base.Preconditions.checkState;
import static com.google.common.io.Files.fileTraverser;
import static java.util.Objects.requireNonNull;

import io.github.ytbeam.DeliveryGuarantee;
import io.github.ytbeam.YtConnection;
import io.github.ytbeam.cli.load.RunnerDefaults;
import io.github.ytbeam.sorted.YtSortedTableIO;
import io.github.ytbeam.sorted.model.YtWriteMode;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import org.apache.beam.runners.flink.FlinkPipelineOptions;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.coders.VarIntCoder;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.jspecify.annotations.Nullable;

/** Runs a contender on embedded Flink. Starting Flink is not measured, and stopping it is. */
final class PipelineRun {
  static final int PARALLELISM = Math.min(8, Runtime.getRuntime().availableProcessors());

  private static final long CHECKPOINT_MILLIS = 1000;
  private static final AtomicReference<Runnable> ON_START = new AtomicReference<>(() -> {});
  private static final AtomicReference<@Nullable Meter> METER = new AtomicReference<>();
  private static final AtomicReference<Meter.@Nullable Reading> EARLY_END = new AtomicReference<>();
  private static final LongAdder DROPPED = new LongAdder();

  private PipelineRun() {}

  static Meter.Reading of(Contender contender, YtConnection connection, Server server)
      throws IOException {
    Path checkpoints = Files.createTempDirectory("ytbeam-checkpoints");
    try {
      return run(Pipeline.create(options(contender, checkpoints)), contender, connection, server);
    } finally {
      // Flink may still be deleting files there itself, which this traversal tolerates.
      fileTraverser().depthFirstPostOrder(checkpoints.toFile()).forEach(File::delete);
    }
  }

  private static Meter.Reading run(
      Pipeline pipeline, Contender contender, YtConnection connection, Server server) {
    if (RoundTrips.has(contender.kind())) {
      RoundTrips.build(pipeline, contender, connection);
    } else if (contender.kind().reads()) {
      Readers.build(pipeline, contender, connection);
    } else {
      buildWriter(pipeline, contender, connection);
    }

    METER.set(null);
    EARLY_END.set(null);
    ON_START.set(() -> METER.updateAndGet(known -> known == null ? new Meter(server) : known));
    // A branch with no elements, so that it costs nothing. Flink sets it up along with the source.
    pipeline
        .apply("Nothing", Create.empty(VarIntCoder.of()))
        .apply("StartMeter", ParDo.of(new StartMeterFn()));
    DROPPED.reset();
    PipelineResult.State state;
    try {
      state = pipeline.run().waitUntilFinish();
    } catch (RuntimeException e) {
      return Optional.ofNullable(EARLY_END.get()).orElseThrow(() -> e);
    }
    checkState(state == PipelineResult.State.DONE, "The job ended in the state %s", state);
    checkState(
        contender.kind() != Contender.Kind.LIMIT || DROPPED.sum() == contender.rows(),
        "The source gave %s rows",
        DROPPED);
    return requireNonNull(METER.get()).read();
  }

  /** Ends an endless job from inside. */
  static void endHere() {
    EARLY_END.compareAndSet(null, requireNonNull(METER.get()).read());
    throw new CancellationException("All rows have been read");
  }

  private static void buildWriter(Pipeline pipeline, Contender contender, YtConnection connection) {
    PCollection<Row> rows = pipeline.apply("Source", Workload.source(contender, PARALLELISM));
    YtSortedTableIO.Write<Row> sink =
        YtSortedTableIO.<Row>write().withConnection(connection).to(Workload.TABLE);
    switch (contender.kind()) {
      case LIMIT -> rows.apply("Drop", ParDo.of(new DropFn()));
      case AT_LEAST_ONCE -> rows.apply("Write", sink);

      case EXACTLY_ONCE ->
          rows.apply("Write", sink.withDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE));
      case VERSIONED_OVERWRITES -> rows.apply("Write", sink.withVersionColumn(Workload.VERSION));
      // The updates carry every column too, so the ratio shows only what their versions cost.
      case VERSIONED_UPDATES ->
          rows.apply(
              "Write", sink.withVersionColumn(Workload.VERSION).withWriteMode(YtWriteMode.UPDATE));
      default -> rows.apply("Write", ParDo.of(new BaselineFn(connection)));
    }
  }

  private static PipelineOptions options(Contender contender, Path checkpoints) throws IOException {
    FlinkPipelineOptions options =
        RunnerDefaults.parse("--runner=FlinkRunner", "--parallelism=" + PARALLELISM)
            .as(FlinkPipelineOptions.class);
    options.setNumberOfExecutionRetries(0);
    if (contender.scenario().streaming()) {
      options.setStreaming(true);
      options.setCheckpointingInterval(CHECKPOINT_MILLIS);
      options.setStateBackend("filesystem");
      options.setStateBackendStoragePath(checkpoints.toUri().toString());
      options.setShutdownSourcesAfterIdleMs(0L);
    }
    if (contender.scenario().tinyBundles()) {
      options.setMaxBundleSize(1L);
    } else if (contender.kind() == Contender.Kind.BASELINE_LARGE) {
      options.setMaxBundleSize(99_000L);
    } else if (contender.kind() == Contender.Kind.BASELINE_SMALL) {
      options.setMaxBundleSize(10_000L);
    }
    return options;
  }

  static final class StartMeterFn extends DoFn<Integer, Void> {
    private static final long serialVersionUID = 1L;

    @Setup
    public void setup() {
      requireNonNull(ON_START.get()).run();
    }

    @ProcessElement
    public void processElement() {}
  }

  static final class DropFn extends DoFn<Row, Void> {
    private static final long serialVersionUID = 1L;

    @ProcessElement
    public void processElement(@Element Row row) {
      DROPPED.increment();
    }
  }
}

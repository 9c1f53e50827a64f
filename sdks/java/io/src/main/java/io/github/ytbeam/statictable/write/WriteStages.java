package io.github.ytbeam.statictable.write;

import static java.util.Objects.requireNonNull;

import io.github.ytbeam.runners.LaunchId;
import io.github.ytbeam.runners.Portability;
import io.github.ytbeam.runners.RunScoped;
import io.github.ytbeam.source.Ticks;
import java.util.List;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.apache.beam.sdk.coders.VarIntCoder;
import org.apache.beam.sdk.coders.VarLongCoder;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.transforms.Flatten;
import org.apache.beam.sdk.transforms.GroupByKey;
import org.apache.beam.sdk.transforms.Impulse;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.WithKeys;
import org.apache.beam.sdk.transforms.errorhandling.BadRecord;
import org.apache.beam.sdk.transforms.errorhandling.ErrorHandler;
import org.apache.beam.sdk.transforms.windowing.DefaultTrigger;
import org.apache.beam.sdk.transforms.windowing.GlobalWindows;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionList;
import org.apache.beam.sdk.values.PCollectionTuple;
import org.apache.beam.sdk.values.TupleTagList;
import org.apache.beam.sdk.values.TypeDescriptor;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.apache.beam.sdk.values.WindowingStrategy;
import org.joda.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Wires the stages of a write, which yield each table's path and row count. Their names are a
 * stored format: a savepoint finds state by them.
 */
public final class WriteStages<T> extends PTransform<PCollection<T>, PCollection<KV<String, Long>>>
    implements RunScoped {
  private static final long serialVersionUID = 1L;

  private final WriteSpec spec;
  private final Destination destination;
  private final boolean validation;
  private final transient @Nullable ErrorHandler<BadRecord, ?> errorHandler;
  private final LaunchId launch = new LaunchId();

  public WriteStages(
      WriteSpec spec,
      Destination destination,
      boolean validation,
      @Nullable ErrorHandler<BadRecord, ?> errorHandler) {
    this.spec = spec;
    this.destination = destination;
    this.validation = validation;
    this.errorHandler = errorHandler;
  }

  @Override
  public PCollection<KV<String, Long>> expand(PCollection<T> input) {
    PipelineOptions options = input.getPipeline().getOptions();
    if (Portability.isExpansion(options)) {
      validate(options);
    }
    PCollectionTuple encoded =
        inGlobalWindow(input)
            .apply(
                "Encode",
                ParDo.of(
                        new EncodeFn<>(
                            spec, destination, input.getToRowFunction(), input.getCoder()))
                    .withOutputTags(EncodeFn.PACKED, TupleTagList.of(WorkerFn.BAD_ROWS)));
    PCollection<PackedRows> rows =
        handlingBadRows(encoded).get(EncodeFn.PACKED).setCoder(new PackedRows.StoredCoder());
    PCollection<KV<String, Long>> tables =
        destination instanceof Destination.Periodic schedule
            ? toSequence(rows, schedule)
            : toTable(rows, (Destination.OneTable) destination);
    return tables.setCoder(KvCoder.of(StringUtf8Coder.of(), VarLongCoder.of()));
  }

  /** Runs at each launch, when the job's options are final. */
  @Override
  public void validate(@Nullable PipelineOptions options) {
    WriteCheck.run(spec, destination, requireNonNull(options), validation);
    launch.draw();
  }

  @Override
  public boolean repeatsInEachLaunch() {
    return destination instanceof Destination.OneTable table
        && table.append()
        && table.runId() == null;
  }

  private PCollection<KV<String, Long>> toTable(
      PCollection<PackedRows> rows, Destination.OneTable table) {
    Coder<KV<Integer, Chunk>> coder = KvCoder.of(VarIntCoder.of(), new Chunk.StoredCoder());
    PCollectionTuple staged =
        rows.apply(
            "Stage",
            ParDo.of(new StageFn(spec, table, launch))
                .withOutputTags(StageFn.CHUNKS, TupleTagList.of(WorkerFn.BAD_ROWS)));
    PCollection<KV<Integer, Chunk>> seed =
        rows.getPipeline()
            .apply("Start", Impulse.create())
            .apply(
                "NoRows",
                MapElements.into(
                        TypeDescriptors.kvs(
                            TypeDescriptors.integers(), TypeDescriptor.of(Chunk.class)))
                    .via(any -> CommitFn.NO_ROWS))
            .setCoder(coder);
    return PCollectionList.of(handlingBadRows(staged).get(StageFn.CHUNKS).setCoder(coder))
        .and(seed)
        .apply("Flatten", Flatten.pCollections())
        .apply("AwaitAll", GroupByKey.create())
        .apply("Commit", ParDo.of(new CommitFn(spec, table, launch)));
  }

  private PCollection<KV<String, Long>> toSequence(
      PCollection<PackedRows> rows, Destination.Periodic schedule) {
    // The periods must pass even if no element ever comes.
    PCollection<PackedRows> seed =
        Ticks.once(rows.getPipeline().begin())
            .apply(
                "NoRows",
                MapElements.into(TypeDescriptor.of(PackedRows.class))
                    .via(any -> PackedRows.join(List.of())))
            .setCoder(rows.getCoder());
    PCollectionTuple published =
        PCollectionList.of(rows)
            .and(seed)
            .apply("Flatten", Flatten.pCollections())
            .apply("OneKey", WithKeys.of(0))
            .apply(
                "Sequence",
                ParDo.of(new SequenceFn(spec, schedule, launch))
                    .withOutputTags(
                        SequenceFn.TABLES,
                        TupleTagList.of(WorkerFn.BAD_ROWS).and(SequenceFn.SEALS)));
    published
        .get(SequenceFn.SEALS)
        .setCoder(StringUtf8Coder.of())
        .apply("Prove", ParDo.of(new ProveFn(spec)));
    return handlingBadRows(published).get(SequenceFn.TABLES);
  }

  private PCollectionTuple handlingBadRows(PCollectionTuple stage) {
    PCollection<BadRecord> badRows =
        stage.get(WorkerFn.BAD_ROWS).setCoder(BadRecord.getCoder(stage.getPipeline()));
    if (errorHandler != null) {
      errorHandler.addErrorCollection(badRows);
    }
    return stage;
  }

  /** There no row is late, and no trigger fires before the input has ended. */
  private static <T> PCollection<T> inGlobalWindow(PCollection<T> input) {
    return input.getWindowingStrategy().equals(WindowingStrategy.globalDefault())
        ? input
        : input.apply(
            "ToGlobalWindow",
            Window.<T>into(new GlobalWindows())
                .triggering(DefaultTrigger.of())
                .discardingFiredPanes()
                .withAllowedLateness(Duration.ZERO));
  }
}

package io.github.ytbeam.queue.read;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.ImmutableRangeSet;
import io.github.ytbeam.runners.LaunchId;
import io.github.ytbeam.source.ReadCheck;
import io.github.ytbeam.source.Source;
import io.github.ytbeam.source.Ticks;
import java.io.Serializable;
import java.util.function.Function;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.GroupByKey;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.Wait;
import org.apache.beam.sdk.transforms.WithKeys;
import org.apache.beam.sdk.transforms.windowing.DefaultTrigger;
import org.apache.beam.sdk.transforms.windowing.GlobalWindows;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PBegin;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TupleTag;
import org.apache.beam.sdk.values.TupleTagList;
import org.joda.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * One read of a queue, and its stages. Their names are a stored format.
 *
 * @param id tells this read from others in the same JVM
 * @param runId the user's name for the run, in place of the launch's
 * @param partitions the tablets to read
 */
public record QueueRead(
    String id,
    LaunchId launch,
    @Nullable String runId,
    Source source,
    @Nullable String consumer,
    Start start,
    ImmutableRangeSet<Integer> partitions,
    boolean finite,
    boolean allowsGaps,
    Duration refreshPeriod,
    Duration pollPeriod)
    implements Serializable {
  private static final TupleTag<Row> ROWS = new TupleTag<>("rows");

  public PCollection<Row> expand(PBegin begin, ReadCheck check) {
    return rowsOf(partitions(begin), check);
  }

  /** Gives a finite read's rows to some work, and advances the consumer when that is done. */
  public <T> PCollection<T> expand(
      PBegin begin, ReadCheck check, Function<PCollection<Row>, PCollection<T>> work) {
    PCollection<Cursor> partitions = partitions(begin);
    PCollection<T> done =
        rowsOf(partitions, check).apply("Work", new AwaitedWork<>(work, runId != null));
    PCollection<KV<Integer, Iterable<Cursor>>> ends =
        partitions.apply("Key", WithKeys.of(0)).apply("Gather", GroupByKey.create());
    ends.apply("AwaitWork", Wait.on(inGlobalWindow(done)))
        .setCoder(ends.getCoder())
        .apply("AdvanceConsumer", ParDo.of(new AdvanceFn(this)));
    return done;
  }

  String run() {
    return requireNonNullElse(runId, launch.get());
  }

  private PCollection<Cursor> partitions(PBegin begin) {
    return (finite
            ? begin.apply("Start", Create.of(KV.of(0, 0L)))
            : Ticks.every(refreshPeriod, begin))
        .apply("FindTablets", ParDo.of(new FindTabletsFn(this)))
        .setCoder(new Cursor.StoredCoder());
  }

  private PCollection<Row> rowsOf(PCollection<Cursor> partitions, ReadCheck check) {
    Schema schema = new QueueCheck(this, check).schema(partitions.getPipeline().getOptions());
    // With tags, the step's name lacks the class, so a restored job may gain or lose a consumer.
    return partitions
        .apply("ReadTablets", ParDo.of(reader(schema)).withOutputTags(ROWS, TupleTagList.empty()))
        .get(ROWS)
        .setRowSchema(schema);
  }

  private ReadTabletFn reader(Schema schema) {
    if (finite) {
      return new ReadTabletFn.Finite(this, schema);
    }
    return consumer == null
        ? new ReadTabletFn.Endless(this, schema)
        : new ReadTabletFn.Consuming(this, schema);
  }

  private static <T> PCollection<T> inGlobalWindow(PCollection<T> signal) {
    return signal.apply(
        "WorkToGlobalWindow",
        Window.<T>into(new GlobalWindows())
            .triggering(DefaultTrigger.of())
            .discardingFiredPanes()
            .withAllowedLateness(Duration.ZERO));
  }
}

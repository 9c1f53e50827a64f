package io.github.ytbeam.queue.read;

import com.google.common.collect.ImmutableRangeSet;
import io.github.ytbeam.runners.FlinkOptions;
import io.github.ytbeam.source.ReadCheck;
import io.github.ytbeam.source.Source;
import io.github.ytbeam.source.Ticks;
import java.io.Serializable;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.ParDo;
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
 * @param partitions the tablets to read
 */
public record QueueRead(
    String id,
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
    PipelineOptions options = begin.getPipeline().getOptions();
    Schema schema = new QueueCheck(this, check).schema(options);
    return ticks(begin)
        .apply("FindTablets", ParDo.of(new FindTabletsFn(this)))
        .setCoder(new Cursor.StoredCoder())
        // With tags, the step's name lacks the class, so a restored job may gain or lose a
        // consumer.
        .apply(
            "ReadTablets",
            ParDo.of(reader(schema, options)).withOutputTags(ROWS, TupleTagList.empty()))
        .get(ROWS)
        .setRowSchema(schema);
  }

  private PCollection<KV<Integer, Long>> ticks(PBegin begin) {
    if (!finite) {
      return Ticks.every(refreshPeriod, begin);
    }
    // Only a stream can tell when its rows are durable.
    return consumer == null ? begin.apply("Start", Create.of(KV.of(0, 0L))) : Ticks.once(begin);
  }

  private ReadTabletFn reader(Schema schema, PipelineOptions options) {
    if (consumer != null) {
      // Flink takes no checkpoint while a step runs on after its input, but it takes a final one.
      return new ReadTabletFn.Consuming(
          this, schema, /* awaitsConsumer= */ FlinkOptions.of(options).isEmpty());
    }
    return finite ? new ReadTabletFn.Finite(this, schema) : new ReadTabletFn.Endless(this, schema);
  }
}

package io.github.ytbeam.sorted;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import io.github.ytbeam.YtReadTransform;
import io.github.ytbeam.client.Timestamps;
import io.github.ytbeam.protocol.path.RichPath;
import io.github.ytbeam.sorted.scan.KeyHint;
import io.github.ytbeam.sorted.scan.RowFilter;
import io.github.ytbeam.sorted.scan.Scan;
import io.github.ytbeam.source.ReadCheck;
import io.github.ytbeam.source.Source;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.schemas.FieldAccessDescriptor;
import org.apache.beam.sdk.schemas.ProjectionProducer;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.display.DisplayData;
import org.apache.beam.sdk.values.PBegin;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TupleTag;
import org.joda.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The transform of {@link YtSortedTableIO#read}.
 *
 * <p>Each tablet is a key range of a splittable {@code DoFn}. It is read in pages of up to 10,000
 * rows, or of about 4 MiB as judged by the page before. A failed page is asked for again, smaller
 * and at the same timestamp. A running range is split as if its keys were spread evenly, so keys
 * other than hashes may split unevenly. Flink splits no further than tablets.
 *
 * <p>Over HTTP the pages run in the workload category {@code batch}, behind interactive queries. An
 * RPC proxy cannot be given a category. On Flink and Dataflow, if every next step names its fields
 * with {@code FieldAccess} annotations, the other optional columns are not read. Beam's {@code
 * Select} does not name them.
 *
 * <p>Rows have no order, and their event time is the minimum.
 */
public final class YtSortedRead extends YtReadTransform<PBegin, PCollection<Row>, YtSortedRead>
    implements ProjectionProducer<PTransform<PBegin, PCollection<Row>>> {
  // A second in 2001. An earlier timestamp is surely a mistake, and the table would look empty.
  private static final long EARLIEST_SECOND = 1_000_000_000;

  private @Nullable RichPath table;
  private RowFilter filter = RowFilter.NONE;
  private @Nullable Long timestamp;
  private @Nullable ImmutableSet<String> usedFields;

  YtSortedRead() {}

  /** Names the table, as {@code //path}, {@code <cluster=name>//path} or {@code name://path}. */
  public YtSortedRead from(String table) {
    return with(copy -> copy.table = RichPath.parse(table));
  }

  /**
   * Reads the keys from {@code from} up to, but without, {@code to}. Each has values for the first
   * key columns that are not computed. An empty list leaves that end open.
   */
  public YtSortedRead withKeyRange(
      List<? extends @Nullable Object> from, List<? extends @Nullable Object> to) {
    return with(copy -> copy.filter = filter.withKeyRange(from, to));
  }

  /**
   * Reads the rows for which a condition in YTsaurus's query language holds. In it, <code>{name}
   * </code> stands for a value of the map, which is never taken for a part of the query. A value
   * that is compared with a column is converted by that column's type.
   *
   * <p>A placeholder takes no quotes, and may stand for a list. Bytes, and a number given for a
   * time, are taken as stored. Text is refused if it stands in any relation to a decimal or UUID
   * column other than a comparison. A predicate that few rows pass is applied to 100,000 keys at a
   * time.
   *
   * <p>A replicated or chaos table passes a query on with six decimals to each double, so the scan
   * writes any other double as an exact quotient. The server refuses a quotient in {@code
   * transform()}, and in {@code BETWEEN} with a list of ranges.
   */
  public YtSortedRead withPredicate(
      String predicate, Map<String, ? extends @Nullable Object> placeholders) {
    return with(copy -> copy.filter = filter.withPredicate(predicate, placeholders));
  }

  /**
   * Reads the table as it was at a timestamp of YTsaurus's, such as {@code generate_timestamp}
   * gives. By default the job takes one when it begins to read.
   *
   * <p>A table is empty at a timestamp before its first write.
   */
  public YtSortedRead withTimestamp(long timestamp) {
    checkArgument(
        timestamp <= Timestamps.MAX && Timestamps.toEpochSecond(timestamp) >= EARLIEST_SECOND,
        "%s is no timestamp of YTsaurus's, which is Unix seconds times 2^30 plus a counter",
        timestamp);
    return with(copy -> copy.timestamp = timestamp);
  }

  /** Reads the table as of the start of this instant's second; the cluster's clock is no finer. */
  public YtSortedRead withTimestamp(Instant moment) {
    long second = Math.floorDiv(moment.getMillis(), 1000);
    checkArgument(
        second >= EARLIEST_SECOND && second < Timestamps.toEpochSecond(Timestamps.MAX),
        "A table cannot be read as of %s",
        moment);
    return withTimestamp(Timestamps.ofEpochSecond(second));
  }

  YtSortedRead withHints(List<KeyHint> hints) {
    return with(copy -> copy.filter = filter.withHints(hints));
  }

  @Override
  public PCollection<Row> expand(PBegin begin) {
    PipelineOptions pipeline = begin.getPipeline().getOptions();
    Source source = Source.of(this, table, pipeline, /* bounded= */ true);
    return new Scan(source, filter, timestamp, usedFields)
        .expand(begin, ReadCheck.of(this, pipeline));
  }

  @Override
  public boolean supportsProjectionPushdown() {
    return true;
  }

  @Override
  public PTransform<PBegin, PCollection<Row>> actuateProjectionPushdown(
      Map<TupleTag<?>, FieldAccessDescriptor> outputFields) {
    FieldAccessDescriptor access = Iterables.getOnlyElement(outputFields.values());
    ImmutableSet<String> used =
        Stream.concat(
                access.getFieldsAccessed().stream(),
                access.getNestedFieldsAccessed().keySet().stream())
            .map(field -> requireNonNull(field.getFieldName()))
            .collect(toImmutableSet());
    // Beam keeps the collection's schema and coder, so the rows must keep all their fields.
    return with(copy -> copy.usedFields = used);
  }

  @Override
  public void populateDisplayData(DisplayData.Builder builder) {
    super.populateDisplayData(builder);
    builder
        .addIfNotNull(DisplayData.item("table", Objects.toString(table, null)))
        .addIfNotNull(DisplayData.item("predicate", filter.predicate()))
        .addIfNotNull(DisplayData.item("timestamp", timestamp));
  }
}

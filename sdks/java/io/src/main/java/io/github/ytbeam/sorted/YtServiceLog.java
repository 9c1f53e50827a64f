package io.github.ytbeam.sorted;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.ImmutableMap;
import io.github.ytbeam.YtReadTransform;
import io.github.ytbeam.protocol.path.RichPath;
import io.github.ytbeam.sorted.servicelog.ServiceLog;
import io.github.ytbeam.source.ReadCheck;
import io.github.ytbeam.source.Source;
import java.util.List;
import java.util.Objects;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.transforms.display.DisplayData;
import org.apache.beam.sdk.values.PBegin;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.joda.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The transform of {@link YtSortedTableIO#serviceLog}.
 *
 * <p>Each key is emitted at the point of the cycle that its hash gives. A row's event time is the
 * worker's clock, which the watermark follows. After an outage the log catches up at most a tenth
 * of a cycle, or 5 seconds if that is more. It gives up the rest of the time, but skips no key.
 *
 * <p>A restored job takes a changed cycle time, and keeps its partitions. The tables' cluster
 * addresses and paths are part of its state. If it is restored with others, it ends the old cycle
 * and begins a new one, also when it switches back. A finite log fails instead.
 */
public final class YtServiceLog extends YtReadTransform<PBegin, PCollection<Row>, YtServiceLog> {
  private static final int USUAL_PARTITIONS = 5;
  private static final int MOST_PARTITIONS = 10_000;
  private static final Duration USUAL_CYCLE = Duration.standardHours(12);
  private static final Duration LONGEST_CYCLE = Duration.standardDays(366);

  private @Nullable RichPath table;
  private ImmutableMap<String, RichPath> joined = ImmutableMap.of();
  private @Nullable Duration cycleTime;
  private @Nullable Integer partitions;
  private boolean finite;

  YtServiceLog() {}

  /** Names a single table to read, whose rows are emitted as they are. */
  public YtServiceLog from(String table) {
    return with(copy -> copy.table = RichPath.parse(table));
  }

  /**
   * Adds one of several tables with the same key, in place of {@link #from}. A key that any of them
   * has gives one row. Besides the key, the row has for each table the boolean {@code
   * name_ispresent}, and the field {@code name_column} for each other column.
   */
  public YtServiceLog joining(String name, String table) {
    checkArgument(!name.isEmpty(), "A joined table needs a name");
    checkArgument(!joined.containsKey(name), "Two joined tables have the name \"%s\"", name);
    return with(
        copy ->
            copy.joined =
                ImmutableMap.<String, RichPath>builder()
                    .putAll(joined)
                    .put(name, RichPath.parse(table))
                    .buildOrThrow());
  }

  /**
   * Spreads each pass over this time, of at most a year. By default that is 12 hours, and a finite
   * log is read at full speed.
   */
  public YtServiceLog withCycleTime(Duration cycleTime) {
    checkPositive("cycleTime", cycleTime);
    checkArgument(
        !cycleTime.isLongerThan(LONGEST_CYCLE),
        "cycleTime must be at most a year, but is %s",
        cycleTime);
    return with(copy -> copy.cycleTime = cycleTime);
  }

  /**
   * Divides the keys into 1 to 10,000 parts that are read side by side. The default is 5, and 1 for
   * a finite log with a cycle time.
   *
   * <p>In a batch job, partitions that share a thread take turns, and the later ones then go at
   * full speed.
   */
  public YtServiceLog withPartitions(int partitions) {
    checkRange("partitions", partitions, MOST_PARTITIONS);
    return with(copy -> copy.partitions = partitions);
  }

  /** Ends after one pass, which makes the output bounded. */
  public YtServiceLog asFinite() {
    return with(copy -> copy.finite = true);
  }

  @Override
  public PCollection<Row> expand(PBegin begin) {
    checkArgument(
        table == null || joined.isEmpty(),
        "Name one table with from(), or each of several with joining()");
    PipelineOptions pipeline = begin.getPipeline().getOptions();
    List<Source> sources =
        joined.isEmpty()
            ? List.of(Source.of(this, table, pipeline, finite))
            : joined.values().stream()
                .map(each -> Source.of(this, each, pipeline, finite))
                .toList();
    return new ServiceLog(
            sources,
            List.copyOf(joined.keySet()),
            effectivePartitions(),
            effectiveCycleTime(),
            finite)
        .expand(begin, ReadCheck.of(this, pipeline));
  }

  @Override
  public void populateDisplayData(DisplayData.Builder builder) {
    super.populateDisplayData(builder);
    builder
        .add(DisplayData.item("table", Objects.toString(table, joined.toString())))
        .add(DisplayData.item("cycleTime", effectiveCycleTime()))
        .add(DisplayData.item("partitions", effectivePartitions()))
        .add(DisplayData.item("finite", finite));
  }

  // A finite log with a cycle time defaults to one partition, because a batch runner may read
  // partitions one after another, and the later ones would be overdue.
  private int effectivePartitions() {
    return requireNonNullElse(partitions, finite && cycleTime != null ? 1 : USUAL_PARTITIONS);
  }

  private Duration effectiveCycleTime() {
    return requireNonNullElse(cycleTime, finite ? Duration.ZERO : USUAL_CYCLE);
  }
}

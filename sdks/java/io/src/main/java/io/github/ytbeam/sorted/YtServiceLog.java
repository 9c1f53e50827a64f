package io.github.ytbeam.sorted;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNullElse;

import com.google.auto.value.AutoValue;
import com.google.common.collect.ImmutableMap;
import io.github.ytbeam.YtReadTransform;
import io.github.ytbeam.protocol.path.RichPath;
import io.github.ytbeam.sorted.read.ServiceLog;
import io.github.ytbeam.source.ReadOptions;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.transforms.display.DisplayData;
import org.apache.beam.sdk.values.PBegin;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.joda.time.Duration;
import org.jspecify.annotations.Nullable;

/** The transform of {@link YtSortedTableIO#serviceLog}. */
@AutoValue
public abstract class YtServiceLog extends YtReadTransform<PBegin, PCollection<Row>, YtServiceLog> {
  private static final long serialVersionUID = 1L;
  private static final int USUAL_PARTITIONS = 5;
  private static final int MOST_PARTITIONS = 10_000;
  private static final Duration USUAL_CYCLE = Duration.standardHours(12);
  private static final Duration LONGEST_CYCLE = Duration.standardDays(366);

  YtServiceLog() {}

  static YtServiceLog create() {
    return new AutoValue_YtServiceLog.Builder()
        .setOptions(ReadOptions.DEFAULTS)
        .setJoined(ImmutableMap.of())
        .setFinite(false)
        .build();
  }

  /** Names a lone table, whose rows are emitted as they are. */
  public YtServiceLog from(String table) {
    return toBuilder().setTable(RichPath.parse(table)).build();
  }

  /**
   * Adds one of several tables with the same key, in place of {@link #from}. A key that any of them
   * has gives one row. Besides the key it has, for each table, the boolean {@code name_ispresent}
   * and the field {@code name_column} for each other column.
   */
  public YtServiceLog joining(String name, String table) {
    checkArgument(!name.isEmpty(), "A joined table needs a name");
    checkArgument(!joined().containsKey(name), "Two joined tables have the name \"%s\"", name);
    return toBuilder()
        .setJoined(
            ImmutableMap.<String, RichPath>builder()
                .putAll(joined())
                .put(name, RichPath.parse(table))
                .buildOrThrow())
        .build();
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
    return toBuilder().setCycleTime(cycleTime).build();
  }

  /**
   * Divides the keys into 1 to 10,000 parts that are read side by side. The default is 5, and 1 for
   * a finite log with a cycle time.
   */
  public YtServiceLog withPartitions(int partitions) {
    checkRange("partitions", partitions, MOST_PARTITIONS);
    return toBuilder().setPartitions(partitions).build();
  }

  /** Ends after one pass, which makes the output bounded. */
  public YtServiceLog asFinite() {
    return toBuilder().setFinite(true).build();
  }

  @Override
  public PCollection<Row> expand(PBegin begin) {
    checkArgument(
        table() == null || joined().isEmpty(),
        "Name one table with from(), or each of several with joining()");
    PipelineOptions pipeline = begin.getPipeline().getOptions();
    Collection<RichPath> tables =
        joined().isEmpty() ? List.of(required(table())) : joined().values();
    return new ServiceLog(
            tables.stream().map(each -> options().source(each, pipeline, finite())).toList(),
            List.copyOf(joined().keySet()),
            effectivePartitions(),
            effectiveCycleTime(),
            finite())
        .expand(begin, options().check(pipeline));
  }

  @Override
  public void populateDisplayData(DisplayData.Builder builder) {
    super.populateDisplayData(builder);
    builder
        .add(DisplayData.item("table", Objects.toString(table(), joined().toString())))
        .add(DisplayData.item("cycleTime", effectiveCycleTime()))
        .add(DisplayData.item("partitions", effectivePartitions()))
        .add(DisplayData.item("finite", finite()));
  }

  @Override
  protected final YtServiceLog with(ReadOptions options) {
    return toBuilder().setOptions(options).build();
  }

  /** A batch runner may read partitions one after another, and the later ones would be overdue. */
  private int effectivePartitions() {
    return requireNonNullElse(partitions(), finite() && cycleTime() != null ? 1 : USUAL_PARTITIONS);
  }

  private Duration effectiveCycleTime() {
    return requireNonNullElse(cycleTime(), finite() ? Duration.ZERO : USUAL_CYCLE);
  }

  @Override
  protected abstract ReadOptions options();

  abstract @Nullable RichPath table();

  abstract ImmutableMap<String, RichPath> joined();

  abstract @Nullable Duration cycleTime();

  abstract @Nullable Integer partitions();

  abstract boolean finite();

  abstract Builder toBuilder();

  @AutoValue.Builder
  abstract static class Builder {
    abstract Builder setOptions(ReadOptions options);

    abstract Builder setTable(RichPath table);

    abstract Builder setJoined(ImmutableMap<String, RichPath> tables);

    abstract Builder setCycleTime(Duration cycleTime);

    abstract Builder setPartitions(Integer partitions);

    abstract Builder setFinite(boolean finite);

    abstract YtServiceLog build();
  }
}

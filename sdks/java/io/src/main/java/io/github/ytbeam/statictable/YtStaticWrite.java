package io.github.ytbeam.statictable;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.github.ytbeam.Settings;
import io.github.ytbeam.YtResult;
import io.github.ytbeam.YtWriteTransform;
import io.github.ytbeam.batch.ColumnRoles;
import io.github.ytbeam.frontend.OptionName;
import io.github.ytbeam.launch.RunIdentity;
import io.github.ytbeam.launch.RunnerProfile;
import io.github.ytbeam.protocol.path.RichPath;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonParser;
import io.github.ytbeam.rows.BeamValues;
import io.github.ytbeam.statictable.write.Destination;
import io.github.ytbeam.statictable.write.StaticWriteSpec;
import io.github.ytbeam.statictable.write.StaticWriteStages;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.display.DisplayData;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.TypeDescriptor;
import org.joda.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The transform of {@link YtStaticTableIO#write}.
 *
 * <p>A field without a column is refused, unless the table has no schema or a non-strict one. It is
 * then converted as for a column of type {@code any}. Errors are retried for ever by default, or
 * for 10 minutes if the input is bounded and the error needs an operator.
 */
public final class YtStaticWrite<T>
    extends YtWriteTransform<T, YtStaticWrite.Result, YtStaticWrite<T>> {
  private static final Duration DEFAULT_PERIOD = Duration.standardMinutes(5);
  private static final long MAX_CHUNK_BYTES = 1 << 30;
  // By default a directory may have 50,000 children.
  private static final long MAX_LIVING_TABLES = 40_000;

  private @Nullable RichPath table;
  private YtStaticTableIO.@Nullable WriteMode writeMode;
  private @Nullable String runId;
  private @Nullable RichPath directory;
  private @Nullable Duration period;
  private @Nullable Duration timeToLive;
  private String tableAttributes = "{}";
  private @Nullable String stagingDirectory;
  private long maxBytesPerChunk = 32 << 20;

  YtStaticWrite() {}

  /**
   * Names the table for bounded input, as {@code //path}, {@code <cluster=name>//path} or {@code
   * name://path}. It is created if it is missing. This needs {@link #withWriteMode}.
   *
   * <p>One transaction locks the table, links the chunks of the temporary tables into it, and adds
   * the run to its attribute {@code ytbeam_runs}, which keeps the last 256 runs. A retry or a
   * restarted job finds its run there and adds nothing. If it has other rows by then, it fails, and
   * the table keeps the first ones.
   *
   * <p>Flink with checkpoints is refused, since a restore would read bounded input again. If only
   * the cluster's configuration has checkpoints, such a restore fails the job before the table is
   * changed.
   */
  public YtStaticWrite<T> to(String table) {
    return with(copy -> copy.table = named(table));
  }

  /** Says what becomes of the rows that the table has. There is no default. */
  public YtStaticWrite<T> withWriteMode(YtStaticTableIO.WriteMode mode) {
    return with(copy -> copy.writeMode = requireNonNull(mode, "writeMode"));
  }

  /**
   * Names the run of a write to one table. A launch whose run has already committed adds nothing,
   * and fails if its rows differ from that run's. By default each launch is a new run.
   *
   * <p>A repeat must have the same mode. The order in a map, or in a list of pairs, does not make
   * rows differ, except in a {@code json} column. A repeat also fails if a later {@code REPLACE}
   * has removed its rows. To load them again, use a new id.
   */
  public YtStaticWrite<T> withRunId(String runId) {
    RunIdentity.checkId(runId);
    return with(copy -> copy.runId = runId);
  }

  /**
   * Names the directory for unbounded input, which gets a table for each period, named like {@code
   * 2026-05-17T09:30:00Z} after its start. This needs {@link #withTimeToLive}.
   *
   * <p>A table commits together with the directory's attribute {@code ytbeam_progress}, which tells
   * a restored job what is done. A period in which the job was down gets an empty table, unless
   * that table would already have expired. A new job continues the directory's sequence, with a
   * shorter table for the rest of the period in which the last job ended.
   *
   * <p>Portable Flink is refused, because it reports bundles as durable that its checkpoint does
   * not hold. A job fails if it has ended its tables and then replays other rows, as after a drain
   * that failed at its last step. Start a new job from where the drain stopped.
   */
  public YtStaticWrite<T> toDirectory(String directory) {
    return with(copy -> copy.directory = named(directory));
  }

  /** Sets the time that each table covers: whole seconds, up to a day. The default is 5 min. */
  public YtStaticWrite<T> withPeriod(Duration period) {
    checkArgument(
        period.getMillis() > 0
            && period.getMillis() % 1000 == 0
            && !period.isLongerThan(Duration.standardDays(1)),
        "period must be whole seconds, from one to a day, but is %s",
        period);
    return with(copy -> copy.period = period);
  }

  /** Sets how long a directory's table stays after it has appeared: at most 40,000 periods. */
  public YtStaticWrite<T> withTimeToLive(Duration timeToLive) {
    checkPositive("timeToLive", timeToLive);
    return with(copy -> copy.timeToLive = timeToLive);
  }

  /**
   * Gives attributes to the tables that the write creates, as a YSON map such as <code>
   * {optimize_for=scan}</code>. Without a {@code schema} there, the columns follow from the fields.
   */
  public YtStaticWrite<T> withTableAttributes(String yson) {
    Map<String, Yson> attributes = YsonParser.parse(yson).asMap();
    for (String name : List.of("dynamic", "expiration_timeout")) {
      checkArgument(
          !attributes.containsKey(name), OptionName.TABLE_ATTRIBUTES + " cannot set %s", name);
    }
    return with(copy -> copy.tableAttributes = yson);
  }

  /**
   * Puts the temporary tables under a directory on the destination's cluster. By default they are
   * beside the destination.
   *
   * <p>Whoever can read that directory can see the rows. If the job fails, the temporary tables
   * expire 7 days after the last write, or after the time to live if that is longer.
   */
  public YtStaticWrite<T> withStagingDirectory(String directory) {
    RichPath path = named(directory);
    checkArgument(path.cluster() == null, "Give the staging directory %s without a cluster", path);
    return with(copy -> copy.stagingDirectory = path.path());
  }

  /**
   * Sets the size at which buffered rows go to a temporary table, from 1 byte to 1 GiB. The default
   * is 32 MiB. Each writing thread needs twice this much heap.
   */
  public YtStaticWrite<T> withMaxBytesPerChunk(long bytes) {
    checkRange("maxBytesPerChunk", bytes, MAX_CHUNK_BYTES);
    return with(copy -> copy.maxBytesPerChunk = bytes);
  }

  @Override
  public Result expand(PCollection<T> input) {
    RichPath path = table == null ? directory : table;
    checkArgument(
        path != null && (table == null || directory == null), "Give either to() or toDirectory()");
    Settings.OfWrite settings = Settings.of(this);
    Schema fields = BeamValues.schemaOf(input, settings.fieldRules(), "give them one");
    boolean bounded = input.isBounded() == PCollection.IsBounded.BOUNDED;
    Destination destination = table == null ? periodic(bounded) : oneTable(bounded);
    PipelineOptions pipeline = input.getPipeline().getOptions();
    StaticWriteSpec spec =
        new StaticWriteSpec(
            settings.clusters(pipeline).resolve(path.cluster()),
            path.path(),
            stagingDirectory,
            fields,
            ColumnRoles.appending(settings.columnFilter, settings.fieldRules()),
            tableAttributes,
            maxBytesPerChunk,
            settings.retryPolicy(bounded),
            RunnerProfile.of(pipeline).limitsFor(input),
            settings.errorHandler != null);
    return new Result(
        input
            .apply(
                "Write",
                new StaticWriteStages<>(
                    spec,
                    destination,
                    RunIdentity.of(runId),
                    settings.validation(),
                    settings.errorHandler))
            .apply(
                "Report",
                MapElements.into(TypeDescriptor.of(YtWrittenTable.class))
                    .via(table -> YtWrittenTable.of(table.getKey(), table.getValue()))));
  }

  @Override
  public void populateDisplayData(DisplayData.Builder builder) {
    super.populateDisplayData(builder);
    builder
        .addIfNotNull(DisplayData.item("table", Objects.toString(table, null)))
        .addIfNotNull(DisplayData.item("writeMode", Objects.toString(writeMode, null)))
        .addIfNotNull(DisplayData.item("runId", runId))
        .addIfNotNull(DisplayData.item("directory", Objects.toString(directory, null)))
        .addIfNotNull(DisplayData.item("period", directory == null ? null : effectivePeriod()))
        .addIfNotNull(DisplayData.item("timeToLive", timeToLive))
        .addIfNotDefault(DisplayData.item("tableAttributes", tableAttributes), "{}")
        .addIfNotNull(DisplayData.item("stagingDirectory", stagingDirectory))
        .add(DisplayData.item("maxBytesPerChunk", maxBytesPerChunk));
  }

  private Destination oneTable(boolean bounded) {
    checkArgument(bounded, "One table takes only bounded input; a stream goes toDirectory()");
    checkArgument(
        period == null && timeToLive == null,
        "withPeriod() and withTimeToLive() need toDirectory()");

    checkArgument(
        stagingDirectory == null
            || !(stagingDirectory + "/").startsWith(requireNonNull(table).path() + "/"),
        "The staging directory %s cannot be at or below the table",
        stagingDirectory);
    checkArgument(writeMode != null, "Choose REPLACE or APPEND with " + OptionName.WRITE_MODE);
    return new Destination.OneTable(writeMode == YtStaticTableIO.WriteMode.APPEND);
  }

  private Destination periodic(boolean bounded) {
    checkArgument(!bounded, "A directory takes only unbounded input; name one table with to()");
    checkArgument(writeMode == null, "A directory's tables are always new; drop withWriteMode()");
    checkArgument(runId == null, "A stream goes on from its checkpoints; drop withRunId()");

    checkArgument(timeToLive != null, "Say how long each table stays, with withTimeToLive()");
    checkArgument(
        timeToLive.getMillis() <= MAX_LIVING_TABLES * effectivePeriod().getMillis(),
        "timeToLive must be at most %s periods, or the directory would overflow, but is %s",
        MAX_LIVING_TABLES,
        timeToLive);
    return new Destination.Periodic(effectivePeriod(), timeToLive);
  }

  private Duration effectivePeriod() {
    return requireNonNullElse(period, DEFAULT_PERIOD);
  }

  private static RichPath named(String text) {
    RichPath path = RichPath.parse(text);
    checkArgument(path.path().startsWith("//"), "A write needs a path by name, not %s", text);
    return path;
  }

  /** What a write gives back. */
  public static final class Result extends YtResult<YtWrittenTable> {
    private Result(PCollection<YtWrittenTable> tables) {
      super("tables", tables);
    }

    /**
     * Returns each table once it is committed, in the global window, so {@code Wait.on} waits for
     * the whole write. A directory's table has the start of its period as its timestamp.
     */
    public PCollection<YtWrittenTable> getTables() {
      return reports();
    }
  }
}

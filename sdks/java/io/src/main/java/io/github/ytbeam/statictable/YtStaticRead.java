package io.github.ytbeam.statictable;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Joiner;
import com.google.common.collect.ImmutableList;
import io.github.ytbeam.YtReadTransform;
import io.github.ytbeam.frontend.FrontEnd;
import io.github.ytbeam.frontend.OptionName;
import io.github.ytbeam.launch.Preflight;
import io.github.ytbeam.protocol.path.RichPath;
import io.github.ytbeam.source.ReadCheck;
import io.github.ytbeam.source.Source;
import io.github.ytbeam.statictable.read.DirectoryPolling;
import io.github.ytbeam.statictable.read.Ranges;
import io.github.ytbeam.statictable.read.Reading;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.transforms.display.DisplayData;
import org.apache.beam.sdk.values.PBegin;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.joda.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The transform of {@link YtStaticTableIO#read}.
 *
 * <p>The job takes a snapshot lock on one table after another, in one master transaction. The
 * readers ping that transaction, and it ends when they are done, or after an hour without a read. A
 * reader that finds it gone locks the table again, and fails the job if the table has changed.
 *
 * <p>Each table is cut into four splittable ranges of rows for each task, of 4 MiB to 1 GiB, and
 * Dataflow may split further. A range streams in one request, and costs about five requests to the
 * master. A streaming runner pauses ranges, and a JVM keeps 64 of them open for up to a minute. A
 * reply that breaks off is resumed at its next row, and only the row count says where a table ends.
 */
public final class YtStaticRead extends YtReadTransform<PBegin, PCollection<Row>, YtStaticRead> {

  private ImmutableList<RichPath> tables = ImmutableList.of();
  private @Nullable RichPath directory;
  private Ranges ranges = Ranges.ALL;
  private @Nullable DirectoryPolling polling;

  YtStaticRead() {}

  /**
   * Names the tables, all on one cluster, each as {@code //path}, {@code <cluster=name>//path} or
   * {@code name://path}. The output is bounded.
   */
  public YtStaticRead from(String... tables) {
    checkArgument(
        tables.length > 0, FrontEnd.phrase("from()", "tables") + " must name at least one table");
    return with(
        copy ->
            copy.tables = Arrays.stream(tables).map(RichPath::parse).collect(toImmutableList()));
  }

  /**
   * Reads each static table that is in a directory or appears there, once. The output is unbounded.
   * A row's timestamp is its table's creation time, or the time of the last listing that did not
   * start the table, if that is later.
   *
   * <p>Each listing starts up to 1,000 new tables, oldest first. Other nodes are ignored, with a
   * warning for links and dynamic tables. The state holds the cluster, the path, and a few words
   * for each table that is still in the directory.
   *
   * <p>The columns are those of the newest table at launch, and every table with a strict schema
   * must have them. An integer may be of another width if its values fit, a {@code float} may stand
   * for a {@code double}, and {@code json} may stand for {@code utf8}. Any other change of type can
   * fail the job, unless {@code withSchema} names a type that takes both.
   *
   * <ul>
   *   <li>A table that is empty when it is found is read once it is filled.
   *   <li>Setting a table's attribute counts as a change, if it is done in a transaction.
   *   <li>A table that expires or is removed while it is being read is kept by its snapshot. If the
   *       snapshot is gone too, after a restore or an hour's stall, the job fails. With {@link
   *       #withChangedTablesSkipped} it logs an error and counts {@code rows_skipped}.
   *   <li>A table that is removed between its first listing and its lock is logged as an error, and
   *       counted in {@code tables_skipped}.
   *   <li>A table that is renamed, or takes a name that a listing has found free, is a new table.
   * </ul>
   */
  public YtStaticRead fromDirectory(String directory) {
    return with(copy -> copy.directory = RichPath.parse(directory));
  }

  /** Reads each table's rows from the index {@code from} up to, but without, {@code to}. */
  public YtStaticRead withRowRange(long from, long to) {
    return with(copy -> copy.ranges = ranges.withRows(from, to));
  }

  /**
   * Reads each sorted table's keys from {@code from} up to, but without, {@code to}. Each has
   * values for the first key columns. An empty list leaves that end open.
   */
  public YtStaticRead withKeyRange(
      List<? extends @Nullable Object> from, List<? extends @Nullable Object> to) {
    return with(copy -> copy.ranges = ranges.withKeys(from, to));
  }

  /** Sets how often the directory is listed. The default is 30 seconds. */
  public YtStaticRead withPollPeriod(Duration period) {
    checkPositive("pollPeriod", period);
    DirectoryPolling before = pollingOrDefaults();
    return withPolling(new DirectoryPolling(period, before.names(), before.skipsChangedTables()));
  }

  /** Reads only those of the directory's tables whose whole name matches a regular expression. */
  public YtStaticRead withNameFilter(String regex) {
    DirectoryPolling before = pollingOrDefaults();
    return withPolling(
        new DirectoryPolling(before.period(), Pattern.compile(regex), before.skipsChangedTables()));
  }

  /**
   * Logs and counts the rows that are missed because a table of the directory changed after it was
   * found. By default that fails the job.
   */
  public YtStaticRead withChangedTablesSkipped() {
    DirectoryPolling before = pollingOrDefaults();
    return withPolling(new DirectoryPolling(before.period(), before.names(), true));
  }

  @Override
  public PCollection<Row> expand(PBegin begin) {
    Preflight.atExpansion(begin.getPipeline().getOptions(), preflight -> {});
    PipelineOptions pipeline = begin.getPipeline().getOptions();
    checkArgument(tables.isEmpty() != (directory == null), "Give either from() or fromDirectory()");
    Reading reading =
        directory == null
            ? new Reading(tableSources(pipeline), ranges, null)
            : new Reading(
                List.of(Source.of(this, directory, pipeline, /* bounded= */ false)),
                ranges,
                pollingOrDefaults());
    return reading.expand(begin, ReadCheck.of(this, pipeline));
  }

  @Override
  public void populateDisplayData(DisplayData.Builder builder) {
    super.populateDisplayData(builder);
    builder
        .addIfNotDefault(DisplayData.item("tables", Joiner.on(", ").join(tables)), "")
        .addIfNotDefault(DisplayData.item("fromRow", ranges.fromRow()), 0L)
        .addIfNotDefault(DisplayData.item("toRow", ranges.toRow()), Long.MAX_VALUE);
    if (directory != null) {
      DirectoryPolling shown = pollingOrDefaults();
      builder
          .add(DisplayData.item("directory", String.valueOf(directory)))
          .add(DisplayData.item("pollPeriod", shown.period()))
          .add(DisplayData.item("nameFilter", shown.names().pattern()))
          .add(DisplayData.item("changedTablesSkipped", shown.skipsChangedTables()));
    }
  }

  private List<Source> tableSources(PipelineOptions pipeline) {
    checkArgument(
        polling == null,
        "%s, %s and %s need a directory",
        OptionName.POLL_PERIOD,
        OptionName.NAME_FILTER,
        OptionName.CHANGED_TABLES_SKIPPED);
    List<Source> sources =
        tables.stream()
            .map(table -> Source.of(this, table, pipeline, /* bounded= */ true))
            .toList();
    Set<String> paths = new HashSet<>();
    for (Source source : sources) {
      checkArgument(
          source.cluster().equals(sources.get(0).cluster()),
          "The tables must be on one cluster; read each cluster's on their own, and flatten them");
      checkArgument(paths.add(source.path()), "The table %s is named twice", source.path());
    }
    return sources;
  }

  private DirectoryPolling pollingOrDefaults() {
    return requireNonNullElse(polling, DirectoryPolling.DEFAULTS);
  }

  private YtStaticRead withPolling(DirectoryPolling polling) {
    return with(copy -> copy.polling = polling);
  }
}

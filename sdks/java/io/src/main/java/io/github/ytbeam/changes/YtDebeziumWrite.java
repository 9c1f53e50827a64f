package io.github.ytbeam.changes;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableMap;
import io.github.ytbeam.DeliveryGuarantee;
import io.github.ytbeam.YtResult;
import io.github.ytbeam.batch.AggregateColumns;
import io.github.ytbeam.batch.ColumnFilter;
import io.github.ytbeam.batch.ColumnRoles;
import io.github.ytbeam.batch.SchemaCheck;
import io.github.ytbeam.dynamic.WritePlan;
import io.github.ytbeam.dynamic.WritePlanner;
import io.github.ytbeam.dynamic.WriteStages;
import io.github.ytbeam.dynamic.YtDynamicTableWrite;
import io.github.ytbeam.dynamic.table.TableKind;
import io.github.ytbeam.dynamic.version.VersionSpec;
import io.github.ytbeam.dynamic.write.Counts;
import io.github.ytbeam.dynamic.write.Target;
import io.github.ytbeam.protocol.path.RichPath;
import io.github.ytbeam.sorted.model.YtCommit;
import io.github.ytbeam.sorted.model.YtTableSpec;
import io.github.ytbeam.sorted.model.YtWriteMode;
import java.util.List;
import java.util.Objects;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.schemas.NoSuchSchemaException;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.SimpleFunction;
import org.apache.beam.sdk.transforms.display.DisplayData;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.jspecify.annotations.Nullable;

/**
 * The transform of {@link YtChangesIO#fromDebezium}. It takes no column filter, and no other
 * guarantee than the default.
 */
public final class YtDebeziumWrite
    extends YtDynamicTableWrite<YtChangeRecord, YtDebeziumWrite.Result, YtDebeziumWrite> {
  private static final long serialVersionUID = 1L;
  private static final String TOMBSTONES = "/.tombstones";
  private static final YtTableSpec ANY_TABLE = YtTableSpec.keyedBy("key");

  private @Nullable RichPath root;
  private long generation;
  private boolean hasPartitionedTopics;
  private boolean trustsColumnTypes;
  private String placeholder = Placeholder.DEFAULT;
  private int hashTablets;
  private ImmutableMap<String, Object> attributes = ImmutableMap.of();

  YtDebeziumWrite() {}

  /**
   * Names the directory of the replica, on the connection's own cluster. Deletes are remembered in
   * its table {@code .tombstones}.
   */
  public YtDebeziumWrite to(String root) {
    return with(copy -> copy.root = RichPath.parse(root));
  }

  /**
   * Sets a number that orders events before their offsets do. The default is 0. Raise it when
   * offsets begin again or keys change partitions, once the earlier events are applied.
   */
  public YtDebeziumWrite withGeneration(long generation) {
    checkArgument(generation >= 0, "generation must not be negative, but is %s", generation);
    return with(copy -> copy.generation = generation);
  }

  /**
   * Allows topics of several partitions, which otherwise fail the job. They have no order between
   * keys, so a truncation is then a bad row, and so is a change of key that lacks a large value.
   */
  public YtDebeziumWrite withPartitionedTopics() {
    return with(copy -> copy.hasPartitionedTopics = true);
  }

  /**
   * States for events without schemas that each decimal column has the scale of its source, that
   * times count microseconds, and that each {@code string} column mirrors a {@code bytea}. By
   * default such values are bad rows.
   */
  public YtDebeziumWrite withTrustedColumnTypes() {
    return with(copy -> copy.trustsColumnTypes = true);
  }

  /**
   * Sets the text of Debezium's {@code unavailable.value.placeholder}, if that is not its default.
   */
  public YtDebeziumWrite withUnavailableValuePlaceholder(String placeholder) {
    checkArgument(
        !placeholder.isEmpty() && !placeholder.startsWith("hex:"),
        "The placeholder must be plain text, and not empty");
    return with(copy -> copy.placeholder = placeholder);
  }

  /** Spreads each new table over this many tablets, as {@link YtTableSpec#withHashTablets} does. */
  public YtDebeziumWrite withHashTablets(int tablets) {
    YtTableSpec unused = ANY_TABLE.withHashTablets(tablets);
    return with(copy -> copy.hashTablets = tablets);
  }

  /** Sets an attribute of each new table, as {@link YtTableSpec#withAttribute} does. */
  public YtDebeziumWrite withTableAttribute(String name, Object value) {
    YtTableSpec unused = ANY_TABLE.withAttribute(name, value);
    return with(
        copy ->
            copy.attributes =
                ImmutableMap.<String, Object>builder()
                    .putAll(attributes)
                    .put(name, value)
                    .buildKeepingLast());
  }

  /**
   * Returns a transform that applies this write's dead letters again, from the rows of a table that
   * {@code YtSortedTableIO.writeDeadLetters()} has filled.
   */
  public PTransform<PCollection<Row>, Result> replaying() {
    return PTransform.compose(
        "Replay",
        (PCollection<Row> letters) ->
            new Result(
                WriteStages.apply(
                    letters,
                    plan(letters).replaying(recordCoder(letters.getPipeline()), letters),
                    new ToCommit())));
  }

  @Override
  public Result expand(PCollection<YtChangeRecord> input) {
    return new Result(WriteStages.apply(input, plan(input), new ToCommit()));
  }

  @Override
  public void populateDisplayData(DisplayData.Builder builder) {
    super.populateDisplayData(builder);
    builder
        .addIfNotNull(DisplayData.item("root", Objects.toString(root, null)))
        .add(DisplayData.item("generation", generation))
        .add(DisplayData.item("unavailableValuePlaceholder", placeholder))
        .addIfNotDefault(DisplayData.item("partitionedTopics", hasPartitionedTopics), false)
        .addIfNotDefault(DisplayData.item("trustedColumnTypes", trustsColumnTypes), false)
        .addIfNotDefault(DisplayData.item("hashTablets", hashTablets), 0);
  }

  private WritePlan<YtChangeRecord> plan(PCollection<?> input) {
    RichPath directory = root;
    checkArgument(directory != null, "No directory is given: call to(\"//path/to/replica\")");
    WritePlanner planner =
        new WritePlanner(WritePlanner.withOption(this, next -> next.evolvesSchema(true)), input);
    checkArgument(
        planner.options().deliveryGuarantee() == DeliveryGuarantee.AT_LEAST_ONCE,
        "A mirror needs AT_LEAST_ONCE, under which an event that comes twice changes nothing");
    checkArgument(
        planner.settings().columnFilter.names().isEmpty(),
        "A mirror has no column filter; use Debezium's column.exclude.list");
    Target target = planner.target(new TableKind.Sorted(), /* definition= */ null);
    checkArgument(
        target.isOnCluster(directory), "%s is not on the connection's own cluster", directory);
    List<String> version = TopicPositions.COLUMNS.keySet().asList();
    ColumnRoles columns =
        new ColumnRoles(
            ColumnFilter.ALL, AggregateColumns.NONE, version, planner.settings().fieldRules());
    VersionSpec versions =
        new VersionSpec(
            version,
            new TopicPositions(),
            /* ties= */ null,
            directory.path() + TOMBSTONES,
            /* tombstonesAreNamed= */ false,
            /* retention= */ null);
    return new WritePlan<>(
        planner.spec(target, columns, versions),
        planner.settings(),
        new DebeziumReader(
            new MirrorOptions(
                directory.path(),
                generation,
                hasPartitionedTopics,
                trustsColumnTypes,
                placeholder,
                hashTablets,
                attributes)),
        new SchemaCheck(/* elements= */ null, YtWriteMode.OVERWRITE, columns));
  }

  private static Coder<YtChangeRecord> recordCoder(Pipeline pipeline) {
    try {
      return pipeline.getSchemaRegistry().getSchemaCoder(YtChangeRecord.class);
    } catch (NoSuchSchemaException e) {
      throw new AssertionError("The class declares its schema", e);
    }
  }

  /** What a write gives back. */
  public static final class Result extends YtResult<YtCommit> {
    private Result(PCollection<YtCommit> commits) {
      super("commits", commits);
    }

    /** Returns the commits in the windows of their records, for counting or {@code Wait.on}. */
    public PCollection<YtCommit> getCommits() {
      return reports();
    }
  }

  // Flink's savepoints hold this object, inside the coder of the commits.
  private static final class ToCommit extends SimpleFunction<Counts, YtCommit> {
    private static final long serialVersionUID = 1L;

    @Override
    public YtCommit apply(Counts counts) {
      return YtCommit.of(counts.table(), counts.written(), counts.rejected(), counts.stale());
    }
  }
}

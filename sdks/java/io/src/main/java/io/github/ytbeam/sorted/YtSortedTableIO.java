package io.github.ytbeam.sorted;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import io.github.ytbeam.DeliveryGuarantee;
import io.github.ytbeam.YtConnection;
import io.github.ytbeam.YtResult;
import io.github.ytbeam.YtTies;
import io.github.ytbeam.batch.StoredLetter;
import io.github.ytbeam.dynamic.WritePlanner;
import io.github.ytbeam.dynamic.WriteStages;
import io.github.ytbeam.dynamic.YtDynamicTableWrite;
import io.github.ytbeam.protocol.path.RichPath;
import io.github.ytbeam.sorted.model.YtCommit;
import io.github.ytbeam.sorted.model.YtMutation;
import io.github.ytbeam.sorted.model.YtTableSpec;
import io.github.ytbeam.sorted.model.YtWriteMode;
import java.util.Objects;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.SerializableFunction;
import org.apache.beam.sdk.transforms.display.DisplayData;
import org.apache.beam.sdk.transforms.errorhandling.BadRecord;
import org.apache.beam.sdk.util.SerializableUtils;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.joda.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Writes to and reads from YTsaurus sorted dynamic tables.
 *
 * <h2>Before you start</h2>
 *
 * <p>You need Java 17, Beam 2.70.0 or later, and a token that may read and write the table. The
 * launcher and the workers must reach the cluster's proxies. The table must be mounted, or be
 * described by {@link Write#withCreateIfNeeded}. For tests, {@code YtEmulator} in the artifact
 * {@code ytbeam-emulator} stands in for a cluster.
 *
 * <h2>Basics</h2>
 *
 * <pre>{@code
 * YtConnection yt = YtConnection.to("https://yt.example.com").withTokenFile("/run/secrets/yt");
 *
 * YtSortedTableIO.Write.Result written =
 *     orders.apply(YtSortedTableIO.<Order>write().withConnection(yt).to("//home/shop/orders"));
 *
 * next.apply(Wait.on(written.getCommits()));
 * }</pre>
 *
 * <p>An element is anything with a Beam schema, matched to columns by name. {@link
 * Write#withMutationFn} takes any other type. A value is converted by its column's type, exactly or
 * not at all: nothing is rounded, wrapped or truncated. Computed columns are never sent.
 *
 * <h2>Supported features</h2>
 *
 * <ul>
 *   <li>Bounded and unbounded input, under any windowing. A late element is written too.
 *   <li>Updates, overwrites and deletes: {@link Write#withWriteMode}, {@link Write#withDeleteIf}.
 *   <li>Changes that carry Beam's {@code ValueKind}, from Beam 2.75.0 on.
 *   <li>Plain, replicated and chaos tables, and a table per element.
 *   <li>HTTP and RPC proxies: {@link YtConnection#withTransport}.
 *   <li>Job-wide limits for backfills: {@link Write#withMaxRowsPerSecond}.
 *   <li>Metrics in the namespace {@code ytbeam}, display data and lineage.
 *   <li>Beam YAML and Python, through the schema transform {@code
 *       beam:schematransform:io.github.ytbeam:yt_sorted_table_write:v1}, and Beam SQL, through the
 *       artifact {@code ytbeam-sql}.
 * </ul>
 *
 * <h2>Authentication</h2>
 *
 * <p>A {@link YtConnection} says where the token is: in a file, in an environment variable or
 * behind a supplier. By default it is where the official clients look. Each worker reads it, so it
 * is in no job graph, display data or log.
 *
 * <h2>Writing</h2>
 *
 * <h3>Batches</h3>
 *
 * <p>Rows are grouped into batches that each lie in one tablet, and waiting batches share a
 * transaction. Changes to one key within a batch apply in order. Beam keeps no order across a
 * shuffle or a restart, so of two writes to one key, either may be the one that stays.
 *
 * <h3>Failures</h3>
 *
 * <p>Mistakes in the set-up fail before the job starts. A row that can never be written fails the
 * job, or goes to {@link Write#withErrorHandler}. Every other error is retried, by default for as
 * long as it takes, so a row may be written twice. That is harmless if a key always gets the same
 * value, or if the version is part of the key.
 *
 * <pre>{@code
 * try (var handler = pipeline.registerBadRecordErrorHandler(storeBadRows)) {
 *   rows.apply(YtSortedTableIO.<Row>write().to("//home/shop/orders").withErrorHandler(handler));
 * }
 * }</pre>
 *
 * <p>On Flink, every connector turns on {@code --finishBundleBeforeCheckpointing} for the whole
 * job.
 *
 * <h3>Change streams</h3>
 *
 * <p>With {@link Write#withVersionColumn} the table ends as if its changes had come in order and
 * once: overwrites, partial updates, deletes, changes of key and truncations. The write creates a
 * table of tombstones, which {@link Write#withTombstoneTable} names.
 *
 * <pre>{@code
 * changes.apply(
 *     YtSortedTableIO.<Row>write()
 *         .to("//home/shop/users")
 *         .withVersionColumn("kafka_offset")
 *         .withDeleteIf(change -> change.getBoolean("deleted"))
 *         .withColumnFilter("id", "kafka_offset", "name"));
 * }</pre>
 *
 * <h3>Counters</h3>
 *
 * <p>With {@link DeliveryGuarantee#EXACTLY_ONCE} every element takes effect once, so elements can
 * be deltas for {@link Write#withAggregateColumns}. The write creates a ledger, which {@link
 * Write#withLedgerTable} names. A stream needs checkpoints on Flink, or Runner v2 on Dataflow
 * before Beam 2.73.0, and must be restored from its latest state. Bounded input must be the same
 * when it is read again. While a run is unfinished, a new launch of its step is refused unless it
 * has {@link Write#withRunId}.
 *
 * <pre>{@code
 * views.apply(
 *     YtSortedTableIO.<PageView>write()
 *         .to("//home/shop/page_views")
 *         .withDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE)
 *         .withAggregateColumns("views"));
 * }</pre>
 *
 * <h2>Reading</h2>
 *
 * <p>{@link #read} scans a snapshot, {@link #lookup} enriches elements by key, and {@link
 * #serviceLog} passes over a table again and again. Each asks the cluster for the table's schema
 * while the pipeline is built, and gives rows that {@link #write} stores unchanged.
 *
 * <pre>{@code
 * PCollection<Row> orders = pipeline.apply(YtSortedTableIO.read().from("//home/shop/orders"));
 *
 * PCollection<KV<Row, Row>> withCustomers =
 *     orders.apply(
 *         YtSortedTableIO.<Row>lookup().from("//home/shop/customers").withKeyFields("customer"));
 * }</pre>
 *
 * <p>{@link #diff} compares a table with a collection, such as the source of a replica, and gives
 * differences that {@link #write} can repair.
 *
 * <h2>Tested scale</h2>
 *
 * <p>Up to 5,000,000 rows a run, and up to 256 tablets, in a heap of 512 MB. That was on Flink, on
 * one machine, against the emulator.
 *
 * <h2>Limitations</h2>
 *
 * <ul>
 *   <li>It has not been run against a real cluster. For Dataflow, only the job's translation has
 *       been tested.
 *   <li>Columns of the {@code tz_*} types are neither written nor read.
 *   <li>A write is atomic batch by batch, not as a whole.
 *   <li>From YAML and Python, {@code EXACTLY_ONCE} takes only bounded input.
 * </ul>
 *
 * <h2>Reporting an issue</h2>
 *
 * <p>Report it to the ytbeam project, not to Beam. Give the versions of both, the runner, the
 * table's schema, the transform's display data, and the log lines from {@code io.github.ytbeam},
 * which hold no token and no row values.
 */
public final class YtSortedTableIO {
  private YtSortedTableIO() {}

  /**
   * Returns a scan that needs at least {@link YtSortedRead#from}. It gives each row once, as of one
   * timestamp, and must end within the table's {@code min_data_ttl} of that.
   */
  public static YtSortedRead read() {
    return new YtSortedRead();
  }

  /**
   * Returns a lookup that needs at least {@link YtSortedLookup#from}. It pairs each element with
   * the latest row of its key, or with null if there is none, in the element's window and with its
   * timestamp. An outage is retried, and never taken for an absence.
   */
  public static <T> YtSortedLookup<T> lookup() {
    return new YtSortedLookup<>();
  }

  /**
   * Returns a service log that needs at least {@link YtServiceLog#from}. It emits each key once in
   * every cycle, with its row as it then is, timestamped with the worker's clock. The first key
   * column must be an evenly spread {@code uint64}, such as a hash.
   */
  public static YtServiceLog serviceLog() {
    return new YtServiceLog();
  }

  /**
   * Returns a comparison of a bounded collection with a table, which needs at least {@link
   * YtSortedDiff#against}. It gives the missing, extra and different rows, and compares each column
   * for which the elements have a field, in the form in which {@link #write} would store it.
   */
  public static <T> YtSortedDiff<T> diff() {
    return new YtSortedDiff<>();
  }

  /** Returns a write that needs at least {@link Write#to}. */
  public static <T> Write<T> write() {
    return new Write<>();
  }

  /**
   * Returns a write for an error handler, which needs at least {@link Write#to}. It keeps each bad
   * record as a row of a table that it creates, for {@link Write#replaying}.
   */
  public static Write<BadRecord> writeDeadLetters() {
    return new Write<BadRecord>()
        .withMutationFn(StoredLetter::toMutation)
        .withCreateIfNeeded(YtTableSpec.ofSchema(StoredLetter.SCHEMA));
  }

  /** The transform of {@link #write}. */
  public static final class Write<T> extends YtDynamicTableWrite<T, Write.Result, Write<T>> {
    @Nullable SerializableFunction<T, String> tableFn;
    @Nullable YtTableSpec tableSpec;
    @Nullable SerializableFunction<T, YtTableSpec> tableSpecFn;
    ImmutableList<String> versionColumns = ImmutableList.of();
    @Nullable YtTies ties;
    @Nullable RichPath tombstoneTable;
    @Nullable Duration tombstoneRetention;
    @Nullable YtWriteMode writeMode;
    @Nullable SerializableFunction<T, YtMutation> mutationFn;
    @Nullable SerializableFunction<T, Boolean> deleteIf;
    @Nullable ImmutableSet<String> aggregateColumns;
    boolean skipNulls;

    private Write() {}

    /** Names the table, as {@code //path}, {@code <cluster=name>//path} or {@code name://path}. */
    public Write<T> to(String table) {
      return WritePlanner.withOption(this, next -> next.table(RichPath.parse(table)))
          .with(copy -> copy.tableFn = null);
    }

    /**
     * Names a table for each element, on the connection's own cluster. An invalid path makes a bad
     * row, and a missing table is waited for. The ledger and tombstone tables must then be named.
     */
    public Write<T> to(SerializableFunction<T, String> tableFn) {
      SerializableUtils.ensureSerializable(requireNonNull(tableFn, "tableFn"));
      return WritePlanner.withOption(this, next -> next.table(null))
          .with(copy -> copy.tableFn = tableFn);
    }

    /** Creates and mounts a table that is missing. One that exists is left as it is. */
    public Write<T> withCreateIfNeeded(YtTableSpec table) {
      return with(
          copy -> {
            copy.tableSpec = requireNonNull(table, "table");
            copy.tableSpecFn = null;
          });
    }

    /**
     * Like {@link #withCreateIfNeeded(YtTableSpec)}, with a spec for each element's table under
     * {@link #to(SerializableFunction)}. The function is called for every element, and cannot use
     * {@link YtTableSpec#like}. An element whose spec has another key than its table is a bad row.
     */
    public Write<T> withCreateIfNeeded(SerializableFunction<T, YtTableSpec> tableSpecFn) {
      SerializableUtils.ensureSerializable(requireNonNull(tableSpecFn, "tableSpecFn"));
      return with(
          copy -> {
            copy.tableSpec = null;
            copy.tableSpecFn = tableSpecFn;
          });
    }

    /**
     * Alters a table so that it holds the columns of {@code withCreateIfNeeded}: adds those that it
     * lacks, widens numbers and text, and makes a column optional if the spec's is. The table is
     * unmounted for a moment. A value that needs any other change is a bad row, whose message names
     * the change.
     */
    public Write<T> withSchemaEvolution() {
      return WritePlanner.withOption(this, next -> next.evolvesSchema(true));
    }

    /**
     * Makes an element whose table is missing a bad row. By default the write waits for the table.
     */
    public Write<T> withMissingTablesRejected() {
      return WritePlanner.withOption(this, next -> next.rejectsMissingTables(true));
    }

    /**
     * Orders each key's changes by this column, so that they may come in any order, and again. Each
     * column ends with the value of the newest change that has it, and nothing from before a delete
     * comes back. Of two different changes with one key and version, the second is a bad row unless
     * {@link #withTies} gives a rule.
     */
    public Write<T> withVersionColumn(String column) {
      return withVersionColumns(requireNonNull(column, "column"));
    }

    /**
     * Like {@link #withVersionColumn}, for a version of several columns. The first that differs
     * decides.
     */
    public Write<T> withVersionColumns(String... columns) {
      checkArgument(
          columns.length > 0 && ImmutableSet.copyOf(columns).size() == columns.length,
          "A version needs at least one column, and none twice");
      return with(copy -> copy.versionColumns = ImmutableList.copyOf(columns));
    }

    /** Sets the rule for two different changes of one key that have the same version. */
    public Write<T> withTies(YtTies rule) {
      return with(copy -> copy.ties = requireNonNull(rule, "rule"));
    }

    /**
     * Names the table that remembers versioned deletes, on the same cluster. The written table
     * records its first tombstone table, and a write that names another fails. The default is the
     * recorded one, or else the table's path plus {@code .tombstones}, created if it is missing.
     */
    public Write<T> withTombstoneTable(String table) {
      return with(copy -> copy.tombstoneTable = RichPath.parse(table));
    }

    /**
     * Sets how long a delete keeps older writes from bringing its row back, in a tombstone table
     * that the write creates. The default is for ever.
     */
    public Write<T> withTombstoneRetention(Duration retention) {
      checkPositive("tombstoneRetention", retention);
      return with(copy -> copy.tombstoneRetention = retention);
    }

    /** Sets what each element does to its row: by default update, or with versions overwrite. */
    public Write<T> withWriteMode(YtWriteMode mode) {
      return with(copy -> copy.writeMode = requireNonNull(mode, "writeMode"));
    }

    /**
     * Leaves a column alone if its field is null, where an update would clear it. An element whose
     * fields outside the key are all null is skipped.
     */
    public Write<T> withSkipNulls() {
      return with(copy -> copy.skipNulls = true);
    }

    /**
     * Makes a mutation of each element, which then needs no schema. Writes and deletes may be
     * mixed. An element for which the function throws or returns null is a bad row, so the function
     * should not call other services.
     */
    public Write<T> withMutationFn(SerializableFunction<T, YtMutation> mutationFn) {
      SerializableUtils.ensureSerializable(requireNonNull(mutationFn, "mutationFn"));
      return with(copy -> copy.mutationFn = mutationFn);
    }

    /**
     * Deletes the rows of the elements that pass a test, and writes the others. Unlike with {@link
     * #withMutationFn}, the elements' schema is checked at launch. An element for which the test
     * throws is a bad row.
     */
    public Write<T> withDeleteIf(SerializableFunction<T, Boolean> isDelete) {
      SerializableUtils.ensureSerializable(requireNonNull(isDelete, "isDelete"));
      return with(copy -> copy.deleteIf = isDelete);
    }

    /**
     * Folds these columns' values into the stored ones, by each column's {@code aggregate}. An
     * aggregating column that is not listed is replaced. Needs {@link
     * DeliveryGuarantee#EXACTLY_ONCE}, unless the list is empty. Under that guarantee, a write that
     * can set an aggregating column must call this.
     */
    public Write<T> withAggregateColumns(String... columns) {
      return with(copy -> copy.aggregateColumns = ImmutableSet.copyOf(columns));
    }

    /**
     * Returns a transform that writes this write's dead letters again, from the rows of a table
     * that {@link YtSortedTableIO#writeDeadLetters} has filled.
     *
     * @param elementCoder the coder that the write's input had
     */
    public PTransform<PCollection<Row>, Result> replaying(Coder<T> elementCoder) {
      return PTransform.compose(
          "Replay",
          (PCollection<Row> letters) -> {
            // The write's options are resolved as for its own input, which is never read.
            PCollection<T> original =
                PCollection.createPrimitiveOutputInternal(
                    letters.getPipeline(),
                    letters.getWindowingStrategy(),
                    letters.isBounded(),
                    elementCoder);
            return new Result(
                WriteStages.apply(
                    letters,
                    new WriteResolver<>(this, original).plan().replaying(elementCoder, letters),
                    new WriteResolver.ToCommit()));
          });
    }

    @Override
    public Result expand(PCollection<T> input) {
      return new Result(
          WriteStages.apply(
              input, new WriteResolver<>(this, input).plan(), new WriteResolver.ToCommit()));
    }

    @Override
    public void populateDisplayData(DisplayData.Builder builder) {
      super.populateDisplayData(builder);
      builder
          .add(
              mutationFn == null
                  ? DisplayData.item("writeMode", effectiveMode().name())
                  : DisplayData.item("mutationFn", mutationFn.getClass()))
          .addIfNotNull(
              DisplayData.item(
                  "aggregateColumns",
                  aggregateColumns == null ? null : String.join(", ", aggregateColumns)))
          .addIfNotNull(DisplayData.item("tableFn", tableFn == null ? null : tableFn.getClass()))
          .addIfNotDefault(DisplayData.item("skipNulls", skipNulls), false)
          .addIfNotDefault(DisplayData.item("deleteIf", deleteIf != null), false)
          .addIfNotDefault(
              DisplayData.item("createIfNeeded", tableSpec != null || tableSpecFn != null), false)
          .addIfNotDefault(DisplayData.item("versionColumn", String.join(", ", versionColumns)), "")
          .addIfNotNull(DisplayData.item("tombstoneTable", Objects.toString(tombstoneTable, null)))
          .addIfNotNull(DisplayData.item("ties", Objects.toString(ties, null)))
          .addIfNotNull(DisplayData.item("tombstoneRetention", tombstoneRetention));
    }

    YtWriteMode effectiveMode() {
      return requireNonNullElse(
          writeMode, versionColumns.isEmpty() ? YtWriteMode.UPDATE : YtWriteMode.OVERWRITE);
    }

    /** What a write gives back. */
    public static final class Result extends YtResult<YtCommit> {
      private Result(PCollection<YtCommit> commits) {
        super("commits", commits);
      }

      /**
       * Returns a report for each settled group of elements, for {@code Wait.on} or for counting.
       *
       * <p>Reports are in their elements' windows, timestamped at the window's end, and every
       * window with input has one. The watermark passes a window only when its on-time elements are
       * settled. Under merging windows, such as sessions, reports are in the global window.
       */
      public PCollection<YtCommit> getCommits() {
        return reports();
      }
    }
  }
}

package io.github.ytbeam.dynamic;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import io.github.ytbeam.DeliveryGuarantee;
import io.github.ytbeam.YtWriteTransform;
import io.github.ytbeam.dynamic.write.WriteOptions;
import io.github.ytbeam.launch.RunIdentity;
import io.github.ytbeam.protocol.path.RichPath;
import io.github.ytbeam.rate.RateLimits;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.apache.beam.sdk.options.ValueProvider;
import org.apache.beam.sdk.transforms.display.DisplayData;
import org.apache.beam.sdk.values.POutput;
import org.joda.time.Duration;

/** The options that the sinks for sorted tables and for queues have in common. */
public abstract class YtDynamicTableWrite<
        T, ResultT extends POutput, SelfT extends YtDynamicTableWrite<T, ResultT, SelfT>>
    extends YtWriteTransform<T, ResultT, SelfT> {
  private static final int MOST_ROWS_PER_BATCH = 2000;
  private static final long MOST_BYTES_PER_BATCH = 10L << 20;
  // Even with a tombstone for each row, 20 batches stay below the server's limit of 100,000 rows in
  // a transaction.
  private static final int MOST_BATCHES_PER_TRANSACTION = 20;

  WriteOptions options = WriteOptions.DEFAULTS;

  protected YtDynamicTableWrite() {}

  /** Sets whether a replicated table must have a synchronous replica. The default is true. */
  public SelfT withRequireSyncReplica(boolean required) {
    return withOption(next -> next.requireSyncReplica(required));
  }

  /**
   * Limits a batch to 1 to 2000 elements, counted before merging. The default is {@value
   * WriteOptions#DEFAULT_ROWS_PER_BATCH}. With a limit set, a batch is a transaction of its own,
   * unless {@link #withMaxBatchesPerTransaction} says otherwise.
   */
  public SelfT withMaxRowsPerBatch(int rows) {
    checkRange("maxRowsPerBatch", rows, MOST_ROWS_PER_BATCH);
    return withOption(next -> next.maxRowsPerBatch(rows).hasBatchLimit(true));
  }

  /**
   * Limits a batch to between 1 byte and 10 MiB of encoded rows. The default is {@value
   * WriteOptions#DEFAULT_MIB_PER_BATCH} MiB. A larger row travels alone. Like {@link
   * #withMaxRowsPerBatch}, this stops batches from sharing a transaction by default.
   */
  public SelfT withMaxBytesPerBatch(long bytes) {
    checkRange("maxBytesPerBatch", bytes, MOST_BYTES_PER_BATCH);
    return withOption(next -> next.maxBytesPerBatch(bytes).hasBatchLimit(true));
  }

  /**
   * Lets up to 20 batches that are waiting for the same shard share a transaction, within {@link
   * #withMaxBytesPerBatch}. That raises the rate where commits are slow. The default is {@value
   * WriteOptions#DEFAULT_BATCHES_PER_TRANSACTION}, or 1 if the write has a batch limit, a rate
   * limit or {@link DeliveryGuarantee#NONE}.
   */
  public SelfT withMaxBatchesPerTransaction(int batches) {
    checkRange("maxBatchesPerTransaction", batches, MOST_BATCHES_PER_TRANSACTION);
    return withOption(next -> next.maxBatchesPerTransaction(batches));
  }

  /** Limits the whole job's rate, in elements a second. Each worker takes a part of the limit. */
  public SelfT withMaxRowsPerSecond(long rows) {
    checkArgument(rows > 0, "maxRowsPerSecond must be above zero, but is %s", rows);
    return withOption(next -> next.rateLimits(new RateLimits(rows, options.rateLimits().bytes())));
  }

  /** Like {@link #withMaxRowsPerSecond}, in bytes of encoded rows. */
  public SelfT withMaxBytesPerSecond(long bytes) {
    checkArgument(bytes > 0, "maxBytesPerSecond must be above zero, but is %s", bytes);
    return withOption(next -> next.rateLimits(new RateLimits(options.rateLimits().rows(), bytes)));
  }

  /**
   * Sets the longest that a partial batch waits for more rows. The default is {@value
   * WriteOptions#DEFAULT_BUFFERING_SECONDS} second.
   */
  public SelfT withMaxBufferingDuration(Duration duration) {
    checkPositive("maxBufferingDuration", duration);
    return withOption(next -> next.maxBufferingDuration(duration));
  }

  /**
   * Sets how often a worker rereads the table's tablets and schema. The default is {@value
   * WriteOptions#DEFAULT_REFRESH_MINUTES} minute. It also does so when a commit finds that a tablet
   * has moved.
   */
  public SelfT withTabletRefreshPeriod(Duration period) {
    checkPositive("tabletRefreshPeriod", period);
    return withOption(next -> next.tabletRefreshPeriod(period));
  }

  /** Sets what holds under failures. The default is {@link DeliveryGuarantee#AT_LEAST_ONCE}. */
  public SelfT withDeliveryGuarantee(DeliveryGuarantee guarantee) {
    return withOption(next -> next.deliveryGuarantee(guarantee));
  }

  /**
   * Names the table in which an exactly-once write keeps its markers, on the same cluster. The
   * default is the table's path plus {@code .ledger}. A new run creates it if it is missing, and
   * any number of writes can share it.
   */
  public SelfT withLedgerTable(String table) {
    return withOption(next -> next.ledgerTable(RichPath.parse(table)));
  }

  /**
   * Sets how long the ledger keeps its rows. The default is {@value
   * WriteOptions#DEFAULT_RETENTION_DAYS} days. A job that is stopped for about this long cannot be
   * restored, and a bounded run must end within it.
   */
  public SelfT withLedgerRetention(Duration retention) {
    checkArgument(
        !retention.isShorterThan(Duration.standardSeconds(1)),
        "ledgerRetention must be at least 1 second, but is %s",
        retention);
    return withOption(next -> next.ledgerRetention(retention));
  }

  /**
   * Names the run of an exactly-once write. By default each launch is a new run, and is refused
   * while an earlier one of the same step and table is unfinished. A bounded run that failed,
   * started again with the same id and input, writes only what is missing. A job that is restored
   * from a checkpoint keeps its run, whatever is given here.
   */
  public SelfT withRunId(String runId) {
    RunIdentity.checkId(runId);
    return withRunId(ValueProvider.StaticValueProvider.of(runId));
  }

  /** Like {@link #withRunId(String)}, for a template, each of whose jobs needs its own id. */
  public SelfT withRunId(ValueProvider<String> runId) {
    return withOption(next -> next.runId(requireNonNull(runId, "runId")));
  }

  @Override
  public void populateDisplayData(DisplayData.Builder builder) {
    super.populateDisplayData(builder);
    builder
        .addIfNotNull(DisplayData.item("table", Objects.toString(options.table(), null)))
        .add(DisplayData.item("deliveryGuarantee", options.deliveryGuarantee().name()))
        .addIfNotNull(
            DisplayData.item("ledgerTable", Objects.toString(options.ledgerTable(), null)))
        .add(DisplayData.item("ledgerRetention", options.effectiveLedgerRetention()))
        .addIfNotNull(DisplayData.item("runId", options.runId()))
        .add(DisplayData.item("maxRowsPerBatch", options.maxRowsPerBatch()))
        .add(DisplayData.item("maxBytesPerBatch", options.maxBytesPerBatch()))
        .add(DisplayData.item("maxBatchesPerTransaction", options.batchesPerTransaction()))
        .add(DisplayData.item("maxBufferingDuration", options.maxBufferingDuration()))
        .add(DisplayData.item("tabletRefreshPeriod", options.tabletRefreshPeriod()))
        .add(DisplayData.item("requireSyncReplica", options.requireSyncReplica()))
        .addIfNotDefault(DisplayData.item("schemaEvolution", options.evolvesSchema()), false)
        .addIfNotDefault(
            DisplayData.item("missingTablesRejected", options.rejectsMissingTables()), false)
        .addIfNotDefault(DisplayData.item("maxRowsPerSecond", options.rateLimits().rows()), 0L)
        .addIfNotDefault(DisplayData.item("maxBytesPerSecond", options.rateLimits().bytes()), 0L);
  }

  final SelfT withOption(UnaryOperator<WriteOptions.Builder> change) {
    return with(copy -> copy.options = change.apply(options.toBuilder()).build());
  }
}

package io.github.ytbeam.dynamic.write;

import static java.util.Objects.requireNonNullElse;

import com.google.auto.value.AutoBuilder;
import io.github.ytbeam.DeliveryGuarantee;
import io.github.ytbeam.protocol.path.RichPath;
import io.github.ytbeam.rate.RateLimits;
import java.io.Serializable;
import org.apache.beam.sdk.annotations.Internal;
import org.apache.beam.sdk.options.ValueProvider;
import org.joda.time.Duration;
import org.jspecify.annotations.Nullable;

/** The options of a sorted table's or queue's sink, with defaults. Every stage can read them. */
@Internal
public record WriteOptions(
    @Nullable RichPath table,
    boolean requireSyncReplica,
    int maxRowsPerBatch,
    long maxBytesPerBatch,
    boolean hasBatchLimit,
    @Nullable Integer maxBatchesPerTransaction,
    RateLimits rateLimits,
    Duration maxBufferingDuration,
    Duration tabletRefreshPeriod,
    DeliveryGuarantee deliveryGuarantee,
    @Nullable RichPath ledgerTable,
    @Nullable Duration ledgerRetention,
    @Nullable ValueProvider<String> runId,
    boolean evolvesSchema,
    boolean rejectsMissingTables)
    implements Serializable {
  public static final int DEFAULT_ROWS_PER_BATCH = 1000;
  public static final int DEFAULT_MIB_PER_BATCH = 5;
  public static final int DEFAULT_BATCHES_PER_TRANSACTION = 20;
  public static final int DEFAULT_BUFFERING_SECONDS = 1;
  public static final int DEFAULT_REFRESH_MINUTES = 1;
  public static final int DEFAULT_RETENTION_DAYS = 7;

  public static final WriteOptions DEFAULTS =
      new AutoBuilder_WriteOptions_Builder()
          .maxRowsPerBatch(DEFAULT_ROWS_PER_BATCH)
          .maxBytesPerBatch(DEFAULT_MIB_PER_BATCH << 20)
          .hasBatchLimit(false)
          .maxBufferingDuration(Duration.standardSeconds(DEFAULT_BUFFERING_SECONDS))
          .tabletRefreshPeriod(Duration.standardMinutes(DEFAULT_REFRESH_MINUTES))
          .deliveryGuarantee(DeliveryGuarantee.AT_LEAST_ONCE)
          .requireSyncReplica(true)
          .evolvesSchema(false)
          .rejectsMissingTables(false)
          .rateLimits(RateLimits.NONE)
          .build();

  /**
   * Returns how many batches may share a transaction. By default they do not where that would
   * defeat another option: a batch limit, a rate limit, or one attempt that loses all its rows for
   * a bad one.
   */
  public int batchesPerTransaction() {
    boolean joins =
        !hasBatchLimit
            && rateLimits.equals(RateLimits.NONE)
            && deliveryGuarantee != DeliveryGuarantee.NONE;
    return requireNonNullElse(
        maxBatchesPerTransaction, joins ? DEFAULT_BATCHES_PER_TRANSACTION : 1);
  }

  public Duration effectiveLedgerRetention() {
    return requireNonNullElse(ledgerRetention(), Duration.standardDays(DEFAULT_RETENTION_DAYS));
  }

  public Builder toBuilder() {
    return new AutoBuilder_WriteOptions_Builder(this);
  }

  @AutoBuilder
  public interface Builder {
    Builder table(@Nullable RichPath value);

    Builder requireSyncReplica(boolean value);

    Builder maxRowsPerBatch(int value);

    Builder maxBytesPerBatch(long value);

    Builder hasBatchLimit(boolean value);

    Builder maxBatchesPerTransaction(@Nullable Integer value);

    Builder rateLimits(RateLimits value);

    Builder maxBufferingDuration(Duration value);

    Builder tabletRefreshPeriod(Duration value);

    Builder deliveryGuarantee(DeliveryGuarantee value);

    Builder ledgerTable(@Nullable RichPath value);

    Builder ledgerRetention(@Nullable Duration value);

    Builder runId(@Nullable ValueProvider<String> value);

    Builder evolvesSchema(boolean value);

    Builder rejectsMissingTables(boolean value);

    WriteOptions build();
  }
}

package io.github.ytbeam.portable;

import static io.github.ytbeam.portable.Option.choice;
import static io.github.ytbeam.portable.Option.count;
import static io.github.ytbeam.portable.Option.duration;
import static io.github.ytbeam.portable.Option.entries;
import static io.github.ytbeam.portable.Option.flag;
import static io.github.ytbeam.portable.Option.number;
import static io.github.ytbeam.portable.Option.optIn;
import static io.github.ytbeam.portable.Option.text;
import static io.github.ytbeam.portable.Option.texts;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import io.github.ytbeam.DeliveryGuarantee;
import io.github.ytbeam.YtReadTransform;
import io.github.ytbeam.YtTransform;
import io.github.ytbeam.YtWriteTransform;
import io.github.ytbeam.dynamic.YtDynamicTableWrite;
import java.time.temporal.ChronoUnit;
import java.util.EnumSet;
import java.util.List;
import org.apache.beam.sdk.values.Row;

/** The options of the base transforms. The list for a class includes its superclasses' options. */
final class SharedOptions {
  private static final ImmutableSet<ChronoUnit> UNITS =
      Sets.immutableEnumSet(EnumSet.range(ChronoUnit.NANOS, ChronoUnit.DAYS));

  private SharedOptions() {}

  /**
   * Returns a read's own options and the shared ones. A read has no {@code validation} option,
   * since only the cluster knows its schema.
   */
  static <T extends YtReadTransform<?, ?, T>> List<Option<T>> ofRead(List<Option<T>> own) {
    return Option.concat(
        own,
        retries(),
        List.of(
            texts("columns", "The columns to read, by default all.", T::withColumns),
            texts(
                "text_columns",
                "Columns to read as text: UTF-8 for a string, and YSON for a value with parts.",
                T::withTextColumns),
            optIn(
                "sql_types",
                "Gives only types on which Beam SQL computes exactly.",
                T::withSqlTypes)));
  }

  static <T extends YtWriteTransform<Row, ?, T>> List<Option<T>> ofSink(List<Option<T>> own) {
    return Option.concat(
        ofRetryingSink(ofFields(own)),
        List.of(
            texts("column_filter", "The fields to write, by default all.", T::withColumnFilter),
            optIn(
                "ignore_unknown_fields",
                "Leaves out the fields that have no column or member.",
                T::withIgnoreUnknownFields),
            optIn("truncate_times", "Cuts a time to its column's unit.", T::withTruncateTimes)));
  }

  /** Adds the options of a sink whose elements are not matched to columns by their fields. */
  static <T extends YtWriteTransform<?, ?, T>> List<Option<T>> ofRetryingSink(List<Option<T>> own) {
    return Option.concat(
        own,
        retries(),
        List.of(
            flag(
                "validation",
                "Whether the cluster is checked at launch, by default {default}.",
                (write, on) -> on ? write : write.withoutValidation())));
  }

  static <T extends YtDynamicTableWrite<Row, ?, T>> List<Option<T>> ofDynamicSink(
      List<Option<T>> own) {
    return Option.concat(
        ofSink(own),
        List.of(
            choice(
                "delivery_guarantee",
                "What holds through failures, by default {default}.",
                DeliveryGuarantee.class,
                T::withDeliveryGuarantee),
            text(
                "ledger_table",
                "Where EXACTLY_ONCE records its commits, by default the table's path plus .ledger.",
                T::withLedgerTable),
            duration(
                "ledger_retention",
                "How long the ledger keeps a record, by default {default}.",
                T::withLedgerRetention),
            text(
                "run_id",
                "The id of an EXACTLY_ONCE run, to finish it after a failure.",
                T::withRunId),
            flag(
                "require_sync_replica",
                "Whether a replicated table needs a synchronous replica, by default {default}.",
                T::withRequireSyncReplica),
            count(
                "max_rows_per_batch",
                "The most rows in a batch, from 1 to 2000, by default {default}.",
                T::withMaxRowsPerBatch),
            number(
                "max_bytes_per_batch",
                "The most bytes in a batch, up to 10 MiB, by default {default}.",
                T::withMaxBytesPerBatch),
            count(
                "max_batches_per_transaction",
                "How many waiting batches may be joined, from 1 to 20, by default {default}. A"
                    + " batch limit, a rate limit or the guarantee NONE makes the default 1.",
                T::withMaxBatchesPerTransaction),
            duration(
                "max_buffering_duration",
                "How long a stream's rows wait for their batch, by default {default}.",
                T::withMaxBufferingDuration),
            number("max_rows_per_second", "A limit for the whole job.", T::withMaxRowsPerSecond),
            number("max_bytes_per_second", "A limit for the whole job.", T::withMaxBytesPerSecond),
            duration(
                "tablet_refresh_period",
                "How often tablets and schema are reread, by default {default}.",
                T::withTabletRefreshPeriod)));
  }

  /** Adds the options of a transform that fits the user's fields to columns. */
  static <T extends YtTransform<?, ?, T>> List<Option<T>> ofFields(List<Option<T>> own) {
    return Option.concat(
        own,
        List.of(
            optIn(
                "snake_case_columns",
                "Lets a field such as userId stand for the column user_id.",
                T::withSnakeCaseColumns),
            entries(
                "time_units",
                "For each field, the unit in which an integer counts time, such as SECONDS, MILLIS"
                    + " or MICROS.",
                (transform, entry) ->
                    transform.withTimeUnit(
                        entry.getKey(), Option.parseChoice(UNITS, entry.getValue())))));
  }

  private static <T extends YtTransform<?, ?, T>> List<Option<T>> retries() {
    return List.of(
        duration(
            "backoff_duration",
            "The delay before the first retry, by default {default}.",
            T::withBackoffDuration),
        duration(
            "max_retry_duration",
            "How long a request may fail before its bundle does. Without it a stream retries for"
                + " ever, and a batch job gives up after 10 minutes on a read or a lasting error.",
            T::withMaxRetryDuration));
  }
}

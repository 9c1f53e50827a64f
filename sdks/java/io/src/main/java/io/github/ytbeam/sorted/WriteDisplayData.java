package io.github.ytbeam.sorted;

import io.github.ytbeam.YtConnection;
import io.github.ytbeam.sorted.model.YtMutation;
import java.util.Objects;
import org.apache.beam.sdk.transforms.SerializableFunction;
import org.apache.beam.sdk.transforms.display.DisplayData;

/** Shows a write's options to an operator. */
final class WriteDisplayData {
  private WriteDisplayData() {}

  static <T> void populate(YtSortedTableIO.Write<T> write, DisplayData.Builder builder) {
    SerializableFunction<T, YtMutation> mutationFn = write.mutationFn();
    builder
        .addIfNotNull(DisplayData.item("table", Objects.toString(write.table(), null)))
        .add(
            mutationFn == null
                ? DisplayData.item("writeMode", write.effectiveMode().name())
                : DisplayData.item("mutationFn", mutationFn.getClass()))
        .addIfNotDefault(
            DisplayData.item("columnFilter", String.join(", ", write.columnFilter().names())), "")
        .add(DisplayData.item("deliveryGuarantee", write.deliveryGuarantee().name()))
        .addIfNotDefault(
            DisplayData.item(
                "aggregateColumns", String.join(", ", write.aggregateColumns().names())),
            "")
        .addIfNotNull(DisplayData.item("ledgerTable", Objects.toString(write.ledgerTable(), null)))
        .addIfNotNull(DisplayData.item("ledgerRetention", write.ledgerRetention()))
        .addIfNotNull(DisplayData.item("runId", write.runId()))
        .add(DisplayData.item("maxRowsPerBatch", write.maxRowsPerBatch()))
        .add(DisplayData.item("maxBytesPerBatch", write.maxBytesPerBatch()))
        .addIfNotDefault(
            DisplayData.item("maxBatchesPerTransaction", write.maxBatchesPerTransaction()), 1)
        .add(DisplayData.item("maxBufferingDuration", write.maxBufferingDuration()))
        .add(DisplayData.item("tabletRefreshPeriod", write.tabletRefreshPeriod()))
        .add(DisplayData.item("backoffDuration", write.backoffDuration()))
        .addIfNotNull(DisplayData.item("maxRetryDuration", write.maxRetryDuration()))
        .add(DisplayData.item("errorHandler", write.errorHandler() != null))
        .add(DisplayData.item("validation", write.validation()));
    SerializableFunction<T, String> tableFn = write.tableFn();
    builder
        .addIfNotNull(DisplayData.item("tableFn", tableFn == null ? null : tableFn.getClass()))
        .addIfNotDefault(DisplayData.item("deleteIf", write.deleteIf() != null), false)
        .addIfNotDefault(DisplayData.item("createIfNeeded", write.tableSpec() != null), false)
        .addIfNotDefault(DisplayData.item("requireSyncReplica", write.requireSyncReplica()), true)
        .addIfNotDefault(DisplayData.item("maxRowsPerSecond", write.rateLimits().rows()), 0L)
        .addIfNotDefault(DisplayData.item("maxBytesPerSecond", write.rateLimits().bytes()), 0L)
        .addIfNotNull(DisplayData.item("versionColumn", write.versionColumn()))
        .addIfNotNull(
            DisplayData.item("tombstoneTable", Objects.toString(write.tombstoneTable(), null)))
        .addIfNotNull(DisplayData.item("tombstoneRetention", write.tombstoneRetention()));
    YtConnection connection = write.connection();
    if (connection != null) {
      builder.delegate(connection);
    }
  }
}

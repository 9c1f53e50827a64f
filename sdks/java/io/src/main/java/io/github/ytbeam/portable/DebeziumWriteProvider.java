package io.github.ytbeam.portable;

import com.google.auto.service.AutoService;
import io.github.ytbeam.batch.GlobalWindowing;
import io.github.ytbeam.changes.YtChangeRecord;
import io.github.ytbeam.changes.YtChangesIO;
import io.github.ytbeam.changes.YtDebeziumWrite;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.annotations.Internal;
import org.apache.beam.sdk.schemas.transforms.SchemaTransformProvider;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionRowTuple;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TypeDescriptor;

/**
 * Offers the mirror to other SDKs. Its input has the fields that Beam's Kafka source gives with its
 * metadata.
 */
@AutoService(SchemaTransformProvider.class)
@Internal
public final class DebeziumWriteProvider extends Provider<YtDebeziumWrite> {
  private static final String ROOT = "root";

  private static final List<Option<YtDebeziumWrite>> OPTIONS =
      SharedOptions.<YtDebeziumWrite>ofRetryingSink(
          List.of(
              Option.text(
                  ROOT,
                  "The replica's directory, which gets root/schema/table for each source table.",
                  YtDebeziumWrite::to),
              Option.number(
                  "generation",
                  "Orders events before their offsets do, by default {default}. Raise it when"
                      + " offsets begin again.",
                  YtDebeziumWrite::withGeneration),
              Option.optIn(
                  "partitioned_topics",
                  "Allows topics of several partitions, in which a truncation is a bad row.",
                  YtDebeziumWrite::withPartitionedTopics),
              Option.optIn(
                  "trusted_column_types",
                  "Decodes the decimals, times and bytes of events without schemas by their"
                      + " columns' types.",
                  YtDebeziumWrite::withTrustedColumnTypes),
              Option.text(
                  "unavailable_value_placeholder",
                  "Debezium's unavailable.value.placeholder, by default {default}.",
                  YtDebeziumWrite::withUnavailableValuePlaceholder),
              Option.count(
                  "hash_tablets",
                  "Spreads each new table over this many tablets by a hash of its key.",
                  YtDebeziumWrite::withHashTablets),
              Option.text(
                  "table_attributes",
                  "Attributes of new tables, as the text of a JSON object.",
                  DebeziumWriteProvider::withAttributes),
              Option.number(
                  "max_rows_per_second",
                  "A limit for the whole job.",
                  YtDebeziumWrite::withMaxRowsPerSecond)));

  public DebeziumWriteProvider() {
    super(
        Names.withInput(
            "yt_debezium_write",
            "DebeziumWrite",
            "Mirrors PostgreSQL tables from Debezium's JSON events. The input has the fields key,"
                + " value and offset, and may have partition and headers. Outputs a row for each"
                + " commit.",
            "commits"),
        YtChangesIO.fromDebezium(),
        OPTIONS,
        ErrorRows.OPTION);
  }

  @Override
  PCollectionRowTuple expand(Row configuration, PCollectionRowTuple input) {
    require(configuration, ROOT);
    PCollection<Row> rows = RowInput.of(input);
    RecordRows.check(rows.getSchema());
    YtDebeziumWrite write = configured(configuration, rows.getPipeline());
    PCollection<YtChangeRecord> records =
        rows.apply("ToGlobalWindow", GlobalWindowing.reset())
            .apply(
                "ToRecords",
                MapElements.into(TypeDescriptor.of(YtChangeRecord.class))
                    .via(RecordRows::toRecord));
    return ErrorRows.alongside(
        configuration,
        RecordRows.errors(records.getCoder()),
        rows.getPipeline(),
        write,
        write::withErrorHandler,
        sink -> output(SortedWriteProvider.toRows(records.apply("Write", sink).getCommits())));
  }

  private static YtDebeziumWrite withAttributes(YtDebeziumWrite start, String json) {
    YtDebeziumWrite write = start;
    for (Map.Entry<String, Object> attribute : JsonText.object(json).entrySet()) {
      write = write.withTableAttribute(attribute.getKey(), attribute.getValue());
    }
    return write;
  }
}

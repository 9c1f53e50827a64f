package io.github.ytbeam.portable;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import io.github.ytbeam.changes.YtChangeRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.Schema.FieldType;
import org.apache.beam.sdk.schemas.Schema.TypeName;
import org.apache.beam.sdk.values.Row;
import org.jspecify.annotations.Nullable;

/**
 * Converts between change records and rows. A key, a value and a header's value may be bytes or
 * text.
 */
final class RecordRows {
  private static final Schema HEADER =
      Schema.builder().addStringField("key").addByteArrayField("value").build();
  private static final Schema RECORD =
      Schema.builder()
          .addInt64Field("partition")
          .addInt64Field("offset")
          .addByteArrayField("key")
          .addByteArrayField("value")
          .addArrayField("headers", FieldType.row(HEADER))
          .build();

  private RecordRows() {}

  static void check(Schema input) {
    checkArgument(
        isContent(input, "key")
            && isContent(input, "value")
            && isWhole(input, "offset")
            && (!input.hasField("partition") || isWhole(input, "partition"))
            && (!input.hasField("headers") || areHeaders(input.getField("headers").getType())),
        "The input needs key and value as bytes or text, and offset as an integer. It may have"
            + " partition, and headers as a map or as a list of rows with key and value. It has %s",
        input.getFieldNames());
  }

  static YtChangeRecord toRecord(Row row) {
    Number offset = row.getValue("offset");
    checkArgument(offset != null, "A record's offset is null");
    Number partition = row.getSchema().hasField("partition") ? row.getValue("partition") : null;
    YtChangeRecord record =
        YtChangeRecord.of(
            partition == null ? 0 : Math.toIntExact(partition.longValue()),
            requireNonNull(offset).longValue(),
            bytesOf(row.getValue("key")),
            bytesOf(row.getValue("value")));
    Object headers = row.getSchema().hasField("headers") ? row.getValue("headers") : null;
    if (headers instanceof Map<?, ?> byName) {
      for (Map.Entry<?, ?> header : byName.entrySet()) {
        record = record.withHeader(String.valueOf(header.getKey()), bytesOf(header.getValue()));
      }
    } else if (headers instanceof Iterable<?> pairs) {
      for (Row header : Iterables.filter(pairs, Row.class)) {
        record =
            record.withHeader(
                String.valueOf(header.getString("key")), bytesOf(header.getValue("value")));
      }
    }
    return record;
  }

  /** Returns the error rows of records. Their failed rows can be the input of another write. */
  static ErrorRows<YtChangeRecord> errors(Coder<YtChangeRecord> coder) {
    return new ErrorRows<>(coder, RECORD, RecordRows::toRow);
  }

  private static Row toRow(YtChangeRecord record) {
    List<Row> headers = new ArrayList<>();
    record
        .headers()
        .forEach(
            (name, value) -> headers.add(Row.withSchema(HEADER).addValues(name, value).build()));
    return Row.withSchema(RECORD)
        .addValues(
            (long) record.getPartition(),
            record.getOffset(),
            record.getKey(),
            record.getValue(),
            headers)
        .build();
  }

  private static boolean areHeaders(FieldType type) {
    if (type.getMapValueType() != null) {
      return isContent(type.getMapValueType());
    }
    FieldType item = type.getCollectionElementType();
    Schema pair = item == null ? null : item.getRowSchema();
    return pair != null
        && pair.hasField("key")
        && pair.getField("key").getType().getTypeName().isStringType()
        && isContent(pair, "value");
  }

  private static boolean isContent(Schema schema, String name) {
    return schema.hasField(name) && isContent(schema.getField(name).getType());
  }

  private static boolean isContent(FieldType type) {
    return type.getTypeName() == TypeName.BYTES || type.getTypeName() == TypeName.STRING;
  }

  private static boolean isWhole(Schema schema, String name) {
    return schema.hasField(name)
        && Set.of(TypeName.INT32, TypeName.INT64)
            .contains(schema.getField(name).getType().getTypeName());
  }

  private static byte @Nullable [] bytesOf(@Nullable Object content) {
    return content instanceof String text ? text.getBytes(UTF_8) : (byte[]) content;
  }
}

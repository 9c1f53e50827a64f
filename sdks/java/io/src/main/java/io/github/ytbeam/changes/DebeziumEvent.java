package io.github.ytbeam.changes;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import io.github.ytbeam.rows.ExactJson;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A change of one table, as Debezium's JSON tells it.
 *
 * @param key empty for a truncation
 * @param row the row after the change, which is empty for a delete and a truncation
 * @param hasOldRow whether the event tells the row before the change, as with REPLICA IDENTITY FULL
 * @param fields the schemas of the table's columns, or null if the event has none
 * @param changedAt when the change was committed, or the snapshot taken
 * @param capturedAt when Debezium handled it
 */
record DebeziumEvent(
    Operation operation,
    String schema,
    String table,
    Map<String, @Nullable Object> key,
    Map<String, @Nullable Object> row,
    boolean hasOldRow,
    @Nullable List<?> fields,
    Instant changedAt,
    Instant capturedAt) {
  enum Operation {
    SNAPSHOT,
    INSERT,
    UPDATE,
    DELETE,
    TRUNCATE
  }

  private static final ImmutableMap<String, Operation> OPERATIONS =
      ImmutableMap.of(
          "r",
          Operation.SNAPSHOT,
          "c",
          Operation.INSERT,
          "u",
          Operation.UPDATE,
          "d",
          Operation.DELETE,
          "t",
          Operation.TRUNCATE);
  private static final ImmutableSet<String> FIELDS_OF_A_BOUNDARY =
      ImmutableSet.of("status", "id", "event_count", "data_collections", "ts_ms");

  /**
   * Returns nothing for a record that changes no row: a tombstone, a heartbeat, a transaction's
   * boundary or a message.
   *
   * @throws IllegalArgumentException if the record is not one of Debezium's for PostgreSQL
   */
  static Optional<DebeziumEvent> parse(YtChangeRecord record) {
    if (record.getValue().length == 0) {
      return Optional.empty();
    }
    Map<String, @Nullable Object> message =
        ExactJson.parseObject(record.getValue(), "the record's value");
    Map<String, @Nullable Object> envelope = payloadOf(message);
    if (changesNoRow(envelope)) {
      return Optional.empty();
    }
    Operation operation = OPERATIONS.get(String.valueOf(envelope.get("op")));
    checkArgument(
        operation != null && envelope.get("source") instanceof Map,
        "the record is no Debezium event with op and source; turn off transforms that unwrap"
            + " events");
    Map<String, @Nullable Object> source = ExactJson.asObject(envelope.get("source"), "source");
    checkArgument(
        "postgresql".equals(source.get("connector")),
        "the event is from the connector %s, and only postgresql is known",
        source.get("connector"));
    boolean isTruncation = operation == Operation.TRUNCATE;
    Map<String, @Nullable Object> key =
        isTruncation || record.getKey().length == 0
            ? Map.of()
            : keyIn(record.getKey(), "the record's key");
    checkArgument(
        isTruncation || !key.isEmpty(),
        "the event has no key; give its table a primary key, or set Debezium's"
            + " message.key.columns");
    return Optional.of(
        new DebeziumEvent(
            requireNonNull(operation),
            textOf(source, "schema"),
            textOf(source, "table"),
            key,
            isTruncation || operation == Operation.DELETE
                ? Map.of()
                : ExactJson.asObject(envelope.get("after"), "the event's field after"),
            envelope.get("before") != null,
            hasSchema(message) ? fieldsIn(message.get("schema")) : null,
            timeOf(source),
            timeOf(envelope)));
  }

  static Map<String, @Nullable Object> keyIn(byte[] json, String what) {
    return payloadOf(ExactJson.parseObject(json, what));
  }

  private static boolean changesNoRow(Map<String, @Nullable Object> envelope) {
    boolean isBoundary =
        ("BEGIN".equals(envelope.get("status")) || "END".equals(envelope.get("status")))
            && FIELDS_OF_A_BOUNDARY.containsAll(envelope.keySet());
    return isBoundary
        || envelope.keySet().equals(Set.of("ts_ms"))
        || ("m".equals(envelope.get("op")) && envelope.containsKey("message"));
  }

  private static boolean hasSchema(Map<String, @Nullable Object> message) {
    return message.containsKey("payload")
        && message.get("schema") instanceof Map<?, ?> schema
        && "struct".equals(schema.get("type"));
  }

  private static Map<String, @Nullable Object> payloadOf(Map<String, @Nullable Object> message) {
    return hasSchema(message) ? ExactJson.asObject(message.get("payload"), "the payload") : message;
  }

  private static List<?> fieldsIn(@Nullable Object envelopeSchema) {
    if (ExactJson.asObject(envelopeSchema, "the schema").get("fields") instanceof List<?> parts) {
      for (Object part : parts) {
        if (part instanceof Map<?, ?> row
            && "after".equals(row.get("field"))
            && row.get("fields") instanceof List<?> fields) {
          return fields;
        }
      }
    }
    throw new IllegalArgumentException("the event's schema does not describe its field after");
  }

  private static String textOf(Map<String, @Nullable Object> source, String name) {
    if (source.get(name) instanceof String text && !text.isEmpty()) {
      return text;
    }
    throw new IllegalArgumentException("the event has no source." + name);
  }

  private static Instant timeOf(Map<String, @Nullable Object> fields) {
    if (fields.get("ts_us") instanceof Number micros) {
      return Instant.EPOCH.plus(micros.longValue(), ChronoUnit.MICROS);
    }
    if (fields.get("ts_ms") instanceof Number millis) {
      return Instant.ofEpochMilli(millis.longValue());
    }
    throw new IllegalArgumentException("the event or its source has no ts_ms");
  }
}

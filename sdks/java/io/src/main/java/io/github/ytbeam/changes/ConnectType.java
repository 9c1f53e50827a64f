package io.github.ytbeam.changes;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import com.google.common.primitives.Ints;
import io.github.ytbeam.protocol.schema.ColumnType;
import io.github.ytbeam.protocol.schema.DecimalType;
import io.github.ytbeam.protocol.schema.SimpleType;
import io.github.ytbeam.rows.ExactJson;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The type of a field in an event's schema: the column that holds it, and how its JSON is decoded.
 *
 * @param column without the optional around it
 */
record ConnectType(ColumnType column, Function<Object, Object> decoder) {
  private static final String DECIMAL = "org.apache.kafka.connect.data.Decimal";
  // Wider decimals are too new for many clusters and clients.
  private static final int MAX_DECIMAL_DIGITS = 35;

  private static final ConnectType TEXT = new ConnectType(SimpleType.UTF8, ConnectValues::text);

  private static final ImmutableMap<String, ConnectType> BY_NAME =
      ImmutableMap.<String, ConnectType>builder()
          .put("int8", new ConnectType(SimpleType.INT8, ConnectValues::whole))
          .put("int16", new ConnectType(SimpleType.INT16, ConnectValues::whole))
          .put("int32", new ConnectType(SimpleType.INT32, ConnectValues::whole))
          .put("int64", new ConnectType(SimpleType.INT64, ConnectValues::whole))
          .put("float", new ConnectType(SimpleType.FLOAT, ConnectValues::single))
          .put("double", new ConnectType(SimpleType.DOUBLE, ConnectValues::real))
          .put("boolean", new ConnectType(SimpleType.BOOL, ConnectValues::truth))
          .put("bytes", new ConnectType(SimpleType.STRING, ConnectValues::bytes))
          .put("string", TEXT)
          .put("io.debezium.data.Enum", TEXT)
          .put("io.debezium.data.Ltree", TEXT)
          .put("io.debezium.data.Tsvector", TEXT)
          .put("io.debezium.data.Xml", TEXT)
          .put("io.debezium.data.Json", new ConnectType(SimpleType.JSON, ConnectValues::text))
          .put("io.debezium.data.Uuid", new ConnectType(SimpleType.UUID, ConnectValues::text))
          .put(
              "io.debezium.data.VariableScaleDecimal",
              new ConnectType(
                  SimpleType.UTF8, json -> ConnectValues.scaledDecimal(json).toPlainString()))
          .put("io.debezium.time.Date", new ConnectType(SimpleType.DATE32, ConnectValues::date))
          .put("io.debezium.time.Time", timeOfDay(ChronoUnit.MILLIS))
          .put("io.debezium.time.MicroTime", timeOfDay(ChronoUnit.MICROS))
          .put("io.debezium.time.NanoTime", timeOfDay(ChronoUnit.NANOS))
          .put("io.debezium.time.ZonedTime", TEXT)
          .put("io.debezium.time.Timestamp", moment(ChronoUnit.MILLIS))
          .put("io.debezium.time.MicroTimestamp", moment(ChronoUnit.MICROS))
          .put("io.debezium.time.NanoTimestamp", moment(ChronoUnit.NANOS))
          .put(
              "io.debezium.time.ZonedTimestamp",
              new ConnectType(SimpleType.TIMESTAMP64, ConnectValues::zonedMoment))
          .put(
              "io.debezium.time.MicroDuration",
              new ConnectType(SimpleType.INTERVAL64, ConnectValues::interval))
          .put("io.debezium.time.Interval", TEXT)
          .buildOrThrow();

  /** Throws {@link IllegalArgumentException}, which names the type, if that is not known. */
  static ConnectType of(Map<String, @Nullable Object> field) {
    String name = String.valueOf(field.getOrDefault("name", field.get("type")));
    if (name.equals(DECIMAL)) {
      return decimal(ExactJson.asObject(field.get("parameters"), "a decimal's parameters"));
    }
    if (name.equals("array")) {
      return listOf(of(ExactJson.asObject(field.get("items"), "an array's items")));
    }
    ConnectType type = BY_NAME.get(name);
    checkArgument(
        type != null,
        "Debezium's type %s is not known; %s",
        name,
        name.startsWith("org.apache.kafka.connect.data.")
            ? "leave its time.precision.mode at adaptive, which loses no digits"
            : "leave the column out with its column.exclude.list");
    return requireNonNull(type);
  }

  @Nullable Object decode(@Nullable Object json) {
    return json == null ? null : decoder.apply(json);
  }

  private static ConnectType decimal(Map<String, @Nullable Object> parameters) {
    int scale = Integer.parseInt(String.valueOf(parameters.get("scale")));
    Integer digits = Ints.tryParse(String.valueOf(parameters.get("connect.decimal.precision")));
    return digits != null && digits <= MAX_DECIMAL_DIGITS && scale >= 0 && scale <= digits
        ? new ConnectType(DecimalType.of(digits, scale), json -> ConnectValues.decimal(json, scale))
        : new ConnectType(
            SimpleType.UTF8, json -> ConnectValues.decimal(json, scale).toPlainString());
  }

  private static ConnectType listOf(ConnectType item) {
    return new ConnectType(
        new ColumnType.ListType(new ColumnType.OptionalType(item.column)),
        json -> {
          checkArgument(json instanceof List, "the value is not an array");
          return ((List<?>) json).stream().map(item::decode).toList();
        });
  }

  private static ConnectType timeOfDay(ChronoUnit unit) {
    return new ConnectType(SimpleType.INTERVAL64, json -> ConnectValues.timeOfDay(json, unit));
  }

  private static ConnectType moment(ChronoUnit unit) {
    return new ConnectType(SimpleType.TIMESTAMP64, json -> ConnectValues.moment(json, unit));
  }
}

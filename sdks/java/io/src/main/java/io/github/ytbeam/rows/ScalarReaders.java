package io.github.ytbeam.rows;

import io.github.ytbeam.protocol.schema.ColumnType;
import io.github.ytbeam.protocol.schema.DecimalType;
import io.github.ytbeam.protocol.schema.SimpleType;
import io.github.ytbeam.protocol.schema.ValueType;
import io.github.ytbeam.protocol.yson.Yson;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.apache.beam.sdk.schemas.Schema.FieldType;
import org.apache.beam.sdk.schemas.Schema.TypeName;
import org.jspecify.annotations.Nullable;

/**
 * Makes the readers of scalar columns, as {@link CompositeReaders} does for composite ones.
 *
 * <p>A {@code float} column can store a double that another client sent. A {@code FLOAT} field gets
 * the nearest float. A {@code DOUBLE} field, which a key has by default, gets what is stored,
 * although the sink would refuse that value for the column.
 */
final class ScalarReaders {
  /** Turns what a column stores into a plain value of the category that a field wants. */
  private interface Decoder {
    Object decode(Yson stored) throws BadValueException;
  }

  private ScalarReaders() {}

  static Optional<FieldReader> of(ColumnType type, FieldType field, FieldRules rules) {
    if (type.valueType() == ValueType.NULL) {
      return Optional.of(stored -> FieldValues.ofNull(field));
    }
    return Optional.ofNullable(decoder(type, field, rules))
        .map(decoder -> stored -> FieldValues.scalar(field, decoder.decode(stored)));
  }

  private static @Nullable Decoder decoder(ColumnType type, FieldType field, FieldRules rules) {
    ValueCategory wanted = ValueCategory.ofField(field);
    if (type instanceof DecimalType decimal) {
      return orText(wanted, ValueCategory.NUMBER, decimal(decimal));
    }
    if (!(type instanceof SimpleType simple)) {
      return null;
    }
    ChronoUnit unit = rules.unit();
    if (unit != null && wanted.needsUnitFor(type)) {
      return byUnit(simple, wanted, unit);
    }
    return switch (simple) {
      case INT8, INT16, INT32, INT64, UINT8, UINT16, UINT32, UINT64, DOUBLE ->
          orText(wanted, ValueCategory.NUMBER, Numbers::ofStored);
      case FLOAT -> orText(wanted, ValueCategory.NUMBER, stored -> asFloat(stored, field));
      case BOOL -> orText(wanted, ValueCategory.BOOLEAN, Yson::asBoolean);
      case STRING, UTF8, JSON -> bytes(wanted);
      case UUID ->
          wanted == ValueCategory.BYTES
              ? Yson::asBytes
              : orText(wanted, ValueCategory.UUID, Texts::fromUuid);
      case DATE, DATE32 ->
          wanted == ValueCategory.TEXT
              ? days -> LocalDate.ofEpochDay(days.asLong()).toString()
              : moment(simple, wanted);
      case DATETIME, DATETIME64, TIMESTAMP, TIMESTAMP64 -> moment(simple, wanted);
      case INTERVAL, INTERVAL64 ->
          orText(wanted, ValueCategory.DURATION, count -> Times.span(count, simple));
      default -> null;
    };
  }

  private static @Nullable Decoder orText(
      ValueCategory wanted, ValueCategory own, Decoder decoder) {
    if (wanted != ValueCategory.TEXT) {
      return wanted == own ? decoder : null;
    }
    return stored -> {
      Object value = decoder.decode(stored);
      return value instanceof BigDecimal decimal ? decimal.toPlainString() : value.toString();
    };
  }

  private static Decoder byUnit(SimpleType type, ValueCategory wanted, ChronoUnit unit) {
    if (wanted == ValueCategory.NUMBER) {
      return count -> Times.countOf(Times.span(count, type), unit);
    }
    return count -> {
      Duration span = Times.span(Numbers.ofStored(count), unit);
      return wanted == ValueCategory.MOMENT ? Times.afterEpoch(span) : span;
    };
  }

  // A float column of a dynamic table keeps the double that it was sent, which may be no float.
  private static Number asFloat(Yson stored, FieldType field) {
    Number real = Numbers.ofStored(stored);
    return field.getTypeName() == TypeName.FLOAT || real.floatValue() == real.doubleValue()
        ? (Number) real.floatValue()
        : real;
  }

  private static @Nullable Decoder bytes(ValueCategory wanted) {
    return switch (wanted) {
      case BYTES -> Yson::asBytes;
      case TEXT -> stored -> Texts.decode(stored.asBytes());
      case UUID -> stored -> Texts.parseUuid(Texts.decode(stored.asBytes()));
      default -> null;
    };
  }

  private static @Nullable Decoder moment(SimpleType type, ValueCategory wanted) {
    return orText(
        wanted, ValueCategory.MOMENT, count -> Instant.EPOCH.plus(Times.span(count, type)));
  }

  private static Decoder decimal(DecimalType type) {
    Map<BigInteger, Number> special =
        Map.of(
            type.nan(), Double.NaN,
            type.infinity(), Double.POSITIVE_INFINITY,
            type.infinity().negate(), Double.NEGATIVE_INFINITY);
    return stored -> {
      BigInteger unscaled = type.decode(stored.asBytes());
      return special.getOrDefault(unscaled, new BigDecimal(unscaled, type.scale()));
    };
  }
}

package io.github.ytbeam.rows;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.UnsignedLong;
import io.github.ytbeam.protocol.schema.ColumnType;
import io.github.ytbeam.protocol.schema.DecimalType;
import io.github.ytbeam.protocol.schema.SimpleType;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import org.apache.beam.sdk.schemas.Schema.FieldType;
import org.apache.beam.sdk.schemas.Schema.TypeName;
import org.apache.beam.sdk.schemas.logicaltypes.Date;
import org.apache.beam.sdk.schemas.logicaltypes.MicrosInstant;
import org.apache.beam.sdk.schemas.logicaltypes.NanosDuration;
import org.apache.beam.sdk.schemas.logicaltypes.UuidLogicalType;
import org.jspecify.annotations.Nullable;

/** The readers of values without parts. */
final class ScalarReaders {
  private ScalarReaders() {}

  static Optional<FieldReader> of(ColumnType type, FieldType field) {
    if (type instanceof DecimalType decimal) {
      return Optional.ofNullable(decimal(decimal, field));
    }
    return Optional.ofNullable(type instanceof SimpleType simple ? simple(simple, field) : null);
  }

  private static @Nullable FieldReader simple(SimpleType type, FieldType field) {
    return switch (type) {
      case INT8, INT16, INT32, INT64, UINT8, UINT16, UINT32, UINT64 -> integer(field);
      case FLOAT, DOUBLE -> floating(type, field);
      case BOOL -> field.getTypeName() == TypeName.BOOLEAN ? Yson::asBoolean : null;
      case STRING, UTF8, JSON -> bytes(field);
      case UUID -> typedOrText(field, UuidLogicalType.class, Texts::fromUuid);
      case DATE, DATE32 ->
          typedOrText(field, Date.class, days -> LocalDate.ofEpochDay(days.asLong()));
      case DATETIME, DATETIME64, TIMESTAMP, TIMESTAMP64 ->
          moment(field, count -> Instant.EPOCH.plus(Times.span(count, type)));
      case INTERVAL, INTERVAL64 ->
          typedOrText(field, NanosDuration.class, count -> Times.span(count, type));
      case NULL, VOID -> stored -> null;
      default -> null;
    };
  }

  private static @Nullable FieldReader integer(FieldType field) {
    return switch (field.getTypeName()) {
      case BYTE -> stored -> (byte) within(stored, Byte.MAX_VALUE, field);
      case INT16 -> stored -> (short) within(stored, Short.MAX_VALUE, field);
      case INT32 -> stored -> (int) within(stored, Integer.MAX_VALUE, field);
      case INT64 -> stored -> within(stored, Long.MAX_VALUE, field);
      case DECIMAL -> stored -> new BigDecimal(whole(stored));
      case STRING -> stored -> whole(stored).toString();
      default -> null;
    };
  }

  private static long within(Yson stored, long max, FieldType field) throws BadValueException {
    long value = stored.asLong();
    if (value > max || value < (stored instanceof Yson.Uint64 ? 0 : -max - 1)) {
      throw new BadValueException("the number is outside the range of " + field.getTypeName());
    }
    return value;
  }

  private static BigInteger whole(Yson stored) {
    return stored instanceof Yson.Uint64 unsigned
        ? UnsignedLong.fromLongBits(unsigned.bits()).bigIntegerValue()
        : BigInteger.valueOf(stored.asLong());
  }

  // A dynamic table keeps a float as the double that it was sent, with digits that no float has.
  private static @Nullable FieldReader floating(SimpleType type, FieldType field) {
    boolean single = type == SimpleType.FLOAT;
    return switch (field.getTypeName()) {
      case FLOAT -> single ? stored -> (float) real(stored) : null;
      case DOUBLE -> ScalarReaders::real;
      default -> null;
    };
  }

  private static double real(Yson stored) {
    if (stored instanceof Yson.Float64 real) {
      return real.value();
    }
    throw new YsonException("Expected a double but found " + stored.kind());
  }

  private static @Nullable FieldReader bytes(FieldType field) {
    return switch (field.getTypeName()) {
      case BYTES -> Yson::asBytes;
      case STRING -> stored -> new String(Texts.utf8(stored.asBytes()), UTF_8);
      default -> null;
    };
  }

  private static @Nullable FieldReader moment(FieldType field, Function<Yson, Instant> toInstant) {
    if (field.getTypeName() != TypeName.DATETIME) {
      return typedOrText(field, MicrosInstant.class, toInstant);
    }
    return stored -> {
      Instant instant = toInstant.apply(stored);
      if (!instant.equals(instant.truncatedTo(ChronoUnit.MILLIS))) {
        throw new BadValueException(
            "the time is finer than the field's milliseconds; read it as text");
      }
      return org.joda.time.Instant.ofEpochMilli(instant.toEpochMilli());
    };
  }

  private static @Nullable FieldReader typedOrText(
      FieldType field, Class<?> logicalType, Function<Yson, ?> toValue) {
    if (logicalType.isInstance(field.getLogicalType())) {
      return toValue::apply;
    }
    return field.getTypeName() == TypeName.STRING
        ? stored -> String.valueOf(toValue.apply(stored))
        : null;
  }

  private static @Nullable FieldReader decimal(DecimalType type, FieldType field) {
    boolean asText = field.getTypeName() == TypeName.STRING;
    if (!asText && field.getTypeName() != TypeName.DECIMAL) {
      return null;
    }
    Map<BigInteger, String> special =
        Map.of(
            type.nan(), "NaN", type.infinity(), "Infinity", type.infinity().negate(), "-Infinity");
    return stored -> {
      BigInteger unscaled = type.decode(stored.asBytes());
      if (!special.containsKey(unscaled)) {
        BigDecimal number = new BigDecimal(unscaled, type.scale());
        return asText ? number.toPlainString() : number;
      }
      if (!asText) {
        throw new BadValueException(
            "the decimal is NaN or infinite, which a BigDecimal cannot be; read it as text");
      }
      return special.get(unscaled);
    };
  }
}

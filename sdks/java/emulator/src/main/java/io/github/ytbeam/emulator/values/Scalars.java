package io.github.ytbeam.emulator.values;

import com.google.common.base.Utf8;
import com.google.common.primitives.UnsignedLong;
import io.github.ytbeam.protocol.schema.ColumnType;
import io.github.ytbeam.protocol.schema.DecimalType;
import io.github.ytbeam.protocol.schema.SimpleType;
import io.github.ytbeam.protocol.yson.Yson;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.UUID;

/** Converts the values that have no parts and are not null. */
final class Scalars {
  private Scalars() {}

  /** Returns the number, boolean, text or bytes that the server stores. */
  static Object stored(ColumnType type, Yson value) {
    if (value instanceof Yson.Int64 signed) {
      return signed.value();
    } else if (value instanceof Yson.Uint64 unsigned) {
      return UnsignedLong.fromLongBits(unsigned.bits()).bigIntegerValue();
    } else if (value instanceof Yson.Float64 real) {
      return real.value();
    } else if (value instanceof Yson.Bool bool) {
      return bool.value();
    }
    boolean binary = type instanceof DecimalType || type == SimpleType.UUID;
    return binary || !Utf8.isWellFormed(value.asBytes())
        ? value.asBytes().clone()
        : value.asString();
  }

  /** Returns what a stored value means in a column of this type. */
  static Object decoded(ColumnType type, Yson value) {
    if (type instanceof DecimalType decimal) {
      return decimal(decimal, decimal.decode(value.asBytes()));
    }
    if (!(type instanceof SimpleType simple)) {
      return stored(type, value);
    }
    return switch (simple) {
      case DATE, DATE32 -> LocalDate.ofEpochDay(value.asLong());
      case DATETIME, DATETIME64 -> Instant.ofEpochSecond(value.asLong());
      case TIMESTAMP, TIMESTAMP64 -> Instant.EPOCH.plus(value.asLong(), ChronoUnit.MICROS);
      case INTERVAL, INTERVAL64 -> Duration.of(value.asLong(), ChronoUnit.MICROS);
      case FLOAT -> ((Number) stored(type, value)).floatValue();
      case UUID -> uuid(value.asBytes());
      default -> stored(type, value);
    };
  }

  /** A {@link BigDecimal} cannot be NaN or infinite, so those are doubles. */
  private static Number decimal(DecimalType type, BigInteger unscaled) {
    if (unscaled.equals(type.nan())) {
      return Double.NaN;
    } else if (unscaled.abs().equals(type.infinity())) {
      return unscaled.signum() * Double.POSITIVE_INFINITY;
    }
    return new BigDecimal(unscaled, type.scale());
  }

  /** The first three groups are stored in reverse. */
  private static UUID uuid(byte[] stored) {
    ByteBuffer bytes = ByteBuffer.wrap(stored).order(ByteOrder.LITTLE_ENDIAN);
    long high =
        ((long) bytes.getInt() << 32)
            | (Short.toUnsignedLong(bytes.getShort()) << 16)
            | Short.toUnsignedLong(bytes.getShort());
    return new UUID(high, bytes.order(ByteOrder.BIG_ENDIAN).getLong());
  }
}

package io.github.ytbeam.rows;

import com.fasterxml.jackson.core.io.NumberOutput;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import com.google.common.primitives.UnsignedLong;
import io.github.ytbeam.protocol.schema.ColumnType;
import io.github.ytbeam.protocol.schema.DecimalType;
import io.github.ytbeam.protocol.schema.SimpleType;
import io.github.ytbeam.protocol.schema.ValueType;
import io.github.ytbeam.protocol.yson.Yson;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.EnumSet;
import java.util.stream.Stream;

/**
 * Exact conversions between Java's numbers and YTsaurus's.
 *
 * <p>A {@code BigDecimal} fits a float or a double if all its digits read back from the nearest
 * value. Short of overflow and underflow, 6 significant digits always fit a float, and 15 a double.
 * A double or float with a fraction goes into a decimal by the shortest digits that identify it, so
 * the double 19.99 is exactly 19.99 at any scale. A plain negative long is never taken as unsigned.
 */
final class Numbers {
  private static final int MAX_INTEGER_DIGITS = 20;
  private static final int MAX_TEXT_LENGTH = 1000;
  private static final ImmutableSet<SimpleType> INTEGERS =
      Sets.immutableEnumSet(EnumSet.range(SimpleType.INT8, SimpleType.UINT64));

  private Numbers() {}

  static boolean isLong(Object value) {
    return value instanceof Long
        || value instanceof Integer
        || value instanceof Short
        || value instanceof Byte;
  }

  static boolean isInteger(ColumnType type) {
    return type instanceof SimpleType simple && INTEGERS.contains(simple);
  }

  /** Returns a number as it is, and parses anything else as a decimal number's text. */
  static Number of(Object value) throws BadValueException {
    return value instanceof Number given ? given : parse(value.toString());
  }

  static Number ofUnsigned(long bits) {
    return bits >= 0 ? (Number) bits : UnsignedLong.fromLongBits(bits).bigIntegerValue();
  }

  /** Returns the number that a column stores as an integer or a double. */
  static Number ofStored(Yson stored) {
    if (stored instanceof Yson.Float64 real) {
      return real.value();
    }
    return stored instanceof Yson.Uint64 unsigned ? ofUnsigned(unsigned.bits()) : stored.asLong();
  }

  /** Converts a finite number. The double that prints as 19.99 gives 19.99, not its exact value. */
  static BigDecimal toBigDecimal(Number value) throws BadValueException {
    if (isFloating(value) && !Double.isFinite(value.doubleValue())) {
      throw new BadValueException(
          "the number is NaN or infinite, which a BigDecimal cannot be; read it as text");
    }
    BigDecimal decimal = exact(value);
    return isFloating(value) && decimal.scale() > 0 ? shortest(value) : decimal;
  }

  static Yson toInteger(Number value, SimpleType type) throws BadValueException {
    boolean unsigned = type.valueType() == ValueType.UINT64;
    long bits;
    boolean fitsSign;
    if (isLong(value)) {
      bits = value.longValue();
      fitsSign = !unsigned || bits >= 0;
    } else {
      BigInteger whole = whole(value, type);
      bits = whole.longValue();
      fitsSign =
          unsigned
              ? whole.signum() >= 0 && whole.bitLength() <= Long.SIZE
              : whole.bitLength() < Long.SIZE;
    }
    if (!fitsSign || !type.inRange(bits)) {
      throw outOfRange(type);
    }
    return unsigned ? Yson.unsigned(bits) : Yson.of(bits);
  }

  /** Converts to {@code float} or {@code double}, both of which are stored as a double. */
  static Yson toFloating(Number value, SimpleType type) throws BadValueException {
    double nearest = type == SimpleType.FLOAT ? value.floatValue() : value.doubleValue();
    boolean same;
    if (isFloating(value)) {
      same = Double.compare(nearest, value.doubleValue()) == 0;
    } else if (!Double.isFinite(nearest)) {
      same = false;
    } else if (value instanceof BigDecimal decimal) {
      same = spells(decimal, nearest, type);
    } else {
      same = exact(value).compareTo(new BigDecimal(nearest)) == 0;
    }
    if (!same) {
      throw new BadValueException(type + " cannot hold the number without rounding it");
    }
    return Yson.of(nearest);
  }

  static Yson toDecimal(Object value, DecimalType type) throws BadValueException {
    Number number = of(value);
    if (isFloating(number) && !Double.isFinite(number.doubleValue())) {
      double special = number.doubleValue();
      BigInteger infinity = special > 0 ? type.infinity() : type.infinity().negate();
      return Yson.of(type.encode(Double.isNaN(special) ? type.nan() : infinity));
    }
    BigDecimal decimal = toBigDecimal(number);
    if (integerDigits(decimal) > type.precision() - type.scale()) {
      throw new BadValueException("the number has more digits before the point than " + type);
    }
    decimal = decimal.stripTrailingZeros();
    if (decimal.scale() > type.scale()) {
      throw new BadValueException("the number has more digits after the point than " + type);
    }
    return Yson.of(type.encode(decimal.setScale(type.scale()).unscaledValue()));
  }

  /** Converts for a column of type {@code any}, where the Java type picks the YSON type. */
  static Yson toAny(Number value) throws BadValueException {
    if (isFloating(value) || (value instanceof BigDecimal decimal && decimal.scale() != 0)) {
      return toFloating(value, SimpleType.DOUBLE);
    }
    boolean aboveInt64 =
        !isLong(value) && exact(value).compareTo(BigDecimal.valueOf(Long.MAX_VALUE)) > 0;
    return toInteger(value, aboveInt64 ? SimpleType.UINT64 : SimpleType.INT64);
  }

  /** Returns whether a decimal is a printed form of the nearest float or double. */
  private static boolean spells(BigDecimal decimal, double nearest, SimpleType type) {
    BigDecimal digits = decimal.stripTrailingZeros();
    Number floating = type == SimpleType.FLOAT ? Float.valueOf((float) nearest) : (Number) nearest;
    // Programs that print numbers may round a final 5 either up or down.
    return shortest(floating).compareTo(digits) == 0
        || Stream.of(RoundingMode.HALF_UP, RoundingMode.HALF_DOWN)
            .map(tie -> new BigDecimal(nearest).round(new MathContext(digits.precision(), tie)))
            .anyMatch(printed -> printed.compareTo(digits) == 0);
  }

  private static BigInteger whole(Number value, SimpleType type) throws BadValueException {
    if (isFloating(value) && !Double.isFinite(value.doubleValue())) {
      throw outOfRange(type);
    }
    BigDecimal decimal = exact(value);
    // Checked first, since 1e999999999 would take for ever to expand.
    if (integerDigits(decimal) > MAX_INTEGER_DIGITS) {
      throw outOfRange(type);
    }
    decimal = decimal.stripTrailingZeros();
    if (decimal.scale() > 0) {
      throw new BadValueException("the number has a fraction, which " + type + " cannot hold");
    }
    return decimal.toBigIntegerExact();
  }

  private static Number parse(String text) throws BadValueException {
    if (text.length() > MAX_TEXT_LENGTH) {
      throw new BadValueException("the text is too long for a decimal number");
    }
    try {
      return new BigDecimal(text);
    } catch (NumberFormatException e) {
      throw new BadValueException("the text is not a decimal number such as 19.99");
    }
  }

  private static BigDecimal exact(Number value) {
    if (value instanceof BigDecimal decimal) {
      return decimal;
    }
    if (value instanceof BigInteger integer) {
      return new BigDecimal(integer);
    }
    return isLong(value)
        ? BigDecimal.valueOf(value.longValue())
        : new BigDecimal(value.doubleValue());
  }

  // Java 17's own toString sometimes prints more digits than are needed.
  private static BigDecimal shortest(Number floating) {
    return new BigDecimal(
        floating instanceof Float single
            ? NumberOutput.toString(single, /* useFastWriter= */ true)
            : NumberOutput.toString(floating.doubleValue(), /* useFastWriter= */ true));
  }

  private static long integerDigits(BigDecimal decimal) {
    return decimal.signum() == 0 ? 0 : (long) decimal.precision() - decimal.scale();
  }

  private static boolean isFloating(Number value) {
    return value instanceof Double || value instanceof Float;
  }

  private static BadValueException outOfRange(SimpleType type) {
    String max = Long.toUnsignedString(type.max());
    return new BadValueException(
        "the number is outside the range of " + type + ", " + type.min() + " to " + max);
  }
}

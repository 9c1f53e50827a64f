package io.github.ytbeam.emulator.schema;

import static io.github.ytbeam.emulator.error.Refusal.check;
import static io.github.ytbeam.protocol.error.ErrorCode.KEY_CANNOT_BE_NAN;
import static io.github.ytbeam.protocol.error.ErrorCode.SCHEMA_VIOLATION;
import static io.github.ytbeam.protocol.error.ErrorCode.STRING_LIKE_VALUE_LENGTH_LIMIT_EXCEEDED;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.google.common.base.Ascii;
import com.google.common.base.Utf8;
import io.github.ytbeam.emulator.error.Refusal;
import io.github.ytbeam.protocol.key.KeyOrder;
import io.github.ytbeam.protocol.rpc.WireValue;
import io.github.ytbeam.protocol.schema.Column;
import io.github.ytbeam.protocol.schema.ColumnType;
import io.github.ytbeam.protocol.schema.ComplexValues;
import io.github.ytbeam.protocol.schema.DecimalType;
import io.github.ytbeam.protocol.schema.RowLimits;
import io.github.ytbeam.protocol.schema.SimpleType;
import io.github.ytbeam.protocol.schema.Types;
import io.github.ytbeam.protocol.schema.ValueType;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonBinary;
import java.io.IOException;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Map;
import java.util.UUID;

/** The checks that a server makes on each value at the commit. */
public final class ValueRules {
  /**
   * A YSON entity in a column of type {@code any}, which is a value and not a null. Clients cannot
   * forge it, since a column's value may not have attributes.
   */
  public static final Yson STORED_ENTITY = Yson.entity().withAttributes(Map.of("", Yson.entity()));

  private static final int UUID_BYTES = 16;
  private static final int TIME_ZONE_BYTES = 2;
  private static final JsonFactory JSON = new JsonFactory();

  private ValueRules() {}

  /** Like {@link #validateStatic}, with a dynamic table's limit on the length of a value. */
  public static int validate(Column column, Yson value) {
    int weight = validateStatic(column, value);
    ValueType stored = column.type().valueType();
    // The server's check of length passes over composite values.
    if (weight > RowLimits.MAX_VALUE_BYTES && stored != ValueType.COMPOSITE) {
      throw Refusal.of(
          STRING_LIKE_VALUE_LENGTH_LIMIT_EXCEEDED,
          "Value of type \"%s\" is too long for dynamic data: length %d, limit %d",
          Ascii.toLowerCase(stored.name()),
          weight,
          RowLimits.MAX_VALUE_BYTES);
    }
    return weight;
  }

  /** Checks a value in its stored form, and returns what it adds to the weight of its row. */
  public static int validateStatic(Column column, Yson value) {
    if (value instanceof Yson.Entity) {
      if (column.isRequired()) {
        throw Refusal.of(
            SCHEMA_VIOLATION, "Required column \"%s\" cannot have \"null\" value", column.name());
      }
      return 0;
    }
    ValueType stored = column.type().valueType();
    try {
      if (stored != ValueType.ANY) {
        checked(column.type(), value);
      } else if (column.isKey()) {
        check(KeyOrder.isComparable(value), "A key cannot contain a YSON map or attributes");
      }
    } catch (Refusal | IllegalArgumentException e) {
      throw violation(column, e);
    }
    if (column.isKey() && value instanceof Yson.Float64 real && Double.isNaN(real.value())) {
      throw Refusal.of(KEY_CANNOT_BE_NAN, "Key of type \"double\" cannot be NaN");
    }
    return stored == ValueType.ANY ? YsonBinary.write(value).length : RowLimits.weight(value);
  }

  /** Returns the stored form of a value that came over RPC, where no type stands in for another. */
  public static Yson fromWire(Column column, WireValue wire) {
    if (wire.type() == ValueType.NULL) {
      return wire.value();
    }
    ValueType expected = column.type().valueType();
    try {
      if (wire.type() != expected) {
        throw invalidType(expected, Ascii.toLowerCase(wire.type().name()));
      }
      Yson value = wire.stored();
      return expected == ValueType.ANY && value instanceof Yson.Entity && !column.isKey()
          ? STORED_ENTITY
          : value;
    } catch (Refusal | IllegalArgumentException e) {
      throw violation(column, e);
    }
  }

  /** Returns whether a node is of the kind in which values of this type are stored. */
  public static boolean isStoredAs(ValueType type, Yson value) {
    return switch (type) {
      case NULL -> value instanceof Yson.Entity;
      case INT64 -> value instanceof Yson.Int64;
      case UINT64 -> value instanceof Yson.Uint64;
      case DOUBLE -> value instanceof Yson.Float64;
      case BOOLEAN -> value instanceof Yson.Bool;
      case STRING -> value instanceof Yson.Bytes;
      case ANY -> value.attributes().isEmpty();
      case COMPOSITE -> value instanceof Yson.ListNode;
    };
  }

  private static Yson checked(ColumnType tagged, Yson value) {
    ColumnType type = Types.untagged(tagged);
    if (!(type instanceof SimpleType || type instanceof DecimalType)) {
      return ComplexValues.mapParts(type, value, ValueRules::checked);
    }
    if (!isStoredAs(type.valueType(), value)) {
      throw invalidType(type.valueType(), value.kind());
    }
    if (type instanceof DecimalType decimal) {
      checkDecimal(decimal, value.asBytes());
    } else if (value instanceof Yson.Bytes) {
      checkString((SimpleType) type, value.asBytes());
    } else if (type.valueType() == ValueType.INT64 || type.valueType() == ValueType.UINT64) {
      checkRange((SimpleType) type, value.asLong());
    } else if (type == SimpleType.FLOAT) {
      double magnitude = Math.abs(((Yson.Float64) value).value());
      check(
          !Double.isFinite(magnitude) || magnitude <= Float.MAX_VALUE,
          "Value is out of the allowed range of type float");
    }
    return value;
  }

  private static Refusal violation(Column column, RuntimeException cause) {
    return Refusal.from(cause)
        .within(SCHEMA_VIOLATION.number(), "Error validating column \"%s\"", column.name());
  }

  private static Refusal invalidType(ValueType expected, String actual) {
    return Refusal.of(
        "Invalid type: expected \"%s\", actual \"%s\"", Ascii.toLowerCase(expected.name()), actual);
  }

  private static void checkRange(SimpleType type, long bits) {
    check(type.inRange(bits), "Value is out of the allowed range of type %s", type);
  }

  private static void checkString(SimpleType type, byte[] bytes) {
    switch (type) {
      case UTF8 -> check(Utf8.isWellFormed(bytes), "Not a valid utf8 string");
      case JSON -> check(Utf8.isWellFormed(bytes) && isJson(bytes), "Invalid JSON");
      case UUID -> check(bytes.length == UUID_BYTES, "Not a valid Uuid");
      case TZ_DATE -> checkZoned(SimpleType.DATE, Short.BYTES, bytes);
      case TZ_DATETIME -> checkZoned(SimpleType.DATETIME, Integer.BYTES, bytes);
      case TZ_TIMESTAMP -> checkZoned(SimpleType.TIMESTAMP, Long.BYTES, bytes);
      case TZ_DATE32 -> checkZoned(SimpleType.DATE32, Integer.BYTES, bytes);
      case TZ_DATETIME64 -> checkZoned(SimpleType.DATETIME64, Long.BYTES, bytes);
      case TZ_TIMESTAMP64 -> checkZoned(SimpleType.TIMESTAMP64, Long.BYTES, bytes);
      default -> {}
    }
  }

  private static void checkZoned(SimpleType base, int width, byte[] bytes) {
    check(bytes.length == width + TIME_ZONE_BYTES, "Not a valid %s with a time zone", base);
    byte[] time = Arrays.copyOf(bytes, width);
    if (base.valueType() == ValueType.INT64) {
      time[0] ^= Byte.MIN_VALUE;
      checkRange(base, new BigInteger(time).longValue());
    } else {
      checkRange(base, new BigInteger(1, time).longValue());
    }
  }

  private static void checkDecimal(DecimalType type, byte[] bytes) {
    check(bytes.length == type.width(), "A value of %s takes %d bytes", type, type.width());
    BigInteger unscaled = type.decode(bytes);
    check(
        unscaled.abs().compareTo(BigInteger.TEN.pow(type.precision())) < 0
            || unscaled.abs().equals(type.infinity())
            || unscaled.equals(type.nan()),
        "Value has too many digits for %s",
        type);
  }

  private static boolean isJson(byte[] bytes) {
    try (JsonParser parser = JSON.createParser(bytes)) {
      do {
        JsonToken token = parser.nextToken();
        if (token == null || (token.isNumeric() && Double.isInfinite(parser.getDoubleValue()))) {
          return false;
        }
      } while (!parser.getParsingContext().inRoot());
      return parser.nextToken() == null;
    } catch (IOException malformed) {
      return false;
    }
  }
}

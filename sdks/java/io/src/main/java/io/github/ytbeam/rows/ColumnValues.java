package io.github.ytbeam.rows;

import io.github.ytbeam.protocol.key.KeyOrder;
import io.github.ytbeam.protocol.schema.ColumnType;
import io.github.ytbeam.protocol.schema.ColumnType.OptionalType;
import io.github.ytbeam.protocol.schema.ColumnType.TaggedType;
import io.github.ytbeam.protocol.schema.DecimalType;
import io.github.ytbeam.protocol.schema.SimpleType;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonText;
import java.util.List;
import java.util.UUID;
import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.Nullable;

/** Converts a Java value to what a column of some type stores. */
@Internal
public final class ColumnValues {
  private ColumnValues() {}

  public static Yson convert(ColumnType type, @Nullable Object value) throws BadValueException {
    return convert(type, value, FieldRules.STRICT);
  }

  public static Yson convert(ColumnType type, @Nullable Object value, FieldRules rules)
      throws BadValueException {
    return convert(type, value, rules, 1);
  }

  static Yson convert(ColumnType type, @Nullable Object value, FieldRules rules, int depth)
      throws BadValueException {
    if (type instanceof TaggedType tagged) {
      return convert(tagged.item(), value, rules, depth);
    }
    if (value == null) {
      // The type yson can hold null (the YSON entity) inside a composite, even if not optional.
      if (type.nullable() || type == SimpleType.YSON) {
        return Yson.entity();
      }
      throw new BadValueException("null cannot be written as " + type + ", which is not optional");
    }
    if (value instanceof YsonType.Value yson) {
      return yson.toColumn(type, depth);
    }
    if (value instanceof YsonType.Unclear unclear) {
      if (type.present() == SimpleType.YSON) {
        throw new BadValueException(YsonType.UNCLEAR_MISFIT);
      }
      return convert(
          type,
          YsonType.fits(type) ? new YsonType.Value(unclear.text()) : unclear.text(),
          rules,
          depth);
    }
    if (type instanceof OptionalType optional) {
      return optional.item().nullable()
          ? Yson.of(List.of(convert(optional.item(), value, rules, depth + 1)))
          : convert(optional.item(), value, rules, depth);
    }
    ValueCategory kind = ValueCategory.of(value);
    if (!kind.canBecome(type)) {
      if (rules.unit() != null && kind.needsUnitFor(type)) {
        return Times.byUnit(value, kind, (SimpleType) type, rules);
      }
      throw new BadValueException(TypeFit.unsupportedPart(type).orElseGet(() -> kind.misfit(type)));
    }
    if (type instanceof SimpleType simple) {
      return simple(simple, value, kind, rules, depth);
    }
    return type instanceof DecimalType decimal
        ? Numbers.toDecimal(value, decimal)
        : new Composites(rules, depth).convert(type, value);
  }

  static Yson simple(SimpleType type, Object value, ValueCategory kind, FieldRules rules, int depth)
      throws BadValueException {
    return switch (type) {
      case INT8, INT16, INT32, INT64, UINT8, UINT16, UINT32, UINT64 ->
          Numbers.toInteger(Numbers.of(value), type);
      case FLOAT, DOUBLE -> Numbers.toFloating((Number) value, type);
      case BOOL -> Yson.of((boolean) (Boolean) value);
      case STRING -> Yson.of(Texts.bytes(value));
      case UTF8 -> Yson.of(Texts.utf8(value));
      case JSON -> Json.toColumn(value, kind);
      case UUID -> Texts.toUuid(value, kind);
      case DATE, DATETIME, TIMESTAMP, DATE32, DATETIME64, TIMESTAMP64 ->
          Times.toMoment(value, type, rules);
      case INTERVAL, INTERVAL64 -> Times.toInterval(value, type, rules);
      case YSON -> AnyValues.convert(value, depth);
      default -> throw new AssertionError("No value can become " + type);
    };
  }

  /** Returns a value as the text of what an {@code any} column would store. */
  public static String toYsonText(Object value) throws BadValueException {
    return YsonText.write(convert(SimpleType.YSON, value));
  }

  /** Converts a value for a key column, and refuses NaN and maps, which cannot be ordered. */
  public static Yson convertKey(ColumnType type, @Nullable Object field, FieldRules rules)
      throws BadValueException {
    return checkKey(convert(type, field, rules));
  }

  static Yson checkKey(Yson value) throws BadValueException {
    if (value instanceof Yson.Float64 real && Double.isNaN(real.value())) {
      throw new BadValueException("a key cannot be NaN");
    }
    if (!KeyOrder.isComparable(value)) {
      throw new BadValueException("a key cannot hold a map");
    }
    return value;
  }
}

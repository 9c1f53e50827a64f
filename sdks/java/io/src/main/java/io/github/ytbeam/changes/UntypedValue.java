package io.github.ytbeam.changes;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import io.github.ytbeam.frontend.OptionName;
import io.github.ytbeam.protocol.schema.ColumnType;
import io.github.ytbeam.protocol.schema.DecimalType;
import io.github.ytbeam.protocol.schema.SimpleType;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.rows.BadValueException;
import io.github.ytbeam.rows.ColumnValues;
import io.github.ytbeam.rows.DeferredValue;
import io.github.ytbeam.rows.FieldRules;
import java.time.temporal.ChronoUnit;
import java.util.List;

/**
 * A value of an event without a schema, which is decoded by the type of its column.
 *
 * @param trustsColumn whether the user has vouched for that type where the value does not show what
 *     it means
 */
record UntypedValue(Object json, boolean trustsColumn) implements DeferredValue {
  private static final ImmutableSet<SimpleType> MOMENTS =
      Sets.immutableEnumSet(
          SimpleType.DATETIME, SimpleType.DATETIME64, SimpleType.TIMESTAMP, SimpleType.TIMESTAMP64);

  @Override
  public Yson toColumn(ColumnType type, FieldRules rules) throws BadValueException {
    try {
      return ColumnValues.convert(type, decode(json, type.present()), rules);
    } catch (IllegalArgumentException e) {
      throw new BadValueException(String.valueOf(e.getMessage()));
    }
  }

  private Object decode(Object value, ColumnType type) {
    if (ConnectValues.isScaledDecimal(value)) {
      return ConnectValues.scaledDecimal(value).toPlainString();
    }
    if (type instanceof ColumnType.ListType list && value instanceof List<?> items) {
      return items.stream()
          .map(item -> item == null ? null : decode(item, list.item().present()))
          .toList();
    }
    if (type instanceof DecimalType decimal && value instanceof String) {
      return ConnectValues.decimal(
          trusted(value, "a decimal is Base64 of this column's scale"), decimal.scale());
    }
    if (!(type instanceof SimpleType simple)) {
      return value;
    }
    if (MOMENTS.contains(simple)) {
      return value instanceof String
          ? ConnectValues.zonedMoment(value)
          : ConnectValues.moment(trusted(value, "a time counts microseconds"), ChronoUnit.MICROS);
    }
    return switch (simple) {
      // The sink refuses a number that the column would round.
      case FLOAT, DOUBLE -> value instanceof Number ? value : ConnectValues.real(value);
      case DATE, DATE32 -> ConnectValues.date(value);
      case INTERVAL, INTERVAL64 ->
          ConnectValues.interval(trusted(value, "a time counts microseconds"));
      case STRING -> ConnectValues.bytes(trusted(value, "a column of type string gets Base64"));
      default -> value;
    };
  }

  private Object trusted(Object value, String assumption) {
    checkArgument(
        trustsColumn,
        "an event without a schema does not tell whether %s. Set the converter's"
            + " schemas.enable=true or, if that is so, use %s",
        assumption,
        OptionName.TRUSTED_COLUMN_TYPES.inAnyFrontEnd());
    return value;
  }
}

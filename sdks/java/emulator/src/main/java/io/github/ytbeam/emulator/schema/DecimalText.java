package io.github.ytbeam.emulator.schema;

import io.github.ytbeam.protocol.schema.ColumnType;
import io.github.ytbeam.protocol.schema.ColumnType.Member;
import io.github.ytbeam.protocol.schema.ComplexValues;
import io.github.ytbeam.protocol.schema.DecimalType;
import io.github.ytbeam.protocol.schema.Types;
import io.github.ytbeam.protocol.yson.Yson;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Writes decimals as a format with {@code decimal_mode=text} does. */
public final class DecimalText {
  private DecimalText() {}

  /** Takes a row as clients get it. Anything else, such as a control attribute, stays as it is. */
  public static Yson inRow(List<Member> columns, Yson row) {
    if (!(row instanceof Yson.MapNode)) {
      return row;
    }
    Map<String, Yson> values = new LinkedHashMap<>(row.asMap());
    for (Member column : columns) {
      ColumnType type = column.type();
      if (Types.anyWithin(type, DecimalType.class::isInstance)) {
        values.computeIfPresent(
            column.name(),
            (name, value) ->
                ComplexValues.toNamed(
                    type,
                    inValue(
                        type,
                        new ComplexValues(/* namedMembers= */ true, /* namedDicts= */ false)
                            .toStored(type, value))));
      }
    }
    return Yson.of(values);
  }

  private static Yson inValue(ColumnType declared, Yson stored) {
    ColumnType type = Types.untagged(declared);
    if (type instanceof DecimalType decimal) {
      return Yson.of(textOf(decimal, decimal.decode(stored.asBytes())));
    }
    return Types.anyWithin(type, DecimalType.class::isInstance)
        ? ComplexValues.mapParts(type, stored, DecimalText::inValue)
        : stored;
  }

  private static String textOf(DecimalType type, BigInteger unscaled) {
    if (unscaled.equals(type.nan())) {
      return "nan";
    }
    if (unscaled.abs().equals(type.infinity())) {
      return unscaled.signum() < 0 ? "-inf" : "inf";
    }
    return new BigDecimal(unscaled, type.scale()).toPlainString();
  }
}

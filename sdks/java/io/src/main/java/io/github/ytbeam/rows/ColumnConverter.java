package io.github.ytbeam.rows;

import io.github.ytbeam.protocol.schema.Column;
import io.github.ytbeam.protocol.schema.ColumnType;
import io.github.ytbeam.protocol.schema.SimpleType;
import io.github.ytbeam.protocol.yson.Yson;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.Set;
import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.Nullable;

/**
 * Converts the values of one field for one column. The rules are those of {@link ColumnValues}, but
 * what depends only on the column's type is worked out once, and not for each value.
 */
@Internal
public final class ColumnConverter {
  private final Column column;
  private final FieldRules rules;
  // The type of the column's values if they are scalars, and the categories that can become one.
  private final @Nullable SimpleType scalar;
  private final Set<ValueCategory> fitting = EnumSet.noneOf(ValueCategory.class);

  public ColumnConverter(Column column, FieldRules rules) {
    ColumnType type = column.type();
    ColumnType present =
        type instanceof ColumnType.OptionalType optional && !optional.item().nullable()
            ? optional.item()
            : type;
    this.column = column;
    this.rules = rules;
    this.scalar = present instanceof SimpleType simple ? simple : null;
    Arrays.stream(ValueCategory.values())
        .filter(kind -> kind.canBecome(present))
        .forEach(fitting::add);
  }

  public Yson convert(@Nullable Object value) throws BadValueException {
    Yson converted = convertAnyValue(value);
    return column.isKey() ? ColumnValues.checkKey(converted) : converted;
  }

  private Yson convertAnyValue(@Nullable Object value) throws BadValueException {
    if (scalar != null
        && (value instanceof String || value instanceof Number || value instanceof Boolean)) {
      ValueCategory kind = ValueCategory.of(value);
      if (fitting.contains(kind)) {
        return ColumnValues.simple(scalar, value, kind, rules, /* depth= */ 1);
      }
    }
    return value instanceof DeferredValue deferred
        ? deferred.toColumn(column.type(), rules)
        : ColumnValues.convert(column.type(), value, rules);
  }
}

package io.github.ytbeam.rows;

import io.github.ytbeam.protocol.schema.RowLimits;
import io.github.ytbeam.protocol.schema.SimpleType;
import io.github.ytbeam.protocol.yson.Yson;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Converts values for a column of type {@code any}, where the Java type picks the YSON type.
 *
 * <p>An integer, or a {@code BigDecimal} of scale 0, becomes an int64, or a uint64 if it is too
 * large for that. Any other number becomes a double. A one-of becomes a map of one entry.
 */
final class AnyValues {
  private AnyValues() {}

  /** Converts a value that is nested {@code depth} levels deep in its column, counting from 1. */
  static Yson convert(@Nullable Object value, int depth) throws BadValueException {
    // The server refuses deeper nesting with a code that looks like an outage.
    if (depth > RowLimits.MAX_VALUE_DEPTH) {
      throw tooDeep();
    }
    if (value == null) {
      return Yson.entity();
    }
    if (value instanceof YsonType.Value yson) {
      return yson.toColumn(SimpleType.YSON, depth);
    }
    ValueCategory kind = ValueCategory.of(value);
    return switch (kind) {
      case NUMBER -> Numbers.toAny((Number) value);
      case BOOLEAN -> Yson.of((boolean) (Boolean) value);
      case TEXT, BYTES -> Yson.of(Texts.bytes(value));
      case LIST -> {
        List<Yson> items = new ArrayList<>();
        for (Object item : (Iterable<?>) value) {
          items.add(convert(item, depth + 1));
        }
        yield Yson.of(items);
      }
      case MAP, ROW, CHOICE -> {
        Map<String, Yson> entries = new LinkedHashMap<>();
        for (Map.Entry<String, ?> entry : Composites.namedParts(value).entrySet()) {
          entries.put(entry.getKey(), convert(entry.getValue(), depth + 1));
        }
        yield Yson.of(entries);
      }
      case MOMENT, DURATION, UUID -> throw new BadValueException(kind.misfit(SimpleType.YSON));
    };
  }

  static BadValueException tooDeep() {
    return new BadValueException(
        "the value is nested deeper than " + RowLimits.MAX_VALUE_DEPTH + " levels");
  }
}

package io.github.ytbeam.batch;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.Maps;
import io.github.ytbeam.protocol.schema.ColumnType;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.rows.BadValueException;
import io.github.ytbeam.rows.DeferredValue;
import io.github.ytbeam.rows.TypeChange;
import io.github.ytbeam.sorted.model.YtMutation;
import io.github.ytbeam.sorted.model.YtWriteMode;
import io.github.ytbeam.stored.Versioned;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * The form in which a bad record holds a change: its columns, with its mode and their types as
 * attributes. Users store it, so it is a stored format.
 */
final class RefusedRow {
  private RefusedRow() {}

  static Yson of(Change change) {
    Map<String, Yson> types = new LinkedHashMap<>();
    change.columns().forEach(column -> types.put(column.name(), column.type().toYson()));
    return Yson.of(change.row())
        .withAttributes(
            Versioned.EMPTY
                .with("mode", Yson.of(change.mode().name()))
                .with("types", Yson.of(types))
                .asMap());
  }

  /**
   * Returns the change again. A value whose bytes would mean something else by now makes a bad row.
   */
  static YtMutation toMutation(Yson row) {
    checkArgument(!row.attributes().isEmpty(), "it does not tell its write mode and its types");
    Yson about = Versioned.read(Yson.of(row.attributes()), "of a refused row");
    Map<String, DeferredValue> fields = fieldsOf(row, about.get("types"));
    YtMutation mutation =
        switch (YtWriteMode.valueOf(about.get("mode").asString())) {
          case UPDATE -> YtMutation.update(fields);
          case OVERWRITE -> YtMutation.overwrite(fields);
          case DELETE -> YtMutation.delete(fields);
        };
    Yson oldKey = row.asMap().get(Change.OLD_KEY);
    return oldKey == null ? mutation : mutation.movedFrom(fieldsOf(oldKey, about.get("types")));
  }

  private static Map<String, DeferredValue> fieldsOf(Yson row, Yson types) {
    return Maps.transformEntries(
        Maps.filterKeys(row.asMap(), name -> !name.equals(Change.OLD_KEY)),
        (name, value) -> deferred(value, ColumnType.parse(types.get(name))));
  }

  private static DeferredValue deferred(Yson value, ColumnType encodedAs) {
    return (type, rules) -> {
      if (!TypeChange.keepsMeaning(encodedAs, type)) {
        throw new BadValueException(
            "the value was encoded as " + encodedAs + ", and cannot be replayed as " + type);
      }
      return value;
    };
  }
}

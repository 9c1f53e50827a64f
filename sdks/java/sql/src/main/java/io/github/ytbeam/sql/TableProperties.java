package io.github.ytbeam.sql;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Streams;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.beam.sdk.extensions.sql.meta.Table;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.values.Row;
import org.jspecify.annotations.Nullable;

/**
 * Reads a table's {@code LOCATION} and {@code TBLPROPERTIES} as a schema transform's options.
 * Beam's own JSON parser takes no maps, and would pass over a misspelt option.
 */
final class TableProperties {
  private static final ImmutableSet<String> JSON_OPTIONS =
      ImmutableSet.of("from_key", "to_key", "placeholders", "attributes");

  private TableProperties() {}

  /** A table has the options of reads and writes alike, so those of {@code others} are skipped. */
  static Row toConfiguration(Table table, Schema options, Schema others) {
    ObjectNode properties = table.getProperties().deepCopy();
    checkArgument(
        !properties.has("error_handling"),
        "SQL has no output for bad rows: drop error_handling from the table %s",
        table.getName());
    checkArgument(
        !properties.has("table") && (table.getLocation() != null || properties.has("table_field")),
        "Give the path of the table %s as LOCATION '//path/to/table'",
        table.getName());
    properties.remove(YsonColumns.PROPERTY.getName());
    others.getFieldNames().stream()
        .filter(name -> !options.hasField(name))
        .forEach(properties::remove);
    return toRow(properties.put("table", table.getLocation()), options);
  }

  /** Returns a list of names that is SQL's own, and no option of a transform. */
  static @Nullable Collection<String> namesIn(Table table, Schema.Field property) {
    return toRow(table.getProperties().deepCopy().retain(property.getName()), Schema.of(property))
        .getArray(0);
  }

  private static Row toRow(JsonNode given, Schema options) {
    given
        .fieldNames()
        .forEachRemaining(
            name ->
                checkArgument(
                    options.hasField(name),
                    "TBLPROPERTIES has %s, which is none of %s",
                    name,
                    options.getFieldNames()));
    Row.Builder row = Row.withSchema(options);
    for (Schema.Field option : options.getFields()) {
      String name = option.getName();
      row.addValue(
          given.hasNonNull(name) ? toValue(name, given.get(name), option.getType()) : null);
    }
    return row.build();
  }

  private static Object toValue(String name, JsonNode value, Schema.FieldType type) {
    return switch (type.getTypeName()) {
      case STRING -> toText(name, value);
      case BOOLEAN -> expect(name, value, value.isBoolean(), "true or false").booleanValue();
      case INT64 ->
          expect(
                  name,
                  value,
                  value.isIntegralNumber() && value.canConvertToLong(),
                  "a whole number")
              .longValue();
      case ARRAY ->
          Streams.stream(expect(name, value, value.isArray(), "an array"))
              .map(item -> toValue(name, item, requireNonNull(type.getCollectionElementType())))
              .toList();
      case MAP -> {
        Map<String, Object> entries = new LinkedHashMap<>();
        for (Map.Entry<String, JsonNode> entry :
            expect(name, value, value.isObject(), "an object").properties()) {
          entries.put(
              entry.getKey(),
              toValue(name, entry.getValue(), requireNonNull(type.getMapValueType())));
        }
        yield entries;
      }
      default ->
          toRow(
              expect(name, value, value.isObject(), "an object"),
              requireNonNull(type.getRowSchema()));
    };
  }

  private static String toText(String name, JsonNode value) {
    if (value.isContainerNode() && JSON_OPTIONS.contains(name)) {
      // Beam has parsed each fraction as a double, and may have rounded it.
      return expect(
              name, value, !hasFraction(value), "the same JSON as a string, to keep every digit")
          .toString();
    }
    return expect(name, value, value.isTextual(), "text").textValue();
  }

  private static boolean hasFraction(JsonNode value) {
    return value.isFloatingPointNumber()
        || Streams.stream(value).anyMatch(TableProperties::hasFraction);
  }

  private static JsonNode expect(String name, JsonNode value, boolean fits, String wanted) {
    checkArgument(fits, "In TBLPROPERTIES, %s has %s where it needs %s", name, value, wanted);
    return value;
  }
}

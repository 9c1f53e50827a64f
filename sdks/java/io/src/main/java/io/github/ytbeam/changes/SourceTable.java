package io.github.ytbeam.changes;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableSet;
import io.github.ytbeam.dynamic.table.TableDefinition;
import io.github.ytbeam.protocol.schema.ColumnType;
import io.github.ytbeam.protocol.schema.SimpleType;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonText;
import io.github.ytbeam.rows.BadValueException;
import io.github.ytbeam.rows.ColumnValues;
import io.github.ytbeam.rows.DerivedTypes;
import io.github.ytbeam.rows.ExactJson;
import io.github.ytbeam.rows.FieldRules;
import io.github.ytbeam.sorted.model.NewSchemas;
import io.github.ytbeam.sorted.model.YtTableSpec;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table of the database as some events describe it.
 *
 * @param types by column, or null if the events have no schemas
 * @param nullIfUnchanged the columns in which Debezium sends null for an unchanged large value
 */
record SourceTable(
    TableDefinition definition,
    @Nullable Map<String, ConnectType> types,
    List<String> nullIfUnchanged) {
  // Debezium reports these in place of a default that is a call, such as now().
  private static final ImmutableSet<Object> STAND_INS =
      ImmutableSet.of(
          Instant.EPOCH,
          LocalDate.EPOCH,
          java.time.Duration.ZERO,
          "1970-01-01T00:00:00.000000Z",
          "1970-01-01T00:00:00Z",
          "00000000-0000-0000-0000-000000000000");

  /**
   * Describes a table that must exist, by its key alone, which a truncation does not tell either.
   */
  static SourceTable untyped(List<String> key) {
    List<Yson> columns = new ArrayList<>();
    key.forEach(name -> columns.add(keyColumn(name, new ColumnType.OptionalType(SimpleType.YSON))));
    return new SourceTable(
        new TableDefinition(
            YsonText.write(Yson.of(Map.of("schema", withVersionColumns(columns)))),
            "the table does not exist, and an event without a schema cannot create it. Set the"
                + " converter's schemas.enable=true, or create the table with the source's"
                + " columns"),
        /* types= */ null,
        /* nullIfUnchanged= */ List.of());
  }

  /**
   * Describes a table by the schemas of its fields.
   *
   * @param customize adds the user's options for new tables
   */
  static SourceTable typed(
      List<String> key, List<?> schemas, UnaryOperator<YtTableSpec> customize) {
    Map<String, ConnectType> types = new HashMap<>();
    Map<String, Yson> keyColumns = new HashMap<>();
    List<Yson> valueColumns = new ArrayList<>();
    Map<String, Yson> defaults = new TreeMap<>();
    List<String> nullIfUnchanged = new ArrayList<>();
    for (Object schema : schemas) {
      Map<String, @Nullable Object> field = ExactJson.asObject(schema, "a field's schema");
      String name = String.valueOf(field.get("field"));
      try {
        checkArgument(
            !TopicPositions.COLUMNS.containsKey(name),
            "the replica needs this name for itself; rename the column");
        ConnectType type = ConnectType.of(field);
        types.put(name, type);
        if (Placeholder.isNullFor(field)) {
          nullIfUnchanged.add(name);
        }
        // Only a key is required, since a required column would have to be in every update.
        ColumnType optional = new ColumnType.OptionalType(type.column());
        if (key.contains(name)) {
          keyColumns.put(
              name,
              keyColumn(
                  name, Objects.equals(field.get("optional"), true) ? optional : type.column()));
        } else {
          valueColumns.add(DerivedTypes.column(name, optional));
          defaultOf(type, field.get("default")).ifPresent(value -> defaults.put(name, value));
        }
      } catch (IllegalArgumentException e) {
        throw inColumn(name, e);
      }
    }
    checkArgument(
        keyColumns.size() == key.size(), "the event's row lacks a column of its key, %s", key);
    Yson columns =
        withVersionColumns(
            Stream.concat(key.stream().map(keyColumns::get), valueColumns.stream()).toList());
    String attributes =
        NewSchemas.definitionOf(
            customize.apply(YtTableSpec.ofSchema(YsonText.write(columns))),
            /* fields= */ null,
            FieldRules.STRICT,
            model -> columns);
    return new SourceTable(
        TableDefinition.of(attributes).withDefaults(defaults), types, nullIfUnchanged);
  }

  /** Returns the values of some columns in the form that the sink takes. */
  Map<String, @Nullable Object> decode(Map<String, @Nullable Object> json, boolean trustsColumns) {
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    json.forEach(
        (name, value) -> {
          try {
            fields.put(name, decode(name, value, trustsColumns));
          } catch (IllegalArgumentException e) {
            throw inColumn(name, e);
          }
        });
    return fields;
  }

  private @Nullable Object decode(String name, @Nullable Object value, boolean trustsColumns) {
    if (types == null) {
      checkArgument(
          !TopicPositions.COLUMNS.containsKey(name),
          "the replica needs this name for itself; rename the column");
      return value == null ? null : new UntypedValue(value, trustsColumns);
    }
    ConnectType type = types.get(name);
    checkArgument(type != null, "it is not in the event's schema");
    return requireNonNull(type).decode(value);
  }

  /**
   * A default that no column can hold, such as infinity, must not keep out the rows that have other
   * values.
   */
  private static Optional<Yson> defaultOf(ConnectType type, @Nullable Object json) {
    try {
      Object value = type.decode(json);
      return value == null || STAND_INS.contains(value)
          ? Optional.empty()
          : Optional.of(ColumnValues.convert(type.column(), value));
    } catch (BadValueException | IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  private static Yson keyColumn(String name, ColumnType type) {
    return DerivedTypes.column(name, type).with("sort_order", Yson.of("ascending"));
  }

  private static Yson withVersionColumns(List<Yson> own) {
    List<Yson> columns = new ArrayList<>(own);
    TopicPositions.COLUMNS.forEach(
        (name, type) -> columns.add(DerivedTypes.column(name, new ColumnType.OptionalType(type))));
    return Yson.of(columns);
  }

  private static IllegalArgumentException inColumn(String name, IllegalArgumentException cause) {
    return new IllegalArgumentException("column \"" + name + "\": " + cause.getMessage(), cause);
  }
}

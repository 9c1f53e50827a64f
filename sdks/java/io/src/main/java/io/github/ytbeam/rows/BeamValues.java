package io.github.ytbeam.rows;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.Schema.FieldType;
import org.apache.beam.sdk.schemas.Schema.LogicalType;
import org.apache.beam.sdk.schemas.logicaltypes.Date;
import org.apache.beam.sdk.schemas.logicaltypes.DateTime;
import org.apache.beam.sdk.schemas.logicaltypes.EnumerationType;
import org.apache.beam.sdk.schemas.logicaltypes.MicrosInstant;
import org.apache.beam.sdk.schemas.logicaltypes.NanosDuration;
import org.apache.beam.sdk.schemas.logicaltypes.NanosInstant;
import org.apache.beam.sdk.schemas.logicaltypes.OneOfType;
import org.apache.beam.sdk.schemas.logicaltypes.Time;
import org.apache.beam.sdk.schemas.logicaltypes.Timestamp;
import org.apache.beam.sdk.schemas.logicaltypes.UuidLogicalType;
import org.apache.beam.sdk.values.Row;
import org.jspecify.annotations.Nullable;

/** Takes values out of Beam rows, in a form that needs no schema to be understood. */
public final class BeamValues {
  private BeamValues() {}

  /** Returns a row's fields by name, in order. Nested rows stay rows. */
  public static Map<String, @Nullable Object> fieldsOf(Row row) {
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    List<Schema.Field> schema = row.getSchema().getFields();
    for (int i = 0; i < schema.size(); i++) {
      fields.put(schema.get(i).getName(), plain(schema.get(i).getType(), row.getValue(i)));
    }
    return fields;
  }

  /** Returns the kind of a logical type's values, or nothing if its base type stands in for it. */
  static Optional<ValueKind> kindOf(LogicalType<?, ?> type) {
    if (type instanceof MicrosInstant
        || type instanceof NanosInstant
        || type instanceof Timestamp
        || type instanceof Date
        || type instanceof DateTime) {
      return Optional.of(ValueKind.MOMENT);
    } else if (type instanceof NanosDuration || type instanceof Time) {
      return Optional.of(ValueKind.DURATION);
    } else if (type instanceof UuidLogicalType) {
      return Optional.of(ValueKind.UUID);
    } else if (type instanceof EnumerationType) {
      return Optional.of(ValueKind.TEXT);
    }
    return type instanceof OneOfType ? Optional.of(ValueKind.CHOICE) : Optional.empty();
  }

  private static @Nullable Object plain(FieldType type, @Nullable Object value) {
    if (value == null) {
      return null;
    }
    if (YsonType.is(type)) {
      return new YsonType.Value((String) value);
    }
    return switch (type.getTypeName()) {
      case LOGICAL_TYPE -> plainLogical(requireNonNull(type.getLogicalType()), value);
      case ARRAY, ITERABLE -> {
        FieldType itemType = requireNonNull(type.getCollectionElementType());
        List<@Nullable Object> items = new ArrayList<>();
        ((Iterable<?>) value).forEach(item -> items.add(plain(itemType, item)));
        yield items;
      }
      case MAP -> {
        FieldType keyType = requireNonNull(type.getMapKeyType());
        FieldType valueType = requireNonNull(type.getMapValueType());
        Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
        ((Map<?, ?>) value).forEach((k, v) -> entries.put(plain(keyType, k), plain(valueType, v)));
        yield entries;
      }
      default -> value;
    };
  }

  private static @Nullable Object plainLogical(LogicalType<?, ?> type, Object value) {
    if (type instanceof EnumerationType enumeration) {
      return enumeration.toString((EnumerationType.Value) value);
    }
    if (type instanceof OneOfType oneOf) {
      OneOfType.Value chosen = (OneOfType.Value) value;
      String name = oneOf.getCaseEnumType().toString(chosen.getCaseType());
      Schema cases = oneOf.getOneOfSchema();
      return new Choice(
          name, cases.indexOf(name), plain(cases.getField(name).getType(), chosen.getValue()));
    }
    if (kindOf(type).isPresent()) {
      return value;
    }
    @SuppressWarnings("unchecked") // A row holds the input type of its logical fields.
    LogicalType<Object, ?> custom = (LogicalType<Object, ?>) type;
    return plain(type.getBaseType(), custom.toBaseType(value));
  }
}

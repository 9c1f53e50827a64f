package io.github.ytbeam.rows;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.beam.sdk.annotations.Internal;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.Schema.FieldType;
import org.apache.beam.sdk.schemas.Schema.LogicalType;
import org.apache.beam.sdk.schemas.logicaltypes.EnumerationType;
import org.apache.beam.sdk.schemas.logicaltypes.OneOfType;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.jspecify.annotations.Nullable;

/** Turns the fields of Beam rows into "plain" values: ones that need no schema to be understood. */
@Internal
public final class BeamValues {
  static final String UNKNOWN_ENUM =
      "the enum holds a number for which its schema has no name; update the schema";

  /** Stands in for a field that could not be read, so that only a write which needs it fails. */
  record Unreadable(String reason) implements Serializable {}

  private BeamValues() {}

  /** Returns the schema of a sink's input, and refuses input that has nothing to write. */
  public static Schema schemaOf(PCollection<?> input, FieldRules rules, String remedy) {
    checkArgument(input.hasSchema(), "The elements have no Beam schema: %s", remedy);
    checkArgument(
        input.getSchema().getFieldCount() > 0,
        "The elements' Beam schema has no fields, which is what JavaFieldSchema infers for a record or a"
            + " class whose fields are private: make them public, or use JavaBeanSchema, AutoValueSchema or Row");
    rules.checkNames(input.getSchema());
    return input.getSchema();
  }

  /** Returns a row's fields by name, in order. Nested rows stay rows. */
  public static RowFields fieldsOf(Row row) {
    @Nullable Object[] values = new Object[row.getSchema().getFieldCount()];
    for (int i = 0; i < values.length; i++) {
      values[i] = fieldOf(row, i);
    }
    return new RowFields(row.getSchema(), values);
  }

  /** Returns whether a field's values are text, as those of a {@code VARCHAR} or an enum are. */
  public static boolean isText(FieldType field) {
    return (!YsonType.is(field) || YsonType.isUnclear(field))
        && ValueCategory.ofField(field) == ValueCategory.TEXT;
  }

  /** Returns the value of a field that {@link #isText}. */
  public static @Nullable String textOf(Row row, String field) {
    Object value = fieldOf(row, row.getSchema().indexOf(field));
    if (value instanceof Unreadable unreadable) {
      throw new IllegalArgumentException("In \"" + field + "\", " + unreadable.reason());
    }
    return value instanceof YsonType.Unclear unclear
        ? unclear.text()
        : Objects.toString(value, null);
  }

  private static @Nullable Object fieldOf(Row row, int index) {
    FieldType type = row.getSchema().getField(index).getType();
    try {
      return plain(type, row.getValue(index));
    } catch (BadValueException e) {
      return new Unreadable(String.valueOf(e.getMessage()));
    } catch (RuntimeException e) {
      // A row that wraps a Java object calls the object's getters only here, and they may throw.
      return new Unreadable(causeOf(e, type));
    }
  }

  /** Explains a failed getter without the exception's message, which may quote the value. */
  private static String causeOf(RuntimeException failure, FieldType type) {
    if (String.valueOf(failure.getMessage()).startsWith("Null value set on non-nullable field")) {
      return "the value is null, and its Beam field is non-nullable; mark the field @Nullable";
    }
    return failure instanceof IllegalArgumentException && holdsEnum(type)
        ? UNKNOWN_ENUM
        : "reading the field threw "
            + failure.getClass().getName()
            + "; check that it fits its Beam type, and is null only if nullable";
  }

  private static boolean holdsEnum(FieldType type) {
    return type.getLogicalType() instanceof EnumerationType
        || Stream.of(type.getCollectionElementType(), type.getMapValueType())
            .anyMatch(part -> part != null && holdsEnum(part));
  }

  private static @Nullable Object plain(FieldType type, @Nullable Object value)
      throws BadValueException {
    if (value == null) {
      return null;
    }
    if (YsonType.is(type)) {
      return YsonType.toPlain(type, value);
    }
    return switch (type.getTypeName()) {
      case LOGICAL_TYPE -> plainLogical(requireNonNull(type.getLogicalType()), value);
      case ARRAY, ITERABLE -> {
        FieldType itemType = requireNonNull(type.getCollectionElementType());
        List<@Nullable Object> items = new ArrayList<>();
        for (Object item : (Iterable<?>) value) {
          items.add(plain(itemType, item));
        }
        yield items;
      }
      case MAP -> {
        FieldType keyType = requireNonNull(type.getMapKeyType());
        FieldType valueType = requireNonNull(type.getMapValueType());
        Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
        for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
          entries.put(plain(keyType, entry.getKey()), plain(valueType, entry.getValue()));
        }
        yield entries;
      }
      default -> value;
    };
  }

  private static @Nullable Object plainLogical(LogicalType<?, ?> type, Object value)
      throws BadValueException {
    if (type instanceof OneOfType oneOf) {
      OneOfType.Value chosen = (OneOfType.Value) value;
      String name = oneOf.getCaseEnumType().toString(chosen.getCaseType());
      Schema cases = oneOf.getOneOfSchema();
      return new Choice(
          name, cases.indexOf(name), plain(cases.getField(name).getType(), chosen.getValue()));
    }
    Optional<Meaning> meaning = Meaning.of(type);
    return meaning.isPresent()
        ? meaning.get().toPlain(Meaning.untyped(type), value)
        : plain(type.getBaseType(), Meaning.untyped(type).toBaseType(value));
  }
}

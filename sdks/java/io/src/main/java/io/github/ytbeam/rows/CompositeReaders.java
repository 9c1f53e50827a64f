package io.github.ytbeam.rows;

import static java.util.Objects.requireNonNull;

import io.github.ytbeam.protocol.schema.ColumnType;
import io.github.ytbeam.protocol.schema.ColumnType.DictType;
import io.github.ytbeam.protocol.schema.ColumnType.ListType;
import io.github.ytbeam.protocol.schema.ColumnType.StructType;
import io.github.ytbeam.protocol.schema.ColumnType.TupleType;
import io.github.ytbeam.protocol.schema.ColumnType.VariantType;
import io.github.ytbeam.protocol.yson.Yson;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.Schema.FieldType;
import org.apache.beam.sdk.schemas.logicaltypes.OneOfType;
import org.apache.beam.sdk.values.Row;
import org.jspecify.annotations.Nullable;

/** The readers of lists, structs, tuples, dicts and variants, from their named YSON form. */
final class CompositeReaders {
  private CompositeReaders() {}

  static Optional<FieldReader> of(ColumnType type, FieldType field) throws BadValueException {
    FieldType item = field.getCollectionElementType();
    Schema row = field.getRowSchema();
    if (item != null && type instanceof ListType list) {
      return Optional.of(list(FieldReader.of(list.item(), item)));
    } else if (item != null && type instanceof DictType dict) {
      return Optional.of(list(FieldReader.of(new TupleType(dict.parts()), item)));
    } else if (field.getTypeName().isMapType() && type instanceof DictType dict) {
      return Optional.of(map(dict, field));
    } else if (row != null && (type instanceof StructType || type instanceof TupleType)) {
      return Optional.of(row(type, row));
    } else if (field.getLogicalType() instanceof OneOfType oneOf
        && type instanceof VariantType variant) {
      return Optional.of(oneOf(variant.over(), oneOf));
    }
    return Optional.empty();
  }

  private static FieldReader list(FieldReader item) {
    return stored -> {
      List<@Nullable Object> items = new ArrayList<>();
      for (Yson each : stored.asList()) {
        items.add(part(item, each, () -> "[" + items.size() + "]"));
      }
      return items;
    };
  }

  private static FieldReader map(DictType type, FieldType field) throws BadValueException {
    FieldReader key = FieldReader.of(type.key(), requireNonNull(field.getMapKeyType()));
    FieldReader value = FieldReader.of(type.value(), requireNonNull(field.getMapValueType()));
    return stored -> {
      Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
      for (Yson pair : stored.asList()) {
        entries.put(key.read(pair.asList().get(0)), value.read(pair.asList().get(1)));
      }
      if (entries.size() < stored.asList().size()) {
        throw new BadValueException("the dict has a key twice; read it as an array of pairs");
      }
      return entries;
    };
  }

  private static FieldReader row(ColumnType type, Schema schema) throws BadValueException {
    List<FieldReader> readers = parts(type, schema);
    return stored -> {
      List<@Nullable Object> values = new ArrayList<>();
      for (FieldReader reader : readers) {
        String name = schema.nameOf(values.size());
        Yson content =
            type instanceof StructType
                ? stored.getOrDefault(name, Yson.entity())
                : stored.asList().get(values.size());
        values.add(part(reader, content, () -> "." + name));
      }
      return Row.withSchema(schema).attachValues(values);
    };
  }

  private static FieldReader oneOf(ColumnType over, OneOfType type) throws BadValueException {
    Schema cases = type.getOneOfSchema();
    List<FieldReader> readers = parts(over, cases);
    return stored -> {
      Yson tag = stored.asList().get(0);
      int chosen = over instanceof StructType ? cases.indexOf(tag.asString()) : (int) tag.asLong();
      String name = cases.nameOf(chosen);
      Object content = part(readers.get(chosen), stored.asList().get(1), () -> "." + name);
      if (content == null) {
        throw new BadValueException("a one-of cannot hold null; read the variant as text");
      }
      return type.createValue(name, content);
    };
  }

  /** Matches a struct's members by name, and a tuple's by position. */
  private static List<FieldReader> parts(ColumnType type, Schema schema) throws BadValueException {
    if (type instanceof TupleType && schema.getFieldCount() != type.parts().size()) {
      throw new BadValueException(
          type + " cannot be read as " + schema.getFieldCount() + " fields");
    }
    List<FieldReader> readers = new ArrayList<>();
    for (Schema.Field field : schema.getFields()) {
      int position =
          type instanceof TupleType
              ? readers.size()
              : FieldTypes.partNames(type).indexOf(field.getName());
      if (position < 0) {
        throw new BadValueException(type + " has no member \"" + field.getName() + "\"");
      }
      readers.add(FieldReader.of(type.parts().get(position), field.getType()));
    }
    return readers;
  }

  private static @Nullable Object part(FieldReader reader, Yson stored, Supplier<String> place)
      throws BadValueException {
    try {
      return reader.read(stored);
    } catch (BadValueException e) {
      throw e.inside(place.get());
    }
  }
}

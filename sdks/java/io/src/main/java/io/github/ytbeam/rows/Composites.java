package io.github.ytbeam.rows;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.github.ytbeam.protocol.schema.ColumnType;
import io.github.ytbeam.protocol.schema.ColumnType.DictType;
import io.github.ytbeam.protocol.schema.ColumnType.ListType;
import io.github.ytbeam.protocol.schema.ColumnType.Member;
import io.github.ytbeam.protocol.schema.ColumnType.StructType;
import io.github.ytbeam.protocol.schema.ColumnType.TupleType;
import io.github.ytbeam.protocol.schema.ColumnType.VariantType;
import io.github.ytbeam.protocol.yson.Yson;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.values.Row;
import org.jspecify.annotations.Nullable;

/**
 * Converts values to lists, structs, tuples, dicts and variants, in their named YSON form.
 *
 * <p>A null list, an empty list and a struct of nulls are distinct. A dict keeps the order of its
 * source. A one-of picks its alternative by its case's name, or by its position. In an optional of
 * an optional, null is the outer null, and only YSON text can express the inner one.
 *
 * @param depth how deep the value is nested in its column, counting from 1
 */
record Composites(FieldRules rules, int depth) {
  /** Converts a value whose category {@linkplain ValueCategory#canBecome can become} the type. */
  Yson convert(ColumnType type, Object value) throws BadValueException {
    if (type instanceof ListType list) {
      List<Yson> items = new ArrayList<>();
      for (Object item : (Iterable<?>) value) {
        items.add(item(list.item(), item, items.size()));
      }
      return Yson.of(items);
    } else if (type instanceof StructType struct) {
      boolean bothEmpty =
          struct.members().isEmpty() && value instanceof Row row && row.getFieldCount() == 0;
      return struct(struct, bothEmpty ? new HashMap<>() : namedParts(value));
    } else if (type instanceof TupleType tuple) {
      return tuple(tuple.elements(), value);
    } else if (type instanceof DictType dict) {
      return dict(dict, value);
    }
    return variant((VariantType) type, value);
  }

  /** Returns a new map of the parts of a row, a one-of value or a map with text keys. */
  static Map<String, @Nullable Object> namedParts(Object value) throws BadValueException {
    if (value instanceof Row row) {
      if (row.getFieldCount() == 0) {
        throw new BadValueException(TypeFit.lostContent());
      }
      return new LinkedHashMap<>(BeamValues.fieldsOf(row));
    }
    Map<?, ?> entries =
        value instanceof Choice choice
            ? Collections.singletonMap(choice.name(), choice.value())
            : (Map<?, ?>) value;
    Map<String, @Nullable Object> parts = new LinkedHashMap<>();
    for (Map.Entry<?, ?> entry : entries.entrySet()) {
      Object key = entry.getKey();
      if (key == null || ValueCategory.of(key) != ValueCategory.TEXT) {
        throw new BadValueException("the map's keys must be text");
      }
      parts.put(Texts.wellFormed(key.toString()), entry.getValue());
    }
    if (parts.size() != entries.size()) {
      throw new BadValueException("two of the map's keys have the same text");
    }
    return parts;
  }

  private Yson struct(StructType type, Map<String, @Nullable Object> parts)
      throws BadValueException {
    List<String> names = FieldTypes.partNames(type);
    @Nullable String[] fields = new String[names.size()];
    for (String field : parts.keySet()) {
      int index = rules.indexOf(field, names);
      if (index >= 0 && fields[index] != null) {
        throw new BadValueException(TypeFit.sharedName(fields[index], field, names.get(index)));
      } else if (index >= 0) {
        fields[index] = field;
      } else if (!rules.ignores(field, names)) {
        throw new BadValueException(TypeFit.unknownMember(field, type, rules));
      }
    }
    Map<String, Yson> members = new LinkedHashMap<>();
    for (Member member : type.members()) {
      String field = fields[members.size()];
      if (field == null && !member.type().nullable()) {
        throw new BadValueException("the required member \"" + member.name() + "\" is missing");
      }
      members.put(
          member.name(), field == null ? Yson.entity() : member(member, field, parts.get(field)));
    }
    return Yson.of(members);
  }

  private Yson tuple(List<ColumnType> types, Object value) throws BadValueException {
    List<?> parts =
        Lists.newArrayList(
            value instanceof Row row ? BeamValues.fieldsOf(row).values() : (Iterable<?>) value);
    if (parts.size() != types.size()) {
      throw new BadValueException("expected " + types.size() + " items but got " + parts.size());
    }
    List<Yson> items = new ArrayList<>();
    for (int i = 0; i < parts.size(); i++) {
      items.add(item(types.get(i), parts.get(i), i));
    }
    return Yson.of(items);
  }

  private Yson dict(DictType type, Object value) throws BadValueException {
    Iterable<?> pairs =
        value instanceof Map<?, ?> map
            ? Iterables.transform(
                map.entrySet(),
                entry -> Lists.<Object>newArrayList(entry.getKey(), entry.getValue()))
            : (Iterable<?>) value;
    return convert(new ListType(new TupleType(List.of(type.key(), type.value()))), pairs);
  }

  private Yson variant(VariantType type, Object value) throws BadValueException {
    Map<String, @Nullable Object> parts = namedParts(value);
    if (parts.size() != 1) {
      throw new BadValueException("a variant takes a map of one entry, not " + parts.size());
    }
    String name = Iterables.getOnlyElement(parts.keySet());
    if (type.over() instanceof StructType named) {
      int index = rules.indexOf(name, FieldTypes.partNames(named));
      if (index >= 0) {
        Member member = named.members().get(index);
        return Yson.of(List.of(Yson.of(member.name()), member(member, name, parts.get(name))));
      }
    } else if (type.over() instanceof TupleType unnamed) {
      String position = value instanceof Choice choice ? String.valueOf(choice.position()) : name;
      for (int i = 0; i < unnamed.elements().size(); i++) {
        if (String.valueOf(i).equals(position)) {
          Yson content = item(unnamed.elements().get(i), parts.get(name), i);
          return Yson.of(List.of(Yson.of(i), content));
        }
      }
    }
    throw new BadValueException(TypeFit.unknownMember(name, type, rules));
  }

  private Yson item(ColumnType type, @Nullable Object value, int index) throws BadValueException {
    try {
      return ColumnValues.convert(type, value, rules, depth + 1);
    } catch (BadValueException e) {
      throw e.inside("[" + index + "]");
    }
  }

  private Yson member(Member member, String field, @Nullable Object value)
      throws BadValueException {
    try {
      return ColumnValues.convert(member.type(), value, rules.inside(field), depth + 1);
    } catch (BadValueException e) {
      throw e.inside("." + member.name());
    }
  }
}

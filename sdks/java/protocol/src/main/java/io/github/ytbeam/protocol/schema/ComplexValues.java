package io.github.ytbeam.protocol.schema;

import com.google.errorprone.annotations.FormatMethod;
import io.github.ytbeam.protocol.schema.ColumnType.DictType;
import io.github.ytbeam.protocol.schema.ColumnType.ListType;
import io.github.ytbeam.protocol.schema.ColumnType.Member;
import io.github.ytbeam.protocol.schema.ColumnType.OptionalType;
import io.github.ytbeam.protocol.schema.ColumnType.StructType;
import io.github.ytbeam.protocol.schema.ColumnType.VariantType;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;

/**
 * Converts composite values between a client's form and the stored one, which is positional.
 *
 * @param namedMembers whether the client writes structs as maps, and variants with names
 * @param namedDicts whether the client writes dicts with string keys as maps
 */
public record ComplexValues(boolean namedMembers, boolean namedDicts) {

  /** Converts only where the forms differ. A mistake anywhere else is found at the commit. */
  public Yson toStored(ColumnType columnType, Yson value) {
    if (!Types.anyWithin(columnType, this::differs)) {
      return value;
    }
    ColumnType type = Types.untagged(columnType);
    if (!differs(type)) {
      return mapParts(type, value, this::toStored);
    }
    if (type instanceof StructType struct) {
      return mapParts(type, positional(struct, value.asMap()), this::toStored);
    }
    if (type instanceof DictType) {
      List<Yson> pairs = new ArrayList<>();
      value.asMap().forEach((key, item) -> pairs.add(pair(Yson.of(key), item)));
      return mapParts(type, Yson.of(pairs), this::toStored);
    }
    List<Yson> tagged = itemsOf(value, 2);
    String name = tagged.get(0).asString();
    int index = Types.memberNames(type).indexOf(name);
    check(index >= 0, "Unknown variant field \"%s\"", name);
    return mapParts(type, pair(Yson.of(index), tagged.get(1)), this::toStored);
  }

  /** Returns a stored value with structs as maps, and variants with names. */
  public static Yson toNamed(ColumnType columnType, Yson value) {
    if (columnType.valueType() != ValueType.COMPOSITE || value.isEntity()) {
      return value;
    }
    ColumnType type = Types.untagged(columnType);
    Yson converted = mapParts(type, value, ComplexValues::toNamed);
    if (!Types.isNamed(type)) {
      return converted;
    }
    List<String> names = Types.memberNames(type);
    List<Yson> items = converted.asList();
    if (type instanceof VariantType) {
      return pair(Yson.of(names.get((int) items.get(0).asLong())), items.get(1));
    }
    Map<String, Yson> members = new LinkedHashMap<>();
    for (int i = 0; i < names.size(); i++) {
      members.put(names.get(i), i < items.size() ? items.get(i) : Yson.entity());
    }
    return Yson.of(members);
  }

  /**
   * Checks the outermost shape of a positional value, and changes each of its parts.
   *
   * @throws YsonException if the shape does not fit the type
   */
  public static Yson mapParts(
      ColumnType type, Yson value, BiFunction<ColumnType, Yson, Yson> change) {
    check(value.attributes().isEmpty(), "Unexpected attributes in a value of type %s", type);
    if (type instanceof OptionalType optional) {
      if (value.isEntity()) {
        return value;
      }
      return optional.item().nullable()
          ? Yson.of(List.of(change.apply(optional.item(), itemsOf(value, 1).get(0))))
          : change.apply(optional.item(), value);
    }
    if (type instanceof ListType || type instanceof DictType) {
      ColumnType itemType = Types.itemOf(type);
      return Yson.of(value.asList().stream().map(item -> change.apply(itemType, item)).toList());
    }
    List<ColumnType> parts = Types.parts(type);
    if (type instanceof VariantType) {
      List<Yson> tagged = itemsOf(value, 2);
      long index = tagged.get(0) instanceof Yson.Int64 tag ? tag.value() : -1;
      check(index >= 0 && index < parts.size(), "Variant tag is not in [0, %d)", parts.size());
      return pair(tagged.get(0), change.apply(parts.get((int) index), tagged.get(1)));
    }
    List<Yson> items = value.asList();
    check(items.size() <= parts.size(), "Too many items in a value of type %s", type);
    List<Yson> changed = new ArrayList<>();
    for (int i = 0; i < parts.size(); i++) {
      if (i < items.size()) {
        changed.add(change.apply(parts.get(i), items.get(i)));
      } else {
        boolean mayBeLeftOut = type instanceof StructType && parts.get(i).nullable();
        check(mayBeLeftOut, "Too few items in a value of type %s", type);
      }
    }
    return Yson.of(changed);
  }

  private boolean differs(ColumnType type) {
    if (type instanceof DictType dict) {
      ColumnType key = Types.untagged(dict.key());
      return namedDicts && (key == SimpleType.STRING || key == SimpleType.UTF8);
    }
    return namedMembers && Types.isNamed(type);
  }

  private static Yson positional(StructType struct, Map<String, Yson> fields) {
    List<String> names = Types.memberNames(struct);
    for (String name : fields.keySet()) {
      check(names.contains(name), "Unknown field \"%s\"", name);
    }
    List<Yson> items = new ArrayList<>();
    for (Member member : struct.members()) {
      boolean present = fields.containsKey(member.name());
      check(present || member.type().nullable(), "Field \"%s\" is missing", member.name());
      items.add(fields.getOrDefault(member.name(), Yson.entity()));
    }
    return Yson.of(items);
  }

  private static List<Yson> itemsOf(Yson list, int count) {
    List<Yson> items = list.asList();
    check(items.size() == count, "Expected a list of %d items, got %d", count, items.size());
    return items;
  }

  private static Yson pair(Yson first, Yson second) {
    return Yson.of(List.of(first, second));
  }

  @FormatMethod
  private static void check(boolean condition, String message, Object... arguments) {
    if (!condition) {
      throw new YsonException(message.formatted(arguments));
    }
  }
}

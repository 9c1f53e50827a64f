package io.github.ytbeam.emulator.values;

import com.google.common.collect.Lists;
import io.github.ytbeam.emulator.schema.Rowset;
import io.github.ytbeam.protocol.schema.ColumnType;
import io.github.ytbeam.protocol.schema.ColumnType.Member;
import io.github.ytbeam.protocol.schema.ColumnType.OptionalType;
import io.github.ytbeam.protocol.schema.ColumnType.TupleType;
import io.github.ytbeam.protocol.schema.ColumnType.VariantType;
import io.github.ytbeam.protocol.schema.ComplexValues;
import io.github.ytbeam.protocol.schema.SimpleType;
import io.github.ytbeam.protocol.schema.Types;
import io.github.ytbeam.protocol.yson.Yson;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Turns a table's values into plain Java ones, in the two ways that {@code YtEmulator} describes.
 */
public enum JavaValues {
  /** Decimals and UUIDs are bytes, and times are counts. */
  STORED,
  /** Each value has the Java type that its column's type calls for. */
  DECODED;

  /** Returns a view that converts a row on access, so that a large table fits in memory. */
  public List<Map<String, Object>> of(Rowset rowset) {
    return Collections.unmodifiableList(
        Lists.transform(rowset.rows(), row -> ofRow(rowset.columns(), row)));
  }

  /** Converts a row, leaving out the columns for which it holds a Java null. */
  private Map<String, Object> ofRow(List<Member> columns, Yson[] row) {
    Map<String, Object> values = new LinkedHashMap<>();
    for (int i = 0; i < row.length; i++) {
      if (row[i] != null) {
        ColumnType type = columns.get(i).type();
        values.put(columns.get(i).name(), ofValue(type, ComplexValues.toNamed(type, row[i])));
      }
    }
    return values;
  }

  /** Converts a value in the form that clients get, where the members of structs have names. */
  public @Nullable Object ofValue(ColumnType declared, Yson node) {
    ColumnType untagged = Types.untagged(declared);
    // A newer server's type has no known parts, like an untyped value.
    ColumnType type = untagged instanceof ColumnType.UnknownType ? SimpleType.YSON : untagged;
    Yson value = node.withoutAttributes();
    if (type instanceof OptionalType optional && !optional.item().nullable()) {
      return ofValue(optional.item(), value);
    } else if (value.isEntity()) {
      return null;
    } else if (value instanceof Yson.ListNode list) {
      List<@Nullable Object> items = new ArrayList<>();
      for (Yson item : list.items()) {
        items.add(ofValue(typeOfItem(type, list.items(), items.size()), item));
      }
      return items;
    } else if (value instanceof Yson.MapNode map) {
      Map<String, @Nullable Object> entries = new LinkedHashMap<>();
      map.entries()
          .forEach((key, item) -> entries.put(key, ofValue(typeOfMember(type, key), item)));
      return entries;
    }
    return this == STORED ? Scalars.stored(type, value) : Scalars.decoded(type, value);
  }

  private static ColumnType typeOfItem(ColumnType type, List<Yson> items, int index) {
    if (type instanceof TupleType || type instanceof OptionalType) {
      return Types.parts(type).get(index);
    }
    if (!(type instanceof VariantType)) {
      return type == SimpleType.YSON ? type : Types.itemOf(type);
    }
    if (index == 0) {
      return SimpleType.YSON;
    }
    return items.get(0) instanceof Yson.Int64 tag
        ? Types.parts(type).get((int) tag.value())
        : typeOfMember(type, items.get(0).asString());
  }

  private static ColumnType typeOfMember(ColumnType type, String name) {
    return type == SimpleType.YSON
        ? type
        : Types.parts(type).get(Types.memberNames(type).indexOf(name));
  }
}

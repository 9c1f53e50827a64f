package io.github.ytbeam.cli.show;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import com.google.common.base.CharMatcher;
import io.github.ytbeam.protocol.schema.ColumnType;
import io.github.ytbeam.protocol.schema.ColumnType.DictType;
import io.github.ytbeam.protocol.schema.ColumnType.ListType;
import io.github.ytbeam.protocol.schema.ColumnType.Member;
import io.github.ytbeam.protocol.schema.ColumnType.OptionalType;
import io.github.ytbeam.protocol.schema.ColumnType.StructType;
import io.github.ytbeam.protocol.schema.ColumnType.TaggedType;
import io.github.ytbeam.protocol.schema.ColumnType.TupleType;
import io.github.ytbeam.protocol.schema.ColumnType.VariantType;
import io.github.ytbeam.protocol.schema.SimpleType;
import io.github.ytbeam.protocol.schema.TableSchema;
import java.math.BigDecimal;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Shows values, as {@code YtEmulator.readDecodedTable} returns them, the way a line would give
 * them.
 */
public final class ReadableValues {
  private static final String HEX = "0x";
  private static final ObjectMapper JSON = new ObjectMapper();

  private ReadableValues() {}

  /** Returns some rows below the names of their columns. */
  public static TextTable table(TableSchema schema, List<? extends Map<String, ?>> rows) {
    TextTable table = new TextTable(schema.names());
    for (Map<String, ?> row : rows) {
      table.add(
          schema.columns().stream()
              .map(column -> text(column.type(), row.get(column.name())))
              .toList());
    }
    return table;
  }

  /** Returns JSON, or bare text where that cannot be mistaken for something else. */
  private static String text(ColumnType type, @Nullable Object value) {
    JsonNode json = toJson(type, value);
    String bare = json.asText();
    boolean plain =
        json.isTextual()
            && type.present() != SimpleType.YSON
            && !bare.isEmpty()
            && !bare.equals("null")
            && !bare.startsWith(HEX)
            && !bare.startsWith("\"")
            && bare.equals(bare.strip())
            && CharMatcher.javaIsoControl().matchesNoneOf(bare);
    return plain ? bare : json.toString();
  }

  private static JsonNode toJson(ColumnType type, @Nullable Object value) {
    if (value == null) {
      return JSON.nullNode();
    } else if (type.parts().isEmpty()) {
      return untyped(value);
    } else if (type instanceof TaggedType tagged) {
      return toJson(tagged.item(), value);
    } else if (type instanceof OptionalType optional) {
      ColumnType item = optional.item();
      return toJson(item, item.nullable() ? ((List<?>) value).get(0) : value);
    } else if (type instanceof StructType struct) {
      ObjectNode members = JSON.createObjectNode();
      for (Member member : struct.members()) {
        members.set(member.name(), toJson(member.type(), ((Map<?, ?>) value).get(member.name())));
      }
      return members;
    } else if (type instanceof VariantType variant) {
      Object tag = ((List<?>) value).get(0);
      ColumnType chosen = alternative(variant, tag);
      return JSON.createObjectNode().set(tag.toString(), toJson(chosen, ((List<?>) value).get(1)));
    }
    ArrayNode items = JSON.createArrayNode();
    for (Object item : (List<?>) value) {
      items.add(toJson(itemType(type, items.size()), item));
    }
    return items;
  }

  private static ColumnType itemType(ColumnType sequence, int index) {
    if (sequence instanceof ListType list) {
      return list.item();
    }
    return sequence instanceof DictType
        ? new TupleType(sequence.parts())
        : sequence.parts().get(index);
  }

  private static ColumnType alternative(VariantType variant, Object tag) {
    int index =
        variant.over() instanceof StructType named
            ? named.members().stream().map(Member::name).toList().indexOf(tag.toString())
            : ((Number) tag).intValue();
    return variant.over().parts().get(index);
  }

  private static JsonNode untyped(@Nullable Object value) {
    if (value instanceof List<?> items) {
      return JSON.createArrayNode().addAll(items.stream().map(ReadableValues::untyped).toList());
    } else if (value instanceof Map<?, ?> entries) {
      ObjectNode object = JSON.createObjectNode();
      entries.forEach((key, item) -> object.set(String.valueOf(key), untyped(item)));
      return object;
    } else if (value instanceof byte[] bytes) {
      return unquoted(HEX + HexFormat.of().formatHex(bytes));
    } else if (value instanceof BigDecimal decimal) {
      return unquoted(decimal.toPlainString());
    } else if (value == null || value instanceof Number || value instanceof Boolean) {
      return unquoted(String.valueOf(value));
    }
    return JSON.getNodeFactory().textNode(value.toString());
  }

  /** Jackson would quote NaN and the infinities, which would then look like text. */
  private static JsonNode unquoted(String text) {
    return JSON.getNodeFactory().rawValueNode(new RawValue(text));
  }
}

package io.github.ytbeam.changes;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.google.common.collect.ImmutableSet;
import com.google.common.io.BaseEncoding;
import com.google.common.primitives.Bytes;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Recognizes what Debezium sends in place of a large value that an update has not changed. */
final class Placeholder {
  static final String DEFAULT = "__debezium_unavailable_value";

  private static final ImmutableSet<String> ITEMS_WITH_ONE =
      ImmutableSet.of(
          "int32",
          "int64",
          "string",
          "bytes",
          "io.debezium.time.Date",
          "io.debezium.data.Json",
          "io.debezium.data.Uuid");

  private final Set<String> texts;
  private final Set<List<?>> arrays;
  private final int longestText;

  /** Takes the value of Debezium's {@code unavailable.value.placeholder}. */
  Placeholder(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    String base64 = BaseEncoding.base64().encode(bytes);
    String hstore = JsonNodeFactory.instance.objectNode().put(text, text).toString();
    this.texts = Set.of(text, base64, hstore);
    this.longestText = texts.stream().mapToInt(String::length).max().orElseThrow();
    this.arrays =
        Set.of(
            List.of(text),
            List.of(base64),
            List.of(UUID.nameUUIDFromBytes(bytes).toString()),
            Bytes.asList(bytes).stream().map(Byte::intValue).toList());
  }

  /** Returns whether a field is an array for which Debezium has no placeholder, and sends null. */
  static boolean isNullFor(Map<String, @Nullable Object> field) {
    return field.get("items") instanceof Map<?, ?> item
        && !ITEMS_WITH_ONE.contains(item.get(item.containsKey("name") ? "name" : "type"));
  }

  boolean matches(@Nullable Object json) {
    return json instanceof String text
        ? text.length() <= longestText && texts.contains(text)
        : json instanceof List && arrays.contains(json);
  }
}

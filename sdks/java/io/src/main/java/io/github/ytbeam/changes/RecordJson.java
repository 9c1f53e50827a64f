package io.github.ytbeam.changes;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableList;
import io.github.ytbeam.rows.ExactJson;
import java.util.Map;
import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.Nullable;

/** A record as one line of JSON, which is its form in files and in dead letters. */
@Internal
public final class RecordJson {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final ImmutableList<String> NEEDED = ImmutableList.of("offset", "key", "value");

  private RecordJson() {}

  /**
   * Makes a record of a line's fields. Its key, value and headers may be JSON, or text that holds
   * JSON.
   *
   * @throws IllegalArgumentException if the fields are not those of a record
   */
  public static YtChangeRecord parse(Map<String, @Nullable Object> line) {
    checkArgument(
        line.keySet().containsAll(NEEDED),
        "a record needs the fields %s, and this has %s",
        NEEDED,
        line.keySet());
    Object partition = requireNonNullElse(line.get("partition"), 0);
    Object offset = line.get("offset");
    checkArgument(
        partition instanceof Integer && (offset instanceof Integer || offset instanceof Long),
        "a record's offset and partition must be whole numbers");
    YtChangeRecord record =
        YtChangeRecord.of(
            (Integer) partition,
            ((Number) requireNonNull(offset)).longValue(),
            bytesOf(line.get("key")),
            bytesOf(line.get("value")));
    for (Map.Entry<String, @Nullable Object> header :
        ExactJson.asObject(requireNonNullElse(line.get("headers"), Map.of()), "the field headers")
            .entrySet()) {
      record = record.withHeader(header.getKey(), bytesOf(header.getValue()));
    }
    return record;
  }

  static String write(YtChangeRecord record) {
    ObjectNode line =
        JSON.createObjectNode()
            .put("offset", record.getOffset())
            .put("partition", record.getPartition());
    ObjectNode headers = line.putObject("headers");
    record.headers().forEach((name, value) -> put(headers, name, value));
    put(line, "key", record.getKey());
    put(line, "value", record.getValue());
    return line.toString();
  }

  private static void put(ObjectNode parent, String name, byte[] json) {
    try {
      parent.putPOJO(name, json.length == 0 ? null : ExactJson.parseObject(json, name));
    } catch (IllegalArgumentException malformed) {
      parent.put(name, new String(json, UTF_8));
    }
  }

  private static byte @Nullable [] bytesOf(@Nullable Object json) {
    if (json == null || json instanceof String) {
      return json == null ? null : ((String) json).getBytes(UTF_8);
    }
    try {
      return JSON.writeValueAsBytes(json);
    } catch (JsonProcessingException e) {
      throw new IllegalArgumentException(
          "it cannot be written as JSON: " + e.getOriginalMessage(), e);
    }
  }
}

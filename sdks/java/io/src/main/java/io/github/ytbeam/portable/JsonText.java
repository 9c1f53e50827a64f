package io.github.ytbeam.portable;

import static com.google.common.base.Preconditions.checkArgument;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import java.util.List;
import java.util.Map;

/** Reads an option whose values have no one Beam type, and so come as JSON text. */
final class JsonText {
  private static final ObjectMapper JSON =
      new ObjectMapper().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  private JsonText() {}

  static Map<String, Object> object(String json) {
    return parse(JSON.reader(), new TypeReference<>() {}, json, "object");
  }

  /** Keeps all the digits of each number. */
  static List<Object> array(String json) {
    return parse(
        JSON.reader(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS),
        new TypeReference<>() {},
        json,
        "array");
  }

  private static <T> T parse(ObjectReader reader, TypeReference<T> type, String json, String kind) {
    try {
      T value = reader.forType(type).readValue(json);
      checkArgument(value != null, "it is not a JSON %s", kind);
      return value;
    } catch (JsonProcessingException e) {
      throw new IllegalArgumentException(
          "it is not a JSON " + kind + ": " + e.getOriginalMessage(), e);
    }
  }
}

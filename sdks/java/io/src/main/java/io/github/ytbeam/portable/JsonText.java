package io.github.ytbeam.portable;

import static com.google.common.base.Preconditions.checkArgument;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.github.ytbeam.rows.BadValueException;
import io.github.ytbeam.rows.ColumnValues;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Parses options that come as JSON for lack of a single Beam type. Numbers keep all digits. */
final class JsonText {
  private static final ObjectMapper JSON =
      new ObjectMapper()
          .enable(
              DeserializationFeature.FAIL_ON_TRAILING_TOKENS,
              DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);

  // YSON has an equals sign in place of the colon.
  private static final Pattern OBJECT_START = Pattern.compile("\\s*\\{\\s*\"[^\"]*\"\\s*:");

  private JsonText() {}

  static Map<String, Object> object(String json) {
    return parse(new TypeReference<>() {}, json, "object");
  }

  static List<Object> array(String json) {
    return parse(new TypeReference<>() {}, json, "array");
  }

  /** Returns a JSON object as text YSON. Other text is taken to be YSON already. */
  static String toYsonMap(String text) {
    if (!OBJECT_START.matcher(text).lookingAt()) {
      return text;
    }
    try {
      return ColumnValues.toYsonText(object(text));
    } catch (BadValueException e) {
      throw new IllegalArgumentException(e.getMessage(), e);
    }
  }

  private static <T> T parse(TypeReference<T> type, String json, String kind) {
    try {
      T value = JSON.readValue(json, type);
      checkArgument(value != null, "it is not a JSON %s", kind);
      return value;
    } catch (JsonProcessingException e) {
      throw new IllegalArgumentException(
          "it is not a JSON " + kind + ": " + e.getOriginalMessage(), e);
    }
  }
}

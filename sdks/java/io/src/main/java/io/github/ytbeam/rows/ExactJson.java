package io.github.ytbeam.rows;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.google.common.base.Utf8;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.Nullable;

/** Reads a JSON object into maps and lists, with exact numbers. */
@Internal
public final class ExactJson {
  private static final JsonFactory JSON =
      JsonFactory.builder().enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION).build();
  // The ends of Jackson's messages that speak to a programmer.
  private static final Pattern JACKSON_DETAIL =
      Pattern.compile("(: enable `| \\((start marker|for \\w+ starting|not recognized as)).*");

  private ExactJson() {}

  /**
   * Returns an object's fields.
   *
   * @param what the text's name in a message, such as "the line"
   * @throws IllegalArgumentException saying why the text is malformed
   */
  public static Map<String, @Nullable Object> parseObject(byte[] json, String what) {
    checkArgument(Utf8.isWellFormed(json), "%s is not UTF-8", what);
    String text = new String(json, UTF_8);
    try (JsonParser in = JSON.createParser(text)) {
      checkArgument(
          in.nextToken() == JsonToken.START_OBJECT,
          "%s is not a JSON object; it must hold one whole {...}",
          what);
      Map<String, @Nullable Object> fields = object(in);
      int end = (int) in.currentLocation().getCharOffset();
      checkArgument(
          text.substring(end).isBlank(), "text follows the JSON object, after character %s", end);
      return fields;
    } catch (JsonProcessingException e) {
      JsonLocation at = e.getLocation();
      throw new IllegalArgumentException(
          "malformed JSON"
              + (at == null ? "" : " near character " + at.getColumnNr())
              + ": "
              + JACKSON_DETAIL.matcher(e.getOriginalMessage()).replaceFirst(""),
          e);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns a parsed value as an object's fields, or throws if it is anything else. */
  @SuppressWarnings("unchecked") // This class makes no other maps.
  public static Map<String, @Nullable Object> asObject(@Nullable Object value, String what) {
    checkArgument(value instanceof Map, "%s is not a JSON object", what);
    return (Map<String, @Nullable Object>) requireNonNull(value);
  }

  private static @Nullable Object value(JsonParser in) throws IOException {
    return switch (in.currentToken()) {
      case START_OBJECT -> object(in);
      case START_ARRAY -> array(in);
      case VALUE_STRING -> in.getText();
      case VALUE_NUMBER_INT -> in.getNumberValue();
      case VALUE_NUMBER_FLOAT -> fraction(in.getText());
      case VALUE_TRUE, VALUE_FALSE -> in.getBooleanValue();
      default -> null;
    };
  }

  private static Map<String, @Nullable Object> object(JsonParser in) throws IOException {
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    for (String name = in.nextFieldName(); name != null; name = in.nextFieldName()) {
      in.nextToken();
      fields.put(name, value(in));
    }
    return fields;
  }

  private static List<@Nullable Object> array(JsonParser in) throws IOException {
    List<@Nullable Object> items = new ArrayList<>();
    while (in.nextToken() != JsonToken.END_ARRAY) {
      items.add(value(in));
    }
    return items;
  }

  private static Number fraction(String text) {
    BigDecimal number;
    try {
      number = new BigDecimal(text);
    } catch (NumberFormatException e) {
      throw new IllegalArgumentException("the exponent of " + text + " is out of range", e);
    }
    if (number.signum() == 0 && text.startsWith("-")) {
      return -0.0; // BigDecimal has only one zero.
    }
    // With a scale of 0, a column of type any would store 1.5e1 as an integer.
    return number.scale() == 0 ? number.setScale(1) : number;
  }
}

package io.github.ytbeam.rows;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import io.github.ytbeam.protocol.schema.RowLimits;
import io.github.ytbeam.protocol.schema.SimpleType;
import io.github.ytbeam.protocol.yson.Yson;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalAmount;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import org.apache.beam.sdk.annotations.Internal;
import org.apache.beam.sdk.values.Row;
import org.joda.time.ReadableDuration;
import org.joda.time.ReadableInstant;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes JSON, for columns of type {@code json} and for the text of bad records.
 *
 * <p>Text or bytes for a column must be one valid JSON value, which is stored as given. Inside a
 * list, map or row, text is a JSON string and bytes are refused. NaN, infinities and numbers beyond
 * a double's range are refused.
 */
@Internal
public final class Json {
  private static final ObjectMapper MAPPER =
      new ObjectMapper()
          .registerModule(
              new SimpleModule()
                  .addDeserializer(Number.class, new ExactNumbers())
                  .addSerializer(Row.class, as(BeamValues::fieldsOf))
                  .addSerializer(
                      Choice.class, as(c -> Collections.singletonMap(c.name(), c.value())))
                  .addSerializer(TemporalAccessor.class, ToStringSerializer.instance)
                  .addSerializer(TemporalAmount.class, ToStringSerializer.instance)
                  .addSerializer(ReadableInstant.class, ToStringSerializer.instance)
                  .addSerializer(ReadableDuration.class, ToStringSerializer.instance));

  private Json() {}

  /** Describes any object, by its {@code toString} if JSON has no better form for it. */
  public static String describe(@Nullable Object value) {
    try {
      return MAPPER.writeValueAsString(value);
    } catch (JsonProcessingException e) {
      return MAPPER.getNodeFactory().textNode(String.valueOf(value)).toString();
    }
  }

  /** Converts for a json column. Text and bytes must be JSON already; other values are encoded. */
  static Yson toColumn(Object value, ValueCategory kind) throws BadValueException {
    if (kind != ValueCategory.TEXT && kind != ValueCategory.BYTES) {
      return Yson.of(Texts.utf8(write(plain(value, 1))));
    }
    byte[] json = Texts.utf8(value);
    check(new String(json, UTF_8));
    return Yson.of(json);
  }

  /** Returns a column's value in JDK classes, with all the digits of each number. */
  static @Nullable Object parse(byte[] json) throws BadValueException {
    try {
      return MAPPER.readValue(json, Object.class);
    } catch (IOException e) {
      throw new BadValueException("the text is not valid JSON");
    }
  }

  /** Reduces a value to JDK classes, since Jackson would take any other class for a bean. */
  private static @Nullable Object plain(@Nullable Object value, int depth)
      throws BadValueException {
    if (value == null) {
      return null;
    }
    if (depth > RowLimits.MAX_VALUE_DEPTH) {
      throw AnyValues.tooDeep();
    }
    ValueCategory kind = ValueCategory.of(value);
    return switch (kind) {
      case LIST -> {
        List<@Nullable Object> items = new ArrayList<>();
        for (Object item : (Iterable<?>) value) {
          items.add(plain(item, depth + 1));
        }
        yield items;
      }
      case MAP, ROW, CHOICE -> {
        Map<String, @Nullable Object> entries = Composites.namedParts(value);
        for (Map.Entry<String, @Nullable Object> entry : entries.entrySet()) {
          entry.setValue(plain(entry.getValue(), depth + 1));
        }
        yield entries;
      }
      case NUMBER -> {
        if (!Double.isFinite(((Number) value).doubleValue())) {
          throw notFinite();
        }
        yield value;
      }
      case BOOLEAN -> value;
      case TEXT -> value.toString();
      case BYTES, MOMENT, DURATION, UUID ->
          throw new BadValueException(kind.misfit(SimpleType.JSON));
    };
  }

  private static String write(@Nullable Object plain) {
    try {
      return MAPPER.writeValueAsString(plain);
    } catch (JsonProcessingException e) {
      throw new AssertionError("Plain values always have a JSON form", e);
    }
  }

  private static void check(String text) throws BadValueException {
    int values = 0;
    try (JsonParser parser = MAPPER.createParser(text)) {
      while (parser.nextToken() != null) {
        if (parser.currentToken().isNumeric() && Double.isInfinite(parser.getDoubleValue())) {
          throw notFinite();
        }
        if (parser.getParsingContext().inRoot()) {
          values++;
        }
      }
    } catch (IOException e) {
      throw new BadValueException("the text is not valid JSON");
    }
    if (values != 1) {
      throw new BadValueException("the text is not valid JSON: it holds " + values + " values");
    }
  }

  private static BadValueException notFinite() {
    return new BadValueException("json takes no NaN, infinity or number beyond a double's range");
  }

  private static <T> JsonSerializer<T> as(Function<T, Object> form) {
    return new JsonSerializer<>() {
      @Override
      public void serialize(T value, JsonGenerator out, SerializerProvider provider)
          throws IOException {
        provider.defaultSerializeValue(form.apply(value), out);
      }
    };
  }

  private static final class ExactNumbers extends JsonDeserializer<Number> {
    @Override
    public Number deserialize(JsonParser parser, DeserializationContext context)
        throws IOException {
      BigDecimal digits = new BigDecimal(parser.getText());
      // Only a double keeps the sign of zero.
      return digits.signum() == 0 && parser.getText().startsWith("-") ? (Number) (-0.0) : digits;
    }
  }
}

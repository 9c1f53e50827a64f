package io.github.ytbeam.changes;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNullElse;

import com.google.common.io.BaseEncoding;
import io.github.ytbeam.protocol.schema.SimpleType;
import io.github.ytbeam.rows.ExactJson;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Decodes the forms that Kafka Connect's JSON gives values. No message quotes a value. */
final class ConnectValues {
  // Debezium counts a month of an interval as 365.25 / 12 days.
  private static final Duration MONTH = Duration.ofHours(730).plusMinutes(30);
  // PostgreSQL allows no more digits on either side of the point.
  private static final int MAX_SCALE = 131_072;

  private ConnectValues() {}

  static long whole(Object json) {
    checkArgument(
        json instanceof Integer || json instanceof Long,
        "the value is not a whole number of 64 bits");
    return ((Number) json).longValue();
  }

  static String text(Object json) {
    checkArgument(json instanceof String, "the value is not text");
    return (String) json;
  }

  static Boolean truth(Object json) {
    checkArgument(json instanceof Boolean, "the value is not true or false");
    return (Boolean) json;
  }

  static byte[] bytes(Object json) {
    String base64 = text(json);
    checkArgument(BaseEncoding.base64().canDecode(base64), "the value is not Base64");
    return BaseEncoding.base64().decode(base64);
  }

  static Float single(Object json) {
    return Float.valueOf(digitsOf(json));
  }

  static Double real(Object json) {
    return Double.valueOf(digitsOf(json));
  }

  /**
   * Takes the unscaled value in Base64, or a number, as with the converter's
   * decimal.format=NUMERIC.
   */
  static BigDecimal decimal(Object json, long scale) {
    checkArgument(Math.abs(scale) <= MAX_SCALE, "the scale %s is out of range", scale);
    return json instanceof Number
        ? new BigDecimal(json.toString())
        : new BigDecimal(new BigInteger(bytes(json)), (int) scale);
  }

  static boolean isScaledDecimal(Object json) {
    return json instanceof Map<?, ?> parts && parts.keySet().equals(Set.of("scale", "value"));
  }

  static BigDecimal scaledDecimal(Object json) {
    Map<String, @Nullable Object> parts = ExactJson.asObject(json, "the value");
    return decimal(
        requireNonNullElse(parts.get("value"), ""),
        whole(requireNonNullElse(parts.get("scale"), "")));
  }

  static LocalDate date(Object json) {
    long days = whole(json);
    checkArgument(SimpleType.DATE32.inRange(days), "the date is infinite, or too far for YTsaurus");
    return LocalDate.ofEpochDay(days);
  }

  static Instant moment(Object json, ChronoUnit unit) {
    long count = whole(json);
    checkArgument(
        unit == ChronoUnit.NANOS
            || SimpleType.TIMESTAMP64.inRange(TimeUnit.of(unit).toMicros(count)),
        "the time is infinite, or too far for YTsaurus");
    return Instant.EPOCH.plus(count, unit);
  }

  static String zonedMoment(Object json) {
    checkArgument(
        !text(json).endsWith("infinity"), "the time is infinite, which YTsaurus cannot hold");
    return text(json);
  }

  static Duration timeOfDay(Object json, ChronoUnit unit) {
    return Duration.of(whole(json), unit);
  }

  static Duration interval(Object json) {
    Duration length = Duration.of(whole(json), ChronoUnit.MICROS);
    checkArgument(
        length.abs().compareTo(MONTH) < 0,
        "the interval may hold months, which Debezium has rounded to days; set its"
            + " interval.handling.mode=string, and rebuild the table");
    return length;
  }

  private static String digitsOf(Object json) {
    checkArgument(
        json instanceof Number || Set.of("NaN", "Infinity", "-Infinity").contains(json),
        "the value is not a number");
    return json.toString();
  }
}

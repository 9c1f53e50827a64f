package io.github.ytbeam.rows;

import static java.time.ZoneOffset.UTC;
import static java.time.temporal.ChronoUnit.DAYS;
import static java.time.temporal.ChronoUnit.MICROS;
import static java.time.temporal.ChronoUnit.SECONDS;

import io.github.ytbeam.protocol.schema.SimpleType;
import io.github.ytbeam.protocol.schema.ValueType;
import io.github.ytbeam.protocol.yson.Yson;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.DateTimeParseException;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoUnit;
import java.time.temporal.TemporalAccessor;
import java.util.Locale;
import org.joda.time.ReadableDuration;
import org.joda.time.ReadableInstant;

/** Exact conversions to YTsaurus's time types, which count days, seconds or microseconds. */
final class Times {
  private static final DateTimeFormatter ISO_8601 =
      new DateTimeFormatterBuilder()
          .parseCaseInsensitive()
          .append(DateTimeFormatter.ISO_LOCAL_DATE)
          .optionalStart()
          .appendLiteral('T')
          .append(DateTimeFormatter.ISO_LOCAL_TIME)
          .optionalStart()
          .parseLenient()
          .appendOffset("+HH", "Z")
          .toFormatter(Locale.ROOT)
          .withResolverStyle(ResolverStyle.STRICT);

  private Times() {}

  static Yson toMoment(Object value, SimpleType type) throws BadValueException {
    Instant instant = instant(value, type);
    return count(Duration.ofSeconds(instant.getEpochSecond(), instant.getNano()), type);
  }

  static Yson toInterval(Object value, SimpleType type) throws BadValueException {
    return count(duration(value), type);
  }

  private static Instant instant(Object value, SimpleType type) throws BadValueException {
    if (value instanceof ReadableInstant joda) {
      return Instant.ofEpochMilli(joda.getMillis());
    } else if (value instanceof LocalDate date) {
      return date.atStartOfDay().toInstant(UTC);
    } else if (value instanceof LocalDateTime wallClock) {
      return wallClock.toInstant(UTC);
    } else if (value instanceof TemporalAccessor zoned) {
      return Instant.from(zoned);
    }
    return parseInstant(value.toString(), type);
  }

  private static Instant parseInstant(String text, SimpleType type) throws BadValueException {
    boolean wantsDate = unit(type) == DAYS;
    String example = wantsDate ? "2024-05-17" : "2024-05-17T09:30:00Z";
    TemporalAccessor parsed;
    try {
      // RFC 3339 allows a space for the T, and databases print it so.
      parsed =
          ISO_8601.parseBest(
              text.replace(' ', 'T'), OffsetDateTime::from, LocalDateTime::from, LocalDate::from);
    } catch (DateTimeParseException e) {
      throw new BadValueException("the text is not an ISO 8601 " + type + " such as " + example);
    }
    if (parsed instanceof LocalDateTime || (parsed instanceof LocalDate && !wantsDate)) {
      throw new BadValueException(
          "the text has no Z or offset to tell its time zone; write it like " + example);
    }
    return instant(parsed, type);
  }

  private static Duration duration(Object value) throws BadValueException {
    if (value instanceof Duration duration) {
      return duration;
    } else if (value instanceof ReadableDuration joda) {
      return Duration.ofMillis(joda.getMillis());
    } else if (value instanceof LocalTime time) {
      return Duration.ofNanos(time.toNanoOfDay());
    }
    try {
      return Duration.parse(value.toString());
    } catch (DateTimeParseException e) {
      throw new BadValueException("the text is not an ISO 8601 duration such as PT1H30M");
    }
  }

  private static Yson count(Duration span, SimpleType type) throws BadValueException {
    ChronoUnit unit = unit(type);
    long unitNanos = unit.getDuration().toNanos();
    long unitSeconds = Math.max(1, unit.getDuration().toSeconds());
    if (span.getNano() % unitNanos != 0 || span.getSeconds() % unitSeconds != 0) {
      throw new BadValueException(
          type + " counts whole " + unitName(unit) + ", and the time is finer than that");
    }
    long count;
    try {
      count =
          unit == MICROS
              ? Math.addExact(
                  Math.multiplyExact(span.getSeconds(), 1_000_000L), span.getNano() / unitNanos)
              : span.getSeconds() / unitSeconds;
    } catch (ArithmeticException e) {
      throw outOfRange(type);
    }
    if (count < type.min() || count > type.max()) {
      throw outOfRange(type);
    }
    return type.valueType() == ValueType.UINT64 ? Yson.unsigned(count) : Yson.of(count);
  }

  /** Returns the time that a stored count stands for. That of a moment counts from the epoch. */
  static Duration span(Yson count, SimpleType type) {
    return Duration.of(count.asLong(), unit(type));
  }

  private static ChronoUnit unit(SimpleType type) {
    return switch (type) {
      case DATE, DATE32 -> DAYS;
      case DATETIME, DATETIME64 -> SECONDS;
      default -> MICROS;
    };
  }

  private static String unitName(ChronoUnit unit) {
    return switch (unit) {
      case DAYS -> "days in UTC";
      case SECONDS -> "seconds";
      default -> "microseconds";
    };
  }

  private static BadValueException outOfRange(SimpleType type) {
    String years = type.min() == 0 ? ", the years 1970 to 2105" : "";
    return new BadValueException("the time is outside the range of " + type + years);
  }
}

package io.github.ytbeam.emulator.store;

import io.github.ytbeam.emulator.error.Refusal;
import io.github.ytbeam.protocol.yson.Yson;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Locale;

/** Instants as attributes hold them. */
final class Instants {
  private static final DateTimeFormatter MICROSECONDS =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSSSS'Z'", Locale.ROOT)
          .withZone(ZoneOffset.UTC);

  private Instants() {}

  static Yson toYson(Instant instant) {
    return Yson.of(MICROSECONDS.format(instant));
  }

  /** Reads milliseconds since the epoch, or ISO 8601 text, which without an offset is in UTC. */
  static Instant parse(Yson value) {
    if (!(value instanceof Yson.Bytes)) {
      return Instant.ofEpochMilli(value.asLong());
    }
    try {
      return DateTimeFormatter.ISO_DATE_TIME
          .withZone(ZoneOffset.UTC)
          .parse(value.asString().replace(' ', 'T'), Instant::from);
    } catch (DateTimeParseException e) {
      throw Refusal.of("Error parsing instant %s", value);
    }
  }
}

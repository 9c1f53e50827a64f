package io.github.ytbeam.it.postgres;

import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Makes literals for the columns of {@code shop.sql}. */
final class RandomValues {
  static final List<String> COLUMNS =
      List.of(
          "visits", "balance", "token", "seen_at", "notes", "profile", "photo", "scores", "devices",
          "tags");

  /** PostgreSQL moves a value of this many bytes out of its row. */
  private static final int TOASTED_SIZE = 2400;

  private final Random random;

  RandomValues(Random random) {
    this.random = random;
  }

  /** Returns null now and then, unless the column forbids it. */
  String next(String column) {
    if (!column.equals("visits") && random.nextInt(10) == 0) {
      return null;
    }
    int size = random.nextInt(4) == 0 ? TOASTED_SIZE : random.nextInt(40);
    return switch (column) {
      case "visits" -> Integer.toString(random.nextInt());
      case "balance" -> BigDecimal.valueOf(random.nextInt(), 2).toPlainString();
      case "token" -> uuid();
      case "seen_at" -> Instant.EPOCH.plus(random.nextLong(1L << 51), ChronoUnit.MICROS).toString();
      case "notes" -> "Заметка " + hex(size / 2);
      case "profile" -> "{\"bio\": \"%s\", \"likes\": [1.50, null, true]}".formatted(hex(size / 2));
      case "photo" -> "\\x" + hex(size);
      case "scores" -> array(size / 4, () -> Integer.toString(random.nextInt()));
      case "devices" -> array(size / 16, this::uuid);
      case "tags" -> array(size / 20, () -> "tag" + hex(8));
      default -> throw new IllegalArgumentException(column);
    };
  }

  private String uuid() {
    return new UUID(random.nextLong(), random.nextLong()).toString();
  }

  private String hex(int byteCount) {
    byte[] bytes = new byte[byteCount];
    random.nextBytes(bytes);
    return HexFormat.of().formatHex(bytes);
  }

  private static String array(int length, Supplier<String> item) {
    return Stream.generate(item).limit(length).collect(joining(",", "{", "}"));
  }
}

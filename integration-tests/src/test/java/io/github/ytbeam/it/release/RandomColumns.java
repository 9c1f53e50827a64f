package io.github.ytbeam.it.release;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Makes column types, each with a source of its values in the JDK's own classes. */
final class RandomColumns {
  record Type(String yson, Supplier<Object> values) {}

  private final Random random;
  private final List<Type> scalars;
  private final List<Type> others;

  RandomColumns(Random random) {
    this.random = random;
    this.scalars =
        List.of(
            integer("int8", 8),
            integer("int16", 16),
            integer("int32", 32),
            integer("int64", 64),
            unsigned("uint8", 8),
            unsigned("uint16", 16),
            unsigned("uint32", 32),
            unsigned("uint64", 64),
            new Type("float", random::nextFloat),
            new Type("double", () -> pick(List.of(0.0, -0.0, 1 / 0.0, random.nextGaussian()))),
            new Type("bool", random::nextBoolean),
            new Type("string", this::bytes),
            new Type("utf8", this::text),
            new Type("uuid", () -> new UUID(random.nextLong(), random.nextLong())),
            new Type("date", () -> LocalDate.ofEpochDay(random.nextInt(40_000))),
            new Type("date32", () -> LocalDate.ofEpochDay(random.nextInt(-40_000, 40_000))),
            new Type("datetime", () -> Instant.ofEpochSecond(random.nextInt(1 << 30))),
            new Type("datetime64", () -> Instant.ofEpochSecond(random.nextInt())),
            new Type("timestamp", () -> Instant.ofEpochMilli(random.nextLong(1L << 40))),
            new Type("timestamp64", () -> Instant.ofEpochMilli(random.nextLong() >> 20)),
            new Type("interval", () -> Duration.ofMillis(random.nextInt())),
            new Type("interval64", () -> Duration.ofMillis(random.nextLong() >> 20)),
            new Type(
                "{type_name=decimal;precision=9;scale=2}",
                () -> BigDecimal.valueOf(random.nextInt() >> 4, 2)),
            new Type(
                "{type_name=decimal;precision=30;scale=5}",
                () -> BigDecimal.valueOf(random.nextLong(), 5)));
    this.others =
        List.of(
            new Type("json", () -> "{\"a\":[" + random.nextInt() + "]}"),
            new Type(
                "{type_name=optional;item=yson}",
                () ->
                    pick(
                        List.of(
                            text(),
                            random.nextLong(),
                            List.of(1L, List.of(text())),
                            map(this::text, random::nextDouble)))),
            new Type("null", () -> null),
            new Type("void", () -> null));
  }

  /** Returns a type that a key column can have. */
  Type key() {
    Type scalar = pick(scalars);
    return pick(List.of(scalar, scalar, optional(scalar), list(scalar)));
  }

  Type any(int depth) {
    if (depth == 0 || random.nextBoolean()) {
      return pick(random.nextInt(6) == 0 ? others : scalars);
    }
    Type first = any(depth - 1);
    Type second = any(depth - 1);
    Type key = pick(List.of(new Type("utf8", this::text), integer("int64", 64)));
    String members =
        "members=[{name=a;type=%s};{name=b;type=%s}]}".formatted(first.yson(), second.yson());
    return switch (random.nextInt(7)) {
      case 0 -> optional(first);
      case 1 -> list(first);
      case 2 -> new Type("{type_name=tagged;tag=t;item=" + first.yson() + "}", first.values());
      case 3 ->
          new Type(
              "{type_name=dict;key=%s;value=%s}".formatted(key.yson(), first.yson()),
              () -> map(key.values(), first.values()));
      case 4 ->
          new Type(
              "{type_name=tuple;elements=[{type=%s};{type=%s}]}"
                  .formatted(first.yson(), second.yson()),
              () -> Arrays.asList(first.values().get(), second.values().get()));
      case 5 ->
          new Type(
              "{type_name=variant;" + members,
              () -> Collections.singletonMap("b", second.values().get()));
      default ->
          new Type(
              "{type_name=struct;" + members,
              () -> struct(first.values().get(), second.values().get()));
    };
  }

  Type optional(Type item) {
    return new Type(
        "{type_name=optional;item=" + item.yson() + "}",
        () -> random.nextInt(4) == 0 ? null : item.values().get());
  }

  private Type list(Type item) {
    return new Type(
        "{type_name=list;item=" + item.yson() + "}",
        () -> Stream.generate(item.values()).limit(random.nextInt(3)).toList());
  }

  private Map<Object, Object> map(Supplier<Object> keys, Supplier<Object> values) {
    Map<Object, Object> entries = new LinkedHashMap<>();
    for (int left = random.nextInt(4); left > 0; left--) {
      entries.put(keys.get(), values.get());
    }
    return entries;
  }

  private static Map<String, Object> struct(Object a, Object b) {
    Map<String, Object> members = new HashMap<>();
    members.put("a", a);
    members.put("b", b);
    return members;
  }

  private Type integer(String name, int bits) {
    return new Type(name, () -> random.nextLong() >> (Long.SIZE - 1 - random.nextInt(bits)));
  }

  private Type unsigned(String name, int bits) {
    return new Type(name, () -> new BigInteger(1 + random.nextInt(bits), random));
  }

  private String text() {
    return pick(List.of("", "a?", "{x=1};#", "ÿ", "é\n\"😀", "long".repeat(random.nextInt(50))));
  }

  private byte[] bytes() {
    byte[] bytes = new byte[random.nextInt(70)];
    random.nextBytes(bytes);
    return bytes;
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}

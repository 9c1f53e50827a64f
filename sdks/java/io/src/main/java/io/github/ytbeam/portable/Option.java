package io.github.ytbeam.portable;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Ascii;
import com.google.common.base.CaseFormat;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.common.math.LongMath;
import com.google.common.primitives.Ints;
import java.util.Collection;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.Schema.FieldType;
import org.apache.beam.sdk.transforms.display.DisplayData;
import org.apache.beam.sdk.transforms.display.HasDisplayData;
import org.apache.beam.sdk.values.Row;
import org.joda.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * An option of a schema transform: its configuration field, and the Java call that applies it.
 *
 * <p>The description also makes the option's line in docs/options.md. It gives a default in a
 * clause that begins with "by default" and ends its sentence.
 */
record Option<T>(Schema.Field field, BiFunction<T, Object, T> setter) {
  private static final Pattern DURATION = Pattern.compile("(\\d{1,15}) ?(ms|s|m|h|d)");
  private static final ImmutableMap<String, Long> UNIT_MILLIS =
      ImmutableMap.of("d", 86_400_000L, "h", 3_600_000L, "m", 60_000L, "s", 1000L, "ms", 1L);

  static Schema.Field field(String name, FieldType type, String description) {
    return Schema.Field.nullable(name, type).withDescription(description);
  }

  static <T> Option<T> text(String name, String description, BiFunction<T, String, T> setter) {
    return of(field(name, FieldType.STRING, description), setter);
  }

  static <T> Option<T> number(String name, String description, BiFunction<T, Long, T> setter) {
    return of(field(name, FieldType.INT64, description), setter);
  }

  static <T> Option<T> count(String name, String description, BiFunction<T, Integer, T> setter) {
    return number(
        name, description, (target, value) -> setter.apply(target, Ints.checkedCast(value)));
  }

  static <T> Option<T> flag(String name, String description, BiFunction<T, Boolean, T> setter) {
    return of(field(name, FieldType.BOOLEAN, description), setter);
  }

  /** Returns a flag that is off by default. */
  static <T> Option<T> optIn(String name, String description, UnaryOperator<T> enable) {
    return flag(name, description, (target, on) -> on ? enable.apply(target) : target);
  }

  static <T> Option<T> texts(String name, String description, BiFunction<T, String[], T> setter) {
    return Option.<T, Collection<String>>of(
        field(name, FieldType.array(FieldType.STRING), description),
        (target, values) -> setter.apply(target, values.toArray(String[]::new)));
  }

  /** Returns a map option whose setter is called once for each entry. */
  static <T> Option<T> entries(
      String name, String description, BiFunction<T, Map.Entry<String, String>, T> setter) {
    return Option.<T, Map<String, String>>of(
        field(name, FieldType.map(FieldType.STRING, FieldType.STRING), description),
        (start, entries) -> {
          T target = start;
          for (Map.Entry<String, String> entry : entries.entrySet()) {
            target = setter.apply(target, entry);
          }
          return target;
        });
  }

  static <T> Option<T> group(
      String name, String description, Schema fields, BiFunction<T, Row, T> setter) {
    return of(field(name, FieldType.row(fields), description), setter);
  }

  static <T> Option<T> duration(
      String name, String description, BiFunction<T, Duration, T> setter) {
    return text(
        name,
        description + " A duration, such as 500ms, 30s, 5m, 2h or 7d.",
        (target, text) -> setter.apply(target, parseDuration(text)));
  }

  static <T, E extends Enum<E>> Option<T> choice(
      String name, String description, Class<E> type, BiFunction<T, E, T> setter) {
    Set<E> choices = EnumSet.allOf(type);
    return text(
        name,
        description + " It is one of " + choices + ".",
        (target, text) -> setter.apply(target, parseChoice(choices, text)));
  }

  @SafeVarargs
  static <T> List<Option<T>> concat(List<Option<T>>... lists) {
    return ImmutableList.copyOf(Iterables.concat(lists));
  }

  /**
   * Returns the fields of some options. Each {@code {default}} in a description becomes the value
   * that the Java API shows in its display data, so that no default is written a second time here.
   */
  static <T extends HasDisplayData> Stream<Schema.Field> fields(
      List<Option<T>> options, T defaults) {
    Map<String, String> values = new HashMap<>();
    for (DisplayData.Item item : DisplayData.from(defaults).items()) {
      values.put(
          CaseFormat.LOWER_CAMEL.to(CaseFormat.LOWER_UNDERSCORE, item.getKey()),
          item.getType() == DisplayData.Type.DURATION
              ? formatDuration((Long) item.getValue())
              : item.getValue().toString());
    }
    return options.stream()
        .map(Option::field)
        .map(field -> withDefault(field, values.get(field.getName())));
  }

  /** Calls the setter of each option that the configuration sets, and returns the result. */
  static <T> T apply(List<Option<T>> options, Row configuration, T start) {
    T target = start;
    for (Option<T> option : options) {
      String name = option.field().getName();
      Object value = configuration.getValue(name);
      try {
        target = value == null ? target : option.setter().apply(target, value);
      } catch (IllegalArgumentException e) {
        throw new IllegalArgumentException(
            "The option " + name + " is invalid: " + e.getMessage(), e);
      }
    }
    return target;
  }

  /** Parses a text option that has no setter, or returns {@code absent} if it is not set. */
  static <V> V parse(Schema.Field field, Row configuration, Function<String, V> parser, V absent) {
    return apply(
        List.of(Option.<V, String>of(field, (unused, text) -> parser.apply(text))),
        configuration,
        absent);
  }

  @SuppressWarnings("unchecked") // A row's value has the type of its field.
  private static <T, V> Option<T> of(Schema.Field field, BiFunction<T, V, T> setter) {
    return new Option<>(field, (target, value) -> setter.apply(target, (V) value));
  }

  static Duration parseDuration(String text) {
    Matcher parts = DURATION.matcher(text);
    checkArgument(
        parts.matches(), "\"%s\" is not a whole number with a unit: ms, s, m, h or d", text);
    long unit = Objects.requireNonNull(UNIT_MILLIS.get(parts.group(2)));
    return Duration.millis(LongMath.saturatedMultiply(Long.parseLong(parts.group(1)), unit));
  }

  static <E extends Enum<E>> E parseChoice(Set<E> choices, String text) {
    return choices.stream()
        .filter(choice -> Ascii.equalsIgnoreCase(choice.name(), text))
        .findAny()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    '"' + text + "\" is not one of " + Iterables.transform(choices, Enum::name)));
  }

  private static Schema.Field withDefault(Schema.Field field, @Nullable String value) {
    return value == null
        ? field
        : field.withDescription(field.getDescription().replace("{default}", value));
  }

  /** Writes a duration in the largest unit that divides it. */
  private static String formatDuration(long millis) {
    Map.Entry<String, Long> unit =
        Iterables.find(UNIT_MILLIS.entrySet(), each -> millis % each.getValue() == 0);
    return millis / unit.getValue() + unit.getKey();
  }
}

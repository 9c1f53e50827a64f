package io.github.ytbeam.sorted.scan;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import io.github.ytbeam.protocol.schema.Column;
import io.github.ytbeam.protocol.schema.ColumnType;
import io.github.ytbeam.protocol.schema.DecimalType;
import io.github.ytbeam.protocol.schema.SimpleType;
import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.protocol.schema.ValueType;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.rows.BadValueException;
import io.github.ytbeam.rows.ColumnValues;
import io.github.ytbeam.rows.FieldRules;
import io.github.ytbeam.rows.YsonType;
import io.github.ytbeam.source.QueryText;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Converts each of a predicate's values by the type of the column that it is compared with. The
 * server compares a decimal or a UUID as raw bytes, so text for one would select the wrong rows.
 *
 * <p>The server knows more syntax than ytbeam parses. So each token of the predicate is only mapped
 * to one letter, and a regular expression over those letters finds the comparisons.
 */
final class Placeholders {
  private static final Pattern TOKEN =
      Pattern.compile(QueryText.PLACEHOLDER.pattern() + "|[\\w$.]+|[<>!]=|<>|\\S");
  private static final char COLUMN = 'C';
  private static final char VALUE = 'V';
  private static final char STRING = 'S';
  private static final ImmutableMap<String, Character> LETTERS =
      ImmutableMap.<String, Character>builder()
          .putAll(Maps.toMap(List.of("=", "!=", "<>", "<", "<=", ">", ">="), operator -> '='))
          .putAll(Maps.toMap(List.of("or", "when", "then", "else", "end"), word -> '|'))
          .put("and", '&')
          .put("not", '!')
          .put("between", 'b')
          .put("in", 'i')
          .put("is", 's')
          .put("is_null", 'n')
          .put("(", '(')
          .put(")", ')')
          .put(",", ',')
          .buildOrThrow();

  /** Matches a column that is compared with values or another column, or is tested for null. */
  private static final Pattern PLAIN_USE =
      Pattern.compile(
          "(?<=^|[(,&|!])(?:C(?:=[VC]|!?bV&V|!?iV|!?i\\(V(?:,V)*+\\))|V=C)(?=$|[),&|])|Cs|n\\(C\\)");

  private record Token(char letter, String name, int start) {}

  private Placeholders() {}

  /**
   * Returns the value of each placeholder, by its position in the predicate.
   *
   * @throws IllegalArgumentException if one does not fit, or could be compared as raw bytes
   */
  static Map<Integer, Yson> resolve(
      String predicate, Map<String, @Nullable Object> values, TableSchema table) {
    List<Token> tokens =
        TOKEN
            .matcher(predicate)
            .results()
            .map(found -> token(found, values.keySet(), table))
            .toList();
    String letters =
        tokens.stream().map(token -> String.valueOf(token.letter())).collect(joining());
    Map<Integer, Yson> resolved = new HashMap<>();
    Set<Token> rest = new LinkedHashSet<>(tokens);
    for (MatchResult use : PLAIN_USE.matcher(letters).results().toList()) {
      Column column = columnOf(tokens.get(use.start() + use.group().indexOf(COLUMN)), table);
      for (Token token : tokens.subList(use.start(), use.end())) {
        rest.remove(token);
        if (token.letter() == VALUE) {
          resolved.put(token.start(), convert(token.name(), values.get(token.name()), column));
        }
      }
    }
    boolean hasLooseText = false;
    for (Token token : rest) {
      Object value = token.letter() == VALUE ? values.get(token.name()) : null;
      if (token.letter() == VALUE) {
        resolved.put(token.start(), convert(token.name(), value, null));
      }
      hasLooseText |= token.letter() == STRING || holdsText(value);
    }
    for (Token token : rest) {
      checkArgument(
          !hasLooseText
              || token.letter() != COLUMN
              || !isEncoded(columnOf(token, table).type().present()),
          "The predicate could compare the column \"%s\" with text, which the server would take for"
              + " its raw bytes. Compare the column itself with a placeholder, as in: %s > {value}",
          token.name(),
          token.name());
    }
    return resolved;
  }

  private static Token token(MatchResult found, Set<String> valueNames, TableSchema table) {
    String text = found.group();
    if (found.group(2) != null) {
      return new Token(
          valueNames.contains(found.group(2)) ? VALUE : '?', found.group(2), found.start());
    } else if (text.startsWith("\"") || text.startsWith("'")) {
      return new Token(STRING, text, found.start());
    }
    Character keyword = LETTERS.get(Ascii.toLowerCase(text));
    boolean isQuoted = text.length() > 1 && (text.startsWith("`") || text.startsWith("["));
    String name = isQuoted ? text.substring(1, text.length() - 1) : text;
    if (text.startsWith("`")) {
      name = name.replaceAll("\\\\(.)", "$1");
    }
    return new Token(
        keyword != null ? keyword : table.indexOf(name) < 0 ? '?' : COLUMN, name, found.start());
  }

  /** Converts a value. The column is null if the value is not compared directly with one. */
  private static Yson convert(String name, @Nullable Object value, @Nullable Column column) {
    if (value instanceof Collection<?> items) {
      List<Yson> converted = new ArrayList<>();
      items.forEach(item -> converted.add(convert(name, item, column)));
      return Yson.of(converted);
    }
    ColumnType type =
        column == null || value == null ? SimpleType.YSON : typeFor(value, column.type().present());
    try {
      return ColumnValues.convertKey(type, value, FieldRules.STRICT);
    } catch (BadValueException e) {
      throw new IllegalArgumentException(
          column == null
              ? "The placeholder {"
                  + name
                  + "} takes a number, text, bytes, a boolean, null or a list of those."
                  + " A time or a UUID must be compared with its column itself"
              : String.format(
                  "The placeholder {%s} does not fit the column \"%s\": %s",
                  name, column.name(), e.getMessage()),
          e);
    }
  }

  /** Returns the type to convert by: YSON if the value is already in the column's stored form. */
  private static ColumnType typeFor(Object value, ColumnType column) {
    boolean isStoredForm =
        value instanceof byte[] || (value instanceof Number && !isEncoded(column));
    boolean takesAnyText =
        value instanceof CharSequence
            && !isEncoded(column)
            && column.valueType() == ValueType.STRING;
    return isStoredForm || takesAnyText || YsonType.fits(column) ? SimpleType.YSON : column;
  }

  private static boolean isEncoded(ColumnType type) {
    return type instanceof DecimalType || type == SimpleType.UUID;
  }

  private static boolean holdsText(@Nullable Object value) {
    return value instanceof Collection<?> items
        ? items.stream().anyMatch(Placeholders::holdsText)
        : value instanceof CharSequence || value instanceof Enum;
  }

  private static Column columnOf(Token token, TableSchema table) {
    return table.columns().get(table.indexOf(token.name()));
  }
}

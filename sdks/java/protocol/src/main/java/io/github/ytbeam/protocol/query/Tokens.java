package io.github.ytbeam.protocol.query;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableSet;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonParser;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the text of a query token by token. Bad text is an {@link IllegalArgumentException}. */
public final class Tokens {
  private static final ImmutableSet<String> KEYWORDS =
      ImmutableSet.copyOf(
          Splitter.on(' ')
              .split(
                  "select from where having offset limit join array using asc desc left as on"
                      + " unnest and or is not null between in transform like ilike rlike regexp"
                      + " escape false true case when then else end inf cast"));
  private static final Pattern WORD = Pattern.compile("[A-Za-z_]\\w*");
  private static final Pattern SYMBOL =
      Pattern.compile("(?i)%true|%false|<<|>>|<=|>=|<>|!=|\\|\\||.", Pattern.DOTALL);
  private static final Pattern INTEGER = Pattern.compile("(\\d++)(?![.eE])(u?)");
  private static final Pattern DOUBLE = Pattern.compile("(\\d+\\.?\\d*|\\.\\d+)([eE][+-]?\\d+)?");
  private static final Pattern PLACEHOLDER = Pattern.compile("\\{([A-Za-z_]\\w*)}");

  private final String source;
  private final Map<String, Yson> placeholders;
  private int position;

  public Tokens(String source, Map<String, Yson> placeholders) {
    this.source = source;
    this.placeholders = placeholders;
    moveTo(0);
  }

  /** Consumes these keywords or symbols if all of them come next. */
  public boolean accept(String... expected) {
    int start = position;
    for (String token : expected) {
      if (!Ascii.equalsIgnoreCase(peek(), token)) {
        position = start;
        return false;
      }
      moveTo(position + token.length());
    }
    return true;
  }

  public void expect(String token) {
    if (!accept(token)) {
      throw unexpected();
    }
  }

  public void expectEnd() {
    if (position < source.length()) {
      throw unexpected();
    }
  }

  /** Reads a name: bare, in square brackets or in backticks. */
  public String identifier() {
    String next = peek();
    if (next.equals("`")) {
      return quoted().asString();
    }
    if (next.equals("[")) {
      return bracketed();
    }
    if (match(WORD) == null || KEYWORDS.contains(Ascii.toLowerCase(next))) {
      throw unexpected();
    }
    moveTo(position + next.length());
    return next;
  }

  public int position() {
    return position;
  }

  /** Returns the text that was read since a {@link #position}. */
  public String textSince(int start) {
    return source.substring(start, position).strip();
  }

  /** Reads a constant or a placeholder, if one comes next. */
  @Nullable Yson literal() {
    if (accept("null") || accept("#")) {
      return Yson.entity();
    }
    if (accept("true") || accept("%true")) {
      return Yson.of(true);
    }
    if (accept("false") || accept("%false")) {
      return Yson.of(false);
    }
    if (peek().equals("\"") || peek().equals("'")) {
      return quoted();
    }
    Matcher placeholder = consume(PLACEHOLDER);
    return placeholder == null ? number() : valueOf(placeholder.group(1));
  }

  private Yson valueOf(String placeholder) {
    Yson value = placeholders.get(placeholder);
    if (value == null) {
      throw new IllegalArgumentException("Placeholder \"" + placeholder + "\" has no value");
    }
    return asPrinted(value);
  }

  /** The server prints a placeholder into the query, and a double with only six decimals. */
  public static Yson asPrinted(Yson value) {
    if (value instanceof Yson.Float64 real) {
      return Yson.of(
          new BigDecimal(real.value()).setScale(6, RoundingMode.HALF_EVEN).doubleValue());
    }
    return value instanceof Yson.ListNode list
        ? Yson.of(list.items().stream().map(Tokens::asPrinted).toList())
        : value;
  }

  private @Nullable Yson number() {
    Matcher integer = consume(INTEGER);
    if (integer != null) {
      long bits = Long.parseUnsignedLong(integer.group(1));
      return integer.group(2).isEmpty() ? Yson.of(bits) : Yson.unsigned(bits);
    }
    Matcher real = consume(DOUBLE);
    return real == null ? null : Yson.of(Double.parseDouble(real.group()));
  }

  /** Reads a string with C escapes, which are those of YSON. */
  private Yson quoted() {
    char quote = source.charAt(position);
    StringBuilder yson = new StringBuilder("\"");
    int at = position + 1;
    while (at < source.length()) {
      char c = source.charAt(at++);
      if (c == quote) {
        moveTo(at);
        return YsonParser.parse(yson.append('"').toString());
      }
      if (c == '\\' && at < source.length()) {
        yson.append(c).append(source.charAt(at++));
      } else {
        yson.append(c == '"' ? "\\\"" : String.valueOf(c));
      }
    }
    throw new IllegalArgumentException("Unterminated quote at position " + position);
  }

  private String bracketed() {
    int depth = 0;
    for (int at = position; at < source.length(); at++) {
      if (source.charAt(at) == '[') {
        depth++;
      } else if (source.charAt(at) == ']' && --depth == 0) {
        String name = source.substring(position + 1, at);
        moveTo(at + 1);
        return name;
      }
    }
    throw new IllegalArgumentException("Unterminated bracket at position " + position);
  }

  private IllegalArgumentException unexpected() {
    return new IllegalArgumentException(
        position == source.length()
            ? "Unexpected end of the text"
            : "Unexpected or unsupported \"" + peek() + "\" at position " + position);
  }

  private String peek() {
    Matcher token = match(WORD);
    if (token == null) {
      token = match(SYMBOL);
    }
    return token == null ? "" : token.group();
  }

  private @Nullable Matcher consume(Pattern pattern) {
    Matcher token = match(pattern);
    if (token != null) {
      moveTo(token.end());
    }
    return token;
  }

  private @Nullable Matcher match(Pattern pattern) {
    Matcher matcher = pattern.matcher(source).region(position, source.length());
    return matcher.lookingAt() ? matcher : null;
  }

  private void moveTo(int offset) {
    position = offset;
    while (position < source.length() && Character.isWhitespace(source.charAt(position))) {
      position++;
    }
  }
}

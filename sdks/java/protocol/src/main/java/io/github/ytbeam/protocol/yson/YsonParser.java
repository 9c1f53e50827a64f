package io.github.ytbeam.protocol.yson;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Utf8;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Reads binary and text YSON, mixed freely.
 *
 * <p>The input is untrusted: nesting is limited, and a length is checked against the bytes that
 * remain before anything is allocated. Errors give an offset and never quote the input.
 */
public final class YsonParser {
  /** Twice what YTsaurus accepts, since a reply wraps the values that it carries. */
  public static final int MAX_DEPTH = 512;

  private static final int END = -1;

  private final byte[] input;
  private final int maxDepth;
  private final long maxValues;
  private int position;
  private long values;

  public YsonParser(byte[] input) {
    this(input, MAX_DEPTH);
  }

  public YsonParser(byte[] input, int maxDepth) {
    this(input, maxDepth, Long.MAX_VALUE);
  }

  /** Also limits the number of values, as three bytes of input can take a hundred in memory. */
  public YsonParser(byte[] input, int maxDepth, long maxValues) {
    this.input = input;
    this.maxDepth = maxDepth;
    this.maxValues = maxValues;
  }

  public static Yson parse(String text) {
    return parse(text.getBytes(UTF_8));
  }

  public static Yson parse(byte[] input) {
    return new YsonParser(input).readDocument();
  }

  /** Reads one node, which must be all that remains. */
  public Yson readDocument() {
    Yson node = readNode();
    if (!atEnd()) {
      throw error("unexpected data after the value");
    }
    return node;
  }

  /** Reads a list fragment, {@code a;b;c}, to the end of the input. */
  public List<Yson> readFragment() {
    List<Yson> items = new ArrayList<>();
    MapShape shape = null;
    while (!atEnd()) {
      shape = items.size() == 1 ? shapeOf(items.get(0)) : shape;
      items.add(item(shape));
      separator(END);
    }
    return items;
  }

  /**
   * Reads up to {@code maxItems} of a list fragment whose end may be missing. It stops before an
   * item that is malformed, or is not followed by its separator.
   */
  public List<Yson> readWholeItems(int maxItems) {
    List<Yson> items = new ArrayList<>();
    MapShape shape = null;
    int end = position;
    try {
      while (items.size() < maxItems) {
        shape = items.size() == 1 ? shapeOf(items.get(0)) : shape;
        Yson item = item(shape);
        if (!skip(';')) {
          break;
        }
        items.add(item);
        end = position;
      }
    } catch (YsonException unfinished) {
      // Only the rest of the input can tell an item that is cut short from one that is malformed.
    }
    position = end;
    return items;
  }

  /** Reads the next node and stops behind it. */
  public Yson readNode() {
    return node(0);
  }

  /** Passes over the next node without building it. The node must be binary, with no spaces. */
  public void skipBinaryNode() {
    int depth = 0;
    int token;
    do {
      token = next();
      switch (token) {
        case YsonBinary.STRING -> skipString(unzigzag(varint()));
        case YsonBinary.INT64, YsonBinary.UINT64 -> skipVarint();
        case YsonBinary.DOUBLE -> skipBytes(Double.BYTES);
        case YsonBinary.FALSE, YsonBinary.TRUE, '#', ';', '=' -> {}
        case '[', '{', '<' -> depth++;
        case ']', '}', '>' -> depth--;
        default -> throw error("expected binary YSON");
      }
    } while (depth > 0 || token == '>');
  }

  /** Reads the next node, which must be an integer. */
  public long readLong() {
    // Most integers that are read this way are counts and indexes, which take one byte.
    if (position + 1 < input.length
        && input[position] == YsonBinary.INT64
        && input[position + 1] >= 0) {
      position += 2;
      return unzigzag(input[position - 1]);
    }
    return skip(YsonBinary.INT64) ? unzigzag(varint()) : readNode().asLong();
  }

  /** Reads {@code <…>} if it comes next. */
  public Map<String, Yson> readAttributes() {
    return skip('<') ? entries('>', 1) : Map.of();
  }

  /** Passes over some bytes if they come next, such as a node that has been read before. */
  public boolean skip(byte[] known) {
    int end = Math.min(input.length, position + known.length);
    boolean found = Arrays.equals(input, position, end, known, 0, known.length);
    position = found ? end : position;
    return found;
  }

  public boolean atEnd() {
    return peek() == END;
  }

  /** Returns the offset of the first byte that has not been read. */
  public int position() {
    return position;
  }

  /** Goes on from another offset. */
  public YsonParser seek(int offset) {
    position = offset;
    return this;
  }

  private void skipString(long length) {
    if (length < 0 || length > input.length - position) {
      throw error("the input is cut short inside a string of " + length + " bytes");
    }
    position += (int) length;
  }

  private void skipBytes(int count) {
    if (count > input.length - position) {
      throw error("the input is cut short");
    }
    position += count;
  }

  private void skipVarint() {
    int end = position;
    while (end < input.length && input[end] < 0) {
      end++;
    }
    skipBytes(end + 1 - position);
  }

  private Yson node(int depth) {
    if (skip('<')) {
      Map<String, Yson> attributes = entries('>', depth + 1);
      return value(depth).withAttributes(attributes);
    }
    return value(depth);
  }

  private Yson value(int depth) {
    countValue();
    int first = peek();
    if (startsString(first)) {
      return Yson.of(string());
    }
    if (isDigit(first) || first == '-' || first == '+') {
      return number();
    }
    return switch (next()) {
      case YsonBinary.INT64 -> Yson.of(unzigzag(varint()));
      case YsonBinary.UINT64 -> Yson.unsigned(varint());
      case YsonBinary.DOUBLE -> Yson.of(binaryDouble());
      case YsonBinary.FALSE -> Yson.of(false);
      case YsonBinary.TRUE -> Yson.of(true);
      case '#' -> Yson.entity();
      case '%' -> literal();
      case '[' -> Yson.of(items(']', depth + 1));
      case '{' -> Yson.of(entries('}', depth + 1));
      default -> throw error("expected a value");
    };
  }

  /** Returns the shape that a fragment's other items are likely to have, since most are rows. */
  private static @Nullable MapShape shapeOf(Yson first) {
    return first instanceof Yson.MapNode map ? new MapShape(map.entries().keySet()) : null;
  }

  private Yson item(@Nullable MapShape likely) {
    Yson shaped = likely == null ? null : mapOf(likely);
    return shaped == null ? node(0) : shaped;
  }

  private void countValue() {
    if (++values > maxValues) {
      throw error("more than " + maxValues + " values");
    }
  }

  /** Reads a binary map of some shape. If anything else comes next, reads nothing. */
  private @Nullable Yson mapOf(MapShape shape) {
    int start = position;
    long valuesAtStart = values;
    countValue();
    if (skip('{')) {
      // It grows with what is read, since the first row may have been far wider than this one.
      List<Yson> found = new ArrayList<>();
      while (found.size() < shape.size() && skip(shape.prefix(found.size()))) {
        found.add(node(1));
        separator('}');
      }
      if (found.size() == shape.size() && skip('}')) {
        return shape.of(found);
      }
    }
    position = start;
    values = valuesAtStart;
    return null;
  }

  private List<Yson> items(int close, int depth) {
    checkDepth(depth);
    List<Yson> items = new ArrayList<>();
    while (!skip(close)) {
      items.add(node(depth));
      separator(close);
    }
    return items;
  }

  private Map<String, Yson> entries(int close, int depth) {
    checkDepth(depth);
    Map<String, Yson> entries = new LinkedHashMap<>();
    while (!skip(close)) {
      String key = key();
      if (!skip('=')) {
        throw expected("'='");
      }
      if (entries.put(key, node(depth)) != null) {
        throw error("a map has the same key twice");
      }
      separator(close);
    }
    return entries;
  }

  private String key() {
    if (!startsString(peek())) {
      throw expected("a key");
    }
    byte[] key = string();
    if (!Utf8.isWellFormed(key)) {
      throw error("a map key is not UTF-8");
    }
    return new String(key, UTF_8);
  }

  private void separator(int close) {
    if (!skip(';') && peek() != close) {
      throw expected("';'");
    }
  }

  private byte[] string() {
    if (skip('"')) {
      return quotedString();
    }
    if (!skip(YsonBinary.STRING)) {
      return token(c -> isLetter(c) || isDigit(c) || "_-.%".indexOf(c) >= 0).getBytes(US_ASCII);
    }
    long length = unzigzag(varint());
    int start = position;
    skipString(length);
    return Arrays.copyOfRange(input, start, position);
  }

  private byte[] quotedString() {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    for (int c = next(); c != '"'; c = next()) {
      out.write(c == '\\' ? escape() : c);
    }
    return out.toByteArray();
  }

  private int escape() {
    int c = next();
    if (c == 'x') {
      return escapedDigits(16, 2);
    }
    if (c >= '0' && c <= '7') {
      position--;
      // Three digits that start above 3 would not fit in a byte.
      return escapedDigits(8, c <= '3' ? 3 : 2);
    }
    int control = "abfnrtv".indexOf(c);
    return control >= 0 ? "\007\b\f\n\r\t\013".charAt(control) : c;
  }

  private int escapedDigits(int radix, int most) {
    int start = position;
    String digits = token(c -> position - start < most && Character.digit(c, radix) >= 0);
    if (digits.isEmpty()) {
      throw expected("a digit in an escape");
    }
    return Integer.parseInt(digits, radix);
  }

  private Yson number() {
    String text = token(c -> isDigit(c) || "+-.eE".indexOf(c) >= 0);
    try {
      if (position < input.length && input[position] == 'u') {
        position++;
        return Yson.unsigned(Long.parseUnsignedLong(text));
      }
      return text.chars().anyMatch(c -> c == '.' || c == 'e' || c == 'E')
          ? Yson.of(Double.parseDouble(text))
          : Yson.of(Long.parseLong(text));
    } catch (NumberFormatException e) {
      throw error("a number is malformed or out of range");
    }
  }

  private Yson literal() {
    return switch (token(c -> isLetter(c) || c == '+' || c == '-')) {
      case "true" -> Yson.of(true);
      case "false" -> Yson.of(false);
      case "nan" -> Yson.of(Double.NaN);
      case "inf", "+inf" -> Yson.of(Double.POSITIVE_INFINITY);
      case "-inf" -> Yson.of(Double.NEGATIVE_INFINITY);
      default -> throw expected("true, false, nan or inf after '%'");
    };
  }

  private double binaryDouble() {
    long bits = 0;
    for (int shift = 0; shift < Long.SIZE; shift += Byte.SIZE) {
      bits |= (long) next() << shift;
    }
    return Double.longBitsToDouble(bits);
  }

  private long varint() {
    long value = 0;
    for (int shift = 0; shift < Long.SIZE; shift += 7) {
      int b = next();
      if (shift == 63 && b > 1) {
        break;
      }
      value |= (long) (b & 0x7f) << shift;
      if (b < 0x80) {
        return value;
      }
    }
    throw error("an integer is longer than 64 bits");
  }

  private String token(IntPredicate belongs) {
    int start = position;
    while (position < input.length && belongs.test(input[position] & 0xff)) {
      position++;
    }
    return new String(input, start, position - start, US_ASCII);
  }

  /** Skips white space and returns the byte behind it, unread. */
  private int peek() {
    for (; position < input.length; position++) {
      int c = input[position] & 0xff;
      if (c != ' ' && (c < '\t' || c > '\r')) {
        return c;
      }
    }
    return END;
  }

  private boolean skip(int expected) {
    if (peek() != expected) {
      return false;
    }
    position++;
    return true;
  }

  private int next() {
    if (position == input.length) {
      throw error("the input is cut short");
    }
    return input[position++] & 0xff;
  }

  private void checkDepth(int depth) {
    if (depth > maxDepth) {
      throw error("nested deeper than " + maxDepth + " levels");
    }
  }

  private YsonException expected(String what) {
    return error(position == input.length ? "the input is cut short" : "expected " + what);
  }

  private YsonException error(String problem) {
    return new YsonException("Malformed YSON at byte " + position + ": " + problem);
  }

  private static boolean startsString(int c) {
    return c == YsonBinary.STRING || c == '"' || c == '_' || isLetter(c);
  }

  private static boolean isLetter(int c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
  }

  private static boolean isDigit(int c) {
    return c >= '0' && c <= '9';
  }

  private static long unzigzag(long value) {
    return (value >>> 1) ^ -(value & 1);
  }
}

package io.github.ytbeam.rows;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Utf8;
import io.github.ytbeam.protocol.yson.Yson;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.UUID;
import java.util.regex.Pattern;

/**
 * Conversions to the types that YTsaurus stores as bytes.
 *
 * <p>In a {@code uuid} column, the bytes of a UUID's first three groups are reversed, so that YQL
 * prints the same text. In a {@code string} or {@code utf8} column a UUID is its text.
 */
final class Texts {
  private static final int UUID_BYTES = 16;
  // UUID.fromString would also take groups that are too short or too long.
  private static final Pattern UUID_TEXT =
      Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

  private Texts() {}

  /** Returns bytes as they are, and anything else as UTF-8 text. */
  static byte[] bytes(Object value) throws BadValueException {
    if (value instanceof byte[] bytes) {
      return bytes;
    }
    if (value instanceof ByteBuffer buffer) {
      byte[] bytes = new byte[buffer.remaining()];
      buffer.duplicate().get(bytes);
      return bytes;
    }
    String text = value.toString();
    byte[] bytes = text.getBytes(UTF_8);
    // Most text is ASCII, which this comparison proves many times faster than a search for
    // surrogates.
    if (bytes.length != text.length() || !text.equals(new String(bytes, ISO_8859_1))) {
      wellFormed(text);
    }
    return bytes;
  }

  static byte[] utf8(Object value) throws BadValueException {
    byte[] bytes = bytes(value);
    if (!(value instanceof String) && !Utf8.isWellFormed(bytes)) {
      throw new BadValueException("the bytes are not UTF-8");
    }
    return bytes;
  }

  static String decode(byte[] bytes) throws BadValueException {
    return new String(utf8(bytes), UTF_8);
  }

  /** Refuses text with half a surrogate pair, which UTF-8 encoding would turn into "?". */
  static String wellFormed(String text) throws BadValueException {
    try {
      int unused = Utf8.encodedLength(text);
      return text;
    } catch (IllegalArgumentException e) {
      throw new BadValueException("the text has half a surrogate pair, which UTF-8 cannot encode");
    }
  }

  /** Encodes a UUID so that YQL prints the same text: its first three groups are reversed. */
  static Yson toUuid(Object value, ValueCategory kind) throws BadValueException {
    if (kind == ValueCategory.BYTES) {
      byte[] bytes = bytes(value);
      if (bytes.length != UUID_BYTES) {
        throw new BadValueException("a uuid has 16 bytes, not " + bytes.length);
      }
      return Yson.of(bytes);
    }
    UUID uuid = value instanceof UUID given ? given : parseUuid(value.toString());
    long high = uuid.getMostSignificantBits();
    byte[] bytes = new byte[UUID_BYTES];
    ByteBuffer.wrap(bytes)
        .order(ByteOrder.LITTLE_ENDIAN)
        .putInt((int) (high >>> 32))
        .putShort((short) (high >>> 16))
        .putShort((short) high)
        .order(ByteOrder.BIG_ENDIAN)
        .putLong(uuid.getLeastSignificantBits());
    return Yson.of(bytes);
  }

  static UUID fromUuid(Yson stored) {
    ByteBuffer bytes = ByteBuffer.wrap(stored.asBytes()).order(ByteOrder.LITTLE_ENDIAN);
    long high =
        (long) bytes.getInt() << 32
            | Short.toUnsignedLong(bytes.getShort()) << 16
            | Short.toUnsignedLong(bytes.getShort());
    return new UUID(high, bytes.order(ByteOrder.BIG_ENDIAN).getLong());
  }

  static UUID parseUuid(String text) throws BadValueException {
    if (!UUID_TEXT.matcher(text).matches()) {
      throw new BadValueException("the text is not a UUID of 8-4-4-4-12 hexadecimal digits");
    }
    return UUID.fromString(text);
  }
}

package io.github.ytbeam.protocol.yson;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.HashCode;
import com.google.common.hash.HashFunction;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** A growing buffer of binary YSON. */
public final class YsonBinary {
  static final int STRING = 0x01;
  static final int INT64 = 0x02;
  static final int DOUBLE = 0x03;
  static final int FALSE = 0x04;
  static final int TRUE = 0x05;
  static final int UINT64 = 0x06;

  private static final int MAX_VARINT_BYTES = 10;
  private static final int MAX_GUESS_BYTES = 1 << 20;

  private byte[] buffer;
  private int size;

  public YsonBinary() {
    this(128);
  }

  public YsonBinary(int expectedBytes) {
    buffer = new byte[expectedBytes];
  }

  public static byte[] write(Yson node) {
    return new YsonBinary().node(node).toByteArray();
  }

  /** Writes a list fragment, the form in which rows travel. */
  public static byte[] writeFragment(List<Yson> items) {
    YsonBinary out = new YsonBinary();
    if (items.size() > 1) {
      // Rows tend to be alike, and growing step by step would copy them several times.
      out.items(items.subList(0, 1));
      out.reserve((int) Math.min(MAX_GUESS_BYTES, out.size * 9L / 8 * items.size()));
      return out.items(items.subList(1, items.size())).toByteArray();
    }
    return out.items(items).toByteArray();
  }

  /** Returns how many bytes {@link #write} gives for a node. */
  public static int sizeOf(Yson node) {
    if (node instanceof Yson.Bytes) {
      return 1 + varintBytes(zigzag(node.asBytes().length)) + node.asBytes().length;
    } else if (node instanceof Yson.Int64 signed) {
      return 1 + varintBytes(zigzag(signed.value()));
    } else if (node instanceof Yson.Uint64 unsigned) {
      return 1 + varintBytes(unsigned.bits());
    } else if (node instanceof Yson.Float64) {
      return 1 + Double.BYTES;
    } else if (node instanceof Yson.Bool || node instanceof Yson.Entity) {
      return 1;
    }
    return new YsonBinary().node(node).size;
  }

  public YsonBinary node(Yson node) {
    if (node instanceof Yson.Bytes) {
      string(node.asBytes());
    } else if (node instanceof Yson.Int64 signed) {
      int64(signed.value());
    } else if (node instanceof Yson.Uint64 unsigned) {
      tagged(UINT64, unsigned.bits());
    } else if (node instanceof Yson.Float64 real) {
      put(DOUBLE).reserve(Double.BYTES);
      long bits = Double.doubleToRawLongBits(real.value());
      for (int shift = 0; shift < Long.SIZE; shift += Byte.SIZE) {
        buffer[size++] = (byte) (bits >>> shift);
      }
    } else if (node instanceof Yson.Bool bool) {
      put(bool.value() ? TRUE : FALSE);
    } else if (node instanceof Yson.ListNode list) {
      put('[').items(list.items()).put(']');
    } else if (node instanceof Yson.MapNode map) {
      put('{').entries(map.entries()).put('}');
    } else if (node instanceof Yson.Attributed attributed) {
      put('<').entries(attributed.attributes()).put('>').node(attributed.value());
    } else {
      put('#');
    }
    return this;
  }

  public YsonBinary int64(long value) {
    return tagged(INT64, zigzag(value));
  }

  /** Appends a string. Names are short and mostly ASCII, so this makes no array for those. */
  public YsonBinary text(String text) {
    int start = size;
    tagged(STRING, zigzag(text.length())).reserve(text.length());
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c > Byte.MAX_VALUE) {
        size = start;
        return string(text.getBytes(UTF_8));
      }
      buffer[size++] = (byte) c;
    }
    return this;
  }

  /** Appends one byte, such as a bracket or a separator. */
  public YsonBinary put(int b) {
    reserve(1);
    buffer[size++] = (byte) b;
    return this;
  }

  /** Appends bytes as they are. */
  public YsonBinary put(byte[] bytes) {
    return put(bytes, 0, bytes.length);
  }

  public int size() {
    return size;
  }

  /** Returns how many bytes the buffer takes in memory. */
  public int capacity() {
    return buffer.length;
  }

  /** Empties the buffer, and keeps its memory for what comes next. */
  public YsonBinary clear() {
    size = 0;
    return this;
  }

  public void writeTo(OutputStream out) throws IOException {
    out.write(buffer, 0, size);
  }

  public HashCode hash(HashFunction function) {
    return function.hashBytes(buffer, 0, size);
  }

  public byte[] toByteArray() {
    return Arrays.copyOf(buffer, size);
  }

  /** Returns some bytes and then the buffer's, in one array. */
  public byte[] toByteArrayAfter(byte[] prefix) {
    byte[] both = Arrays.copyOf(prefix, prefix.length + size);
    System.arraycopy(buffer, 0, both, prefix.length, size);
    return both;
  }

  YsonBinary put(byte[] bytes, int from, int to) {
    reserve(to - from);
    System.arraycopy(bytes, from, buffer, size, to - from);
    size += to - from;
    return this;
  }

  /**
   * Appends a map's entries from their encoded keys and values. It runs for every row that is sent.
   */
  void putEntries(byte[][] prefixes, byte[] values, int[] bounds) {
    for (int i = 0; i < prefixes.length; i++) {
      int keyBytes = prefixes[i].length;
      int valueBytes = bounds[2 * i + 1] - bounds[2 * i];
      reserve(keyBytes + valueBytes + 1);
      byte[] out = buffer;
      int start = size;
      System.arraycopy(prefixes[i], 0, out, start, keyBytes);
      System.arraycopy(values, bounds[2 * i], out, start + keyBytes, valueBytes);
      out[start + keyBytes + valueBytes] = ';';
      size = start + keyBytes + valueBytes + 1;
    }
  }

  private YsonBinary items(List<Yson> items) {
    for (Yson item : items) {
      node(item).put(';');
    }
    return this;
  }

  private YsonBinary entries(Map<String, Yson> entries) {
    if (entries instanceof MapShape.Entries shaped) {
      shaped.writeTo(this);
    } else {
      entries.forEach((key, value) -> text(key).put('=').node(value).put(';'));
    }
    return this;
  }

  private YsonBinary string(byte[] bytes) {
    return tagged(STRING, zigzag(bytes.length)).put(bytes);
  }

  /** Appends a marker byte and a varint. */
  private YsonBinary tagged(int marker, long value) {
    reserve(1 + MAX_VARINT_BYTES);
    byte[] out = buffer;
    int end = size;
    out[end++] = (byte) marker;
    long rest = value;
    while ((rest & ~0x7fL) != 0) {
      out[end++] = (byte) (rest | 0x80);
      rest >>>= 7;
    }
    out[end] = (byte) rest;
    size = end + 1;
    return this;
  }

  private static int varintBytes(long value) {
    return (Long.SIZE - Long.numberOfLeadingZeros(value | 1) + 6) / 7;
  }

  private static long zigzag(long value) {
    return (value << 1) ^ (value >> 63);
  }

  private void reserve(int more) {
    if (more > buffer.length - size) {
      buffer = Arrays.copyOf(buffer, Math.max(Math.addExact(size, more), buffer.length * 2));
    }
  }
}

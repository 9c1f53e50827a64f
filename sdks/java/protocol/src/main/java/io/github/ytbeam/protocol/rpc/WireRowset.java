package io.github.ytbeam.protocol.rpc;

import static io.github.ytbeam.protocol.rpc.WireException.check;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.common.primitives.Bytes;
import io.github.ytbeam.protocol.schema.ValueType;
import io.github.ytbeam.protocol.yson.Yson;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;

/** The unversioned rowset that a call's attachments hold. An absent row is a null row. */
public final class WireRowset {
  private static final int WORD = Long.BYTES;
  private static final long NULL_ROW = -1;
  private static final int AGGREGATE_FLAG = 1;
  private static final int MAX_VALUES_IN_ROW = 1024;
  private static final ImmutableMap<Integer, ValueType> TYPES =
      Maps.uniqueIndex(EnumSet.allOf(ValueType.class), WireRowset::codeOf);

  private WireRowset() {}

  /** Returns the number that stands for a type, in values and in schemas. */
  public static int codeOf(ValueType type) {
    return switch (type) {
      case NULL -> 0x02;
      case INT64 -> 0x03;
      case UINT64 -> 0x04;
      case DOUBLE -> 0x05;
      case BOOLEAN -> 0x06;
      case STRING -> 0x10;
      case ANY -> 0x11;
      case COMPOSITE -> 0x12;
    };
  }

  public static byte[] write(List<Optional<List<WireValue>>> rows) {
    Writer out = new Writer(rows.size());
    rows.forEach(row -> row.ifPresentOrElse(out::add, () -> out.room(WORD).putLong(NULL_ROW)));
    return Bytes.concat(out.finish().toArray(byte[][]::new));
  }

  /** Reads a rowset that must fill its bytes. No count or length is believed beyond them. */
  public static List<Optional<List<WireValue>>> read(byte[] bytes) throws WireException {
    ByteBuffer in = Packet.littleEndian(bytes);
    List<Optional<List<WireValue>>> rows = new ArrayList<>();
    try {
      for (long left = in.getLong(); left != 0; left--) {
        rows.add(readRow(in));
      }
    } catch (BufferUnderflowException e) {
      throw new WireException("a rowset is cut short");
    }
    check(!in.hasRemaining(), "a rowset has bytes after its last row");
    return rows;
  }

  private static void write(WireValue wire, ByteBuffer out) {
    Yson value = wire.value();
    out.putShort((short) wire.id())
        .put((byte) codeOf(wire.type()))
        .put((byte) (wire.aggregate() ? AGGREGATE_FLAG : 0));
    switch (wire.type()) {
      case NULL -> out.putInt(0);
      case INT64, UINT64 -> out.putInt(0).putLong(value.asLong());
      case DOUBLE -> out.putInt(0).putDouble(((Yson.Float64) value).value());
      case BOOLEAN -> out.putInt(0).putLong(value.asBoolean() ? 1 : 0);
      case STRING, ANY, COMPOSITE -> {
        byte[] bytes = value.asBytes();
        out.putInt(bytes.length).put(bytes).position(out.position() + padding(bytes.length));
      }
    }
  }

  private static Optional<List<WireValue>> readRow(ByteBuffer in) throws WireException {
    long count = in.getLong();
    if (count == NULL_ROW) {
      return Optional.empty();
    }
    check(count >= 0 && count <= MAX_VALUES_IN_ROW, "a row has too many values");
    List<WireValue> values = new ArrayList<>((int) count);
    while (values.size() < count) {
      values.add(readValue(in));
    }
    return Optional.of(values);
  }

  private static WireValue readValue(ByteBuffer in) throws WireException {
    int id = Short.toUnsignedInt(in.getShort());
    ValueType type = TYPES.get(Byte.toUnsignedInt(in.get()));
    int flags = in.get();
    int length = in.getInt();
    if (type == null || (flags & ~AGGREGATE_FLAG) != 0) {
      throw new WireException("a value has an unknown type or flag");
    }
    Yson value =
        switch (type) {
          case NULL -> Yson.entity();
          case INT64 -> Yson.of(in.getLong());
          case UINT64 -> Yson.unsigned(in.getLong());
          case DOUBLE -> Yson.of(in.getDouble());
          // The other seven bytes are whatever the sender's memory held.
          case BOOLEAN -> Yson.of((byte) in.getLong() != 0);
          case STRING, ANY, COMPOSITE -> Yson.of(readString(in, length));
        };
    return new WireValue(id, type, flags != 0, value);
  }

  private static byte[] readString(ByteBuffer in, int length) throws WireException {
    check(length >= 0 && length <= in.remaining() - padding(length), "a rowset is cut short");
    byte[] bytes = new byte[length];
    in.get(bytes).position(in.position() + padding(length));
    return bytes;
  }

  private static int payloadBytes(WireValue wire) {
    if (wire.value() instanceof Yson.Bytes string) {
      return string.asBytes().length + padding(string.asBytes().length);
    }
    return wire.type() == ValueType.NULL ? 0 : WORD;
  }

  private static int padding(int length) {
    return -length & (WORD - 1);
  }

  /** Writes a rowset row by row, in parts, so that neither its values nor a large array pile up. */
  public static final class Writer {
    private static final int PART_BYTES = 128 << 10;

    private final List<byte[]> parts = new ArrayList<>();
    private byte[] array = new byte[WORD];
    private ByteBuffer part = Packet.littleEndian(array);

    /** Takes the number of rows that will be added. */
    public Writer(int rows) {
      part.putLong(rows);
    }

    public void add(List<WireValue> row) {
      int bytes = WORD;
      for (WireValue value : row) {
        bytes += WORD + payloadBytes(value);
      }
      ByteBuffer out = room(bytes).putLong(row.size());
      row.forEach(value -> write(value, out));
    }

    /** Returns the parts, which a receiver joins. The writer must not be used afterwards. */
    public List<byte[]> finish() {
      endPart();
      return parts;
    }

    private ByteBuffer room(int bytes) {
      if (bytes > part.remaining()) {
        int kept = part.position();
        if (array.length >= PART_BYTES) {
          endPart();
          kept = 0;
          array = new byte[Math.max(bytes, PART_BYTES)];
        } else {
          array = Arrays.copyOf(array, Math.max(kept + bytes, 2 * array.length));
        }
        part = Packet.littleEndian(array).position(kept);
      }
      return part;
    }

    private void endPart() {
      parts.add(Arrays.copyOf(array, part.position()));
    }
  }
}

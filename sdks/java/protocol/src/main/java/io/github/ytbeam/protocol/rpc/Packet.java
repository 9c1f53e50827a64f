package io.github.ytbeam.protocol.rpc;

import static io.github.ytbeam.protocol.rpc.WireException.check;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;

/** One packet of the bus, the framing under RPC. */
public record Packet(Type type, boolean wantsAck, Guid id, List<byte[]> parts) {
  // A proxy cuts a long rowset into parts of 64 KiB, so this is room for 4 GiB.
  private static final int MAX_PARTS = 1 << 16;
  private static final int SIGNATURE = 0x78616d4f;
  private static final int FIXED_BYTES = 28;
  private static final int BYTES_PER_PART = Integer.BYTES + Long.BYTES;
  private static final int NULL_PART = -1;
  private static final byte[] EMPTY = {};

  /** The ordinals are the numbers on the wire. */
  public enum Type {
    MESSAGE,
    ACK,
    TLS_ACK,
    /** Any later number, which a reader skips. */
    UNKNOWN
  }

  public static Packet message(List<byte[]> parts) {
    return new Packet(Type.MESSAGE, false, Guid.random(), parts);
  }

  /** Returns the answer to a packet that wants one. */
  public Packet ack() {
    return new Packet(Type.ACK, false, id, List.of());
  }

  /**
   * Reads a packet and not one byte more, so that TLS can take over behind it. A null part becomes
   * an empty one.
   *
   * @param maxBytes the limit on all its parts together
   * @throws EOFException if the stream ends first
   * @throws WireException if the packet is corrupt or passes a limit
   */
  public static Packet read(InputStream in, int maxBytes) throws IOException {
    byte[] bytes = readFully(in, FIXED_BYTES + Long.BYTES);
    ByteBuffer fixed = littleEndian(bytes);
    check(fixed.getInt() == SIGNATURE, "a packet lacks the signature of YTsaurus's bus");
    verify(fixed.getLong(FIXED_BYTES), bytes, FIXED_BYTES, "header");
    Type type =
        Type.values()[Math.min(Short.toUnsignedInt(fixed.getShort()), Type.values().length - 1)];
    boolean wantsAck = (fixed.getShort() & 1) != 0;
    Guid id = new Guid(fixed.getLong(), fixed.getLong());
    long count = Integer.toUnsignedLong(fixed.getInt());
    check(count <= MAX_PARTS, "a packet has %d parts, and the limit is %d", count, MAX_PARTS);
    return new Packet(
        type,
        wantsAck,
        id,
        type == Type.MESSAGE || count > 0 ? readParts(in, (int) count, maxBytes) : List.of());
  }

  /** Writes the packet with all its checksums, and does not flush. */
  @SuppressWarnings("EnumOrdinal")
  public void write(OutputStream out) throws IOException {
    byte[] fixedBytes = new byte[FIXED_BYTES + Long.BYTES];
    ByteBuffer fixed = littleEndian(fixedBytes);
    fixed.putInt(SIGNATURE).putShort((short) type.ordinal()).putShort((short) (wantsAck ? 1 : 0));
    fixed.putLong(id.first()).putLong(id.second()).putInt(parts.size());
    out.write(sealed(fixedBytes));
    if (type == Type.MESSAGE || !parts.isEmpty()) {
      byte[] tableBytes = new byte[parts.size() * BYTES_PER_PART + Long.BYTES];
      ByteBuffer table = littleEndian(tableBytes);
      parts.forEach(part -> table.putInt(part.length));
      parts.forEach(part -> table.putLong(Crc64.of(part)));
      out.write(sealed(tableBytes));
    }
    for (byte[] part : parts) {
      out.write(part);
    }
  }

  static ByteBuffer littleEndian(byte[] bytes) {
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  private static List<byte[]> readParts(InputStream in, int count, int maxBytes)
      throws IOException {
    int tableBytes = count * BYTES_PER_PART;
    byte[] bytes = readFully(in, tableBytes + Long.BYTES);
    ByteBuffer table = littleEndian(bytes);
    verify(table.getLong(tableBytes), bytes, tableBytes, "table of parts");
    int[] sizes = new int[count];
    long total = 0;
    for (int i = 0; i < count; i++) {
      sizes[i] = table.getInt();
      total += sizes[i] == NULL_PART ? 0 : Integer.toUnsignedLong(sizes[i]);
    }
    check(total <= maxBytes, "a packet has %d bytes, and the limit is %d", total, maxBytes);
    List<byte[]> parts = new ArrayList<>(count);
    for (int size : sizes) {
      byte[] part = size == NULL_PART ? EMPTY : readFully(in, size);
      verify(table.getLong(), part, part.length, "data");
      parts.add(part);
    }
    return parts;
  }

  /** Takes memory as the bytes arrive, and not on the word of a length. */
  private static byte[] readFully(InputStream in, int count) throws IOException {
    byte[] bytes = in.readNBytes(count);
    if (bytes.length < count) {
      throw new EOFException("the peer closed the connection");
    }
    return bytes;
  }

  private static void verify(long crc, byte[] bytes, int length, String what) throws WireException {
    // A sender writes zero for a checksum that it did not compute.
    check(
        crc == 0 || crc == Crc64.of(bytes, length), "the checksum of a packet's %s is wrong", what);
  }

  private static byte[] sealed(byte[] bytes) {
    int length = bytes.length - Long.BYTES;
    littleEndian(bytes).putLong(length, Crc64.of(bytes, length));
    return bytes;
  }
}

package io.github.ytbeam.protocol.rpc;

import static io.github.ytbeam.protocol.rpc.WireException.check;

import io.github.ytbeam.vendor.jpountz.lz4.LZ4Exception;
import io.github.ytbeam.vendor.jpountz.lz4.LZ4Factory;
import java.nio.ByteBuffer;

/**
 * YTsaurus's own frame around LZ4 blocks: a signature, the plain size, and blocks with their sizes.
 */
final class Lz4Blocks {
  private static final int SIGNATURE = 0x40000001;
  private static final int HEADER_BYTES = 2 * Integer.BYTES;
  // The most that one byte of a block can stand for.
  private static final long MAX_RATIO = 255;
  // Plain Java with checked bounds, since the input is untrusted.
  private static final LZ4Factory LZ4 = LZ4Factory.safeInstance();

  private Lz4Blocks() {}

  static byte[] compress(byte[] plain) {
    byte[] block = plain.length == 0 ? plain : LZ4.fastCompressor().compress(plain);
    byte[] frame = new byte[HEADER_BYTES + (block.length == 0 ? 0 : HEADER_BYTES + block.length)];
    ByteBuffer out = Packet.littleEndian(frame).putInt(SIGNATURE).putInt(plain.length);
    if (block.length > 0) {
      out.putInt(block.length).putInt(plain.length).put(block);
    }
    return frame;
  }

  static byte[] decompress(byte[] frame, int maxBytes) throws WireException {
    if (frame.length == 0) {
      return frame;
    }
    ByteBuffer in = Packet.littleEndian(frame);
    check(frame.length >= HEADER_BYTES && in.getInt() == SIGNATURE, "a part is not in LZ4");
    long size = Integer.toUnsignedLong(in.getInt());
    check(size <= maxBytes, "a part would grow to %d bytes, past the limit", size);
    check(size <= MAX_RATIO * frame.length, "an LZ4 part claims more than it can hold");
    byte[] plain = new byte[(int) size];
    int filled = 0;
    while (in.remaining() >= HEADER_BYTES) {
      int packed = in.getInt();
      int unpacked = in.getInt();
      check(
          packed > 0 && packed <= in.remaining() && unpacked >= 0 && unpacked <= size - filled,
          "an LZ4 block does not fit its part");
      try {
        int got =
            LZ4.safeDecompressor()
                .decompress(frame, in.position(), packed, plain, filled, unpacked);
        check(got == unpacked, "an LZ4 block is short");
      } catch (LZ4Exception | IndexOutOfBoundsException e) {
        throw new WireException("an LZ4 block is corrupt");
      }
      filled += unpacked;
      in.position(in.position() + packed);
    }
    check(filled == size && !in.hasRemaining(), "an LZ4 part is cut short");
    return plain;
  }
}

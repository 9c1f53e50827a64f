package io.github.ytbeam.protocol.rpc;

import java.nio.ByteBuffer;

/** The bus's checksum. Its polynomial is YTsaurus's own, and no library has it. */
final class Crc64 {
  private static final long POLYNOMIAL = 0xE543279765927881L;
  // Row n holds what a byte adds when n more follow it, so that eight are taken at a time.
  private static final long[][] TABLES = tables();

  private Crc64() {}

  static long of(byte[] bytes) {
    return of(bytes, bytes.length);
  }

  static long of(byte[] bytes, int length) {
    ByteBuffer input = ByteBuffer.wrap(bytes, 0, length);
    long crc = 0;
    while (input.remaining() >= Long.BYTES) {
      long word = crc ^ input.getLong();
      crc = 0;
      for (int i = 0; i < Long.BYTES; i++) {
        crc ^= TABLES[i][(int) (word >>> (Byte.SIZE * i)) & 0xff];
      }
    }
    while (input.hasRemaining()) {
      crc = (crc << Byte.SIZE) ^ TABLES[0][((int) (crc >>> 56) ^ input.get()) & 0xff];
    }
    return crc;
  }

  private static long[][] tables() {
    long[][] tables = new long[Long.BYTES][256];
    for (int value = 0; value < 256; value++) {
      long crc = (long) value << 56;
      for (long[] table : tables) {
        for (int bit = 0; bit < Byte.SIZE; bit++) {
          crc = (crc << 1) ^ (crc < 0 ? POLYNOMIAL : 0);
        }
        table[value] = crc;
      }
    }
    return tables;
  }
}

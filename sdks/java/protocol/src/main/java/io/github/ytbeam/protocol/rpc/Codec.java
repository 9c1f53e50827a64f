package io.github.ytbeam.protocol.rpc;

import com.google.common.primitives.Bytes;
import java.util.Arrays;
import java.util.List;

/** The compression of a call's body and of each of its attachments. */
public enum Codec {
  NONE(0),
  LZ4(4);

  private final int id;

  Codec(int id) {
    this.id = id;
  }

  public static Codec of(int id) throws WireException {
    return Arrays.stream(values())
        .filter(codec -> codec.id == id)
        .findFirst()
        .orElseThrow(() -> new WireException("the codec " + id + " is not supported"));
  }

  public int id() {
    return id;
  }

  public byte[] compress(byte[] plain) {
    return this == NONE ? plain : Lz4Blocks.compress(plain);
  }

  /**
   * Decompresses parts and joins them, since a sender may cut a rowset anywhere.
   *
   * @param maxBytes the limit on what compressed parts may grow to
   */
  public byte[] decompress(List<byte[]> parts, int maxBytes) throws WireException {
    byte[][] plain = new byte[parts.size()][];
    int left = maxBytes;
    for (int i = 0; i < plain.length; i++) {
      plain[i] = this == NONE ? parts.get(i) : Lz4Blocks.decompress(parts.get(i), left);
      left -= plain[i].length;
    }
    return plain.length == 1 ? plain[0] : Bytes.concat(plain);
  }
}

package io.github.ytbeam.stored;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;

import com.google.common.primitives.Bytes;
import io.github.ytbeam.protocol.yson.YsonBinary;
import io.github.ytbeam.protocol.yson.YsonParser;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.CoderException;
import org.apache.beam.sdk.coders.VarIntCoder;
import org.apache.beam.sdk.util.CoderUtils;

/** Pins the bytes of a {@link YsonCoder}. */
public final class StoredBytes {
  private StoredBytes() {}

  public static <T> void assertStored(Coder<T> coder, T value, String yson) throws CoderException {
    byte[] node = YsonBinary.write(YsonParser.parse(yson));
    byte[] bytes =
        Bytes.concat(
            new byte[] {1}, CoderUtils.encodeToByteArray(VarIntCoder.of(), node.length), node);
    assertEquals(value, CoderUtils.decodeFromByteArray(coder, bytes));
    assertArrayEquals(bytes, CoderUtils.encodeToByteArray(coder, value));
  }
}

package io.github.ytbeam.protocol.rpc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.lessThan;
import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;

import com.google.common.primitives.Bytes;
import io.github.ytbeam.messages.Handshake;
import io.github.ytbeam.protocol.error.ErrorCode;
import io.github.ytbeam.protocol.error.YtError;
import io.github.ytbeam.protocol.schema.ValueType;
import io.github.ytbeam.protocol.yson.Yson;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.junit.Test;

public class WireFormatsTest {
  private static final int LIMIT = 1 << 20;

  @Test
  public void theChecksumIsTheSameForAnyAlignment() {
    assertEquals(0x74b42565ce6232d5L, Crc64.of("a".getBytes(UTF_8)));
    assertEquals(0xb3f7fb232cb99be2L, Crc64.of("123456789".getBytes(UTF_8)));
  }

  @Test
  public void anIdIsPrintedFromItsHighestWord() {
    Guid id = new Guid(0xfffffffe_00000001L, 0x4_80000003L);
    assertEquals("4-80000003-fffffffe-1", id.toString());
    assertEquals(id, Guid.parse(id.toString()));
  }

  @Test
  public void aHandshakeBeginsAsTheGoSdkWritesIt() throws IOException {
    byte[] bytes = bytesOf(Greetings.of(Handshake.getDefaultInstance()));
    assertEquals(
        "4f6d6178000000000100000000000000000000000000000001000000" + "b84fb75c8171d133",
        HexFormat.of().formatHex(bytes, 0, 36));
    assertEquals(36, bytesOf(Greetings.TLS_ACK).length);
  }

  @Test
  public void anyFlippedBitOfAPacketIsNoticed() throws IOException {
    byte[] good =
        bytesOf(
            Packet.message(
                List.of("head".getBytes(UTF_8), new byte[0], "rows, rows".getBytes(UTF_8))));
    assertEquals("rows, rows", new String(read(good).parts().get(2), UTF_8));
    for (int bit = 0; bit < good.length * 8; bit++) {
      byte[] bad = good.clone();
      bad[bit / 8] ^= (byte) (1 << bit % 8);
      assertThrows(WireException.class, () -> read(bad));
    }
  }

  @Test
  public void aZeroChecksumIsNotCheckedAndANullPartIsEmpty() throws IOException {
    assertEquals(
        List.of(0, 3),
        read(unchecked(2, -1, 3)).parts().stream().map(part -> part.length).toList());
  }

  @Test
  public void lengthsPastTheLimitsAreRefusedBeforeAnyByteIsAwaited() {
    for (byte[] claim :
        List.of(
            unchecked(1 << 28),
            unchecked(-1),
            unchecked(1, LIMIT + 1),
            unchecked(2, LIMIT, 1),
            unchecked(1, -2))) {
      assertThat(
          assertThrows(WireException.class, () -> read(claim)).getMessage(),
          containsString("limit"));
    }
  }

  @Test
  public void lz4PartsAreJoinedWithinALimit() throws IOException {
    byte[] text = "ytsaurus".repeat(1000).getBytes(UTF_8);
    byte[] packed = Codec.LZ4.compress(text);
    assertThat(packed.length, lessThan(100));
    assertEquals("0100004000000000", HexFormat.of().formatHex(Codec.LZ4.compress(new byte[0])));

    List<byte[]> parts = List.of(packed, new byte[0], Codec.LZ4.compress(new byte[0]), packed);
    assertArrayEquals(Bytes.concat(text, text), Codec.LZ4.decompress(parts, 16_000));
    assertThrows(WireException.class, () -> Codec.LZ4.decompress(parts, 15_999));
  }

  @Test
  public void aScalarInAnAnyColumnTravelsAsYsonAndANullDoesNot() {
    assertEquals(
        new WireValue(0, ValueType.ANY, false, Yson.of(new byte[] {2, 14})),
        WireValue.of(0, ValueType.ANY, false, Yson.of(7)));
    assertEquals(ValueType.NULL, WireValue.of(0, ValueType.COMPOSITE, false, Yson.entity()).type());
  }

  @Test
  public void anErrorKeepsItsCausesAndAttributes() {
    YtError error =
        YtError.of(
            ErrorCode.GENERIC,
            "outer",
            YtError.of(ErrorCode.NO_SUCH_TABLET, "inner")
                .withAttribute("tablet_id", Yson.of("1-2-3-4")));
    assertEquals(error, WireErrors.parse(WireErrors.toMessage(error)));
  }

  @Test
  public void theParsersSurviveMutatedInputInASmallHeap() throws Exception {
    Process run =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx16m",
                "-cp",
                System.getProperty("java.class.path"),
                MutatedInput.class.getName())
            .redirectErrorStream(true)
            .start();
    String output = new String(run.getInputStream().readAllBytes(), UTF_8);
    assertEquals(output, 0, run.waitFor());
  }

  static byte[] bytesOf(Packet packet) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    packet.write(out);
    return out.toByteArray();
  }

  /** Returns a message without checksums, whose parts are at most a few zeros. */
  static byte[] unchecked(int count, int... sizes) {
    byte[] bytes = new byte[128];
    ByteBuffer out = Packet.littleEndian(bytes).putInt(0x78616d4f).putInt(24, count).position(36);
    Arrays.stream(sizes).forEach(out::putInt);
    return bytes;
  }

  private static Packet read(byte[] bytes) throws IOException {
    return Packet.read(new ByteArrayInputStream(bytes), LIMIT);
  }
}

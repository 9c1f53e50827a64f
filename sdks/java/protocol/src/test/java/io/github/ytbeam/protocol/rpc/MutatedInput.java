package io.github.ytbeam.protocol.rpc;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.both;
import static org.hamcrest.Matchers.greaterThan;
import static org.hamcrest.Matchers.lessThan;

import io.github.ytbeam.protocol.schema.ValueType;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonParser;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;

/**
 * Feeds the parsers damaged input, under a limit far above its heap. Only an IOException may come.
 */
final class MutatedInput {
  private static final int LIMIT = 1 << 30;
  private static final int ROUNDS = 100_000;

  private interface Parse {
    void run(byte[] input) throws IOException;
  }

  private MutatedInput() {}

  public static void main(String[] arguments) {
    List<WireValue> row = new ArrayList<>();
    for (Yson value : YsonParser.parse("[#;%true;-1;2u;0.5;text;[1;{a=b}]]").asList()) {
      row.add(WireValue.of(row.size(), ValueType.STRING, row.size() == 2, value));
    }
    byte[] rowset = WireRowset.write(List.of(Optional.of(row), Optional.empty(), Optional.of(row)));

    survive(rowset, WireRowset::read);
    survive(Codec.LZ4.compress(rowset), input -> Codec.LZ4.decompress(List.of(input), LIMIT));
    // With checksums, hardly any change would get past the header.
    survive(
        WireFormatsTest.unchecked(3, 9, -1, 20),
        input -> Packet.read(new ByteArrayInputStream(input), LIMIT));
  }

  private static void survive(byte[] good, Parse parser) {
    SplittableRandom random = new SplittableRandom(good.length);
    int refused = 0;
    for (int round = 0; round < ROUNDS; round++) {
      byte[] input =
          Arrays.copyOf(
              good, random.nextInt(8) == 0 ? random.nextInt(1, 2 * good.length) : good.length);
      for (int changes = random.nextInt(1, 4); changes > 0; changes--) {
        input[random.nextInt(input.length)] =
            (byte) (random.nextBoolean() ? random.nextInt() : random.nextInt(-2, 64));
      }
      try {
        parser.run(input);
      } catch (IOException e) {
        refused++;
      }
    }
    assertThat(refused, both(greaterThan(ROUNDS / 10)).and(lessThan(ROUNDS)));
  }
}

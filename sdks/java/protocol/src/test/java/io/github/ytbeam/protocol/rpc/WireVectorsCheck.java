package io.github.ytbeam.protocol.rpc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;

import com.google.common.base.Splitter;
import io.github.ytbeam.protocol.Vectors;
import io.github.ytbeam.protocol.schema.ValueType;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonParser;
import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.Test;

/** Rowsets and checksums that YTsaurus's Go SDK wrote. */
public class WireVectorsCheck {
  @Test
  public void checksums() throws IOException {
    List<String> lines = lines("crc64_vectors.txt");
    assertEquals(5, lines.size());
    for (String line : lines) {
      List<String> fields = Splitter.on(' ').splitToList(line);
      assertEquals(
          fields.get(0),
          Long.parseUnsignedLong(fields.get(2), 16),
          Crc64.of(HexFormat.of().parseHex(fields.get(1))));
    }
  }

  @Test
  public void rowsets() throws IOException {
    assertRowset("empty", List.of());
    assertRowset("null_and_empty_rows", List.of(Optional.empty(), row("")));
    assertRowset("scalars", List.of(row("#;%true;%false;-42;42u;1.25")));
    assertRowset(
        "strings", List.of(row("\"\";a;ab;abc;abcd;abcde;abcdef;abcdefg;abcdefgh;abcdefghi")));
    assertRowset(
        "many_rows", List.of(row("1;one"), row("2;two"), Optional.empty(), row("3;three")));
  }

  private static void assertRowset(String name, List<Optional<List<WireValue>>> rows)
      throws IOException {
    byte[] bytes = HexFormat.of().parseHex(String.join("", lines("rowset_" + name + ".hex")));
    assertArrayEquals(name, bytes, WireRowset.write(rows));
    assertEquals(name, rows, WireRowset.read(bytes));
  }

  private static Optional<List<WireValue>> row(String values) {
    List<Yson> items = YsonParser.parse("[" + values + "]").asList();
    return Optional.of(
        IntStream.range(0, items.size())
            .mapToObj(i -> WireValue.of(i, ValueType.STRING, false, items.get(i)))
            .toList());
  }

  private static List<String> lines(String file) throws IOException {
    return new String(Vectors.read("vectors/" + file), UTF_8)
        .lines()
        .filter(line -> !line.startsWith("#"))
        .toList();
  }
}

package io.github.ytbeam.cli.load;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.greaterThan;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;

import com.google.common.primitives.Bytes;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.zip.GZIPOutputStream;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

public class InputTest {
  @Rule public final TemporaryFolder folder = new TemporaryFolder();

  @Test
  public void segmentsHoldEachLineOnceUnderItsNumber() throws IOException {
    Random random = new Random(1);
    StringBuilder text = new StringBuilder();
    List<String> expected = new ArrayList<>();
    for (int number = 1; text.length() < 5 * Input.SEGMENT_BYTES; number++) {
      boolean blank = random.nextInt(5) == 0;
      String line = blank ? " " : "é".repeat(1 + random.nextInt(200));
      text.append(line).append(List.of("\n", "\r\n", "\r").get(random.nextInt(3)));
      if (!blank) {
        expected.add(number + " " + line);
      }
    }

    Input file = Input.scan(write(text.toString()));

    assertThat(file.segments().size(), greaterThan(4));
    assertEquals(expected, linesOf(file));
  }

  @Test
  public void aFolderOrAGlobGivesItsFilesUnpackedAndInOrder() throws IOException {
    Path root = folder.getRoot().toPath();
    Files.writeString(root.resolve("b.jsonl"), "{3}");
    Files.writeString(root.resolve("_SUCCESS"), "{0}");
    Files.writeString(root.resolve(".b.jsonl.crc"), "{0}");
    Files.write(root.resolve("a.jsonl.gz"), Bytes.concat(gzip("{1}\n"), gzip("{2}")));

    for (Path path : List.of(root, root.resolve("*.jsonl*"))) {
      List<String> found = new ArrayList<>();
      try (Input input = Input.scan(path)) {
        for (Segment segment : input.segments()) {
          segment
              .read()
              .forEach(line -> found.add(line.place().order() + new String(line.bytes(), UTF_8)));
        }
      }
      assertEquals(List.of("1{1}", "2{2}", "3{3}"), found);
    }
  }

  @Test
  public void filesThatCannotBeLoadedAreNamed() throws IOException {
    byte[] packed = gzip("{}\n".repeat(1000));
    assertRefused("cut.gz", Arrays.copyOf(packed, packed.length - 9), "cut short");
    assertRefused("packed.jsonl", packed, "It is gzip");
    assertRefused("table.gz", gzip("id,name\n1,a\n"), "It is CSV");
    assertRefused("array", "[\n {}]".getBytes(UTF_8), "a JSON array");
    assertRefused("pretty", "{\r\n \"a\": 1\r\n}".getBytes(UTF_8), "spans lines");
    assertRefused("columns", "PAR1".getBytes(UTF_8), "Parquet");
    assertRefused("wide", "{}".getBytes(StandardCharsets.UTF_16), "UTF-16");
  }

  private void assertRefused(String name, byte[] content, String cause) throws IOException {
    Path file = Files.write(folder.getRoot().toPath().resolve(name), content);
    assertThat(
        assertThrows(IllegalArgumentException.class, () -> Input.scan(file)).getMessage(),
        containsString(cause));
  }

  private static byte[] gzip(String text) throws IOException {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (GZIPOutputStream out = new GZIPOutputStream(packed)) {
      out.write(text.getBytes(UTF_8));
    }
    return packed.toByteArray();
  }

  @Test
  public void noLineIsLoadedTwiceThroughACopyOfItsFile() throws IOException {
    Path root = folder.newFolder(".hidden").toPath();
    for (String name :
        List.of("a.jsonl", ".checkpoints/a.jsonl", "_temporary/0/a.jsonl", "a.jsonl~")) {
      Files.createDirectories(root.resolve(name).getParent());
      Files.writeString(root.resolve(name), "{\"a\":\"" + "x".repeat(250) + "mustard\"}\n");
    }

    assertEquals(1, Input.scan(root.resolve("**.jsonl")).lines());
    assertThat(
        assertThrows(IllegalArgumentException.class, () -> Input.scan(root.resolve("a*")))
            .getMessage(),
        containsString("a.jsonl~ looks like a copy"));
  }

  @Test
  public void aSegmentNeverEndsBetweenCrAndLf() throws IOException {
    String first = "x".repeat(Input.SEGMENT_BYTES - 1);
    assertEquals(List.of("1 " + first, "2 y"), linesOf(Input.scan(write(first + "\r\ny"))));
  }

  @Test
  public void refusesALineAboveTheLimit() throws IOException {
    Path path = write("\n" + "x".repeat(33 << 20));
    Exception e = assertThrows(IllegalArgumentException.class, () -> Input.scan(path));
    assertThat(e.getMessage(), containsString("Line 2"));
  }

  @Test
  public void noticesAFileThatShrinks() throws IOException {
    Input file = Input.scan(write("one\ntwo\n"));
    Files.writeString(Path.of(file.toString()), "one\n");
    Exception e = assertThrows(IOException.class, () -> linesOf(file));
    assertThat(e.getMessage(), containsString("shorter"));
  }

  private Path write(String text) throws IOException {
    return Files.writeString(folder.newFile().toPath(), text);
  }

  private static List<String> linesOf(Input file) throws IOException {
    List<String> lines = new ArrayList<>();
    for (Segment segment : file.segments()) {
      segment
          .read()
          .forEach(
              line -> lines.add(line.place().number() + " " + new String(line.bytes(), UTF_8)));
    }
    return lines;
  }
}

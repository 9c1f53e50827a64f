package io.github.ytbeam.cli.load;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.greaterThan;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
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

package io.github.ytbeam.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.junit.Assert.assertEquals;

import io.github.ytbeam.emulator.YtEmulator;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.After;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

public class MirrorCommandTest {
  @Rule public final TemporaryFolder folder = new TemporaryFolder();
  private final YtEmulator emulator = YtEmulator.start();

  @After
  public void tearDown() {
    emulator.close();
  }

  @Test
  public void appliesAPackedFileAndSetsBadLinesAside() throws IOException {
    Path input = folder.getRoot().toPath().resolve("events.jsonl.gz");
    try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(input))) {
      out.write((Files.readString(Path.of("data/changes.jsonl")) + "{\"id\":1}\n").getBytes(UTF_8));
    }
    Path deadLetters = folder.getRoot().toPath().resolve("dead");

    assertThat(
        mirror("--input=" + input, "--deadLetters=" + deadLetters).succeeded().get(0),
        containsString("1 rejected"));

    assertEquals(
        List.of(
            Map.of("id", 1L, "name", "Ann B.", "bio", "A long text"),
            Map.of("id", 4L, "name", "Cy", "bio", "Another long text")),
        emulator.selectRows("id, name, bio from [//tmp/replica/public/users] order by id limit 9"));
    assertThat(Files.readString(deadLetters), containsString("a record needs the fields"));
  }

  @Test
  public void aFileOfOtherLinesFails() throws IOException {
    mirror("--input=data/orders.jsonl").failedWith("was rejected", "a record needs the fields");
    mirror("--input=data/orders.jsonl", "--deadLetters=" + folder.newFile())
        .failedWith("Every line was rejected");
  }

  private Run mirror(String... flags) {
    return Run.of(
        Stream.concat(
                Stream.of("mirror", "--to=//tmp/replica", "--ytProxy=" + emulator.address()),
                Stream.of(flags))
            .toList());
  }
}

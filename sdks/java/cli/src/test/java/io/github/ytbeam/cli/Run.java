package io.github.ytbeam.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.startsWith;
import static org.junit.Assert.assertEquals;

import com.google.common.collect.Iterables;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.List;

/** A finished command. */
record Run(int status, String out, String err) {
  static Run of(String... args) {
    return of(List.of(args));
  }

  static Run of(List<String> args) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    int status =
        Main.run(args, new PrintStream(out, true, UTF_8), new PrintStream(err, true, UTF_8));
    return new Run(status, out.toString(UTF_8), err.toString(UTF_8));
  }

  /** Returns the lines of the output, each with its runs of spaces made into one. */
  List<String> succeeded() {
    assertEquals(err, 0, status);
    return out.lines().map(line -> line.strip().replaceAll(" +", " ")).toList();
  }

  void failedWith(String... parts) {
    assertEquals(out, 1, status);
    String last = Iterables.getLast(err.replace("\n- ", " - ").lines().toList());
    assertThat(last, startsWith("Error: "));
    for (String part : parts) {
      assertThat(last, containsString(part));
    }
  }
}

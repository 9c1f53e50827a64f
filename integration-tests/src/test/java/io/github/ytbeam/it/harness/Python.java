package io.github.ytbeam.it.harness;

import static org.junit.Assert.assertTrue;

import com.google.common.collect.Lists;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The scripts in {@code python/}, under the interpreter that {@code -Dyt.python} names. */
public final class Python {
  private Python() {}

  /** Returns a process, not yet started, that sees nothing of the user's own settings. */
  public static ProcessBuilder script(Path home, String name, String... arguments) {
    return command(home, Lists.asList("python/" + name, arguments));
  }

  /** Like {@link #script}, with the interpreter's own arguments. */
  public static ProcessBuilder command(Path home, List<String> arguments) {
    String python = System.getProperty("yt.python", "");
    assertTrue(
        "Set -Dyt.python to the absolute path of a Python that has python/requirements.txt",
        Path.of(python).isAbsolute() && Files.isExecutable(Path.of(python)));
    ProcessBuilder builder = new ProcessBuilder(python, "-I");
    builder.command().addAll(arguments);
    // The client obeys http_proxy and YT_* variables, and reads ~/.yt.
    builder.environment().clear();
    builder.environment().put("HOME", home.toString());
    return builder;
  }
}

package io.github.ytbeam.it.types;

import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.stream.Collectors.joining;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import com.google.common.collect.Lists;
import io.github.ytbeam.it.harness.Python;
import io.github.ytbeam.protocol.yson.Yson;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;

/** Runs {@code python/official_client.py}. */
public final class OfficialClient {
  private static final HexFormat HEX = HexFormat.of();

  private OfficialClient() {}

  /** Returns the lines that the script prints. */
  static List<String> run(Path folder, String input, String... arguments)
      throws IOException, InterruptedException {
    return runScript("official_client.py", folder, input, arguments);
  }

  /** Like {@link #run}, for another script that drives the client. */
  public static List<String> runScript(
      String script, Path folder, String input, String... arguments)
      throws IOException, InterruptedException {
    return run(Python.script(folder, script, arguments), folder, input);
  }

  /** Runs the {@code yt} command, and returns the lines that it prints. */
  static List<String> runCommand(Path folder, String address, String... arguments)
      throws IOException, InterruptedException {
    ProcessBuilder command =
        Python.command(
            folder, Lists.asList("-c", "from yt.cli.yt_binary import main; main()", arguments));
    command.environment().putAll(Map.of("YT_PROXY", address, "YT_TOKEN", TestTable.TOKEN));
    return run(command, folder, "");
  }

  private static List<String> run(ProcessBuilder command, Path folder, String input)
      throws IOException, InterruptedException {
    Path output = folder.resolve("output");
    Path errors = folder.resolve("errors");
    ProcessBuilder builder =
        command
            .redirectInput(Files.writeString(folder.resolve("input"), input).toFile())
            .redirectOutput(output.toFile())
            .redirectError(errors.toFile());

    Process process = builder.start();
    try {
      boolean ended = process.waitFor(1, MINUTES);
      assertTrue("The client is still running: " + Files.readString(errors), ended);
    } finally {
      process.destroyForcibly();
    }
    assertEquals(Files.readString(errors), 0, process.exitValue());
    return Files.readAllLines(output);
  }

  /** Spells a node out as the script does. */
  public static String describe(Yson node) {
    if (node instanceof Yson.Attributed) {
      return "<" + describe(node.attributes()) + ">" + describe(node.withoutAttributes());
    } else if (node instanceof Yson.MapNode) {
      return "{" + describe(node.asMap()) + "}";
    } else if (node instanceof Yson.ListNode) {
      return node.asList().stream().map(OfficialClient::describe).collect(joining(",", "[", "]"));
    } else if (node instanceof Yson.Bytes) {
      return "string:" + HEX.formatHex(node.asBytes());
    } else if (node instanceof Yson.Int64) {
      return "int64:" + node.asLong();
    } else if (node instanceof Yson.Uint64) {
      return "uint64:" + Long.toUnsignedString(node.asLong());
    } else if (node instanceof Yson.Float64 real) {
      long bits = Double.doubleToLongBits(real.value());
      return Double.isNaN(real.value()) ? "nan" : "double:" + HEX.toHexDigits(bits);
    }
    return node.isEntity() ? "entity" : String.valueOf(node.asBoolean());
  }

  private static String describe(Map<String, Yson> entries) {
    return entries.keySet().stream()
        .map(key -> HEX.formatHex(Yson.of(key).asBytes()) + "=" + describe(entries.get(key)))
        .sorted()
        .collect(joining(","));
  }
}

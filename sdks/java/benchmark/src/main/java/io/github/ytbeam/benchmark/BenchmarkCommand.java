package io.github.ytbeam.benchmark;

import com.google.common.collect.Streams;
import com.google.common.primitives.Booleans;
import io.github.ytbeam.cli.Flags;
import io.github.ytbeam.cli.Main;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import java.util.Optional;

/** {@code examples/run benchmark}. */
public final class BenchmarkCommand {
  private BenchmarkCommand() {}

  public static void main(String[] args) {
    Main.runAndExit(Map.of("benchmark", BenchmarkCommand::run), args);
  }

  private static void run(Flags flags, PrintStream out, PrintStream err)
      throws IOException, InterruptedException {
    boolean quick = flags.isSet("quick");
    boolean writes = flags.isSet("writes");
    boolean versions = flags.isSet("versions");
    boolean reads = flags.isSet("reads");
    boolean queues = flags.isSet("queues-and-static");
    int percent = flags.integer("percent", 1).orElse(100);
    Optional<Path> json = flags.path("json");
    Optional<Path> chart = flags.path("chart");
    String python = flags.path("python").map(Path::toString).orElse("python3");
    flags.refuseRest();
    if (Booleans.countTrue(quick, writes, versions, reads, queues) > 1
        || (json.isPresent() && (versions || reads || queues))) {
      throw new IllegalArgumentException(
          "Give at most one of --quick, --writes, --versions, --reads and --queues-and-static;"
              + " --json is about the sorted sink's headline ratios");
    }
    Benchmark.Part other =
        reads ? Benchmark.Part.READING : queues ? Benchmark.Part.ROUND_TRIPS : Benchmark.Part.ALL;
    Benchmark.Part sink =
        writes ? Benchmark.Part.WRITING : versions ? Benchmark.Part.VERSIONS : other;
    Benchmark.Part part = quick ? Benchmark.Part.HEADLINES : sink;
    // A path that cannot be written should not come to light after the run.
    for (Path file : Streams.concat(json.stream(), chart.stream()).toList()) {
      Files.write(file, new byte[0], StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    }

    Report report = Benchmark.run(part, percent / 100.0, python, err);
    report.print(out);
    if (json.isPresent()) {
      Files.writeString(json.get(), report.toJson());
    }
    if (chart.isPresent()) {
      Files.writeString(chart.get(), report.toSvg());
    }
  }
}

package io.github.ytbeam.examples.cli;

import com.google.common.collect.Streams;
import io.github.ytbeam.examples.benchmark.Benchmark;
import io.github.ytbeam.examples.benchmark.Report;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Optional;

/** {@code examples/run benchmark}. */
final class BenchmarkCommand {
  private BenchmarkCommand() {}

  static void run(Flags flags, PrintStream out, PrintStream err)
      throws IOException, InterruptedException {
    boolean quick = flags.isSet("quick");
    boolean reads = flags.isSet("reads");
    int percent = flags.integer("percent", 1).orElse(100);
    Optional<Path> json = flags.path("json");
    Optional<Path> chart = flags.path("chart");
    String python = flags.path("python").map(Path::toString).orElse("python3");
    flags.refuseRest();
    if (reads && (quick || json.isPresent())) {
      throw new IllegalArgumentException(
          "--reads goes with neither --quick nor --json, which are about writing");
    }
    Benchmark.Part part =
        quick ? Benchmark.Part.HEADLINES : reads ? Benchmark.Part.READING : Benchmark.Part.ALL;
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

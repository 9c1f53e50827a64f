package io.github.ytbeam.examples.cli;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.PrintStream;
import java.util.List;

/** The Java side of {@code examples/run}. The script prints the help, from {@code usage.txt}. */
public final class Main {
  private Main() {}

  public static void main(String[] args) {
    // Exits even if a failed runner has left threads behind.
    System.exit(
        run(
            List.of(args),
            new PrintStream(System.out, true, UTF_8),
            new PrintStream(System.err, true, UTF_8)));
  }

  /** Runs a command and returns its exit status. */
  static int run(List<String> args, PrintStream out, PrintStream err) {
    try {
      checkArgument(!args.isEmpty(), "No command is given; see --help");
      Flags flags = new Flags(args.subList(1, args.size()));
      switch (args.get(0)) {
        case "quickstart" -> QuickstartCommand.run(flags, out, err);
        case "load" -> LoadCommand.run(flags, out, err);
        case "benchmark" -> BenchmarkCommand.run(flags, out, err);
        case "emulator" -> EmulatorCommand.run(flags, out);
        case "classpath" -> {
          flags.refuseRest();
          out.println(System.getProperty("java.class.path"));
        }
        default ->
            throw new IllegalArgumentException("Unknown command " + args.get(0) + "; see --help");
      }
      return 0;
    } catch (IOException | InterruptedException | RuntimeException e) {
      if (Boolean.getBoolean("ytbeam.stackTraces")) {
        e.printStackTrace(err);
      }
      err.println("Error: " + Failures.describe(e));
      return 1;
    }
  }
}

package io.github.ytbeam.cli;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.ImmutableMap;
import io.github.ytbeam.cli.wording.Wording;
import java.io.IOException;
import java.io.PrintStream;
import java.util.List;
import java.util.Map;

/** The Java side of {@code examples/run}. The script prints the help, from {@code usage.txt}. */
public final class Main {
  /** What a word after {@code examples/run} does. */
  public interface Command {
    void run(Flags flags, PrintStream out, PrintStream err)
        throws IOException, InterruptedException;
  }

  private static final ImmutableMap<String, Command> COMMANDS =
      ImmutableMap.of(
          "quickstart",
          QuickstartCommand::run,
          "load",
          LoadCommand::run,
          "mirror",
          MirrorCommand::run,
          "show",
          (flags, out, err) -> ShowCommand.run(flags, out),
          "check",
          (flags, out, err) -> CheckCommand.run(flags, out),
          "emulator",
          (flags, out, err) -> EmulatorCommand.run(flags, out),
          "classpath",
          (flags, out, err) -> printClasspath(flags, out));

  private Main() {}

  public static void main(String[] args) {
    runAndExit(COMMANDS, args);
  }

  /** Runs the command that the first argument names, and ends the JVM with its status. */
  public static void runAndExit(Map<String, Command> commands, String[] args) {
    // Exits even if a failed runner has left threads behind.
    System.exit(
        run(
            commands,
            List.of(args),
            new PrintStream(System.out, true, UTF_8),
            new PrintStream(System.err, true, UTF_8)));
  }

  /** Runs a command and returns its exit status. */
  static int run(List<String> args, PrintStream out, PrintStream err) {
    return run(COMMANDS, args, out, err);
  }

  private static int run(
      Map<String, Command> commands, List<String> args, PrintStream out, PrintStream err) {
    try {
      checkArgument(!args.isEmpty(), "No command is given; see --help");
      Flags flags = new Flags(args.subList(1, args.size()));
      Command command = commands.get(args.get(0));
      if (command == null) {
        throw new IllegalArgumentException("Unknown command " + args.get(0) + "; see --help");
      }
      command.run(flags, out, err);
      return 0;
    } catch (IOException | InterruptedException | RuntimeException e) {
      if (Boolean.getBoolean("ytbeam.stackTraces")) {
        e.printStackTrace(err);
      }
      err.println(
          "Error: " + Failures.describe(e, Wording.ofCommand(args.isEmpty() ? "" : args.get(0))));
      return 1;
    }
  }

  private static void printClasspath(Flags flags, PrintStream out) {
    flags.refuseRest();
    out.println(System.getProperty("java.class.path"));
  }
}

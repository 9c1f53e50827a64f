package io.github.ytbeam.cli.check;

import static java.util.stream.Collectors.joining;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import io.github.ytbeam.cli.connection.ConnectionSettings;
import java.io.IOException;
import java.io.PrintStream;
import java.util.function.Function;

/** Runs checks, and prints one line for each as it ends. */
public final class Report {
  /** How a check ended. A note tells of something that ytbeam copes with, or can be told to. */
  enum Status {
    OK,
    NOTE,
    FAIL,
    SKIP
  }

  record Outcome(Status status, String text) {
    static Outcome ok(String text) {
      return new Outcome(Status.OK, text);
    }

    static Outcome note(String text) {
      return new Outcome(Status.NOTE, text);
    }

    static Outcome failure(String text) {
      return new Outcome(Status.FAIL, text);
    }

    static Outcome skip(String why) {
      return new Outcome(Status.SKIP, why);
    }
  }

  interface Step {
    Outcome run() throws IOException, InterruptedException;
  }

  private final PrintStream out;
  private final Function<Throwable, String> describer;
  private int failures;

  public Report(PrintStream out, Function<Throwable, String> describer) {
    this.out = out;
    this.describer = describer;
  }

  /**
   * Removes the control characters from a text that can quote a server. The items of a list keep
   * their lines, since each may end with a command to paste.
   */
  public static String printable(String text) {
    return Splitter.on("\n- ")
        .splitToStream(text)
        .map(item -> CharMatcher.javaIsoControl().collapseFrom(item, ' '))
        .collect(joining("\n- "));
  }

  public int failures() {
    return failures;
  }

  /** Returns whether the check has passed. What it throws is its failure. */
  boolean check(String name, Step step) throws InterruptedException {
    Outcome outcome;
    try {
      outcome = step.run();
    } catch (IOException | RuntimeException e) {
      outcome = Outcome.failure(describer.apply(e));
    }
    failures += outcome.status() == Status.FAIL ? 1 : 0;
    out.printf(
        "%-4s  %-17s %s%n",
        outcome.status(), name, printable(outcome.text()).replace("\n", "\n      "));
    return outcome.status() == Status.OK || outcome.status() == Status.NOTE;
  }

  void conclude(ConnectionSettings working) {
    out.printf(
        "%nThe connection that works:%n  Java:  %s%n  YAML:  %s%n  Flags: %s%n",
        working.inJava(), working.inYaml(), working.onCommandLine());
  }
}

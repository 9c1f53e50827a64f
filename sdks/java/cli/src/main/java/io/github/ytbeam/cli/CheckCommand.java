package io.github.ytbeam.cli;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;

import com.google.common.base.CharMatcher;
import io.github.ytbeam.cli.check.Check;
import io.github.ytbeam.cli.check.Report;
import io.github.ytbeam.cli.connection.ConnectionSettings;
import io.github.ytbeam.cli.wording.Wording;
import io.github.ytbeam.protocol.path.RichPath;
import java.io.PrintStream;

/** {@code examples/run check}. */
final class CheckCommand {
  private CheckCommand() {}

  static void run(Flags flags, PrintStream out) throws InterruptedException {
    // Each retry would log a line between those of the report, which has the cause anyway.
    System.setProperty("org.slf4j.simpleLogger.log.io.github.ytbeam", "off");
    String root = flags.text("root").orElseThrow(() -> Flags.missing("--root=PATH"));
    ConnectionSettings settings = ConnectionFlags.take(flags);
    flags.refuseRest();
    checkArgument(
        root.startsWith("//") && root.length() > 2,
        "--root must be a folder such as //tmp, but is %s",
        root);

    Report report = new Report(out, failure -> Failures.describe(failure, Wording.PLAIN));
    new Check(report, RichPath.parse(CharMatcher.is('/').trimTrailingFrom(root)).path())
        .run(settings);
    checkState(report.failures() == 0, "%s of the checks failed", report.failures());
  }
}

package io.github.ytbeam.cli;

import io.github.ytbeam.changes.YtChangesIO;
import io.github.ytbeam.changes.YtDebeziumWrite;
import io.github.ytbeam.cli.load.Input;
import io.github.ytbeam.cli.load.Mirror;
import io.github.ytbeam.cli.load.Totals;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import org.apache.beam.sdk.options.PipelineOptions;
import org.joda.time.Duration;

/** {@code examples/run mirror}. */
final class MirrorCommand {
  private MirrorCommand() {}

  static void run(Flags flags, PrintStream out, PrintStream err)
      throws IOException, InterruptedException {
    Path path = flags.path("input").orElseThrow(() -> Flags.missing("--input=FILE"));
    YtDebeziumWrite write =
        YtChangesIO.fromDebezium()
            .to(flags.text("to").orElseThrow(() -> Flags.missing("--to=ROOT")));
    write =
        flags
            .integer("generation", 0)
            .map(Integer::longValue)
            .map(write::withGeneration)
            .orElse(write);
    write = flags.integer("hashTablets", 1).map(write::withHashTablets).orElse(write);
    write =
        flags
            .integer("backoffMillis", 1)
            .map(Duration::millis)
            .map(write::withBackoffDuration)
            .orElse(write);
    write = flags.isSet("partitionedTopics") ? write.withPartitionedTopics() : write;
    write = flags.isSet("trustedColumnTypes") ? write.withTrustedColumnTypes() : write;
    Path deadLetters = flags.path("deadLetters").orElse(null);
    write = write.withConnection(ConnectionFlags.take(flags).connection());
    PipelineOptions options = BeamFlags.parse(flags.rest());

    try (Input input = Input.scan(path)) {
      Totals totals = new Mirror(write, deadLetters).run(input, options, err);
      out.println(totals);
      totals.checkSomeLineWasGood();
    }
  }
}

package io.github.ytbeam.cli;

import io.github.ytbeam.cli.load.RunnerDefaults;
import java.io.IOException;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PipelineOptionsFactory;

/** The flags that a command leaves to Beam. */
final class BeamFlags {
  private BeamFlags() {}

  static PipelineOptions parse(String[] flags) throws IOException {
    for (String flag : flags) {
      checkWithBeam(flag);
    }
    return RunnerDefaults.parse(flags);
  }

  /** Beam's own message for a bad value does not say whose it is. */
  private static void checkWithBeam(String flag) {
    try {
      PipelineOptionsFactory.fromArgs(flag).create();
    } catch (IllegalArgumentException e) {
      String name = Flags.nameOf(flag);
      String reason = String.valueOf(e.getMessage()).lines().findFirst().orElse("");
      throw reason.contains("missing a property")
          ? Flags.unknown(name)
          : new IllegalArgumentException("--" + name + " has a bad value: " + reason, e);
    }
  }
}

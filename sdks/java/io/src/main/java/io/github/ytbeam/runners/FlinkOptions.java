package io.github.ytbeam.runners;

import java.util.List;
import java.util.Optional;
import org.apache.beam.sdk.options.PipelineOptions;
import org.joda.time.Duration;

/** What the transforms need of the Flink runner. */
public final class FlinkOptions {
  private final RunnerOptions options;

  private FlinkOptions(RunnerOptions options) {
    this.options = options;
  }

  /** Returns nothing if the pipeline runs elsewhere. */
  public static Optional<FlinkOptions> of(PipelineOptions options) {
    return RunnerOptions.of(options, "org.apache.beam.runners.flink", "FlinkPipelineOptions")
        .map(FlinkOptions::new);
  }

  /**
   * Makes a checkpoint end the open bundle before its barrier. By default the runner parks such a
   * bundle's last output until more input comes, and lets the watermark overtake it: the end of a
   * burst would stay unwritten, and {@code Wait.on} could fire early.
   */
  public void finishBundlesBeforeCheckpoints() {
    options.enable("FinishBundleBeforeCheckpointing");
  }

  /** Returns 0 if the cluster decides. */
  int parallelism() {
    return Math.max(0, options.get("Parallelism", Integer.class).orElse(0));
  }

  public Optional<Duration> checkpointInterval() {
    return options
        .get("CheckpointingInterval", Long.class)
        .filter(ms -> ms > 0)
        .map(Duration::millis);
  }

  /** Returns each reason why the job could not write exactly once, with its remedy. */
  public List<String> obstaclesToExactlyOnce(boolean unbounded) {
    if (checkpointInterval().isEmpty()) {
      return unbounded
          ? List.of(
              "Writing exactly once commits after each checkpoint, but this Flink job takes none; set --checkpointingInterval")
          : List.of();
    }
    return options.get("CheckpointingMode", String.class).orElse("").equals("AT_LEAST_ONCE")
        ? List.of(
            "Flink would repeat elements after a restore; set --checkpointingMode=EXACTLY_ONCE")
        : List.of();
  }
}

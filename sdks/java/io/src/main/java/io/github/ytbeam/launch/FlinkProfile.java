package io.github.ytbeam.launch;

import java.util.List;
import org.apache.beam.sdk.options.PipelineOptions;
import org.joda.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The profile of Flink, for a Java pipeline. The launcher cannot see the cluster's configuration or
 * the flags of {@code flink run}, so any job may have checkpoints, and any stream a savepoint.
 */
final class FlinkProfile extends RunnerProfile {
  private static final Logger LOG = LoggerFactory.getLogger(FlinkProfile.class);
  private static final String FINISH_BUNDLES = "FinishBundleBeforeCheckpointing";

  private final RunnerOptions flink;

  FlinkProfile(PipelineOptions options) {
    super(options);
    this.flink = RunnerOptions.of(options, "FlinkPipelineOptions");
  }

  @Override
  public List<String> obstaclesToExactlyOnce(boolean unbounded) {
    if (!takesCheckpoints()) {
      return unbounded ? List.of(needsCheckpoints("Writing exactly once commits")) : List.of();
    }
    return flink.get("CheckpointingMode", String.class).orElse("").equals("AT_LEAST_ONCE")
        ? List.of(
            "Flink would repeat elements after a restore; set --checkpointingMode=EXACTLY_ONCE")
        : List.of();
  }

  @Override
  public List<String> obstaclesToAConsumer() {
    return takesCheckpoints() ? List.of() : List.of(needsCheckpoints("A consumer is advanced"));
  }

  @Override
  public boolean expiresWindows() {
    return true;
  }

  /**
   * A batch job sends each element to a filter for every output, and outputs that rejoin to disk.
   */
  @Override
  public boolean isSlowWithSideOutputs() {
    // Checkpoints are a sign of a stream elsewhere in the job, and a stream keeps its graph.
    return !hasStreamingOption() && !takesCheckpoints();
  }

  @Override
  public boolean countsBundlesPerStep() {
    return true;
  }

  @Override
  public boolean rereadsBoundedInput() {
    return true;
  }

  /** In a stream, a finished step loses its state, and a changed job fires its impulse again. */
  @Override
  public boolean mayRepeatBoundedSteps(boolean stream) {
    return stream;
  }

  @Override
  public boolean mayRestore(boolean stream) {
    return stream || hasStreamingOption();
  }

  @Override
  public Duration checkpointInterval() {
    return Duration.millis(Math.max(0, flink.get("CheckpointingInterval", Long.class).orElse(0L)));
  }

  @Override
  public int parallelism() {
    return Math.max(0, flink.get("Parallelism", Integer.class).orElse(0));
  }

  @Override
  public boolean endsIdleSubtasks() {
    return true;
  }

  /**
   * Makes a checkpoint end the open bundle before its barrier. By default the runner parks such a
   * bundle's last output until more input comes, and lets the watermark overtake it: the end of a
   * burst would stay unwritten, and {@code Wait.on} could fire early.
   */
  @Override
  void adjustOptions() {
    if (!flink.get(FINISH_BUNDLES, Boolean.class).orElse(false)) {
      flink.enable(FINISH_BUNDLES);
      LOG.info(
          "Setting --finishBundleBeforeCheckpointing for the whole job, since Flink would otherwise hold rows back at each checkpoint");
    }
  }

  private boolean takesCheckpoints() {
    return checkpointInterval().isLongerThan(Duration.ZERO);
  }

  private static String needsCheckpoints(String action) {
    return action
        + " after each checkpoint, but this Flink job takes none; set --checkpointingInterval";
  }
}

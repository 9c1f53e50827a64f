package io.github.ytbeam.launch;

import java.util.List;
import java.util.Optional;
import org.apache.beam.sdk.annotations.Internal;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.StreamingOptions;
import org.apache.beam.sdk.values.PCollection;
import org.joda.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What a runner is trusted to do. This class gives the answers for an unknown runner, and each
 * known runner has a subclass. An "obstacle" is a message that gives a problem and its remedy.
 */
@Internal
public class RunnerProfile {
  private static final String RUNNERS = "org.apache.beam.runners.";

  final PipelineOptions options;

  RunnerProfile(PipelineOptions options) {
    this.options = options;
  }

  /** Recognises a runner by its package, since the connectors depend on none. */
  public static RunnerProfile of(PipelineOptions options) {
    String home = options.getRunner().getPackageName();
    return switch (home) {
      case RUNNERS + "direct" -> new DirectProfile(options);
      case RUNNERS + "flink" -> new FlinkProfile(options);
      case RUNNERS + "dataflow" -> new DataflowProfile(options);
      case RUNNERS + "portability", RUNNERS + "portability.testing", RUNNERS + "prism" ->
          new PortableProfile(options);
      case "org.apache.beam.sdk.expansion.service" -> new ForeignProfile(options);
      default -> new RunnerProfile(options);
    };
  }

  /** Returns why rows that a stage emits at the end of a bundle could be held back or dropped. */
  public List<String> obstaclesToEndingBundles() {
    return List.of();
  }

  /** Returns why an element could reach a sink twice, or its last commits could be skipped. */
  public List<String> obstaclesToExactlyOnce(boolean unbounded) {
    return List.of(notTrustedFor("Writing exactly once"));
  }

  /** Returns why a queue read could not learn which rows are durable, to advance its consumer. */
  public List<String> obstaclesToAConsumer() {
    return List.of(notTrustedFor("Advancing a consumer"));
  }

  /** Returns why the job may pass an element on twice, even between two of ytbeam's own stages. */
  public Optional<String> repetitionOfElements() {
    return Optional.empty();
  }

  /** Returns whether the runner is sure to call {@code @OnWindowExpiration}. */
  public boolean expiresWindows() {
    return false;
  }

  /** Returns whether a step with several outputs makes every element of bounded input slower. */
  public boolean isSlowWithSideOutputs() {
    return false;
  }

  /** Returns whether each step of a stream ends its bundle by its own count of elements. */
  public boolean countsBundlesPerStep() {
    return false;
  }

  /** Returns whether an element keeps its {@code ValueKind} between steps with no shuffle. */
  boolean passesValueKinds() {
    return false;
  }

  /** Returns whether a restored job may read a bounded source again, or repeat an impulse. */
  public boolean rereadsBoundedInput() {
    return false;
  }

  /**
   * Returns whether a restore may run a job's bounded steps again without their sink noticing.
   *
   * @param stream whether the pipeline is known to have an unbounded collection
   */
  public boolean mayRepeatBoundedSteps(boolean stream) {
    return false;
  }

  /**
   * Returns whether this launch may go on from an earlier job's state.
   *
   * @param stream whether the pipeline has an unbounded collection
   */
  public boolean mayRestore(boolean stream) {
    return true;
  }

  /** Returns whether this launch builds a classic Dataflow template, which starts many jobs. */
  public boolean buildsClassicTemplate() {
    return false;
  }

  /** Returns, on a worker, what tells the jobs of one classic template apart. */
  public @Nullable String templateJobId() {
    return null;
  }

  /** Returns whether this is an expansion service, which sees one step of another SDK's job. */
  public boolean isForeign() {
    return false;
  }

  /** Returns how often state is made durable, or zero if that is unknown or after each bundle. */
  public Duration checkpointInterval() {
    return Duration.ZERO;
  }

  /** Returns the most tasks that run a stage at once: 1 if all share a JVM, and 0 if unknown. */
  public int parallelism() {
    return 0;
  }

  /** Returns whether a subtask that gets no split of an unbounded source ends at once. */
  public boolean endsIdleSubtasks() {
    return false;
  }

  /** Returns the size limits for the stages that process this input. */
  public final RunnerLimits limitsFor(PCollection<?> input) {
    return input.isBounded() == PCollection.IsBounded.UNBOUNDED || hasStreamingOption()
        ? streamLimits()
        : RunnerLimits.NONE;
  }

  /** Changes the job-wide options that the connectors cannot do without. */
  void adjustOptions() {}

  RunnerLimits streamLimits() {
    return RunnerLimits.NONE;
  }

  final boolean hasStreamingOption() {
    return options.as(StreamingOptions.class).isStreaming();
  }

  private String notTrustedFor(String feature) {
    return feature
        + " depends on how the runner restores a job, which ytbeam does not know of "
        + options.getRunner().getSimpleName()
        + "; use Flink, Dataflow or DirectRunner";
  }
}

package io.github.ytbeam.runners;

import org.apache.beam.sdk.options.PipelineOptions;

/** What a runner tells, at launch, of how far it will spread a stage. */
public final class Parallelism {
  private static final String DIRECT_RUNNER = "org.apache.beam.runners.direct.DirectRunner";

  private Parallelism() {}

  /** Returns whether the pipeline runs in the launcher's JVM, on DirectRunner. */
  public static boolean isDirect(PipelineOptions options) {
    return options.getRunner().getName().equals(DIRECT_RUNNER);
  }

  /**
   * Returns the most tasks that run a stage at once, 1 if all share a JVM, or 0 if that is unknown.
   */
  public static int of(PipelineOptions options) {
    return isDirect(options)
        ? 1
        : FlinkOptions.of(options).map(FlinkOptions::parallelism).orElse(0);
  }
}

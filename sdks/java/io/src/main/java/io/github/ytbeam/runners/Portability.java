package io.github.ytbeam.runners;

import org.apache.beam.sdk.options.PipelineOptions;

/** Tells whether a transform is built for a runner that cannot be known yet. */
public final class Portability {
  private Portability() {}

  /**
   * Returns whether the pipeline may go to any portable runner. Some of those refuse
   * {@code @OnWindowExpiration}, and some never call it.
   */
  public static boolean isPortable(PipelineOptions options) {
    return isExpansion(options)
        || options.getRunner().getPackageName().startsWith("org.apache.beam.runners.portability");
  }

  /** Returns whether this is an expansion service, which never calls {@code validate}. */
  public static boolean isExpansion(PipelineOptions options) {
    return options.getRunner().getPackageName().startsWith("org.apache.beam.sdk.expansion");
  }
}

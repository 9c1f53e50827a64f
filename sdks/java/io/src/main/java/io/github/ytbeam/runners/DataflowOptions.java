package io.github.ytbeam.runners;

import com.google.common.collect.ImmutableList;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.beam.sdk.options.ExperimentalOptions;
import org.apache.beam.sdk.options.PipelineOptions;

/** What the transforms need of the Dataflow runner. */
public final class DataflowOptions {
  static final String AT_LEAST_ONCE = "streaming_mode_at_least_once";
  static final String REPEATS_ELEMENTS =
      "Dataflow would repeat elements; drop the option " + AT_LEAST_ONCE;
  private static final ImmutableList<String> RUNNER_V2 =
      ImmutableList.of(
          "use_runner_v2", "use_unified_worker", "beam_fn_api", "use_portable_job_submission");

  private final RunnerOptions options;

  private DataflowOptions(RunnerOptions options) {
    this.options = options;
  }

  /** Returns nothing if the pipeline runs elsewhere. */
  public static Optional<DataflowOptions> of(PipelineOptions options) {
    return RunnerOptions.of(
            options, "org.apache.beam.runners.dataflow", "options.DataflowPipelineOptions")
        .map(DataflowOptions::new);
  }

  public boolean finalizesBundles() {
    return RUNNER_V2.stream().anyMatch(this::hasExperiment);
  }

  /** Returns each reason why the job could not write exactly once, with its remedy. */
  public List<String> obstaclesToExactlyOnce(boolean unbounded, boolean runIdComesAtRunTime) {
    List<String> obstacles = new ArrayList<>();
    if (unbounded && !finalizesBundles()) {
      obstacles.add(
          "Writing exactly once needs bundle finalization, which Dataflow has only in Runner v2; set"
              + " --experiments=use_runner_v2");
    }
    if (hasExperiment(AT_LEAST_ONCE)
        || options
            .get("DataflowServiceOptions", List.class)
            .filter(all -> all.contains(AT_LEAST_ONCE))
            .isPresent()) {
      obstacles.add(REPEATS_ELEMENTS);
    }
    if (buildsClassicTemplate() && !runIdComesAtRunTime) {
      obstacles.add(
          "Every job of a classic template would be the same run; give withRunId() a ValueProvider"
              + " from a run-time parameter");
    }
    return obstacles;
  }

  /** Returns whether one launch serves many jobs. */
  public boolean buildsClassicTemplate() {
    return isClassicTemplate(options.get("TemplateLocation", String.class).orElse(""));
  }

  // A Flex Template's launcher also sets the location, but builds the pipeline anew for each job.
  static boolean isClassicTemplate(String location) {
    return !location.isEmpty() && !location.contains("/template_launches/");
  }

  private boolean hasExperiment(String name) {
    return ExperimentalOptions.hasExperiment(options.options(), name);
  }
}

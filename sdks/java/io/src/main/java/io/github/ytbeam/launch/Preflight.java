package io.github.ytbeam.launch;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multiset;
import io.github.ytbeam.frontend.FrontEnd;
import io.github.ytbeam.frontend.OptionName;
import io.github.ytbeam.retry.RetryListener;
import io.github.ytbeam.retry.RetryLoop;
import io.github.ytbeam.retry.RetryPolicy;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.annotations.Internal;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.ValueProvider;
import org.apache.beam.sdk.values.PCollection;
import org.joda.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * One launch's checks. All the sinks of a pipeline are checked first, and their mistakes are listed
 * in one message. Only if there is none is anything created on a cluster.
 */
@Internal
public final class Preflight {
  /** The launcher's retries: enough to get past one bad proxy, and none if an operator must act. */
  public static final RetryPolicy BRIEFLY =
      new RetryPolicy(Duration.millis(200), Duration.standardSeconds(2), Duration.ZERO);

  private record UnnamedStep(String name, int earlierWrites, Findings findings) {}

  private final RunnerProfile runner;
  private final @Nullable Graph graph;
  private final List<Findings> steps = new ArrayList<>();
  private final List<Runnable> creations = new ArrayList<>();
  private final ListMultimap<Object, String> stepsByRun = ArrayListMultimap.create();
  private final Multiset<String> writesByTable = HashMultiset.create();
  private final DrawnIds drawn = DrawnIds.draw();
  private final Set<DrawnIds> repeated = new LinkedHashSet<>();
  private final List<UnnamedStep> unnamed = new ArrayList<>();

  private Preflight(PipelineOptions options, @Nullable Graph graph) {
    this.runner = RunnerProfile.of(options);
    this.graph = graph;
  }

  /** Checks a single step that creates nothing on a cluster. Call it from {@code validate}. */
  public static void ofStep(@Nullable PipelineOptions options, Consumer<Preflight> checks) {
    if (options != null) {
      new Preflight(options, null).run(List.of(checks));
    }
  }

  /**
   * Runs the checks in an expansion service, and elsewhere only sets the runner's options. This is
   * done during expansion because an expansion service never calls {@code validate}, and neither
   * does a runner that is handed the pipeline directly.
   */
  public static void atExpansion(PipelineOptions options, Consumer<Preflight> checks) {
    RunnerProfile runner = RunnerProfile.of(options);
    if (runner.isForeign()) {
      ofStep(options, checks);
    } else {
      runner.adjustOptions();
    }
  }

  /** Checks all of a pipeline's sinks when the first of them is validated. */
  static void ofPipeline(Pipeline pipeline, PipelineOptions options, CheckedSink<?, ?> caller) {
    Graph graph = new Graph(pipeline);
    List<CheckedSink<?, ?>> sinks = graph.sinks();
    if (sinks.indexOf(caller) == 0) {
      new Preflight(options, graph)
          .run(sinks.stream().<Consumer<Preflight>>map(sink -> sink::checkInItsWords).toList());
    }
  }

  /** Calls a cluster from the launcher, with the short retries of {@link #BRIEFLY}. */
  public static <T> T ask(RetryLoop.Attempt<T> question) throws IOException, InterruptedException {
    return new RetryLoop(BRIEFLY, RetryListener.SILENT).run("check the set-up", question);
  }

  public PipelineOptions options() {
    return runner.options;
  }

  public RunnerProfile runner() {
    return runner;
  }

  /** Returns a collector for one step's mistakes. The subject is like "Cannot write to …". */
  public Findings about(String subject) {
    Findings findings = new Findings(subject);
    steps.add(findings);
    return findings;
  }

  /** Defers work that changes a cluster until all checks have passed. The work may add mistakes. */
  public void onceAllPass(Runnable creation) {
    creations.add(creation);
  }

  /** Returns whether the step that takes this input may be restored from an earlier job's state. */
  public boolean mayRestore(PCollection<?> input) {
    return runner.mayRestore(graph == null ? isUnbounded(input) : graph.isStream());
  }

  /** Returns why a sink could not write each element of its input exactly once. */
  public List<String> obstaclesToExactlyOnce(PCollection<?> input) {
    List<String> obstacles = new ArrayList<>(runner.obstaclesToExactlyOnce(isUnbounded(input)));
    if (!isUnbounded(input) && (graph == null || !graph.boundedSourcesOf(input).isEmpty())) {
      repetitionOfBoundedSteps().ifPresent(obstacles::add);
    }
    if (isUnbounded(input) && runner.rereadsBoundedInput() && graph != null) {
      for (String source : graph.boundedSourcesOf(input)) {
        obstacles.add(
            "The stream takes rows from the bounded source "
                + source
                + ", which Flink can read again after a restore. Write those rows in a batch job of"
                + " their own, or store them in a table and flatten "
                + FrontEnd.phrase(
                    "YtSortedTableIO.read() or YtStaticTableIO.read()", "a read of it")
                + " into the stream");
      }
    }
    return obstacles;
  }

  /** Returns why a delete among a sink's input could be taken for an insert. */
  public Optional<String> lossOfValueKinds(PCollection<?> input) {
    if (graph == null) {
      return Optional.empty();
    }
    return graph.lostKindsOf(input, runner.passesValueKinds()).stream()
        .findFirst()
        .map(
            step ->
                String.format(
                    "The step %s sets a ValueKind, which %s drops on the way here, so a delete"
                        + " would be written as a row. Have that step put the kind in a field, act"
                        + " on the field with %s or a filter, and pass --ytAllowLostValueKinds",
                    step,
                    runner.passesValueKinds() ? "a shuffle or a stateful step" : "this runner",
                    OptionName.DELETE_IF));
  }

  /** Returns why a restore could run a bounded write again without its sink noticing. */
  public Optional<String> repetitionOfBoundedSteps() {
    return runner.mayRepeatBoundedSteps(graph != null && graph.isStream())
        ? Optional.of(
            "The input is bounded but the job is a stream, whose restore can run such a write"
                + " again. Write those rows in a batch job of their own")
        : Optional.empty();
  }

  /**
   * Draws a step's run id for this launch, and reports a given id that clashes with another step's.
   *
   * @param table a name that tells the step's table from any other, on any cluster
   * @param repeatable whether a failed run of the step is finished by launching it again with its
   *     id
   */
  public void launch(
      RunIdentity run, String step, String table, boolean repeatable, Findings findings) {
    int earlierWrites = writesByTable.add(table, 1);
    run.draw(drawn.idAfter(earlierWrites), step, /* stepsAreCompared= */ !runner.isForeign());
    ValueProvider<String> id = run.givenId();
    if (id == null) {
      if (repeatable) {
        unnamed.add(new UnnamedStep(step, earlierWrites, findings));
      }
      return;
    }
    if (id.isAccessible()) {
      DrawnIds.of(id.get()).ifPresent(repeated::add);
    }
    List<String> sharing = stepsByRun.get(List.of(table, id));
    sharing.add(step);
    // Two writes to one table under one id would take each other's equal rows for their own.
    if (sharing.size() > 1) {
      findings.add(
          String.format(
              "The writes %s have the same table and run id: give each its own in %s, or flatten"
                  + " their inputs into one write",
              sharing, OptionName.RUN_ID));
    }
  }

  // A launch that repeats one step's run also gives the other steps their input again, so each of
  // them must be given its earlier id too.
  private void checkRepeatIsWhole() {
    for (DrawnIds earlier : repeated) {
      for (UnnamedStep step : unnamed) {
        step.findings()
            .add(
                String.format(
                    "This launch repeats an earlier one, and \"%s\" would count its rows again as a"
                        + " new run. Give it %s, which was its id then",
                    step.name(),
                    String.format(
                        FrontEnd.phrase("withRunId(\"%s\")", "the run_id %s"),
                        earlier.idAfter(step.earlierWrites()))));
      }
    }
  }

  private void run(List<Consumer<Preflight>> checks) {
    runner.adjustOptions();
    checks.forEach(check -> check.accept(this));
    checkRepeatIsWhole();
    refuseIfAny();
    for (Runnable creation : creations) {
      creation.run();
      refuseIfAny();
    }
  }

  private void refuseIfAny() {
    LaunchException.throwIfAny(steps.stream().flatMap(step -> step.problems().stream()).toList());
  }

  private static boolean isUnbounded(PCollection<?> collection) {
    return collection.isBounded() == PCollection.IsBounded.UNBOUNDED;
  }
}

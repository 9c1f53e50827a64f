package io.github.ytbeam.queue.read;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.Iterables;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TupleTag;
import org.checkerframework.checker.nullness.qual.Nullable;

/**
 * The user's work on a finite read's rows. A consumer can wait only for its output, so a step that
 * does not lead there is refused: were it to fail after the advance, no run would see its rows.
 */
final class AwaitedWork<T> extends PTransform<PCollection<Row>, PCollection<T>> {
  private static final long serialVersionUID = 1L;

  private final transient Function<PCollection<Row>, PCollection<T>> work;
  private final boolean runIsNamed;
  private transient boolean checked;

  AwaitedWork(Function<PCollection<Row>, PCollection<T>> work, boolean runIsNamed) {
    this.work = work;
    this.runIsNamed = runIsNamed;
  }

  @Override
  public PCollection<T> expand(PCollection<Row> rows) {
    return work.apply(rows);
  }

  /** Beam lets nobody walk a pipeline while a transform expands, so this waits for the launch. */
  @Override
  public void validate(
      @Nullable PipelineOptions options,
      Map<TupleTag<?>, PCollection<?>> inputs,
      Map<TupleTag<?>, PCollection<?>> outputs) {
    // By a second launch, the runner has replaced some of the steps with its own.
    if (checked) {
      return;
    }
    WorkSteps steps =
        new WorkSteps(
            this,
            Iterables.getOnlyElement(inputs.values()),
            Iterables.getOnlyElement(outputs.values()));
    Set<String> loose = steps.notAwaited();
    checkArgument(
        loose.isEmpty(),
        "The consumer would advance without waiting for %s. Apply every sink and close every error handler inside advancingAfter(), and return a Flatten of their outputs. A step that only feeds a side input or Wait.on(), even an aggregate, must be in that Flatten too",
        loose);
    Set<String> repeating = steps.repeatingInEachLaunch();
    checkArgument(
        !runIsNamed || repeating.isEmpty(),
        "A repeat of a named run reads the same rows, which %s would write again. Give every sink withRunId() too",
        repeating);
    checked = true;
  }
}

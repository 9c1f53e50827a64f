package io.github.ytbeam.queue.read;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Collections.disjoint;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.runners.TransformHierarchy.Node;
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

  AwaitedWork(Function<PCollection<Row>, PCollection<T>> work) {
    this.work = work;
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
    PCollection<?> rows = Iterables.getOnlyElement(inputs.values());
    Set<String> loose = looseSteps(rows, Iterables.getOnlyElement(outputs.values()));
    checkArgument(
        loose.isEmpty(),
        "The consumer would advance without waiting for %s. Apply every sink and close every error handler inside advancingAfter(), and return a Flatten of their outputs",
        loose);
  }

  private Set<String> looseSteps(PCollection<?> rows, PCollection<?> output) {
    List<Node> primitives = primitivesOf(rows.getPipeline());
    Set<PCollection<?>> awaited = Sets.newHashSet(output);
    for (Node primitive : Lists.reverse(primitives)) {
      if (!disjoint(awaited, primitive.getOutputs().values())) {
        awaited.addAll(primitive.getInputs().values());
      }
    }

    Set<String> loose = new TreeSet<>();
    Set<PCollection<?>> inner = Sets.newHashSet(rows);
    for (Node primitive : primitives) {
      Set<PCollection<?>> used = new HashSet<>(primitive.getInputs().values());
      Node step = stepAround(primitive);
      if (step == null) {
        used.remove(output);
        if (!disjoint(inner, used)) {
          loose.add(primitive.getFullName());
        }
      } else if (!disjoint(inner, used)) {
        inner.addAll(primitive.getOutputs().values());
        if (disjoint(awaited, step.getOutputs().values())) {
          loose.add(step.getFullName());
        }
      }
    }
    return loose;
  }

  /**
   * Returns the transform that the user applied, whose inside is its own affair, if in the work.
   */
  private @Nullable Node stepAround(Node primitive) {
    for (Node node = primitive; !node.isRootNode(); node = node.getEnclosingNode()) {
      if (node.getEnclosingNode().getTransform() == this) {
        return node;
      }
    }
    return null;
  }

  /** Returns each after those that produce its inputs. */
  private static List<Node> primitivesOf(Pipeline pipeline) {
    List<Node> primitives = new ArrayList<>();
    pipeline.traverseTopologically(
        new Pipeline.PipelineVisitor.Defaults() {
          @Override
          public void visitPrimitiveTransform(Node node) {
            primitives.add(node);
          }
        });
    return primitives;
  }
}

package io.github.ytbeam.runners;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.runners.TransformHierarchy;
import org.apache.beam.sdk.transforms.PTransform;
import org.jspecify.annotations.Nullable;

/** The rules for the ids that users give to runs, so that a later launch can finish one. */
public final class RunIds {
  private RunIds() {}

  public static void check(@Nullable String id) {
    checkArgument(
        id != null && !id.isBlank() && id.length() <= 256 && UTF_8.newEncoder().canEncode(id),
        "A run id must be text of 1 to 256 characters, and not blank");
  }

  /** Two writes to one table under one id would take each other's equal rows for their own. */
  public static void checkUsedOnce(Pipeline pipeline, Predicate<PTransform<?, ?>> isSameRun) {
    List<String> users = new ArrayList<>();
    pipeline.traverseTopologically(
        new Pipeline.PipelineVisitor.Defaults() {
          @Override
          public CompositeBehavior enterCompositeTransform(TransformHierarchy.Node step) {
            PTransform<?, ?> transform = step.getTransform();
            if (transform != null && isSameRun.test(transform)) {
              users.add(step.getFullName());
            }
            return CompositeBehavior.ENTER_TRANSFORM;
          }
        });
    checkArgument(
        users.size() <= 1,
        "The writes %s have the same table and run id: give each its own in withRunId(), or flatten"
            + " their inputs into one write",
        users);
  }
}

package io.github.ytbeam.cli.check;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import io.github.ytbeam.cli.load.RunnerDefaults;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.values.PBegin;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TypeDescriptors;

/** Runs small pipelines on DirectRunner, and brings their rows back. */
final class Pipelines {
  private static final Map<UUID, Queue<Row>> COLLECTED = new ConcurrentHashMap<>();

  private Pipelines() {}

  static void run(Consumer<Pipeline> build) {
    Pipeline pipeline = Pipeline.create(RunnerDefaults.parse());
    build.accept(pipeline);
    pipeline.run().waitUntilFinish();
  }

  /** Fails unless a read gives just these rows, each once. */
  static void expect(List<Row> expected, PTransform<PBegin, PCollection<Row>> read) {
    UUID id = UUID.randomUUID();
    Queue<Row> found = new ConcurrentLinkedQueue<>();
    COLLECTED.put(id, found);
    try {
      run(
          pipeline ->
              pipeline
                  .apply(read)
                  .apply(
                      MapElements.into(TypeDescriptors.booleans())
                          .via(row -> requireNonNull(COLLECTED.get(id)).add(row))));
    } finally {
      COLLECTED.remove(id);
    }
    Multiset<Row> missing =
        Multisets.difference(HashMultiset.create(expected), HashMultiset.create(found));
    checkState(
        missing.isEmpty() && found.size() == expected.size(),
        "Wrong rows, so do not use this feature here, and please report it: %s were expected and %s came back. Missing is %s",
        expected.size(),
        found.size(),
        missing.stream().findFirst().map(Row::toString).orElse("none"));
  }
}

package io.github.ytbeam.it.versions;

import io.github.ytbeam.it.harness.Mode;
import io.github.ytbeam.it.harness.SinkTest;
import io.github.ytbeam.sorted.YtSortedTableIO;
import io.github.ytbeam.sorted.model.YtMutation;
import java.util.List;
import org.apache.beam.sdk.coders.SerializableCoder;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.values.PCollection;
import org.junit.Before;

/** A table with a version column, and a write to it. */
abstract class VersionsFixture extends SinkTest {
  static final String TOMBSTONES = History.PATH + ".tombstones";

  YtSortedTableIO.Write<YtMutation> versioned =
      this.<YtMutation>writeTo(History.PATH)
          .withVersionColumn("version")
          .withMutationFn(change -> change);

  VersionsFixture() {
    super(Mode.DIRECT_BATCH);
  }

  @Before
  public void createTable() {
    cluster.createTable(History.PATH, History.SCHEMA);
  }

  void applyInTurn(YtMutation... changes) {
    for (YtMutation change : changes) {
      apply(List.of(change));
    }
  }

  Outputs apply(List<YtMutation> changes) {
    Outputs outputs = add(changes);
    run();
    return outputs;
  }

  Outputs add(List<YtMutation> changes) {
    return collect(input(changes), versioned);
  }

  PCollection<YtMutation> input(List<YtMutation> changes) {
    return pipeline.apply(Create.of(changes).withCoder(SerializableCoder.of(YtMutation.class)));
  }

  String failureOf(YtMutation change) {
    add(List.of(change));
    String failure = failure();
    pipeline = newPipeline();
    return failure;
  }
}

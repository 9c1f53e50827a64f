package io.github.ytbeam.it.harness;

import static io.github.ytbeam.it.harness.Conditions.await;

import com.google.common.collect.Streams;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.beam.runners.flink.FlinkPipelineOptions;
import org.apache.beam.sdk.Pipeline;

/** Lets a test build a Flink job anew, and restore it from where the last one stopped. */
public final class Checkpoints {
  private final Path root;
  private Path folder;

  public Checkpoints(Path root) {
    this.root = root;
  }

  /** Returns a pipeline that is restored from the one before it, if there was one. */
  public Pipeline nextJob() throws IOException {
    String restore =
        folder == null
            ? ""
            : "execution.state-recovery.path: "
                + folder.toFile().listFiles()[0].toPath().resolve("chk-" + latest()).toUri();
    folder = Files.createTempDirectory(root, "job");
    FlinkPipelineOptions options =
        Mode.FLINK_STREAMING.flinkOptions(
            "execution.checkpointing.dir: " + folder.toUri(),
            "execution.checkpointing.externalized-checkpoint-retention: RETAIN_ON_CANCELLATION",
            restore);
    options.setShutdownSourcesAfterIdleMs(Long.MAX_VALUE);
    return Pipeline.create(options);
  }

  /** Waits for a checkpoint that begins after this call. */
  public void awaitFresh() {
    await("a checkpoint is taken", () -> latest() > 0);
    long taken = latest();
    await("another is taken", () -> latest() > taken + 1);
  }

  /** Flink deletes old checkpoints meanwhile, which this traversal tolerates. */
  private long latest() {
    return Streams.stream(com.google.common.io.Files.fileTraverser().breadthFirst(folder.toFile()))
        .filter(file -> file.getName().equals("_metadata"))
        .mapToLong(
            file -> Long.parseLong(file.getParentFile().getName().substring("chk-".length())))
        .max()
        .orElse(0);
  }
}

package io.github.ytbeam.it.statictable;

import static io.github.ytbeam.it.harness.Conditions.await;
import static java.util.Comparator.comparing;

import com.google.common.collect.Iterables;
import io.github.ytbeam.it.harness.Mode;
import java.io.File;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.apache.beam.runners.flink.FlinkPipelineOptions;
import org.junit.rules.TemporaryFolder;

/** The checkpoints that one Flink job leaves behind. */
final class Checkpoints {
  private final File directory;

  Checkpoints(TemporaryFolder folder) throws IOException {
    this.directory = folder.newFolder();
  }

  /** Returns the options of a job that keeps its checkpoints here. */
  FlinkPipelineOptions options(String... settings) throws IOException {
    return Mode.FLINK_STREAMING.flinkOptions(
        "execution.checkpointing.dir: " + directory.toURI(),
        "execution.checkpointing.num-retained: 1000",
        "execution.checkpointing.externalized-checkpoint-retention: RETAIN_ON_CANCELLATION",
        String.join("\n", settings));
  }

  /** Waits for a checkpoint that holds all that has happened, and returns how to restore it. */
  String awaitNext() {
    int before = completed().size();
    await("two more checkpoints are complete", () -> completed().size() >= before + 2);
    return latest();
  }

  /** Returns the setting that restores the latest checkpoint. */
  String latest() {
    return "execution.state-recovery.path: " + Iterables.getLast(completed()).toURI();
  }

  private List<File> completed() {
    return Stream.of(directory.listFiles())
        .flatMap(job -> Stream.of(job.listFiles()))
        .filter(checkpoint -> new File(checkpoint, "_metadata").exists())
        .sorted(comparing(checkpoint -> Long.parseLong(checkpoint.getName().replace("chk-", ""))))
        .toList();
  }
}

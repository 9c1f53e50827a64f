package io.github.ytbeam.it.postgres;

import static java.util.Comparator.comparing;

import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The checkpoints that one Flink job has retained. */
record Checkpoints(Path directory) {
  List<String> settingsToRetain() {
    return List.of(
        "execution.checkpointing.dir: " + directory.toUri(),
        "execution.checkpointing.num-retained: 10000",
        "execution.checkpointing.externalized-checkpoint-retention: RETAIN_ON_CANCELLATION");
  }

  String settingToRestoreLatest() {
    File latest = completed().max(comparing(Checkpoints::number)).orElseThrow();
    return "execution.state-recovery.path: " + latest.toURI();
  }

  long count() {
    return completed().count();
  }

  private Stream<File> completed() {
    return Stream.of(directory.toFile().listFiles())
        .flatMap(job -> Stream.of(job.listFiles()))
        .filter(checkpoint -> new File(checkpoint, "_metadata").exists());
  }

  private static long number(File checkpoint) {
    return Long.parseLong(checkpoint.getName().replace("chk-", ""));
  }
}

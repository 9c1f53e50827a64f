package io.github.ytbeam.statictable.write;

import io.github.ytbeam.Settings;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.frontend.OptionName;
import io.github.ytbeam.launch.Findings;
import io.github.ytbeam.launch.Permissions;
import io.github.ytbeam.launch.Preflight;
import io.github.ytbeam.launch.Remedies;
import io.github.ytbeam.launch.RunIdentity;
import io.github.ytbeam.launch.RunnerProfile;
import io.github.ytbeam.protocol.error.ErrorClass;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.retry.RetriesExhaustedException;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.apache.beam.sdk.values.PCollection;
import org.joda.time.Duration;
import org.jspecify.annotations.Nullable;

/** Finds the mistakes in a write's set-up before the job starts. */
record WriteCheck(StaticWriteSpec spec, Destination destination, Findings findings) {

  static String subject(StaticWriteSpec spec) {
    return "Cannot write to " + spec.path() + " on " + spec.cluster().address();
  }

  void checkRunner(Preflight preflight, PCollection<?> input) {
    RunnerProfile runner = preflight.runner();
    Set<String> obstacles = new LinkedHashSet<>(preflight.obstaclesToExactlyOnce(input));
    if (destination instanceof Destination.OneTable) {
      // A restore could repeat the sink's own impulse, whatever the source, and so commit a table
      // without rows.
      preflight.repetitionOfBoundedSteps().ifPresent(obstacles::add);
    }
    obstacles.forEach(findings::add);
    Settings.lossOfValueKinds(preflight, input).ifPresent(findings::add);
    if (runner.buildsClassicTemplate()) {
      findings.add("Every job of a classic template would be the same run; use a Flex Template");
    }
    if (destination instanceof Destination.OneTable
        && runner.rereadsBoundedInput()
        && runner.checkpointInterval().isLongerThan(Duration.ZERO)) {
      findings.add(
          "Flink reads bounded input again after a restore, which would double rows; drop"
              + " --checkpointingInterval");
    }
  }

  /** Checks the destination. {@code newRun} is null if the job may restore an earlier run. */
  void checkCluster(@Nullable RunIdentity newRun) {
    try (Worker worker = new Worker(spec, Preflight.BRIEFLY)) {
      findings.onCluster(
          spec.cluster(),
          writing(),
          () -> {
            Layout layout =
                worker.run("describe " + spec.path(), calls -> Layout.of(calls, spec, destination));
            findings.addAll(layout.problemsWith(spec));
            List<String> missing =
                worker.onClient("check the permissions", this::missingPermissions);
            findings.addAll(missing);
            if (missing.isEmpty()) {
              tryToStage(worker, layout);
            }
            if (destination instanceof Destination.Periodic) {
              checkDirectory(worker, newRun);
            }
          });
    } catch (IllegalArgumentException e) {
      findings.add(String.valueOf(e.getMessage()));
    }
  }

  private void checkDirectory(Worker worker, @Nullable RunIdentity newRun)
      throws IOException, InterruptedException {
    worker
        .run("describe " + spec.path(), calls -> calls.findAttribute(spec.path(), "type"))
        .map(Yson::asString)
        .filter(type -> type.equals("table"))
        .ifPresent(type -> findings.add("It is a table, not a directory; use to()"));
    if (newRun != null) {
      worker.onRegister("describe " + spec.path(), register -> register.admit(newRun));
    }
  }

  private List<String> missingPermissions(YtClient client)
      throws YtException, InterruptedException {
    Permissions permissions = Permissions.of(client);
    List<String> problems =
        permissions.toCreateTemporaryTable(spec.stagingOf("run"), "for temporary tables");
    if (destination instanceof Destination.Periodic
        && client.findAttribute(spec.path(), "type").equals(Optional.of(Yson.of("map_node")))) {
      problems.addAll(
          permissions.toCreateTemporaryTable(spec.path() + "/table", "for the tables of periods"));
    } else if (client.findAttribute(spec.path(), "type").isPresent()) {
      problems.addAll(permissions.onNode(spec.path(), "to write rows", "write"));
    } else if (spec.stagingParent() != null) {
      problems.addAll(
          destination instanceof Destination.Periodic
              ? permissions.toCreateTemporaryTable(spec.path(), "for the tables of periods")
              : permissions.toCreateStaticTable(spec.path(), "for the new table"));
    }
    return problems;
  }

  /** Tries to create a temporary table, in a transaction that is aborted and so leaves nothing. */
  private void tryToStage(Worker worker, Layout layout) throws IOException, InterruptedException {
    Staging staging = new Staging(worker, UUID.randomUUID().toString(), Staging.LIFE);
    try {
      worker.runInTransaction(
          "try a write to " + spec.path(),
          transaction -> staging.createTable(transaction.calls(), layout));
    } catch (RetriesExhaustedException e) {
      // A lock says only that another job is creating the same directories.
      if (e.latest().errorClass() != ErrorClass.CONTENTION) {
        throw e;
      }
    }
  }

  private static Remedies.Purpose writing() {
    return new Remedies.Purpose(
        "check the path",
        "write and remove",
        "The cluster refused to create a temporary table; check "
            + OptionName.TABLE_ATTRIBUTES
            + " and "
            + OptionName.STAGING_DIRECTORY,
        /* canSkipValidation= */ true);
  }
}

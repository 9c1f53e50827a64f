package io.github.ytbeam.statictable.write;

import io.github.ytbeam.connection.Launch;
import io.github.ytbeam.protocol.error.ErrorClass;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.retry.RetriesExhaustedException;
import io.github.ytbeam.runners.DataflowOptions;
import io.github.ytbeam.runners.FlinkOptions;
import io.github.ytbeam.runners.ForeignOptions;
import io.github.ytbeam.runners.Parallelism;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.apache.beam.sdk.options.PipelineOptions;

/** Finds the mistakes in a write's set-up before the job starts, and lists them in one message. */
final class WriteCheck {
  private static final Launch.Purpose WRITING =
      new Launch.Purpose(
          "check the path",
          "write and remove",
          "The cluster refused to create a temporary table; check withTableAttributes() and"
              + " withStagingDirectory()");

  private WriteCheck() {}

  /** Also mends those of the runner's settings that can be mended safely. */
  static void run(
      WriteSpec spec, Destination destination, PipelineOptions options, boolean asksCluster) {
    List<String> problems = new ArrayList<>();
    addRunnerProblems(options, destination instanceof Destination.Periodic, problems);
    if (asksCluster) {
      addClusterProblems(spec, destination, problems);
    }
    refuseIfAny(spec, problems);
  }

  static void refuseIfAny(WriteSpec spec, List<String> problems) {
    if (!problems.isEmpty()) {
      throw new IllegalArgumentException(
          "Cannot write to "
              + spec.path()
              + " on "
              + spec.cluster().address()
              + Launch.list(problems));
    }
  }

  private static void addRunnerProblems(
      PipelineOptions options, boolean unbounded, List<String> problems) {
    Optional<FlinkOptions> flink = FlinkOptions.of(options);
    Optional<DataflowOptions> dataflow = DataflowOptions.of(options);
    flink.ifPresent(FlinkOptions::finishBundlesBeforeCheckpoints);
    ForeignOptions.of(options)
        .ifPresent(found -> problems.addAll(found.obstacles(/* exactlyOnce= */ true)));
    dataflow.ifPresent(
        found ->
            problems.addAll(
                found.obstaclesToExactlyOnce(unbounded, /* runIdComesAtRunTime= */ true)));
    if (dataflow.filter(DataflowOptions::buildsClassicTemplate).isPresent()) {
      problems.add("Every job of a classic template would be the same run; use a Flex Template");
    }
    if (!unbounded) {
      if (flink.flatMap(FlinkOptions::checkpointInterval).isPresent()) {
        problems.add(
            "Flink reads bounded input again after a restore, which would double rows; drop"
                + " --checkpointingInterval");
      }
    } else if (flink.isPresent()) {
      problems.addAll(flink.get().obstaclesToExactlyOnce(/* unbounded= */ true));
    } else if (dataflow.isEmpty() && !Parallelism.isDirect(options)) {
      problems.add(
          "A stream of tables needs a Java pipeline on Flink, Dataflow or DirectRunner, since other"
              + " runners may not tell when a table's rows are checkpointed");
    }
  }

  private static void addClusterProblems(
      WriteSpec spec, Destination destination, List<String> problems) {
    try (Worker worker = new Worker(spec, Launch.BRIEFLY)) {
      Layout layout =
          worker.run("describe " + spec.path(), calls -> Layout.of(calls, spec, destination));
      problems.addAll(layout.problemsWith(spec));
      if (destination instanceof Destination.Periodic) {
        worker
            .run("describe " + spec.path(), calls -> calls.findAttribute(spec.path(), "type"))
            .map(Yson::asString)
            .filter(type -> type.equals("table"))
            .ifPresent(type -> problems.add("It is a table, not a directory; use to()"));
      }
      // The transaction is aborted, so this leaves nothing behind.
      Staging staging = new Staging(worker, UUID.randomUUID().toString(), Staging.LIFE);
      worker.runInTransaction(
          "try a write to " + spec.path(),
          transaction -> staging.createTable(transaction.calls(), layout));
    } catch (RetriesExhaustedException e) {
      // A lock says only that another job is creating the same directories.
      if (e.latest().errorClass() != ErrorClass.CONTENTION) {
        problems.add(Launch.explain(e.latest(), spec.cluster(), WRITING));
      }
    } catch (IOException | IllegalArgumentException e) {
      problems.add(String.valueOf(e.getMessage()));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("Interrupted while checking " + spec.path(), e);
    }
  }
}

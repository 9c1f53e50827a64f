package io.github.ytbeam.it.once;

import static io.github.ytbeam.it.harness.Conditions.PATIENCE;
import static io.github.ytbeam.it.harness.Conditions.await;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.greaterThanOrEqualTo;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.lessThan;

import io.github.ytbeam.YtConnection;
import io.github.ytbeam.emulator.YtEmulator;
import io.github.ytbeam.emulator.YtFault;
import io.github.ytbeam.it.harness.Counters;
import io.github.ytbeam.it.harness.FileGate;
import io.github.ytbeam.it.harness.FlinkCluster;
import io.github.ytbeam.it.harness.Matrix;
import io.github.ytbeam.it.harness.NumberStream;
import io.github.ytbeam.it.harness.TestCluster;
import java.io.IOException;
import java.util.List;
import org.apache.beam.runners.flink.FlinkPipelineOptions;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.io.Read;
import org.junit.After;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/** One run goes through killed TaskManagers, a savepoint, another parallelism and a drain. */
public class FlinkClusterIT {
  private static final int KILLS = 10;
  private static final int STEP = 2000;

  @Rule public final TemporaryFolder folder = new TemporaryFolder();

  private final YtEmulator emulator = YtEmulator.start();
  private FileGate gate;
  private long allowed;

  @After
  public void stopEmulator() {
    emulator.close();
  }

  @Test
  public void sumsStayExact() throws IOException {
    // QueuePipelineIT kills workers during commits, and FlinkJobIT takes a savepoint and drains.
    Matrix.onlyInFull();
    emulator.createTable(Counters.PATH, Counters.SCHEMA, 4);
    gate = new FileGate(folder.newFolder().toString(), STEP);
    try (FlinkCluster flink = new FlinkCluster(folder.newFolder().toPath())) {
      flink.addTaskManager();
      flink.addTaskManager();
      FlinkPipelineOptions first = flink.options(2);
      first.setCheckpointingInterval(500L);
      submit(first);
      allowMore();
      awaitAllCounted();

      for (int kill = 0; kill < KILLS; kill++) {
        killDuringAStep(flink, kill);
      }
      assertThat(flink.restores(), greaterThanOrEqualTo(KILLS));

      // The savepoint holds batches whose commits are still owed.
      String savepoint;
      try (YtFault.Handle outage = emulator.inject(YtFault.refuse(1703))) {
        allowMore();
        outage.awaitHits(1, PATIENCE);
        savepoint = flink.stop(/* drain= */ false);
      }
      assertThat(Counters.rowsCounted(TestCluster.of(emulator)), lessThan(allowed));
      emulator.reshardTable(Counters.PATH, 21);

      FlinkPipelineOptions second = flink.options(1);
      second.setSavepointPath(savepoint);
      second.setCheckpointingInterval(5000L);
      submit(second);
      awaitAllCounted();

      // No checkpoint has these rows when the drain comes.
      allowMore();
      await("the source has read all", () -> gate.hasReached(allowed));
      assertThat(Counters.rowsCounted(TestCluster.of(emulator)), lessThan(allowed));
      flink.stop(/* drain= */ true);
    }

    Counters.assertExact(TestCluster.of(emulator), allowed);
    assertThat(
        "The restored job went on with the first one's run",
        emulator.selectRows(
            "run_id from [" + Counters.LEDGER + "] where kind = 'head' group by run_id"),
        hasSize(1));
  }

  /** Kills before a checkpoint, before a commit, after one, or during one that lands late. */
  private void killDuringAStep(FlinkCluster flink, int kill) throws IOException {
    List<YtFault> moments =
        List.of(YtFault.refuse(1703), YtFault.hangAfterApplying(), YtFault.hang());
    int restores = flink.restores();
    if (kill % 4 == 0) {
      allowMore();
      await("the source has read all", () -> gate.hasReached(allowed));
      flink.replaceTaskManager();
    } else {
      // Both workers' shards are hit, and the survivor's calls are cut off by the restart.
      YtFault.Handle fault = emulator.inject(moments.get(kill % 4 - 1).times(12));
      allowMore();
      fault.awaitHits(12, PATIENCE);
      flink.replaceTaskManager();
    }
    await("the job is restored", () -> flink.restores() > restores);
    awaitAllCounted();
    emulator.clearFaults();
    allowMore();
    awaitAllCounted();
  }

  private void submit(FlinkPipelineOptions options) {
    Pipeline pipeline = Pipeline.create(options);
    pipeline
        .apply("Numbers", Read.from(NumberStream.upTo(Integer.MAX_VALUE).gatedBy(gate)))
        .apply("Write", Counters.write(YtConnection.to(emulator.address())));
    pipeline.run();
  }

  private void allowMore() throws IOException {
    allowed += STEP;
    gate.allowUpTo(allowed);
  }

  private void awaitAllCounted() {
    await(
        allowed + " rows are counted",
        () -> Counters.rowsCounted(TestCluster.of(emulator)) >= allowed);
  }
}

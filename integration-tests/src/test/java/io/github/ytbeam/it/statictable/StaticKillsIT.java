package io.github.ytbeam.it.statictable;

import static io.github.ytbeam.it.harness.Conditions.PATIENCE;
import static io.github.ytbeam.it.harness.Conditions.await;
import static org.junit.Assert.assertEquals;

import io.github.ytbeam.YtConnection;
import io.github.ytbeam.emulator.YtFault;
import io.github.ytbeam.it.harness.FlinkCluster;
import io.github.ytbeam.it.harness.Matrix;
import io.github.ytbeam.it.harness.Mode;
import io.github.ytbeam.statictable.YtStaticTableIO;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Future;
import org.apache.beam.runners.flink.FlinkPipelineOptions;
import org.apache.beam.sdk.Pipeline;
import org.joda.time.Duration;
import org.junit.After;
import org.junit.Before;
import org.junit.Test;

/** Copies on a TaskManager that is killed, and so, unlike one that crashes, aborts nothing. */
public class StaticKillsIT extends StaticTest {
  private static final String SOURCE = FOLDER + "/source";

  // The transaction of a dead worker keeps its locks for this long, and 10 seconds more.
  private final YtConnection impatient = connection.withRequestTimeout(Duration.standardSeconds(3));
  private FlinkCluster flink;

  public StaticKillsIT() {
    super(Mode.FLINK_STREAMING);
  }

  @Override
  protected int patiences() {
    return 4;
  }

  @Before
  public void startFlink() throws IOException {
    flink = new FlinkCluster(folder.newFolder().toPath());
    flink.addTaskManager();
  }

  @After
  public void stopFlink() {
    flink.close();
  }

  @Test
  public void anAppendIsMadeOnce() throws Exception {
    Matrix.onlyInFull();
    createItems(SOURCE, 0, 30_000);
    createItems(TABLE, 30_000, 30_010);
    FlinkPipelineOptions options = flink.options(1);
    options.setStreaming(false);
    options.setCheckpointingInterval(-1L);
    options.setAttachedMode(true);
    pipeline = Pipeline.create(options);
    pipeline
        .apply(read().from(SOURCE))
        .apply(
            write()
                .withConnection(impatient)
                .to(TABLE)
                .withWriteMode(YtStaticTableIO.WriteMode.APPEND)
                .withMaxBytesPerChunk(200_000));
    YtFault.Handle linked = emulator().inject(YtFault.hangAfterApplying().on("concatenate"));
    Future<?> job = start();

    // Inside the transaction, and then after a commit that goes unanswered.
    killAt(linked);
    YtFault.Handle committed = emulator().inject(YtFault.hangAfterApplying().on(COMMIT).times(1));
    assertEquals(range(30_000, 30_010), storedIds(TABLE));
    linked.close();
    killAt(committed);
    committed.close();
    job.get();

    assertEquals(range(0, 30_010), sorted(storedIds(TABLE)));
    assertEquals(List.of("items", "source"), cluster.list(FOLDER));
  }

  @Test
  public void aSequenceHasEachRowOnceUpToADrainInTheMiddleOfATable() throws Exception {
    createDirectory(DIRECTORY);
    createItems(SOURCE + "/a", 0, 30_000);
    pipeline = Pipeline.create(flink.options(1));
    pipeline
        .apply(read().fromDirectory(SOURCE).withPollPeriod(Duration.millis(200)))
        .apply(sequence().withConnection(impatient));
    pipeline.run();
    awaitRows(30_000);

    // With rows in a temporary table that no checkpoint knows.
    try (YtFault.Handle staged = emulator().inject(YtFault.hangAfterApplying().on("write_table"))) {
      createItems(SOURCE + "/b", 30_000, 31_000);
      killAt(staged);
    }
    awaitRows(31_000);

    // With a table of rows whose commit lands only once the successor has met its lock.
    YtFault.Handle linked = emulator().inject(YtFault.hangAfterApplying().on("concatenate"));
    createItems(SOURCE + "/c", 31_000, 32_000);
    linked.awaitHits(1, PATIENCE);
    try (YtFault.Handle late = emulator().inject(YtFault.hang().on(COMMIT).times(1))) {
      linked.close();
      int restores = flink.restores();
      killAt(late);
      await("the job is restored", () -> flink.restores() > restores);
      long locks = locksOnTheDirectory();
      await("the successor has met the lock", () -> locksOnTheDirectory() >= locks + 2);
    }
    awaitRows(32_000);

    emulator().setReadLatency(java.time.Duration.ofMillis(500));
    long reads = requests("read_table");
    createItems(SOURCE + "/d", 32_000, 200_000);
    await("the last table is being read", () -> requests("read_table") > reads);
    flink.stop(/* drain= */ true);

    assertEquals(range(0, 200_000), sorted(idsIn(tables())));
    assertEquals(List.of("sequence", "source"), cluster.list(FOLDER));
  }

  private void killAt(YtFault.Handle moment) throws IOException {
    moment.awaitHits(1, PATIENCE);
    flink.replaceTaskManager();
  }

  private long locksOnTheDirectory() {
    return emulator().requests().stream()
        .filter(each -> each.command().equals("lock") && each.parameters().contains(DIRECTORY))
        .count();
  }
}

package io.github.ytbeam.it.statictable;

import static io.github.ytbeam.it.harness.Conditions.PATIENCE;
import static io.github.ytbeam.it.harness.Conditions.await;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.not;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;

import com.google.common.base.Throwables;
import io.github.ytbeam.emulator.YtFault;
import io.github.ytbeam.it.harness.Checkpoints;
import io.github.ytbeam.it.harness.Collector;
import io.github.ytbeam.it.harness.Logs;
import io.github.ytbeam.it.harness.Mode;
import io.github.ytbeam.statictable.YtStaticRead;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Future;
import org.apache.beam.runners.direct.DirectOptions;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.transforms.Combine;
import org.apache.beam.sdk.transforms.Count;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.values.Row;
import org.joda.time.Duration;
import org.junit.After;
import org.junit.Test;

/** Reading the tables that appear in a directory. */
public class StaticWatchTest extends StaticTest {
  private final List<PipelineResult> jobs = new ArrayList<>();

  public StaticWatchTest() {
    super(Mode.DIRECT_STREAMING);
  }

  @After
  public void cancelJobs() throws IOException {
    for (PipelineResult job : jobs) {
      if (!job.getState().isTerminal()) {
        job.cancel();
      }
    }
  }

  @Test
  public void eachTableIsReadOnceWhateverItsNameAndAge() {
    createItems(DIRECTORY + "/t5", 0, 10);
    createItems(DIRECTORY + "/t1 filled later", 0, 0);
    createItems(DIRECTORY + "/skipped", 900, 910);
    createItems(DIRECTORY + "/t folder/nested", 910, 920);
    cluster.createQueue(DIRECTORY + "/t queue", COLUMNS, 1);
    try (Logs logs = new Logs("io.github.ytbeam.statictable")) {
      Collector<Row> rows = launch(watch(DIRECTORY).withNameFilter("t.*"));
      awaitIds(rows, 10);

      createItems(DIRECTORY + "/t3", 10, 20);
      insertItems(DIRECTORY + "/t1 filled later", 20, 30);
      awaitIds(rows, 30);

      remove(DIRECTORY + "/t5");
      awaitListingsIn(logs);
      createItems(DIRECTORY + "/t5", 30, 40);
      awaitIds(rows, 40);
      awaitListingsIn(logs);

      assertEquals(range(0, 40), idsOf(rows));
      cluster.ifEmulated(
          emulator ->
              await("the snapshots are released", () -> emulator.openMasterTransactions() == 0));
      assertThat(logs.containing("t queue, which is a dynamic table"), not(empty()));
    }
  }

  @Test
  public void theWatermarkPassesEachTableAfterItsRows() {
    createItems(DIRECTORY + "/a", 0, 300);
    Collector<Long> counts =
        Collector.of(
            pipeline
                .apply(watch(DIRECTORY))
                .apply(Window.into(FixedWindows.of(Duration.standardSeconds(1))))
                .apply(Combine.globally(Count.<Row>combineFn()).withoutDefaults()));
    launch();
    await("the first window has closed", () -> counts.values().size() == 1);
    createItems(DIRECTORY + "/b", 0, 200);
    await("the second window has closed", () -> counts.values().size() == 2);

    assertEquals(List.of(300L, 200L), counts.values());
  }

  @Test
  public void aLaterTableMayHaveANarrowerTypeButNoOther() {
    createItems(DIRECTORY + "/a", 0, 1);
    Collector<Row> rows = launch(watch(DIRECTORY));
    cluster.createStaticTable(DIRECTORY + "/b", COLUMNS.replace("int64", "int32"));
    insertItems(DIRECTORY + "/b", 1, 2);
    awaitIds(rows, 2);
    cluster.createStaticTable(DIRECTORY + "/c", COLUMNS.replace("utf8", "any"));
    insertItems(DIRECTORY + "/c", 2, 3);

    assertThat(
        Throwables.getStackTraceAsString(
            assertThrows(RuntimeException.class, jobs.get(0)::waitUntilFinish)),
        allOf(containsString("/c. Its column \"name\""), containsString("at launch")));
    assertEquals(range(0, 2), idsOf(rows));
  }

  @Test
  public void aTableThatChangesAfterItWasFoundFailsTheJob() {
    createItems(DIRECTORY + "/a", 0, 10);
    Collector<Row> rows = launch(watch(DIRECTORY));
    awaitIds(rows, 10);
    insertItems(DIRECTORY + "/a", 10, 11);

    assertThat(
        Throwables.getStackTraceAsString(
            assertThrows(RuntimeException.class, jobs.get(0)::waitUntilFinish)),
        allOf(
            containsString("/a was changed or replaced"),
            containsString("withChangedTablesSkipped()")));
  }

  @Test
  public void skippedChangesAreLoggedAndCounted() {
    createItems(DIRECTORY + "/expires", 900, 907);
    try (Logs logs = new Logs("io.github.ytbeam.statictable")) {
      Collector<Row> rows;
      try (YtFault.Handle held = emulator().inject(YtFault.hang().on("read_table"))) {
        rows = launch(watch(DIRECTORY).withChangedTablesSkipped());
        held.awaitHits(1, PATIENCE);
        emulator().expireMasterTransactions();
        remove(DIRECTORY + "/expires");
      }
      createItems(DIRECTORY + "/grows", 0, 10);
      awaitIds(rows, 10);
      insertItems(DIRECTORY + "/grows", 800, 801);
      createItems(DIRECTORY + "/next", 10, 20);
      awaitIds(rows, 20);

      assertEquals(range(0, 20), idsOf(rows));
      await(
          "both are counted",
          () ->
              counter(jobs.get(0), "rows_skipped") == 7
                  && counter(jobs.get(0), "tables_skipped") == 1);
      assertThat(logs.containing("/expires was removed"), hasSize(1));
      assertThat(logs.containing("/grows was changed"), hasSize(1));
    }
  }

  @Test
  public void aRestoredJobGoesOnInItsOwnDirectoryAndStartsAfreshInAnother() throws Exception {
    needsEmulator();
    String other = FOLDER + "/other";
    createItems(DIRECTORY + "/a", 0, 10);
    String checkpoint = runOnFlink("", DIRECTORY, range(0, 10));

    createItems(DIRECTORY + "/b", 10, 20);
    checkpoint = runOnFlink(checkpoint, DIRECTORY, range(10, 20));

    // Its table has a name that the state knows.
    createItems(other + "/a", 100, 110);
    checkpoint = runOnFlink(checkpoint, other, range(100, 110));

    runOnFlink(checkpoint, DIRECTORY, range(0, 20));
  }

  /** Runs a job until it has checkpointed just these ids, and returns how to restore it. */
  private String runOnFlink(String restore, String directory, List<Long> expected)
      throws IOException {
    Checkpoints checkpoints = new Checkpoints(folder);
    pipeline = Pipeline.create(checkpoints.options(restore));
    Collector<Row> rows =
        Collector.of(pipeline.apply("Watch", watch(directory).withMaxRetryDuration(Duration.ZERO)));
    Future<?> job = start();
    awaitIds(rows, expected.size());
    awaitListings();
    String checkpoint = checkpoints.awaitNext();
    emulator().inject(YtFault.refuse(1).on("list"));
    assertThat(failureOf(job), containsString("Injected fault"));
    emulator().clearFaults();
    assertEquals(expected, idsOf(rows));
    return checkpoint;
  }

  private YtStaticRead watch(String directory) {
    return read().fromDirectory(directory).withPollPeriod(Duration.millis(50));
  }

  private Collector<Row> launch(YtStaticRead read) {
    Collector<Row> rows = Collector.of(pipeline.apply(read));
    launch();
    return rows;
  }

  private void launch() {
    pipeline.getOptions().as(DirectOptions.class).setBlockOnRun(false);
    jobs.add(pipeline.run());
  }

  private static void awaitIds(Collector<Row> rows, int count) {
    await(count + " rows have come", () -> rows.values().size() >= count);
  }

  /** Waits for two listings on any cluster, each shown by the warning about a new dynamic table. */
  private void awaitListingsIn(Logs logs) {
    for (int listing = 0; listing < 2; listing++) {
      String name = "t marker " + UUID.randomUUID();
      cluster.createQueue(DIRECTORY + "/" + name, COLUMNS, 1);
      await("the directory is listed again", () -> !logs.containing(name).isEmpty());
    }
  }

  private void awaitListings() {
    long before = requests("list");
    await("the directory is listed again", () -> requests("list") >= before + 2);
  }
}

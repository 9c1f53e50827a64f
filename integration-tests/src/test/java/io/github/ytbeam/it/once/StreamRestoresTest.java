package io.github.ytbeam.it.once;

import static com.google.common.base.Preconditions.checkState;
import static io.github.ytbeam.it.harness.Conditions.await;
import static io.github.ytbeam.it.harness.TestCluster.rooted;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.not;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;

import com.google.common.base.Throwables;
import io.github.ytbeam.YtOptions;
import io.github.ytbeam.it.harness.Checkpoints;
import io.github.ytbeam.it.harness.Counters;
import io.github.ytbeam.it.harness.Local;
import io.github.ytbeam.it.harness.Logs;
import io.github.ytbeam.it.harness.Mode;
import io.github.ytbeam.it.harness.SinkTest;
import io.github.ytbeam.it.harness.Tap;
import io.github.ytbeam.sorted.YtSortedTableIO;
import io.github.ytbeam.statictable.YtStaticTableIO;
import io.github.ytbeam.statictable.YtStaticWrite;
import java.io.File;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.apache.beam.runners.flink.FlinkPipelineOptions;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.io.GenerateSequence;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.Filter;
import org.apache.beam.sdk.transforms.Flatten;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.values.PBegin;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionList;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.joda.time.Duration;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/** What a Flink job may and may not do after an earlier one was killed. */
public class StreamRestoresTest extends SinkTest {
  private static final int LIVE = 100;
  private static final String BACKFILL = rooted("//tmp/backfill");
  private static final Schema NUMBER = Schema.builder().addInt64Field("n").build();

  @Rule public final TemporaryFolder folder = new TemporaryFolder();

  private final YtSortedTableIO.Write<Long> counters = Counters.write(connection);
  private final Checkpoints checkpoints = new Checkpoints(folder);
  private final Tap tap = new Tap();

  public StreamRestoresTest() {
    super(Mode.FLINK_STREAMING);
  }

  @Before
  public void createTable() {
    cluster.createTable(Counters.PATH, Counters.SCHEMA);
  }

  @Test
  public void aKilledStreamCanBeRestoredButNotStartedAfresh() throws Exception {
    pipeline = checkpoints.nextJob();
    tap.numbers(pipeline, LIVE).apply("Write", counters);
    killAfter(LIVE / 2, LIVE / 2);
    String id = runs().get(0);

    for (YtSortedTableIO.Write<Long> afresh : List.of(counters, counters.withRunId(id))) {
      pipeline = newPipeline();
      numbers(LIVE).apply("Write", afresh);
      assertThat(
          failure(),
          allOf(
              containsString("The run " + id + " of the step"), containsString("restore the job")));
    }

    pipeline = Pipeline.create(checkpoints.options(checkpoints.latest()));
    tap.numbers(pipeline, LIVE).apply("Write", counters);
    tap.open();
    try (Logs logs = new Logs("io.github.ytbeam")) {
      run();
      assertThat(logs.containing("Continuing run " + id), not(empty()));
      assertThat(logs.containing("Began the new"), empty());
    }
    Counters.assertExact(cluster, LIVE);
    assertEquals(List.of(id), runs());

    // Its input has ended, so the step is free again.
    numbers(0).apply("Write", counters);
    run();
  }

  @Test
  public void aRestoredJobNamesItsRunWithoutANewRowAndWhenOneIsBad() throws Exception {
    // The retention sets how often an idle shard wakes.
    YtSortedTableIO.Write<Long> write =
        counters
            .withLedgerRetention(Duration.standardMinutes(1))
            .withMutationFn(n -> n < LIVE / 2 ? Counters.delta(n) : null);
    pipeline = checkpoints.nextJob();
    tap.numbers(pipeline, LIVE).apply("Write", write);
    killAfter(LIVE / 2, LIVE / 2);
    String id = runs().get(0);

    pipeline = Pipeline.create(checkpoints.options(checkpoints.latest()));
    tap.numbers(pipeline, LIVE).apply("Write", write);
    try (Logs logs = new Logs("io.github.ytbeam")) {
      Future<?> job = start();
      await("the run is logged", () -> !logs.containing("Continuing run " + id).isEmpty());
      tap.open();
      assertThat(
          Throwables.getStackTraceAsString(assertThrows(ExecutionException.class, job::get)),
          containsString("In run " + id + ": Bad row"));
    }
  }

  @Test
  public void aBoundedSourceInAStreamIsRefused() {
    YtStaticWrite<Row> tables =
        YtStaticTableIO.<Row>write()
            .withConnection(connection)
            .toDirectory(rooted("//tmp/days"))
            .withTimeToLive(Duration.standardDays(1));
    for (PTransform<PBegin, PCollection<Long>> backfill :
        List.of(GenerateSequence.from(0).to(5), Create.of(1L), Create.of(1L, 2L))) {
      assertRefusedAtLaunch(
          () -> {
            PCollection<Long> both = withLive(pipeline.apply("Backfill", backfill));
            both.apply("Write", counters);
            rowsOf(both).apply("Archive", tables);
          },
          "Cannot write to " + Counters.PATH,
          rooted("Cannot write to //tmp/days"),
          "the bounded source Backfill",
          "YtSortedTableIO.read()");
    }
  }

  @Test
  public void soIsABoundedWriteBesideAStream() {
    tap.numbers(pipeline, LIVE);
    assertRefusedAtLaunch(
        () -> pipeline.apply(Create.of(1L)).apply(counters), "in a batch job of their own");
  }

  /** The new scan's impulse gets the id, and so the state, of the old one's. */
  @Test
  public void aScanThatReplacesAnotherIsNotSkipped() throws Exception {
    cluster.createTable(BACKFILL, "[{name=n;type=int64;sort_order=ascending};{name=v;type=int64}]");
    cluster.insertRows(BACKFILL, "{n=100}");
    pipeline = checkpoints.nextJob();
    withLive(scan("Old")).apply("Write", counters);
    killAfter(LIVE / 2, LIVE / 2 + 1);
    remove(BACKFILL);
    cluster.createTable(BACKFILL, "[{name=n;type=int64;sort_order=ascending};{name=v;type=int64}]");
    cluster.insertRows(BACKFILL, "{n=101}");
    String[] restore = {
      checkpoints.latest(), "execution.state-recovery.ignore-unclaimed-state: true"
    };

    pipeline = Pipeline.create(checkpoints.options(restore));
    withLive(scan("New")).apply("Write", counters);
    assertThat(failure(), containsString("whether the read at New has begun"));

    FlinkPipelineOptions options = checkpoints.options(restore);
    options.as(YtOptions.class).setYtUnclearReads(YtOptions.UnclearReads.START);
    pipeline = Pipeline.create(options);
    withLive(scan("New")).apply("Write", counters);
    tap.open();
    run();
    Counters.assertExact(cluster, LIVE + 2);
  }

  @Test
  public void aScanAndAStaticReadInAStreamAreReadOnceThoughTheJobChanges() throws Exception {
    cluster.createTable(BACKFILL, "[{name=n;type=int64;sort_order=ascending};{name=v;type=int64}]");
    cluster.insertRows(BACKFILL, "{n=100};{n=101}");
    cluster.createStaticTable(BACKFILL + ".static", "[{name=n;type=int64}]");
    cluster.insertRows(BACKFILL + ".static", "{n=102};{n=103}");
    pipeline = checkpoints.nextJob();
    applyBackfillAndLive();
    killAfter(LIVE / 2, LIVE / 2 + 4);

    pipeline =
        Pipeline.create(
            checkpoints.options(
                checkpoints.latest(), "execution.state-recovery.ignore-unclaimed-state: true"));
    pipeline.apply("Added", Create.of(1, 2));
    pipeline.apply("Added too", Create.of(3, 4));
    applyBackfillAndLive();
    tap.open();
    run();

    Counters.assertExact(cluster, LIVE + 4);
  }

  @Test
  public void boundedInputIsNotCountedAgainUnderCheckpointsThatOnlyTheClusterKnowsOf()
      throws Exception {
    readAcrossACrash().apply(counters);
    assertThat(failure(), containsString("from the middle of the bounded input"));
    assertEquals(0, Counters.rowsCounted(cluster));

    cluster.createStaticTable(BACKFILL, "[{name=n;type=int64}]");
    rowsOf(readAcrossACrash())
        .apply(
            YtStaticTableIO.<Row>write()
                .withConnection(connection)
                .to(BACKFILL)
                .withWriteMode(YtStaticTableIO.WriteMode.APPEND));
    assertThat(failure(), containsString("from the middle of the bounded input"));
    assertThat(cluster.readTable(BACKFILL), empty());
  }

  private PCollection<Long> readAcrossACrash() throws IOException {
    File directory = folder.newFolder();
    FlinkPipelineOptions options =
        mode.flinkOptions(
            "execution.checkpointing.dir: " + directory.toURI(),
            "execution.checkpointing.interval: 200 ms");
    options.setCheckpointingInterval(-1L);
    options.setShutdownSourcesAfterIdleMs(-1L);
    options.setNumberOfExecutionRetries(1);
    options.setExecutionRetryDelay(100L);
    pipeline = Pipeline.create(options);
    Local<AtomicBoolean> crashed = new Local<>(new AtomicBoolean());
    return Mode.FLINK_BATCH
        .numbers(pipeline, 100_000)
        .apply(
            Filter.by(
                n -> {
                  if (!crashed.get().get()) {
                    LockSupport.parkNanos(1_000_000);
                    boolean checkpointed = new File(directory.listFiles()[0], "chk-5").exists();
                    checkState(!checkpointed || crashed.get().getAndSet(true), "Injected crash");
                  }
                  return true;
                }));
  }

  private void applyBackfillAndLive() {

    PCollection<Long> backfill =
        PCollectionList.of(scan("Scan"))
            .and(
                pipeline
                    .apply(
                        "Static",
                        YtStaticTableIO.read()
                            .withConnection(connection)
                            .from(BACKFILL + ".static"))
                    .apply("Read", toNumber()))
            .apply("Backfills", Flatten.pCollections());
    withLive(backfill).apply("Write", counters);
  }

  private PCollection<Long> scan(String name) {
    return pipeline
        .apply(name, YtSortedTableIO.read().withConnection(connection).from(BACKFILL))
        .apply("Scanned", toNumber());
  }

  private static MapElements<Row, Long> toNumber() {
    return MapElements.into(TypeDescriptors.longs()).via(row -> row.getInt64("n"));
  }

  private PCollection<Long> withLive(PCollection<Long> backfill) {
    return PCollectionList.of(backfill)
        .and(tap.numbers(pipeline, LIVE))
        .apply("Both", Flatten.pCollections());
  }

  private static PCollection<Row> rowsOf(PCollection<Long> numbers) {
    return numbers
        .apply(
            MapElements.into(TypeDescriptors.rows())
                .via(n -> Row.withSchema(NUMBER).addValue(n).build()))
        .setRowSchema(NUMBER);
  }

  private void killAfter(long live, long counted) {
    Future<?> job = start();
    tap.allow(live);
    await("the rows are counted", () -> job.isDone() || Counters.rowsCounted(cluster) == counted);
    checkpoints.awaitNext();
    tap.crash();
    assertThrows(ExecutionException.class, job::get);
  }

  private List<String> runs() {
    return cluster.selectRows("run_id from [" + Counters.LEDGER + "] group by run_id").stream()
        .map(row -> (String) row.get("run_id"))
        .toList();
  }
}

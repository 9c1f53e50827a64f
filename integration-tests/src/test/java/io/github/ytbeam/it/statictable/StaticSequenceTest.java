package io.github.ytbeam.it.statictable;

import static io.github.ytbeam.it.harness.Conditions.PATIENCE;
import static io.github.ytbeam.it.harness.Conditions.await;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.both;
import static org.hamcrest.Matchers.containsInAnyOrder;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.greaterThan;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.lessThan;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;

import com.google.common.collect.Iterables;
import io.github.ytbeam.emulator.YtFault;
import io.github.ytbeam.it.harness.Checkpoints;
import io.github.ytbeam.it.harness.Collector;
import io.github.ytbeam.it.harness.Mode;
import io.github.ytbeam.it.harness.Remedy;
import io.github.ytbeam.it.harness.Tap;
import io.github.ytbeam.statictable.YtStaticTableIO.WriteMode;
import io.github.ytbeam.statictable.YtStaticWrite;
import io.github.ytbeam.statictable.YtWrittenTable;
import java.util.List;
import java.util.concurrent.Future;
import org.apache.beam.runners.flink.FlinkPipelineOptions;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.transforms.FlatMapElements;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.errorhandling.BadRecord;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.joda.time.Duration;
import org.joda.time.Instant;
import org.junit.Before;
import org.junit.Test;

/** Writing a stream to a table for each period. */
public class StaticSequenceTest extends StaticTest {

  private final Tap tap = new Tap();

  public StaticSequenceTest() {
    super(Mode.DIRECT_STREAMING);
  }

  @Before
  public void setUp() {
    createDirectory(DIRECTORY);
  }

  @Test
  public void everyPeriodGetsATableThroughLostCallbacksAndReplies() throws Exception {
    // The first set is the launch's, and the next are the callbacks'.
    YtFault.Handle callbacks = emulator().inject(YtFault.dropRequest().on("set").skip(1).times(2));
    YtFault.Handle commits = emulator().inject(YtFault.loseReply().on(COMMIT).times(2));
    Collector<YtWrittenTable> written =
        Collector.of(
            items(tap.numbers(pipeline, 300))
                .apply(sequence().withMaxBytesPerChunk(500))
                .getTables());
    Future<PipelineResult> job = start();

    await("a table has appeared without any input", () -> !tables().isEmpty());
    tap.allow(100);
    awaitRows(100);
    int beforeTheRest = tables().size();
    tap.open();
    PipelineResult result = job.get();

    assertContinuous(range(0, 300));
    assertEquals(List.of(), storedIds(tables().get(0)));
    assertEquals(range(0, 100), sorted(idsIn(tables().subList(0, beforeTheRest))));
    assertThat(
        written.values(),
        containsInAnyOrder(
            tables().stream()
                .map(path -> YtWrittenTable.of(path, storedIds(path).size()))
                .toArray()));
    assertThat(
        Instant.parse(attribute(tables().get(0), "expiration_time").asString()),
        both(greaterThan(Instant.now().plus(Duration.standardMinutes(50))))
            .and(lessThan(Instant.now().plus(Duration.standardMinutes(61)))));
    assertEquals(300, counter(result, "rows_written"));
    assertEquals(List.of(2, 2), List.of(callbacks.hits(), commits.hits()));
  }

  @Test
  public void rowsKeepTheirOrderAndANewJobContinuesTheSequence() {
    remove(DIRECTORY);
    for (long first : List.of(0L, 100L)) {
      PCollection<Long> ids =
          numbers(1)
              .apply(
                  FlatMapElements.into(TypeDescriptors.longs())
                      .via(any -> range(first, first + 100)));
      items(ids).apply(sequence());
      run();
    }

    assertContinuous(range(0, 200));
    assertEquals(range(0, 200), idsIn(tables()));
  }

  @Test
  public void aJobAfterOneThatEndedMidPeriodDoesNotRunAheadOfTheClock() {
    for (int job = 0; job < 2; job++) {
      items(numbers(1)).apply(sequence().withPeriod(Duration.standardDays(1)));
      run();
    }

    assertEquals(List.of(0L, 0L), idsIn(tables()));
    assertThat(
        Instant.parse(Iterables.getLast(cluster.list(DIRECTORY))),
        lessThan(Instant.now().plus(Duration.standardSeconds(2))));
  }

  @Test
  public void badRowsGoToTheHandler() {
    String schema = "{schema=[{name=id;type=int8};{name=name;type=utf8}]}";
    Collector<BadRecord> badRows =
        badRowsOf(items(numbers(130)), sequence().withTableAttributes(schema));
    run();

    assertContinuous(range(0, 128));
    assertThat(badRows.values(), hasSize(2));
  }

  @Test
  public void aJobFailsWhenAnotherWritesToItsDirectory() throws Exception {
    needsEmulator();
    items(tap.numbers(pipeline, 100)).apply(sequence());
    Future<?> first = start();
    tap.allow(10);
    awaitRows(10);

    Pipeline second = newPipeline();
    items(
            mode.numbers(second, 10)
                .apply(MapElements.into(TypeDescriptors.longs()).via(n -> n + 10)))
        .apply("Another", sequence().withPeriod(Duration.standardHours(1)));
    // The first job is kept from publishing meanwhile, so that it is the one to lose.
    try (YtFault.Handle held = emulator().inject(YtFault.hang().on("lock").times(1))) {
      held.awaitHits(1, PATIENCE);
      second.run().waitUntilFinish();
    }

    assertThat(failureOf(first), containsString("Another job writes there"));
    assertEquals(range(0, 20), sorted(idsIn(tables())));
  }

  @Test
  public void aJobThatWasKilledIsNotFollowedByAFreshOneUntilItIsGivenUp() throws Exception {
    items(tap.numbers(pipeline, 100)).apply("Write", sequence());
    Future<?> first = start();
    tap.allow(10);
    awaitRows(10);
    tap.crash();
    failureOf(first);

    for (boolean givenUp : List.of(false, true)) {
      pipeline = newPipeline();
      items(numbers(10).apply(MapElements.into(TypeDescriptors.longs()).via(n -> n + 10)))
          .apply("Write", sequence());
      if (givenUp) {
        run();
      } else {
        String refusal = failure();
        assertThat(refusal, containsString("is unfinished"));
        Remedy.remove(cluster, refusal);
      }
    }

    assertEquals(range(0, 20), sorted(idsIn(tables())));
  }

  @Test
  public void flinkCrashesLeaveEachRowOnce() throws Exception {
    needsEmulator();
    pipeline = Pipeline.create(Mode.FLINK_STREAMING.restartingFlinkOptions());
    // Without retries, each fault is a crash too.
    items(tap.numbers(pipeline, 3000))
        .apply(sequence().withMaxBytesPerChunk(5000).withMaxRetryDuration(Duration.ZERO));
    Future<?> job = start();
    long allowed = 0;
    for (YtFault fault :
        List.of(
            YtFault.loseReply().on("write_table"),
            YtFault.dropRequest().on(COMMIT),
            YtFault.loseReply().on(COMMIT))) {
      YtFault.Handle handle = emulator().inject(fault.times(1));
      allowed += 500;
      tap.allow(allowed);
      handle.awaitHits(1, PATIENCE);
    }
    try (YtFault.Handle unanswered =
        emulator().inject(YtFault.hangAfterApplying().on(COMMIT).times(1))) {
      tap.allow(2000);
      unanswered.awaitHits(1, PATIENCE);
      tap.crash();
      awaitRows(2000);
    }
    tap.open();
    job.get();

    assertContinuous(range(0, 3000));
  }

  @Test
  public void nothingAppearsBeforeACheckpointAndAReplayOfTheEndWritesNothing() throws Exception {
    pipeline = Pipeline.create(Checkpoints.never(Mode.FLINK_STREAMING.restartingFlinkOptions()));
    Collector<YtWrittenTable> written =
        Collector.of(
            items(tap.numbers(pipeline, 1000))
                .apply(sequence().withMaxRetryDuration(Duration.ZERO))
                .getTables());
    YtFault.Handle lost = emulator().inject(YtFault.loseReply().on(COMMIT).times(1));
    Future<?> job = start();
    tap.allow(500);
    await("a period with rows is sealed", () -> requests("write_table") > 0);
    long looks = requests("get");
    await("the job has looked for proof again and again", () -> requests("get") > looks + 6);
    assertEquals(List.of(), tables());

    tap.open();
    job.get();

    assertEquals(1, lost.hits());
    assertContinuous(range(0, 1000));
    assertEquals(
        tables(), written.values().stream().map(YtWrittenTable::getTable).sorted().toList());
  }

  @Test
  public void mistakesAreRefusedAtLaunch() {
    createItems(TABLE, 0, 1);

    assertRefused(write().toDirectory(DIRECTORY), "withTimeToLive()");
    assertRefused(sequence().withTimeToLive(Duration.standardDays(1)), "at most 40000 periods");
    assertRefused(sequence().withWriteMode(WriteMode.APPEND), "drop withWriteMode()");
    assertRefused(sequence().withRunId("a"), "drop withRunId()");
    assertRefused(sequence().toDirectory(TABLE), "not a directory");
    assertRefused(write().to(TABLE), "only bounded input");
    FlinkPipelineOptions flink = Mode.FLINK_STREAMING.options().as(FlinkPipelineOptions.class);
    flink.setCheckpointingInterval(-1L);
    pipeline = Pipeline.create(flink);
    assertRefused(
        sequence().withTableAttributes("{schema=[{name=id;type=int64}]}"),
        "set --checkpointingInterval",
        "Field \"name\"");
    assertThrows(IllegalArgumentException.class, () -> write().withPeriod(Duration.millis(1500)));
  }

  private void assertRefused(YtStaticWrite<Row> write, String... parts) {
    assertRefusedAtLaunch(() -> items(numbers(1)).apply(write), parts);
  }

  /** Checks that no period is missing, that they have these ids, and that nothing else is left. */
  private void assertContinuous(List<Long> ids) {
    assertEquals(ids, sorted(idsIn(tables())));
    List<Instant> starts = cluster.list(DIRECTORY).stream().map(Instant::parse).toList();
    for (int i = 1; i < starts.size(); i++) {
      assertEquals(starts.get(i - 1).plus(PERIOD), starts.get(i));
    }
    assertEquals(List.of("sequence"), cluster.list(FOLDER));
  }
}

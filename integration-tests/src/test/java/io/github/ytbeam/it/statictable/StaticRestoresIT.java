package io.github.ytbeam.it.statictable;

import static io.github.ytbeam.it.harness.Conditions.PATIENCE;
import static io.github.ytbeam.it.harness.Conditions.await;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.junit.Assert.assertEquals;

import io.github.ytbeam.emulator.YtFault;
import io.github.ytbeam.it.harness.Checkpoints;
import io.github.ytbeam.it.harness.Mode;
import io.github.ytbeam.it.harness.Tap;
import io.github.ytbeam.statictable.YtStaticWrite;
import java.io.IOException;
import java.util.concurrent.Future;
import org.apache.beam.runners.flink.FlinkPipelineOptions;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.transforms.Filter;
import org.apache.beam.sdk.values.Row;
import org.joda.time.Duration;
import org.junit.Before;
import org.junit.Test;

/** Streams that Flink restores from checkpoints. */
public class StaticRestoresIT extends StaticTest {
  private static final long ROWS = 900;

  private final Tap tap = new Tap();

  public StaticRestoresIT() {
    super(Mode.FLINK_STREAMING);
  }

  @Before
  public void setUp() {
    createDirectory(DIRECTORY);
  }

  @Test
  public void aRebuiltJobGoesOnFromItsLatestCheckpointOnly() throws Exception {
    Checkpoints checkpoints = new Checkpoints(folder);
    build(checkpoints.options(), ROWS, sequence());
    Future<?> job = start();
    await("a table has appeared", () -> !tables().isEmpty());
    String old = checkpoints.awaitNext();
    tap.allow(300);
    awaitRows(300);
    int published = tables().size();
    await("another table has appeared", () -> tables().size() > published);
    tap.allow(600);
    checkpoints.awaitNext();
    tap.crash();
    assertThat(failureOf(job), containsString("Injected crash"));
    tap.open();

    restore(old, ROWS, sequence());
    assertThat(failure(), containsString("restored from an old savepoint"));

    // The second of these is a replay of the first one's end.
    for (int i = 0; i < 2; i++) {
      restore(checkpoints.latest(), ROWS, sequence().withTableAttributes("{optimize_for=scan}"));
      run();
      assertEquals(range(0, ROWS), sorted(idsIn(tables())));
    }

    restore(checkpoints.latest(), ROWS - 1, sequence());
    assertThat(failure(), containsString("its replay has other rows"));
    assertEquals(range(0, ROWS), sorted(idsIn(tables())));
  }

  @Test
  public void aWatchedDirectoryIsCopiedOnceThroughCrashes() throws Exception {
    String source = FOLDER + "/source";
    // Half of this table is more than one piece of a reply, so the stream breaks after some rows.
    createItems(source + "/a", 0, 80_000);
    FlinkPipelineOptions options = new Checkpoints(folder).options();
    options.setNumberOfExecutionRetries(3);
    options.setExecutionRetryDelay(100L);
    pipeline = Pipeline.create(options);
    // Without retries, each fault is a crash.
    pipeline
        .apply(
            read()
                .fromDirectory(source)
                .withPollPeriod(Duration.millis(100))
                .withMaxRetryDuration(Duration.ZERO))
        .apply(sequence().withMaxRetryDuration(Duration.ZERO));
    YtFault.Handle reading = emulator().inject(YtFault.breakStream().times(1));
    YtFault.Handle staging = emulator().inject(YtFault.loseReply().on("write_table").times(1));
    Future<?> job = start();
    reading.awaitHits(1, PATIENCE);
    staging.awaitHits(1, PATIENCE);
    YtFault.Handle commit = emulator().inject(YtFault.loseReply().on(COMMIT).times(1));
    createItems(source + "/b", 80_000, 81_000);
    commit.awaitHits(1, PATIENCE);
    awaitRows(81_000);
    int published = tables().size();
    await("another table has appeared", () -> tables().size() > published);
    emulator().inject(YtFault.refuse(1).on("list"));

    assertThat(failureOf(job), containsString("Injected fault"));
    assertEquals(range(0, 81_000), sorted(idsIn(tables())));
  }

  /** Builds a job that takes no checkpoint of its own before its input has ended. */
  private void restore(String checkpoint, long rows, YtStaticWrite<Row> write) throws IOException {
    build(Checkpoints.never(mode.flinkOptions(checkpoint)), rows, write);
  }

  private void build(FlinkPipelineOptions options, long rows, YtStaticWrite<Row> write) {
    pipeline = Pipeline.create(options);
    items(tap.numbers(pipeline, ROWS).apply("Lose", Filter.lessThan(rows))).apply("Write", write);
  }
}

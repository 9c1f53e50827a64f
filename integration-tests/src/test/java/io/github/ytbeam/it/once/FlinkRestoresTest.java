package io.github.ytbeam.it.once;

import static com.google.common.collect.MoreCollectors.onlyElement;
import static io.github.ytbeam.it.harness.Conditions.await;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.both;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.greaterThan;
import static org.hamcrest.Matchers.lessThan;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;

import io.github.ytbeam.YtTransport;
import io.github.ytbeam.emulator.YtFault;
import io.github.ytbeam.it.harness.Counters;
import io.github.ytbeam.it.harness.Mode;
import io.github.ytbeam.it.harness.SinkTest;
import io.github.ytbeam.it.harness.Tap;
import io.github.ytbeam.sorted.YtSortedTableIO;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.apache.beam.runners.flink.FlinkPipelineOptions;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.Filter;
import org.joda.time.Duration;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/** A job is built anew, and restored from the checkpoint that a failed one left behind. */
public class FlinkRestoresTest extends SinkTest {
  private static final int ROWS = 3000;

  @Rule public final TemporaryFolder folder = new TemporaryFolder();

  private final YtSortedTableIO.Write<Long> counters = Counters.write(connection);
  private final Tap tap = new Tap();
  private Path checkpoint;

  public FlinkRestoresTest() {
    super(Mode.FLINK_STREAMING);
  }

  /** At the checkpoint, most shards have no state yet. They then commit in the final flush. */
  @Before
  public void crashInTheFinalFlush() throws Exception {
    needsEmulator();
    cluster.createTable(Counters.PATH, Counters.SCHEMA, 4);
    Path checkpoints = folder.newFolder().toPath();
    FlinkPipelineOptions options =
        mode.flinkOptions(
            "execution.checkpointing.dir: " + checkpoints.toUri(),
            "execution.checkpointing.externalized-checkpoint-retention: RETAIN_ON_CANCELLATION");
    options.setCheckpointingInterval(2000L);
    build(options, 0, counters.withMaxRetryDuration(Duration.ZERO));

    Future<?> job = start();
    tap.allow(2);
    await("two rows are counted", () -> Counters.rowsCounted(cluster) == 2);
    emulator().inject(YtFault.refuseRow(Counters.PATH, row -> true, 105).skip(10));
    tap.open();
    assertThrows(ExecutionException.class, job::get);

    emulator().clearFaults();
    assertThat(Counters.rowsCounted(cluster), both(greaterThan(2L)).and(lessThan((long) ROWS)));
    try (Stream<Path> files = Files.walk(checkpoints)) {
      checkpoint =
          files.filter(file -> file.endsWith("_metadata")).collect(onlyElement()).getParent();
    }
  }

  @Test
  public void itFindsItsRunAndShardsAfterAReshardAndOnTheOtherTransport() throws IOException {
    cluster.reshardTable(Counters.PATH, 21);
    YtTransport other = Mode.TRANSPORT == YtTransport.HTTP ? YtTransport.RPC : YtTransport.HTTP;

    restore(0, counters.withMaxRowsPerBatch(17).withConnection(connection.withTransport(other)));
    run();

    Counters.assertExact(cluster, ROWS);
  }

  @Test
  public void itFailsIfTheLedgerIsGone() throws IOException {
    cluster.execute("remove", "{path=\"" + Counters.LEDGER + "\"}");
    long before = Counters.rowsCounted(cluster);

    restore(0, counters);

    assertThat(failure(), containsString("The ledger " + Counters.LEDGER + " has lost the record"));
    assertEquals(before, Counters.rowsCounted(cluster));
  }

  @Test
  public void itFailsIfTheReplayHasOtherRows() throws IOException {
    restore(/* lostNumbers= */ 100, counters);

    assertThat(failure(), containsString("has already written other rows"));
  }

  private void restore(long lostNumbers, YtSortedTableIO.Write<Long> write) throws IOException {
    FlinkPipelineOptions options =
        mode.flinkOptions("execution.state-recovery.path: " + checkpoint.toUri());
    options.setParallelism(3);
    build(options, lostNumbers, write);
    // A job is often restored because it has changed.
    pipeline.apply("Added", Create.of(1, 2));
  }

  private void build(
      FlinkPipelineOptions options, long lostNumbers, YtSortedTableIO.Write<Long> write) {
    pipeline = Pipeline.create(options);
    tap.numbers(pipeline, ROWS)
        .apply("Lose", Filter.lessThan(ROWS - lostNumbers))
        .apply("Write", write);
  }
}

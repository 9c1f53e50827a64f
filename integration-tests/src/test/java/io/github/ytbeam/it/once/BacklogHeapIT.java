package io.github.ytbeam.it.once;

import static org.junit.Assert.assertEquals;

import com.google.common.base.Strings;
import io.github.ytbeam.DeliveryGuarantee;
import io.github.ytbeam.YtConnection;
import io.github.ytbeam.emulator.YtEmulator;
import io.github.ytbeam.emulator.YtRowTally;
import io.github.ytbeam.it.harness.Mode;
import io.github.ytbeam.it.harness.NumberStream;
import io.github.ytbeam.it.harness.Subprocess;
import io.github.ytbeam.protocol.key.FarmHash;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.sorted.YtSortedTableIO;
import io.github.ytbeam.sorted.model.YtMutation;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.beam.runners.flink.FlinkPipelineOptions;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.io.Read;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/** An exactly-once stream reads more between two checkpoints than its heap can hold. */
public class BacklogHeapIT {
  private static final int ROWS = 25_000;
  private static final int ROW_BYTES = 10_000;
  private static final String HEAP = "200m";
  private static final String TABLE = "//tmp/t";

  @Rule public final TemporaryFolder folder = new TemporaryFolder();

  /** Takes the emulator's address and a folder for checkpoints. The stream never ends. */
  public static void main(String[] arguments) throws IOException {
    FlinkPipelineOptions options =
        Mode.FLINK_STREAMING.flinkOptions("execution.checkpointing.dir: " + arguments[1]);
    // Flink draws the first checkpoint's delay from between the pause and the interval.
    options.setCheckpointingInterval(10_000L);
    options.setMinPauseBetweenCheckpoints(10_000L);
    Pipeline pipeline = Pipeline.create(options);
    pipeline
        .apply(Read.from(NumberStream.upTo(ROWS + 2).gatedBy(id -> id < ROWS)))
        .apply(
            YtSortedTableIO.<Long>write()
                .withConnection(YtConnection.to(arguments[0]))
                .to(TABLE)
                .withDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE)
                .withMaxRowsPerBatch(100)
                .withMaxBatchesPerTransaction(4)
                .withMutationFn(id -> YtMutation.update(Map.of("id", id, "text", textOf(id)))));
    pipeline.run();
  }

  @Test
  public void theRowsThatAwaitTheCheckpointWaitOnDisk() throws Exception {
    try (YtEmulator emulator = YtEmulator.start()) {
      emulator.createTable(
          TABLE, "[{name=id;type=int64;sort_order=ascending};{name=text;type=utf8}]");
      YtRowTally written = emulator.discardRows(TABLE);
      try (Subprocess job =
          new Subprocess(
              HEAP,
              BacklogHeapIT.class.getName(),
              emulator.address(),
              folder.getRoot().toURI().toString())) {
        job.await("all rows are written", () -> written.rows() >= ROWS);
      }

      assertEquals(ROWS, written.rows());
      assertEquals(
          LongStream.range(0, ROWS)
              .map(id -> FarmHash.of(List.of(Yson.of(id), Yson.of(textOf(id)))))
              .sum(),
          written.checksum());
    }
  }

  private static String textOf(long id) {
    return Strings.padEnd(Long.toString(id), ROW_BYTES, '.');
  }
}

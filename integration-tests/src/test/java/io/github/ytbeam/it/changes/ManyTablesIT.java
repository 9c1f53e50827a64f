package io.github.ytbeam.it.changes;

import static org.junit.Assert.assertEquals;

import com.google.common.collect.Lists;
import io.github.ytbeam.YtConnection;
import io.github.ytbeam.changes.YtChangeRecord;
import io.github.ytbeam.changes.YtChangesIO;
import io.github.ytbeam.emulator.YtEmulator;
import io.github.ytbeam.it.harness.Matrix;
import io.github.ytbeam.it.harness.Mode;
import io.github.ytbeam.it.harness.Subprocess;
import java.io.IOException;
import java.util.stream.LongStream;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.values.TypeDescriptor;
import org.joda.time.Duration;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/** Events for 1,000 tables, from a Flink stream in a JVM of its own with a heap of 512 MB. */
public class ManyTablesIT {
  private static final int TABLES = 1000;
  private static final int KEYS = 5;
  private static final int EVENTS = Matrix.pick(10_000, 100_000);

  @Rule public final TemporaryFolder folder = new TemporaryFolder();

  /** The job. */
  public static void main(String[] arguments) throws IOException {
    // Flink keeps only 5 MB of a task's state in a checkpoint that is in memory.
    Pipeline pipeline =
        Pipeline.create(
            Mode.FLINK_STREAMING.flinkOptions("execution.checkpointing.dir: " + arguments[2]));
    Mode.FLINK_STREAMING
        .numbers(pipeline, Long.parseLong(arguments[1]))
        .apply(
            MapElements.into(TypeDescriptor.of(YtChangeRecord.class))
                .via(
                    (Long n) ->
                        Events.of(
                                "t" + n % TABLES,
                                Events.field("n", "int64"),
                                Events.field("text", "string"))
                            .write(
                                n,
                                "u",
                                n / TABLES % KEYS,
                                ",'n':" + n + ",'text':'" + "x".repeat(2000) + "'")))
        .apply(
            YtChangesIO.fromDebezium()
                .withConnection(YtConnection.to(arguments[0]))
                .to("//home/replica")
                .withBackoffDuration(Duration.millis(10)));
    pipeline.run().waitUntilFinish();
  }

  @Test
  public void everyKeyEndsWithItsLastEvent() throws Exception {
    try (YtEmulator emulator = YtEmulator.start();
        Subprocess job =
            new Subprocess(
                "512m",
                ManyTablesIT.class.getName(),
                emulator.address(),
                String.valueOf(EVENTS),
                folder.getRoot().toURI().toString())) {
      job.awaitSuccess(java.time.Duration.ofMinutes(8));

      for (long table = 0; table < TABLES; table++) {
        long first = EVENTS - KEYS * TABLES + table;
        assertEquals(
            LongStream.range(0, KEYS).map(key -> first + key * TABLES).boxed().toList(),
            Lists.transform(
                emulator.readTable("//home/replica/public/t" + table), row -> row.get("n")));
      }
    }
  }
}

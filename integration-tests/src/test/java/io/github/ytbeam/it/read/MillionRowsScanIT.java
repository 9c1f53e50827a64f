package io.github.ytbeam.it.read;

import static io.github.ytbeam.it.harness.Conditions.PATIENCE;
import static io.github.ytbeam.it.harness.Conditions.await;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.both;
import static org.hamcrest.Matchers.greaterThan;
import static org.hamcrest.Matchers.lessThan;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;

import com.google.common.collect.Lists;
import io.github.ytbeam.Clusters;
import io.github.ytbeam.YtConnection;
import io.github.ytbeam.YtTransport;
import io.github.ytbeam.client.Atomicity;
import io.github.ytbeam.client.Modification;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.connection.RefCountedCache.Lease;
import io.github.ytbeam.emulator.YtEmulator;
import io.github.ytbeam.emulator.YtFault;
import io.github.ytbeam.it.harness.Matrix;
import io.github.ytbeam.it.harness.Mode;
import io.github.ytbeam.it.harness.Orders;
import io.github.ytbeam.it.harness.Subprocess;
import io.github.ytbeam.it.harness.TestCluster;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.sorted.YtSortedTableIO;
import java.io.File;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.values.Row;
import org.joda.time.Duration;
import org.junit.After;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;
import org.junit.runners.Parameterized.Parameter;
import org.junit.runners.Parameterized.Parameters;

/** A million rows from 16 tablets, on Flink in a JVM of its own with a heap of 512 MB. */
@RunWith(Parameterized.class)
public class MillionRowsScanIT {
  private static final int ROWS = 1_000_000;

  @Rule public final TemporaryFolder folder = new TemporaryFolder();
  private final YtEmulator emulator = YtEmulator.start();

  @Parameter(0)
  public Mode mode;

  @Parameter(1)
  public YtTransport transport;

  @Parameters(name = "{0} {1}")
  public static Object[][] cases() {
    Object[] batch = {Mode.FLINK_BATCH, YtTransport.RPC};
    Object[] streaming = {Mode.FLINK_STREAMING, YtTransport.HTTP};
    return Matrix.pick(new Object[][] {batch}, new Object[][] {batch, streaming});
  }

  /** The job, which writes each row as a line of text. */
  public static void main(String[] arguments) {
    Pipeline pipeline = Pipeline.create(Mode.valueOf(arguments[0]).options());
    pipeline
        .apply(
            YtSortedTableIO.read()
                .withConnection(
                    YtConnection.to(arguments[1]).withTransport(YtTransport.valueOf(arguments[2])))
                .from(Orders.PATH)
                .withSchema(Orders.SCHEMA)
                .withBackoffDuration(Duration.millis(10)))
        .apply(ParDo.of(new AppendFn(arguments[3])));
    pipeline.run().waitUntilFinish();
  }

  @After
  public void stopEmulator() {
    emulator.close();
  }

  @Test
  public void givesExactlyTheSnapshotDuringWritesAReshardAndFaults() throws Exception {
    emulator.createTable(Orders.PATH, Orders.TABLE_SCHEMA, 16);
    Orders.insert(TestCluster.of(emulator), Orders.PATH, LongStream.range(0, ROWS));
    List<YtFault> kinds =
        List.of(
            YtFault.refuse(1701),
            YtFault.refuse(108),
            YtFault.dropRequest(),
            YtFault.loseReply(),
            YtFault.failInTrailers(105));
    List<YtFault.Handle> faults =
        kinds.stream()
            .map(
                kind ->
                    emulator.inject(
                        kind.on("select_rows")
                            .skip(1)
                            .withProbability(0.07, 1000L * kinds.indexOf(kind))))
            .toList();

    long selectsAtReshard;
    try (Subprocess job =
            new Subprocess(
                "512m",
                getClass().getName(),
                mode.name(),
                emulator.address(),
                transport.name(),
                folder.getRoot().toString());
        Lease<YtClient> writer =
            new Clusters(YtConnection.to(emulator.address()).withTransport(YtTransport.HTTP))
                .resolve(null)
                .client()) {
      await("the scan is under way", () -> selects() > 5);
      Random random = new Random(1);
      selectsAtReshard = 0;
      for (long seen = selects(); job.isRunning(); seen = selects()) {
        change(writer.get(), random);
        if (selectsAtReshard == 0 && seen > 30) {
          emulator.reshardTable(Orders.PATH, 11);
          selectsAtReshard = selects();
        }
        long before = seen;
        await("the scan moves on", () -> selects() > before || !job.isRunning());
      }
      job.awaitSuccess(PATIENCE);
    }

    BitSet seen = new BitSet();
    for (File file : folder.getRoot().listFiles()) {
      for (String line : Files.readAllLines(file.toPath())) {
        int id = Integer.parseInt(line.substring(1, line.indexOf(',')));
        assertEquals(Orders.row(id).getValues().toString(), line);
        assertFalse(line + " came twice", seen.get(id));
        seen.set(id);
      }
    }
    assertEquals(ROWS, seen.nextClearBit(0));
    assertEquals(ROWS, seen.cardinality());
    assertThat(selectsAtReshard, both(greaterThan(0L)).and(lessThan(selects() - 20)));
    faults.forEach(fault -> assertThat(fault.hits(), greaterThan(0)));
  }

  /** Overwrites and deletes old rows, and adds new ones. */
  private static void change(YtClient client, Random random) throws Exception {
    List<Yson> keys =
        random.ints(1000, 0, 2 * ROWS).mapToObj(id -> Yson.of(Map.of("id", Yson.of(id)))).toList();
    client.commit(
        List.of(
            new Modification(Orders.PATH, Modification.Kind.DELETE, keys.subList(0, 500)),
            new Modification(
                Orders.PATH,
                Modification.Kind.OVERWRITE,
                Lists.transform(
                    keys.subList(500, 1000), key -> key.with("customer", Yson.of("new"))))),
        Atomicity.FULL);
  }

  private long selects() {
    return emulator.requests().stream()
        .filter(sent -> sent.command().equals("select_rows"))
        .count();
  }

  static final class AppendFn extends DoFn<Row, Void> {
    private final String folder;
    private transient Writer file;

    AppendFn(String folder) {
      this.folder = folder;
    }

    @Setup
    public void setup() throws IOException {
      file = Files.newBufferedWriter(Files.createTempFile(Path.of(folder), "rows", ""));
    }

    @ProcessElement
    public void processElement(@Element Row row) throws IOException {
      file.write(row.getValues() + "\n");
    }

    @FinishBundle
    public void finishBundle() throws IOException {
      file.flush();
    }
  }
}

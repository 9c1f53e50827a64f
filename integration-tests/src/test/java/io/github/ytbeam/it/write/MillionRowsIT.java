package io.github.ytbeam.it.write;

import static io.github.ytbeam.it.harness.Conditions.await;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.closeTo;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.lessThan;
import static org.hamcrest.Matchers.lessThanOrEqualTo;

import io.github.ytbeam.YtConnection;
import io.github.ytbeam.emulator.YtEmulator;
import io.github.ytbeam.emulator.YtFault;
import io.github.ytbeam.emulator.YtTransactionRecord;
import io.github.ytbeam.it.harness.Matrix;
import io.github.ytbeam.it.harness.Mode;
import io.github.ytbeam.it.harness.Orders;
import io.github.ytbeam.it.harness.Subprocess;
import io.github.ytbeam.it.harness.TestCluster;
import io.github.ytbeam.sorted.YtSortedTableIO;
import java.io.IOException;
import java.util.List;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.values.Row;
import org.joda.time.Duration;
import org.junit.After;
import org.junit.Before;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;
import org.junit.runners.Parameterized.Parameter;
import org.junit.runners.Parameterized.Parameters;

/** A million rows into 16 tablets, from Flink in a JVM of its own with a heap of 1 GB. */
@RunWith(Parameterized.class)
public class MillionRowsIT {
  private static final int ROWS = 1_000_000;
  private static final java.time.Duration LIMIT = java.time.Duration.ofMinutes(8);

  private final YtEmulator emulator = YtEmulator.start();

  @Parameter public Mode mode;

  @Parameters(name = "{0}")
  public static Mode[] modes() {
    return Matrix.pick(
        new Mode[] {Mode.FLINK_STREAMING}, new Mode[] {Mode.FLINK_BATCH, Mode.FLINK_STREAMING});
  }

  /** The job. */
  public static void main(String[] arguments) {
    Mode mode = Mode.valueOf(arguments[0]);
    Pipeline pipeline = Pipeline.create(mode.options());
    YtSortedTableIO.Write<Row> write =
        YtSortedTableIO.<Row>write()
            .withConnection(
                YtConnection.to(arguments[1]).withRequestTimeout(Duration.standardSeconds(5)))
            .to(Orders.PATH)
            .withBackoffDuration(Duration.millis(10));
    // Only small transactions are many enough for faults to hit in their proportions.
    Orders.of(mode.numbers(pipeline, ROWS))
        .apply(
            Boolean.parseBoolean(arguments[2])
                ? write.withMaxRowsPerBatch(100).withMaxBatchesPerTransaction(10)
                : write);
    pipeline.run().waitUntilFinish();
  }

  @Before
  public void createTable() {
    emulator.createTable(Orders.PATH, Orders.TABLE_SCHEMA, 16);
  }

  @After
  public void stopEmulator() {
    emulator.close();
  }

  @Test
  public void everyTransactionTouchesOneTabletWithinTheLimits() throws Exception {
    Matrix.onlyInFull();
    try (Subprocess job = startJob(/* smallTransactions= */ false)) {
      job.awaitSuccess(LIMIT);
    }

    Orders.assertStored(TestCluster.of(emulator), ROWS);
    for (YtTransactionRecord transaction : emulator.transactions()) {
      assertThat(transaction.tablets(Orders.PATH), hasSize(1));
      assertThat(transaction.rows(), lessThanOrEqualTo(20_000));
      assertThat(transaction.bytes(), lessThanOrEqualTo(5L << 20));
    }
  }

  @Test
  public void thirtyPercentOfWritesFailAndTheTableIsResharded() throws Exception {
    // Each fault sees only what those before it let pass: 1 - 0.942^6 is 30%.
    List<YtFault> kinds =
        List.of(
            YtFault.refuse(1700),
            YtFault.refuse(1701),
            YtFault.refuse(1703),
            YtFault.refuse(108),
            YtFault.dropRequest(),
            YtFault.loseReply());
    List<YtFault.Handle> faults =
        kinds.stream()
            .map(kind -> emulator.inject(kind.withProbability(0.058, 1000L * kinds.indexOf(kind))))
            .toList();
    emulator.inject(YtFault.hangAfterApplying().skip(500).times(2));

    try (Subprocess job = startJob(/* smallTransactions= */ true)) {
      await("the job is under way", () -> emulator.transactions().size() > 200);
      emulator.reshardTable(Orders.PATH, 11);
      int rowsBefore = emulator.transactions().stream().mapToInt(YtTransactionRecord::rows).sum();
      assertThat(rowsBefore, lessThan(ROWS / 2));
      job.awaitSuccess(LIMIT);
    }

    Orders.assertStored(TestCluster.of(emulator), ROWS);
    double writes =
        emulator.requests().stream().filter(r -> r.command().equals("insert_rows")).count();
    assertThat(faults.stream().mapToInt(YtFault.Handle::hits).sum() / writes, closeTo(0.3, 0.04));
  }

  private Subprocess startJob(boolean smallTransactions) throws IOException {
    return new Subprocess(
        "1g",
        MillionRowsIT.class.getName(),
        mode.name(),
        emulator.address(),
        String.valueOf(smallTransactions));
  }
}

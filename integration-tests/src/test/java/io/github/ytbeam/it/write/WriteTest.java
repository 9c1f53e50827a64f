package io.github.ytbeam.it.write;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.greaterThan;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.lessThan;
import static org.hamcrest.Matchers.lessThanOrEqualTo;
import static org.junit.Assert.assertEquals;

import io.github.ytbeam.emulator.YtFault;
import io.github.ytbeam.emulator.YtTransactionRecord;
import io.github.ytbeam.it.harness.Mode;
import io.github.ytbeam.it.harness.Orders;
import io.github.ytbeam.it.harness.SinkTest;
import io.github.ytbeam.sorted.YtSortedTableIO;
import io.github.ytbeam.sorted.model.YtCommit;
import io.github.ytbeam.sorted.model.YtMutation;
import io.github.ytbeam.sorted.model.YtWriteMode;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.metrics.DistributionResult;
import org.apache.beam.sdk.values.Row;
import org.junit.Before;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;
import org.junit.runners.Parameterized.Parameters;

/** Writes to a healthy cluster, on every runner. */
@RunWith(Parameterized.class)
public class WriteTest extends SinkTest {
  @Parameters(name = "{0}")
  public static Mode[] modes() {
    return Mode.usually(Mode.DIRECT_BATCH, Mode.FLINK_STREAMING);
  }

  public WriteTest(Mode mode) {
    super(mode);
  }

  @Before
  public void createTable() {
    cluster.createTable(Orders.PATH, Orders.TABLE_SCHEMA, 8);
  }

  @Test
  public void eachTransactionHoldsOneTabletWithinTheLimits() {
    Outputs outputs =
        collect(Orders.of(numbers(2000)), this.<Row>writeTo(Orders.PATH).withMaxRowsPerBatch(50));

    PipelineResult result = run();

    Orders.assertStored(cluster, 2000);
    assertEquals(2000, outputs.total(YtCommit::getWritten));
    assertThat(outputs.reasons(), empty());
    assertEquals(2000, counter(result, "rows_written"));
    assertThat(counter(result, "bytes_written"), greaterThan(2000L * "customer 1".length()));
    cluster.ifEmulated(
        emulator -> {
          List<YtTransactionRecord> transactions = emulator.transactions();
          for (YtTransactionRecord transaction : transactions) {
            assertThat(transaction.tablets(Orders.PATH), hasSize(1));
            assertThat(transaction.rows(), lessThanOrEqualTo(50));
          }
          assertThat("Rows travel in batches", transactions.size(), lessThan(400));
          assertEquals(transactions.size(), counter(result, "batches_written"));
          assertThat(
              metric(
                  result.metrics().allMetrics().getDistributions(),
                  "commit_latency_ms",
                  DistributionResult::getCount),
              contains((long) transactions.size()));
        });
  }

  @Test
  public void deleteModeRemovesRowsByKey() {
    Orders.of(numbers(100)).apply(writeTo(Orders.PATH));
    run();

    Orders.of(numbers(40)).apply(this.<Row>writeTo(Orders.PATH).withWriteMode(YtWriteMode.DELETE));
    run();

    Orders.assertStored(cluster, 100, id -> id >= 40);
  }

  @Test
  public void mutationsMixWritesAndDeletes() {
    for (int id = 0; id < 90; id++) {
      cluster.insertRows(Orders.PATH, "{id=" + id + ";customer=old;total=-1.}");
    }
    numbers(90).apply(this.<Long>writeTo(Orders.PATH).withMutationFn(WriteTest::oneOfEachKind));

    PipelineResult result = run();

    List<Map<String, Object>> rows = cluster.readTable(Orders.PATH);
    assertThat(rows, hasSize(60));
    for (Map<String, Object> row : rows) {
      long id = (Long) row.get("id");
      assertEquals("new", row.get("customer"));
      assertEquals(id % 3 == 0 ? (Object) (-1.0) : null, row.get("total"));
    }
    cluster.ifEmulated(
        emulator ->
            assertEquals(counter(result, "batches_written"), emulator.transactions().size() - 90));
  }

  @Test
  public void anOversizedValueIsOneBadRow() {
    Outputs outputs = collect(numbers(1000), writeWithOneOversizedValue());

    PipelineResult result = run();

    Orders.assertStored(cluster, 1000, id -> id != 500);
    assertThat(
        outputs.reasons(),
        contains(
            allOf(
                containsString(Orders.PATH),
                containsString("\"customer\""),
                containsString("16 MiB"))));
    assertEquals(999, outputs.total(YtCommit::getWritten));
    assertEquals(1, outputs.total(YtCommit::getRejected));
    assertEquals(1, counter(result, "rows_rejected"));
  }

  @Test
  public void withoutAHandlerABadRowFailsTheJob() {
    numbers(1000).apply(writeWithOneOversizedValue());

    assertThat(failure(), containsString(Orders.PATH + ": column \"customer\""));
  }

  @Test
  public void aRowThatOnlyTheServerRefusesIsFoundBySplitting() {
    emulator().inject(YtFault.refuseRow(Orders.PATH, row -> row.get("id").equals(77L), 307));
    Outputs outputs = collect(Orders.of(numbers(500)), writeTo(Orders.PATH));

    run();

    Orders.assertStored(cluster, 500, id -> id != 77);
    assertThat(outputs.reasons(), contains(containsString(Orders.PATH)));
    assertThat(
        outputs.badRows().values().get(0).getRecord().getHumanReadableJsonRecord(),
        containsString("customer 77"));
    assertEquals(499, outputs.total(YtCommit::getWritten));
    assertEquals(1, outputs.total(YtCommit::getRejected));
  }

  @Test
  public void anEmptyInputCommitsNothing() {
    Outputs outputs = collect(Orders.of(numbers(0)), writeTo(Orders.PATH));

    run();

    cluster.ifEmulated(emulator -> assertThat(emulator.transactions(), empty()));
    assertThat(outputs.commits().values(), empty());
  }

  private YtSortedTableIO.Write<Long> writeWithOneOversizedValue() {
    return this.<Long>writeTo(Orders.PATH)
        .withMutationFn(
            id ->
                id == 500
                    ? YtMutation.update(Map.of("id", id, "customer", "x".repeat(17 << 20)))
                    : YtMutation.update(Orders.row(id)));
  }

  private static YtMutation oneOfEachKind(long id) {
    Map<String, Object> fields = Map.of("id", id, "customer", "new");
    return switch ((int) (id % 3)) {
      case 0 -> YtMutation.update(fields);
      case 1 -> YtMutation.overwrite(fields);
      default -> YtMutation.delete(fields);
    };
  }
}

package io.github.ytbeam.it.tables;

import static io.github.ytbeam.it.harness.Conditions.PATIENCE;
import static io.github.ytbeam.it.harness.Conditions.await;
import static io.github.ytbeam.it.harness.TestCluster.rooted;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.everyItem;
import static org.hamcrest.Matchers.hasSize;
import static org.junit.Assert.assertThrows;

import com.google.common.base.Throwables;
import io.github.ytbeam.DeliveryGuarantee;
import io.github.ytbeam.emulator.YtFault;
import io.github.ytbeam.it.harness.Mode;
import io.github.ytbeam.it.harness.SinkTest;
import io.github.ytbeam.it.harness.Tap;
import io.github.ytbeam.sorted.YtSortedTableIO;
import io.github.ytbeam.sorted.model.YtMutation;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.beam.runners.flink.FlinkPipelineOptions;
import org.joda.time.Duration;
import org.junit.Before;
import org.junit.Test;

/** A table is removed and created again while a stream writes to it. */
public class ReplacedTablesTest extends SinkTest {
  private static final String ID = "{name=id;type=int64;sort_order=ascending}";
  private static final String PART = "{name=part;type=int64;sort_order=ascending}";
  private static final String ROWS = "{name=rows;type=int64}";
  private static final String TABLE = rooted("//tmp/t");

  private final Tap tap = new Tap();
  private final YtSortedTableIO.Write<Long> write =
      this.<Long>writeTo(TABLE)
          .withMaxBufferingDuration(Duration.millis(100))
          .withMutationFn(n -> YtMutation.update(Map.of("id", n % 2, "part", n, "rows", 1)));

  public ReplacedTablesTest() {
    super(Mode.FLINK_STREAMING);
  }

  @Before
  public void createTable() {
    cluster.createTable(TABLE, "[" + ID + ";" + PART + ";" + ROWS + "]");
  }

  /** Under the new key they would all fit, and replace each other. */
  @Test
  public void rowsFromBeforeAndAfterAChangeOfKeyAreBadRows() throws Exception {
    needsEmulator();
    Outputs outputs = collect(tap.numbers(pipeline, 30), write);
    Future<?> job = start();

    replaceWithRowsOnTheirWay("[" + ID + ";{name=part;type=int64};" + ROWS + "]");
    await("those are refused", () -> outputs.reasons().size() == 10);
    tap.open();
    job.get();

    assertThat(cluster.readTable(TABLE), empty());
    assertThat(outputs.reasons(), hasSize(20));
    assertThat(
        outputs.reasons(),
        everyItem(
            containsString(
                "had the key [id, part], and has been replaced by one with the key [id]")));
  }

  /** No launcher has seen this table's key, and a bad row restarts the task that knew it. */
  @Test
  public void aRestartDoesNotAdoptTheNewKey() {
    pipeline.getOptions().as(FlinkPipelineOptions.class).setNumberOfExecutionRetries(2);
    pipeline.getOptions().as(FlinkPipelineOptions.class).setExecutionRetryDelay(100L);
    tap.numbers(pipeline, 30)
        .apply(write.to(n -> TABLE).withTabletRefreshPeriod(Duration.millis(1)));
    Future<?> job = start();
    tap.allow(10);
    await("the first rows are written", () -> cluster.readTable(TABLE).size() == 10);
    remove(TABLE);
    cluster.createTable(TABLE, "[" + ID + ";{name=part;type=int64};" + ROWS + "]");
    tap.open();

    assertThat(
        Throwables.getStackTraceAsString(assertThrows(ExecutionException.class, job::get)),
        containsString("had the key [id, part]"));
    assertThat(cluster.readTable(TABLE), empty());
  }

  @Test
  public void aSumColumnThatIsAddedStopsNoWriteThatLeavesItAlone() throws Exception {
    tap.numbers(pipeline, 30)
        .apply(
            write
                .withDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE)
                .withTabletRefreshPeriod(Duration.millis(1)));
    Future<?> job = start();
    tap.allow(10);
    await("the first rows are written", () -> cluster.readTable(TABLE).size() == 10);
    cluster.alterTable(
        TABLE, "[" + ID + ";" + PART + ";" + ROWS + ";{name=hits;type=int64;aggregate=sum}]");
    tap.open();
    job.get();

    assertThat(cluster.readTable(TABLE), hasSize(30));
  }

  @Test
  public void anyReplacementFailsAnExactlyOnceJob() {
    needsEmulator();
    assertReplacementFails(write);
  }

  @Test
  public void soItDoesWithATablePerElement() {
    needsEmulator();
    assertReplacementFails(write.to(n -> TABLE).withLedgerTable(rooted("//tmp/ledger")));
  }

  private void assertReplacementFails(YtSortedTableIO.Write<Long> sink) {
    collect(tap.numbers(pipeline, 30), sink.withDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE));
    Future<?> job = start();

    replaceWithRowsOnTheirWay("[" + ID + ";" + PART + ";" + ROWS + "]");

    assertThat(
        Throwables.getStackTraceAsString(assertThrows(ExecutionException.class, job::get)),
        containsString("wrote to an earlier table at " + TABLE));
    assertThat(cluster.readTable(TABLE), empty());
  }

  private void replaceWithRowsOnTheirWay(String schema) {
    tap.allow(10);
    await("the first rows are written", () -> cluster.readTable(TABLE).size() == 10);
    try (YtFault.Handle outage = emulator().inject(YtFault.refuseRow(TABLE, row -> true, 105))) {
      tap.allow(20);
      outage.awaitHits(3, PATIENCE);
      remove(TABLE);
      cluster.createTable(TABLE, schema);
    }
  }
}

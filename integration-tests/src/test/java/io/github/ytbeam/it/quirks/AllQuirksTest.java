package io.github.ytbeam.it.quirks;

import static java.util.stream.Collectors.toMap;
import static org.junit.Assert.assertEquals;

import com.google.common.collect.Maps;
import io.github.ytbeam.DeliveryGuarantee;
import io.github.ytbeam.YtConnection;
import io.github.ytbeam.emulator.YtQuirk;
import io.github.ytbeam.it.harness.Collector;
import io.github.ytbeam.it.harness.Mode;
import io.github.ytbeam.queue.YtQueueIO;
import io.github.ytbeam.sorted.YtSortedTableIO;
import io.github.ytbeam.sorted.model.YtMutation;
import io.github.ytbeam.sorted.model.YtTableSpec;
import io.github.ytbeam.statictable.YtStaticTableIO;
import java.util.Map;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.joda.time.Duration;
import org.junit.Test;

/** Each connector's main scenario, on an emulator that is as awkward as a real cluster. */
public class AllQuirksTest extends QuirkTest {
  private static final int ROWS = 300;
  private static final String SUMS = "[" + ID + ";{name=n;type=int64;aggregate=sum}]";

  private final YtConnection outside =
      connection.withHttpNetwork("external").withRpcNetwork("external").withHttpCompression();

  public AllQuirksTest() {
    super(YtQuirk.values());
    emulator().grant("//tmp", "mount");
  }

  @Test
  public void aSortedTableIsCreatedWrittenScannedLookedUpAndCycled() {
    emulator().set("//tmp/@tablet_cell_bundle", "pipelines");
    input(ROWS)
        .apply(
            this.<Row>writeTo(TABLE)
                .withConnection(outside)
                .withCreateIfNeeded(YtTableSpec.keyedBy("id").withHashTablets(4)));
    run();
    assertStored(TABLE, ROWS);

    assertEquals(
        rowsBelow(ROWS),
        read(YtSortedTableIO.read().withConnection(outside).from(TABLE).withSchema(FIELDS)));
    assertEquals(
        rowsBelow(ROWS),
        read(
            YtSortedTableIO.serviceLog()
                .withConnection(outside)
                .from(TABLE)
                .withSchema(FIELDS)
                .withCycleTime(Duration.millis(100))
                .asFinite()));
    Collector<KV<Row, Row>> found =
        Collector.of(
            input(ROWS)
                .apply(
                    YtSortedTableIO.<Row>lookup()
                        .withConnection(outside)
                        .from(TABLE)
                        .withSchema(FIELDS)));
    run();
    assertEquals(
        Maps.toMap(rowsBelow(ROWS), row -> row),
        found.values().stream().collect(toMap(KV::getKey, KV::getValue)));
  }

  @Test
  public void aQueueIsWrittenByAFlinkStreamAndSummedThroughItsConsumer() {
    cluster.createTable(TABLE, SUMS, 2);
    cluster.createQueue("//tmp/queue", "[{name=id;type=int64};{name=n;type=int64}]", 1);
    cluster.createConsumer("//tmp/consumer", "//tmp/queue");
    pipeline = Pipeline.create(Mode.FLINK_STREAMING.options());
    Mode.FLINK_STREAMING
        .numbers(pipeline, ROWS)
        .apply(MapElements.into(TypeDescriptors.rows()).via(QuirkTest::row))
        .setRowSchema(FIELDS)
        .apply(
            YtQueueIO.<Row>write()
                .withConnection(outside)
                .to("//tmp/queue")
                .withDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE));
    run();
    assertStored("//tmp/queue", ROWS);

    for (int launch = 0; launch < 2; launch++) {
      pipeline.apply(
          YtQueueIO.read()
              .withConnection(outside)
              .from("//tmp/queue")
              .withConsumer("//tmp/consumer")
              .asFinite()
              .advancingAfter(rows -> rows.apply(sum()).getCommits()));
      run();
    }

    assertStored(TABLE, ROWS);
    assertEquals(Map.of(0, (long) ROWS), cluster.consumerOffsets("//tmp/consumer", "//tmp/queue"));
  }

  @Test
  public void aRunIsRepeatedOnlyWhileItsLedgerRemembersIt() {
    cluster.createTable(TABLE, SUMS, 2);
    for (int launch = 0; launch < 2; launch++) {
      input(ROWS).apply(sum().withRunId("sums"));
      run();
      emulator().passTime(java.time.Duration.ofDays(4));
    }

    assertRefusedAtLaunch(
        () -> input(ROWS).apply(sum().withRunId("sums")), "its rows have expired");
    assertStored(TABLE, ROWS);
  }

  @Test
  public void aDeleteOutlastsAnOlderWriteByMonths() {
    cluster.createTable(TABLE, SCHEMA);
    YtSortedTableIO.Write<Row> versioned =
        this.<Row>writeTo(TABLE).withConnection(outside).withVersionColumn("n");
    input(3).apply(versioned.withMutationFn(row -> YtMutation.delete(Map.of("id", 2, "n", 2001))));
    run();
    emulator().passTime(java.time.Duration.ofDays(90));

    input(3).apply(versioned);
    run();

    assertStored(TABLE, 2);
  }

  @Test
  public void aStaticTableIsWrittenAndRead() {
    input(ROWS)
        .apply(
            YtStaticTableIO.<Row>write()
                .withConnection(outside)
                .to(TABLE)
                .withWriteMode(YtStaticTableIO.WriteMode.REPLACE));
    run();

    assertStored(TABLE, ROWS);
    assertEquals(
        rowsBelow(ROWS),
        read(YtStaticTableIO.read().withConnection(outside).from(TABLE).withSchema(FIELDS)));
  }

  private YtSortedTableIO.Write<Row> sum() {
    return this.<Row>writeTo(TABLE)
        .withConnection(outside)
        .withDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE)
        .withAggregateColumns("n");
  }
}

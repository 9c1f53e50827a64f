package io.github.ytbeam.it.quirks;

import static java.util.stream.Collectors.joining;
import static org.junit.Assert.assertEquals;

import com.google.common.collect.Iterables;
import io.github.ytbeam.DeliveryGuarantee;
import io.github.ytbeam.emulator.YtEmulator;
import io.github.ytbeam.emulator.YtQuirk;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.queue.YtQueueIO;
import io.github.ytbeam.sorted.YtSortedRead;
import io.github.ytbeam.sorted.YtSortedTableIO;
import io.github.ytbeam.sorted.model.YtTableSpec;
import java.math.BigInteger;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import org.apache.beam.sdk.values.Row;
import org.junit.Test;

/** What the server does differently for replicated and chaos tables. */
public class ReplicasTest extends QuirkTest {
  private static final String QUEUE = "//tmp/queue";
  private static final String REPLICA = "//tmp/replica";
  private static final String CONSUMER = "//tmp/consumer";

  public ReplicasTest() {
    super(YtQuirk.BUNDLES);
  }

  @Test
  public void aConsumerOfAReplicaResumesFromTheRowsOfItsReplicatedQueue() {
    try (YtEmulator main = replicatedQueue()) {
      main.insertRows(QUEUE, "{id=0;n=0};{id=1;n=1000}");
      cluster.execute(
          "advance_queue_consumer",
          "{consumer_path=\"%s\";queue_path=\"%s\";partition_index=0;new_offset=1}"
              .formatted(CONSUMER, REPLICA));

      assertEquals(List.of(row(1)), consume());
      main.insertRows(QUEUE, "{id=2;n=2000}");
      assertEquals(List.of(row(2)), consume());

      Map<String, Object> stored = Iterables.getOnlyElement(cluster.readTable(CONSUMER));
      assertEquals(
          List.of("main", QUEUE, BigInteger.valueOf(3)),
          List.of(stored.get("queue_cluster"), stored.get("queue_path"), stored.get("offset")));
      assertEquals(Set.of("cumulative_data_weight"), ((Map<?, ?>) stored.get("meta")).keySet());
    }
  }

  @Test
  public void anOffsetStoredUnderTheReplicasOwnPathCountsUntilTheNextAdvance() {
    try (YtEmulator main = replicatedQueue()) {
      main.insertRows(QUEUE, "{id=0;n=0};{id=1;n=1000}");
      cluster.insertRows(
          CONSUMER,
          "{queue_cluster=emulator;queue_path=\"%s\";partition_index=0u;offset=1u}"
              .formatted(REPLICA));

      assertEquals(List.of(row(1)), consume());
      assertEquals(List.of(), consume());
      assertEquals(Map.of(0, 2L), cluster.consumerOffsets(CONSUMER, REPLICA));
    }
  }

  @Test
  public void aScanOfAReplicatedTableKeepsEveryDigitOfADouble() {
    emulator()
        .createReplicatedTable(
            TABLE, "[{name=x;type=double;sort_order=ascending};{name=id;type=int64}]");
    emulator()
        .addReplica(
            TABLE,
            emulator(),
            "{cluster_name=emulator;replica_path=\"" + REPLICA + "\";mode=sync}");
    cluster.insertRows(
        TABLE,
        LongStream.range(0, 200)
            .mapToObj(id -> "{x=%s;id=%d}".formatted(id * 7e-8, id))
            .collect(joining(";")));
    YtSortedRead scan = YtSortedTableIO.read().withConnection(connection).from(TABLE);

    assertEquals(LongStream.range(0, 200).boxed().toList(), idsOf(scan));
    assertEquals(
        List.of(2L), idsOf(scan.withPredicate("x > 1e-7 and x < {most}", Map.of("most", 2e-7))));
    assertEquals(List.of(1L), idsOf(scan.withPredicate("x in (7e-8, 1e-8)", Map.of())));
  }

  @Test
  public void theLedgerOfAChaosTableGoesToTheBundleOfALocalReplica() {
    emulator().createChaosTable(TABLE, SCHEMA);
    emulator()
        .addReplica(
            TABLE,
            emulator(),
            "{cluster_name=emulator;replica_path=\"" + QUEUE + "\";content_type=queue;mode=sync}");
    emulator()
        .addReplica(
            TABLE,
            emulator(),
            "{cluster_name=emulator;replica_path=\"" + REPLICA + "\";mode=sync}");

    input(3).apply(this.<Row>writeTo(TABLE).withDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE));
    run();

    assertStored(TABLE, 3);
    assertEquals(Yson.of("pipelines"), get(TABLE + ".ledger/@tablet_cell_bundle"));
  }

  @Test
  public void aBundleWithoutCellsIsRefusedAtLaunch() {
    assertRefusedAtLaunch(
        () ->
            input(3).apply(this.<Row>writeTo(TABLE).withCreateIfNeeded(YtTableSpec.keyedBy("id"))),
        "The bundle \"default\" has no cells",
        "yt set '//tmp/@tablet_cell_bundle'");
    assertEquals(List.of(), cluster.list("//tmp"));
  }

  private YtEmulator replicatedQueue() {
    YtEmulator main = YtEmulator.builder().withClusterName("main").start();
    main.createReplicatedTable(
        QUEUE,
        "[{name=id;type=int64};{name=n;type=int64};{name=\"$cumulative_data_weight\";type=int64}]");
    main.addReplica(
        QUEUE, emulator(), "{cluster_name=emulator;replica_path=\"" + REPLICA + "\";mode=sync}");
    cluster.createConsumer(CONSUMER, REPLICA);
    return main;
  }

  private List<Row> consume() {
    return read(
        YtQueueIO.read()
            .withConnection(connection)
            .from(REPLICA)
            .withSchema(FIELDS)
            .withConsumer(CONSUMER)
            .asFinite()
            .advancingAfter(rows -> rows));
  }

  private List<Long> idsOf(YtSortedRead scan) {
    return read(scan).stream().map(row -> row.getInt64("id")).toList();
  }
}

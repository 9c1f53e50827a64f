package io.github.ytbeam.it.tables;

import static io.github.ytbeam.it.harness.Conditions.await;
import static io.github.ytbeam.it.harness.TestCluster.rooted;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.everyItem;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.not;
import static org.junit.Assert.assertEquals;

import io.github.ytbeam.DeliveryGuarantee;
import io.github.ytbeam.YtConnection;
import io.github.ytbeam.emulator.YtEmulator;
import io.github.ytbeam.emulator.YtFault;
import io.github.ytbeam.emulator.YtReplica;
import io.github.ytbeam.it.harness.Local;
import io.github.ytbeam.it.harness.Logs;
import io.github.ytbeam.it.harness.Mode;
import io.github.ytbeam.it.harness.NumberStream;
import io.github.ytbeam.it.harness.Orders;
import io.github.ytbeam.it.harness.SinkTest;
import io.github.ytbeam.it.harness.TestCluster;
import io.github.ytbeam.sorted.YtSortedTableIO;
import io.github.ytbeam.sorted.model.YtCommit;
import io.github.ytbeam.sorted.model.YtMutation;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.beam.sdk.io.Read;
import org.apache.beam.sdk.values.Row;
import org.joda.time.Duration;
import org.junit.After;
import org.junit.Test;

/** Replicated and chaos tables, across three clusters. */
public class ReplicatedTest extends SinkTest {
  private static final String DATA = rooted("//tmp/replicas/data");

  private final YtEmulator east = YtEmulator.start();
  private final YtEmulator west = YtEmulator.start();
  private final Local<AtomicLong> allowed = new Local<>(new AtomicLong());
  private final YtConnection clusters =
      YtConnection.to(west.address())
          .withCluster("meta", emulator().address())
          .withCluster("east", east.address())
          .withCluster("west", west.address());
  private final YtSortedTableIO.Write<Row> orders =
      this.<Row>writeTo("meta:" + Orders.PATH).withConnection(clusters);

  public ReplicatedTest() {
    super(Mode.DIRECT_BATCH);
  }

  @After
  public void stopReplicas() {
    east.close();
    west.close();
  }

  @Test
  public void aSyncReplicaIsRequiredUnlessTheUserSaysOtherwise() {
    emulator().createReplicatedTable(Orders.PATH, Orders.TABLE_SCHEMA);
    YtReplica async = addReplica(east, Orders.PATH, "");
    assertRefused(orders, "withRequireSyncReplica(false)");
    assertRefused(orders.withVersionColumn("customer"), "set its mode to sync");
    assertRefused(orders.to("east:" + Orders.PATH), "is a replica");

    Orders.of(numbers(100)).apply(orders.withRequireSyncReplica(false));
    run();

    async.catchUp();
    Orders.assertStored(TestCluster.of(east), 100);
  }

  @Test
  public void commentsAreCountedExactlyOnceOnASyncAndAnAsyncReplica() {
    emulator()
        .createReplicatedTable(
            Orders.PATH,
            """
        [{name=topic_id;type=string;sort_order=ascending};
         {name=parent_path;type=string;sort_order=ascending};
         {name=content;type=string};{name=views_count;type=int64;aggregate=sum}]
        """);
    addReplica(east, DATA, "mode=sync");
    YtReplica async = addReplica(west, DATA, "");
    emulator().inject(YtFault.loseReply().withProbability(0.3, 1));
    numbers(300)
        .apply(
            this.<Long>writeTo(Orders.PATH)
                .withDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE)
                .withAggregateColumns("views_count")
                .withMaxRowsPerBatch(10)
                .withMutationFn(
                    n ->
                        YtMutation.update(
                            Map.of(
                                "topic_id",
                                "t",
                                "parent_path",
                                "/" + n % 3,
                                "content",
                                "Hi",
                                "views_count",
                                1))));

    run();

    async.catchUp();
    List<Map<String, Object>> expected =
        Stream.of("/0", "/1", "/2")
            .map(
                path ->
                    Map.<String, Object>of(
                        "topic_id", "t", "parent_path", path, "content", "Hi", "views_count", 100L))
            .toList();
    assertEquals(expected, east.readTable(DATA));
    assertEquals(expected, west.readTable(DATA));
  }

  @Test
  public void versionsWorkOnAChaosTableWithASyncDataReplica() {
    createChaosTable();
    YtReplica data = addReplica(east, DATA, "");
    YtSortedTableIO.Write<Row> versioned = orders.withVersionColumn("customer");
    assertRefused(versioned, "enable a data replica and set its mode to sync");
    data.setSync(true);
    cluster.insertRows(Orders.PATH, "{id=1;customer=newer}");

    Outputs outputs = collect(Orders.of(numbers(3)), versioned);
    run();

    assertEquals(1, outputs.total(YtCommit::getStale));
    assertEquals(
        List.of("customer 0", "newer", "customer 2"),
        east.selectRows("customer from [" + DATA + "] order by id limit 9").stream()
            .map(row -> row.get("customer"))
            .toList());
  }

  @Test
  public void versionsAreRefusedThroughAChaosReplica() {
    createChaosTable();
    addReplica(west, DATA, "mode=sync");
    addReplica(east, DATA, "");

    assertRefused(
        orders.to("east:" + DATA).withVersionColumn("customer"), "write to its chaos table");
  }

  @Test
  public void aVersionedWriteWaitsWhileNoReplicaIsSynchronous() throws Exception {
    createChaosTable();
    YtReplica data = addReplica(east, DATA, "");
    Orders.of(numbers(3)).apply(orders.withVersionColumn("customer").withoutValidation());

    try (Logs logs = new Logs("io.github.ytbeam")) {
      Future<?> job = start();
      await("the sink waits", () -> !logs.containing("set its mode to sync").isEmpty());
      data.setSync(true);
      job.get();
    }

    Orders.assertStored(cluster, 3);
  }

  @Test
  public void chaosBatchesFollowTheFirstEnabledDataReplicaThroughChanges() throws Exception {
    createChaosTable();
    addReplica(west, rooted("//tmp/replicas/disabled"), "id=\"0-0-0-2\";enabled=%false");
    // As text, 10 comes before 9.
    YtReplica first = addReplica(east, DATA, "id=\"1-0-0-10\"");
    addReplica(west, DATA, "id=\"1-0-0-9\";mode=sync");
    east.reshardTable(DATA, 3);
    west.reshardTable(DATA, 7);
    Future<?> job = startStream(4);

    assertNextRowsAlignWith(east, first::catchUp);
    first.setSync(true);
    east.reshardTable(DATA, 5);
    assertNextRowsAlignWith(east, () -> {});

    // A refresh that fails keeps the last map.
    try (Logs logs = new Logs("io.github.ytbeam");
        YtFault.Handle down = east.inject(YtFault.refuse(105).on("get"))) {
      assertNextRowsAlignWith(east, () -> {});
      assertThat(logs.containing("its replica east:" + DATA + " cannot be read"), not(empty()));
    }

    first.setEnabled(false);
    assertNextRowsAlignWith(west, () -> {});
    allowed.get().set(Long.MAX_VALUE);
    job.get();
    Orders.assertStored(cluster, 2000);
  }

  @Test
  public void aChaosTableWhoseReplicaHasNoAddressIsStillWritten() {
    createChaosTable();
    addReplica(east, DATA, "mode=sync");
    Orders.of(numbers(50)).apply(writeTo(Orders.PATH));

    try (Logs logs = new Logs("io.github.ytbeam")) {
      run();
      assertThat(logs.containing("withCluster(\"east\", address)"), not(empty()));
    }

    Orders.assertStored(cluster, 50);
  }

  private Future<?> startStream(int steps) {
    Local<AtomicLong> limit = allowed;
    Orders.of(
            pipeline.apply(
                Read.from(NumberStream.upTo(500L * steps).gatedBy(id -> id < limit.get().get()))))
        .apply(
            orders
                .withTabletRefreshPeriod(Duration.millis(1))
                .withMaxBufferingDuration(Duration.millis(200)));
    return start();
  }

  /** Lets a few rows bring a refresh about, and then looks at how the rest of 500 are cut. */
  private void assertNextRowsAlignWith(YtEmulator replica, Runnable catchUp) {
    for (int rows : new int[] {2, 498}) {
      int before = replica.transactions().size();
      long count = allowed.get().addAndGet(rows);
      await(count + " rows are stored", () -> cluster.readTable(Orders.PATH).size() == count);
      catchUp.run();
      if (rows > 2) {
        List<Set<Integer>> tablets =
            replica.transactions().stream()
                .skip(before)
                .map(t -> t.tablets(DATA))
                .filter(t -> !t.isEmpty())
                .toList();
        assertThat(tablets, not(empty()));
        assertThat(tablets, everyItem(hasSize(1)));
      }
    }
  }

  private void createChaosTable() {
    emulator().createChaosTable(Orders.PATH, Orders.TABLE_SCHEMA);
    addReplica(west, rooted("//tmp/replicas/queue"), "id=\"0-0-0-1\";content_type=queue;mode=sync");
  }

  private YtReplica addReplica(YtEmulator host, String path, String attributes) {
    return emulator()
        .addReplica(
            Orders.PATH,
            host,
            "{cluster_name=%s;replica_path=\"%s\";%s}"
                .formatted(host == east ? "east" : "west", path, attributes));
  }

  private void assertRefused(YtSortedTableIO.Write<Row> write, String part) {
    assertRefusedAtLaunch(() -> Orders.of(numbers(1)).apply(write), part);
  }
}

package io.github.ytbeam.it.deploy;

import static io.github.ytbeam.it.harness.Conditions.await;
import static io.github.ytbeam.it.harness.TestCluster.rooted;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsInAnyOrder;
import static org.hamcrest.Matchers.containsString;
import static org.junit.Assert.assertEquals;

import io.github.ytbeam.DeliveryGuarantee;
import io.github.ytbeam.emulator.YtFault;
import io.github.ytbeam.it.harness.Collector;
import io.github.ytbeam.it.harness.DroppedCallbacks;
import io.github.ytbeam.it.harness.Mode;
import io.github.ytbeam.it.harness.Orders;
import io.github.ytbeam.queue.YtQueueIO;
import io.github.ytbeam.queue.YtQueueRead;
import io.github.ytbeam.queue.YtQueueWrite;
import io.github.ytbeam.random.YtRandomIO;
import io.github.ytbeam.sorted.YtServiceLog;
import io.github.ytbeam.sorted.YtSortedTableIO;
import io.github.ytbeam.statictable.YtStaticTableIO;
import io.github.ytbeam.statictable.YtWrittenTable;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.beam.sdk.transforms.errorhandling.BadRecord;
import org.apache.beam.sdk.transforms.errorhandling.ErrorHandler;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.joda.time.Duration;
import org.junit.Test;

/** The connectors beside the sorted sink. */
public class JavaHarnessConnectorsIT extends JavaHarnessFixture {
  private static final int ROWS = 500;
  private static final String COLUMNS =
      "[{name=id;type=int64;required=%true};{name=customer;type=utf8};{name=total;type=double}]";
  private static final String QUEUE = rooted("//tmp/queue");
  private static final String CONSUMER = rooted("//tmp/consumer");
  private static final String COPY = rooted("//tmp/copy");
  private static final String DIRECTORY = rooted("//tmp/tables");
  private static final Duration BRIEFLY = Duration.millis(100);

  public JavaHarnessConnectorsIT() {
    super(Mode.HARNESS_STREAMING);
  }

  @Test
  public void aScanALookupAndAFiniteServiceLog() {
    fillSortedTable();
    PCollection<Row> scanned =
        pipeline.apply(
            YtSortedTableIO.read()
                .withConnection(connection)
                .from(Orders.PATH)
                .withSchema(Orders.SCHEMA));
    Collector<Row> rows = Collector.of(scanned);
    Collector<KV<Row, Row>> pairs =
        Collector.of(
            scanned.apply(
                YtSortedTableIO.<Row>lookup()
                    .withConnection(connection)
                    .from(Orders.PATH)
                    .withSchema(Orders.SCHEMA)));
    Collector<Row> visits = Collector.of(pipeline.apply(serviceLog().asFinite()));

    run();

    assertOrders(rows.values());
    assertOrders(visits.values());
    assertOrders(pairs.values().stream().map(KV::getValue).toList());
    pairs.values().forEach(pair -> assertEquals(pair.getKey(), pair.getValue()));
  }

  @Test
  public void anEndlessServiceLogAndRandomRows() {
    fillSortedTable();
    Collector<Row> visits =
        Collector.of(
            pipeline.apply(
                serviceLog().withPartitions(1).withCycleTime(Duration.standardSeconds(2))));
    YtRandomIO.Read random = YtRandomIO.read().withRowSize(20).withRowCount(ROWS).asUnbounded();
    Collector<Row> drawn = Collector.of(pipeline.apply(random));

    launch();
    await(
        "two cycles are out",
        () -> visits.values().size() >= 2 * ROWS && drawn.values().size() >= ROWS);

    assertOrders(visits.values().subList(0, ROWS));
    assertOrders(visits.values().subList(ROWS, 2 * ROWS));
    assertThat(
        drawn.values(),
        containsInAnyOrder(
            LongStream.range(0, ROWS).mapToObj(n -> random.rowByNumber().apply(n)).toArray()));
  }

  @Test
  public void aQueueIsCopiedOnceWhileItGrowsAndItsConsumerFollows() {
    prepareQueues(ROWS / 2);
    pipeline.apply(consuming()).apply(copy());
    DroppedCallbacks.firstOfEachShard(pipeline);

    launch();
    await("the first half is copied", () -> cluster.readTable(COPY).size() >= ROWS / 2);
    Orders.insert(cluster, QUEUE, LongStream.range(ROWS / 2, ROWS));
    await(
        "all is copied and consumed", () -> cluster.readTable(COPY).size() >= ROWS && isConsumed());

    assertOrders(ordersIn(COPY));
  }

  @Test
  public void aStreamAdvancesItsConsumerOnlyAfterTheCopy() {
    prepareQueues(ROWS);
    pipeline.apply(consuming().advancingAfter(rows -> rows.apply(copy()).getCommits()));
    DroppedCallbacks.firstOfEachShard(pipeline);
    launch();

    await("all is consumed", this::isConsumed);

    assertOrders(ordersIn(COPY));
  }

  @Test
  public void aFiniteReadAdvancesItsConsumerAfterAnExactlyOnceCopy() {
    prepareQueues(ROWS);
    pipeline.apply(consuming().asFinite().advancingAfter(rows -> rows.apply(copy()).getCommits()));

    run();

    assertOrders(ordersIn(COPY));
    assertEquals(Map.of(0, (long) ROWS), cluster.consumerOffsets(CONSUMER, QUEUE));
  }

  @Test
  public void aStaticTableIsWrittenReadAndWatched() {
    String table = DIRECTORY + "/orders";
    YtFault.Handle lost = emulator().inject(YtFault.loseReply().times(1));
    Orders.of(Mode.HARNESS_BATCH.numbers(pipeline, ROWS))
        .apply(
            YtStaticTableIO.<Row>write()
                .withConnection(connection)
                .to(table)
                .withWriteMode(YtStaticTableIO.WriteMode.APPEND)
                .withBackoffDuration(BRIEFLY));
    run();
    assertEquals(1, lost.hits());

    Collector<Row> read =
        Collector.of(
            pipeline.apply("Read", YtStaticTableIO.read().withConnection(connection).from(table)));
    Collector<Row> watched =
        Collector.of(
            pipeline.apply(
                "Watch",
                YtStaticTableIO.read().withConnection(connection).fromDirectory(DIRECTORY)));
    launch();
    await(
        "both have read it", () -> read.values().size() >= ROWS && watched.values().size() >= ROWS);

    assertOrders(read.values());
    assertOrders(watched.values());
  }

  /** Prism never ends this job, since it expires no window while a timer holds the watermark. */
  @Test
  public void aStreamBecomesATableForEachPeriod() {
    cluster.execute("create", "{type=map_node;path=\"" + DIRECTORY + "\"}");
    // The sink halves what the server refuses, so a single row is a bad one at once.
    YtFault.Handle refused = emulator().inject(YtFault.refuse(307).on("write_table").times(1));
    Collector<BadRecord> badRows = new Collector<>();
    Collector<YtWrittenTable> tables;
    try (ErrorHandler.BadRecordErrorHandler<?> handler =
        pipeline.registerBadRecordErrorHandler(badRows)) {
      tables =
          Collector.of(
              Orders.of(input(ROWS))
                  .apply(
                      YtStaticTableIO.<Row>write()
                          .withConnection(connection)
                          .toDirectory(DIRECTORY)
                          .withPeriod(Duration.standardSeconds(1))
                          .withTimeToLive(Duration.standardHours(1))
                          .withErrorHandler(handler))
                  .getTables());
    }
    tap.allow(1);

    launch();
    await("the first row is refused", () -> !badRows.values().isEmpty());
    tap.allow(ROWS);
    await(
        "the others are reported",
        () -> tables.values().stream().mapToLong(YtWrittenTable::getWritten).sum() >= ROWS - 1);

    assertEquals(1, refused.hits());
    assertThat(
        badRows.values().stream().map(bad -> bad.getRecord().getHumanReadableJsonRecord()).toList(),
        contains(containsString("customer 0")));
    Orders.assertRead(
        cluster.list(DIRECTORY).stream()
            .flatMap(name -> ordersIn(DIRECTORY + "/" + name).stream())
            .toList(),
        LongStream.range(1, ROWS));
  }

  private void fillSortedTable() {
    cluster.createTable(Orders.PATH, Orders.TABLE_SCHEMA, 4);
    Orders.insert(cluster, Orders.PATH, LongStream.range(0, ROWS));
  }

  private YtServiceLog serviceLog() {
    return YtSortedTableIO.serviceLog()
        .withConnection(connection)
        .from(Orders.PATH)
        .withSchema(Orders.SCHEMA);
  }

  private void prepareQueues(int rows) {
    cluster.createQueue(QUEUE, COLUMNS, 1);
    cluster.createQueue(COPY, COLUMNS, 2);
    cluster.createConsumer(CONSUMER, QUEUE);
    Orders.insert(cluster, QUEUE, LongStream.range(0, rows));
    emulator().inject(YtFault.loseReply().withProbability(0.2, 1));
  }

  private YtQueueRead consuming() {
    return YtQueueIO.read()
        .withConnection(connection)
        .from(QUEUE)
        .withConsumer(CONSUMER)
        .withBackoffDuration(BRIEFLY);
  }

  private YtQueueWrite<Row> copy() {
    return YtQueueIO.<Row>write()
        .withConnection(connection)
        .to(COPY)
        .withDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE)
        .withMaxBufferingDuration(BRIEFLY)
        .withBackoffDuration(BRIEFLY);
  }

  private boolean isConsumed() {
    return cluster.consumerOffsets(CONSUMER, QUEUE).equals(Map.of(0, (long) ROWS));
  }

  private List<Row> ordersIn(String table) {
    return cluster.readTable(table).stream()
        .map(
            row ->
                Row.withSchema(Orders.SCHEMA)
                    .addValues(row.get("id"), row.get("customer"), row.get("total"))
                    .build())
        .toList();
  }

  private static void assertOrders(List<Row> rows) {
    Orders.assertRead(rows, LongStream.range(0, ROWS));
  }
}

package io.github.ytbeam.it.write;

import static io.github.ytbeam.it.harness.Conditions.await;
import static io.github.ytbeam.it.harness.TestCluster.rooted;
import static java.util.stream.Collectors.joining;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.containsInAnyOrder;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.everyItem;
import static org.hamcrest.Matchers.greaterThan;
import static org.hamcrest.Matchers.hasItem;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.lessThan;
import static org.hamcrest.Matchers.lessThanOrEqualTo;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import io.github.ytbeam.DeliveryGuarantee;
import io.github.ytbeam.emulator.YtFault;
import io.github.ytbeam.emulator.YtTransactionRecord;
import io.github.ytbeam.it.harness.Collector;
import io.github.ytbeam.it.harness.Local;
import io.github.ytbeam.it.harness.Logs;
import io.github.ytbeam.it.harness.Matrix;
import io.github.ytbeam.it.harness.Mode;
import io.github.ytbeam.it.harness.NumberStream;
import io.github.ytbeam.it.harness.Orders;
import io.github.ytbeam.it.harness.SinkTest;
import io.github.ytbeam.it.harness.TestCluster;
import io.github.ytbeam.sorted.YtSortedTableIO;
import io.github.ytbeam.sorted.model.YtCommit;
import io.github.ytbeam.sorted.model.YtMutation;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.apache.beam.runners.flink.FlinkPipelineOptions;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.io.Read;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.transforms.Filter;
import org.apache.beam.sdk.transforms.FlatMapElements;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.Reify;
import org.apache.beam.sdk.transforms.Sum;
import org.apache.beam.sdk.transforms.WithTimestamps;
import org.apache.beam.sdk.transforms.errorhandling.BadRecord;
import org.apache.beam.sdk.transforms.errorhandling.ErrorHandler;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.joda.time.Duration;
import org.joda.time.Instant;
import org.junit.Test;

/** How rows are cut into transactions. On Flink, whose bundles are the largest and the smallest. */
public class BatchesTest extends SinkTest {
  private static final String TABLE = rooted("//tmp/routed");

  public BatchesTest() {
    super(Mode.FLINK_BATCH);
  }

  @Test
  public void aHugeBundleForOneTabletBecomesSeveralTransactions() {
    // Either is more than the 100,000 rows that the server takes in a transaction.
    int rows = Matrix.pick(125_000, 250_000);
    cluster.createTable(Orders.PATH, Orders.TABLE_SCHEMA);
    pipeline.getOptions().as(FlinkPipelineOptions.class).setParallelism(1);
    Orders.of(numbers(rows)).apply(writeTo(Orders.PATH));

    run();

    Orders.assertStored(cluster, rows);
    cluster.ifEmulated(
        emulator -> {
          assertThat(rowsPerTransaction(), everyItem(lessThanOrEqualTo(20_000)));
          assertThat("Batches are joined", rowsPerTransaction().size(), lessThan(rows / 1000 / 3));
        });
  }

  @Test
  public void withABatchLimitEachBatchIsOneTransaction() {
    cluster.createTable(Orders.PATH, Orders.TABLE_SCHEMA);
    pipeline.getOptions().as(FlinkPipelineOptions.class).setParallelism(1);
    Orders.of(numbers(12_500)).apply(this.<Row>writeTo(Orders.PATH).withMaxRowsPerBatch(100));

    run();

    Orders.assertStored(cluster, 12_500);
    cluster.ifEmulated(
        emulator -> {
          assertThat(rowsPerTransaction(), everyItem(lessThanOrEqualTo(100)));
          assertThat("Batches are mostly full", rowsPerTransaction().size(), lessThan(125 * 6 / 5));
        });
  }

  @Test
  public void badAndSkippedRowsAloneAreReportedUnderEachGuarantee() {
    cluster.createTable(Orders.PATH, Orders.TABLE_SCHEMA);
    Schema loose =
        Schema.builder().addNullableStringField("id").addNullableDoubleField("total").build();
    // The second exactly-once launch would be refused if the first had left its run unfinished.
    for (DeliveryGuarantee guarantee :
        List.of(
            DeliveryGuarantee.AT_LEAST_ONCE,
            DeliveryGuarantee.EXACTLY_ONCE,
            DeliveryGuarantee.EXACTLY_ONCE)) {
      Outputs outputs =
          collect(
              numbers(10),
              this.<Long>writeTo(Orders.PATH)
                  .withDeliveryGuarantee(guarantee)
                  .withSkipNulls()
                  .withMutationFn(
                      id ->
                          YtMutation.update(
                              Row.withSchema(loose)
                                  .addValues("no number", id < 3 ? 1.0 : null)
                                  .build())));

      PipelineResult result = run();

      assertThat(outputs.reasons(), hasSize(3));
      assertThat(outputs.reasons(), everyItem(containsString("column \"id\"")));
      assertEquals(3, outputs.total(YtCommit::getRejected));
      assertEquals(7, counter(result, "rows_ignored"));
    }
  }

  @Test
  public void waitingBatchesShareATransactionWhenAllowed() throws Exception {
    cluster.createTable(Orders.PATH, Orders.TABLE_SCHEMA, 16);
    YtFault.Handle sick = emulator().inject(YtFault.overloadTablet(Orders.PATH, 0));
    pipeline.getOptions().as(FlinkPipelineOptions.class).setParallelism(1);
    Outputs outputs =
        collect(
            Orders.of(numbers(8000)),
            this.<Row>writeTo(Orders.PATH).withMaxRowsPerBatch(10).withMaxBatchesPerTransaction(4));

    Future<?> job = start();
    await(
        "the healthy tablets have their rows", () -> cluster.readTable(Orders.PATH).size() > 7000);
    sick.close();
    job.get();

    Orders.assertStored(cluster, 8000);
    assertEquals(8000, outputs.total(YtCommit::getWritten));
    assertThat(rowsPerTransaction(), hasItem(40));
    assertThat(rowsPerTransaction(), everyItem(allOf(greaterThan(0), lessThanOrEqualTo(40))));
    assertEquals(8000, rowsPerTransaction().stream().mapToInt(rows -> rows).sum());
  }

  @Test
  public void aDeadLetterKeepsItsElementsTimestamp() {
    cluster.createTable(Orders.PATH, Orders.TABLE_SCHEMA);
    Collector<Long> times = new Collector<>();
    try (ErrorHandler.BadRecordErrorHandler<?> handler =
        pipeline.registerBadRecordErrorHandler(
            PTransform.compose(
                (PCollection<BadRecord> bad) ->
                    bad.apply(Reify.timestamps())
                        .apply(
                            MapElements.into(TypeDescriptors.longs())
                                .via(each -> each.getTimestamp().getMillis()))
                        .apply(times)))) {
      numbers(3)
          .apply(WithTimestamps.of(Instant::ofEpochMilli))
          .apply(
              this.<Long>writeTo(Orders.PATH)
                  .withDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE)
                  .withErrorHandler(handler)
                  .withMutationFn(id -> null));
    }

    run();

    assertThat(times.values(), containsInAnyOrder(0L, 1L, 2L));
  }

  @Test
  public void aStreamToManyTabletsFillsAlignedBatchesAndReportsEachWindow() {
    for (DeliveryGuarantee guarantee :
        List.of(DeliveryGuarantee.AT_LEAST_ONCE, DeliveryGuarantee.EXACTLY_ONCE)) {
      cluster.createTable(Orders.PATH, Orders.TABLE_SCHEMA, 40);
      pipeline = Pipeline.create(Mode.FLINK_STREAMING.options());
      PCollection<Row> rows =
          Orders.of(Mode.FLINK_STREAMING.numbers(pipeline, 10_000))
              .apply(Window.into(FixedWindows.of(Duration.millis(2500))));
      Collector<Long> perWindow =
          Collector.of(
              rows.apply(this.<Row>writeTo(Orders.PATH).withDeliveryGuarantee(guarantee))
                  .getCommits()
                  .apply(MapElements.into(TypeDescriptors.longs()).via(YtCommit::getWritten))
                  .apply(Sum.longsGlobally().withoutDefaults()));

      run();

      Orders.assertStored(cluster, 10_000);
      assertEquals(Collections.nCopies(4, 2500L), List.copyOf(perWindow.values()));
      cluster.ifEmulated(
          emulator ->
              assertThat(tabletsPerTransaction(Orders.PATH), everyItem(lessThanOrEqualTo(1))));
      remove(Orders.PATH);
    }
  }

  @Test
  public void aKeysChangesKeepTheirOrderWhenManyTabletsBecomeFew() throws Exception {
    cluster.createTable(TABLE, "[{name=id;type=int64;sort_order=ascending};{name=v;type=int64}]");
    cluster.reshardTable(TABLE, oneKeyEach(40));
    FlinkPipelineOptions options = Mode.FLINK_STREAMING.options().as(FlinkPipelineOptions.class);
    options.setParallelism(1);
    // No clock ends a bundle, so the first change still waits to be packed when the second comes.
    options.setCheckpointingInterval(-1L);
    options.setMaxBundleTimeMills(Duration.standardHours(1).getMillis());
    pipeline = Pipeline.create(options);
    Local<TestCluster> shared = new Local<>(cluster);
    Mode.FLINK_STREAMING
        .numbers(pipeline, 1)
        .apply(FlatMapElements.into(TypeDescriptors.longs()).via(any -> List.of(1L, 2L)))
        .apply(
            this.<Long>writeTo(TABLE)
                .withTabletRefreshPeriod(Duration.millis(1))
                .withMaxRowsPerBatch(1)
                .withMutationFn(
                    version -> {
                      if (version == 2) {
                        shared.get().reshardTable(TABLE, oneKeyEach(16));
                        long resharded = System.nanoTime();
                        await("a refresh is due", () -> System.nanoTime() - resharded > 1_000_000);
                      }
                      return YtMutation.update(Map.of("id", 0, "v", version));
                    }));

    run();

    assertEquals(List.of(Map.of("id", 0L, "v", 2L)), cluster.readTable(TABLE));
  }

  @Test
  public void theByteLimitHoldsAndALargerRowTravelsAlone() {
    cluster.createTable(Orders.PATH, Orders.TABLE_SCHEMA);
    numbers(2000)
        .apply(
            this.<Long>writeTo(Orders.PATH)
                .withMaxBytesPerBatch(1000)
                .withMutationFn(
                    id ->
                        YtMutation.update(
                            Map.of("id", id, "customer", "x".repeat(id == 7 ? 5000 : 100)))));

    run();

    assertThat(cluster.readTable(Orders.PATH), hasSize(2000));
    cluster.ifEmulated(
        emulator -> {
          for (YtTransactionRecord transaction : emulator.transactions()) {
            assertTrue(
                transaction.toString(), transaction.bytes() <= 1000 || transaction.rows() == 1);
          }
          assertThat(rowsPerTransaction(), hasItem(greaterThan(5)));
        });
  }

  @Test
  public void tinyAndEmptyBundlesShareOneWorkerAndSendNothingEmpty() {
    cluster.createTable(Orders.PATH, Orders.TABLE_SCHEMA);
    FlinkPipelineOptions options = Mode.FLINK_STREAMING.options().as(FlinkPipelineOptions.class);
    options.setMaxBundleSize(1L);
    pipeline = Pipeline.create(options);
    Orders.of(Mode.FLINK_STREAMING.numbers(pipeline, 20_000).apply(Filter.by(id -> id % 2 == 0)))
        .apply(this.<Row>writeTo(Orders.PATH).withoutValidation());

    run();

    Orders.assertStored(cluster, 20_000, id -> id % 2 == 0);
    cluster.ifEmulated(
        emulator -> {
          assertThat(rowsPerTransaction(), everyItem(greaterThan(0)));
          assertEquals(
              1, emulator.requests().stream().filter(r -> r.command().equals("get")).count());
        });
  }

  @Test
  public void aBurstIsWrittenEvenIfACheckpointEndsItsBundle() throws Exception {
    cluster.createTable(Orders.PATH, Orders.TABLE_SCHEMA);
    FlinkPipelineOptions options = Mode.FLINK_STREAMING.options().as(FlinkPipelineOptions.class);
    options.setMaxBundleTimeMills(Duration.standardHours(1).getMillis());
    options.setAutoWatermarkInterval(Duration.standardHours(1).getMillis());
    pipeline = Pipeline.create(options);
    Local<AtomicLong> allowed = new Local<>(new AtomicLong(100));
    Orders.of(
            pipeline.apply(
                Read.from(NumberStream.upTo(100).gatedBy(id -> id < allowed.get().get()))))
        .apply(writeTo(Orders.PATH));

    Future<?> job = start();
    awaitRows(100);
    allowed.get().set(Long.MAX_VALUE);
    job.get();

    Orders.assertStored(cluster, 100);
  }

  @Test
  public void aSickTabletWithMoreRowsThanMemoryDoesNotHoldUpTheOthers() throws Exception {
    cluster.createTable(Orders.PATH, Orders.TABLE_SCHEMA, 2);
    pipeline.getOptions().as(FlinkPipelineOptions.class).setParallelism(1);
    YtFault.Handle sick = emulator().inject(YtFault.overloadTablet(Orders.PATH, 0));
    String large = "x".repeat(10_000);
    numbers(12_000)
        .apply(
            this.<Long>writeTo(Orders.PATH)
                .withMaxRowsPerBatch(100)
                .withMutationFn(id -> YtMutation.update(Map.of("id", id, "customer", large))));

    Future<?> job = start();
    await("the healthy tablet has its rows", () -> cluster.readTable(Orders.PATH).size() > 5800);
    sick.close();
    job.get();

    assertThat(cluster.readTable(Orders.PATH), hasSize(12_000));
  }

  @Test
  public void routingEvaluatesHashesDivisionAndCasts() {
    createRouted("int64(farm_hash(id, name) % 1000u) / 100", "[[];[2];[5];[5;1000];[9]]");

    assertRoutedRowsAreStored();
    cluster.ifEmulated(emulator -> assertThat(tabletsPerTransaction(TABLE), everyItem(is(1))));
  }

  @Test
  public void anyOtherComputedKeyGivesUnalignedBatchesAndOneWarning() {
    createRouted("int64(farm_hash(lower(name)) % 10u)", "[[];[3];[6]]");
    // One subtask could end before another begins, and the warning is once for each worker's life.
    pipeline.getOptions().as(FlinkPipelineOptions.class).setParallelism(1);

    try (Logs logs = new Logs("io.github.ytbeam")) {
      assertRoutedRowsAreStored();
      cluster.ifEmulated(emulator -> assertThat(tabletsPerTransaction(TABLE), hasItem(3)));
      assertThat(logs.containing("will span tablets"), hasSize(1));
    }
  }

  @Test
  public void batchesFollowAReshardAtTheNextRefresh() throws Exception {
    assertRealignedAfterReshard(
        this.<Row>writeTo(Orders.PATH).withTabletRefreshPeriod(Duration.millis(50)), () -> {});
  }

  @Test
  public void batchesFollowAReshardOnceACommitFindsTheMapStale() throws Exception {
    needsEmulator();
    assertRealignedAfterReshard(
        this.<Row>writeTo(Orders.PATH).withTabletRefreshPeriod(Duration.standardDays(1)),
        () -> emulator().inject(YtFault.refuse(1701).times(1)));
  }

  /** Writes three thousands of rows in turn, and reshards after the first. */
  private void assertRealignedAfterReshard(YtSortedTableIO.Write<Row> write, Runnable afterReshard)
      throws Exception {
    cluster.createTable(Orders.PATH, Orders.TABLE_SCHEMA, 2);
    pipeline = Pipeline.create(Mode.FLINK_STREAMING.options());
    Local<AtomicLong> allowed = new Local<>(new AtomicLong(1000));
    Orders.of(
            pipeline.apply(
                Read.from(NumberStream.upTo(3000).gatedBy(id -> id < allowed.get().get()))))
        .apply(write.withMaxBufferingDuration(Duration.millis(100)));

    Future<?> job = start();
    awaitRows(1000);
    cluster.reshardTable(Orders.PATH, 7);
    afterReshard.run();
    allowed.get().set(2000);
    awaitRows(2000);
    Optional<Integer> before = cluster.fromEmulator(emulator -> emulator.transactions().size());
    allowed.get().set(Long.MAX_VALUE);
    job.get();

    Orders.assertStored(cluster, 3000);
    before.ifPresent(
        earlier ->
            assertThat(
                emulator().transactions().stream()
                    .skip(earlier)
                    .map(t -> t.tablets(Orders.PATH))
                    .toList(),
                everyItem(hasSize(1))));
  }

  private static String oneKeyEach(int tablets) {
    return IntStream.range(1, tablets)
        .mapToObj(id -> "[" + id + "]")
        .collect(joining(";", "[[];", "]"));
  }

  private void awaitRows(int count) {
    await(count + " rows are stored", () -> cluster.readTable(Orders.PATH).size() == count);
  }

  private void createRouted(String expression, String pivots) {
    cluster.createTable(
        TABLE,
        """
        [{name=slot;type=int64;sort_order=ascending;expression="%s"};
         {name=id;type=int64;sort_order=ascending};
         {name=name;type=string;sort_order=ascending};
         {name=value;type=int64}]
        """
            .formatted(expression));
    cluster.reshardTable(TABLE, pivots);
  }

  private void assertRoutedRowsAreStored() {
    numbers(2000)
        .apply(
            this.<Long>writeTo(TABLE)
                .withMutationFn(
                    n -> YtMutation.update(Map.of("id", n, "name", "N" + n, "value", n))));
    run();
    assertThat(cluster.readTable(TABLE), hasSize(2000));
  }

  private List<Integer> tabletsPerTransaction(String table) {
    return emulator().transactions().stream().map(t -> t.tablets(table).size()).toList();
  }

  private List<Integer> rowsPerTransaction() {
    return emulator().transactions().stream().map(YtTransactionRecord::rows).toList();
  }
}

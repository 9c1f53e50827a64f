package io.github.ytbeam.it.read;

import static io.github.ytbeam.it.harness.Conditions.await;
import static io.github.ytbeam.it.harness.TestCluster.rooted;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.greaterThan;
import static org.hamcrest.Matchers.greaterThanOrEqualTo;
import static org.hamcrest.Matchers.lessThan;
import static org.hamcrest.Matchers.lessThanOrEqualTo;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;

import com.google.common.collect.Sets;
import io.github.ytbeam.emulator.YtFault;
import io.github.ytbeam.it.harness.Checkpoints;
import io.github.ytbeam.it.harness.Collector;
import io.github.ytbeam.it.harness.Mode;
import io.github.ytbeam.it.harness.Orders;
import io.github.ytbeam.it.harness.SinkTest;
import io.github.ytbeam.sorted.YtServiceLog;
import io.github.ytbeam.sorted.YtSortedTableIO;
import java.io.IOException;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.beam.runners.direct.DirectOptions;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.transforms.Combine;
import org.apache.beam.sdk.transforms.Count;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.Reify;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TimestampedValue;
import org.joda.time.Duration;
import org.joda.time.Instant;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/** Cycles, joins and restores of a service log. */
public class ServiceLogTest extends SinkTest {
  private static final int ROWS = 900;
  private static final String OTHER = rooted("//home/shop/refunds");

  @Rule public final TemporaryFolder folder = new TemporaryFolder();

  private final YtServiceLog log =
      YtSortedTableIO.serviceLog()
          .withConnection(connection)
          .withBackoffDuration(Duration.millis(10));
  private final YtServiceLog orders = log.from(Orders.PATH).withSchema(Orders.SCHEMA);

  private Checkpoints checkpoints;

  public ServiceLogTest() {
    super(Mode.FLINK_STREAMING);
  }

  @Before
  public void fillTable() {
    checkpoints = new Checkpoints(folder);
    cluster.createTable(Orders.PATH, Orders.TABLE_SCHEMA, 4);
    Orders.insert(cluster, Orders.PATH, LongStream.range(0, ROWS));
  }

  @Test
  public void aFiniteJoinGivesEachKeyOfAnyTableOnce() {
    cluster.createTable(OTHER, Orders.TABLE_SCHEMA.replace("type=double", "type_v3=double"), 3);
    Orders.insert(cluster, OTHER, LongStream.range(0, 2 * ROWS).filter(id -> id % 3 == 0));
    cluster.insertRows(Orders.PATH, "{id=-1;total=#}");
    Set<List<Object>> expected =
        Sets.<List<Object>>newHashSet(List.of(Arrays.<Object>asList(-1L, true, null, false, null)));
    LongStream.range(0, 2 * ROWS)
        .filter(id -> id < ROWS || id % 3 == 0)
        .forEach(
            id ->
                expected.add(
                    Arrays.asList(
                        id,
                        id < ROWS,
                        id < ROWS ? "customer " + id : null,
                        id % 3 == 0,
                        id % 3 == 0 ? id / 4.0 : null)));

    for (Mode runner : List.of(Mode.DIRECT_BATCH, Mode.FLINK_BATCH)) {
      pipeline = Pipeline.create(runner.options());
      PCollection<Row> rows =
          pipeline.apply(
              log.joining("order", Orders.PATH)
                  .joining("refund", OTHER)
                  .withColumns(
                      "id", "order_ispresent", "order_customer", "refund_ispresent", "refund_total")
                  .withTextColumns("order_customer")
                  .withPartitions(3)
                  .asFinite());
      Collector<Row> seen = Collector.of(rows);
      emulator().inject(YtFault.failInTrailers(105).skip(2).times(3));
      run();

      assertEquals(PCollection.IsBounded.BOUNDED, rows.isBounded());
      assertEquals(expected.size(), seen.values().size());
      assertEquals(expected, seen.values().stream().map(Row::getValues).collect(toSet()));
    }
  }

  @Test
  public void cyclesFollowEachOtherAtTheirPaceAndShowChanges() throws IOException {
    PipelineOptions options = Mode.DIRECT_STREAMING.options();
    options.as(DirectOptions.class).setBlockOnRun(false);
    pipeline = Pipeline.create(options);
    PCollection<Row> rows =
        pipeline.apply(orders.withPartitions(1).withCycleTime(Duration.standardSeconds(2)));
    Collector<TimestampedValue<Row>> seen = Collector.of(rows.apply(Reify.timestamps()));
    Collector<Long> windows =
        Collector.of(
            rows.apply(Window.into(FixedWindows.of(Duration.millis(500))))
                .apply(Combine.globally(Count.<Row>combineFn()).withoutDefaults()));
    List<Object> idsInOrder =
        cluster.readTable(Orders.PATH).stream().map(row -> row.get("id")).toList();

    Instant start = Instant.now();
    PipelineResult job = pipeline.run();
    try {
      await("a cycle has passed", () -> seen.values().size() >= ROWS);
      cluster.insertRows(Orders.PATH, "{id=0;customer=changed}");
      await(
          "the change shows",
          () ->
              seen.values().stream()
                  .anyMatch(row -> row.getValue().getString("customer").equals("changed")));
      await("two cycles have passed", () -> seen.values().size() >= 3 * ROWS);
      await("the watermark closes windows", () -> windows.values().size() >= 3);
    } finally {
      job.cancel();
    }

    Map<Object, List<Instant>> times =
        seen.values().stream()
            .collect(
                groupingBy(
                    row -> row.getValue().getInt64("id"),
                    mapping(TimestampedValue::getTimestamp, toList())));
    for (int place = 0; place < ROWS; place++) {
      List<Instant> ofKey = times.get(idsInOrder.get(place)).stream().sorted().toList();
      assertThat(ofKey.size(), greaterThanOrEqualTo(2));
      for (int cycle = 0; cycle < ofKey.size(); cycle++) {
        // A busy machine can make a row late, but nothing may make it early.
        double due = 2000 * (cycle + (double) place / ROWS - 0.05);
        assertThat((double) ofKey.get(cycle).getMillis() - start.getMillis(), greaterThan(due));
      }
    }
  }

  @Test
  public void aFinitePassKeepsItsPaceInABatchJob() {
    pipeline = Pipeline.create(Mode.FLINK_BATCH.options());
    Collector<TimestampedValue<Row>> seen =
        Collector.of(
            pipeline
                .apply(orders.withCycleTime(Duration.standardSeconds(2)).asFinite())
                .apply(Reify.timestamps()));
    Instant start = Instant.now();
    run();

    assertEquals(
        cluster.readTable(Orders.PATH).stream().map(row -> row.get("id")).toList(),
        seen.values().stream().map(row -> row.getValue().getInt64("id")).toList());
    assertThat(
        seen.values().get(ROWS - 1).getTimestamp().getMillis() - start.getMillis(),
        greaterThan(1900L));
  }

  @Test
  public void aJobThatIsBuiltAnewGoesOnWithinItsCycle() throws Exception {
    needsEmulator();
    Collector<Row> before =
        build(orders.withCycleTime(Duration.standardSeconds(30)).withPartitions(3));
    Future<?> first = start();
    await("some rows are out", () -> before.values().size() > 30);
    Set<Long> early = idsOf(before);
    checkpoints.awaitNext();
    stop(first);
    assertThat(idsOf(before).size(), lessThan(ROWS / 2));

    Collector<Row> after =
        build(orders.withCycleTime(Duration.standardSeconds(3)).withPartitions(7));
    Future<?> second = start();
    await("two cycles have passed", () -> after.values().size() > 2 * ROWS);
    stop(second);

    // Each partition is read in order, so its rows must go on where they were, and then repeat.
    List<Map<String, Object>> table = cluster.readTable(Orders.PATH);
    for (int partition = 0; partition < 3; partition++) {
      int wanted = partition;
      List<Object> ids =
          table.stream()
              .filter(
                  row ->
                      ((BigInteger) row.get("hash"))
                              .multiply(BigInteger.valueOf(3))
                              .shiftRight(64)
                              .intValue()
                          == wanted)
              .map(row -> row.get("id"))
              .toList();
      List<Long> emitted =
          after.values().stream().map(row -> row.getInt64("id")).filter(ids::contains).toList();
      int resumedAt = ids.indexOf(emitted.get(0));
      assertThat(
          resumedAt, greaterThanOrEqualTo((int) early.stream().filter(ids::contains).count()));
      assertThat(
          resumedAt, lessThanOrEqualTo((int) idsOf(before).stream().filter(ids::contains).count()));
      assertEquals(
          IntStream.range(0, emitted.size())
              .mapToObj(i -> ids.get((resumedAt + i) % ids.size()))
              .toList(),
          emitted);
    }
  }

  @Test
  public void aJobThatIsRestoredWithAnotherTableBeginsItsCycleAfresh() throws Exception {
    needsEmulator();
    cluster.createTable(OTHER, Orders.TABLE_SCHEMA, 4);
    Orders.insert(cluster, OTHER, LongStream.range(ROWS, 2 * ROWS));
    YtServiceLog slow = orders.withCycleTime(Duration.standardSeconds(30)).withPartitions(1);

    int jobs = 0;
    for (String table : List.of(Orders.PATH, OTHER, Orders.PATH)) {
      Collector<Row> seen = build(slow.from(table));
      // A job is often restored because it has changed.
      if (jobs++ > 0) {
        pipeline.apply("Added", Create.of(1, 2));
      }
      Future<?> job = start();
      await("some rows are out", () -> seen.values().size() > 20);
      checkpoints.awaitNext();
      stop(job);

      List<Long> ids = seen.values().stream().map(row -> row.getInt64("id")).toList();
      assertEquals(
          cluster.readTable(table).stream().map(row -> row.get("id")).limit(ids.size()).toList(),
          ids);
    }
  }

  @Test
  public void tablesThatCannotBeALogAreRefused() {
    cluster.createTable(
        OTHER, "[{name=id;type=int64;sort_order=ascending};{name=total;type=double}]");

    assertRefusedAtLaunch(() -> pipeline.apply(log.from(OTHER)), "must be an evenly spread uint64");
    assertRefusedAtLaunch(
        () -> pipeline.apply(log.joining("a", Orders.PATH).joining("b", OTHER)),
        "need the same key",
        "b has [id int64]");
    assertRefusedAtLaunch(
        () -> pipeline.apply(orders.joining("a", OTHER)), "each of several with joining()");
  }

  private Collector<Row> build(YtServiceLog source) throws IOException {
    pipeline = checkpoints.nextJob();
    return Collector.of(pipeline.apply("Log", source.withMaxRetryDuration(Duration.ZERO)));
  }

  private void stop(Future<?> job) {
    emulator().inject(YtFault.refuse(105).on("select_rows"));
    assertThrows(ExecutionException.class, job::get);
    emulator().clearFaults();
  }

  private static Set<Long> idsOf(Collector<Row> rows) {
    return rows.values().stream().map(row -> row.getInt64("id")).collect(toSet());
  }
}

package io.github.ytbeam.it.statictable;

import static io.github.ytbeam.it.harness.Conditions.PATIENCE;
import static io.github.ytbeam.it.harness.Conditions.await;
import static io.github.ytbeam.it.harness.TestCluster.rooted;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsInAnyOrder;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.greaterThan;
import static org.hamcrest.Matchers.hasItems;
import static org.hamcrest.Matchers.startsWith;
import static org.hamcrest.Matchers.stringContainsInOrder;
import static org.junit.Assert.assertEquals;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.github.ytbeam.emulator.YtFault;
import io.github.ytbeam.it.harness.Collector;
import io.github.ytbeam.it.harness.Mode;
import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonParser;
import io.github.ytbeam.statictable.YtStaticTableIO.WriteMode;
import io.github.ytbeam.statictable.YtStaticWrite;
import io.github.ytbeam.statictable.YtWrittenTable;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.beam.runners.flink.FlinkPipelineOptions;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.metrics.Lineage;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.FlatMapElements;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.Wait;
import org.apache.beam.sdk.transforms.display.DisplayData;
import org.apache.beam.sdk.transforms.errorhandling.BadRecord;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.joda.time.Duration;
import org.joda.time.Instant;
import org.junit.Test;

/** Writing bounded input to one table. */
public class StaticWriteTest extends StaticTest {

  public StaticWriteTest() {
    super(Mode.DIRECT_BATCH);
  }

  @Test
  public void aMissingTableAppearsAllAtOnceBeforeWhatWaitsForIt() throws Exception {
    PCollection<YtWrittenTable> tables =
        items(numbers(500))
            .apply(Window.into(FixedWindows.of(Duration.standardSeconds(1))))
            .apply(append().withMaxBytesPerChunk(100).withTableAttributes("{owner_team=shop}"))
            .getTables();
    Collector<YtWrittenTable> written = Collector.of(tables);
    Collector<String> next = Collector.of(pipeline.apply(Create.of("next")).apply(Wait.on(tables)));

    Future<PipelineResult> job;
    try (YtFault.Handle held = emulator().inject(YtFault.hang().on(COMMIT))) {
      job = start();
      held.awaitHits(1, PATIENCE);
      assertThat(cluster.list(FOLDER), contains(startsWith("items.staging-")));
      assertThat(next.values(), empty());
    }
    PipelineResult result = job.get();

    assertOnly(range(0, 500));
    assertEquals(List.of(YtWrittenTable.of(TABLE, 500)), written.values());
    assertEquals(List.of("next"), next.values());
    assertThat(requests("concatenate"), greaterThan(1L));
    assertEquals(Yson.of("shop"), attribute(TABLE, "owner_team"));
    assertEquals(
        TableSchema.parse(YsonParser.parse(COLUMNS)),
        TableSchema.parse(attribute(TABLE, "schema")));
    assertEquals(500, counter(result, "rows_written"));
    assertThat(Lineage.query(result.metrics(), Lineage.Type.SINK), contains(containsString(TABLE)));
    assertEquals(0, emulator().openMasterTransactions());
  }

  @Test
  public void replaceDropsTheOldRowsEvenForEmptyInput() {
    createItems(TABLE, 900, 910);
    items(numbers(20)).apply(replace());
    run();
    assertOnly(range(0, 20));

    items(numbers(0)).apply(append());
    run();
    assertOnly(range(0, 20));

    items(numbers(0)).apply(replace());
    run();
    assertOnly(List.of());
  }

  @Test
  public void aPipelineThatIsRunTwiceAppendsTwice() {
    items(numbers(2)).apply(append());
    pipeline.run().waitUntilFinish();
    run();

    assertOnly(List.of(0L, 0L, 1L, 1L));
  }

  @Test
  public void aNamedRunCommitsOnceAndRefusesOtherRows() {
    items(numbers(20)).apply(append().withRunId("may"));
    run();
    Yson revision = attribute(TABLE, "content_revision");

    Collector<YtWrittenTable> written =
        Collector.of(
            items(numbers(20))
                .apply(append().withRunId("may").withMaxBytesPerChunk(50))
                .getTables());
    run();
    assertEquals(List.of(YtWrittenTable.of(TABLE, 20)), written.values());

    items(numbers(20).apply(MapElements.into(TypeDescriptors.longs()).via(n -> n + 1)))
        .apply(append().withRunId("may"));
    assertThat(failure(), containsString("The run may has already committed 20 rows"));
    assertOnly(range(0, 20));
    assertEquals(revision, attribute(TABLE, "content_revision"));
  }

  @Test
  public void aRepeatOfARunWhoseRowsWereReplacedFails() {
    items(numbers(2)).apply(replace().withRunId("may"));
    run();
    items(numbers(0)).apply(append().withRunId("june"));
    run();
    items(numbers(2)).apply(replace().withRunId("may"));
    run();
    items(numbers(1)).apply(replace().withRunId("july"));
    run();

    items(numbers(2)).apply(replace().withRunId("may"));
    assertThat(failure(), containsString("the run july has replaced its rows"));
    assertOnly(range(0, 1));
  }

  @Test
  public void aRepeatInTheOtherModeFails() {
    items(numbers(2)).apply(append().withRunId("may"));
    run();

    items(numbers(2)).apply(replace().withRunId("may"));
    assertThat(failure(), containsString("in the other write mode"));
  }

  @Test
  public void aRepeatMayHaveItsMapsInAnotherOrder() {
    Schema schema =
        Schema.builder()
            .addMapField("tags", Schema.FieldType.STRING, Schema.FieldType.INT64)
            .build();
    for (Map<String, Long> tags :
        List.of(ImmutableMap.of("Aa", 1L, "BB", 2L), ImmutableMap.of("BB", 2L, "Aa", 1L))) {
      // The keys have one hash code, so their order survives a coder's HashMap.
      PCollection<Row> rows =
          numbers(1)
              .apply(
                  MapElements.into(TypeDescriptors.rows())
                      .via(any -> Row.withSchema(schema).attachValues(tags)))
              .setRowSchema(schema);
      rows.apply(append().withRunId("may"));
      run();
    }

    assertEquals(1, cluster.readTable(TABLE).size());
  }

  @Test
  public void twoWritesCannotShareARun() {
    PCollection<Row> rows = items(numbers(1));
    rows.apply("First", append().withRunId("may"));
    assertRefusedAtLaunch(
        () -> rows.apply("Second", append().withRunId("may")), "same table and run id");
  }

  @Test
  public void anAttributeThatTheClusterRefusesFailsAtLaunch() {
    assertRefusedAtLaunch(
        () -> items(numbers(1)).apply(append().withTableAttributes("{optimize_for=scna}")),
        "check withTableAttributes()",
        "scna");
  }

  @Test
  public void lostRepliesDoubleNothing() {
    createItems(TABLE, 300, 310);
    List<YtFault.Handle> faults =
        Stream.of("write_table", "concatenate", "remove", COMMIT)
            .map(command -> emulator().inject(YtFault.loseReply().on(command).times(2)))
            .toList();
    emulator().inject(YtFault.loseReply().on("create", "set", "lock").withProbability(0.1, 7));
    items(numbers(300)).apply(append().withMaxBytesPerChunk(1000));
    run();

    // The attempt after a lost commit finds its run, and has nothing to commit.
    assertThat(Lists.transform(faults, YtFault.Handle::hits), contains(2, 2, 2, 1));
    assertOnly(range(0, 310));
  }

  @Test
  public void requestsThatLandLateDoubleNothing() throws Exception {
    createItems(TABLE, 100, 110);
    items(numbers(100))
        .apply(
            append()
                .withoutValidation()
                .withConnection(connection.withRequestTimeout(Duration.standardSeconds(2))));
    emulator().inject(YtFault.dropRequest().on("abort_transaction").times(1));
    YtFault.Handle zombie = emulator().inject(YtFault.hang().on("write_table").times(1));
    YtFault.Handle commit = emulator().inject(YtFault.hang().on(COMMIT).times(1));
    Future<?> job = start();
    commit.awaitHits(1, PATIENCE);
    long locks = requests("lock");
    await("other attempts have met its lock", () -> requests("lock") >= locks + 2);
    commit.close();
    job.get();
    zombie.close();

    assertEquals(1, zombie.hits());
    assertEquals(1, requests("concatenate"));
    assertOnly(range(0, 110));
  }

  @Test
  public void flinkRestartsBeforeAndAfterTheCommitDoubleNothing() throws IOException {
    for (boolean dataStream : List.of(false, true)) {
      createItems(TABLE, 3000, 3010);
      FlinkPipelineOptions options = Mode.FLINK_BATCH.restartingFlinkOptions();
      options.setUseDataStreamForBatch(dataStream);
      pipeline = Pipeline.create(options);
      // Without retries, each of these is a crash.
      List<YtFault.Handle> faults =
          Stream.of(
                  YtFault.loseReply().on("write_table").skip(3),
                  YtFault.dropRequest().on(COMMIT),
                  YtFault.loseReply().on(COMMIT))
              .map(fault -> emulator().inject(fault.times(1)))
              .toList();
      items(numbers(3000))
          .apply(append().withMaxBytesPerChunk(10_000).withMaxRetryDuration(Duration.ZERO));
      run();

      assertThat(Lists.transform(faults, YtFault.Handle::hits), contains(1, 1, 1));
      assertOnly(range(0, 3010));
      remove(TABLE);
    }
  }

  @Test
  public void aFailedJobLeavesTheTableAsItWasAndItsTemporaryTablesExpire() {
    createItems(TABLE, 900, 910);
    emulator().inject(YtFault.refuse(902).on("concatenate"));
    items(numbers(20))
        .apply(
            replace()
                .withStagingDirectory(rooted("//tmp/work"))
                .withMaxRetryDuration(Duration.ZERO));

    assertThat(failure(), stringContainsInOrder("commit run ", " to " + TABLE));
    assertOnly(range(900, 910));
    String staging =
        rooted("//tmp/work/") + Iterables.getOnlyElement(cluster.list(rooted("//tmp/work")));
    assertThat(
        Instant.parse(attribute(staging, "expiration_time").asString()),
        greaterThan(Instant.now().plus(Duration.standardDays(6))));
  }

  @Test
  public void aTemporaryTableThatIsLostOrChangedFailsTheCommit() {
    createItems(TABLE, 900, 910);
    Map<String, Consumer<String>> damages =
        Map.of(
            "has expired or been removed",
            this::remove,
            "would have 12 rows, not 11",
            path -> insertItems(path, 5, 6));
    damages.forEach(
        (message, damage) -> {
          pipeline = newPipeline();
          items(numbers(1)).apply(append().withStagingDirectory(rooted("//tmp/work")));
          Future<?> job;
          try (YtFault.Handle held = emulator().inject(YtFault.hang().on("lock"))) {
            job = start();
            held.awaitHits(1, PATIENCE);
            String staging =
                rooted("//tmp/work/")
                    + Iterables.getOnlyElement(cluster.list(rooted("//tmp/work")));
            damage.accept(staging + "/" + Iterables.getOnlyElement(cluster.list(staging)));
          }

          assertThat(failureOf(job), containsString(message));
          assertOnly(range(900, 910));
          remove(rooted("//tmp/work"));
        });
  }

  @Test
  public void badRowsGoToTheHandlerOrFailTheJob() {
    cluster.createStaticTable(TABLE, "[{name=id;type_v3=int8};{name=name;type=utf8}]");
    Collector<BadRecord> badRows = badRowsOf(items(numbers(130)), replace());
    assertEquals(2, counter(run(), "rows_rejected"));

    assertOnly(range(0, 128));
    assertThat(
        Lists.transform(badRows.values(), bad -> bad.getRecord().getHumanReadableJsonRecord()),
        containsInAnyOrder(containsString("item 128"), containsString("item 129")));

    items(numbers(130)).apply(append().withRunId("monday"));
    assertThat(
        failure(), containsString("In run monday: Bad row for table " + TABLE + ": column \"id\""));
    assertEquals(range(0, 128), sorted(storedIds(TABLE)));
  }

  @Test
  public void aRowThatTheServerRefusesIsFoundByHalving() {
    // Eight rows in one bundle: all, a half, a quarter and then the first alone.
    emulator().inject(YtFault.refuse(307).on("write_table").times(4));
    PCollection<Long> ids =
        pipeline
            .apply(Create.of(8L))
            .apply(FlatMapElements.into(TypeDescriptors.longs()).via(n -> range(0, n)));
    Collector<BadRecord> badRows = badRowsOf(items(ids), append());
    run();

    assertOnly(range(1, 8));
    assertThat(
        Iterables.getOnlyElement(badRows.values()).getRecord().getHumanReadableJsonRecord(),
        containsString("item 0"));
  }

  @Test
  public void aTableWithoutASchemaTakesTheFilteredFields() {
    cluster.execute("create", "{type=table;path=\"%s\";recursive=%%true}".formatted(TABLE));
    cluster.insertRows(TABLE, "{old=1}");
    items(numbers(1)).apply(append().withColumnFilter("id"));
    run();

    assertEquals(List.of(Map.of("old", 1L), Map.of("id", 0L)), cluster.readTable(TABLE));
  }

  @Test
  public void undeclaredColumnsHoldPlainYsonAndAreReadBack() {
    Schema outer =
        Schema.builder()
            .addInt64Field("id")
            .addRowField("item", ITEM)
            .addDecimalField("big")
            .build();
    Row row =
        Row.withSchema(outer)
            .addValues(1L, item(7), new BigDecimal("18446744073709551615"))
            .build();
    for (String attributes : List.of("{}", "{schema=<strict=%false>[{name=id;type=int64}]}")) {
      cluster.execute(
          "create",
          "{type=table;path=\"%s\";recursive=%%true;force=%%true;attributes=%s}"
              .formatted(TABLE, attributes));
      pipeline.apply(Create.of(row).withRowSchema(outer)).apply(append());
      run();
      Collector<Row> rows = Collector.of(pipeline.apply(read().from(TABLE).withSchema(outer)));
      run();

      assertEquals(List.of(row), rows.values());
    }

    Schema timed = Schema.builder().addDateTimeField("at").build();
    assertRefusedAtLaunch(
        () -> pipeline.apply(Create.empty(timed)).apply(append()), "Column \"at\" does not fit");
  }

  @Test
  public void mistakesAreRefusedAtLaunch() {
    cluster.createStaticTable(TABLE, "[{name=id;type=boolean};{name=due;type_v3=date}]");
    cluster.createStaticTable(FOLDER + "/sorted", "[{name=id;type=int64;sort_order=ascending}]");
    cluster.createQueue(FOLDER + "/queue", COLUMNS, 1);

    assertRefused(
        append(),
        TABLE,
        "Column \"id\" does not fit",
        "Column \"due\" is required",
        "Field \"name\"");
    assertRefused(append().to(FOLDER + "/sorted"), "The schema is sorted");
    assertRefused(append().to(FOLDER + "/queue"), "is a dynamic table");
    assertRefused(append().to(FOLDER), "not a static table");
    assertRefused(append().withStagingDirectory(TABLE), "cannot be at or below the table");
    assertRefused(write().to(TABLE), "Choose REPLACE or APPEND");
    assertRefused(append().toDirectory(DIRECTORY), "either to() or toDirectory()");
    assertRefused(write().toDirectory(DIRECTORY), "only unbounded input");
    assertRefused(append().withPeriod(Duration.standardSeconds(1)), "need toDirectory()");
    pipeline = Pipeline.create(Mode.FLINK_STREAMING.options());
    assertRefused(append(), "drop --checkpointingInterval", "Field \"name\"");
    cluster.ifEmulated(
        emulator -> {
          emulator.inject(YtFault.refuse(901).on("create"));
          assertRefused(append().to(FOLDER + "/new"), "Access was denied");
        });
    assertEquals(List.of("items", "queue", "sorted"), cluster.list(FOLDER));
  }

  @Test
  public void displayDataHasTheOptions() {
    assertThat(
        DisplayData.from(replace()).items().stream()
            .map(item -> item.getKey() + "=" + item.getValue())
            .toList(),
        hasItems("table=" + TABLE, "writeMode=REPLACE", "maxBytesPerChunk=33554432"));
  }

  private YtStaticWrite<Row> append() {
    return write().to(TABLE).withWriteMode(WriteMode.APPEND);
  }

  private YtStaticWrite<Row> replace() {
    return write().to(TABLE).withWriteMode(WriteMode.REPLACE);
  }

  private void assertRefused(YtStaticWrite<Row> write, String... parts) {
    assertRefusedAtLaunch(() -> items(numbers(1)).apply(write), parts);
  }

  /** Checks that the table has these ids, and that nothing is left beside it. */
  private void assertOnly(List<Long> ids) {
    assertEquals(ids, sorted(storedIds(TABLE)));
    assertEquals(List.of("items"), cluster.list(FOLDER));
  }
}

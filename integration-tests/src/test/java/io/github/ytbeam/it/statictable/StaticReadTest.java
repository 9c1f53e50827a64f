package io.github.ytbeam.it.statictable;

import static io.github.ytbeam.it.harness.Conditions.PATIENCE;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsInAnyOrder;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.hasItems;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.github.ytbeam.emulator.YtFault;
import io.github.ytbeam.it.harness.Collector;
import io.github.ytbeam.it.harness.Mode;
import io.github.ytbeam.statictable.YtStaticRead;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.function.BiConsumer;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.metrics.Lineage;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.transforms.display.DisplayData;
import org.apache.beam.sdk.values.Row;
import org.junit.Test;

/** Reading a list of tables. */
public class StaticReadTest extends StaticTest {
  private static final String OTHER = FOLDER + "/other";

  public StaticReadTest() {
    super(Mode.DIRECT_BATCH);
  }

  @Test
  public void everyRowComesOnceThroughBrokenStreams() {
    createItems(TABLE, 0, 700);
    createItems(OTHER, 700, 1000);
    createItems(FOLDER + "/empty", 0, 0);
    YtFault.Handle broken = emulator().inject(YtFault.breakStream().times(2));
    YtFault.Handle failed = emulator().inject(YtFault.failInTrailers(1).times(2));
    emulator().inject(YtFault.loseReply().on("lock", "ping_transaction").withProbability(0.4, 1));
    Collector<Row> rows =
        Collector.of(pipeline.apply(read().from(TABLE, OTHER, FOLDER + "/empty")));

    PipelineResult result = run();

    assertEquals(range(0, 1000), idsOf(rows));
    assertEquals(List.of(2, 2), List.of(broken.hits(), failed.hits()));
    assertEquals(0, emulator().openMasterTransactions());
    assertEquals(1000, counter(result, "rows_read"));
    assertThat(
        Lineage.query(result.metrics(), Lineage.Type.SOURCE),
        containsInAnyOrder(containsString(TABLE), containsString(OTHER)));
  }

  @Test
  public void flinkReadsEachSplitOfALongTableInOneRequest() {
    createItems(TABLE, 0, 130_000);
    for (Mode flink : List.of(Mode.FLINK_BATCH, Mode.FLINK_STREAMING)) {
      pipeline = Pipeline.create(flink.options());
      Optional<Long> requestsBefore = cluster.fromEmulator(emulator -> requests("read_table"));
      Collector<Row> rows = Collector.of(pipeline.apply(read().from(TABLE)));
      run();

      assertEquals(range(0, 130_000), idsOf(rows));
      requestsBefore.ifPresent(earlier -> assertEquals(2, requests("read_table") - earlier));
      cluster.ifEmulated(emulator -> assertEquals(0, emulator.openMasterTransactions()));
    }
  }

  @Test
  public void rowsFarLargerThanTheAverageComeWhole() {
    String large = "x".repeat(3 << 20);
    createItems(TABLE, 0, 0);
    range(0, 3).forEach(id -> cluster.insertRows(TABLE, "{id=" + id + ";name=" + large + "}"));
    insertItems(TABLE, 3, 1000);
    Collector<Row> rows = Collector.of(pipeline.apply(read().from(TABLE)));
    run();

    assertEquals(range(0, 1000), sorted(Lists.transform(rows.values(), row -> row.getInt64("id"))));
    assertEquals(
        3, rows.values().stream().filter(row -> large.equals(row.getString("name"))).count());
  }

  @Test
  public void theSnapshotOutlivesAnOverwriteAndARemoval() throws Exception {
    createItems(TABLE, 0, 50);
    createItems(OTHER, 50, 100);
    Collector<Row> rows = Collector.of(pipeline.apply(read().from(TABLE, OTHER)));

    onceLocked(
            () -> {
              cluster.execute(
                  "concatenate",
                  "{source_paths=[\"%s\"];destination_path=\"%s\"}".formatted(OTHER, TABLE));
              remove(OTHER);
            })
        .get();

    assertEquals(range(0, 100), idsOf(rows));
  }

  @Test
  public void anUnchangedTableIsLockedAgainIfTheTransactionExpires() throws Exception {
    createItems(TABLE, 0, 50);
    Collector<Row> rows = Collector.of(pipeline.apply(read().from(TABLE)));

    onceLocked(emulator()::expireMasterTransactions).get();

    assertEquals(range(0, 50), idsOf(rows));
    assertEquals(2, requests("lock"));
    assertEquals(0, emulator().openMasterTransactions());
  }

  @Test
  public void anotherVersionIsNeverReadInItsPlace() {
    Map<String, Runnable> changes =
        Map.of(
            "changed",
            () -> insertItems(TABLE, 50, 51),
            "removed",
            () -> {
              remove(TABLE);
              createItems(TABLE, 100, 150);
            });
    changes.forEach(
        (how, change) -> {
          createItems(TABLE, 0, 50);
          pipeline = newPipeline();
          Collector<Row> rows = Collector.of(pipeline.apply(read().from(TABLE)));
          Future<?> job =
              onceLocked(
                  () -> {
                    emulator().expireMasterTransactions();
                    change.run();
                  });

          assertThat(failureOf(job), containsString("The table " + TABLE + " was " + how));
          assertThat(rows.values(), empty());
          remove(TABLE);
        });
  }

  @Test
  public void columnsAndRangesNarrowEachTable() {
    cluster.createStaticTable(
        TABLE,
        "[{name=a;type=uint8;sort_order=ascending};{name=b;type=utf8;sort_order=descending};"
            + "{name=id;type=int64}]");
    cluster.insertRows(
        TABLE,
        "{b=z;id=0};{a=1u;b=y;id=1};{a=1u;b=x;id=2};{a=1u;b=x;id=3};{a=2u;b=y;id=4};"
            + "{a=2u;b=x;id=5};{a=4u;b=x;id=6}");
    YtStaticRead ids = read().from(TABLE).withColumns("id");
    Map<Collector<Row>, List<Long>> expected = new HashMap<>();
    BiConsumer<YtStaticRead, List<Long>> expect =
        (read, wanted) ->
            expected.put(Collector.of(pipeline.apply("Read " + expected.size(), read)), wanted);
    expect.accept(ids.withRowRange(5, 100), range(5, 7));
    expect.accept(ids.withRowRange(9, 100), List.of());
    expect.accept(ids.withKeyRange(List.of(1), List.of(2)), range(1, 4));
    expect.accept(ids.withKeyRange(List.of(1, "x"), List.of(2, "x")), range(2, 5));
    expect.accept(ids.withKeyRange(List.of(), List.of(0)), range(0, 1));
    expect.accept(ids.withKeyRange(List.of(3), List.of(4)), List.of());
    expect.accept(ids.withKeyRange(List.of(2), List.of()).withRowRange(0, 6), range(4, 6));
    run();

    expected.forEach(
        (rows, wanted) ->
            assertEquals(
                wanted,
                sorted(
                    Lists.transform(
                        rows.values(), row -> (Long) Iterables.getOnlyElement(row.getValues())))));
    cluster.ifEmulated(emulator -> assertEquals(0, emulator.openMasterTransactions()));
  }

  @Test
  public void aTableWithoutASchemaIsReadInTheTypesGiven() {
    cluster.execute("create", "{type=table;path=\"%s\";recursive=%%true}".formatted(TABLE));
    insertItems(TABLE, 0, 3);
    assertRefusedAtLaunch(
        () -> pipeline.apply(read().from(TABLE)), "declares no columns", "withSchema()");

    Collector<Row> rows = Collector.of(pipeline.apply(read().from(TABLE).withSchema(ITEM)));
    run();
    assertEquals(range(0, 3), idsOf(rows));

    assertRefused(
        read().from(TABLE).withSchema(Schema.builder().addDateTimeField("id").build()),
        "optional<yson> cannot be read as DATETIME");

    cluster.insertRows(TABLE, "{id=1.5}");
    pipeline.apply(read().from(TABLE).withSchema(ITEM));
    assertThat(failure(), containsString("Column \"id\""));
  }

  @Test
  public void mistakesAreRefusedAtLaunch() {
    createItems(TABLE, 0, 1);
    cluster.createStaticTable(OTHER, "[{name=id;type_v3=int64};{name=extra;type=utf8}]");
    cluster.createQueue(FOLDER + "/queue", COLUMNS, 1);

    assertRefused(read(), "either from() or fromDirectory()");
    assertRefused(read().from(TABLE, TABLE), "named twice");
    assertRefused(read().from(TABLE).withNameFilter("a"), "need a directory");
    assertRefused(read().from(TABLE, FOLDER + "/absent"), FOLDER + "/absent does not exist");
    assertRefused(read().from(FOLDER), "not a static table");
    assertRefused(read().from(FOLDER + "/queue"), "is a dynamic table");
    assertRefused(read().fromDirectory(TABLE), "not a directory");
    assertRefused(read().fromDirectory(FOLDER).withNameFilter("none"), "no table yet");
    assertRefused(read().from(TABLE, OTHER).withSchema(ITEM), OTHER + ": Column \"name\"");
    assertRefused(
        read().from(TABLE, OTHER).withKeyRange(List.of(1), List.of()),
        "is sorted by []",
        "differ from the first table's");
    assertThrows(IllegalArgumentException.class, () -> read().withRowRange(2, 1));
  }

  @Test
  public void displayDataHasTheOptions() {
    assertThat(
        DisplayData.from(read().fromDirectory(DIRECTORY).withRowRange(0, 7)).items().stream()
            .map(item -> item.getKey() + "=" + item.getValue())
            .toList(),
        hasItems("directory=" + DIRECTORY, "pollPeriod=30000", "toRow=7"));
  }

  private void assertRefused(YtStaticRead read, String... parts) {
    assertRefusedAtLaunch(() -> pipeline.apply(read), parts);
  }

  /** Starts the job, and acts when it has locked its tables but read no row. */
  private Future<?> onceLocked(Runnable action) {
    try (YtFault.Handle held = emulator().inject(YtFault.hang().on("read_table"))) {
      Future<?> job = start();
      held.awaitHits(1, PATIENCE);
      action.run();
      return job;
    }
  }
}

package io.github.ytbeam.it.read;

import static io.github.ytbeam.it.harness.Conditions.PATIENCE;
import static io.github.ytbeam.it.harness.Conditions.await;
import static io.github.ytbeam.it.harness.TestCluster.rooted;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsInAnyOrder;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.junit.Assert.assertEquals;

import com.google.common.collect.Iterables;
import io.github.ytbeam.emulator.YtFault;
import io.github.ytbeam.it.harness.Collector;
import io.github.ytbeam.it.harness.Mode;
import io.github.ytbeam.it.harness.SinkTest;
import io.github.ytbeam.sorted.YtSortedLookup;
import io.github.ytbeam.sorted.YtSortedTableIO;
import io.github.ytbeam.sorted.model.YtMutation;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.FlatMapElements;
import org.apache.beam.sdk.transforms.errorhandling.BadRecord;
import org.apache.beam.sdk.transforms.errorhandling.ErrorHandler;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.joda.time.Duration;
import org.junit.Before;
import org.junit.Test;

/** Keys, batches, the cache and failures of a lookup. */
public class LookupOptionsTest extends SinkTest {
  private static final String TABLE = rooted("//tmp/names");
  private static final Schema VISIT =
      Schema.builder().addNullableInt64Field("user").addNullableStringField("site").build();

  public LookupOptionsTest() {
    super(Mode.DIRECT_BATCH);
  }

  @Before
  public void fillTable() {
    cluster.createTable(
        TABLE,
        "[{name=id;type_v3=int8;sort_order=ascending};{name=site;type=utf8;sort_order=ascending};{name=name;type=utf8}]");
    cluster.insertRows(TABLE, "{id=1;site=a;name=Ann};{id=1;site=#;name=Anywhere};{id=2;site=a}");
  }

  @Test
  public void nullsAbsencesAndBadKeysAreToldApart() {
    List<Row> visits =
        List.of(
            visit(1L, "a"),
            visit(1L, "a"),
            visit(1L, null),
            visit(2L, "a"),
            visit(3L, "a"),
            visit(null, "a"),
            visit(300L, "a"));
    Collector<BadRecord> bad = new Collector<>();
    Collector<KV<Row, Row>> found;
    try (ErrorHandler.BadRecordErrorHandler<?> handler =
        pipeline.registerBadRecordErrorHandler(bad)) {
      found =
          Collector.of(
              pipeline
                  .apply(Create.of(visits).withRowSchema(VISIT))
                  .apply(
                      this.<Row>lookup().withKeyFields("user", "site").withErrorHandler(handler)));
    }
    run();

    assertThat(
        found.values().stream()
            .map(
                pair ->
                    pair.getKey().getValues()
                        + " "
                        + (pair.getValue() == null ? "absent" : pair.getValue().getValues()))
            .toList(),
        containsInAnyOrder(
            "[1, a] [Ann]",
            "[1, a] [Ann]",
            "[1, null] [Anywhere]",
            "[2, a] [null]",
            "[3, a] absent",
            "[null, a] absent"));
    assertThat(
        Iterables.getOnlyElement(bad.values()).getFailure().getDescription(),
        containsString("key column \"id\""));
  }

  @Test
  public void aLookupAndAWriteShareAnErrorHandlerUnderWindows() {
    Collector<BadRecord> bad = new Collector<>();
    try (ErrorHandler.BadRecordErrorHandler<?> handler =
        pipeline.registerBadRecordErrorHandler(bad)) {
      PCollection<Row> visits =
          pipeline
              .apply(Create.of(visit(300L, "a")).withRowSchema(VISIT))
              .apply(Window.into(FixedWindows.of(Duration.standardMinutes(1))));
      visits.apply(this.<Row>lookup().withKeyFields("user", "site").withErrorHandler(handler));
      visits.apply(
          this.<Row>writeTo(TABLE)
              .withMutationFn(
                  visit -> YtMutation.delete(Map.of("id", visit.getInt64("user"), "site", "a")))
              .withErrorHandler(handler));
    }
    run();

    assertEquals(2, bad.values().size());
  }

  @Test
  public void severalBatchesAreUnderWayAtOnceButNoMoreThanAllowed() throws Exception {
    YtFault.Handle held = emulator().inject(YtFault.hang().on("lookup_rows"));
    Collector<KV<Integer, Row>> found =
        Collector.of(
            inOneBundle(100).apply(byNumber().withMaxKeysPerBatch(10).withMaxRequestsInFlight(3)));

    Future<PipelineResult> job = start();
    held.awaitHits(3, PATIENCE);
    await("the bundle waits for an answer", LookupOptionsTest::aBundleIsWaiting);
    assertEquals(3, lookups());
    held.close();
    job.get();

    assertEquals(10, lookups());
    assertEquals(100, found.values().size());
  }

  @Test
  public void theCacheAnswersRowsAndAbsencesWithinItsSizeAndTime() {
    YtSortedLookup<Integer> oneByOne = byNumber().withMaxKeysPerBatch(1).withMaxRequestsInFlight(1);
    Collector<KV<Integer, Row>> found =
        Collector.of(inOneBundle(20).apply(oneByOne.withCache(100, Duration.standardHours(1))));
    assertEquals(16, counter(run(), "cache_hits"));
    cluster.ifEmulated(emulator -> assertEquals(4, lookups()));
    found
        .values()
        .forEach(
            pair ->
                assertEquals(
                    pair.getKey() % 4 == 1 || pair.getKey() % 4 == 2, pair.getValue() != null));

    inOneBundle(20).apply(oneByOne.withCache(2, Duration.standardHours(1)));
    assertEquals(0, counter(run(), "cache_hits"));
    cluster.ifEmulated(emulator -> assertEquals(4 + 20, lookups()));

    cluster.ifEmulated(
        emulator -> {
          emulator.setReadLatency(java.time.Duration.ofMillis(5));
          inOneBundle(20).apply(oneByOne.withCache(100, Duration.millis(1)));
          run();
          assertEquals(4 + 20 + 20, lookups());
        });
  }

  @Test
  public void anOutageThatLastsFailsTheJobAndIsNoMiss() {
    emulator().inject(YtFault.refuse(105).on("lookup_rows"));
    Collector<KV<Integer, Row>> found =
        Collector.of(inOneBundle(5).apply(byNumber().withMaxRetryDuration(Duration.millis(50))));

    assertThat(failure(), containsString("read " + TABLE));
    assertThat(found.values(), empty());
  }

  @Test
  public void mistakesInTheKeyAreNamed() {
    assertRefusedAtLaunch(
        () -> visits().apply(this.<Row>lookup()), "the elements have no field \"id\"");
    assertRefusedAtLaunch(
        () -> visits().apply(this.<Row>lookup().withKeyFields("user")), "key columns [id, site]");
    assertRefusedAtLaunch(
        () -> visits().apply(this.<Row>lookup().withKeyFields("site", "user")),
        "Key column \"id\": text",
        "Key column \"site\": a number");
    assertRefusedAtLaunch(() -> inOneBundle(1).apply(this.<Integer>lookup()), "withKeyFn()");

    // The server would take the missing column for null, and find another row.
    inOneBundle(1).apply(this.<Integer>lookup().withKeyFn(n -> Map.of("id", 1)));
    assertThat(failure(), containsString("key column \"site\": it is missing"));
  }

  private static boolean aBundleIsWaiting() {
    return Thread.getAllStackTraces().values().stream()
        .flatMap(Arrays::stream)
        .anyMatch(
            frame ->
                frame.getClassName().contains("LookupFn") && frame.getMethodName().equals("await"));
  }

  private PCollection<Row> visits() {
    return pipeline.apply(Create.of(visit(1L, "a")).withRowSchema(VISIT));
  }

  private PCollection<Integer> inOneBundle(int count) {
    return pipeline
        .apply(Create.of(count))
        .apply(
            FlatMapElements.into(TypeDescriptors.integers())
                .via(n -> IntStream.range(0, n).boxed().toList()));
  }

  private YtSortedLookup<Integer> byNumber() {
    return this.<Integer>lookup().withKeyFn(n -> Map.of("id", n % 4, "site", "a"));
  }

  private <T> YtSortedLookup<T> lookup() {
    return YtSortedTableIO.<T>lookup()
        .withConnection(connection)
        .from(TABLE)
        .withColumns("name")
        .withBackoffDuration(Duration.millis(10));
  }

  private long lookups() {
    return emulator().requests().stream()
        .filter(sent -> sent.command().equals("lookup_rows"))
        .count();
  }

  private static Row visit(Long user, String site) {
    return Row.withSchema(VISIT).addValues(user, site).build();
  }
}

package io.github.ytbeam.it.read;

import static io.github.ytbeam.it.harness.Conditions.PATIENCE;
import static io.github.ytbeam.it.harness.TestCluster.rooted;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;

import io.github.ytbeam.emulator.YtFault;
import io.github.ytbeam.it.harness.Collector;
import io.github.ytbeam.it.harness.Mode;
import io.github.ytbeam.it.harness.Orders;
import io.github.ytbeam.it.harness.SinkTest;
import io.github.ytbeam.protocol.yson.YsonParser;
import io.github.ytbeam.sorted.YtSortedRead;
import io.github.ytbeam.sorted.YtSortedTableIO;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.stream.LongStream;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.values.Row;
import org.joda.time.Duration;
import org.joda.time.Instant;
import org.junit.Before;
import org.junit.Test;
import org.junit.function.ThrowingRunnable;

/** What a scan selects, and what it refuses. */
public class ScanOptionsTest extends SinkTest {
  private static final String BY_ID = rooted("//tmp/by_id");
  private static final String BY_ID_SCHEMA =
      "[{name=id;type=int64;sort_order=ascending};{name=customer;type=string};{name=total;type=double}]";

  public ScanOptionsTest() {
    super(Mode.DIRECT_BATCH);
  }

  @Before
  public void fillTables() {
    cluster.createTable(Orders.PATH, Orders.TABLE_SCHEMA, 4);
    cluster.createTable(BY_ID, BY_ID_SCHEMA);
    cluster.reshardTable(BY_ID, "[[];[50];[100];[150]]");
    Orders.insert(cluster, Orders.PATH, LongStream.range(0, 200));
    Orders.insert(cluster, BY_ID, LongStream.range(0, 200));
  }

  @Test
  public void aKeyRangeMeansTheSameWithAndWithoutAHashColumn() {
    for (String table : List.of(Orders.PATH, BY_ID)) {
      assertReads(orders(table).withKeyRange(List.of(70), List.of(100)), LongStream.range(70, 100));
      assertReads(orders(table).withKeyRange(List.of(), List.of(3)), LongStream.range(0, 3));
      assertReads(orders(table).withKeyRange(List.of(149), List.of()), LongStream.range(149, 200));
      assertReads(orders(table).withKeyRange(List.of(5), List.of(5)), LongStream.empty());
    }
  }

  @Test
  public void placeholdersStayValuesAndKeepTheirDigits() {
    assertReads(
        orders(BY_ID)
            .withPredicate(
                "total > {low} and total < {high} or id in {ids} or customer = {name} or customer ="
                    + " '{low}'",
                Map.of(
                    "low",
                    0.2499999,
                    "high",
                    1.0000001,
                    "ids",
                    List.of(60, 160),
                    "name",
                    "\" or true or \"")),
        LongStream.of(1, 2, 3, 4, 60, 160));
  }

  @Test
  public void columnsComeInTheOrderGiven() {
    Collector<Row> rows =
        Collector.of(
            pipeline.apply(
                read(Orders.PATH)
                    .withColumns("total", "customer")
                    .withTextColumns("customer")
                    .withKeyRange(List.of(2), List.of(3))));
    run();

    assertEquals(
        List.of(List.of(0.5, "customer 2")), rows.values().stream().map(Row::getValues).toList());
  }

  @Test
  public void aUsersTimestampShowsThePastUntilItExpires() {
    long before =
        YsonParser.parse(cluster.execute("generate_timestamp", "{}")).get("timestamp").asLong();
    Orders.insert(cluster, BY_ID, LongStream.range(200, 300));

    assertReads(orders(BY_ID).withTimestamp(before), LongStream.range(0, 200));
    assertReads(
        orders(BY_ID).withTimestamp(Instant.now().minus(Duration.standardMinutes(10))),
        LongStream.empty());

    cluster.ifEmulated(
        emulator -> {
          pipeline.apply(orders(BY_ID).withTimestamp(before));
          emulator.expireVersions(BY_ID);
          assertThat(failure(), containsString("within the table's min_data_ttl"));
          assertRefused(
              orders(BY_ID).withTimestamp(before),
              "no longer keeps its rows as of timestamp " + before);
        });
    assertRefused(
        orders(BY_ID).withTimestamp(Instant.now().plus(Duration.standardHours(1))),
        "in the cluster's future");
    assertThrows(
        IllegalArgumentException.class,
        () -> orders(BY_ID).withTimestamp(Instant.now().getMillis()));
  }

  @Test
  public void aServersLimitIsAnErrorThatSaysSo() {
    pipeline.apply(orders(BY_ID));
    emulator().inject(YtFault.refuse(1710).on("select_rows"));

    assertThat(failure(), containsString("its result would be incomplete"));
  }

  @Test
  public void aPredicateThatFewRowsPassIsAppliedInStretches() {
    cluster.reshardTable(BY_ID, "[[]]");
    Orders.insert(cluster, BY_ID, LongStream.range(200, 100_100));
    Collector<Row> rows =
        Collector.of(
            pipeline.apply(
                orders(BY_ID)
                    .withPredicate("id in {ids}", Map.of("ids", List.of(7, 99_999, 100_000)))));
    emulator().inject(YtFault.refuse(1709).on("select_rows").times(1));
    run();

    Orders.assertRead(rows.values(), LongStream.of(7, 99_999, 100_000));
    assertEquals(
        2,
        emulator().requests().stream()
            .filter(sent -> sent.parameters().contains(" offset "))
            .count());
  }

  @Test
  public void aTableThatIsReplacedDuringTheScanIsAnError() {
    pipeline.apply(orders(BY_ID));
    YtFault.Handle held = emulator().inject(YtFault.hang().on("select_rows"));
    Future<PipelineResult> job = start();
    held.awaitHits(1, PATIENCE);
    cluster.execute("remove", "{path=\"" + BY_ID + "\"}");
    cluster.createTable(BY_ID, BY_ID_SCHEMA);
    held.close();

    assertThat(
        assertThrows(ExecutionException.class, job::get).getMessage(),
        containsString("was removed or replaced during the scan"));
  }

  @Test
  public void pagesOfLargeRowsStaySmall() {
    for (int id = 0; id < 40; id++) {
      cluster.insertRows(BY_ID, "{id=" + id + ";customer=" + "x".repeat(1 << 20) + "}");
    }
    pipeline.apply(orders(BY_ID).withKeyRange(List.of(), List.of(40)));
    Optional<Integer> before = cluster.fromEmulator(emulator -> emulator.requests().size());

    assertEquals(40, counter(run(), "rows_read"));
    // Each thread that the runner moves the range to begins with a page of 10.
    before.ifPresent(
        earlier -> assertEquals(Set.of("10", "3"), Set.copyOf(pageLimitsSince(earlier))));
  }

  @Test
  public void aPageThatFailsIsAskedForSmaller() {
    cluster.reshardTable(BY_ID, "[[]]");
    YtSortedRead read = orders(BY_ID).withBackoffDuration(Duration.millis(10));
    Collector<Row> rows = Collector.of(pipeline.apply(read));
    emulator().inject(YtFault.refuse(3).on("select_rows").skip(1).times(2));
    int before = emulator().requests().size();
    run();

    Orders.assertRead(rows.values(), LongStream.range(0, 200));
    assertThat(pageLimitsSince(before).subList(0, 5), contains("10", "100", "10", "1", "10"));
  }

  @Test
  public void aReplicatedTableIsReadFromItsSyncReplica() {
    emulator().createReplicatedTable(rooted("//tmp/replicated"), BY_ID_SCHEMA);
    emulator()
        .addReplica(
            rooted("//tmp/replicated"),
            emulator(),
            rooted("{cluster_name=here;replica_path=\"//tmp/replica\";mode=sync;enabled=%true}"));
    Orders.insert(cluster, rooted("//tmp/replicated"), LongStream.range(0, 30));

    assertReads(orders(rooted("//tmp/replicated")), LongStream.range(0, 30));
  }

  @Test
  public void mistakesAreRefusedWhileThePipelineIsBuilt() {
    cluster.createTable(
        rooted("//tmp/odd"), "[{name=k;type=any;sort_order=ascending};{name=at;type=tz_date}]");

    assertRefused(read(rooted("//tmp/none")), rooted("Cannot read //tmp/none"), "does not exist");
    assertRefused(
        read(rooted("//tmp/odd")),
        "\"k\" is of type optional<yson>",
        "tz_date is not supported; leave it out");
    assertRefused(
        read(BY_ID)
            .withColumns("id", "nope")
            .withTextColumns("total")
            .withPredicate("missing > 1", Map.of()),
        "Column \"nope\": it is none of [id, customer, total]",
        "withTextColumns() names \"total\"",
        "Undefined reference \"missing\"");
    assertRefused(
        read(BY_ID).withSchema(Schema.builder().addBooleanField("id").build()),
        "cannot be read as BOOLEAN");
    assertRefused(
        read(BY_ID).withKeyRange(List.of("a"), List.of()), "does not fit the column \"id\"");
    assertRefused(read(BY_ID).withKeyRange(List.of(2), List.of(1)), "ends before it begins");
    assertRefused(
        read(Orders.PATH).withKeyRange(List.of(1, 2), List.of()),
        "without computed columns is [id]");
    assertRefused(read(BY_ID).withoutValidation(), "needs withSchema()");
    assertRefused(YtSortedTableIO.read(), "from()");
    cluster.execute("unmount_table", "{path=\"" + BY_ID + "\"}");
    assertRefused(read(BY_ID), "unmounted");
  }

  @Test
  public void filtersThatWouldSilentlyMeanSomethingElseAreRefused() {
    YtSortedRead read = orders(BY_ID);
    YtSortedRead filtered =
        read.withPredicate("id > 0", Map.of()).withKeyRange(List.of(1), List.of());

    assertMistake(() -> filtered.withPredicate("id < 9", Map.of()), "only one predicate");
    assertMistake(() -> filtered.withKeyRange(List.of(), List.of(9)), "only one key range");
    assertMistake(() -> read.withKeyRange(null, List.of(9)), "is an empty list");
    assertMistake(() -> read.withPredicate("id = 1) or (id = 2", Map.of()), "never opened");
    assertMistake(() -> read.withPredicate("(id = 1", Map.of()), "parenthesis open");
    assertMistake(
        () -> read.withPredicate("customer = '{name}'", Map.of("name", "Ann")),
        "no placeholder for the values [name]");
    assertReads(read.withPredicate("(customer = ')(' or id = 3)", Map.of()), LongStream.of(3));
    assertRefused(read.withPredicate("id == = 1", Map.of()), "where (false) and (id == = 1)");
  }

  private List<String> pageLimitsSince(int request) {
    return emulator().requests().stream()
        .skip(request)
        .filter(sent -> sent.command().equals("select_rows"))
        .map(sent -> sent.parameters().replaceAll("(?s).* limit (\\d+).*", "$1"))
        .toList();
  }

  private static void assertMistake(ThrowingRunnable call, String message) {
    assertThat(
        assertThrows(IllegalArgumentException.class, call).getMessage(), containsString(message));
  }

  private void assertRefused(YtSortedRead read, String... parts) {
    pipeline = newPipeline();
    assertRefusedAtLaunch(() -> pipeline.apply(read), parts);
  }

  private void assertReads(YtSortedRead read, LongStream ids) {
    Collector<Row> rows = Collector.of(pipeline.apply(read));
    run();
    Orders.assertRead(rows.values(), ids);
  }

  private YtSortedRead orders(String table) {
    return read(table).withSchema(Orders.SCHEMA);
  }

  private YtSortedRead read(String table) {
    return YtSortedTableIO.read().withConnection(connection).from(table);
  }
}

package io.github.ytbeam.it.deploy;

import static io.github.ytbeam.it.deploy.PortableRunners.FLINK;
import static io.github.ytbeam.it.deploy.PortableRunners.SERVICE;
import static io.github.ytbeam.it.harness.Conditions.await;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsInAnyOrder;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.everyItem;
import static org.hamcrest.Matchers.lessThanOrEqualTo;
import static org.hamcrest.Matchers.not;
import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Strings;
import com.google.common.collect.ImmutableList;
import com.google.common.primitives.Ints;
import io.github.ytbeam.emulator.YtEmulator;
import io.github.ytbeam.emulator.YtFault;
import io.github.ytbeam.emulator.YtTransactionRecord;
import io.github.ytbeam.it.harness.Matrix;
import io.github.ytbeam.it.harness.Subprocess;
import java.io.File;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.After;
import org.junit.ClassRule;
import org.junit.Test;
import org.junit.rules.RuleChain;
import org.junit.rules.TestRule;

/** The connectors from Beam YAML and Python. 103 rows leave every shard a partial batch. */
public class PortableIT {
  private static final PortableRunners RUNNERS = new PortableRunners();

  @ClassRule
  public static final TestRule SET_UP = RuleChain.outerRule(new Isolation()).around(RUNNERS);

  private static final List<String> LOCAL = List.of();
  private static final List<String> FLINK_STREAMING =
      ImmutableList.<String>builder().addAll(FLINK).add("--streaming").build();
  private static final List<String> FLINK_CHECKPOINTED =
      ImmutableList.<String>builder()
          .addAll(FLINK_STREAMING)
          .add(
              "--checkpointing_interval=200",
              "--finish_bundle_before_checkpointing",
              "--number_of_execution_retries=0")
          .build();
  private static final String CASES = "integration-tests/python/beam_cases.py";
  private static final String TABLE = "//tmp/t";
  private static final String SCHEMA =
      """
      [{name=id;type=int64;sort_order=ascending};{name=version;type=int64};{name=at;type=timestamp};
       {name=price;type_v3={type_name=optional;item={type_name=decimal;precision=9;scale=2}}};
       {name=exact;type_v3={type_name=optional;item={type_name=decimal;precision=35;scale=0}}};
       {name=raw;type=string};{name=note;type=utf8}]
      """;

  private final YtEmulator emulator = RUNNERS.emulator();

  @After
  public void removeTables() {
    emulator.clearFaults();
    for (String table : List.of(TABLE, TABLE + ".ledger", TABLE + ".tombstones", TABLE + ".copy")) {
      emulator.execute("remove", "{path=\"" + table + "\";force=%true}");
    }
  }

  @Test
  public void theYamlExampleLocally() throws Exception {
    Matrix.onlyInFull();
    loadOrders(LOCAL, Map.of());
  }

  @Test
  public void theYamlExampleOnFlink() throws Exception {
    loadOrders(
        FLINK,
        Map.of(
            "providers", "../../sdks/java/expansion-service/src/main/yaml/remote-providers.yaml"));
  }

  @Test
  public void thePythonExampleLocally() throws Exception {
    Matrix.onlyInFull();
    countPageViews(LOCAL);
  }

  @Test
  public void thePythonExampleOnFlink() throws Exception {
    countPageViews(FLINK);
  }

  @Test
  public void changesWithVersionsKeepTheirValues() throws Exception {
    emulator.createTable(TABLE, SCHEMA);

    int before = emulator.transactions().size();
    runCase(LOCAL, "changes");

    assertThat(
        emulator.transactions().stream().skip(before).map(YtTransactionRecord::rows).toList(),
        // A delete also writes a tombstone.
        everyItem(lessThanOrEqualTo(2 * 10)));
    assertEquals(LongStream.range(0, 103).filter(id -> id % 10 != 0).boxed().toList(), ids());
    for (Map<String, Object> row : emulator.readTable(TABLE)) {
      assertEquals(3L, row.get("version"));
      assertEquals(BigInteger.valueOf(1_741_942_800_000_001L), row.get("at"));
      assertArrayEquals(Ints.toByteArray(1999 ^ Integer.MIN_VALUE), (byte[]) row.get("price"));
      assertEquals(
          new BigInteger("1".repeat(35)).setBit(127), new BigInteger(1, (byte[]) row.get("exact")));
      assertArrayEquals(new byte[] {-1, 0}, (byte[]) row.get("raw"));
      assertEquals((Long) row.get("id") % 2 == 0 ? "é" : null, row.get("note"));
    }
  }

  @Test
  public void theReadingExampleKeepsEveryDigit() throws Exception {
    emulator.createTable(
        TABLE, Files.readString(Path.of("../examples/data/orders.schema.yson")), 4);
    emulator.insertRows(
        TABLE,
        """
        {id=9007199254740993;status=paid;city=Oslo;total=%1$s};{id=2;status=new;city=Rome;total=%1$s};
        {id=#;status=paid;total=%1$s};{id=4;status=paid}
        """
            .formatted("\"\\x80\\x00\\x00\\x00\\x00\\x00\\x07\\xcf\""));
    File output = RUNNERS.newFolder();

    runYaml(LOCAL, "look_up_orders.yaml", Map.of("table", TABLE, "output", output + "/paid"));

    assertThat(
        linesIn(output),
        containsInAnyOrder(
            "{\"id\": 9007199254740993, \"total\": \"19.99\", \"with_tax\": \"23.988\", \"city\":"
                + " \"Oslo\"}",
            "{\"id\": null, \"total\": \"19.99\", \"with_tax\": \"23.988\", \"city\":"
                + " \"unknown\"}"));
  }

  @Test
  public void theCopyingExampleKeepsEveryType() throws Exception {
    fillAwkwardTable();

    runYaml(LOCAL, "copy_table.yaml", Map.of("table", TABLE, "copy", TABLE + ".copy"));

    assertCopied();
  }

  @Test
  public void soDoesATableThatIsCreatedFromRows() throws Exception {
    fillAwkwardTable();

    runCase(LOCAL, "create");

    assertCopied();
    assertEquals(
        List.of(Map.of("id", 1L, "day", -1767L, "hour", 34_200_000_000L)),
        emulator.readTable("//tmp/births"));
  }

  @Test
  public void aCopyThroughPythonIsIdenticalOnFlink() throws Exception {
    String schema =
        """
        [{name=hash;type=uint64;sort_order=ascending;expression="farm_hash(id)"};
         {name=id;type=int8;sort_order=ascending};{name=big;type=uint64};{name=single;type=float};
         {name=at;type=timestamp};{name=far;type=timestamp64};{name=day;type=date};{name=span;type=interval};
         {name=uuid;type=uuid};{name=raw;type=string};{name=note;type=utf8};
         {name=price;type_v3={type_name=optional;item={type_name=decimal;precision=9;scale=2}}};
         {name=pairs;type_v3={type_name=optional;item={type_name=dict;key=utf8;
          value={type_name=struct;members=[{name=n;type=int16}]}}}}]
        """;
    emulator.createTable(TABLE, schema, 4);
    emulator.createTable(TABLE + ".copy", schema);
    emulator.insertRows(
        TABLE,
        """
        {id=-1;big=18446744073709551615u;single=0.5;at=1741942800000001u;far=-1000001;day=19000u;span=-1;
         uuid=abcdefghijklmnop;raw="\\xff";note="é";price="\\x80\\x00\\x07\\xcf";pairs=[[b;{n=1}];[a;{n=2}]]};
        """
            + LongStream.range(0, 102).mapToObj(id -> "{id=" + id + "}").collect(joining(";")));

    runCase(FLINK, "copy");

    assertCopied();
  }

  @Test
  public void aStreamIsWrittenToItsLastRowOnFlink() throws Exception {
    emulator.createTable(TABLE, SCHEMA);

    runCase(FLINK_STREAMING, "stream");

    assertEquals(LongStream.range(0, 103).boxed().toList(), ids());
  }

  @Test
  public void aStreamIsWrittenWhileItRunsOnFlink() throws Exception {
    emulator.createTable(TABLE, SCHEMA);

    try (Subprocess python =
        RUNNERS.startPython(FLINK_CHECKPOINTED, CASES, "open_stream", SERVICE)) {
      await("some rows are written", () -> !ids().isEmpty());
      await("all rows are written", () -> ids().size() == 103);
      assertTrue(python.isRunning());
    }
  }

  @Test
  public void theQueueAndStaticTableExamplesLocally() throws Exception {
    String queue = "//home/shop/views";
    emulator.createQueue(queue, Files.readString(Path.of("../examples/data/views.schema.yson")), 4);
    emulator.insertRows(queue, "{page=old;at_ms=0}", Instant.parse("2024-12-31T23:59:59Z"));

    RUNNERS.python(LOCAL, "examples/python/replay_views.py");
    runYaml(LOCAL, "archive_queue.yaml", Map.of());

    List<String> pages = List.of("/", "/tea", "/cart", "/help");
    assertThat(
        emulator.readTable("//home/shop/views_archive"),
        containsInAnyOrder(
            IntStream.range(0, 103)
                .mapToObj(n -> Map.of("page", pages.get(n % 4), "at_ms", 1_741_942_800_000L + n))
                .toArray()));
  }

  @Test
  public void aQueueIsConsumedWhileItGrowsOnFlink() throws Exception {
    String queue = TABLE + ".copy";
    emulator.createTable(TABLE, SCHEMA);
    emulator.createQueue(queue, "[{name=id;type=int64}]", 1);
    emulator.createConsumer("//tmp/c", queue);
    emulator.insertRows(queue, "{id=0};{id=1}");

    try (Subprocess python = RUNNERS.startPython(FLINK_CHECKPOINTED, CASES, "consume", SERVICE)) {
      await("the first rows are written", () -> ids().size() == 2 || !python.isRunning());
      assertTrue(python.output(), python.isRunning());
      emulator.insertRows(queue, "{id=2}");
      await("the next is written", () -> ids().equals(List.of(0L, 1L, 2L)));
      await(
          "the consumer follows",
          () -> emulator.consumerOffsets("//tmp/c", queue).equals(Map.of(0, 3L)));
    }
  }

  @Test
  public void mistakesAreRefusedWithTheirRemedies() throws Exception {
    emulator.createTable(TABLE, SCHEMA);

    assertThat(
        runCase(LOCAL, "mistakes").lines().filter(line -> line.startsWith("refused:")).toList(),
        contains(
            containsString("use AT_LEAST_ONCE, if need be with version_column"),
            containsString("drop the option streaming_mode_at_least_once"),
            containsString("use a Flex Template"),
            containsString("drop --checkpointing_interval"),
            containsString("in a batch job of their own"),
            containsString("add --finish_bundle_before_checkpointing"),
            containsString("add --finish_bundle_before_checkpointing"),
            containsString("check the address, or use validation: false"),
            containsString("The token was missing or refused"),
            containsString("check the path, create and mount it, or use create_if_needed"),
            containsString(
                "\"nope\" has no column; add the column, use ignore_unknown_fields, or leave the"
                    + " field out with column_filter"),
            containsString("Failed to decode Schema")));
  }

  @Test
  public void yamlTakesNaturalSpellingsAndNoMessageNamesJava() throws Exception {
    emulator.createTable(TABLE, SCHEMA);
    emulator.insertRows(TABLE, "{id=1};{id=2};{id=3};{id=4}");

    String output = runCase(LOCAL, "spellings");

    assertThat(
        output.lines().filter(line -> line.startsWith("refused:")).toList(),
        contains(
            containsString("max_retry_duration has 30 where it needs text, in quotes, and a unit"),
            containsString(
                "timestamp has 2024-05-17 09:30:00+00:00 where it needs text, in quotes"),
            containsString("from_key has 0.12345678901234568 where it needs JSON text"),
            containsString("no option colums; did you mean columns?"),
            containsString(
                "create_if_needed has true where it needs a mapping with keys among attributes"),
            containsString("skip_nulls has \"maybe\" where it needs true or false"),
            containsString("max_rows_per_batch has 1.5 where it needs a whole number"),
            containsString("Give the option cache.time_to_live")));
    assertThat(
        output.lines().filter(line -> line.startsWith("bad:")).sorted().toList(),
        contains(containsString("bad: 2 "), containsString("bad: 3 ")));
    assertThat(output, containsString("truncate_times would cut it"));
    assertThat(output, not(containsString("withTruncateTimes")));
  }

  @Test
  public void thePythonExampleChangesTheRowsThatItReads() throws Exception {
    emulator.createTable(TABLE, Files.readString(Path.of("../examples/data/orders.schema.yson")));
    emulator.insertRows(TABLE, "{id=1;status=paid;city=Oslo};{id=2;status=new;city=Rome}");

    RUNNERS.python(LOCAL, "examples/python/ship_orders.py", "--table=" + TABLE);

    assertEquals(
        Map.of("Oslo", "shipped", "Rome", "new"),
        emulator.readTable(TABLE).stream()
            .collect(toMap(row -> row.get("city"), row -> row.get("status"))));
  }

  /** Python takes none of these names or types as they are. */
  private void fillAwkwardTable() {
    emulator.createTable(
        TABLE,
        """
        [{name=from;type=utf8;sort_order=ascending};{name=v;type=any};{name=day;type=date};{name=uuid;type=uuid};
         {name=big;type=uint64};{name=small;type=int8};{name=doc;type=json};
         {name=_etl;type_v3={type_name=optional;item={type_name=struct;members=[{name=class;type=int16}]}}};
         {name=price;type_v3={type_name=optional;item={type_name=decimal;precision=9;scale=2}}};
         {name=tags;type_v3={type_name=optional;item={type_name=list;item=utf8}}};
         {name=either;type_v3={type_name=optional;item={type_name=variant;members=[{name=a;type=int64}]}}}]
        """);
    emulator.insertRows(
        TABLE,
        """
        {from=Oslo;v={a=[1u;"2"]};day=19000u;uuid=abcdefghijklmnop;big=18446744073709551615u;small=1;doc="[]";
         _etl={class=7};price="\\x80\\x00\\x07\\xcf";tags=[x];either=[a;1]}
        """);
  }

  private void assertCopied() {
    for (Map.Entry<String, String> command :
        Map.of("select_rows", "{query=\"* from [%s]\"}", "get", "{path=\"%s/@schema\"}")
            .entrySet()) {
      assertEquals(
          emulator.execute(command.getKey(), command.getValue().formatted(TABLE)),
          emulator.execute(command.getKey(), command.getValue().formatted(TABLE + ".copy")));
    }
  }

  private void loadOrders(List<String> runner, Map<String, String> more) throws Exception {
    emulator.createTable(
        TABLE, Files.readString(Path.of("../examples/data/orders.schema.yson")), 4);
    File badRows = RUNNERS.newFolder();
    Map<String, String> variables = new HashMap<>(more);
    variables.putAll(Map.of("table", TABLE, "bad_rows", badRows + "/bad"));

    runYaml(runner, "load_orders.yaml", variables);

    Map<Object, List<Object>> expected =
        Files.readAllLines(Path.of("../examples/data/orders.csv")).stream()
            .skip(1)
            .filter(line -> !line.contains("a lot"))
            .map(line -> line.replace("\"", "").split(",", 6))
            .collect(toMap(cells -> Long.valueOf(cells[0]), PortableIT::stored));
    assertEquals(103, expected.size());
    assertEquals(
        expected,
        emulator.readTable(TABLE).stream()
            .collect(
                toMap(
                    row -> row.get("id"),
                    row ->
                        Arrays.asList(
                            row.get("placed_at"),
                            row.get("status"),
                            ByteBuffer.wrap((byte[]) row.get("total")).getLong() ^ Long.MIN_VALUE,
                            row.get("gift"),
                            row.get("city")))));
    assertThat(
        linesIn(badRows),
        contains(allOf(containsString("20051"), containsString("not a decimal number"))));
  }

  private static void runYaml(List<String> runner, String example, Map<String, String> variables)
      throws Exception {
    RUNNERS.python(
        runner,
        "-m",
        "apache_beam.yaml.main",
        "--yaml_pipeline_file=examples/yaml/" + example,
        "--jinja_variables=" + new ObjectMapper().writeValueAsString(variables));
  }

  private static List<String> linesIn(File folder) throws IOException {
    List<String> lines = new ArrayList<>();
    for (File file : folder.listFiles(File::isFile)) {
      lines.addAll(Files.readAllLines(file.toPath()));
    }
    return lines;
  }

  private static List<Object> stored(String[] cells) {
    return Arrays.asList(
        BigInteger.valueOf(Instant.parse(cells[1]).toEpochMilli() * 1000),
        cells[2],
        new BigDecimal(cells[3]).unscaledValue().longValueExact(),
        cells[4].isEmpty() ? null : Boolean.valueOf(cells[4]),
        Strings.emptyToNull(cells[5]));
  }

  private void countPageViews(List<String> runner) throws Exception {
    emulator.createTable(
        TABLE, Files.readString(Path.of("../examples/data/page-views.schema.yson")));
    YtFault.Handle lost = emulator.inject(YtFault.loseReply().times(2));

    RUNNERS.python(runner, "examples/python/count_page_views.py", "--table=" + TABLE);

    assertEquals(2, lost.hits());
    assertEquals(
        Map.of("/", 26L, "/tea", 26L, "/cart", 26L, "/help", 25L),
        emulator.readTable(TABLE).stream()
            .collect(toMap(row -> row.get("page"), row -> row.get("views"))));
  }

  private String runCase(List<String> runner, String name) throws Exception {
    return RUNNERS.python(runner, CASES, name, SERVICE);
  }

  private List<Object> ids() {
    return emulator.readTable(TABLE).stream().map(row -> row.get("id")).toList();
  }
}

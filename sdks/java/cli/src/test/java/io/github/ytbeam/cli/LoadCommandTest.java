package io.github.ytbeam.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.everyItem;
import static org.hamcrest.Matchers.hasItem;
import static org.hamcrest.Matchers.lessThanOrEqualTo;
import static org.hamcrest.Matchers.not;
import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.github.ytbeam.emulator.YtEmulator;
import io.github.ytbeam.emulator.YtFault;
import io.github.ytbeam.emulator.YtRequestRecord;
import io.github.ytbeam.emulator.YtTransactionRecord;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.stream.LongStream;
import org.junit.After;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

public class LoadCommandTest {
  private static final String TABLE = "//tmp/t";

  @Rule public final TemporaryFolder folder = new TemporaryFolder();
  private final YtEmulator emulator = YtEmulator.start();
  private Path input;
  private Path deadLetters;

  @Before
  public void setUp() {
    input = folder.getRoot().toPath().resolve("in [1]*.jsonl");
    deadLetters = folder.getRoot().toPath().resolve("dead letters");
    emulator.createTable(
        TABLE,
        """
        [{name=id;type=int64;sort_order=ascending};{name=name;type=utf8};{name=note;type=utf8};
         {name=count;type=uint64;aggregate=sum};{name=ratio;type=double};{name=at;type=timestamp};
         {name=extra;type=any};
         {name=price;type_v3={type_name=optional;item={type_name=decimal;precision=18;scale=2}}}]
        """);
  }

  @After
  public void tearDown() {
    emulator.close();
  }

  @Test
  public void readsNumbersAndTimesExactly() throws IOException {
    load("""
    {"id":9007199254740993,"count":18446744073709551615,"price":9007199254740993.01,\
    "ratio":-0.0,"at":"2025-03-14T12:30:00.000001+03:00","extra":[15,1.5e1,1.0]}
    """)
        .succeeded();

    Map<String, Object> row = emulator.readTable(TABLE).get(0);
    assertEquals(9007199254740993L, row.get("id"));
    assertEquals(new BigInteger("18446744073709551615"), row.get("count"));
    assertArrayEquals(HexFormat.of().parseHex("8c80000000000065"), (byte[]) row.get("price"));
    assertEquals(Double.valueOf(-0.0), row.get("ratio"));
    assertEquals(BigInteger.valueOf(1_741_944_600_000_001L), row.get("at"));
    assertEquals(List.of(15L, 15.0, 1.0), row.get("extra"));
  }

  @Test
  public void anAbsentFieldIsNotANull() throws IOException {
    emulator.insertRows(TABLE, "{id=1;name=a;note=x};{id=2;name=b;note=y}");
    load("{\"id\":1,\"name\":\"A\"}\n{\"id\":2,\"name\":\"B\",\"note\":null}").succeeded();
    assertThat(rows(), contains("1 A x", "2 B null"));
  }

  @Test
  public void overwritesAndDeletes() throws IOException {
    emulator.insertRows(TABLE, "{id=1;name=a;note=x};{id=2;name=b;note=y}");
    load("{\"id\":1,\"name\":\"A\"}", "--writeMode=OVERWRITE").succeeded();
    load("{\"id\":2}", "--writeMode=delete").succeeded();
    assertThat(rows(), contains("1 A null"));
  }

  @Test
  public void aFailedExactlyOnceLoadIsFinishedWithItsRunId() throws IOException {
    String lines =
        LongStream.range(0, 200)
            .mapToObj(n -> "{\"id\":" + n % 50 + ",\"count\":1}\n")
            .collect(joining());
    String once = "--guarantee=EXACTLY_ONCE";
    String sums = "--aggregateColumns=count";
    String aside = "--deadLetters=" + deadLetters;
    load(lines, sums).failedWith("--aggregateColumns", once);
    emulator.inject(YtFault.refuseRow(TABLE, row -> row.get("id").equals(49L), 1741));
    Run failed = load(lines, once, sums, "--maxRowsPerBatch=4");
    failed.failedWith("1741");
    assertThat(rows(), not(empty()));

    String runId = failed.err().replaceAll("(?s).*(--runId=\\S+).*", "$1");
    assertThat(
        load(lines, once, sums, runId + "#3", aside).succeeded(),
        contains("196 rows written, 4 rejected"));
    assertEquals(Collections.nCopies(49, "4"), counts());

    load(lines, once, sums, aside).succeeded();
    assertEquals(Collections.nCopies(49, "8"), counts());
  }

  @Test
  public void anUnfinishedLoadBarsAnUnnamedOneUntilItIsGivenUp() throws IOException {
    String lines = "{\"id\":1,\"count\":1}\n{\"id\":2,\"count\":1}";
    String once = "--guarantee=EXACTLY_ONCE";
    String sums = "--aggregateColumns=count";
    emulator.inject(YtFault.refuseRow(TABLE, row -> row.get("id").equals(2L), 1741));
    String runId = load(lines, once, sums).err().replaceAll("(?s).*(--runId=\\S+).*", "$1");
    emulator.clearFaults();
    load("{\"id\":1}", "--writeMode=DELETE").succeeded();

    Run refused = load(lines, once, sums);
    refused.failedWith("is unfinished", runId);
    assertThat(rows(), empty());

    String record = refused.err().replaceAll("(?s).*yt remove '([^']+)'.*", "$1");
    emulator.execute("remove", "{path=\"" + record + "\"}");
    load(lines, once, sums).succeeded();
    assertEquals(List.of("1", "1"), counts());

    emulator.inject(YtFault.refuseRow(TABLE, row -> row.get("id").equals(2L), 1741));
    load(lines, once, sums, "--runId=may/1").failedWith("1741");
    load(lines, once, sums).failedWith("is unfinished", "--runId=may/1", "unfinished/may\\/1");
  }

  @Test
  public void versionsDecideBetweenLinesAndAFlagMarksDeletes() throws IOException {
    String lines =
        """
        {"id":1,"name":"new","at":"2025-03-14T10:00:00Z","gone":false}
        {"id":1,"name":"old","at":"2025-03-14T09:00:00Z"}
        {"id":2,"at":"2025-03-14T10:00:00Z","gone":true}
        {"id":2,"name":"deleted","at":"2025-03-14T09:00:00Z","gone":null}
        {"id":3,"name":"unclear","at":"2025-03-14T09:00:00Z","gone":"false"}
        """;

    Run run =
        load(lines, "--versionColumn=at", "--deleteFlag=gone", "--deadLetters=" + deadLetters);

    assertThat(run.succeeded(), contains("2 rows written, 1 rejected, 2 stale"));
    assertThat(rows(), contains("1 new null"));
    assertThat(letters().get(0).get("cause").asText(), containsString("must be true or false"));
  }

  @Test
  public void aLateUpdateSetsOnlyTheColumnsThatNoNewerOneHas() throws IOException {
    for (String line :
        List.of(
            "{\"id\":1,\"name\":\"new\",\"at\":\"2025-03-14T10:00:00Z\"}",
            "{\"id\":1,\"name\":\"old\",\"note\":\"kept\",\"at\":\"2025-03-14T09:00:00Z\"}")) {
      load(line, "--versionColumn=at", "--writeMode=UPDATE").succeeded();
    }

    assertThat(rows(), contains("1 new kept"));
  }

  @Test
  public void linesOfOneKeyApplyInOrderUnderEveryGuarantee() throws IOException {
    String lines =
        """
        {"id":1,"name":"first","note":"kept"}
        {"id":1.0,"name":"last"}
        {"id":1,"name":7}
        {"id":2,"note":"erased"}
        {"id":2,"gone":true,"note":"ignored"}
        {"id":2,"name":"reborn"}
        {"id":3,"name":"doomed"}
        {"id":3,"gone":true}
        """;
    for (String guarantee : List.of("NONE", "AT_LEAST_ONCE", "EXACTLY_ONCE")) {
      emulator.insertRows(TABLE, "{id=1};{id=2;name=b;note=old};{id=3;name=c}");

      Run run =
          load(
              lines,
              "--guarantee=" + guarantee,
              "--columns=id,name,note",
              "--deleteFlag=gone",
              "--deadLetters=" + deadLetters);

      assertThat(
          run.succeeded(),
          contains("3 rows written, 1 rejected, 4 merged into other lines of their keys"));
      assertThat(rows(), contains("1 last kept", "2 reborn null"));
    }
  }

  @Test
  public void everyDeltaSinceTheLastDeleteCountsOnce() throws IOException {
    emulator.insertRows(TABLE, "{id=1;count=100u};{id=2;count=100u;note=old}");
    String lines =
        """
        {"id":1,"count":1,"name":"z"}
        {"id":1,"count":1,"name":"z"}
        {"id":1,"name":"a"}
        {"id":2,"count":1}
        {"id":2,"gone":true}
        bad
        {"id":2,"count":2}
        {"id":2,"count":4}
        """;
    // The second time, the run is found to be finished.
    for (int attempt = 0; attempt < 2; attempt++) {
      Run run =
          load(
              lines,
              "--guarantee=EXACTLY_ONCE",
              "--aggregateColumns=count",
              "--deleteFlag=gone",
              "--runId=r",
              "--deadLetters=" + deadLetters);

      assertThat(
          run.succeeded(),
          contains("6 rows written, 1 rejected, 1 merged into other lines of their keys"));
      assertEquals(List.of("102", "6"), counts());
      assertThat(rows(), contains("1 a null", "2 null null"));
    }
  }

  @Test
  public void theOrderOfLinesSettlesTies() throws IOException {
    String lines =
        """
        {"id":1,"name":"first","count":1}
        {"id":1,"name":"last","count":1}
        """;
    load(lines, "--versionColumn=count", "--ties=WRITE_WINS").succeeded();
    assertThat(rows(), contains("1 first null"));
    load(lines, "--versionColumn=count", "--ties=INCOMING_WINS").succeeded();
    assertThat(rows(), contains("1 last null"));
  }

  @Test
  public void aMergedRowThatTheServerRefusesFailsTheRun() throws IOException {
    emulator.inject(YtFault.refuseRow(TABLE, row -> "taken".equals(row.get("name")), 1741));

    Run run = load(lines(2, "good") + lines(1, "taken"), "--deadLetters=" + deadLetters);

    run.failedWith("For 1 of the keys", "refused");
    assertEquals("1 row written, 2 rejected", run.out().strip());
  }

  @Test
  public void aSchemaCreatesAMissingTableOnceTheSetUpIsRight() throws IOException {
    emulator.execute("remove", "{path=\"//tmp/t\"}");
    Path schema = folder.newFile().toPath();
    Files.writeString(schema, "[{name=id;type=int64;sort_order=ascending};{name=name;type=utf8}]");

    load(lines(2, "a"), "--schema=" + schema, "--columns=id,nope").failedWith("nope");
    assertThat(emulator.list("//tmp"), empty());
    load(lines(2, "a"), "--schema=" + schema).succeeded();
    load(lines(1, "b"), "--schema=" + schema).succeeded();

    assertThat(rows(), contains("1 b null", "2 a null"));
  }

  @Test
  public void aDeleteFlagThatCannotWorkIsNamed() throws IOException {
    String line = "{\"id\":1,\"name\":\"A\",\"gone\":false}";
    load(line, "--deleteFlag=gone", "--writeMode=DELETE").failedWith("deletes every line");
    load(line, "--deleteFlag=extra").failedWith("must not be a column");
    assertThat(
        load(line, "--deleteFlag=goen", "--columns=id,name").err(),
        containsString("no line has the field \"goen\""));
  }

  @Test
  public void loadsOverRpc() throws IOException {
    load(lines(3, "A"), "--ytTransport=RPC").succeeded();

    assertEquals(expectedRows(3, "A"), rows());
    assertThat(
        emulator.requests().stream().map(YtRequestRecord::proxy).toList(),
        hasItem(emulator.rpcProxyAddresses().get(0)));
  }

  @Test
  public void writesOnlyTheGivenColumns() throws IOException {
    String line = "{\"id\":1,\"name\":\"A\",\"note\":\"x\",\"unknown\":1}";
    load(line, "--columns=name,nope").failedWith("\"id\"", "\"nope\"", "--columns");
    load(line, "--columns=id, name").succeeded();
    assertThat(rows(), contains("1 A null"));
  }

  @Test
  public void lineEndsBlankLinesAndAByteOrderMarkChangeNothing() throws IOException {
    Run run = load("\ufeff{\"id\":1,\"name\":\"é\"}\r\n\r\n \t\n{\"id\":2,\"name\":\"東\u2028\"}");
    assertThat(run.succeeded(), contains("2 rows written, 0 rejected"));
    assertThat(rows(), contains("1 é null", "2 東\u2028 null"));
  }

  @Test
  public void badLinesBecomeDeadLettersThatShowLineAndCause() throws IOException {
    String[][] bad = {
      {"{\"id\":2,\"name\":\"x\"", "malformed JSON"},
      {"{\"id\":3,\"name\":\"x\",\"name\":\"y\"}", "Duplicate field 'name'"},
      {"{\"id\":4,\"extra\":{\"a\":1,\"a\":2}}", "Duplicate field 'a'"},
      {"{\"id\":5,\"name\":\"x\"},", "text follows the JSON object"},
      {"{\"id\":6,\"name\":\"x\"}{\"id\":7}", "text follows the JSON object"},
      {"[8]", "not a JSON object"},
      {"null", "not a JSON object"},
      {"{\"id\":\"9\",\"name\":\"x\"}", "column \"id\""},
      {"{\"id\":10,\"count\":18446744073709551616}", "outside the range of uint64"},
      {"{\"id\":11,\"price\":1.005}", "more digits after the point"},
      {"{\"id\":12,\"at\":\"2025-03-14T12:30:00\"}", "time zone"},
      {"{\"id\":13,\"nmae\":\"x\"}", "no such column"},
      {"{\"name\":\"x\"}", "key column is missing"},
      {"{\"id\":14,\"name\":\"\\ud800\"}", "surrogate"},
      {"{\"id\":15,\"ratio\":NaN}", "'NaN'"},
      {"{\"id\":16,\"ratio\":1e99999999999}", "exponent"},
      {"{\"id\":17,\"extra\":" + "[".repeat(100_000), "exceeds the maximum"},
    };
    StringBuilder text = new StringBuilder("{\"id\":1,\"name\":\"good\"}\n\n");
    for (String[] each : bad) {
      text.append(each[0]).append("\r\n");
    }

    Run run = load(text.toString(), "--deadLetters=" + deadLetters);

    assertThat(run.succeeded(), contains("1 row written, " + bad.length + " rejected"));
    assertThat(rows(), contains("1 good null"));
    List<JsonNode> letters = letters();
    assertEquals(bad.length, letters.size());
    for (int i = 0; i < bad.length; i++) {
      assertEquals(i + 3, letters.get(i).get("lineNumber").asInt());
      assertEquals(bad[i][0], letters.get(i).get("line").asText());
      assertThat(letters.get(i).get("cause").asText(), containsString(bad[i][1]));
      assertThat(letters.get(i).get("cause").asText(), not(containsString("()")));
    }
    assertEquals(2, folder.getRoot().list().length);
  }

  @Test
  public void aLineThatIsNotUtf8KeepsItsBytes() throws IOException {
    byte[] line = "{\"id\":1,\"name\":\"café\"}".getBytes(ISO_8859_1);
    Files.write(input, line);

    run("--deadLetters=" + deadLetters).failedWith("Every line was rejected");

    assertThat(rows(), empty());
    assertArrayEquals(line, letters().get(0).get("lineBase64").binaryValue());
    assertThat(letters().get(0).get("cause").asText(), containsString("not UTF-8"));
  }

  @Test
  public void aRowThatTheServerRefusesBecomesADeadLetter() throws IOException {
    emulator.inject(YtFault.refuseRow(TABLE, row -> row.get("id").equals(2L), 307));

    Run run = load(lines(3, "x"), "--deadLetters=" + deadLetters);

    assertThat(run.succeeded(), contains("2 rows written, 1 rejected"));
    assertEquals("{\"id\":2,\"name\":\"x\"}", letters().get(0).get("row").asText());
  }

  @Test
  public void withoutDeadLettersABadLineFailsTheRun() throws IOException {
    load("\n{\"id\":1,\"name\":7}")
        .failedWith("Line 2", "column \"name\"", "{\"id\":1,\"name\":7}", "--deadLetters");
  }

  @Test
  public void oldDeadLettersGoOnlyOnceTheSetUpIsRight() throws IOException {
    Files.writeString(deadLetters, "old\n");
    load("", "--deadLetters=" + deadLetters, "--columns=nope").failedWith("nope");
    assertEquals("old\n", Files.readString(deadLetters));

    Run emptyInput = load("", "--deadLetters=" + deadLetters);
    assertThat(emptyInput.succeeded(), contains("0 rows written, 0 rejected"));
    assertEquals("", Files.readString(deadLetters));
  }

  @Test
  public void deadLettersNeverReplaceTheInput() throws IOException {
    Files.createSymbolicLink(deadLetters, input);
    load(lines(1, "x"), "--deadLetters=" + deadLetters).failedWith("names the input");
    assertEquals(lines(1, "x"), Files.readString(input));
  }

  @Test
  public void aFileOfSeveralJobsIsLoadedWhole() throws IOException {
    String name = "x".repeat(20_000);

    Run run =
        load(
            "bad\n" + lines(1000, name) + "bad\n" + lines(1, "last"),
            "--deadLetters=" + deadLetters);

    assertThat(run.succeeded(), contains("1001 rows written, 2 rejected"));
    List<String> expected = new ArrayList<>(expectedRows(1000, name));
    expected.set(0, "1 last null");
    assertEquals(expected, rows());
    assertThat(
        letters().stream().map(each -> each.get("lineNumber").asInt()).toList(), contains(1, 1002));
  }

  @Test
  public void aTableThatIsReplacedMeanwhileFailsTheLoad() throws Exception {
    FutureTask<Run> job = new FutureTask<>(() -> load(lines(3, "A")));
    try (YtFault.Handle held = emulator.inject(YtFault.hangAfterApplying().times(1))) {
      new Thread(job).start();
      held.awaitHits(1, Duration.ofMinutes(1));
      emulator.execute("remove", "{path=\"" + TABLE + "\"}");
      emulator.createTable(
          TABLE, "[{name=id;type=int64;sort_order=ascending};{name=name;type=utf8}]");
    }

    job.get().failedWith("was replaced during the load");
  }

  @Test
  public void retriesInSmallBatches() throws IOException {
    emulator.inject(YtFault.refuse(1700).times(5));

    Run run = load(lines(100, "x"), "--maxRowsPerBatch=2", "--backoffMillis=1");

    assertThat(run.succeeded(), contains("100 rows written, 0 rejected"));
    assertEquals(expectedRows(100, "x"), rows());
    assertThat(
        emulator.transactions().stream().map(YtTransactionRecord::rows).toList(),
        everyItem(lessThanOrEqualTo(2)));
  }

  @Test
  public void lostRowsFailTheRun() throws IOException {
    emulator.inject(YtFault.refuse(1700).times(1));

    Run run = load(lines(3, "x"), "--guarantee=NONE", "--maxRowsPerBatch=1");

    run.failedWith("lost");
    assertEquals("2 rows written, 0 rejected, 1 lost", run.out().strip());
  }

  @Test
  public void runsOnFlink() throws IOException {
    Run run =
        load(
            lines(500, "old") + lines(500, "x") + "bad",
            "--runner=FlinkRunner",
            "--deadLetters=" + deadLetters);

    assertThat(
        run.succeeded(),
        contains("500 rows written, 1 rejected, 500 merged into other lines of their keys"));
    assertEquals(expectedRows(500, "x"), rows());
    assertEquals("bad", letters().get(0).get("line").asText());
  }

  @Test
  public void mistakesInTheCommandAreNamed() throws IOException {
    run().failedWith("No such file", input.toString());
    load("", "--maxRowsPerBach=1").failedWith("Unknown option --maxRowsPerBach");
    run("--maxRowsPerBatch=2001").failedWith("from 1 to 2000");
    run("--backoffMillis=soon").failedWith("--backoffMillis", "soon");
    run("--writeMode=UPSERT").failedWith("[UPDATE, OVERWRITE, DELETE]");
    run("--deadLetters").failedWith("--deadLetters needs a value");
    run("--deadLetters=" + deadLetters + "/x").failedWith("No such file or folder");
    run("--table=//tmp/other").failedWith("--table is given twice");
    run("--runner=Nope").failedWith("Nope", "FlinkRunner");
    run("--parallelism=many").failedWith("--parallelism", "many");
    run("more.jsonl").failedWith("more.jsonl", "--name=value");
    Run.of("load", "--input=" + input).failedWith("--table");
    Run.of("lode").failedWith("Unknown command lode");
    emulator.execute("remove", "{path=\"//tmp/t\"}");
    run().failedWith(TABLE, "does not exist", "--schema");
  }

  private Run load(String text, String... flags) throws IOException {
    Files.writeString(input, text);
    return run(flags);
  }

  private Run run(String... flags) {
    List<String> args =
        new ArrayList<>(
            List.of(
                "load", "--input=" + input, "--table=" + TABLE, "--ytProxy=" + emulator.address()));
    args.addAll(List.of(flags));
    return Run.of(args);
  }

  private static String lines(int count, String name) {
    return LongStream.rangeClosed(1, count)
        .mapToObj(id -> "{\"id\":" + id + ",\"name\":\"" + name + "\"}\n")
        .collect(joining());
  }

  private static List<String> expectedRows(int count, String name) {
    return LongStream.rangeClosed(1, count).mapToObj(id -> id + " " + name + " null").toList();
  }

  private List<String> rows() {
    return emulator.readTable(TABLE).stream()
        .map(row -> row.get("id") + " " + row.get("name") + " " + row.get("note"))
        .toList();
  }

  private List<String> counts() {
    return emulator.readTable(TABLE).stream().map(row -> row.get("count").toString()).toList();
  }

  private List<JsonNode> letters() throws IOException {
    List<JsonNode> letters = new ArrayList<>();
    for (String line : Files.readAllLines(deadLetters)) {
      letters.add(new ObjectMapper().readTree(line));
    }
    letters.sort(Comparator.comparing(letter -> letter.path("lineNumber").asLong()));
    return letters;
  }
}

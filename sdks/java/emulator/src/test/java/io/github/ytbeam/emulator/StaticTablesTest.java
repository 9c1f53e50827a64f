package io.github.ytbeam.emulator;

import static io.github.ytbeam.emulator.TestCluster.PATH;
import static io.github.ytbeam.emulator.TestCluster.assertRefused;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNotEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import io.github.ytbeam.emulator.RawHttp.Response;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonParser;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import org.junit.Rule;
import org.junit.Test;

public class StaticTablesTest {
  private static final String T = TestCluster.TABLE;
  private static final String PLAIN = "[{name=n;type=int64};{name=s;type=string}]";
  private static final String SORTED =
      "[{name=n;type=int64;sort_order=ascending};{name=s;type=string}]";

  @Rule public final TestCluster yt = new TestCluster();

  @Test
  public void aWriteReplacesTheRowsUnlessItsPathAppends() {
    yt.emulator.createStaticTable(T, PLAIN);
    write(T, "{n=1;s=a}").assertOk();
    yt.http.call("write_table", PATH + "append=%true", "{n=2}").assertOk();
    write("<append=%true>" + T, "{n=3;s=abc}").assertOk();
    read(T, "").assertRows("{n=2;s=#};{n=3;s=abc}");
    assertEquals(
        YsonParser.parse(
            "{row_count=2;chunk_count=2;data_weight=21;schema_mode=strong;sorted=%false}"),
        get(
            "//tmp/t/@",
            "attributes=[row_count;chunk_count;data_weight;schema_mode;sorted;sorted_by]"));
    write(T, "").assertOk();
    assertEquals(List.of(), yt.emulator.readTable(T));
  }

  @Test
  public void aTableWithoutASchemaTakesAnyColumns() {
    yt.onTable("create", "type=table").assertOk();
    yt.emulator.insertRows(T, "{a=1};{};{b={c=[x]};a=#}");
    read(T, "").assertRows("{a=1};{};{b={c=[x]};a=#}");
    assertEquals(Map.of("a", 1L), yt.emulator.readTable(T).get(0));
    assertEquals(Yson.of("weak"), yt.attribute("schema_mode"));

    write("<sorted_by=[a]>" + T, "{a=1};{a=2}").assertOk();
    assertEquals(YsonParser.parse("[a]"), yt.attribute("sorted_by"));
    write("<append=%true>" + T, "{a=0}").assertOk();
    assertEquals(Yson.of(false), yt.attribute("sorted"));

    write("<schema=" + PLAIN + ">" + T, "{n=1}").assertOk();
    assertEquals(Yson.of("strong"), yt.attribute("schema_mode"));
  }

  @Test
  public void aWriteThatBreaksTheSchemaChangesNothing() {
    yt.emulator.createStaticTable(T, "<unique_keys=%true>" + SORTED);
    write(T, "{n=5}").assertOk();
    write(T, "{n=1};{n=x}").assertFails(307, "Invalid type");
    write(T, "{n=1;other=1}").assertFails(307, "Unknown column");
    write(T, "{n=2};{n=1}").assertFails(301, "Sort order violation");
    write(T, "{n=1};{n=1}").assertFails(306, "Duplicate key");
    write(T, "{n=1}{n=2}").assertFails(1, "after a row");
    write("<append=%true>" + T, "{n=4}").assertFails(301, "Sort order violation");
    write("<append=%true;schema=[]>" + T, "").assertFails(1, "not compatible");
    yt.http
        .call("write_table", PATH + "table_writer={max_row_weight=9}", "{n=1;s=a}")
        .assertFails(308, "Row weight");
    write("//tmp/missing", "").assertFails(500, "no child");
    read(T, "").assertRows("{n=5;s=#}");
    assertEquals(0, yt.emulator.openMasterTransactions());
  }

  @Test
  public void compositeValuesComeBackWithTheirNames() {
    yt.emulator.createStaticTable(
        T, "[{name=p;type_v3={type_name=struct;members=[{name=x;type=int64}]}}]");
    write(T, "{p={x=1}}").assertOk();
    read(T, "").assertRows("{p={x=1}}");
    assertEquals(List.of(Map.of("p", Map.of("x", 1L))), yt.emulator.readTable(T));
  }

  @Test
  public void aPathSelectsColumnsAndRanges() {
    fill(T, SORTED, "{n=10;s=a};{n=20;s=b}");
    yt.emulator.insertRows(T, "{n=20;s=c};{n=30;s=d}");
    Map.of(
            "//tmp/t{s}[#1:#3]", "{s=b};{s=c}",
            "//tmp/t{s,nope}[#3:,:#1,#1]", "{s=d};{s=a};{s=b}",
            "//tmp/t{\"s\"}[20]", "{s=b};{s=c}",
            "//tmp/t{s}[(11):30]", "{s=b};{s=c}",
            "//tmp/t{}[#3:#9]", "{}",
            "//tmp/t[#3:#1]", "",
            "<columns=[s];ranges=[{lower_limit={key_bound=[\">\";[20]]}}]>//tmp/t", "{s=d}",
            "<columns=[s];lower_limit={row_index=2};upper_limit={key=[30]}>//tmp/t", "{s=c}")
        .forEach((path, rows) -> read(path, "").assertRows(rows));
    yt.http
        .call(
            "read_table",
            "path=<ranges=[{exact={row_index=0}}]>" + Yson.of("#" + yt.attribute("id").asString()))
        .assertRows("{n=10;s=a}");
    read("<ranges=[{exact={chunk_index=0;row_index=0}}]>" + T, "").assertFails(1, "exactly one");
    read("<upper_limit={offset=1}>" + T, "").assertFails(1, "does not implement");
    fill("//tmp/u", PLAIN, "{n=1}");
    read("//tmp/u[1:]", "").assertFails(1, "unsorted");
  }

  @Test
  public void theStreamSaysWhereItsRowsAreFrom() {
    fill(T, PLAIN, "{n=0};{n=1};{n=2}");
    Response response =
        read(
            "//tmp/t{n}[#0:#0,#2:,:#1]",
            "control_attributes={enable_row_index=%true;enable_range_index=%true}");
    response.assertRows(
        "<range_index=1>#;<row_index=2>#;{n=2};<range_index=2>#;<row_index=0>#;{n=0}");
    assertEquals(
        YsonParser.parse(
            "{approximate_row_count=2;start_row_index=2;omitted_inaccessible_columns=[]}"),
        YsonParser.parse(response.headers.get("X-YT-Response-Parameters")));
  }

  @Test
  public void concatenationKeepsTheOrderOfItsSources() {
    fill("//tmp/a", PLAIN, "{n=1}");
    fill("//tmp/b", "[{name=n;type=int32}]", "{n=2}");
    fill(T, PLAIN, "{n=0}");
    concatenate("b", "a", T).assertOk();
    concatenate("a", "a", "<append=%true>" + T).assertOk();
    read("//tmp/t{n}", "").assertRows("{n=2};{n=1};{n=1};{n=1}");

    yt.http.call("create", "type=table;path=\"//tmp/weak\"").assertOk();
    concatenate("a", "weak", T).assertFails(316, "Incompatible strictness");
    concatenate("a", "a", "//tmp/b").assertFails(316, "missing in output schema");
    concatenate("a", "a", "//tmp/missing").assertFails(500, "no child");
    yt.http.call("concatenate", "retry=%true").assertFails(1, "not retriable");
  }

  @Test
  public void aDestinationWithoutASchemaTakesTheCommonOneUnsorted() {
    fill("//tmp/a", SORTED, "{n=1}");
    fill("//tmp/b", PLAIN, "{n=2}");
    yt.onTable("create", "type=table").assertOk();
    concatenate("a", "b", "<append=%true>" + T).assertOk();
    assertEquals(Yson.of("weak"), yt.attribute("schema_mode"));
    concatenate("a", "b", T).assertOk();
    assertEquals(get("//tmp/b/@schema", ""), yt.attribute("schema"));
  }

  @Test
  public void aSortedDestinationOrdersChunksThatDoNotOverlap() {
    fill("//tmp/a", SORTED, "{n=1};{n=3}");
    fill("//tmp/b", SORTED, "{n=4}");
    fill("//tmp/c", SORTED, "{n=2}");
    fill("//tmp/unsorted", PLAIN, "{n=9}");
    yt.emulator.createStaticTable(T, SORTED);
    concatenate("b", "a", T).assertOk();
    read("//tmp/t{n}", "").assertRows("{n=1};{n=3};{n=4}");
    concatenate("a", "c", T).assertFails(301, "overlapping");
    concatenate("c", "b", "<append=%true>" + T).assertFails(301, "Sort order violation");
    concatenate("a", "unsorted", T).assertFails(307, "do not fit");
  }

  @Test
  public void aMoveMakesANewNodeThatDoesNotExpire() {
    fill(T, PLAIN, "{n=1}");
    yt.http.call("set", "path=\"//tmp/t/@expiration_timeout\"", "3600000").assertOk();
    yt.http.call("set", "path=\"//tmp/t/@team\"", "shop").assertOk();
    Yson id = yt.attribute("id");
    String paths = "source_path=\"//tmp/t\";destination_path=\"//tmp/d/u\";recursive=%true;";
    yt.http.call("copy", paths).assertOk();
    yt.http.call("move", paths).assertFails(501, "already exists");
    assertNotEquals(id, yt.http.call("move", paths + "force=%true").node().get("node_id"));
    assertEquals(List.of("d"), yt.emulator.list("//tmp"));
    assertEquals(
        YsonParser.parse("{row_count=1;team=shop}"),
        get("//tmp/d/u/@", "attributes=[row_count;team;expiration_timeout]"));
    yt.http
        .call("move", "source_path=\"//tmp/d\";destination_path=\"//tmp/d/e\"")
        .assertFails(1, "descendant");
  }

  @Test
  public void aWriteOrAMergedBranchRaisesTheContentRevision() {
    fill(T, PLAIN, "{n=1}");
    long before = yt.attribute("content_revision").asLong();
    yt.http.call("set", "path=\"//tmp/t/@team\"", "shop").assertOk();
    assertEquals(before, yt.attribute("content_revision").asLong());
    assertTrue(yt.attribute("revision").asLong() > before);
    yt.emulator.insertRows(T, "{n=2}");
    long written = yt.attribute("content_revision").asLong();
    assertTrue(written > before);

    String transaction =
        "transaction_id="
            + yt.http.call("start_transaction", "").node().get("transaction_id")
            + ";";
    yt.http.call("set", transaction + "path=\"//tmp/t/@team\"", "sales").assertOk();
    yt.http.call("commit_transaction", transaction).assertOk();
    assertTrue(yt.attribute("content_revision").asLong() > written);
  }

  @Test
  public void aTableWithRowsTakesOnlyAWiderSchema() {
    fill(T, "[{name=n;type=int32}]", "{n=1}");
    yt.emulator.alterTable(T, PLAIN);
    write("<append=%true>" + T, "{s=a}").assertOk();
    assertRefused("incompatible", () -> yt.emulator.alterTable(T, "[{name=n;type=int64}]"));
  }

  @Test
  public void discardedRowsStillCount() {
    fill("//tmp/a", PLAIN, "{n=1};{n=2}");
    yt.emulator.createStaticTable(T, PLAIN);
    YtRowTally tally = yt.emulator.discardRows(T);
    concatenate("a", "a", T).assertOk();
    yt.emulator.insertRows(T, "{n=3}");
    assertEquals(5, tally.rows());
    assertEquals(Yson.of(5), yt.attribute("row_count"));
    read(T, "").assertFails(1, "discarded");
  }

  @Test
  public void faultsHitWritesAndReads() {
    fill(T, PLAIN, "{n=1};{n=2}");
    yt.emulator.inject(YtFault.refuse(105).on("write_table"));
    write(T, "").assertFails(105, "Injected");
    yt.emulator.inject(YtFault.failInTrailers(105).times(1));
    Response failed = read("//tmp/t{n}", "");
    failed.assertRows("{n=1}");
    failed.assertFails(105, "Injected");
    yt.emulator.inject(YtFault.breakStream());
    assertThrows(UncheckedIOException.class, () -> read(T, ""));
  }

  private void fill(String path, String schema, String rows) {
    yt.emulator.createStaticTable(path, schema);
    yt.emulator.insertRows(path, rows);
  }

  private Response write(String path, String rows) {
    return yt.http.call("write_table", "path=" + Yson.of(path), rows);
  }

  private Response read(String path, String parameters) {
    return yt.http.call("read_table", "path=" + Yson.of(path) + ";" + parameters);
  }

  private Yson get(String path, String parameters) {
    return yt.http.call("get", "path=" + Yson.of(path) + ";" + parameters).node().get("value");
  }

  private Response concatenate(String first, String second, String destination) {
    return yt.http.call(
        "concatenate",
        "source_paths=[\"//tmp/%s\";\"//tmp/%s\"];destination_path=%s"
            .formatted(first, second, Yson.of(destination)));
  }
}

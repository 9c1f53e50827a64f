package io.github.ytbeam.emulator;

import static io.github.ytbeam.emulator.TestCluster.DEFAULT_COLUMNS;
import static io.github.ytbeam.emulator.TestCluster.TABLE;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNotEquals;

import io.github.ytbeam.emulator.RawHttp.Response;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonParser;
import org.junit.Rule;
import org.junit.Test;

public class CypressTest {
  @Rule public final TestCluster yt = new TestCluster();

  @Test
  public void parentsAreCreatedOnlyOnRequestAndOnlyOnSuccess() {
    at("create", "//tmp/a/b", "type=map_node").assertFails(500, "no child with key \"a\"");
    at("create", "//tmp/a/b", "type=table;recursive=%true;attributes={schema=1}")
        .assertFails(314, "");
    assertValue("%false", at("exists", "//tmp/a", ""));
    at("create", "//tmp/a/b", "type=map_node;recursive=%true").assertOk();
    assertValue("{a={b={}}}", at("get", "//tmp", ""));
  }

  @Test
  public void anExistingNodeIsKeptOrReplacedOnlyOnRequest() {
    Yson first = at("create", TABLE, "type=table").node();
    at("create", TABLE, "type=table").assertFails(501, "already exists");
    at("create", TABLE, "type=map_node;ignore_existing=%true").assertFails(501, "table");
    assertEquals(first, at("create", TABLE, "type=table;ignore_existing=%true").node());
    assertNotEquals(first, at("create", TABLE, "type=table;force=%true").node());
    at("get", "#" + first.get("node_id").asString(), "").assertFails(500, "No such object");
  }

  @Test
  public void aRetriedMutationIsAppliedOnce() {
    String create = "type=table;mutation_id=\"1-2-3-4\";";
    Yson first = at("create", TABLE, create).node();
    assertEquals(first, at("create", TABLE, create + "retry=%true").node());
    at("create", TABLE, create).assertFails(1, "not marked as \"retry\"");
  }

  @Test
  public void attributesHangOnTheValueAndHavePathsOfTheirOwn() {
    yt.createMounted(DEFAULT_COLUMNS, "owner_team=shop");
    assertValue(
        "<type=table;owner_team=shop>#", at("get", TABLE, "attributes=[type;owner_team;nope]"));
    assertValue("{dynamic=%true}", at("get", "//tmp/t/@", "attributes=[dynamic]"));
    assertValue("value", at("get", "//tmp/t/@schema/-1/name", ""));
    assertValue("[<type=table>t]", at("list", "//tmp", "attributes=[type]"));
    assertEquals(Yson.of(1), at("get", "//tmp/t/@tablet_count", "return_only_value=%true").node());
    at("get", "//tmp/t/@nope", "").assertFails(500, "Attribute \"nope\" is not found");
  }

  @Test
  public void userAttributesAndScalarsCanBeSetAndRemoved() {
    set("//tmp/m", "{n=1;s=<a=b>x}").assertOk();
    set("//tmp/m/@limits", "{rows=5}").assertOk();
    assertValue("5", at("get", "//tmp/m/@limits/rows", ""));
    set("//tmp/m/@limits/bytes", "7").assertOk();
    set("//tmp/m/@limits/rows", "6").assertOk();
    assertValue("{rows=6;bytes=7}", at("get", "//tmp/m/@limits", ""));
    set("//tmp/m/@nope/rows", "6").assertFails(500, "is not found");
    assertValue("b", at("get", "//tmp/m/s/@a", ""));
    set("//tmp/m/@type", "table").assertFails(1, "Builtin attribute");
    at("remove", "//tmp/m/@limits", "").assertOk();
    assertValue("%false", at("exists", "//tmp/m/@limits", ""));
    at("remove", "//tmp/m", "recursive=%false").assertFails(1, "non-empty");
    at("remove", "//tmp/m", "").assertOk();
    at("remove", "//tmp/m", "").assertFails(500, "no child");
    at("remove", "//tmp/m", "force=%true").assertOk();
  }

  @Test
  public void aNodeIsFoundByIdByEscapedNameAndUnderAnyCluster() {
    String id =
        at("create", "//tmp/a\\/b\\@\\xc3\\xa9", "type=table").node().get("node_id").asString();
    assertValue("[\"a/b@é\"]", at("list", "//tmp", ""));
    assertEquals(
        "//tmp/a\\/b\\@é", at("get", "#" + id + "/@path", "").node().get("value").asString());
    assertValue("%true", at("exists", "<cluster=elsewhere>//tmp", ""));
    assertValue("%true", at("exists", "elsewhere://tmp", ""));
  }

  @Test
  public void badPathsAndOtherNodeTypesAreRefusedByName() {
    at("get", "tmp", "").assertFails(500, "root-designator");
    at("get", "//tmp/", "").assertFails(1, "Expected a name");
    at("get", "//tmp/a@b", "").assertFails(1, "Unexpected token");
    at("get", "//tmp/t[1:2]", "").assertFails(1, "does not implement");
    at("create", "//tmp/r", "type=replicated_table").assertFails(1, "\"replicated_table\"");
  }

  private Response at(String command, String path, String parameters) {
    return yt.http.call(command, "path=" + Yson.of(path) + ";" + parameters);
  }

  private Response set(String path, String value) {
    return yt.http.call("set", "path=" + Yson.of(path), value);
  }

  private static void assertValue(String expected, Response response) {
    assertEquals(YsonParser.parse(expected), response.node().get("value"));
  }
}

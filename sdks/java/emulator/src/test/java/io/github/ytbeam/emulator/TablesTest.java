package io.github.ytbeam.emulator;

import static io.github.ytbeam.emulator.TestCluster.DEFAULT_COLUMNS;
import static io.github.ytbeam.emulator.TestCluster.KEY;
import static io.github.ytbeam.emulator.TestCluster.TABLE;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;

import io.github.ytbeam.emulator.RawHttp.Response;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonParser;
import java.util.Map;
import org.junit.Rule;
import org.junit.Test;

/** Schemas, mounting and resharding, mostly after YTsaurus's own integration tests. */
public class TablesTest {
  @Rule public final TestCluster yt = new TestCluster();

  private static final String VALUE = "{name=value;type=string}";

  @Test
  public void invalidSchemasAreRefused() {
    String key = "{name=k;sort_order=ascending;";
    Map.of(
            KEY,
            "at least one non-key column",
            KEY + key + "type=int64;expression=key;required=%true};" + VALUE,
            "cannot be required",
            KEY + key + "type=int64;expression=\"farm_hash(key)\"};" + VALUE,
            "has type uint64",
            KEY + "{name=v;type=int64;expression=key}",
            "Non-key column cannot be computed",
            KEY + "{name=v;type=any;required=%true}",
            "cannot be required",
            KEY + "{name=v;type=varchar}",
            "Unknown type",
            KEY + "{name=v;type=string;type_v3=int64}",
            "does not match",
            key + "type=json};" + VALUE,
            "Key column cannot be of type",
            "{name=k;type=int64;sort_order=descending};" + VALUE,
            "Descending",
            VALUE + ";" + KEY,
            "prefix")
        .forEach((columns, message) -> yt.create(columns, "").assertFails(314, message));
    assertFalse(yt.onTable("exists", "").node().get("value").asBoolean());
  }

  @Test
  public void aSchemaIsReportedWithAllThreeTypeKeys() {
    yt.create(KEY + "{name=d;type_v3={type_name=decimal;precision=3;scale=2}}", "").assertOk();
    assertAttribute(
        "schema",
        """
        <strict=%true;unique_keys=%true>[
          {name=key;sort_order=ascending;type=int64;required=%false;
           type_v3={type_name=optional;item=int64}};
          {name=d;type=string;required=%true;type_v3={type_name=decimal;precision=3;scale=2}}]
        """);
  }

  @Test
  public void aFrozenTableServesOnlyReads() {
    yt.createMounted(DEFAULT_COLUMNS);
    yt.insert("", "{key=1;value=a}").assertOk();
    yt.onTable("freeze_table", "").assertOk();
    assertAttribute("tablet_state", "frozen");
    yt.lookup("", "{key=1}").assertRows("{key=1;value=a}");
    yt.assertTable("{key=1;value=a}");
    yt.insert("", "{key=2}").assertFails(1702, "frozen");
    yt.onTable("mount_table", "").assertFails(1706, "frozen");
    yt.onTable("unfreeze_table", "").assertOk();
    yt.insert("", "{key=2}").assertOk();
  }

  @Test
  public void anUnmountedTableServesNothingButKeepsItsRows() {
    yt.createMounted(DEFAULT_COLUMNS);
    yt.insert("", "{key=1;value=a}").assertOk();
    yt.onTable("unmount_table", "").assertOk();
    yt.lookup("", "{key=1}").assertFails(1702, "unmounted");
    yt.select("", "* from [//tmp/t]").assertFails(1702, "unmounted");
    Response refused = yt.commit(yt.beginWriting("", "{key=2}"));
    assertEquals(Yson.of(true), refused.error().decisive().attributes().get("is_tablet_unmounted"));
    yt.onTable("mount_table", "").assertOk();
    yt.lookup("", "{key=1}").assertRows("{key=1;value=a}");
  }

  @Test
  public void pivotsStartEmptyAndAscend() {
    yt.create(DEFAULT_COLUMNS, "pivot_keys=[]").assertFails(1, "must be positive");
    yt.create(DEFAULT_COLUMNS, "pivot_keys=[[10];[20]]").assertFails(1, "First pivot key");
    yt.create(DEFAULT_COLUMNS, "pivot_keys=[[];[1];[1]]").assertFails(1, "strictly increasing");
    yt.create(DEFAULT_COLUMNS, "pivot_keys=[[];[1];[2];[3]]").assertOk();
    assertAttribute("tablet_count", "4");
    assertAttribute("tablet_state", "unmounted");
    assertAttribute("tablets/2/pivot_key", "[2]");
    assertEquals(
        YsonParser.parse("[{};{key=1};{key=2};{key=3}]"),
        yt.onTable("get_table_pivot_keys", "").node());
  }

  @Test
  public void aPivotHasItsColumnsType() {
    yt.create(KEY + "{name=l;type=uint64;sort_order=ascending};" + VALUE, "").assertOk();
    yt.onTable("reshard_table", "pivot_keys=[[];[100;200]]").assertFails(307, "Mismatched type");
    yt.onTable("reshard_table", "pivot_keys=[[];[1;2u;3]]").assertFails(307, "prefix");
    assertAttribute("pivot_keys", "[[]]");
  }

  @Test
  public void onlyUnmountedTabletsAreResharded() {
    yt.createMounted(DEFAULT_COLUMNS, "pivot_keys=[[];[100];[200];[300]]");
    String range = "first_tablet_index=1;last_tablet_index=3;";
    String reshard = range + "pivot_keys=[[100];[250];[300]]";
    yt.onTable("reshard_table", reshard).assertFails(1706, "unmounted");
    yt.onTable("unmount_table", range).assertOk();
    yt.onTable("reshard_table", reshard).assertOk();
    assertAttribute("pivot_keys", "[[];[100];[250];[300]]");
    assertAttribute("tablet_state", "mixed");
    yt.onTable("mount_table", "last_tablet_index=4").assertFails(1, "out of range");
  }

  @Test
  public void aUniformReshardDividesTheRangeOfAnIntegerType() {
    reshardUniformly("int64", 2).assertOk();
    assertAttribute("pivot_keys", "[[];[0]]");
    reshardUniformly("int16", 5).assertOk();
    assertAttribute("pivot_keys", "[[];[-19661];[-6554];[6553];[19660]]");
    reshardUniformly("uint64", 3).assertOk();
    assertAttribute("pivot_keys", "[[];[6148914691236517205u];[12297829382473034410u]]");
    reshardUniformly("double", 10).assertFails(1, "improper type");
  }

  @Test
  public void aPivotBelongsToTheTabletThatItStarts() {
    yt.create(DEFAULT_COLUMNS, "pivot_keys=[[];[1];[2]]").assertOk();
    yt.onTable("mount_table", "first_tablet_index=1;last_tablet_index=1").assertOk();
    yt.delete("", "{key=1}").assertOk();
    yt.delete("", "{key=0}").assertFails(1702, "unmounted");
    yt.delete("", "{key=2}").assertFails(1702, "unmounted");
  }

  @Test
  public void rowsAndOpenTransactionsSurviveAWiderSchema() {
    yt.createMounted(KEY + "{name=n;type=int8;required=%true}");
    yt.insert("", "{key=1;n=1};{key=3;n=3}").assertOk();
    String reader = yt.begin();
    yt.delete("", "{key=3}").assertOk();
    String writer = yt.beginWriting("", "{key=2;n=2}");
    String wider = "[" + DEFAULT_COLUMNS + "{name=n;type=int64}]";
    yt.onTable("alter_table", "schema=" + wider).assertFails(1706, "unmounted");
    yt.emulator.alterTable(TABLE, wider);
    yt.commit(writer).assertOk();
    yt.assertTable("{key=1;value=#;n=1};{key=2;value=#;n=2}");
    yt.lookup(reader, "{key=3}").assertRows("{key=3;value=#;n=3}");
  }

  @Test
  public void aKeyAndAStructCanGrowAtTheirEnds() {
    String struct = "{name=s;type_v3={type_name=struct;members=[{name=a;type=int8};%s]}}";
    yt.createMounted(KEY + struct.formatted(""));
    yt.insert("", "{key=1;s={a=1}}").assertOk();
    yt.emulator.alterTable(
        TABLE,
        "["
            + KEY
            + "{name=k2;type=string;sort_order=ascending};"
            + struct.formatted("{name=b;type={type_name=optional;item=bool}}")
            + "]");
    yt.lookup("", "{key=1}").assertRows("{key=1;k2=#;s={a=1;b=#}}");
  }

  @Test
  public void aSchemaCannotChangeInWaysThatStoredRowsMightNotFit() {
    yt.create(DEFAULT_COLUMNS, "").assertOk();
    Map.of(
            KEY + "{name=other;type=string}", "Cannot remove",
            KEY + "{name=value;type=utf8}", "Type mismatch",
            KEY + "{name=value;type=string;required=%true}", "Type mismatch",
            DEFAULT_COLUMNS + "{name=n;type_v3=int64}", "new required column",
            "{name=k;type=int64;sort_order=ascending};" + DEFAULT_COLUMNS, "position")
        .forEach(
            (columns, message) ->
                yt.onTable("alter_table", "schema=[" + columns + "]").assertFails(316, message));
  }

  @Test
  public void staticTablesHaveNoTablets() {
    yt.onTable("create", "type=table").assertOk();
    assertAttribute("dynamic", "%false");
    yt.onTable("mount_table", "").assertFails(1, "is not dynamic");
    yt.insert("", "{key=1}").assertFails(1, "is not dynamic");
  }

  private Response reshardUniformly(String type, int count) {
    yt.create("{name=key;type=" + type + ";sort_order=ascending};" + VALUE, "").assertOk();
    return yt.onTable("reshard_table", "uniform=%true;tablet_count=" + count);
  }

  private void assertAttribute(String name, String expected) {
    assertEquals(YsonParser.parse(expected), yt.attribute(name));
  }
}

package io.github.ytbeam.emulator;

import static io.github.ytbeam.emulator.TestCluster.DEFAULT_COLUMNS;
import static io.github.ytbeam.emulator.TestCluster.KEY;
import static io.github.ytbeam.emulator.TestCluster.TABLE;
import static io.github.ytbeam.emulator.TestCluster.UPDATE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertThrows;

import io.github.ytbeam.protocol.key.FarmHash;
import io.github.ytbeam.protocol.yson.Yson;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.Rule;
import org.junit.Test;

/** The methods with which a test sets up and inspects tables. */
public class YtEmulatorTest {
  @Rule public final TestCluster yt = new TestCluster();

  private static final String HASHED =
      "[{name=hash;type=uint64;sort_order=ascending;expression=\"farm_hash(id)\"};"
          + "{name=id;type=uint64;sort_order=ascending};{name=v;type=string}]";

  @Test
  public void discardedRowsAreValidatedAndCountedButNotKept() {
    try (YtEmulator counting = YtEmulator.start()) {
      counting.createTable(
          "//tmp/load", "[{name=id;type=int64;sort_order=ascending};{name=v;type=string}]");
      YtRowTally tally = counting.discardRows("//tmp/load");
      counting.insertRows("//tmp/load", "{id=1;v=a};{id=2;v=b}");
      assertThrows(
          IllegalArgumentException.class,
          () -> counting.insertRows("//tmp/load", "{id=3;v=c};{id=4;v=0.5}"));

      assertEquals(List.of(), counting.readTable("//tmp/load"));
      assertEquals(2, tally.rows());
      assertEquals(
          FarmHash.of(List.of(Yson.of(1), Yson.of("a")))
              + FarmHash.of(List.of(Yson.of(2), Yson.of("b"))),
          tally.checksum());
    }
  }

  @Test
  public void aTableIsCreatedFilledAndReadInALineEach() {
    yt.emulator.createTable("//home/shop/orders", HASHED, 4);
    yt.emulator.insertRows("//home/shop/orders", "{id=456;v=a}");
    assertEquals(
        List.of(
            Map.of(
                "hash",
                new BigInteger("2044001940267648219"),
                "id",
                BigInteger.valueOf(456),
                "v",
                "a")),
        yt.emulator.readTable("//home/shop/orders"));
    assertEquals(
        List.of(Map.of("n", 1L)),
        yt.emulator.selectRows("sum(1) as n from [//home/shop/orders] group by 1"));
    assertEquals(
        "{\"value\"=4}", yt.emulator.execute("get", "{path=\"//home/shop/orders/@tablet_count\"}"));
  }

  @Test
  public void valuesArePlainJavaAndBinaryTypesStayBytes() {
    yt.createMounted(
        KEY
            + """
            {name=raw;type=string};{name=absent;type=double};{name=y;type=any};
            {name=s;type_v3={type_name=struct;members=[
              {name=ids;type={type_name=list;item={type_name=optional;item=uuid}}};
              {name=note;type={type_name=optional;item=utf8}}]}};
            {name=d;type_v3={type_name=variant;members=[
              {name=price;type={type_name=decimal;precision=9;scale=0}}]}}
            """);
    yt.emulator.insertRows(
        TABLE,
        "{key=1;raw=\"\\xff\";y={a=[0.5;%true;#;18446744073709551615u]};s={ids=[abcdefghijklmnop]};d=[price;\"\\x7f\\x7f\\x7f\\x7f\"]}");
    Map<String, Object> row = yt.emulator.readTable(TABLE).get(0);
    assertEquals(List.of("key", "raw", "absent", "y", "s", "d"), List.copyOf(row.keySet()));
    assertNull(row.get("absent"));
    assertArrayEquals(new byte[] {-1}, (byte[]) row.get("raw"));
    assertEquals(
        Map.of("a", Arrays.asList(0.5, true, null, new BigInteger("18446744073709551615"))),
        row.get("y"));
    Map<?, ?> struct = (Map<?, ?>) row.get("s");
    assertEquals(Set.of("ids", "note"), struct.keySet());
    assertArrayEquals(
        "abcdefghijklmnop".getBytes(UTF_8), (byte[]) ((List<?>) struct.get("ids")).get(0));
    assertArrayEquals(new byte[] {127, 127, 127, 127}, (byte[]) ((List<?>) row.get("d")).get(1));
  }

  @Test
  public void aReadIsASnapshot() {
    yt.createMounted(DEFAULT_COLUMNS);
    yt.emulator.insertRows(TABLE, "{key=1;value=old}");
    List<Map<String, Object>> before = yt.emulator.readTable(TABLE);
    yt.emulator.insertRows(TABLE, "{key=1;value=new};{key=2}");
    assertEquals(List.of(Map.of("key", 1L, "value", "old")), before);
  }

  @Test
  public void aRecordShowsTheTabletsAsOfTheCommit() {
    yt.createMounted(DEFAULT_COLUMNS);
    String tx = yt.beginWriting("", "{key=1;value=abc};{key=1};{key=20}");
    yt.delete(tx, "{key=30}").assertOk();
    yt.emulator.reshardTable(TABLE, "[[];[10];[20]]");
    yt.commit(tx).assertOk();
    yt.insert("", "{key=x}").assertFails(307, "Invalid type");
    yt.emulator.reshardTable(TABLE, 2);

    assertEquals(1, yt.emulator.transactions().size());
    YtTransactionRecord record = yt.emulator.transactions().get(0);
    assertEquals(4, record.rows());
    assertEquals(4 * (1 + 8) + 3, record.bytes());
    assertEquals(Set.of(TABLE), record.tables());
    assertEquals(Set.of(0, 2), record.tablets(TABLE));
    assertEquals(Map.of(0, 2, 2, 2), record.rowsByTablet(TABLE));
    assertEquals(Set.of(), record.tablets("//tmp/other"));
  }

  @Test
  public void requestsAreRecordedAndHelpersBypassThemAndTheirFaults() {
    yt.emulator.inject(YtFault.refuse(1700));
    yt.emulator.createTable(TABLE, HASHED);
    yt.emulator.insertRows(TABLE, "{id=1}");
    yt.insert(UPDATE, "{id=2;v=a}").assertFails(1700, "Injected");

    assertEquals(1, yt.emulator.requests().size());
    YtRequestRecord request = yt.emulator.requests().get(0);
    assertEquals("insert_rows", request.command());
    assertEquals(yt.emulator.address(), request.proxy());
    assertEquals("{\"path\"=\"//tmp/t\";\"update\"=%true}", request.parameters());
  }

  @Test
  public void aFailedHelperGivesTheServersMessageAndLeavesTheTableMounted() {
    yt.emulator.createTable(TABLE, HASHED);
    assertThat(
        assertThrows(
                IllegalArgumentException.class, () -> yt.emulator.reshardTable(TABLE, "[[];[1]]"))
            .getMessage(),
        containsString("Mismatched type of column \"hash\""));
    assertEquals(Yson.of("mounted"), yt.attribute("tablet_state"));
    assertThrows(IllegalArgumentException.class, () -> yt.emulator.readTable("//tmp/nope"));
    assertThrows(IllegalArgumentException.class, () -> yt.emulator.execute("insert_rows", "{}"));
  }

  @Test
  public void aHistoryKeepsOnlyTheLatestRecords() {
    History<Integer> history = new History<>();
    IntStream.rangeClosed(0, 100_000).forEach(history::add);
    assertEquals(IntStream.rangeClosed(1, 100_000).boxed().toList(), history.snapshot());
  }
}

package io.github.ytbeam.emulator;

import static io.github.ytbeam.emulator.RawRpc.end;
import static io.github.ytbeam.emulator.RawRpc.lookup;
import static io.github.ytbeam.emulator.RawRpc.modify;
import static io.github.ytbeam.emulator.RawRpc.names;
import static io.github.ytbeam.emulator.RawRpc.rowset;
import static io.github.ytbeam.emulator.RawRpc.start;
import static io.github.ytbeam.emulator.TestCluster.DEFAULT_COLUMNS;
import static io.github.ytbeam.emulator.TestCluster.KEY;
import static io.github.ytbeam.emulator.TestCluster.TABLE;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertThrows;

import io.github.ytbeam.messages.CommitTransactionResponse;
import io.github.ytbeam.messages.GetTableMountInfoRequest;
import io.github.ytbeam.messages.GetTableMountInfoResponse;
import io.github.ytbeam.messages.ObjectId;
import io.github.ytbeam.messages.RowsResponse;
import io.github.ytbeam.messages.RowsetDescriptor;
import io.github.ytbeam.messages.StartTransactionRequest;
import io.github.ytbeam.messages.StartTransactionResponse;
import io.github.ytbeam.messages.WireSchema;
import io.github.ytbeam.protocol.rpc.Guid;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonParser;
import java.io.EOFException;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;

/** Transactions and rows over RPC. */
public class RpcRowsTest {
  @Rule public final TestCluster yt = new TestCluster();

  private RawRpc rpc;

  @Before
  public void connect() throws IOException {
    yt.createMounted(DEFAULT_COLUMNS);
    rpc = yt.rpc();
  }

  @Test
  public void aQueueTakesRowsWithTheirTabletAndNoDeletes() throws IOException {
    yt.createMounted("{name=n;type=int64};{name=s;type=string}", "tablet_count=2");
    GetTableMountInfoResponse info =
        rpc.call(
                "GetTableMountInfo",
                GetTableMountInfoRequest.newBuilder().setPath(TestCluster.TABLE))
            .body(GetTableMountInfoResponse.parser());
    assertEquals(2, info.getTabletsCount());
    assertFalse(info.getSchema().getUniqueKeys());

    RowsetDescriptor columns = RawRpc.names("$tablet_index", "n");
    ObjectId append = rpc.begin();
    rpc.call(
            "ModifyRows",
            RawRpc.modify(append, 0).setRowsetDescriptor(columns),
            RawRpc.rowset("[[1;7]]"))
        .assertOk();
    rpc.commit(append).assertOk();
    yt.assertTable("{\"$tablet_index\"=1;\"$row_index\"=0;n=7;s=#}");

    ObjectId delete = rpc.begin();
    rpc.call(
            "ModifyRows",
            RawRpc.modify(delete, 1).setRowsetDescriptor(columns),
            RawRpc.rowset("[[1]]"))
        .assertOk();
    rpc.commit(delete).assertFails(1716, "non-sorted");
  }

  @Test
  public void oneRequestWritesDeletesAndAggregatesValueByValue() throws IOException {
    yt.createMounted(DEFAULT_COLUMNS + "{name=n;type=int64;aggregate=sum}");
    yt.emulator.insertRows(TABLE, "{key=1;value=a;n=10};{key=2;value=b;n=10};{key=3;n=10}");
    ObjectId transaction = rpc.begin();

    rpc.call(
            "ModifyRows",
            modify(transaction, 0, 1, 0, 0).setRowsetDescriptor(names("key", "n", "unused")),
            rowset("[[1;<flag=delta>5];[2];[2;<flag=delta>5];[3;5]]"))
        .assertOk();
    rpc.commit(transaction).assertOk();

    yt.assertTable("{key=1;value=a;n=15};{key=2;value=#;n=5};{key=3;value=#;n=5}");
  }

  @Test
  public void badRowsAreAcceptedAndFailTheCommit() throws IOException {
    yt.createMounted(
        DEFAULT_COLUMNS
            + "{name=u;type=uint64};{name=any;type=any};{name=list;type_v3={type_name=optional;item={type_name=list;item=int64}}}");
    assertCommitFails("[1;<id=2>5]", 307, "expected \"uint64\", actual \"int64\"");
    assertCommitFails("[1;<id=3>5]", 307, "expected \"any\", actual \"int64\"");
    assertCommitFails("[1;<id=4;type=ANY>\"[1]\"]", 307, "expected \"composite\", actual \"any\"");
    assertCommitFails("[1;<id=4;type=COMPOSITE>\"[a]\"]", 307, "column \"list\"");
    assertCommitFails("[1;<flag=delta>a]", 1, "is not aggregating");
    assertCommitFails("[1;a;<id=1>b]", 322, "Duplicate column");
    assertCommitFails("[1;<id=5>a]", 1, "Unexpected column \"unknown\"");
    assertCommitFails("[1;<id=6>a]", 1, "but got 6");
    assertCommitFails("[1]", 1, "At least one non-key column");
    assertCommitFails("[<id=1>a]", 1, "Missing key column");
    assertCommitFails("#", 1, "Row cannot be null");
    yt.assertTable("");
  }

  @Test
  public void anEntityInAnAnyColumnIsNotANull() throws IOException {
    yt.createMounted(KEY + "{name=value;type=any}");
    rpc.commit(rpc.beginWriting("[1;<type=ANY>\"#\"]")).assertOk();
    rpc.commit(rpc.beginWriting("[2;#]")).assertOk();
    rpc.select("value, is_null(value) from [//tmp/t]")
        .assertRows("[[<type=ANY>\"#\";%false];[#;%true]]");
  }

  @Test
  public void aRequestThatCannotBeDecodedLeavesItsTransactionOpen() throws IOException {
    ObjectId transaction = rpc.beginWriting("[1;a]");
    byte[] row = rowset("[[2;b]]");
    rpc.call("ModifyRows", modify(transaction, 0, 0), row).assertFails(1, "Row count mismatch");
    rpc.call("ModifyRows", modify(transaction, 2), row).assertFails(1, "modification type 2");
    rpc.call("ModifyRows", modify(transaction, 0), Arrays.copyOf(row, 20))
        .assertFails(1, "cut short");
    rpc.call("ModifyRows", modify(transaction, 3), row).assertFails(1, "implement row locks");
    rpc.call("ModifyRows", modify(ObjectId.getDefaultInstance(), 0), row)
        .assertFails(11000, "No such transaction");
    rpc.commit(transaction).assertOk();
    yt.assertTable("{key=1;value=a}");
  }

  @Test
  public void eachSourceNumbersItsOwnRequests() throws IOException {
    ObjectId transaction = rpc.begin();
    numbered(transaction, 7, 1, "[[1;second]]").assertOk();
    numbered(transaction, 8, 0, "[[2;other]]").assertOk();
    numbered(transaction, 7, 0, "[[1;first]]").assertOk();
    rpc.commit(transaction).assertOk();

    ObjectId gap = rpc.begin();
    numbered(gap, 7, 1, "[[3;lost]]").assertOk();
    rpc.commit(gap).assertFails(101, "0 is missing");
    ObjectId negative = rpc.beginWriting("[3;lost]");
    numbered(negative, 7, -1, "[[3;lost]]").assertFails(1, "is negative");
    rpc.commit(negative).assertFails(11000, "is not found");
    yt.assertTable("{key=1;value=second};{key=2;value=other}");
  }

  @Test
  public void transactionsAreStickyTypedAndLeased() throws IOException {
    rpc.call("StartTransaction", start().clearSticky()).assertFails(1, "must be sticky");
    rpc.call("StartTransaction", start().setDeadline(1)).assertFails(1, "implement deadline");
    ObjectId atomic = rpc.begin();
    ObjectId other = started(start().setAtomicity(StartTransactionRequest.Atomicity.NONE)).getId();
    assertEquals(
        List.of(2L, 3L),
        Stream.of(atomic, other).map(id -> (id.getFirst() >> 32) & 0xffff).toList());

    rpc.call("PingTransaction", end(atomic)).assertOk();
    rpc.call("AbortTransaction", end(atomic)).assertOk();
    rpc.call("PingTransaction", end(atomic)).assertFails(11000, "is not found");
    rpc.commit(started(start().setTimeout(0)).getId()).assertFails(11000, "is not found");
  }

  @Test
  public void aLookupKeepsMissingRowsAndReadsAtATimestamp() throws IOException {
    yt.emulator.insertRows(TABLE, "{key=1;value=old}");
    long before = started(start()).getStartTimestamp();
    long committed =
        rpc.commit(rpc.beginWriting("[1;new]"))
            .body(CommitTransactionResponse.parser())
            .getPrimaryCommitTimestamp();
    byte[] keys = rowset("[[2];[1]]");

    rpc.call("LookupRows", lookup(), keys).assertRows("[#;[1;new]]");
    rpc.call("LookupRows", lookup().setTimestamp(before), keys).assertRows("[#;[1;old]]");
    rpc.call(
            "LookupRows",
            lookup().setTimestamp(committed).setKeepMissingRows(false).addColumns("value"),
            keys)
        .assertRows("[[new]]");
    rpc.call("LookupRows", lookup().setTimestamp(0), keys).assertFails(1, "Invalid read timestamp");
    rpc.call("LookupRows", lookup(), rowset("[[1u]]")).assertFails(307, "column \"key\"");
    rpc.call("LookupRows", lookup()).assertFails(1, "missing rowset");
  }

  @Test
  public void aReplyNamesItsColumnsWithTheirTypes() throws IOException {
    yt.createMounted(KEY + "{name=day;type=date};{name=list;type_v3={type_name=list;item=int64}}");
    RowsetDescriptor descriptor =
        rpc.select("key + 1 as next, day, list from [//tmp/t]")
            .body(RowsResponse.parser())
            .getRowsetDescriptor();

    assertEquals(
        List.of("next 3 3", "day 4 1008", "list 12 11"),
        descriptor.getNameTableEntriesList().stream()
            .map(
                entry ->
                    "%s %x %x".formatted(entry.getName(), entry.getType(), entry.getLogicalType()))
            .toList());
    assertEquals(
        List.of(3, 4, 0x11),
        descriptor.getSchema().getColumnsList().stream().map(WireSchema.Column::getType).toList());
  }

  @Test
  public void mountInfoHasTheSchemaAndTheTablets() throws IOException {
    yt.emulator.reshardTable(TABLE, "[[];[-2]]");
    GetTableMountInfoRequest.Builder request = GetTableMountInfoRequest.newBuilder().setPath(TABLE);
    GetTableMountInfoResponse info =
        rpc.call("GetTableMountInfo", request).body(GetTableMountInfoResponse.parser());

    assertEquals(yt.attribute("id").asString(), Guid.of(info.getTableId()).toString());
    assertEquals(
        List.of(true, false),
        info.getSchema().getColumnsList().stream().map(WireSchema.Column::hasSortOrder).toList());
    assertEquals(
        List.of("1 0000", "1 0001000303"),
        info.getTabletsList().stream()
            .map(
                tablet ->
                    tablet.getState()
                        + " "
                        + HexFormat.of().formatHex(tablet.getPivotKey().toByteArray()))
            .toList());
    rpc.call("GetTableMountInfo", request.setPath("//tmp/none")).assertFails(500, "//tmp/none");
  }

  @Test
  public void requestsAreRecordedUnderTheirHttpNames() throws IOException {
    int earlier = yt.emulator.requests().size();
    ObjectId transaction = rpc.beginWriting("[1;a]");
    rpc.call("ModifyRows", modify(transaction, 1), rowset("[[2]]")).assertOk();
    rpc.commit(transaction).assertOk();

    List<YtRequestRecord> records = yt.emulator.requests().stream().skip(earlier).toList();
    assertEquals(
        List.of("start_transaction", "insert_rows", "delete_rows", "commit_transaction"),
        records.stream().map(YtRequestRecord::command).toList());
    Yson parameters = YsonParser.parse(records.get(1).parameters());
    assertEquals(TABLE, parameters.get("path").asString());
    assertEquals(Guid.of(transaction).toString(), parameters.get("transaction_id").asString());
    assertEquals(yt.emulator.rpcProxyAddresses().get(0), records.get(1).proxy());
  }

  @Test
  public void faultsThatRefuseAnswerWithTheirError() throws IOException {
    yt.emulator.inject(YtFault.refuseRow(TABLE, row -> "bad".equals(row.get("value")), 307));
    yt.emulator.inject(YtFault.overloadTablet(TABLE, 0).times(1));
    yt.emulator.inject(YtFault.failInTrailers(1712));

    ObjectId refused = rpc.beginWriting("[1;bad]");
    rpc.commit(refused).assertFails(307, "Injected");
    rpc.commit(refused).assertFails(11000, "is not found");
    rpc.commit(rpc.beginWriting("[2;a]")).assertFails(1703, "overloaded");
    rpc.commit(rpc.beginWriting("[3;a]")).assertOk();
    rpc.call("LookupRows", lookup(), rowset("[[3]]")).assertFails(1712, "Injected");
    assertEquals(List.of(Map.of("key", 3L, "value", "a")), yt.emulator.readTable(TABLE));
  }

  @Test
  public void aTransactionOutlivesTheConnectionsThatFaultsClose() throws IOException {
    ObjectId transaction = rpc.beginWriting("[1;a]");
    yt.emulator.inject(YtFault.dropRequest().times(1));
    yt.emulator.inject(YtFault.loseReply().times(1));

    assertThrows(EOFException.class, () -> rpc.commit(transaction));
    yt.assertTable("");
    assertThrows(EOFException.class, () -> yt.rpc().commit(transaction));
    yt.assertTable("{key=1;value=a}");
  }

  @Test
  public void laterCallsOvertakeAHeldReply() throws IOException {
    YtFault.Handle hang = yt.emulator.inject(YtFault.hangAfterApplying());
    ObjectId commit = rpc.send("CommitTransaction", end(rpc.beginWriting("[1;a]")));
    hang.awaitHits(1, Duration.ofSeconds(30));

    rpc.select("* from [//tmp/t]").assertRows("[[1;a]]");
    hang.close();
    assertEquals(commit, rpc.receive().header().getRequestId());
  }

  private StartTransactionResponse started(StartTransactionRequest.Builder request)
      throws IOException {
    return rpc.call("StartTransaction", request).body(StartTransactionResponse.parser());
  }

  private RawRpc.Response numbered(ObjectId transaction, long source, long number, String rows)
      throws IOException {
    return rpc.call(
        "ModifyRows",
        modify(transaction, 0).setSequenceNumberSourceId(source).setSequenceNumber(number),
        rowset(rows));
  }

  private void assertCommitFails(String row, int code, String message) throws IOException {
    ObjectId transaction = rpc.begin();
    RowsetDescriptor columns = names("key", "value", "u", "any", "list", "unknown");
    rpc.call(
            "ModifyRows",
            modify(transaction, 0).setRowsetDescriptor(columns),
            rowset("[" + row + "]"))
        .assertOk();
    rpc.commit(transaction).assertFails(code, message);
  }
}

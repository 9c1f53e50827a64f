package io.github.ytbeam.emulator;

import static io.github.ytbeam.emulator.TestCluster.PATH;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import io.github.ytbeam.emulator.RawHttp.Response;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonParser;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;

public class MasterTransactionsTest {
  private static final String T = TestCluster.TABLE;
  private static final String APPEND = "<append=%true>" + T;

  @Rule public final TestCluster yt = new TestCluster();

  @Before
  public void createTable() {
    yt.emulator.createStaticTable(T, "[{name=n;type=int64}]");
    yt.emulator.insertRows(T, "{n=1}");
  }

  @Test
  public void changesShowOnlyInsideUntilTheyCommitTogether() {
    String transaction = begin();
    at("create", "//tmp/out/u", transaction + "type=table;recursive=%true").assertOk();
    yt.http
        .call(
            "concatenate",
            transaction + "source_paths=[\"//tmp/t\"];destination_path=\"//tmp/out/u\"")
        .assertOk();
    at("remove", T, transaction).assertOk();
    put("set", "//tmp/@progress", transaction, "7").assertOk();
    assertEquals(YsonParser.parse("{out={u=#}}"), value(at("get", "//tmp", transaction)));
    assertEquals(List.of("t"), yt.emulator.list("//tmp"));
    assertFalse(exists("//tmp/@progress"));

    yt.commit(transaction).assertOk();
    assertEquals(List.of("out"), yt.emulator.list("//tmp"));
    assertEquals(Yson.of(7), value(at("get", "//tmp/@progress", "")));
    at("read_table", "//tmp/out/u", "").assertRows("{n=1}");
    yt.commit(transaction).assertFails(11000, "No such transaction");
  }

  @Test
  public void aNestedCommitReachesOnlyItsParent() {
    String outer = begin();
    String inner = yt.beginMaster(outer);
    put("write_table", APPEND, inner, "{n=2}").assertOk();
    at("read_table", T, outer).assertRows("{n=1}");
    yt.commit(inner).assertOk();
    at("read_table", T, outer).assertRows("{n=1};{n=2}");
    at("lock", T, begin()).assertFails(402, "concurrent transaction");
    abort(outer);
    abort(outer);
    at("read_table", T, "").assertRows("{n=1}");
  }

  @Test
  public void aCommitAbortsWhatIsStillOpenInside() {
    String outer = begin();
    at("remove", T, yt.beginMaster(outer)).assertOk();
    yt.commit(outer).assertOk();
    assertEquals(0, yt.emulator.openMasterTransactions());
    assertTrue(exists(T));
  }

  @Test
  public void appendsRunSideBySideAndLandInTheOrderOfTheirCommits() {
    String first = begin();
    String second = begin();
    put("write_table", APPEND, first, "{n=2}").assertOk();
    put("write_table", APPEND, second, "{n=3}").assertOk();
    put("write_table", T, "", "").assertFails(402, "concurrent transaction");
    at("remove", "//tmp", "").assertFails(402, "concurrent transaction");
    yt.commit(second).assertOk();
    yt.commit(first).assertOk();
    at("read_table", T, "").assertRows("{n=1};{n=3};{n=2}");
  }

  @Test
  public void sharedLocksConflictOnlyOnTheSameKey() {
    String holder = begin();
    at("lock", "//tmp", holder + "mode=shared;attribute_key=a").assertOk();
    at("create", "//tmp/a", holder + "type=map_node").assertOk();
    put("set", "//tmp/@a", "", "1").assertFails(402, "attribute \"a\"");
    at("create", "//tmp/a/b", "type=table;recursive=%true").assertFails(402, "child \"a\"");
    at("lock", "//tmp", begin() + "mode=shared;child_key=a").assertFails(402, "child \"a\"");
    put("set", "//tmp/@b", "", "1").assertOk();
    at("create", "//tmp/b", "type=map_node").assertOk();
    at("lock", "//tmp", holder + "child_key=a").assertFails(1, "only be specified for shared");
    at("lock", "//tmp", "").assertFails(1, "Transaction is required");
    yt.commit(holder).assertOk();
    assertEquals(List.of("a", "b", "t"), yt.emulator.list("//tmp"));
  }

  @Test
  public void aSnapshotKeepsTheNodeButNotItsPath() {
    String reader = begin();
    String id = "#" + at("lock", T, reader + "mode=snapshot").node().get("node_id").asString();
    put("write_table", T, "", "{n=2};{n=3}").assertOk();
    at("read_table", T, reader).assertRows("{n=1}");
    at("remove", T, "").assertOk();
    at("read_table", T, reader).assertFails(500, "no child");
    at("read_table", id, yt.beginMaster(reader)).assertRows("{n=1}");
    assertEquals(Yson.of(1), value(at("get", id + "/@row_count", reader)));
    abort(reader);
    at("read_table", id, reader).assertFails(11000, "No such transaction");
    assertFalse(exists(id));
  }

  @Test
  public void aTransactionCannotBothSnapshotAndChangeANode() {
    String reader = begin();
    at("lock", T, reader + "mode=snapshot").assertOk();
    at("remove", T, reader).assertFails(400, "\"snapshot\" lock is already taken");
    String outer = begin();
    String inner = yt.beginMaster(outer);
    at("lock", T, inner).assertOk();
    at("lock", T, inner + "mode=snapshot").assertFails(400, "being changed");
    at("lock", T, outer + "mode=snapshot").assertFails(401, "being changed");
  }

  @Test
  public void anExpiredTransactionLosesItsLocksAndChanges() {
    yt.http.call("ping_transaction", yt.beginMaster("timeout=0")).assertFails(11000, "No such");
    String id =
        yt.http
            .call("start_transaction", "attributes={title=mine}")
            .node()
            .get("transaction_id")
            .asString();
    String transaction = "transaction_id=\"" + id + "\";";
    at("remove", T, transaction).assertOk();
    yt.http.call("ping_transaction", transaction).assertOk();
    assertEquals(Yson.of("mine"), value(at("get", "#" + id + "/@title", "")));
    assertTrue(exists("#" + id));

    yt.emulator.expireMasterTransactions();
    assertFalse(exists("#" + id));
    yt.commit(transaction).assertFails(11000, "No such transaction");
    at("lock", T, begin()).assertOk();
  }

  @Test
  public void aRetriedCommitWithItsMutationIdSucceeds() {
    String commit = begin() + "mutation_id=\"1-2-3-4\";";
    yt.commit(commit).assertOk();
    yt.commit(commit + "retry=%true").assertOk();
    yt.commit(commit).assertFails(1, "not marked as");
  }

  @Test
  public void aRefusedCommitAbortsAndAHeldOneLandsLate() throws IOException {
    String refused = begin();
    at("remove", T, refused).assertOk();
    yt.emulator.inject(YtFault.refuse(105).times(1));
    yt.commit(refused).assertFails(105, "Injected");
    assertEquals(0, yt.emulator.openMasterTransactions());

    String held = begin();
    at("remove", T, held).assertOk();
    try (RawHttp other = yt.connect()) {
      try (YtFault.Handle hang = yt.emulator.inject(YtFault.hang())) {
        other.sendCommand("commit_transaction", held, "");
        hang.awaitHits(1, Duration.ofSeconds(30));
        yt.emulator.expireMasterTransactions();
        assertTrue(exists(T));
      }
      other.receive().assertOk();
    }
    assertFalse(exists(T));
  }

  @Test
  public void anyProxyServesAMasterTransaction() throws IOException {
    try (YtEmulator cluster = YtEmulator.builder().withDataProxies(2).start();
        RawHttp first = new RawHttp(cluster.dataProxyAddresses().get(0));
        RawHttp second = new RawHttp(cluster.dataProxyAddresses().get(1))) {
      String transaction =
          "transaction_id="
              + first.call("start_transaction", "").node().get("transaction_id")
              + ";";
      first.call("create", transaction + PATH + "type=table").assertOk();
      cluster.stopDataProxy(0);
      second.call("commit_transaction", transaction).assertOk();
      assertEquals(List.of("t"), cluster.list("//tmp"));
    }
  }

  @Test
  public void anExpirationTimeWaitsForItsCommitAndForLocks() {
    String writer = begin();
    put("write_table", APPEND, writer, "{n=2}").assertOk();
    String setter = begin();
    put("set", "//tmp/t/@expiration_time", setter, "\"2020-01-01T03:00:00+03:00\"").assertOk();
    assertEquals(
        Yson.of("2020-01-01T00:00:00.000000Z"),
        value(at("get", "//tmp/t/@expiration_time", setter)));
    yt.commit(setter).assertOk();
    assertTrue(exists(T));
    yt.commit(writer).assertOk();
    assertFalse(exists(T));
    put("set", "//tmp/@expiration_time", "", "soon").assertFails(1, "Error parsing instant");
  }

  @Test
  public void anExpirationTimeoutDoesNotRunUnderALock() {
    String transaction = begin();
    at("create", "//tmp/d", transaction + "type=map_node;attributes={expiration_timeout=0}")
        .assertOk();
    at("lock", T, transaction + "mode=snapshot").assertOk();
    put("set", "//tmp/t/@expiration_timeout", "", "0").assertOk();
    assertEquals(YsonParser.parse("[d;t]"), value(at("list", "//tmp", transaction)));
    yt.commit(transaction).assertOk();
    assertEquals(List.of(), yt.emulator.list("//tmp"));
  }

  private String begin() {
    return yt.beginMaster("");
  }

  private void abort(String transaction) {
    yt.http.call("abort_transaction", transaction).assertOk();
  }

  private boolean exists(String path) {
    return value(at("exists", path, "")).asBoolean();
  }

  private Response at(String command, String path, String parameters) {
    return put(command, path, parameters, "");
  }

  private Response put(String command, String path, String parameters, String input) {
    return yt.http.call(command, "path=" + Yson.of(path) + ";" + parameters, input);
  }

  private static Yson value(Response response) {
    return response.node().get("value");
  }
}

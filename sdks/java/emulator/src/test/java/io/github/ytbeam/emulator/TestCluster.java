package io.github.ytbeam.emulator;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.junit.Assert.assertThrows;

import io.github.ytbeam.emulator.RawHttp.Response;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonText;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.function.ThrowingRunnable;
import org.junit.rules.ExternalResource;

/** An emulator, a connection to it, and shorthands for commands on one table. */
final class TestCluster extends ExternalResource {
  static final String TABLE = "//tmp/t";
  static final String PATH = "path=\"//tmp/t\";";
  static final String KEY = "{name=key;type=int64;sort_order=ascending};";
  static final String DEFAULT_COLUMNS = KEY + "{name=value;type=string};";
  static final String DEFAULT_SCHEMA = "[" + DEFAULT_COLUMNS + "]";
  static final String UPDATE = "update=%true;";
  static final String AGGREGATE = "aggregate=%true;";

  YtEmulator emulator;
  RawHttp http;

  private final List<RawRpc> rpcClients = new ArrayList<>();

  @Override
  protected void before() {
    emulator = YtEmulator.start();
    http = connect();
  }

  @Override
  protected void after() {
    emulator.close();
    try {
      http.close();
      for (RawRpc client : rpcClients) {
        client.close();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  RawHttp connect() {
    return new RawHttp(emulator.address());
  }

  /** Opens a connection to the RPC proxy, which is closed after the test. */
  RawRpc rpc() throws IOException {
    RawRpc client = new RawRpc(emulator.rpcProxyAddresses().get(0));
    rpcClients.add(client);
    return client;
  }

  /** Creates the table, unmounted, in place of any earlier one. */
  Response create(String columns, String attributes) {
    return onTable(
        "create",
        "type=table;force=%true;attributes={dynamic=%true;schema=["
            + columns
            + "];"
            + attributes
            + "}");
  }

  void createMounted(String columns) {
    createMounted(columns, "");
  }

  void createMounted(String columns, String attributes) {
    create(columns, attributes).assertOk();
    onTable("mount_table", "").assertOk();
  }

  /** Gives the table a replica, on a cluster that is always named east. */
  YtReplica addReplica(TestCluster host, String path, String attributes) {
    return emulator.addReplica(
        TABLE,
        host.emulator,
        "{cluster_name=east;replica_path=\"" + path + "\";" + attributes + "}");
  }

  /** Returns the parameter that names the table by its object id. */
  String pathById() {
    return "path=\"#" + attribute("id").asString() + "\";";
  }

  Response onTable(String command, String parameters) {
    return http.call(command, PATH + parameters);
  }

  Yson attribute(String name) {
    return http.call("get", "path=\"//tmp/t/@" + name + "\"").node().get("value");
  }

  /** Starts a transaction, and returns the parameter that names it. */
  String begin(String parameters) {
    Yson id =
        http.call("start_transaction", "type=tablet;" + parameters).node().get("transaction_id");
    return "transaction_id=" + YsonText.write(id) + ";";
  }

  /** Starts a master transaction, and returns the parameter that names it. */
  String beginMaster(String parameters) {
    return "transaction_id="
        + http.call("start_transaction", parameters).node().get("transaction_id")
        + ";";
  }

  String begin() {
    return begin("");
  }

  /** Starts a transaction and writes rows in it. */
  String beginWriting(String parameters, String rows) {
    String transaction = begin();
    insert(transaction + parameters, rows).assertOk();
    return transaction;
  }

  Response commit(String transaction) {
    return http.call("commit_transaction", transaction);
  }

  Response insert(String parameters, String rows) {
    return http.call("insert_rows", PATH + parameters, rows);
  }

  Response delete(String parameters, String keys) {
    return http.call("delete_rows", PATH + parameters, keys);
  }

  Response lookup(String parameters, String keys) {
    return http.call("lookup_rows", PATH + parameters, keys);
  }

  Response select(String parameters, String query) {
    return http.call("select_rows", parameters + "query=" + YsonText.write(Yson.of(query)));
  }

  static void assertRefused(String message, ThrowingRunnable helper) {
    assertThat(
        assertThrows(IllegalArgumentException.class, helper).getMessage(), containsString(message));
  }

  void assertTable(String rows) {
    select("", "* from [//tmp/t]").assertRows(rows);
  }
}

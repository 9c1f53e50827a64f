package io.github.ytbeam.it.harness;

import static com.google.common.base.Preconditions.checkArgument;
import static io.github.ytbeam.it.harness.Conditions.await;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static org.junit.Assert.assertEquals;

import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import com.google.common.util.concurrent.Uninterruptibles;
import io.github.ytbeam.Clusters;
import io.github.ytbeam.YtConnection;
import io.github.ytbeam.client.ProxyAddress;
import io.github.ytbeam.client.SystemColumns;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.connection.Cluster;
import io.github.ytbeam.connection.RefCountedCache.Lease;
import io.github.ytbeam.emulator.YtEmulator;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonParser;
import io.github.ytbeam.protocol.yson.YsonText;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.AssumptionViolatedException;

/** The cluster in {@code -Dyt.cluster}. A test gets an empty folder below {@code -Dyt.root}. */
final class RealCluster implements TestCluster {
  private static final String ADDRESS = System.getProperty("yt.cluster", "");
  private static final String ROOT = System.getProperty("yt.root", "");
  static final String FOLDER = ROOT.replaceFirst("/$", "") + "/ytbeam-" + UUID.randomUUID();

  private static final boolean DISCOVERY = !"false".equals(System.getProperty("yt.proxyDiscovery"));
  private static final Optional<String> HTTP_NETWORK =
      Optional.ofNullable(System.getProperty("yt.httpNetwork"));
  private static final Optional<String> RPC_NETWORK =
      Optional.ofNullable(System.getProperty("yt.rpcNetwork"));
  private static final boolean UNENCRYPTED_RPC = Boolean.getBoolean("yt.unencryptedRpc");

  private static final Duration FOLDER_LIFE = Duration.ofMinutes(30);

  private final RawCommands light = new RawCommands(address());
  private final RawCommands heavy = dataProxy();
  private final List<Yson> registrations = new ArrayList<>();
  private final Set<Thread> earlierThreads = Thread.getAllStackTraces().keySet();

  RealCluster() {
    send(
        "create",
        at(FOLDER, "type=map_node;attributes={expiration_timeout=" + FOLDER_LIFE.toMillis() + "}"));
    send("create", at(FOLDER + "/tmp", "type=map_node"));
    send("create", at(FOLDER + "/home", "type=map_node"));
  }

  static boolean isNamed() {
    assertEquals("Give -Dyt.cluster and -Dyt.root together", ADDRESS.isEmpty(), ROOT.isEmpty());
    return !ADDRESS.isEmpty();
  }

  @Override
  public String address() {
    return ProxyAddress.parse(ADDRESS).toString();
  }

  @Override
  public YtConnection connection() {
    YtConnection connection = YtConnection.to(ADDRESS).withProxyDiscovery(DISCOVERY);
    connection = HTTP_NETWORK.map(connection::withHttpNetwork).orElse(connection);
    connection = RPC_NETWORK.map(connection::withRpcNetwork).orElse(connection);
    return UNENCRYPTED_RPC ? connection.withUnencryptedRpc() : connection;
  }

  @Override
  public Map<String, Object> portableConnection() {
    Map<String, Object> options =
        new HashMap<>(
            Map.of(
                "proxy",
                ADDRESS,
                "proxy_discovery",
                DISCOVERY,
                "unencrypted_rpc",
                UNENCRYPTED_RPC));
    HTTP_NETWORK.ifPresent(name -> options.put("http_network", name));
    RPC_NETWORK.ifPresent(name -> options.put("rpc_network", name));
    return options;
  }

  @Override
  public YtEmulator emulator() {
    // A test that is skipped in its constructor never gets to close its cluster.
    close();
    throw new AssumptionViolatedException("The test needs an emulator");
  }

  @Override
  public void createTable(String path, String schema, int tablets) {
    create(path, "dynamic=%true;schema=" + schema);
    if (tablets > 1) {
      send("reshard_table", at(path, "uniform=%true;tablet_count=" + tablets));
    }
    send("mount_table", at(path, ""));
  }

  @Override
  public void createQueue(String path, String schema, int tablets) {
    create(path, "dynamic=%true;tablet_count=" + tablets + ";schema=" + schema);
    send("mount_table", at(path, ""));
  }

  @Override
  public void createStaticTable(String path, String schema) {
    create(path, "schema=" + schema);
  }

  @Override
  public void createConsumer(String consumer, String queue) {
    send("create", at(consumer, "type=queue_consumer;recursive=%true;ignore_existing=%true"));
    awaitSettled(consumer);
    Yson pair = Yson.of(Map.of("consumer_path", Yson.of(consumer), "queue_path", Yson.of(queue)));
    registrations.add(pair);
    send("register_queue_consumer", pair.with("vital", Yson.of(true)));
    await(
        "the proxy knows the registration",
        () -> !send("list_queue_consumer_registrations", pair).asList().isEmpty());
  }

  @Override
  public void reshardTable(String path, int tablets) {
    whileUnmounted(
        path,
        "reshard_table",
        "tablet_count="
            + tablets
            + (attribute(path, "sorted").asBoolean() ? ";uniform=%true" : ""));
  }

  @Override
  public void reshardTable(String path, String pivotKeys) {
    whileUnmounted(path, "reshard_table", "pivot_keys=" + pivotKeys);
  }

  @Override
  public void alterTable(String path, String schema) {
    if (isDynamic(path)) {
      whileUnmounted(path, "alter_table", "schema=" + schema);
    } else {
      send("alter_table", at(path, "schema=" + schema));
    }
  }

  @Override
  public void insertRows(String path, String rows) {
    if (isDynamic(path)) {
      heavy.send(
          "insert_rows", at(byId(path), "").with("atomicity", attribute(path, "atomicity")), rows);
    } else {
      heavy.send("write_table", at("<append=%true>" + path, ""), rows);
    }
  }

  @Override
  public void trimRows(String path, int tablet, long count) {
    heavy.send(
        "trim_rows",
        at(byId(path), "tablet_index=" + tablet + ";trimmed_row_count=" + count),
        null);
  }

  @Override
  public List<Map<String, Object>> readTable(String path) {
    // With a limit, a query returns its rows in the order of their keys.
    List<Yson> rows =
        isDynamic(path)
            ? select("* from [" + byId(path) + "] limit 1000000")
            : heavy.send("read_table", at(path, ""), null);
    return toJava(TableSchema.parse(attribute(path, "schema")), rows);
  }

  @Override
  public List<Map<String, Object>> selectRows(String query) {
    return toJava(new TableSchema(List.of()), select(query));
  }

  @Override
  public Map<Integer, Long> consumerOffsets(String consumer, String queue) {
    return select(
            "* from [" + byId(consumer) + "] where queue_path = " + YsonText.write(Yson.of(queue)))
        .stream()
        .collect(
            toMap(
                row -> (int) row.get("partition_index").asLong(),
                row -> row.get("offset").asLong()));
  }

  @Override
  public List<String> list(String path) {
    return send("list", at(path, "")).get("value").asList().stream()
        .map(Yson::asString)
        .sorted()
        .toList();
  }

  @Override
  public String execute(String command, String parameters) {
    Yson parsed = YsonParser.parse(parameters);
    return YsonText.write(
        command.equals("select_rows")
            ? Yson.of(heavy.send(command, parsed, null))
            : send(command, parsed));
  }

  @Override
  public void close() {
    outwaitFailedJobs();
    registrations.forEach(pair -> send("unregister_queue_consumer", pair));
    registrations.clear();
    send("remove", at(FOLDER, "recursive=%true;force=%true"));
  }

  /**
   * DirectRunner reports a failure while its other bundles still run. They would retry once the
   * folder is gone, and write into the next test's, which has the same path.
   */
  private void outwaitFailedJobs() {
    long deadline = System.nanoTime() + Conditions.PATIENCE.toNanos();
    for (Thread thread : Sets.difference(Thread.getAllStackTraces().keySet(), earlierThreads)) {
      if (thread.getName().equals("direct-runner-worker")) {
        Uninterruptibles.joinUninterruptibly(
            thread, Duration.ofNanos(deadline - System.nanoTime()));
      }
    }
  }

  /** Sends a light command, and waits for any change of tablets that it begins. */
  private Yson send(String command, Yson parameters) {
    Yson reply = Iterables.getOnlyElement(light.send(command, parameters, null), Yson.entity());
    if (command.matches("(un)?(mount|freeze)_table")) {
      awaitSettled(parameters.get("path").asString());
    }
    return reply;
  }

  private void awaitSettled(String path) {
    await(
        path + " has settled",
        () -> !attribute(path, "tablet_state").asString().equals("transient"));
  }

  private void create(String path, String attributes) {
    send("create", at(path, "type=table;recursive=%true;attributes={" + attributes + "}"));
  }

  private void whileUnmounted(String path, String command, String parameters) {
    send("unmount_table", at(path, ""));
    try {
      send(command, at(path, parameters));
    } finally {
      send("mount_table", at(path, ""));
    }
  }

  private List<Yson> select(String query) {
    return heavy.send("select_rows", Yson.of(Map.of("query", Yson.of(query))), null);
  }

  private boolean isDynamic(String path) {
    return attribute(path, "dynamic").asBoolean();
  }

  /** Tests use the same paths in turn, and a proxy remembers an earlier table at a path. */
  private String byId(String path) {
    return "#" + attribute(path, "id").asString();
  }

  private Yson attribute(String path, String name) {
    return send("get", at(path + "/@" + name, "")).get("value");
  }

  private RawCommands dataProxy() {
    Cluster cluster = new Clusters(connection()).resolve(null);
    try (Lease<YtClient> client = cluster.client()) {
      List<ProxyAddress> listed =
          cluster.discoverProxies() ? client.get().administration().listHttpProxies() : List.of();
      return listed.isEmpty() ? light : new RawCommands(listed.get(0).toString());
    } catch (YtException | InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  private static Yson at(String path, String more) {
    checkArgument(
        path.contains(FOLDER) || path.startsWith("#"), "%s is outside the test's folder", path);
    return YsonParser.parse("{" + more + "}").with("path", Yson.of(path));
  }

  /**
   * Passes rows through an emulator's static table, which gives them the values that tests expect.
   */
  private static List<Map<String, Object>> toJava(TableSchema schema, List<Yson> rows) {
    Stream<Yson> columns =
        SystemColumns.without(schema).columns().stream()
            .map(
                column ->
                    Yson.of(
                        Map.of("name", Yson.of(column.name()), "type_v3", column.type().toYson())));
    try (YtEmulator scratch = YtEmulator.start()) {
      scratch.createStaticTable(
          "//rows", "<strict=%false>" + YsonText.write(Yson.of(columns.toList())));
      scratch.insertRows(
          "//rows",
          rows.stream()
              .map(row -> YsonText.write(Yson.of(renamed(row.asMap(), "$", "system$"))))
              .collect(joining(";")));
      return scratch.readTable("//rows").stream().map(row -> renamed(row, "system$", "$")).toList();
    }
  }

  private static <V> Map<String, V> renamed(Map<String, V> row, String prefix, String replacement) {
    Map<String, V> renamed = new LinkedHashMap<>();
    row.forEach(
        (name, value) ->
            renamed.put(
                name.startsWith(prefix) ? replacement + name.substring(prefix.length()) : name,
                value));
    return renamed;
  }
}

package io.github.ytbeam.emulator;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.ytbeam.emulator.driver.Command;
import io.github.ytbeam.emulator.driver.Driver;
import io.github.ytbeam.emulator.driver.Format;
import io.github.ytbeam.emulator.driver.Master;
import io.github.ytbeam.emulator.driver.Parameters;
import io.github.ytbeam.emulator.driver.ProxyDiscovery;
import io.github.ytbeam.emulator.driver.ReplicaAttributes;
import io.github.ytbeam.emulator.driver.ResponseKeeper;
import io.github.ytbeam.emulator.fault.FaultInjector;
import io.github.ytbeam.emulator.http.Proxies;
import io.github.ytbeam.emulator.proxy.Networks;
import io.github.ytbeam.emulator.proxy.ProxyContext;
import io.github.ytbeam.emulator.query.Query;
import io.github.ytbeam.emulator.query.Selection;
import io.github.ytbeam.emulator.rpc.RpcProxies;
import io.github.ytbeam.emulator.schema.Rowset;
import io.github.ytbeam.emulator.store.Cluster;
import io.github.ytbeam.emulator.store.Quirks;
import io.github.ytbeam.emulator.store.ReplicaSet;
import io.github.ytbeam.emulator.values.JavaValues;
import io.github.ytbeam.protocol.yson.YsonParser;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * A YTsaurus cluster inside the JVM, for tests. It serves dynamic tables, queues and static tables
 * over the HTTP and RPC APIs on the loopback interface, and refuses by name whatever it does not
 * implement.
 *
 * <pre>{@code
 * try (YtEmulator emulator = YtEmulator.start()) {
 *   emulator.createTable(
 *       "//tmp/users", "[{name=id;type=int64;sort_order=ascending};{name=name;type=string}]");
 *   // Run a pipeline against emulator.address().
 *   assertEquals(List.of(Map.of("id", 1L, "name", "Ada")), emulator.readTable("//tmp/users"));
 * }
 * }</pre>
 *
 * <p>The methods that work on tables run in process: they need no token, meet no fault or latency,
 * and do not show in {@link #requests}. They fail with an {@link IllegalArgumentException} that has
 * the server's message. All methods are thread-safe.
 */
public final class YtEmulator implements AutoCloseable {
  private final History<YtTransactionRecord> transactions = new History<>();
  private final History<YtRequestRecord> requests = new History<>();
  private final Cluster cluster;
  private final FaultInjector faults = new FaultInjector();
  private final Fixtures fixtures;
  private final Master master;
  private final Networks networks;
  private final Proxies proxies;
  private final RpcProxies rpcProxies;

  private YtEmulator(Builder options) throws IOException {
    Set<YtQuirk> quirks = options.quirks;
    cluster =
        new Cluster(
            options.clusterName,
            new Quirks(
                quirks.contains(YtQuirk.PERMISSIONS),
                quirks.contains(YtQuirk.BUNDLES),
                quirks.contains(YtQuirk.MASTER_LIMIT),
                quirks.contains(YtQuirk.LARGE_CYPRESS),
                quirks.contains(YtQuirk.STALE_SCHEMAS),
                quirks.contains(YtQuirk.EXPIRING_ROWS)),
            commit -> transactions.add(new YtTransactionRecord(commit)));
    ResponseKeeper responses = new ResponseKeeper();
    master = new Master(cluster);
    networks =
        new Networks(
            new ProxyDiscovery(cluster.cypress()), quirks.contains(YtQuirk.UNREACHABLE_PROXIES));
    Supplier<Driver> drivers = () -> Driver.ofProxy(cluster, responses, master);
    ProxyContext.RequestLog log =
        (command, proxy, parameters) ->
            requests.add(new YtRequestRecord(command.toString(), proxy, parameters.toString()));
    fixtures = new Fixtures(cluster, Driver.ofSuperuser(cluster, responses));
    ProxyContext shared =
        new ProxyContext(options.token, options.tls, drivers, faults, networks, log);
    rpcProxies = new RpcProxies(options.rpcProxies, shared);
    try {
      proxies =
          new Proxies(
              options.port,
              options.furtherDataProxies(),
              quirks.contains(YtQuirk.BALANCER),
              shared);
    } catch (IOException e) {
      networks.close();
      rpcProxies.close();
      throw e;
    }
  }

  /** Starts one HTTP and one RPC proxy on free ports, without TLS or a token. */
  public static YtEmulator start() {
    return builder().start();
  }

  public static Builder builder() {
    return new Builder();
  }

  /** Returns the address to connect to, such as {@code http://127.0.0.1:40123}. */
  public String address() {
    return proxies.address();
  }

  /** Returns the addresses of the proxies that serve rows, stopped ones included. */
  public List<String> dataProxyAddresses() {
    return proxies.dataAddresses();
  }

  /** Kills a data proxy with its connections and transactions. {@code /hosts} still lists it. */
  public void stopDataProxy(int index) {
    proxies.stopDataProxy(index);
  }

  /** Returns the RPC proxies, stopped ones included, each such as {@code 127.0.0.1:40124}. */
  public List<String> rpcProxyAddresses() {
    return rpcProxies.addresses();
  }

  /** Kills an RPC proxy with its connections and transactions. Discovery still lists it. */
  public void stopRpcProxy(int index) {
    rpcProxies.stop(index);
  }

  /** Creates and mounts a dynamic table of one tablet, and creates its missing parents. */
  public void createTable(String path, String ysonSchema) {
    createTable(path, ysonSchema, 1);
  }

  /** Creates a table whose tablets divide the range of its first column, an integer, equally. */
  public void createTable(String path, String ysonSchema, int tablets) {
    fixtures.createSorted(path, YsonParser.parse(ysonSchema), tablets);
  }

  /**
   * Creates and mounts an ordered table and its missing parents. It may have {@code $timestamp}.
   */
  public void createQueue(String path, String ysonSchema, int tablets) {
    fixtures.createQueue(path, YsonParser.parse(ysonSchema), tablets);
  }

  /** Creates a consumer if it is missing, and registers it for a queue as a vital one. */
  public void createConsumer(String consumerPath, String queuePath) {
    fixtures.createConsumer(consumerPath, queuePath);
  }

  /** Returns the first unread row of each partition for which a consumer has stored an offset. */
  public Map<Integer, Long> consumerOffsets(String consumerPath, String queuePath) {
    return fixtures.consumerOffsets(consumerPath, queuePath);
  }

  /** Drops the rows of a queue's tablet whose indexes are below {@code trimmedRowCount}. */
  public void trimRows(String path, int tablet, long trimmedRowCount) {
    fixtures.trim(path, tablet, trimmedRowCount);
  }

  /** Creates an empty static table with a schema, and creates its missing parents. */
  public void createStaticTable(String path, String ysonSchema) {
    fixtures.createStatic(path, YsonParser.parse(ysonSchema));
  }

  /** Returns the number of master transactions that have not ended, nested ones included. */
  public int openMasterTransactions() {
    return cluster.cypress().transactions().count();
  }

  /** Aborts the master transactions, as if every timeout had passed. */
  public void expireMasterTransactions() {
    cluster.cypress().transactions().expireAll();
  }

  /** Returns the names in a directory, sorted. */
  public List<String> list(String path) {
    return fixtures.list(path);
  }

  /**
   * Creates and mounts a {@code replicated_table} of one tablet, sorted or a queue, without
   * replicas.
   */
  public void createReplicatedTable(String path, String ysonSchema) {
    fixtures.createWithReplicas(
        path, YsonParser.parse(ysonSchema), ReplicaSet.classic(fixtures.placeOf(path)));
  }

  /** Creates a {@code chaos_replicated_table}. It takes writes once it has a sync queue replica. */
  public void createChaosTable(String path, String ysonSchema) {
    fixtures.createWithReplicas(
        path, YsonParser.parse(ysonSchema), ReplicaSet.chaos(fixtures.placeOf(path)));
  }

  /**
   * Gives a replicated or chaos table a replica on any emulator, this one included, and creates the
   * replica's table there: mounted, with one tablet and the same schema.
   *
   * @param ysonAttributes a map with {@code cluster_name} and {@code replica_path}, and optionally
   *     {@code mode} (async), {@code content_type} (data), {@code enabled} (true) and {@code id}
   */
  public YtReplica addReplica(String path, YtEmulator host, String ysonAttributes) {
    Parameters attributes = new Parameters(YsonParser.parse(ysonAttributes).asMap());
    return new YtReplica(
        Fixtures.call(
            () ->
                ReplicaSet.addReplica(
                    fixtures.table(path), host.cluster, ReplicaAttributes.parse(attributes))));
  }

  /**
   * Unmounts a table, cuts it into equal tablets and mounts it. Writes in between get 1702. A queue
   * gains empty tablets, or has its last ones appended to the last that it keeps.
   */
  public void reshardTable(String path, int tablets) {
    fixtures.reshard(path, tablets);
  }

  /** Like {@link #reshardTable(String, int)}, with pivots such as {@code [[];[100];[200]]}. */
  public void reshardTable(String path, String ysonPivotKeys) {
    fixtures.reshard(path, YsonParser.parse(ysonPivotKeys));
  }

  /** Unmounts a table, gives it a compatible schema and mounts it. Replicas keep theirs. */
  public void alterTable(String path, String ysonSchema) {
    fixtures.alter(path, YsonParser.parse(ysonSchema));
  }

  /**
   * Runs a command that takes no input, and returns its reply as text YSON: {@code
   * execute("freeze_table", "{path=\"//tmp/users\"}")}.
   */
  public String execute(String command, String ysonParameters) {
    Command found = Fixtures.call(() -> Command.named(command));
    checkArgument(!found.hasInput(), "%s takes input, which execute() cannot pass", command);
    return new String(
        fixtures.execute(found, YsonParser.parse(ysonParameters)).encode(Format.TEXT_YSON), UTF_8);
  }

  /** Sets a node or an attribute: {@code set("//tmp/@tablet_cell_bundle", "pipelines")}. */
  public void set(String path, String ysonValue) {
    fixtures.set(path, ysonValue);
  }

  /**
   * Gives all users some permissions for a node and all below it: {@code grant("//tmp", "mount")}.
   */
  public void grant(String path, String... permissions) {
    fixtures.grant(path, List.of(permissions));
  }

  /**
   * Writes rows in one transaction. They are a list fragment: {@code {id=1};{id=2}}. They overwrite
   * those of a sorted table, and are appended to a static table or to a queue, where {@code
   * "$tablet_index"} picks the tablet.
   */
  public void insertRows(String path, String ysonRows) {
    fixtures.insert(path, ysonRows);
  }

  /** Appends rows to a queue, with this second as their {@code $timestamp} whatever came before. */
  public void insertRows(String path, String ysonRows, Instant committedAt) {
    fixtures.insert(path, ysonRows, committedAt);
  }

  /**
   * Returns a snapshot of a table, mounted or not, in key order. Each row has every column,
   * computed and null ones included. A queue comes by tablet and row index, with the keys {@code
   * $tablet_index} and {@code $row_index}, and a static table in the order of its rows.
   *
   * <p>Signed integers are {@link Long}, unsigned ones {@link java.math.BigInteger}, and then there
   * are {@link Double}, {@link Boolean}, {@link List} and {@link Map}; a struct is a map with all
   * its members. A string is a {@link String} if it is valid UTF-8 and a {@code byte[]} if not.
   * Decimals and UUIDs are always their stored {@code byte[]}, and times are counts; {@link
   * #readDecodedTable} decodes them.
   */
  public List<Map<String, Object>> readTable(String path) {
    return fixtures.read(path, JavaValues.STORED);
  }

  /**
   * Like {@link #readTable}, but decodes these types, also inside lists, structs and other
   * composites.
   *
   * <ul>
   *   <li>{@code decimal} is a {@link java.math.BigDecimal} with the column's scale. That class has
   *       no NaN or infinities, so those are {@link Double}.
   *   <li>{@code uuid} is a {@link java.util.UUID}.
   *   <li>{@code date} and {@code date32} are {@link java.time.LocalDate}.
   *   <li>{@code datetime}, {@code timestamp} and their 64-bit forms are {@link Instant}.
   *   <li>{@code interval} and {@code interval64} are {@link Duration}.
   *   <li>{@code float} is a {@link Float}.
   * </ul>
   *
   * <p>The {@code tz_*} types and a queue's {@code $timestamp} stay as they are stored.
   */
  public List<Map<String, Object>> readDecodedTable(String path) {
    return fixtures.read(path, JavaValues.DECODED);
  }

  /** Runs a query without row limits. Values are as in {@link #readTable}. */
  public List<Map<String, Object>> selectRows(String query) {
    return JavaValues.STORED.of(select(query));
  }

  /**
   * Like {@link #selectRows}, with columns decoded as in {@link #readDecodedTable}. The result of a
   * computation has no type to decode it by.
   */
  public List<Map<String, Object>> selectDecodedRows(String query) {
    return JavaValues.DECODED.of(select(query));
  }

  private Rowset select(String query) {
    return Fixtures.call(
        () -> cluster.select(Query.parse(query, Map.of()), Selection.Limits.NONE, Cluster.LATEST));
  }

  /**
   * Makes a table count the rows of later commits and not keep them, for a load test. They are
   * still parsed and validated, but cannot conflict. A queue behaves as if it were trimmed at once,
   * and a static table keeps its {@code row_count}. For a dynamic table this lasts until its schema
   * changes.
   */
  public YtRowTally discardRows(String path) {
    return fixtures.discardRows(path);
  }

  /** Returns the latest 100,000 commits in order, empty ones and {@link #insertRows} included. */
  public List<YtTransactionRecord> transactions() {
    return transactions.snapshot();
  }

  /** Returns the latest 100,000 commands that the proxies received, in order. */
  public List<YtRequestRecord> requests() {
    return requests.snapshot();
  }

  /**
   * Returns how many requests the proxies have made of the master. Rows of dynamic tables take
   * none, and under {@link YtQuirk#MASTER_LIMIT} neither does a read that its cache answers.
   */
  public long masterRequests() {
    return master.requests();
  }

  /** Ages the caches, limits and rows of the {@link YtQuirk}s, as if this much time had passed. */
  public void passTime(Duration time) {
    checkArgument(!time.isNegative(), "time must not be negative, but is %s", time);
    cluster.timeline().skip(time);
  }

  /** Makes each commit wait before it is applied. Commits wait side by side, not in turn. */
  public void setCommitLatency(Duration latency) {
    checkArgument(!latency.isNegative(), "latency must not be negative, but is %s", latency);
    faults.setCommitLatency(latency);
  }

  /** Makes every command that returns rows and comes through a proxy take this much longer. */
  public void setReadLatency(Duration latency) {
    checkArgument(!latency.isNegative(), "latency must not be negative, but is %s", latency);
    faults.setReadLatency(latency);
  }

  /** Refuses reads of a table's past from now on, as a cluster does after {@code min_data_ttl}. */
  public void expireVersions(String path) {
    fixtures.table(path).rows().retainFrom(cluster.generateTimestamp());
  }

  /**
   * Keeps a table {@code transient} for this long after each later {@code mount_table}, even one
   * from {@link #execute}. Its rows get error 1702 meanwhile. The other methods mount at once.
   */
  public void setMountDelay(Duration delay) {
    checkArgument(!delay.isNegative(), "delay must not be negative, but is %s", delay);
    cluster.mountDelay().set(delay);
  }

  /** Completes the mounts that are waiting out their delay. Later mounts wait again. */
  public void finishMounts() {
    cluster.mountDelay().release();
  }

  /** Puts a fault in force on every proxy, until its handle is closed. */
  public YtFault.Handle inject(YtFault fault) {
    return fault.injectInto(faults);
  }

  /** Removes every fault, and releases the requests that they hold. */
  public void clearFaults() {
    faults.clear();
  }

  /** Closes all sockets and ends all threads. Held requests are dropped; tables stay readable. */
  @Override
  public void close() {
    proxies.close();
    rpcProxies.close();
    networks.close();
  }

  /** The options of an emulator. */
  public static final class Builder {
    private String clusterName = "emulator";
    private final Set<YtQuirk> quirks = EnumSet.noneOf(YtQuirk.class);
    private int port;
    private int dataProxies;
    private int rpcProxies = 1;
    private @Nullable String token;
    private @Nullable SSLContext tls;

    private Builder() {}

    /** Sets {@code //sys/@cluster_name}, which consumers store. The default is {@code emulator}. */
    public Builder withClusterName(String name) {
      checkArgument(!name.isEmpty(), "the cluster's name must not be empty");
      this.clusterName = name;
      return this;
    }

    /** Sets the port of {@link YtEmulator#address}. The default, 0, picks a free one. */
    public Builder withPort(int port) {
      checkArgument(port >= 0 && port <= 65_535, "port must be from 0 to 65535, but is %s", port);
      this.port = port;
      return this;
    }

    /** Demands this token for every command. By default any token, or none, is accepted. */
    public Builder withToken(String token) {
      checkArgument(!token.isEmpty(), "token must not be empty");
      this.token = token;
      return this;
    }

    /**
     * Serves HTTPS, and RPC over TLS to a client that asks for it, with this context's key. Its
     * certificate should name 127.0.0.1.
     */
    public Builder withTls(SSLContext context) {
      this.tls = context;
      return this;
    }

    /**
     * Makes {@link YtEmulator#address} a control proxy, which serves no rows and lists {@code n}
     * data proxies. Each has its own port and knows only its own transactions.
     */
    public Builder withDataProxies(int n) {
      checkArgument(n > 0, "the number of data proxies must be positive, but is %s", n);
      this.dataProxies = n;
      return this;
    }

    /** Sets the number of RPC proxies, by default 1. Each has its own port and transactions. */
    public Builder withRpcProxies(int n) {
      checkArgument(n > 0, "the number of RPC proxies must be positive, but is %s", n);
      this.rpcProxies = n;
      return this;
    }

    /** Adds some of a real cluster's hardships. By default there are none. */
    public Builder withQuirks(YtQuirk... chosen) {
      quirks.addAll(List.of(chosen));
      return this;
    }

    /** Makes the emulator as awkward as a real cluster, with every {@link YtQuirk}. */
    public Builder withAllQuirks() {
      return withQuirks(YtQuirk.values());
    }

    private int furtherDataProxies() {
      boolean needsSeveral =
          quirks.contains(YtQuirk.BALANCER) || quirks.contains(YtQuirk.UNREACHABLE_PROXIES);
      return needsSeveral ? Math.max(2, dataProxies) : dataProxies;
    }

    /**
     * Starts an emulator.
     *
     * @throws UncheckedIOException if the port cannot be bound
     */
    public YtEmulator start() {
      try {
        return new YtEmulator(this);
      } catch (IOException e) {
        throw new UncheckedIOException(
            "Cannot listen on 127.0.0.1:" + port + ": " + e.getMessage(), e);
      }
    }
  }
}

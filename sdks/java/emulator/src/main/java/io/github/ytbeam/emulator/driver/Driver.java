package io.github.ytbeam.emulator.driver;

import com.google.common.base.Ticker;
import io.github.ytbeam.emulator.error.Refusal;
import io.github.ytbeam.emulator.store.Cluster;
import io.github.ytbeam.emulator.store.Queues;
import io.github.ytbeam.emulator.store.TableChanges;
import io.github.ytbeam.emulator.store.Transaction;
import io.github.ytbeam.emulator.store.TransactionPool;
import io.github.ytbeam.emulator.store.User;
import io.github.ytbeam.protocol.yson.Yson;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Executes commands for one proxy, which has its own pool of transactions. Thread-safe. */
public final class Driver {
  private final Cluster cluster;
  private final ResponseKeeper responses;
  private final CypressCommands nodes;
  private final TableCommands tables;
  private final TransactionCommands transactions;
  private final MasterTransactionCommands masters;
  private final StaticTableCommands staticTables;
  private final RowCommands rows;
  private final QueueCommands queues;
  private final ConsumerCommands consumers;
  private final ProxyDiscovery discovery;
  private final User user;
  private final @Nullable Master master;

  private Driver(Cluster cluster, ResponseKeeper responses, User user, @Nullable Master master) {
    this.user = user;
    this.master = master;
    this.cluster = cluster;
    this.responses = responses;

    this.tables = new TableCommands(cluster.cypress(), cluster.mountDelay());
    this.nodes = new CypressCommands(cluster.cypress(), tables);
    this.transactions =
        new TransactionCommands(cluster, new TransactionPool(Ticker.systemTicker()));
    this.masters = new MasterTransactionCommands(cluster.cypress().transactions(), responses);
    this.staticTables = new StaticTableCommands(cluster);
    this.rows =
        new RowCommands(
            cluster,
            transactions,
            new MountCache(cluster.timeline(), master != null && cluster.quirks().staleSchemas()));
    this.queues = new QueueCommands(new Queues(cluster.cypress()));
    this.consumers = new ConsumerCommands(cluster, queues, transactions);
    this.discovery = new ProxyDiscovery(cluster.cypress());
  }

  public static Driver ofProxy(Cluster cluster, ResponseKeeper responses, Master master) {
    return new Driver(
        cluster, responses, cluster.quirks().permissions() ? User.ORDINARY : User.ROOT, master);
  }

  /** Returns a driver for a test's own set-up, which needs no permission and has no limit. */
  public static Driver ofSuperuser(Cluster cluster, ResponseKeeper responses) {
    return new Driver(cluster, responses, User.ROOT, /* master= */ null);
  }

  /** Returns the name of the user for whom this driver acts. */
  public String user() {
    return user.name();
  }

  /**
   * Executes a command.
   *
   * @param beforeCommit runs, with no lock held, once a commit has begun and before it is applied
   * @throws Refusal if the command fails
   */
  public Reply execute(Request request, Runnable beforeCommit) {
    Request own = request.onBehalfOf(user);
    try {
      if (!user.equals(User.ROOT)) {
        new RowPermissions(cluster.cypress()).check(own);
      }
      return master == null
          ? dispatch(own, beforeCommit)
          : master.serve(own, () -> dispatch(own, beforeCommit));
    } catch (IllegalArgumentException | ArithmeticException badInput) {
      throw Refusal.from(badInput);
    }
  }

  /** Executes {@code insert_rows} on a queue, with a {@code $timestamp} of the caller's choice. */
  public void insertBackdated(Request request, Instant committedAt) {
    cluster.cypress().table(request.parameters().path()).orderedDynamic();
    Transaction transaction = transactions.open(request.parameters());
    transaction.add(rows.parseModification(request));
    transaction.backdate(committedAt);
    cluster.commit(transaction);
  }

  /** Returns the rows that a request carries or would commit; none if they are not valid. */
  public List<TableChanges> preview(Request request) {
    try {
      return cluster.prepare(
          switch (request.command()) {
            case INSERT_ROWS, DELETE_ROWS -> List.of(rows.parseModification(request));
            case COMMIT_TRANSACTION -> transactions.require(request.parameters()).modifications();
            default -> List.of();
          });
    } catch (Refusal | IllegalArgumentException invalid) {
      return List.of(); // Executing the request reports this error.
    }
  }

  private Reply dispatch(Request request, Runnable beforeCommit) {
    Parameters parameters = request.parameters();
    return switch (request.command()) {
      case GET -> nodes.get(parameters);
      case LIST -> nodes.list(parameters);
      case EXISTS -> nodes.exists(parameters);
      case CHECK_PERMISSION -> nodes.checkPermission(parameters);
      case CREATE -> once(parameters, nodes::create);
      case SET -> once(parameters, given -> nodes.set(given, request.inputNode()));
      case REMOVE -> once(parameters, nodes::remove);
      case COPY -> once(parameters, nodes::copy);
      case MOVE -> once(parameters, nodes::move);
      case LOCK -> once(parameters, nodes::lock);
      case CONCATENATE -> staticTables.concatenate(parameters);
      case READ_TABLE -> staticTables.read(parameters);
      case WRITE_TABLE -> staticTables.write(request);
      case MOUNT_TABLE -> once(parameters, tables::mount);
      case UNMOUNT_TABLE -> once(parameters, tables::unmount);
      case FREEZE_TABLE -> once(parameters, tables::freeze);
      case UNFREEZE_TABLE -> once(parameters, tables::unfreeze);
      case RESHARD_TABLE -> once(parameters, tables::reshard);
      case ALTER_TABLE -> once(parameters, tables::alter);
      case GET_TABLE_PIVOT_KEYS -> tables.pivotKeys(parameters);
      case GET_TABLE_MOUNT_INFO -> rows.mountInfo(parameters);
      case DISCOVER_PROXIES -> discovery.discover(parameters);
      case GENERATE_TIMESTAMP -> Reply.of("timestamp", Yson.unsigned(cluster.generateTimestamp()));
      case START_TRANSACTION ->
          parameters.text("type", "master").equals("master")
              ? once(parameters, masters::start)
              : transactions.start(parameters);
      case PING_TRANSACTION ->
          parameters.isInMasterTransaction()
              ? masters.ping(parameters)
              : transactions.ping(parameters);
      case COMMIT_TRANSACTION ->
          parameters.isInMasterTransaction()
              ? masters.commit(parameters, beforeCommit)
              : transactions.commit(parameters, beforeCommit);
      case ABORT_TRANSACTION ->
          parameters.isInMasterTransaction()
              ? masters.abort(parameters)
              : transactions.abort(parameters);
      case INSERT_ROWS, DELETE_ROWS, LOCK_ROWS -> rows.modify(request, beforeCommit);
      case LOOKUP_ROWS -> rows.lookup(request);
      case SELECT_ROWS -> rows.select(parameters);
      case GET_TABLET_INFOS -> queues.tabletInfos(parameters);
      case TRIM_ROWS -> queues.trim(parameters);
      case PULL_QUEUE -> queues.pull(parameters);
      case PULL_QUEUE_CONSUMER, PULL_CONSUMER -> consumers.pull(parameters);
      case ADVANCE_QUEUE_CONSUMER, ADVANCE_CONSUMER -> consumers.advance(parameters, beforeCommit);
      case REGISTER_QUEUE_CONSUMER -> consumers.register(parameters);
      case UNREGISTER_QUEUE_CONSUMER -> consumers.unregister(parameters);
      case LIST_QUEUE_CONSUMER_REGISTRATIONS -> consumers.list(parameters);
    };
  }

  /** Only the master's commands honour a mutation id. Writes and commits of rows do not. */
  private Reply once(Parameters parameters, Function<Parameters, Reply> mutation) {
    Optional<String> id = parameters.id("mutation_id");
    return id.isEmpty()
        ? mutation.apply(parameters)
        : responses.once(
            id.get(), parameters.flag("retry", false), () -> mutation.apply(parameters));
  }
}

package io.github.ytbeam.emulator;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Lists;
import io.github.ytbeam.emulator.driver.Command;
import io.github.ytbeam.emulator.driver.Driver;
import io.github.ytbeam.emulator.driver.Format;
import io.github.ytbeam.emulator.driver.Parameters;
import io.github.ytbeam.emulator.driver.Reply;
import io.github.ytbeam.emulator.driver.Request;
import io.github.ytbeam.emulator.error.Refusal;
import io.github.ytbeam.emulator.schema.LazyLists;
import io.github.ytbeam.emulator.statictable.Contents;
import io.github.ytbeam.emulator.store.Cluster;
import io.github.ytbeam.emulator.store.Consumers;
import io.github.ytbeam.emulator.store.Cypress;
import io.github.ytbeam.emulator.store.NodePath;
import io.github.ytbeam.emulator.store.Queues;
import io.github.ytbeam.emulator.store.ReplicaSet;
import io.github.ytbeam.emulator.store.SystemTree;
import io.github.ytbeam.emulator.store.Table;
import io.github.ytbeam.emulator.store.Tablets;
import io.github.ytbeam.emulator.values.JavaValues;
import io.github.ytbeam.protocol.key.Pivots;
import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonParser;
import io.github.ytbeam.protocol.yson.YsonText;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** Does the work of {@link YtEmulator}'s methods on tables, in process and past all faults. */
record Fixtures(Cluster cluster, Driver driver) {

  static void run(Runnable action) {
    call(
        () -> {
          action.run();
          return true;
        });
  }

  /** Turns the server's refusal into the exception that a test expects of a bad argument. */
  static <T> T call(Supplier<T> action) {
    try {
      return action.get();
    } catch (Refusal | ArithmeticException e) {
      throw new IllegalArgumentException(e.getMessage(), e);
    }
  }

  void createSorted(String path, Yson schema, int tablets) {
    Yson attributes = Yson.of(Map.of("dynamic", Yson.of(true), "schema", schema));
    if (tablets != 1) {
      attributes = attributes.with("pivot_keys", uniformPivots(TableSchema.parse(schema), tablets));
    }
    execute(
        Command.CREATE, creation(path, "table").with("attributes", inWorkingBundle(attributes)));
    mount(path);
  }

  void createQueue(String path, Yson schema, int tablets) {
    checkArgument(
        TableSchema.parse(schema).keyColumns().isEmpty(), "A queue cannot have key columns");
    Yson attributes =
        Yson.of(
            Map.of("dynamic", Yson.of(true), "schema", schema, "tablet_count", Yson.of(tablets)));
    execute(
        Command.CREATE, creation(path, "table").with("attributes", inWorkingBundle(attributes)));
    mount(path);
  }

  void createStatic(String path, Yson schema) {
    execute(
        Command.CREATE,
        creation(path, "table").with("attributes", Yson.of(Map.of("schema", schema))));
  }

  void createConsumer(String consumerPath, String queuePath) {
    execute(
        Command.CREATE,
        creation(consumerPath, "queue_consumer")
            .with("ignore_existing", Yson.of(true))
            .with("attributes", inWorkingBundle(Yson.of(Map.of()))));
    execute(
        Command.REGISTER_QUEUE_CONSUMER,
        Yson.of(
            Map.of(
                "consumer_path",
                Yson.of(consumerPath),
                "queue_path",
                Yson.of(queuePath),
                "vital",
                Yson.of(true))));
  }

  void createWithReplicas(String path, Yson schema, ReplicaSet replicas) {
    run(
        () ->
            cluster
                .cypress()
                .edit(
                    Cypress.Access.PLAIN,
                    tree -> tree.createMounted(NodePath.parse(path), schema, replicas)));
  }

  Map<Integer, Long> consumerOffsets(String consumerPath, String queuePath) {
    Consumers.Subscription subscription =
        new Consumers.Subscription(
            cluster.consumers().resolve(table(queuePath)), table(consumerPath).path());
    return call(() -> cluster.consumers().offsets(subscription));
  }

  void reshard(String path, int tablets) {
    Table table = table(path);
    if (table.isSorted()) {
      reshard(path, uniformPivots(table.schema(), tablets));
    } else {
      whileUnmounted(path, Command.RESHARD_TABLE, "tablet_count", Yson.of(tablets));
    }
  }

  void reshard(String path, Yson pivots) {
    whileUnmounted(path, Command.RESHARD_TABLE, "pivot_keys", pivots);
  }

  void alter(String path, Yson schema) {
    Table table = table(path);
    if (table.dynamic() && table.role().hasTablets()) {
      whileUnmounted(path, Command.ALTER_TABLE, "schema", schema);
    } else {
      execute(Command.ALTER_TABLE, at(path).with("schema", schema));
    }
  }

  void insert(String path, String rows) {
    Yson appending = Yson.of(path).withAttributes(Map.of("append", Yson.of(true)));
    Request request =
        table(path).dynamic()
            ? insertion(path, rows)
            : request(Command.WRITE_TABLE, Yson.of(Map.of("path", appending)), rows);
    run(() -> driver.execute(request, () -> {}));
  }

  void insert(String path, String rows, Instant committedAt) {
    Request request = insertion(path, rows);
    run(() -> driver.insertBackdated(request, committedAt));
  }

  void trim(String path, int tablet, long count) {
    run(() -> new Queues(cluster.cypress()).trim(NodePath.parse(path), tablet, count));
  }

  List<Map<String, Object>> read(String path, JavaValues values) {
    return contents(path)
        .map(contents -> LazyLists.concat(Lists.transform(contents.rows(), values::of)))
        .orElseGet(() -> values.of(call(() -> cluster.dump(NodePath.parse(path)))));
  }

  List<String> list(String path) {
    Reply names = execute(Command.LIST, at(path));
    return ((Reply.Value) names).node().get("value").asList().stream().map(Yson::asString).toList();
  }

  YtRowTally discardRows(String path) {
    Table table = table(path);
    YtRowTally tally =
        new YtRowTally(
            contents(path).map(contents -> contents.schema().table()).orElse(table.schema()));
    if (!table.dynamic()) {
      cluster.cypress().divert(NodePath.parse(path), tally::addValues);
    } else if (table.isSorted()) {
      table.rows().divertTo(tally::add);
    } else {
      table.queue().divertTo(tally::add);
    }
    return tally;
  }

  void grant(String path, List<String> permissions) {
    Yson entry =
        YsonParser.parse("{action=allow;subjects=[users]}")
            .with("permissions", Yson.of(permissions.stream().map(Yson::of).toList()));
    set(path + "/@acl/end", YsonText.write(entry));
  }

  void set(String path, String value) {
    run(() -> driver.execute(request(Command.SET, at(path), value), () -> {}));
  }

  Consumers.Place placeOf(String path) {
    return new Consumers.Place(cluster.name(), path);
  }

  Table table(String path) {
    return call(() -> cluster.cypress().table(NodePath.parse(path)));
  }

  Reply execute(Command command, Yson parameters) {
    return call(() -> driver.execute(request(command, parameters, ""), () -> {}));
  }

  private Optional<Contents> contents(String path) {
    return call(
        () ->
            cluster
                .cypress()
                .read(Cypress.Access.PLAIN, tree -> tree.contents(NodePath.parse(path))));
  }

  /**
   * Leaves the choice of a bundle to the table's folder, unless that could pick one without cells.
   */
  private Yson inWorkingBundle(Yson attributes) {
    return cluster.quirks().bundles()
        ? attributes.with(SystemTree.BUNDLE, Yson.of(cluster.cypress().system().workingBundle()))
        : attributes;
  }

  private Request insertion(String path, String rows) {
    Yson atomicity = Yson.of(table(path).atomicity().toString());
    return request(Command.INSERT_ROWS, at(path).with("atomicity", atomicity), rows);
  }

  private void mount(String path) {
    run(() -> cluster.cypress().updateTable(NodePath.parse(path), Table::mounted));
  }

  private void whileUnmounted(String path, Command command, String parameter, Yson value) {
    execute(Command.UNMOUNT_TABLE, at(path));
    try {
      execute(command, at(path).with(parameter, value));
    } finally {
      mount(path);
    }
  }

  private static Request request(Command command, Yson parameters, String input) {
    return new Request(
        command, new Parameters(parameters.asMap()), Format.TEXT_YSON, input.getBytes(UTF_8));
  }

  private static Yson at(String path) {
    return Yson.of(Map.of("path", Yson.of(path)));
  }

  private static Yson creation(String path, String type) {
    return at(path).with("type", Yson.of(type)).with("recursive", Yson.of(true));
  }

  private static Yson uniformPivots(TableSchema schema, int tablets) {
    return tablets == 1
        ? Pivots.ONE_TABLET.toYson()
        : call(() -> new Pivots(Tablets.uniformPivots(schema, tablets)).toYson());
  }
}

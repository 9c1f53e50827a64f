package io.github.ytbeam.client.http;

import com.google.common.collect.ImmutableMap;
import io.github.ytbeam.client.Atomicity;
import io.github.ytbeam.client.Modification;
import io.github.ytbeam.client.Timestamps;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonBinary;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;

/**
 * A command with its parameters and input rows. The proxy ignores a parameter that it does not
 * know, so each command's names are spelt in one place.
 */
record Call(Command command, Yson parameters, Supplier<HttpEntity> body) {
  // The attributes of a table with the most tablets allowed take a few MiB.
  private static final int MAX_NODE_BYTES = 32 << 20;
  // Twice the heaviest row allowed.
  static final int MAX_ROWS_BYTES = 256 << 20;

  Call(Command command, Yson parameters, List<Yson> rows) {
    this(command, parameters, () -> RowsEntity.of(rows));
  }

  int maxReplyBytes() {
    return command.returnsRows() ? MAX_ROWS_BYTES : MAX_NODE_BYTES;
  }

  /**
   * Asks for the map of attributes. For the node itself, the master would add its whole subtree.
   */
  static Call getAttributes(String path, List<String> names) {
    return about(Command.GET, path + "/@")
        .with("attributes", Yson.of(names.stream().map(Yson::of).toList()));
  }

  static Call createTable(String path, Map<String, Yson> attributes) {
    return about(Command.CREATE, path)
        .with("type", Yson.of("table"))
        .with("recursive", Yson.of(true))
        .with("ignore_existing", Yson.of(true))
        .with("attributes", Yson.of(attributes));
  }

  static Call set(String path, Yson value) {
    return about(Command.SET, path).withInput(() -> YsonBinary.write(value));
  }

  static Call mountTable(String path) {
    return about(Command.MOUNT_TABLE, path);
  }

  /** Lists RPC proxies, unless the call is given another {@code type}. */
  static Call discoverProxies(String role, String network) {
    return of(Command.DISCOVER_PROXIES)
        .with("role", Yson.of(role))
        .with("network_name", Yson.of(network));
  }

  static Call startTransaction() {
    return of(Command.START_TRANSACTION)
        .with("type", Yson.of("tablet"))
        .with("sticky", Yson.of(true));
  }

  static Call modify(Modification modification) {
    Yson target = Yson.of(ImmutableMap.of("path", Yson.of(modification.path())));
    if (!modification.requireSyncReplica()) {
      target = target.with("require_sync_replica", Yson.of(false));
    }
    Call insert = new Call(Command.INSERT_ROWS, target, modification.rows());
    return switch (modification.kind()) {
      case DELETE -> new Call(Command.DELETE_ROWS, target, modification.rows());
      case OVERWRITE -> insert.with("update", Yson.of(false));
      case UPDATE -> insert.with("update", Yson.of(true));
      case AGGREGATE -> insert.with("update", Yson.of(true)).with("aggregate", Yson.of(true));
    };
  }

  static Call lookup(String path, List<Yson> keys) {
    return new Call(Command.LOOKUP_ROWS, Yson.of(ImmutableMap.of("path", Yson.of(path))), keys)
        .with("keep_missing_rows", Yson.of(true));
  }

  static Call select(String query, Map<String, Yson> placeholders) {
    return of(Command.SELECT_ROWS)
        .with("query", Yson.of(query))
        .with("placeholder_values", Yson.of(placeholders));
  }

  static Call advanceConsumer(
      String consumer, String queue, int tablet, long expected, long offset) {
    return aboutConsumer(Command.ADVANCE_QUEUE_CONSUMER, consumer, queue)
        .with("partition_index", Yson.of(tablet))
        .with("old_offset", Yson.of(expected))
        .with("new_offset", Yson.of(offset));
  }

  static Call aboutConsumer(Command command, String consumer, String queue) {
    return of(command).with("consumer_path", Yson.of(consumer)).with("queue_path", Yson.of(queue));
  }

  static Call about(Command command, String path) {
    return of(command).with("path", Yson.of(path));
  }

  static Call of(Command command) {
    return new Call(command, Yson.of(Map.of()), List.of());
  }

  Call onlyColumns(List<String> names) {
    return names.isEmpty()
        ? this
        : with("column_names", Yson.of(names.stream().map(Yson::of).toList()));
  }

  /** Makes a query read the past, as a scan does, behind the queries that somebody waits for. */
  Call at(long timestamp) {
    return timestamp == Timestamps.LATEST
        ? this
        : with("timestamp", Yson.unsigned(timestamp))
            .with("workload_descriptor", Yson.of(Map.of("category", Yson.of("batch"))));
  }

  Call cachedFor(Duration maxAge) {
    Yson millis = Yson.of(maxAge.toMillis());
    return with("read_from", Yson.of("cache"))
        .with("expire_after_successful_update_time", millis)
        .with("expire_after_failed_update_time", millis);
  }

  /** Returns the request's body, for a command that has one. */
  HttpEntity input() {
    return body.get();
  }

  Call withInput(Supplier<byte[]> input) {
    return new Call(command, parameters, () -> new ByteArrayEntity(input.get(), null));
  }

  Call inTransaction(String id) {
    return with("transaction_id", Yson.of(id));
  }

  Call withAtomicity(Atomicity atomicity) {
    return with("atomicity", atomicity.toYson());
  }

  Call with(String name, Yson value) {
    return new Call(command, parameters.with(name, value), body);
  }
}

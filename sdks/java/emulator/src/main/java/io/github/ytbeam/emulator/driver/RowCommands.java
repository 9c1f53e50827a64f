package io.github.ytbeam.emulator.driver;

import static io.github.ytbeam.emulator.error.Refusal.check;
import static java.util.stream.Collectors.toSet;

import io.github.ytbeam.emulator.error.Refusal;
import io.github.ytbeam.emulator.query.Query;
import io.github.ytbeam.emulator.query.Selection;
import io.github.ytbeam.emulator.schema.QueueColumns;
import io.github.ytbeam.emulator.schema.Rowset;
import io.github.ytbeam.emulator.store.Atomicity;
import io.github.ytbeam.emulator.store.Cluster;
import io.github.ytbeam.emulator.store.LockType;
import io.github.ytbeam.emulator.store.Modification;
import io.github.ytbeam.emulator.store.Modification.Kind;
import io.github.ytbeam.emulator.store.NodePath;
import io.github.ytbeam.emulator.store.ParsedRows;
import io.github.ytbeam.emulator.store.Table;
import io.github.ytbeam.emulator.store.Transaction;
import io.github.ytbeam.protocol.schema.Column;
import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.protocol.yson.Yson;
import java.util.List;
import java.util.Map;

/** The commands that write and read rows. */
record RowCommands(Cluster cluster, TransactionCommands transactions, MountCache mounts) {
  private static final long DEFAULT_ROW_LIMIT = 1_000_000;

  /** Adds rows to the request's transaction, or without one commits them at once. */
  Reply modify(Request request, Runnable beforeCommit) {
    Parameters parameters = request.parameters();
    checkByCachedSchema(request);
    Modification modification = parseModification(request);
    Transaction transaction =
        request.commits() ? transactions.open(parameters) : transactions.require(parameters);
    if (parameters.has("sequence_number")) {
      transaction.add(
          modification,
          parameters.number("sequence_number_source_id", 0),
          parameters.require("sequence_number", Yson::asLong));
    } else {
      transaction.add(modification);
    }
    if (request.commits()) {
      beforeCommit.run();
      cluster.commit(transaction);
    }
    return request.command() == Command.INSERT_ROWS ? new Reply.Nothing() : Reply.done();
  }

  Modification parseModification(Request request) {
    return request.decodedRows().orElseGet(() -> parseInput(request));
  }

  private Modification parseInput(Request request) {
    Parameters parameters = request.parameters();
    parameters.refuseUnimplemented("allow_missing_key_columns");
    NodePath path = parameters.path();
    Table table = table(path);
    if (request.command() == Command.INSERT_ROWS) {
      return parseWrite(request, path, table);
    }
    RowParser parser = new RowParser(request, table.sortedDynamic().schema().keyColumns());
    List<Yson[]> keys = parser.parse(false);
    if (request.command() == Command.DELETE_ROWS) {
      return ParsedRows.ofKeys(
              path, Kind.DELETE, parser.columns(), keys, LockType.EXCLUSIVE, List.of())
          .withRequireSyncReplica(requireSyncReplica(parameters));
    }
    return ParsedRows.ofKeys(
        path,
        Kind.LOCK,
        parser.columns(),
        keys,
        parameters.choice("lock_type", LockType.SHARED_STRONG),
        parameters
            .names("locks")
            .orElseThrow(() -> Refusal.of("Missing required parameter /locks")));
  }

  Reply lookup(Request request) {
    Parameters parameters = request.parameters();
    parameters.refuseUnimplemented("versioned", "versioned_read_options", "enable_partial_result");
    Table table = table(parameters.path()).sortedDynamic();
    Modification keys = request.decodedRows().orElseGet(() -> parseKeys(request, table));
    List<String> names =
        parameters
            .names("column_names")
            .orElseGet(() -> table.schema().columns().stream().map(Column::name).toList());
    boolean keepMissing = parameters.flag("keep_missing_rows", false);
    long timestamp = readTimestamp(parameters);
    Table serving = cluster.serving(table, timestamp);
    List<Yson[]> found =
        cluster.lookup(serving, keys, timestamp).stream()
            .filter(row -> keepMissing || row.length > 0)
            .toList();
    return rows(Rowset.of(serving.schema(), found).project(names));
  }

  Reply mountInfo(Parameters parameters) {
    Table table = table(parameters.path());
    return new Reply.MountInfo(mounts.outdated(table).orElse(table));
  }

  Reply select(Parameters parameters) {
    parameters.refuseUnimplemented("versioned_read_options", "use_canonical_null_relations");
    if (!parameters.flag("allow_full_scan", true)) {
      throw Refusal.notImplemented("allow_full_scan=false");
    }
    Query query = queryOf(parameters);
    Selection.Limits limits =
        new Selection.Limits(
            parameters.number("input_row_limit", DEFAULT_ROW_LIMIT),
            parameters.number("output_row_limit", DEFAULT_ROW_LIMIT),
            parameters.flag("fail_on_incomplete_result", true));
    return rows(cluster.select(query, limits, readTimestamp(parameters)));
  }

  static Query queryOf(Parameters parameters) {
    return Query.parse(
        parameters.require("query", Yson::asString),
        parameters.find("placeholder_values", Yson::asMap).orElse(Map.of()));
  }

  /**
   * Only rows that pass the proxy's own check reach a tablet node, which then corrects the proxy.
   */
  private void checkByCachedSchema(Request request) {
    if (request.command() != Command.INSERT_ROWS || !mounts.canBeStale()) {
      return;
    }
    NodePath path = request.parameters().path();
    mounts
        .outdated(table(path))
        .ifPresent(
            old -> {
              request.decodedRows().orElseGet(() -> parseWrite(request, path, old)).validate(old);
              mounts.forget(old);
            });
  }

  private static Modification parseWrite(Request request, NodePath path, Table table) {
    Parameters parameters = request.parameters();
    TableSchema schema = table.schema();
    check(
        table.isSorted() || !parameters.flag("update", false),
        "Cannot use \"update\" mode for ordered tables");
    LockType lockType = parameters.choice("lock_type", LockType.EXCLUSIVE);
    check(
        lockType == LockType.EXCLUSIVE || lockType == LockType.SHARED_WRITE,
        "A write needs the lock type \"exclusive\" or \"shared_write\"");
    boolean aggregate = parameters.flag("aggregate", false);
    RowParser parser =
        new RowParser(request, table.isSorted() ? schema.columns() : QueueColumns.writable(schema));
    return new ParsedRows(
        path,
        Kind.WRITE,
        parser.columns(),
        parser.parse(!parameters.flag("update", false)),
        schema.columns().stream()
            .filter(column -> aggregate && column.aggregate() != null)
            .map(Column::name)
            .collect(toSet()),
        lockType,
        List.of(),
        requireSyncReplica(parameters));
  }

  private static Modification parseKeys(Request request, Table table) {
    RowParser parser = new RowParser(request, table.schema().keyColumns());
    return ParsedRows.ofKeys(
        request.parameters().path(),
        Kind.LOCK,
        parser.columns(),
        parser.parse(false),
        LockType.SHARED_WEAK,
        List.of());
  }

  private static boolean requireSyncReplica(Parameters parameters) {
    return parameters.flag("require_sync_replica", true);
  }

  private Table table(NodePath path) {
    try {
      return cluster.cypress().table(path).requireDynamic();
    } catch (Refusal e) {
      throw e.within("Error getting mount info for %s", path);
    }
  }

  private long readTimestamp(Parameters parameters) {
    return transactions
        .find(parameters)
        .filter(transaction -> transaction.atomicity() == Atomicity.FULL)
        .map(Transaction::startTimestamp)
        .orElseGet(() -> parameters.number("timestamp", Cluster.LATEST));
  }

  private static Reply rows(Rowset rows) {
    return new Reply.Rows(rows, Map.of());
  }
}

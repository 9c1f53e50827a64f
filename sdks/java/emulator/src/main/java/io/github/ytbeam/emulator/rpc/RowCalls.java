package io.github.ytbeam.emulator.rpc;

import static io.github.ytbeam.emulator.error.Refusal.check;

import io.github.ytbeam.emulator.driver.Command;
import io.github.ytbeam.emulator.driver.Reply;
import io.github.ytbeam.emulator.error.Refusal;
import io.github.ytbeam.emulator.schema.Rowset;
import io.github.ytbeam.emulator.schema.ValueRules;
import io.github.ytbeam.emulator.store.Cluster;
import io.github.ytbeam.emulator.store.Modification;
import io.github.ytbeam.emulator.store.Modification.Kind;
import io.github.ytbeam.emulator.store.NodePath;
import io.github.ytbeam.emulator.store.WireRows;
import io.github.ytbeam.messages.LookupRowsRequest;
import io.github.ytbeam.messages.ModifyRowsRequest;
import io.github.ytbeam.messages.RowsResponse;
import io.github.ytbeam.messages.SelectRowsRequest;
import io.github.ytbeam.messages.VersionedReadOptions;
import io.github.ytbeam.protocol.rpc.Guid;
import io.github.ytbeam.protocol.rpc.WireException;
import io.github.ytbeam.protocol.rpc.WireRowset;
import io.github.ytbeam.protocol.rpc.WireValue;
import io.github.ytbeam.protocol.schema.ValueType;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonParser;
import io.github.ytbeam.vendor.protobuf.UnsafeByteOperations;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** The methods that write and read rows. */
final class RowCalls {
  private static final int WRITE = 0;
  private static final int DELETE = 1;
  private static final int WRITE_AND_LOCK = 3;
  private static final long MAX_TIMESTAMP = 0x3fffffffffffff00L;
  private static final long ASYNC_LATEST = 0x3fffffffffffff04L;

  private RowCalls() {}

  static Call modify(ModifyRowsRequest request, Exchange exchange) {
    List<Integer> types = request.getRowModificationTypesList();
    boolean onlyDeletes = !types.isEmpty() && types.stream().allMatch(type -> type == DELETE);
    boolean numbered = request.hasSequenceNumber();
    int lockMasks =
        request.getRowLegacyReadLocksCount()
            + request.getRowLegacyLocksCount()
            + request.getRowLocksCount();
    return new Call(onlyDeletes ? Command.DELETE_ROWS : Command.INSERT_ROWS, reply -> Answer.EMPTY)
        .with("path", Yson.of(request.getPath()))
        .inTransaction(request.getTransactionId())
        .with("require_sync_replica", Yson.of(request.getRequireSyncReplica()))
        .withIf(numbered, "sequence_number", Yson.of(request.getSequenceNumber()))
        .withIf(numbered, "sequence_number_source_id", Yson.of(request.getSequenceNumberSourceId()))
        .unimplementedIf(request.getAllowMissingKeyColumns(), "allow_missing_key_columns")
        .unimplementedIf(
            !Guid.of(request.getUpstreamReplicaId()).equals(Guid.NONE), "upstream_replica_id")
        .refuseIf(
            lockMasks != 0 && lockMasks != types.size(), () -> Refusal.of("Lock count mismatch"))
        .unimplementedIf(takesLocks(request), "row locks")
        .withRows(() -> changes(request, exchange.attachments()));
  }

  static Call lookup(LookupRowsRequest request, Exchange exchange) {
    List<Yson> columns = request.getColumnsList().stream().map(Yson::of).toList();
    return read(
            Command.LOOKUP_ROWS,
            request.getTimestamp(),
            request.getRetentionTimestamp(),
            request.getVersionedReadOptions())
        .with("path", Yson.of(request.getPath()))
        .with("keep_missing_rows", Yson.of(request.getKeepMissingRows()))
        .withIf(!columns.isEmpty(), "column_names", Yson.of(columns))
        .unimplementedIf(request.getEnablePartialResult(), "enable_partial_result")
        .unimplementedIf(request.getAllowMissingKeyColumns(), "allow_missing_key_columns")
        .withRows(() -> keys(request, exchange.attachments()));
  }

  static Call select(SelectRowsRequest request) {
    Call call =
        read(
                Command.SELECT_ROWS,
                request.getTimestamp(),
                request.getRetentionTimestamp(),
                request.getVersionedReadOptions())
            .with("query", Yson.of(request.getQuery()))
            .withIf(
                request.hasInputRowLimit(), "input_row_limit", Yson.of(request.getInputRowLimit()))
            .withIf(
                request.hasOutputRowLimit(),
                "output_row_limit",
                Yson.of(request.getOutputRowLimit()))
            .withIf(
                request.hasAllowFullScan(), "allow_full_scan", Yson.of(request.getAllowFullScan()))
            .unimplementedIf(
                request.hasFailOnIncompleteResult() && !request.getFailOnIncompleteResult(),
                "fail_on_incomplete_result=false")
            .unimplementedIf(request.getUseCanonicalNullRelations(), "use_canonical_null_relations")
            .unimplementedIf(!request.getMergeVersionedRows(), "merge_versioned_rows=false")
            .unimplementedIf(request.getSyntaxVersion() != 1, "a syntax_version other than 1");
    return request.hasPlaceholderValues()
        ? call.with(
            "placeholder_values", YsonParser.parse(request.getPlaceholderValues().toByteArray()))
        : call;
  }

  private static Call read(
      Command command, long timestamp, long retention, VersionedReadOptions versions) {
    boolean latest = timestamp == Cluster.LATEST || timestamp == ASYNC_LATEST;
    return new Call(command, RowCalls::rows)
        .withIf(!latest, "timestamp", Yson.unsigned(timestamp))
        .refuseIf(
            !latest && (timestamp < 1 || timestamp > MAX_TIMESTAMP),
            () -> Refusal.of("Invalid read timestamp %x", timestamp))
        .unimplementedIf(retention != 0, "retention_timestamp")
        .unimplementedIf(versions.getReadMode() != 0, "versioned_read_options");
  }

  private static boolean takesLocks(ModifyRowsRequest request) {
    return request.getRowModificationTypesList().contains(WRITE_AND_LOCK)
        || request.getRowLegacyReadLocksList().stream().anyMatch(mask -> mask != 0)
        || request.getRowLegacyLocksList().stream().anyMatch(mask -> mask != 0)
        || request.getRowLocksCount() > 0;
  }

  private static Modification changes(ModifyRowsRequest request, byte[] rowset) {
    List<Kind> kinds =
        request.getRowModificationTypesList().stream().map(RowCalls::kindOf).toList();
    List<Optional<List<WireValue>>> rows = decode(rowset);
    check(rows.size() == kinds.size(), "Row count mismatch");
    return new WireRows(
        NodePath.parse(request.getPath()),
        Descriptors.namesIn(request.getRowsetDescriptor()),
        kinds,
        rows,
        request.getRequireSyncReplica());
  }

  private static Modification keys(LookupRowsRequest request, byte[] rowset) {
    List<Optional<List<WireValue>>> keys = decode(rowset);
    return new WireRows(
        NodePath.parse(request.getPath()),
        Descriptors.namesIn(request.getRowsetDescriptor()),
        Collections.nCopies(keys.size(), Kind.LOCK),
        keys,
        false);
  }

  private static List<Optional<List<WireValue>>> decode(byte[] rowset) {
    try {
      return WireRowset.read(rowset);
    } catch (WireException e) {
      // Not a protocol error, which would make a client blame the proxy.
      throw Refusal.of("Error reading rows: %s", e.getMessage());
    }
  }

  private static Kind kindOf(int type) {
    return switch (type) {
      case WRITE -> Kind.WRITE;
      case DELETE -> Kind.DELETE;
      default -> throw Refusal.of("Unknown modification type %d", type);
    };
  }

  private static Answer rows(Reply reply) {
    if (reply instanceof Reply.Failed failed) {
      throw new Refusal(failed.error());
    }
    Rowset rowset = ((Reply.Rows) reply).rowset();
    List<ValueType> types =
        rowset.columns().stream().map(column -> column.type().valueType()).toList();
    byte[] bytes = WireRowset.write(rowset.rows().stream().map(row -> encode(row, types)).toList());
    return new Answer(
        RowsResponse.newBuilder().setRowsetDescriptor(Descriptors.of(rowset.columns())).build(),
        UnsafeByteOperations.unsafeWrap(bytes));
  }

  private static Optional<List<WireValue>> encode(Yson[] row, List<ValueType> types) {
    List<WireValue> values = new ArrayList<>(row.length);
    for (int id = 0; id < row.length; id++) {
      values.add(
          row[id].equals(ValueRules.STORED_ENTITY)
              ? new WireValue(id, ValueType.ANY, false, Yson.of("#"))
              : WireValue.of(id, types.get(id), false, row[id]));
    }
    return row.length == 0 ? Optional.empty() : Optional.of(values);
  }
}

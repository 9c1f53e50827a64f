package io.github.ytbeam.emulator.rpc;

import io.github.ytbeam.emulator.driver.Command;
import io.github.ytbeam.emulator.driver.Reply;
import io.github.ytbeam.emulator.schema.QueueColumns;
import io.github.ytbeam.emulator.store.Ids;
import io.github.ytbeam.emulator.store.Table;
import io.github.ytbeam.emulator.store.Tablets;
import io.github.ytbeam.messages.GetTableMountInfoRequest;
import io.github.ytbeam.messages.GetTableMountInfoResponse;
import io.github.ytbeam.messages.ObjectId;
import io.github.ytbeam.protocol.rpc.Guid;
import io.github.ytbeam.protocol.rpc.WireRowset;
import io.github.ytbeam.protocol.rpc.WireValue;
import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.vendor.protobuf.ByteString;
import io.github.ytbeam.vendor.protobuf.CodedOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;

/** The method that describes a table, its tablets and its replicas. */
final class MountInfo {
  private MountInfo() {}

  static Call call(GetTableMountInfoRequest request) {
    return new Call(
            Command.GET_TABLE_MOUNT_INFO, reply -> describe(((Reply.MountInfo) reply).table()))
        .with("path", Yson.of(request.getPath()));
  }

  private static Answer describe(Table table) {
    Yson role = Yson.of(table.role().attributes());
    GetTableMountInfoResponse.Builder info =
        GetTableMountInfoResponse.newBuilder()
            .setTableId(idOf(table.id()))
            .setSchema(Descriptors.of(table.schema()))
            .setDynamic(table.dynamic())
            .setUpstreamReplicaId(
                idOf(role.getOrDefault("upstream_replica_id", Yson.of(Ids.NONE)).asString()))
            .setPhysicalPath(table.path());
    // A chaos table has no tablets, and its replicas are in its replication card.
    if (table.role().hasTablets()) {
      for (Tablets.Tablet tablet : table.tablets().all()) {
        int index = info.getTabletsCount();
        // An ordered table's tablets have their indexes as pivots, the first one too.
        ByteString pivot =
            table.isSorted()
                ? encodeKey(table.tablets().pivots().keys().get(index), table.schema())
                : encodeKey(List.of(Yson.of(index)), QueueColumns.readable(table.schema()));
        info.addTabletsBuilder()
            .setTabletId(idOf(tablet.id()))
            .setMountRevision(1)
            .setState(codeOf(tablet.state()))
            .setPivotKey(pivot);
      }
      role.getOrDefault("replicas", Yson.of(Map.of()))
          .asMap()
          .forEach(
              (id, replica) ->
                  info.addReplicasBuilder()
                      .setReplicaId(idOf(id))
                      .setClusterName(replica.get("cluster_name").asString())
                      .setReplicaPath(replica.get("replica_path").asString())
                      .setMode(replica.get("mode").asString().equals("sync") ? 0 : 1));
    }
    return Answer.of(info.build());
  }

  private static ObjectId idOf(String text) {
    return Guid.parse(text).toMessage();
  }

  private static int codeOf(Tablets.State state) {
    return switch (state) {
      case MOUNTING -> 0;
      case MOUNTED -> 1;
      case UNMOUNTED -> 3;
      case FROZEN -> 5;
      case FROZEN_MOUNTING -> 7;
    };
  }

  /** A lone key has a layout of its own, with varints where a rowset has words. */
  private static ByteString encodeKey(List<Yson> key, TableSchema schema) {
    ByteString.Output bytes = ByteString.newOutput();
    CodedOutputStream out = CodedOutputStream.newInstance(bytes);
    try {
      out.writeUInt32NoTag(0); // The layout's version.
      out.writeUInt32NoTag(key.size());
      for (int id = 0; id < key.size(); id++) {
        write(
            WireValue.of(id, schema.columns().get(id).type().valueType(), false, key.get(id)), out);
      }
      out.flush();
    } catch (IOException impossible) {
      throw new UncheckedIOException(impossible);
    }
    return bytes.toByteString();
  }

  private static void write(WireValue wire, CodedOutputStream out) throws IOException {
    Yson value = wire.value();
    out.writeUInt32NoTag(wire.id());
    out.writeUInt32NoTag(WireRowset.codeOf(wire.type()));
    switch (wire.type()) {
      case NULL -> {}
      case INT64 -> out.writeSInt64NoTag(value.asLong());
      case UINT64 -> out.writeUInt64NoTag(value.asLong());
      case DOUBLE -> out.writeDoubleNoTag(((Yson.Float64) value).value());
      case BOOLEAN -> out.writeBoolNoTag(value.asBoolean());
      case STRING, ANY, COMPOSITE -> out.writeByteArrayNoTag(value.asBytes());
    }
  }
}

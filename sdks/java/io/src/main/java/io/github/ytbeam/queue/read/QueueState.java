package io.github.ytbeam.queue.read;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import io.github.ytbeam.client.SystemColumns;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.connection.Freshness;
import io.github.ytbeam.dynamic.table.DynamicTable;
import io.github.ytbeam.launch.Remedies;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.key.FarmHash;
import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.protocol.yson.Yson;

/**
 * A queue as the master described it at one moment.
 *
 * @param path the queue's path, with links resolved
 * @param columns the schema's columns, with {@code $tablet_index} and {@code $row_index}
 * @param generation a digest of the tablets' ids, which every reshard draws anew
 * @param inCommitOrder whether timestamps never step back along a tablet
 */
record QueueState(
    String id,
    String path,
    TableSchema columns,
    int tablets,
    String generation,
    boolean inCommitOrder,
    boolean unmounted) {
  private static final ImmutableList<String> ATTRIBUTES =
      ImmutableList.of(
          "id",
          "path",
          "type",
          "dynamic",
          "schema",
          "tablet_count",
          "tablets",
          "commit_ordering",
          "tablet_state");

  static QueueState fetch(YtClient client, String path, Freshness freshness)
      throws YtException, InterruptedException {
    Yson attributes = Yson.of(freshness.attributes(client, path, ATTRIBUTES));
    TableSchema schema = DynamicTable.schemaOf(attributes, path, /* sorted= */ false);
    if (!attributes.get("type").asString().equals("table")) {
      throw Remedies.wrongKind(path + " is a replicated table; read one of its replicas");
    }
    return new QueueState(
        attributes.get("id").asString(),
        attributes.get("path").asString(),
        SystemColumns.withIndexes(schema, SystemColumns.TABLET_INDEX, SystemColumns.ROW_INDEX),
        Math.toIntExact(attributes.get("tablet_count").asLong()),
        Long.toHexString(
            FarmHash.of(
                Lists.transform(
                    attributes.get("tablets").asList(), tablet -> tablet.get("tablet_id")))),
        attributes.get("commit_ordering").asString().equals("strong"),
        attributes.get("tablet_state").asString().equals("unmounted"));
  }

  /** Returns a path that cannot reach a replacement queue, whose offsets would mean other rows. */
  String pathById() {
    return "#" + id;
  }

  boolean hasTimestamps() {
    return columns.indexOf(SystemColumns.TIMESTAMP) >= 0;
  }
}

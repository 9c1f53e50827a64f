package io.github.ytbeam.statictable.table;

import com.google.common.collect.ImmutableList;
import io.github.ytbeam.client.StaticTables;
import io.github.ytbeam.frontend.FrontEnd;
import io.github.ytbeam.launch.Remedies;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.protocol.yson.Yson;
import java.util.Map;
import java.util.Optional;
import org.apache.beam.sdk.annotations.Internal;

/**
 * A static table as the master described it at one moment.
 *
 * @param revision changes with the rows, and whenever a transaction that has locked the table for
 *     any change commits
 * @param attributes all the attributes that were fetched
 */
@Internal
public record StaticTable(
    String id, long revision, long rows, long dataWeight, Map<String, Yson> attributes) {
  /** The attributes that decide how a table's chunks are written. */
  public static final ImmutableList<String> LAYOUT =
      ImmutableList.of("schema", "optimize_for", "compression_codec", "erasure_codec");

  private static final ImmutableList<String> ATTRIBUTES =
      ImmutableList.<String>builder()
          .add("id", "type", "dynamic", "content_revision", "row_count", "data_weight")
          .addAll(LAYOUT)
          .build();

  public static StaticTable fetch(StaticTables calls, String path)
      throws YtException, InterruptedException {
    Yson node = Yson.of(calls.getAttributes(path, ATTRIBUTES));
    String type = node.get("type").asString();
    if (!type.equals("table")) {
      throw Remedies.wrongKind(path + " is a " + type + ", not a static table");
    }
    if (node.get("dynamic").asBoolean()) {
      throw Remedies.wrongKind(
          path
              + " is a dynamic table; use "
              + FrontEnd.phrase(
                  "YtSortedTableIO or YtQueueIO", "a transform for sorted tables or queues"));
    }
    return new StaticTable(
        node.get("id").asString(),
        node.get("content_revision").asLong(),
        node.get("row_count").asLong(),
        node.getOrDefault("data_weight", Yson.of(0)).asLong(),
        node.asMap());
  }

  /** Returns nothing if there is no node at the path. */
  public static Optional<StaticTable> find(StaticTables calls, String path)
      throws YtException, InterruptedException {
    return calls.findAttribute(path, "type").isEmpty()
        ? Optional.empty()
        : Optional.of(fetch(calls, path));
  }

  /** Returns the path that reaches a node wherever it is. */
  public static String pathOf(String id) {
    return "#" + id;
  }

  /** Returns the columns that the schema declares. */
  public TableSchema schema() {
    return TableSchema.parse(Yson.of(attributes).get("schema"));
  }

  /** Returns whether the rows can have no other columns than the declared ones. */
  public boolean isStrict() {
    return isStrict(Yson.of(attributes).get("schema"));
  }

  public static boolean isStrict(Yson schema) {
    return !Yson.of(false).equals(schema.attributes().get("strict"));
  }
}

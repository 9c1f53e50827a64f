package io.github.ytbeam.client.http;

import com.google.common.collect.ImmutableMap;
import io.github.ytbeam.client.RowStream;
import io.github.ytbeam.client.StaticTables;
import io.github.ytbeam.protocol.error.ErrorCode;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.schema.RowLimits;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The calls about static tables, over HTTP. */
final class HttpStaticTables implements StaticTables {
  // Twice the children that a directory may have by default.
  private static final int MAX_CHILDREN = 100_000;

  private final CallSender sender;
  private final @Nullable String transaction;

  HttpStaticTables(CallSender sender, @Nullable String transaction) {
    this.sender = sender;
    this.transaction = transaction;
  }

  @Override
  public StaticTables in(String transaction) {
    return new HttpStaticTables(sender, transaction);
  }

  @Override
  public String startTransaction(String title, Duration timeout)
      throws YtException, InterruptedException {
    return send(Call.of(Command.START_TRANSACTION)
            .with("type", Yson.of("master"))
            .with("timeout", Yson.of(timeout.toMillis()))
            .with("attributes", Yson.of(Map.of("title", Yson.of(title)))))
        .node(reply -> reply.get("transaction_id").asString());
  }

  @Override
  public void pingTransaction() throws YtException, InterruptedException {
    send(Call.of(Command.PING_TRANSACTION)).checkAcknowledged();
  }

  @Override
  public void commitTransaction() throws YtException, InterruptedException {
    send(Call.of(Command.COMMIT_TRANSACTION)).checkAcknowledged();
  }

  @Override
  public void abortTransaction() throws YtException, InterruptedException {
    send(Call.of(Command.ABORT_TRANSACTION)).checkAcknowledged();
  }

  @Override
  public String lockSnapshot(String path) throws YtException, InterruptedException {
    return send(lock(path, "snapshot")).node(HttpStaticTables::nodeId);
  }

  @Override
  public void lockExclusively(String path) throws YtException, InterruptedException {
    send(lock(path, "exclusive")).checkAcknowledged();
  }

  @Override
  public void lockAttribute(String path, String name) throws YtException, InterruptedException {
    send(lock(path, "shared").with("attribute_key", Yson.of(name))).checkAcknowledged();
  }

  @Override
  public Map<String, Yson> getAttributes(String path, List<String> names)
      throws YtException, InterruptedException {
    return send(Call.getAttributes(path, names)).node(reply -> reply.get("value").asMap());
  }

  @Override
  public Verdict checkPermission(String user, String permission, String path)
      throws YtException, InterruptedException {
    return send(Call.about(Command.CHECK_PERMISSION, path)
            .with("user", Yson.of(user))
            .with("permission", Yson.of(permission)))
        .node(
            reply -> {
              boolean isAllowed = reply.get("action").asString().equals("allow");
              Yson decider = reply.asMap().get("object_name");
              return new Verdict(
                  isAllowed,
                  isAllowed || decider == null
                      ? Optional.empty()
                      : Optional.of(decider.asString()));
            });
  }

  @Override
  public Optional<Yson> findAttribute(String path, String name)
      throws YtException, InterruptedException {
    try {
      return Optional.of(
          send(Call.about(Command.GET, path + "/@" + name)).node(reply -> reply.get("value")));
    } catch (YtException e) {
      if (e.error().contains(ErrorCode.RESOLVE_ERROR)) {
        return Optional.empty();
      }
      throw e;
    }
  }

  @Override
  public void setAttribute(String path, String name, Yson value)
      throws YtException, InterruptedException {
    send(Call.set(path + "/@" + name, value)).checkAcknowledged();
  }

  @Override
  public void replaceAttribute(String path, String name, Optional<Yson> value, long revision)
      throws YtException, InterruptedException {
    String attribute = path + "/@" + name;
    Yson unchanged =
        Yson.of(ImmutableMap.of("path", Yson.of(path), "revision", Yson.unsigned(revision)));
    send(value
            .map(present -> Call.set(attribute, present))
            .orElseGet(() -> Call.about(Command.REMOVE, attribute))
            .with("prerequisite_revisions", Yson.of(List.of(unchanged))))
        .checkAcknowledged();
  }

  @Override
  public List<Yson> list(String directory, List<String> attributes)
      throws YtException, InterruptedException {
    return send(Call.about(Command.LIST, directory)
            .with("attributes", texts(attributes))
            .with("max_size", Yson.of(MAX_CHILDREN)))
        .node(
            reply -> {
              Yson names = reply.get("value");
              if (Yson.of(true).equals(names.attributes().get("incomplete"))) {
                throw new YsonException("it lists only some of the children of " + directory);
              }
              return names.asList();
            });
  }

  @Override
  public void createDirectory(String path, Map<String, Yson> attributes)
      throws YtException, InterruptedException {
    send(create("map_node", path, attributes)
            .with("recursive", Yson.of(true))
            .with("ignore_existing", Yson.of(true)))
        .checkAcknowledged();
  }

  @Override
  public String createTable(String path, Map<String, Yson> attributes)
      throws YtException, InterruptedException {
    return send(create("table", path, attributes)).node(HttpStaticTables::nodeId);
  }

  @Override
  public void remove(String path) throws YtException, InterruptedException {
    send(Call.about(Command.REMOVE, path)
            .with("recursive", Yson.of(true))
            .with("force", Yson.of(true)))
        .checkAcknowledged();
  }

  @Override
  public RowStream read(String table, List<String> columns, long from, long to)
      throws YtException, InterruptedException {
    Yson range =
        Yson.of(ImmutableMap.of("lower_limit", rowIndex(from), "upper_limit", rowIndex(to)));
    Yson path =
        Yson.of(table)
            .withAttributes(
                ImmutableMap.of("columns", texts(columns), "ranges", Yson.of(List.of(range))));
    return new HttpRowStream(send(Call.of(Command.READ_TABLE).with("path", path)), to - from);
  }

  @Override
  public void write(String table, byte[] rows) throws YtException, InterruptedException {
    // By default the writer refuses a row above 16 MiB.
    Yson writer = Yson.of(Map.of("max_row_weight", Yson.of(RowLimits.ROW_WEIGHT_LIMIT)));
    send(Call.about(Command.WRITE_TABLE, table).with("table_writer", writer).withInput(() -> rows))
        .checkAcknowledged();
  }

  @Override
  public void concatenate(List<String> sources, String destination)
      throws YtException, InterruptedException {
    // As a parameter, append would be ignored and the table overwritten.
    Yson appending = Yson.of(destination).withAttributes(Map.of("append", Yson.of(true)));
    send(Call.of(Command.CONCATENATE)
            .with("source_paths", texts(sources))
            .with("destination_path", appending))
        .checkAcknowledged();
  }

  private Reply send(Call call) throws YtException, InterruptedException {
    return sender.send(transaction == null ? call : call.inTransaction(transaction));
  }

  private static Call lock(String path, String mode) {
    return Call.about(Command.LOCK, path).with("mode", Yson.of(mode));
  }

  private static Call create(String type, String path, Map<String, Yson> attributes) {
    return Call.about(Command.CREATE, path)
        .with("type", Yson.of(type))
        .with("attributes", Yson.of(attributes));
  }

  private static String nodeId(Yson reply) {
    return reply.get("node_id").asString();
  }

  private static Yson rowIndex(long index) {
    return Yson.of(Map.of("row_index", Yson.of(index)));
  }

  private static Yson texts(List<String> texts) {
    return Yson.of(texts.stream().map(Yson::of).toList());
  }
}

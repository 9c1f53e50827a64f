package io.github.ytbeam.client.rpc;

import com.google.common.collect.Iterables;
import io.github.ytbeam.client.Modification;
import io.github.ytbeam.messages.LookupRowsRequest;
import io.github.ytbeam.messages.ModifyRowsRequest;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.rpc.WireException;
import io.github.ytbeam.protocol.rpc.WireRowset;
import io.github.ytbeam.protocol.yson.Yson;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** Makes the calls that carry rows. */
final class RowCalls {
  private static final int WRITE = 0;
  private static final int DELETE = 1;

  private record Target(String path, boolean requireSyncReplica) {}

  private interface Encoding {
    Call with(RowLayout layout) throws YtException;
  }

  private final Layouts layouts;

  RowCalls(Layouts layouts) {
    this.layouts = layouts;
  }

  /** Cuts modifications into runs that one request can carry, and so keep their order for sure. */
  static List<List<Modification>> runsOf(List<Modification> modifications) {
    List<List<Modification>> runs = new ArrayList<>();
    Target previous = null;
    for (Modification modification : modifications) {
      Target target = new Target(modification.path(), modification.requireSyncReplica());
      if (!target.equals(previous)) {
        runs.add(new ArrayList<>());
      }
      Iterables.getLast(runs).add(modification);
      previous = target;
    }
    return runs;
  }

  /** Takes one of {@link #runsOf}, and a request that names its place in a transaction. */
  Call modify(List<Modification> run, ModifyRowsRequest place)
      throws YtException, InterruptedException {
    Modification first = run.get(0);
    return encode(
        first.path(),
        layout -> {
          ModifyRowsRequest.Builder request =
              place.toBuilder()
                  .setPath(first.path())
                  .setRequireSyncReplica(first.requireSyncReplica());
          WireRowset.Writer rows =
              new WireRowset.Writer(run.stream().mapToInt(each -> each.rows().size()).sum());
          for (Modification modification : run) {
            layout.encode(modification.rows(), modification.kind(), rows);
            int type = modification.kind() == Modification.Kind.DELETE ? DELETE : WRITE;
            request.addAllRowModificationTypes(
                Collections.nCopies(modification.rows().size(), type));
          }
          boolean keysOnly = !request.getRowModificationTypesList().contains(WRITE);
          return Call.of(
              "ModifyRows", request.setRowsetDescriptor(layout.describe(keysOnly)), rows);
        });
  }

  /** Takes a request with any timestamp and columns. */
  Call lookup(String path, List<Yson> keys, LookupRowsRequest.Builder request)
      throws YtException, InterruptedException {
    return encode(
        path,
        layout -> {
          WireRowset.Writer rows = new WireRowset.Writer(keys.size());
          layout.encode(keys, Modification.Kind.DELETE, rows);
          return Call.of(
              "LookupRows",
              request
                  .setPath(path)
                  .setKeepMissingRows(true)
                  .setRowsetDescriptor(layout.describe(/* keysOnly= */ true)),
              rows);
        });
  }

  /** Reads a lookup's reply. One that is too short must never pass for missing rows. */
  static List<Optional<Yson>> found(Reply reply, List<Yson> keys) throws YtException {
    return reply.as(
        lookup -> {
          List<Optional<Yson>> rows = Replies.rowsOf(lookup);
          WireException.check(
              rows.size() == keys.size(), "it has %d rows for %d keys", rows.size(), keys.size());
          return rows;
        });
  }

  private Call encode(String path, Encoding encoding) throws YtException, InterruptedException {
    Optional<RowLayout> known = layouts.recent(path);
    if (known.isPresent()) {
      try {
        return encoding.with(known.get());
      } catch (YtException e) {
        // The rows may be newer than the schema.
      }
    }
    return encoding.with(layouts.fetch(path));
  }
}

package io.github.ytbeam.dynamic.write;

import io.github.ytbeam.batch.SchemaCheck;
import io.github.ytbeam.client.Atomicity;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.connection.Cluster;
import io.github.ytbeam.connection.Launch;
import io.github.ytbeam.connection.Shared;
import io.github.ytbeam.dynamic.table.DynamicTable;
import io.github.ytbeam.dynamic.table.TableKind;
import io.github.ytbeam.dynamic.table.TableReader;
import io.github.ytbeam.protocol.error.ErrorClass;
import io.github.ytbeam.protocol.error.ErrorCode;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonParser;
import io.github.ytbeam.retry.RetriesExhaustedException;
import io.github.ytbeam.retry.RetryListener;
import io.github.ytbeam.retry.RetryLoop;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Finds the mistakes in a write's set-up before the job starts, and lists them all at once. */
public final class LaunchCheck {
  private static final Launch.Purpose WRITING =
      new Launch.Purpose(
          "check the path, create and mount it, or use withCreateIfNeeded()",
          "read and write",
          "The cluster refused to describe or create the table");

  private static final Launch.Purpose APPENDING =
      new Launch.Purpose(
          "check the path, or create and mount it",
          "read and write",
          "The cluster refused to describe the queue");

  private LaunchCheck() {}

  /**
   * Checks the cluster, the table, the sink's own tables and the elements' fit. If all is well, it
   * creates a table that is wanted on demand.
   *
   * @param known the mistakes that were found without the cluster
   * @throws IllegalArgumentException listing the mistakes
   */
  public static void run(WriteSpec spec, SchemaCheck elements, List<String> known) {
    Cluster cluster = spec.target().cluster();
    List<String> problems = new ArrayList<>(known);
    try (Shared.Lease<YtClient> lease = cluster.client()) {
      YtClient client = lease.get();
      if (spec.isExactlyOnce()) {
        problems.addAll(ask(spec.ledger().table(client)::problems));
      }
      if (spec.versions() != null) {
        problems.addAll(ask(spec.versions().tombstoneTable(client)::problems));
      }
      if (cluster.rpc() != null) {
        ask(() -> client.getAttributes("/", List.of("type")));
        checkRpc(client).ifPresent(problems::add);
      }
      checkTable(spec, client, elements, problems);
    } catch (RetriesExhaustedException e) {
      problems.add(
          Launch.explain(
              e.latest(),
              cluster,
              spec.target().kind() instanceof TableKind.Sorted ? WRITING : APPENDING));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("Interrupted while checking " + spec.target(), e);
    }
    refuseIfAny(spec, problems);
  }

  private static void checkTable(
      WriteSpec spec, YtClient client, SchemaCheck elements, List<String> problems)
      throws IOException, InterruptedException {
    Target target = spec.target();
    String definition = target.definition();
    if (definition != null
        && (target.table() == null || ask(() -> isMissing(client, target.pathOf(""))))) {
      Yson attributes = YsonParser.parse(definition);
      problems.addAll(elements.problemsWith(TableSchema.parse(attributes.get("schema"))));
      problems.addAll(TableCheck.obstacles(spec, Atomicity.ofTable(attributes)));
      if (!problems.isEmpty()) {
        return;
      }
    }
    if (target.table() == null) {
      ask(() -> client.getAttributes("/", List.of("type")));
      return;
    }
    DynamicTable table =
        ask(
            new TableReader(
                    client, target.connection(), target.kind(), target.pathOf(""), definition)
                ::fetch);
    TableCheck.refusal(spec, table, target.pathOf("")).ifPresent(problems::add);
    problems.addAll(elements.problemsWith(table.schema()));
    problems.addAll(TableCheck.obstacles(spec, table));
    TableCheck.missingReplica(spec, table).ifPresent(problems::add);
  }

  /** Describing a table goes over HTTP, and so says nothing of the way that rows will take. */
  private static Optional<String> checkRpc(YtClient client)
      throws IOException, InterruptedException {
    try {
      ask(() -> client.startTransaction(Atomicity.FULL)).close();
      return Optional.empty();
    } catch (RetriesExhaustedException e) {
      if (e.latest().errorClass() == ErrorClass.NEEDS_OPERATOR
          || e.latest().contains(ErrorCode.SSL_ERROR)) {
        throw e; // The token and TLS have remedies of their own.
      }
      return Optional.of(
          "The RPC proxies cannot be used; check withProxyRole(), withRpcNetwork() and withRpcProxies(), use"
              + " withoutValidation() if only the workers can reach them, or use the HTTP transport. "
              + e.latest());
    }
  }

  private static boolean isMissing(YtClient client, String path)
      throws YtException, InterruptedException {
    return client.findAttributes(path, List.of("type")).isEmpty();
  }

  private static <T> T ask(RetryLoop.Attempt<T> question) throws IOException, InterruptedException {
    return new RetryLoop(Launch.BRIEFLY, RetryListener.SILENT).run("check the set-up", question);
  }

  /** Throws one message that lists the mistakes, if there are any. */
  public static void refuseIfAny(WriteSpec spec, List<String> problems) {
    if (!problems.isEmpty()) {
      throw new IllegalArgumentException(
          "Cannot write to "
              + spec.target()
              + " on "
              + spec.target().cluster().address()
              + Launch.list(problems));
    }
  }
}

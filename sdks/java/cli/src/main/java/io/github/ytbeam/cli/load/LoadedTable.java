package io.github.ytbeam.cli.load;

import io.github.ytbeam.Clusters;
import io.github.ytbeam.YtConnection;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.connection.Freshness;
import io.github.ytbeam.connection.RefCountedCache.Lease;
import io.github.ytbeam.dynamic.table.TableDescriber;
import io.github.ytbeam.dynamic.table.TableKind;
import io.github.ytbeam.protocol.path.RichPath;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonText;
import io.github.ytbeam.retry.RetryListener;
import io.github.ytbeam.retry.RetryLoop;
import io.github.ytbeam.retry.RetryPolicy;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import org.joda.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The table of a load, for what the load must know of it beyond a single job.
 *
 * @param schemaIfMissing the schema to create it with, or null if it must exist
 */
public record LoadedTable(
    YtConnection connection, String richPath, @Nullable Yson schemaIfMissing) {
  private static final RetryPolicy PATIENTLY =
      RetryPolicy.standard(Duration.standardSeconds(1), /* boundedInput= */ true);

  interface Request<T> {
    T send(YtClient client) throws IOException, InterruptedException;
  }

  String path() {
    return RichPath.parse(richPath).path();
  }

  /** Returns the object id of what is at the path now. */
  Optional<Yson> id() throws IOException, InterruptedException {
    return ask("describe " + richPath, client -> client.findAttribute(path(), "id"));
  }

  Yson schema() throws IOException, InterruptedException {
    return ask("describe " + richPath, client -> client.findAttribute(path(), "schema"))
        .orElseThrow(() -> new LoadException(richPath + " does not exist"));
  }

  /**
   * Creates and mounts the table as the sink would, so that either finishes what the other began.
   */
  void createIfMissing() throws IOException, InterruptedException {
    if (schemaIfMissing == null) {
      return;
    }
    String attributes =
        YsonText.write(Yson.of(Map.of("dynamic", Yson.of(true), "schema", schemaIfMissing)));
    ask(
        "create " + richPath,
        client ->
            new TableDescriber(
                    client,
                    new Clusters(connection),
                    new TableKind.Sorted(),
                    path(),
                    () -> attributes)
                .fetch(Freshness.CURRENT));
  }

  <T> T ask(String purpose, Request<T> request) throws IOException, InterruptedException {
    try (Lease<YtClient> client =
        new Clusters(connection).resolve(RichPath.parse(richPath).cluster()).client()) {
      return new RetryLoop(PATIENTLY, RetryListener.SILENT)
          .run(purpose, () -> request.send(client.get()));
    }
  }
}

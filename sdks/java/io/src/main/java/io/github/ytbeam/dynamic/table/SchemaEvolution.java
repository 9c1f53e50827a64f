package io.github.ytbeam.dynamic.table;

import com.google.common.collect.ImmutableMap;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.protocol.error.ErrorCode;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.stored.Versioned;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Predicate;
import org.apache.beam.sdk.annotations.Internal;
import org.joda.time.Duration;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Widens one table's schema, for which the table must be unmounted. One thread may use it at a
 * time.
 *
 * <p>A worker first puts its request in an attribute of the table, and only then unmounts it.
 * Whoever finds the table unmounted with requests on it carries them all out and mounts it, so
 * racing workers need no lock, and a crash leaves nothing that the next writer does not finish. A
 * table that is unmounted without a request is an operator's business.
 */
@Internal
public final class SchemaEvolution {
  static final String ATTRIBUTE = "ytbeam_schema_changes";

  private static final Logger LOG = LoggerFactory.getLogger(SchemaEvolution.class);
  private static final String REFUSAL = "refusal";
  private static final String FAILURE = "failure";
  // A request is dropped only when its worker cannot be about to unmount the table any more.
  private static final long ABANDONED_AFTER_MILLIS = Duration.standardMinutes(10).getMillis();

  private final YtClient client;
  private final String requestId = UUID.randomUUID().toString();
  private boolean mayHaveRequest;
  private @Nullable String latestFailure;

  public SchemaEvolution(YtClient client) {
    this.client = client;
  }

  /**
   * Makes a table hold some columns as far as it can, or returns why the cluster refuses that.
   *
   * @param cache describes the table, and so finishes the requests that it finds
   * @throws YtException while the table is not mounted again, and the caller is to retry
   */
  public Optional<String> widen(TableCache cache, List<Yson> columns)
      throws IOException, InterruptedException {
    if (!mayHaveRequest && Widening.of(cache.get().schema(), columns).changesNothing()) {
      return Optional.empty();
    }
    for (boolean hasUnmounted = false; ; hasUnmounted = true) {
      DynamicTable table = cache.fetchedSince(cache.now());
      boolean isDone = Widening.of(table.schema(), columns).changesNothing();
      if (!isDone && table.kind() != DynamicTable.Kind.PLAIN) {
        return Optional.of("the table has replicas, whose schemas must change with it");
      }
      if (!table.isMounted()) {
        throw notYet(table);
      }
      Optional<Yson> own = Optional.ofNullable(requestsOn(client, table).read().get(requestId));
      Optional<String> refusal = own.map(request -> Versioned.optionalText(request, REFUSAL));
      latestFailure = own.map(request -> Versioned.optionalText(request, FAILURE)).orElse(null);
      if (isDone || refusal.isPresent()) {
        requestsOn(client, table).change(requests -> requests.remove(requestId));
        mayHaveRequest = false;
        latestFailure = null;
        return refusal;
      }
      if (hasUnmounted) {
        throw notYet(table);
      }
      mayHaveRequest = true;
      Yson request =
          Yson.of(
              ImmutableMap.of(
                  "since", Yson.of(System.currentTimeMillis()), "columns", Yson.of(columns)));
      requestsOn(client, table).change(requests -> requests.put(requestId, request));
      client.administration().unmountTable(table.pathById());
    }
  }

  /** Does what the requests on a table wait for, and returns whether that has changed it. */
  static boolean advance(YtClient client, DynamicTable table)
      throws YtException, InterruptedException {
    Map<String, Yson> requests = requestsOn(client, table).read();
    if (table.isMounted()) {
      long now = System.currentTimeMillis();
      Predicate<Yson> isAbandoned =
          request -> now - request.get("since").asLong() > ABANDONED_AFTER_MILLIS;
      if (requests.values().stream().noneMatch(isAbandoned)) {
        return false;
      }
      requestsOn(client, table).change(present -> present.values().removeIf(isAbandoned));
      return true;
    }
    if (!table.tabletState().equals("unmounted")) {
      return false;
    }
    try {
      for (Map.Entry<String, Yson> request : requests.entrySet()) {
        carryOut(client, table, request.getKey(), request.getValue());
      }
    } finally {
      client.mountTable(table.pathById());
    }
    return true;
  }

  private static void carryOut(YtClient client, DynamicTable table, String id, Yson request)
      throws YtException, InterruptedException {
    Yson schema = schemaOf(client, table);
    Widening widening = Widening.of(TableSchema.parse(schema), request.get("columns").asList());
    if (widening.changesNothing() || request.asMap().containsKey(REFUSAL)) {
      return;
    }
    try {
      client.administration().alterTable(table.pathById(), widening.applyTo(schema));
      LOG.info(
          "Added the columns {} to table {}, and widened {}",
          TableSchema.parse(Yson.of(widening.added())).names(),
          table.pathById(),
          widening.widened());
    } catch (YtException e) {
      // Another worker may have altered or mounted the table first. The request's owner tries
      // again.
      LOG.info("Cannot alter table {}: {}", table.pathById(), e.getMessage());
      boolean blamesSchema =
          e.error().contains(ErrorCode.INVALID_SCHEMA_VALUE)
              || e.error().contains(ErrorCode.INCOMPATIBLE_SCHEMAS);
      if (schemaOf(client, table).equals(schema)) {
        String outcome = blamesSchema ? REFUSAL : FAILURE;
        requestsOn(client, table)
            .change(
                requests ->
                    requests.replace(
                        id,
                        request,
                        request.with(outcome, Yson.of(e.error().decisive().message()))));
      }
    }
  }

  private static Yson schemaOf(YtClient client, DynamicTable table)
      throws YtException, InterruptedException {
    return Yson.of(client.getAttributes(table.pathById(), List.of("schema"))).get("schema");
  }

  private static MapAttribute requestsOn(YtClient client, DynamicTable table) {
    return new MapAttribute(client, table.pathById(), ATTRIBUTE, "requests");
  }

  private YtException notYet(DynamicTable table) {
    return new YtException(
        ErrorCode.TABLE_MOUNT_INFO_NOT_READY,
        "The table's schema is to change, and its tablets are "
            + table.tabletState()
            + (latestFailure == null ? "" : ". The latest attempt failed: " + latestFailure));
  }
}

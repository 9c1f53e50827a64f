package io.github.ytbeam.dynamic.table;

import io.github.ytbeam.Clusters;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.connection.Freshness;
import io.github.ytbeam.connection.RefCountedCache.Lease;
import io.github.ytbeam.frontend.FrontEnd;
import io.github.ytbeam.protocol.error.ErrorCode;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.key.Pivots;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonParser;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Describes a table for a writer. Creates it on demand, finishes a change of its schema, and finds
 * a chaos table's tablets.
 */
@Internal
public final class TableDescriber implements TableCache.Source {
  private static final Logger LOG = LoggerFactory.getLogger(TableDescriber.class);

  private final YtClient client;
  private final Clusters clusters;
  private final TableKind kind;
  private final String path;
  private final Supplier<@Nullable String> definition;
  private Pivots replicaPivots = Pivots.ONE_TABLET;

  /**
   * Makes a describer, which only one thread may use at a time.
   *
   * @param definition gives the attributes, as text YSON, with which to create the table if it is
   *     missing
   */
  public TableDescriber(
      YtClient client,
      Clusters clusters,
      TableKind kind,
      String path,
      Supplier<@Nullable String> definition) {
    this.client = client;
    this.clusters = clusters;
    this.kind = kind;
    this.path = path;
    this.definition = definition;
  }

  @Override
  public DynamicTable fetch(Freshness freshness) throws YtException, InterruptedException {
    // A cached answer is no ground for creating or mounting anything.
    boolean isCurrent = freshness.equals(Freshness.CURRENT);
    String attributes = definition.get();
    DynamicTable table =
        attributes == null || !isCurrent
            ? kind.fetch(client, path, freshness)
            : fetchOrCreate(attributes);
    if (table.isBeingAltered() && !isCurrent) {
      return fetch(Freshness.CURRENT);
    }
    if (table.isBeingAltered() && SchemaEvolution.advance(client, table)) {
      table = kind.fetch(client, path, freshness);
    }
    return table.kind() == DynamicTable.Kind.CHAOS && kind instanceof TableKind.Sorted
        ? table.withPivots(pivotsOfReplica(table, freshness))
        : table;
  }

  // Workers may race to create the table, and each finishes what another left half done. The
  // attribute AWAITS_MOUNT tells a table whose creator died from one that an operator unmounted.
  private DynamicTable fetchOrCreate(String attributes) throws YtException, InterruptedException {
    DynamicTable table;
    try {
      table = DynamicTable.fetch(client, path);
    } catch (YtException e) {
      if (!e.error().contains(ErrorCode.RESOLVE_ERROR)) {
        throw e;
      }
      client.createTable(
          path,
          YsonParser.parse(attributes).with(DynamicTable.AWAITS_MOUNT, Yson.of(true)).asMap());
      table = DynamicTable.fetch(client, path);
    }
    if (!table.awaitsMount()) {
      return table;
    }
    if (table.tabletState().equals("unmounted")) {
      client.mountTable(table.pathById());
    }
    client.set(table.pathById() + "/@" + DynamicTable.AWAITS_MOUNT, Yson.of(false));
    return DynamicTable.fetch(client, path);
  }

  // Returns the pivots of a chaos table's data replica. Wrong pivots only cost speed, so if no
  // replica can be read, the last ones stay in use.
  private Pivots pivotsOfReplica(DynamicTable table, Freshness freshness)
      throws InterruptedException {
    Optional<Replica> chosen =
        table.replicas().stream().filter(r -> r.enabled() && r.holdsData()).findFirst();
    if (chosen.isEmpty()) {
      LOG.warn("Keeping the last tablet map of {}, since it has no enabled data replica", path);
      return replicaPivots;
    }
    Replica replica = chosen.get();
    try (Lease<YtClient> remote = clusters.resolve(replica.cluster()).client()) {
      replicaPivots = DynamicTable.fetch(remote.get(), replica.path(), freshness).pivots();
    } catch (IllegalArgumentException e) {
      LOG.warn(
          "Batches for {} will follow its tablets once the address of {} is given with {}",
          path,
          replica.cluster(),
          FrontEnd.phrase("withCluster(\"" + replica.cluster() + "\", address)", "clusters"));
    } catch (YtException e) {
      LOG.warn(
          "Keeping the last tablet map of {}, since its replica {}:{} cannot be read: {}",
          path,
          replica.cluster(),
          replica.path(),
          e.getMessage());
    }
    return replicaPivots;
  }
}

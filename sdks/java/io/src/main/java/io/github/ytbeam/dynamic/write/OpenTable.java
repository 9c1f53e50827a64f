package io.github.ytbeam.dynamic.write;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Ticker;
import io.github.ytbeam.batch.Change;
import io.github.ytbeam.batch.EncodedRow;
import io.github.ytbeam.batch.RowEncoder;
import io.github.ytbeam.batch.TableRef;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.dynamic.table.DynamicTable;
import io.github.ytbeam.dynamic.table.Router;
import io.github.ytbeam.dynamic.table.ShardRouter;
import io.github.ytbeam.dynamic.table.TableCache;
import io.github.ytbeam.dynamic.table.TableDefinition;
import io.github.ytbeam.dynamic.table.TableDescriber;
import io.github.ytbeam.dynamic.version.TombstoneLinks;
import io.github.ytbeam.dynamic.version.Tombstones;
import io.github.ytbeam.dynamic.version.VersionedTable;
import io.github.ytbeam.protocol.error.ErrorCode;
import io.github.ytbeam.protocol.error.YtError;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.rate.AdaptiveLimit;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A table that a worker's threads share. It follows changes of the table's schema and tablets. */
@Internal
public final class OpenTable {
  private static final Logger LOG = LoggerFactory.getLogger(OpenTable.class);
  private static final int MOST_COMMITS_PER_TABLET = 16;
  // Bad rows cause a reread of the table at most this often, which bounds the master's load. No
  // schema change completes faster.
  private static final long RECHECK_NANOS = TimeUnit.SECONDS.toNanos(1);

  /**
   * How rows are encoded and routed while the table stays as it is.
   *
   * @param keyConflict why no row may be encoded, if a table with another key has replaced this one
   */
  public record Layout(
      DynamicTable table, RowEncoder encoder, Router router, Optional<String> keyConflict) {}

  private record TombstonesOf(String tableId, Tombstones tombstones) {}

  private record Unfit(String reason, long seenAt) {}

  private final WriteSpec spec;
  private final YtClient client;
  private final TableRef table;
  private final TableCache cache;
  private final Map<Integer, AdaptiveLimit> tablets = new ConcurrentHashMap<>();
  private volatile @Nullable Layout layout;
  private final TableSetUp setUp;
  private volatile boolean isKnown;
  private volatile @Nullable String firstDefinition;
  private volatile @Nullable Unfit unfit;
  private volatile @Nullable TombstonesOf tombstones;
  private final Lock openingTombstones = new ReentrantLock();
  private final AtomicBoolean warnedOfUnalignedBatches = new AtomicBoolean();

  OpenTable(WriteSpec spec, YtClient client, TableRef table) {
    Target target = spec.target();
    this.spec = spec;
    this.client = client;
    this.table = table;
    this.cache =
        new TableCache(
            new TableDescriber(
                client, target.clusters(), target.kind(), target.pathOf(table), this::definition),
            java.time.Duration.ofMillis(spec.options().tabletRefreshPeriod().getMillis()),
            Ticker.systemTicker());
    this.setUp = new TableSetUp(spec, client, this);
  }

  public TableRef table() {
    return table;
  }

  public TableCache cache() {
    return cache;
  }

  public TableSetUp setUp() {
    return setUp;
  }

  /**
   * Returns whether the table was there at the latest look, so that {@link TableCache#get} cannot
   * fail.
   */
  public boolean isKnown() {
    return isKnown;
  }

  /**
   * Returns the time of the cache since which an answer of the master is fresh enough to make a bad
   * row.
   */
  public long recently() {
    return cache.now() - RECHECK_NANOS;
  }

  /**
   * Reads the table, without retrying, and creates it if it is missing and can be. If an element
   * named the path, returns why its row is bad.
   *
   * @param definition what the element says of its table, if anything
   * @param since a remembered reason is reused only if it is no older than this time of the cache
   */
  public Optional<String> open(@Nullable TableDefinition definition, long since)
      throws YtException, InterruptedException {
    String whyNotCreated = definition == null ? null : definition.whyNotCreated();
    boolean creates = definition != null && whyNotCreated == null;
    Unfit known = unfit;
    if (known != null && known.seenAt() >= since && !creates) {
      return Optional.of(known.reason());
    }
    firstDefinition = creates ? requireNonNull(definition).attributes() : null;
    try {
      cache.fetchedSince(since);
      isKnown = true;
      unfit = null;
      return Optional.empty();
    } catch (YtException e) {
      YtError error = e.error();
      boolean isMissing =
          error.contains(ErrorCode.RESOLVE_ERROR)
              && !creates
              && (whyNotCreated != null || spec.options().rejectsMissingTables());
      if (table.isOnly()
          || !(isMissing
              || DynamicTable.isRuledOutBy(error)
              || (creates && error.contains(ErrorCode.INVALID_SCHEMA_VALUE)))) {
        throw e;
      }
      String reason =
          isMissing && whyNotCreated != null
              ? whyNotCreated
              : "the element names no valid table: " + error;
      unfit = new Unfit(reason, cache.now());
      return Optional.of(reason);
    } finally {
      firstDefinition = null;
    }
  }

  /**
   * Returns why rows that are encoded already are bad, if their table has gone and the write
   * rejects such rows.
   */
  public Optional<String> absence() throws YtException, InterruptedException {
    return isKnown || !spec.options().rejectsMissingTables()
        ? Optional.empty()
        : open(/* definition= */ null, recently());
  }

  @SuppressWarnings("ReferenceEquality") // The cache keeps one object while the table is unchanged.
  public Layout layoutOf(DynamicTable described) {
    Layout known = layout;
    return known != null && known.table() == described ? known : newLayout(described);
  }

  /** Returns the table with its tombstones, and creates their table if need be. Does not retry. */
  public VersionedTable withTombstones(DynamicTable described)
      throws IOException, InterruptedException {
    // One thread at a time, or the shards would conflict over the table's attribute.
    openingTombstones.lockInterruptibly();
    try {
      TombstonesOf known = tombstones;
      if (known == null || !known.tableId().equals(described.id())) {
        TombstoneLinks links = new TombstoneLinks(client, requireNonNull(spec.versions()));
        known =
            new TombstonesOf(described.id(), links.open(described, spec.target().pathOf(table)));
        tombstones = known;
      }
      return new VersionedTable(described, known.tombstones(), requireNonNull(spec.versions()));
    } catch (YtException e) {
      if (e.error().contains(ErrorCode.RESOLVE_ERROR)) {
        cache.expire();
      }
      throw e;
    } finally {
      openingTombstones.unlock();
    }
  }

  /**
   * Makes the next commit look for the table and its tombstones again, since one of them is gone.
   */
  public void suspectRemoval() {
    tombstones = null;
    if (spec.options().rejectsMissingTables()) {
      isKnown = false;
    }
  }

  /** Returns a row's shard among all those of the write. */
  public int shardOf(EncodedRow row, Layout current) {
    Optional<String> unaligned = current.router().unalignedReason();
    if (unaligned.isPresent() && !warnedOfUnalignedBatches.getAndSet(true)) {
      LOG.warn(
          "Batches for {} will span tablets, which is slower but as safe: {}",
          spec.target().nameOf(table),
          unaligned.get());
    }
    int shard = current.router().shardOf(row.routingValues());
    return table.isOnly() ? shard : spec.sharedShards().shardOf(table.stored(), shard);
  }

  public int shardCount(Layout current) {
    return table.isOnly() ? current.router().shardCount() : spec.sharedShards().count();
  }

  /** Returns the limit on this worker's concurrent commits to a change's tablet. */
  public AdaptiveLimit limitFor(Change change, Layout current) {
    // If rows cannot be routed to tablets, all shards share one limit, so it is raised.
    int most =
        Math.max(
            MOST_COMMITS_PER_TABLET,
            current.router().unalignedReason().isEmpty() ? 0 : current.router().shardCount());
    return tablets.computeIfAbsent(
        current.router().tabletOf(change), tablet -> new AdaptiveLimit(most));
  }

  /**
   * An element's definition serves only the first look, since a table that is removed later has
   * lost rows.
   */
  private @Nullable String definition() {
    String ofElement = firstDefinition;
    return ofElement == null ? spec.target().definition() : ofElement;
  }

  private synchronized Layout newLayout(DynamicTable described) {
    String name = spec.target().nameOf(table);
    Router router =
        table.isOnly()
            ? spec.target().kind().router(described)
            : new ShardRouter(
                described.schema(), described.pivots(), spec.sharedShards().perTable());
    // The launch checks a write's only table. With a table per element, this is the first check.
    List<String> problems = TableCheck.obstacles(spec, described);
    checkArgument(
        problems.isEmpty() || layout != null,
        "Cannot write to %s: %s",
        name,
        String.join(". ", problems));
    TableKey originalKey = spec.launch().originalKeyOf(table, TableKey.of(described.schema()));
    Layout fresh =
        new Layout(
            described,
            new RowEncoder(name, described.schema(), spec.columns(), spec.runnerLimits()),
            router,
            originalKey.conflictWith(described.schema()));
    layout = fresh;
    return fresh;
  }
}

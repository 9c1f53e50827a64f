package io.github.ytbeam.dynamic.write.encode;

import static java.util.Objects.requireNonNull;

import io.github.ytbeam.batch.BadRowException;
import io.github.ytbeam.batch.Block;
import io.github.ytbeam.batch.BlockPacker;
import io.github.ytbeam.batch.EncodedRow;
import io.github.ytbeam.batch.TableRef;
import io.github.ytbeam.dynamic.table.DynamicTable;
import io.github.ytbeam.dynamic.table.TableCache;
import io.github.ytbeam.dynamic.write.OpenTable;
import io.github.ytbeam.dynamic.write.WriteSpec;
import io.github.ytbeam.dynamic.write.WriteWorker;
import io.github.ytbeam.rate.MemoryBudget;
import io.github.ytbeam.retry.RetryListener;
import io.github.ytbeam.retry.RetryLoop;
import io.github.ytbeam.sorted.model.YtMutation;
import java.io.IOException;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.joda.time.Duration;
import org.jspecify.annotations.Nullable;

/** Packs mutations into blocks by table and shard. */
final class ShardPacker implements AutoCloseable {
  // Bad rows cause a reread of the schema at most this often, which bounds the master's load. No
  // schema change completes faster.
  private static final long RECHECK_NANOS = Duration.standardSeconds(1).getMillis() * 1_000_000;

  private final WriteSpec spec;
  private final WriteWorker worker;
  private final RetryLoop retries;
  private final BlockPacker blocks;
  private final Outlet outlet;
  private @Nullable Parcels parcels;
  private long bundleStart;
  private @Nullable OpenTable latest;

  ShardPacker(WriteSpec spec, WriteWorker worker, RetryListener listener, Outlet outlet) {
    this.spec = spec;
    this.worker = worker;
    this.retries = worker.retries(listener);
    this.blocks = new BlockPacker(spec.limits(), MemoryBudget.PACKING);
    this.outlet = outlet;
  }

  void startBundle() {
    bundleStart = System.nanoTime();
    latest = null;
  }

  /** Adds a mutation to its shard's block, or returns false if it would change nothing. */
  boolean add(TableRef table, YtMutation mutation, String window, BiConsumer<Integer, Block> out)
      throws IOException, InterruptedException, BadRowException {
    OpenTable open = tableOf(table);
    TableCache cache = open.cache();
    if (!open.isKnown()) {
      Optional<String> unfit = retries.run(reading(table), () -> open.open(recently(cache)));
      if (unfit.isPresent()) {
        throw new BadRowException(
            spec.target().nameOf(table), "the element names no valid table: " + unfit.get(), null);
      }
    }
    try {
      return add(table, open, cache.get(), mutation, window, out);
    } catch (BadRowException e) {
      // The row may fit a newer schema, so reread it. If the master is down, wait for it.
      long since = recently(cache);
      return add(
          table,
          open,
          retries.run(reading(table), () -> cache.fetchedSince(since)),
          mutation,
          window,
          out);
    }
  }

  void flush(BiConsumer<Integer, Block> out) {
    blocks.flush(labelling(out));
  }

  @Override
  public void close() {
    blocks.close();
  }

  private BiConsumer<Integer, Block> labelling(BiConsumer<Integer, Block> out) {
    return (key, block) ->
        out.accept(key, key == Parcels.KEY ? requireNonNull(parcels).label(block) : block);
  }

  private boolean add(
      TableRef table,
      OpenTable open,
      DynamicTable described,
      YtMutation mutation,
      String window,
      BiConsumer<Integer, Block> out)
      throws BadRowException {
    OpenTable.Layout layout = open.layoutOf(described);
    if (layout.keyConflict().isPresent()) {
      throw new BadRowException(spec.target().nameOf(table), layout.keyConflict().get(), null);
    }
    if (layout.encoder().changesNothing(mutation)) {
      return false;
    }
    EncodedRow row = layout.encoder().encode(mutation);
    int shard;
    try {
      shard = open.shardOf(row, layout);
    } catch (ArithmeticException e) {
      throw new BadRowException(
          spec.target().nameOf(table), "its computed key has no value: " + e.getMessage(), null);
    }
    // A block would overtake the rows of an earlier parcel, so there is no way back from parcels.
    if (parcels == null
        && outlet == Outlet.PARCELS
        && layout.router().shardCount() > Parcels.MAX_SHARDS_WITHOUT) {
      blocks.flush(out);
      parcels = new Parcels();
    }
    if (parcels != null) {
      parcels.expect(table, shard);
      shard = Parcels.KEY;
    }
    blocks.add(table, shard, row, window, labelling(out));
    return true;
  }

  /** Remembers the latest table, since the worker's cache is too slow to ask for every row. */
  private OpenTable tableOf(TableRef table) {
    if (latest == null || !latest.table().equals(table)) {
      latest = worker.table(table);
    }
    return latest;
  }

  private long recently(TableCache cache) {
    return Math.max(bundleStart, cache.now() - RECHECK_NANOS);
  }

  private String reading(TableRef table) {
    return "read the schema of " + spec.target().nameOf(table);
  }
}

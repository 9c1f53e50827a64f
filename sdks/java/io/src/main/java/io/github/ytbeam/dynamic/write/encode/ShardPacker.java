package io.github.ytbeam.dynamic.write.encode;

import static java.util.Objects.requireNonNull;

import io.github.ytbeam.batch.BadRowException;
import io.github.ytbeam.batch.Block;
import io.github.ytbeam.batch.BlockPacker;
import io.github.ytbeam.batch.EncodedRow;
import io.github.ytbeam.batch.TableRef;
import io.github.ytbeam.dynamic.table.DynamicTable;
import io.github.ytbeam.dynamic.table.TableCache;
import io.github.ytbeam.dynamic.table.TableDefinition;
import io.github.ytbeam.dynamic.write.OpenTable;
import io.github.ytbeam.dynamic.write.TableSetUp;
import io.github.ytbeam.dynamic.write.WriteSpec;
import io.github.ytbeam.dynamic.write.WriteWorker;
import io.github.ytbeam.rate.MemoryBudget;
import io.github.ytbeam.retry.RetryListener;
import io.github.ytbeam.retry.RetryLoop;
import io.github.ytbeam.sorted.model.YtMutation;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Packs mutations into blocks by table and shard. */
final class ShardPacker implements AutoCloseable {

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
  boolean add(
      TableRef table,
      @Nullable TableDefinition definition,
      YtMutation mutation,
      String window,
      BiConsumer<Integer, Block> out)
      throws IOException, InterruptedException, BadRowException {
    OpenTable open = tableOf(table);
    Map<String, String> advice = prepare(open, definition);
    TableCache cache = open.cache();
    try {
      return add(table, open, cache.get(), mutation, window, out);
    } catch (BadRowException e) {
      // The row may fit a newer schema, so reread it. If the master is down, wait for it.
      DynamicTable present = reread(open, recently(open));
      try {
        return add(table, open, present, mutation, window, out);
      } catch (BadRowException again) {
        throw again.advised(advice);
      }
    }
  }

  /** Applies a truncation here and now. It belongs to no shard, and its order does not matter. */
  void truncate(TableRef table, @Nullable TableDefinition definition, YtMutation truncation)
      throws IOException, InterruptedException, BadRowException {
    OpenTable open = tableOf(table);
    if (definition != null && open.setUp().postpones(truncation, definition, retries)) {
      return;
    }
    prepare(open, definition);
    // A truncation is recorded by the table's id, so it would be lost on a table that is gone.
    DynamicTable present = reread(open, open.cache().now());
    open.setUp().truncate(open.layoutOf(present).encoder().versionOf(truncation), retries);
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

  /** Makes a table ready for an element, and returns the advice for columns that do not fit it. */
  private Map<String, String> prepare(OpenTable open, @Nullable TableDefinition definition)
      throws IOException, InterruptedException, BadRowException {
    if (!open.isKnown()) {
      refuseIfAny(
          open, retries.run(reading(open.table()), () -> open.open(definition, recently(open))));
    }
    if (definition == null) {
      return Map.of();
    }
    TableSetUp.Fit fit = open.setUp().fit(definition, retries);
    refuseIfAny(open, fit.obstacle());
    return fit.advice();
  }

  /**
   * Describes a table anew, or makes a bad row if it has gone and the write does not wait for it.
   */
  private DynamicTable reread(OpenTable open, long since)
      throws IOException, InterruptedException, BadRowException {
    refuseIfAny(
        open, retries.run(reading(open.table()), () -> open.open(/* definition= */ null, since)));
    return open.cache().get();
  }

  private void refuseIfAny(OpenTable open, Optional<String> reason) throws BadRowException {
    if (reason.isPresent()) {
      throw new BadRowException(spec.target().nameOf(open.table()), reason.get(), null);
    }
  }

  /** Remembers the latest table, since the worker's cache is too slow to ask for every row. */
  private OpenTable tableOf(TableRef table) {
    if (latest == null || !latest.table().equals(table)) {
      latest = worker.table(table);
    }
    return latest;
  }

  private long recently(OpenTable open) {
    return Math.max(bundleStart, open.recently());
  }

  private String reading(TableRef table) {
    return "read the schema of " + spec.target().nameOf(table);
  }
}

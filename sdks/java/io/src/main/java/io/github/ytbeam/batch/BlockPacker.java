package io.github.ytbeam.batch;

import io.github.ytbeam.rate.MemoryBudget;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import org.apache.beam.sdk.annotations.Internal;

/** Keeps an open block per table and shard. Emits one when it is full, and all when memory is. */
@Internal
public final class BlockPacker implements AutoCloseable {
  // In a small heap, the collector handles an array of twice this size slowly, as humongous.
  private static final int MAX_BLOCK_BYTES = 200 << 10;
  private static final int MAX_EXPECTED_BYTES = 16 << 10;
  private static final long MAX_HELD_BYTES = 16 << 20;
  private static final int BUILDER_OVERHEAD_BYTES = 512;
  private static final int BUDGET_STEP_BYTES = 64 << 10;

  private final BatchLimits limits;
  private final MemoryBudget budget;
  private final Map<TableRef, Map<Integer, BlockBuilder>> tables = new HashMap<>();
  private int expectedBytes;
  private long heldBytes;
  private long takenBytes;

  public BlockPacker(BatchLimits limits, MemoryBudget budget) {
    this.limits = limits;
    this.budget = budget;
  }

  public void add(
      TableRef table, int shard, BlockRow row, String window, BiConsumer<Integer, Block> out) {
    Map<Integer, BlockBuilder> shards = tables.computeIfAbsent(table, any -> new HashMap<>());
    BlockBuilder block = shards.get(shard);
    if (block == null) {
      block = new BlockBuilder(table, expectedBytes);
      shards.put(shard, block);
      heldBytes += BUILDER_OVERHEAD_BYTES + block.heapBytes();
    } else if (isFull(block, row) || !block.accepts(row)) {
      out.accept(shard, block.build());
    }
    heldBytes -= block.heapBytes();
    block.add(row, window);
    heldBytes += block.heapBytes();
    if (!fitsBudget()) {
      flush(out);
    }
  }

  public void flush(BiConsumer<Integer, Block> out) {
    for (Map<Integer, BlockBuilder> shards : tables.values()) {
      shards.forEach(
          (shard, block) -> {
            // The next bundle's blocks tend to be like this one's, and growing them step by step is
            // slow.
            expectedBytes = Math.min(MAX_EXPECTED_BYTES, block.packedBytes() * 5 / 4);
            out.accept(shard, block.build());
          });
    }
    close();
  }

  /** Drops the open blocks, and returns their memory to the budget. */
  @Override
  public void close() {
    tables.clear();
    budget.release(takenBytes);
    takenBytes = 0;
    heldBytes = 0;
  }

  private boolean isFull(BlockBuilder block, BlockRow row) {
    return limits.overflows(block.rows(), block.bytes(), row.bytes())
        || block.packedBytes() + row.bytes() > MAX_BLOCK_BYTES;
  }

  // The first step is free, so that a packer still fills small blocks when others hold the budget.
  private boolean fitsBudget() {
    if (heldBytes <= takenBytes + BUDGET_STEP_BYTES) {
      return true;
    }
    boolean fits = heldBytes <= MAX_HELD_BYTES && budget.tryTake(heldBytes - takenBytes);
    takenBytes = fits ? heldBytes : takenBytes;
    return fits;
  }
}

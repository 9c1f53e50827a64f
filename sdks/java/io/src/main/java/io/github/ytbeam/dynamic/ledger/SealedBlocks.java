package io.github.ytbeam.dynamic.ledger;

import static java.util.Objects.requireNonNull;

import io.github.ytbeam.batch.Block;
import io.github.ytbeam.batch.BlockCoder;
import io.github.ytbeam.rate.MemoryBudget;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.lang.ref.Cleaner;
import java.util.List;
import org.apache.beam.sdk.coders.ListCoder;
import org.apache.beam.sdk.util.CoderUtils;
import org.jspecify.annotations.Nullable;

/**
 * A sealed batch's blocks: on the heap while the JVM's budget lasts, and on disk beyond it.
 *
 * <p>A stream cannot hold its input back while batches await a checkpoint, since that would block
 * the checkpoint. Flink's default state backend keeps them as objects, so those must be small.
 */
final class SealedBlocks {
  private static final ListCoder<Block> CODER = ListCoder.of(new BlockCoder());
  private static final Cleaner CLEANER = Cleaner.create();
  private static final SpillFiles DISK = new SpillFiles();

  private final @Nullable List<Block> onHeap;
  private final SpillFiles.@Nullable Part onDisk;
  private final Cleaner.@Nullable Cleanable charge;

  SealedBlocks(List<Block> blocks, long storedBytes, MemoryBudget budget) {
    boolean fits = budget.tryTake(storedBytes);
    this.onHeap = fits ? blocks : null;
    this.onDisk = fits ? null : spill(blocks);
    this.charge = fits ? CLEANER.register(this, () -> budget.release(storedBytes)) : null;
  }

  static List<Block> decode(InputStream in) throws IOException {
    return CODER.decode(in);
  }

  void encode(OutputStream out) throws IOException {
    if (onDisk == null) {
      CODER.encode(onHeap, out);
    } else {
      out.write(onDisk.read());
    }
  }

  List<Block> read() {
    try {
      return onDisk == null
          ? requireNonNull(onHeap)
          : CODER.decode(new ByteArrayInputStream(onDisk.read()));
    } catch (IOException e) {
      throw diskFailure(e);
    }
  }

  void retire() {
    if (charge != null) {
      charge.clean();
    }
  }

  private static SpillFiles.Part spill(List<Block> blocks) {
    try {
      return DISK.keep(CoderUtils.encodeToByteArray(CODER, blocks));
    } catch (IOException e) {
      throw diskFailure(e);
    }
  }

  private static UncheckedIOException diskFailure(IOException cause) {
    return new UncheckedIOException(
        "Cannot keep the rows that await a checkpoint in "
            + System.getProperty("java.io.tmpdir")
            + "; give that folder room for a checkpoint interval of input, or shorten the interval",
        cause);
  }
}

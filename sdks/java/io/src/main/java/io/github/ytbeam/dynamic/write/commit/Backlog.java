package io.github.ytbeam.dynamic.write.commit;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import io.github.ytbeam.batch.Block;
import io.github.ytbeam.batch.BlockCoder;
import io.github.ytbeam.rate.MemoryBudget;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.util.List;
import java.util.Optional;
import org.apache.beam.sdk.coders.ListCoder;
import org.apache.beam.sdk.util.CoderUtils;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the batches that wait for their shard's turn: on the heap, or in a temporary file. A batch
 * runner hands over all of one shard before the next, so with the heap alone, one slow shard would
 * fill it and hold up all the others.
 */
final class Backlog implements Closeable {
  /** What the backlogs of all the JVM's sinks may keep on disk. */
  static final MemoryBudget DISK = new MemoryBudget(1 << 30);

  // A batch on disk still has an entry on the heap, so it counts as at least this large.
  private static final int LEAST_BYTES_ON_DISK = 8 << 10;
  private static final ListCoder<Block> CODER = ListCoder.of(new BlockCoder());

  /** A waiting batch. Taking it frees its space, so it can be taken only once. */
  interface Entry {
    List<Block> take() throws IOException;
  }

  private final MemoryBudget heap;
  private final MemoryBudget disk;
  private long onHeap;
  private long onDisk;
  private int batchesOnDisk;
  private @Nullable SeekableByteChannel file;

  Backlog(MemoryBudget heap, MemoryBudget disk) {
    this.heap = heap;
    this.disk = disk;
  }

  /**
   * Keeps a batch on the heap if it fits, or if no other waits there: the caller holds it anyway,
   * and must be able to go on while other steps have spent the budget.
   */
  synchronized Optional<Entry> addToHeap(List<Block> batch) {
    long bytes = Block.heapBytes(batch);
    if (onHeap == 0) {
      heap.take(bytes);
    } else if (!heap.tryTake(bytes)) {
      return Optional.empty();
    }
    onHeap += bytes;
    return Optional.of(() -> takeFromHeap(batch, bytes));
  }

  /** Keeps a batch on disk if there is room. The file's space is freed when its last batch goes. */
  synchronized Optional<Entry> addToDisk(List<Block> batch) throws IOException {
    if (disk.isSpent()) {
      return Optional.empty();
    }
    if (file == null) {
      file =
          Files.newByteChannel(
              Files.createTempFile("ytbeam-backlog-", ".tmp"), READ, WRITE, DELETE_ON_CLOSE);
    }
    byte[] encoded = CoderUtils.encodeToByteArray(CODER, batch);
    long offset = file.size();
    int length = encoded.length;
    Channels.newOutputStream(file.position(offset)).write(encoded);
    disk.take(Math.max(length, LEAST_BYTES_ON_DISK));
    onDisk += Math.max(length, LEAST_BYTES_ON_DISK);
    batchesOnDisk++;
    return Optional.of(() -> CoderUtils.decodeFromByteArray(CODER, takeFromDisk(offset, length)));
  }

  /** Returns the space of the batches that still wait. */
  @Override
  public synchronized void close() throws IOException {
    heap.release(onHeap);
    onHeap = 0;
    releaseDisk();
    if (file != null) {
      file.close();
    }
  }

  private synchronized List<Block> takeFromHeap(List<Block> batch, long bytes) {
    long held = Math.min(bytes, onHeap); // Nothing is held once the backlog is closed.
    heap.release(held);
    onHeap -= held;
    return batch;
  }

  private synchronized byte[] takeFromDisk(long offset, int length) throws IOException {
    SeekableByteChannel channel = requireNonNull(file);
    byte[] encoded = Channels.newInputStream(channel.position(offset)).readNBytes(length);
    if (--batchesOnDisk == 0) {
      channel.truncate(0);
      releaseDisk();
    }
    return encoded;
  }

  private void releaseDisk() {
    disk.release(onDisk);
    onDisk = 0;
  }
}

package io.github.ytbeam.dynamic.ledger;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import io.github.ytbeam.batch.Block;
import io.github.ytbeam.batch.Change;
import io.github.ytbeam.batch.TableRef;
import io.github.ytbeam.protocol.yson.YsonBinary;
import io.github.ytbeam.protocol.yson.YsonParser;
import io.github.ytbeam.rate.MemoryBudget;
import io.github.ytbeam.stored.VersionedCoder;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Set;
import org.apache.beam.sdk.annotations.Internal;
import org.apache.beam.sdk.coders.ByteArrayCoder;
import org.apache.beam.sdk.coders.InstantCoder;
import org.joda.time.Instant;

/** A batch of unbounded input whose number and content are fixed. Its rows may be on disk. */
@Internal
public final class SealedBatch {
  private final BatchIdentity identity;
  private final Instant timestamp;
  private final Set<TableRef> tables;
  private final long bytes;
  private final long storedBytes;
  private final long unpackedBytes;
  private final SealedBlocks blocks;

  public SealedBatch(BatchIdentity identity, Instant timestamp, List<Block> blocks) {
    this.identity = identity;
    this.timestamp = timestamp;
    this.tables = blocks.stream().map(Block::table).collect(toImmutableSet());
    this.bytes = Block.bytes(blocks);
    this.storedBytes = blocks.stream().mapToLong(Block::storedBytes).sum();
    this.unpackedBytes = Block.unpackedBytes(blocks);
    this.blocks = new SealedBlocks(blocks, Block.heapBytes(blocks), MemoryBudget.SEALED);
  }

  public BatchIdentity identity() {
    return identity;
  }

  public long sequence() {
    return identity.sequence();
  }

  /** Returns the event time of the batch's earliest row. */
  public Instant timestamp() {
    return timestamp;
  }

  public Set<TableRef> tables() {
    return tables;
  }

  /** Returns the rows' size in a request. */
  public long bytes() {
    return bytes;
  }

  /** Returns about how much the batch takes in state or in a shuffle, with its blocks' headers. */
  public long storedBytes() {
    return storedBytes;
  }

  /** Returns about how much heap the batch takes while it is being committed. */
  public long unpackedBytes() {
    return unpackedBytes;
  }

  public List<Block> blocks() {
    return blocks.read();
  }

  public List<Change> changes() {
    return Block.unpack(blocks());
  }

  /**
   * Says that this copy is about to be garbage, so that others get its memory now. It stays
   * readable.
   */
  public void retire() {
    blocks.retire();
  }

  /** Encodes a batch, both for the runner's state and for staging in the ledger. */
  public static final class Coder extends VersionedCoder<SealedBatch> {
    private static final long serialVersionUID = 1L;

    @Override
    protected void write(SealedBatch batch, OutputStream out) throws IOException {
      ByteArrayCoder.of().encode(YsonBinary.write(batch.identity().toYson()), out);
      InstantCoder.of().encode(batch.timestamp(), out);
      batch.blocks.encode(out);
    }

    @Override
    protected SealedBatch read(int version, InputStream in) throws IOException {
      return new SealedBatch(
          BatchIdentity.parse(YsonParser.parse(ByteArrayCoder.of().decode(in))),
          InstantCoder.of().decode(in),
          SealedBlocks.decode(in));
    }
  }
}

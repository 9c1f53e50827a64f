package io.github.ytbeam.dynamic.ledger;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNotSame;
import static org.junit.Assert.assertSame;
import static org.junit.Assert.assertTrue;

import io.github.ytbeam.batch.Block;
import io.github.ytbeam.rate.MemoryBudget;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import org.junit.Test;

public class SealedBlocksTest {
  private final List<Block> blocks =
      List.of(Counters.block(List.of(1L, 2L), "a"), Counters.block(List.of(3L)));
  private final MemoryBudget budget = new MemoryBudget(100);

  @Test
  public void blocksBeyondTheBudgetComeBackFromDiskAndEncodeAlike() throws IOException {
    SealedBlocks onHeap = new SealedBlocks(blocks, 100, budget);
    SealedBlocks onDisk = new SealedBlocks(blocks, 100, budget);
    SealedBlocks other = new SealedBlocks(blocks.subList(1, 2), 100, budget);

    assertSame(blocks, onHeap.read());
    assertNotSame(blocks, onDisk.read());
    assertEquals(Block.unpack(blocks), Block.unpack(onDisk.read()));
    assertEquals(blocks.get(1).unpack(), Block.unpack(other.read()));
    assertArrayEquals(encode(onHeap), encode(onDisk));
  }

  @Test
  public void retiredBlocksReturnTheirMemoryOnceAndStayReadable() {
    SealedBlocks sealed = new SealedBlocks(blocks, 100, budget);
    sealed.retire();
    sealed.retire();

    assertFalse(budget.tryTake(101));
    assertTrue(budget.tryTake(100));
    assertSame(blocks, sealed.read());
  }

  @Test
  public void copiesShareTheirSpaceAndAnInterruptClosesNoFile() throws IOException {
    SpillFiles files = new SpillFiles();
    SpillFiles.Part part = files.keep(new byte[] {1, 2});

    Thread.currentThread().interrupt();
    byte[] read = part.read();

    assertTrue(Thread.interrupted());
    assertArrayEquals(new byte[] {1, 2}, read);
    assertSame(part, files.keep(new byte[] {1, 2}));
  }

  private static byte[] encode(SealedBlocks sealed) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    sealed.encode(out);
    return out.toByteArray();
  }
}

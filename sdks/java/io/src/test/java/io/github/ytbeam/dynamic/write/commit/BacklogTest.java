package io.github.ytbeam.dynamic.write.commit;

import static org.junit.Assert.assertEquals;

import io.github.ytbeam.batch.Block;
import io.github.ytbeam.dynamic.ledger.Counters;
import io.github.ytbeam.rate.MemoryBudget;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.Test;

public class BacklogTest {
  private final MemoryBudget heap = new MemoryBudget(30_000);
  private final MemoryBudget disk = new MemoryBudget(100_000);

  @Test
  public void batchesComeBackFromHeapAndDiskAndThenThereIsRoomAgain() throws IOException {
    try (Backlog backlog = new Backlog(heap, disk)) {
      for (int round = 0; round < 2; round++) {
        List<Backlog.Entry> entries = fill(backlog);

        assertEquals("2 on the heap and 10 on disk", 12, entries.size());
        for (int id = entries.size() - 1; id >= 0; id--) {
          assertEquals(Block.unpack(batch(id)), Block.unpack(entries.get(id).take()));
        }
      }
    }
  }

  @Test
  public void backlogsShareTheBudgetsButEachCanHoldOneBatch() throws IOException {
    try (Backlog second = new Backlog(heap, disk)) {
      Backlog.Entry takenLate;
      try (Backlog first = new Backlog(heap, disk)) {
        takenLate = fill(first).get(0);
        List<Backlog.Entry> squeezed = fill(second);
        assertEquals(1, squeezed.size());
        squeezed.get(0).take();
      }
      takenLate.take();

      assertEquals(12, fill(second).size());
    }
  }

  private static List<Backlog.Entry> fill(Backlog backlog) throws IOException {
    List<Backlog.Entry> entries = new ArrayList<>();
    while (true) {
      Optional<Backlog.Entry> entry = backlog.addToHeap(batch(entries.size()));
      entry = entry.isPresent() ? entry : backlog.addToDisk(batch(entries.size()));
      if (entry.isEmpty()) {
        return entries;
      }
      entries.add(entry.get());
    }
  }

  private static List<Block> batch(long id) {
    return List.of(Counters.block(List.of(id), "x".repeat(10_000)));
  }
}

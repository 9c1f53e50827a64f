package io.github.ytbeam.sorted.write;

import static org.junit.Assert.assertEquals;

import io.github.ytbeam.sorted.batch.Block;
import java.io.IOException;
import java.util.List;
import org.junit.Test;

public class ShardQueuesTest {
  private final ShardQueues queues = new ShardQueues();

  @Test
  public void joinsAShardsOwnBatchesInOrderUpToTheirNumber() throws IOException {
    add(0, "a", 1);
    add(1, "other", 1);
    add(0, "b", 1);
    add(0, "c", 1);

    assertEquals(List.of("a", "b"), take(0, 2, 100));
    assertEquals(List.of("c"), take(0, 2, 100));
    assertEquals(List.of(), take(0, 2, 100));
    assertEquals(List.of("other"), take(1, 2, 100));
  }

  @Test
  public void aBatchThatDoesNotFitIsNotOvertakenAndThenTravelsAlone() throws IOException {
    add(0, "a", 4);
    add(0, "b", 6);
    add(0, "large", 50);
    add(0, "c", 1);

    assertEquals(List.of("a", "b"), take(0, 9, 10));
    assertEquals(List.of("large"), take(0, 9, 10));
    assertEquals(List.of("c"), take(0, 9, 10));
  }

  private void add(int shard, String name, long bytes) {
    queues.add(shard, () -> List.of(new Block.Builder(name, List.of()).build()), bytes);
  }

  private List<String> take(int shard, int batches, long bytes) throws IOException {
    return queues.take(shard, batches, bytes).stream().map(Block::table).toList();
  }
}

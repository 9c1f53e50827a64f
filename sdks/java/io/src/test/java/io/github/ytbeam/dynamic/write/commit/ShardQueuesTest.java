package io.github.ytbeam.dynamic.write.commit;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsInAnyOrder;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.greaterThanOrEqualTo;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import com.google.common.primitives.Longs;
import io.github.ytbeam.batch.Block;
import io.github.ytbeam.batch.Change;
import io.github.ytbeam.batch.JoinLimits;
import io.github.ytbeam.batch.KeySet;
import io.github.ytbeam.dynamic.ledger.Counters;
import io.github.ytbeam.dynamic.write.ShardOrder;
import io.github.ytbeam.rate.CommitScheduler;
import io.github.ytbeam.rate.MemoryBudget;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.After;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.Timeout;

/** Each batch has one row, so a transaction shows as the keys of its rows. */
public class ShardQueuesTest {
  /** A transaction that has reached the cluster, and lasts until the test ends it. */
  private record Transaction(List<Long> keys, CompletableFuture<Void> outcome) {
    void end() {
      outcome.complete(null);
    }
  }

  @Rule public final Timeout timeout = Timeout.seconds(60);

  private final CommitScheduler scheduler = new CommitScheduler(128, 1 << 20);
  private final BackgroundCommits<Integer> commits =
      new BackgroundCommits<>(scheduler, "write", /* weight= */ 1, () -> {});
  private final BlockingQueue<Transaction> begun = new LinkedBlockingQueue<>();
  private final Map<Integer, ShardOrder> orders = new ConcurrentHashMap<>();
  private Backlog backlog = new Backlog(new MemoryBudget(1 << 20), new MemoryBudget(1 << 20));
  private boolean mayOvertake = true;
  private ShardQueues<Integer> queues;

  @After
  public void stop() throws IOException {
    scheduler.close();
    backlog.close();
  }

  @Test
  public void anIdleShardCommitsAtOnceAndWhatComesMeanwhileJoinsInOrder() throws Exception {
    use(new JoinPolicy(new JoinLimits(3, 1000), 1, /* bounded= */ false));
    offer(0, 1);
    Transaction first = expect(1);
    offer(0, 2, 3, 4, 5);
    offer(1, 6);
    expect(6).end();

    first.end();
    expect(2, 3, 4).end();
    expect(5).end();
    assertEquals(6, drain());
  }

  @Test
  public void aBatchThatDoesNotFitIsNotOvertakenAndThenTravelsAlone() throws Exception {
    use(new JoinPolicy(new JoinLimits(9, 100), 1, /* bounded= */ false));
    offer(0, 1);
    Transaction first = expect(1);
    offer(0, 2, 3);
    queues.offer(0, List.of(Counters.block(List.of(4L), "x".repeat(200))));
    offer(0, 5);

    first.end();
    expect(2, 3).end();
    expect(4).end();
    expect(5).end();
  }

  @Test
  public void enoughBatchesStartBesideEarlierOnesUpToTheLimit() throws Exception {
    use(new JoinPolicy(new JoinLimits(2, 1000), 2, /* bounded= */ false));
    offer(0, 1);
    Transaction first = expect(1);
    offer(0, 2, 3);
    expect(2, 3);
    offer(0, 4, 5);
    assertNoneBegins();

    first.end();
    expect(4, 5);
  }

  @Test
  public void aTransactionWaitsForAnEarlierOneOfItsKeyAndSoDoesAllBehindIt() throws Exception {
    use(new JoinPolicy(new JoinLimits(1, 1000), 4, /* bounded= */ false));
    offer(0, 1);
    Transaction first = expect(1);
    offer(0, 1, 2);
    assertNoneBegins();

    first.end();
    List<List<Long>> next = List.of(begun.take().keys(), begun.take().keys());
    assertThat(next, containsInAnyOrder(List.of(1L), List.of(2L)));
  }

  @Test
  public void rowsThatMayNotOvertakeWaitWhateverTheirKeys() throws Exception {
    mayOvertake = false;
    use(new JoinPolicy(new JoinLimits(1, 1000), 4, /* bounded= */ false));
    offer(0, 1);
    Transaction first = expect(1);
    offer(0, 2);
    assertNoneBegins();

    first.end();
    expect(2);
  }

  @Test
  public void boundedInputWaitsForMoreUntilAnotherShardOrTheBundlesEndComes() throws Exception {
    use(new JoinPolicy(new JoinLimits(9, 1000), 4, /* bounded= */ true));
    offer(0, 1, 2);
    offer(1, 3);
    expect(1, 2);
    offer(1, 4);

    queues.drain();
    expect(3, 4);
  }

  @Test
  public void nothingOvertakesABatchThatFailed() throws Exception {
    use(new JoinPolicy(new JoinLimits(1, 1000), 4, /* bounded= */ false));
    offer(0, 1);
    Transaction first = expect(1);
    offer(0, 1, 1);

    first.outcome().completeExceptionally(new IOException("Refused"));

    assertThrows(ExecutionException.class, this::drain);
    assertThat(begun, empty());
  }

  @Test
  public void aFullHeapHoldsTheInputBackUntilACommitProvesSlow() throws Exception {
    backlog = new Backlog(new MemoryBudget(1), new MemoryBudget(1 << 20));
    use(new JoinPolicy(new JoinLimits(9, 1000), 1, /* bounded= */ false));
    offer(0, 1);
    Transaction slow = expect(1);
    offer(0, 2);

    commits.awaitUntil(() -> queues.offer(0, batch(3)), rows -> {});

    assertThat(commits.longestWait().toMillis(), greaterThanOrEqualTo(1000L));
    slow.end();
    expect(2, 3);
  }

  private void use(JoinPolicy policy) {
    queues =
        new ShardQueues<>(
            policy,
            backlog,
            commits,
            shard -> orders.computeIfAbsent(shard, any -> new ShardOrder(KeySet::intersects)),
            new ShardQueues.Committer<>() {
              @Override
              public boolean mayOvertake(List<Change> changes) {
                return mayOvertake;
              }

              @Override
              public Integer commit(int shard, List<Change> changes) throws Exception {
                if (!changes.isEmpty()) {
                  Transaction transaction =
                      new Transaction(
                          changes.stream().map(row -> row.valueOf("id").asLong()).toList(),
                          new CompletableFuture<>());
                  begun.add(transaction);
                  transaction.outcome().get();
                }
                return changes.size();
              }
            });
  }

  private void offer(int shard, long... keys) throws IOException {
    for (long key : keys) {
      assertTrue(queues.offer(shard, batch(key)));
    }
  }

  private Transaction expect(long... keys) throws InterruptedException {
    Transaction next = begun.take();
    assertEquals(Longs.asList(keys), next.keys());
    return next;
  }

  /** Another shard's transaction, offered now, is the next to begin. */
  private void assertNoneBegins() throws Exception {
    offer(99, 99);
    expect(99).end();
    commits.awaitUntil(ShardQueuesTest::allThreadsWait, rows -> {});
    assertThat(begun, empty());
  }

  private static boolean allThreadsWait() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().startsWith("ytbeam-commit"))
        .noneMatch(thread -> thread.getState() == Thread.State.RUNNABLE);
  }

  private int drain() throws Exception {
    AtomicInteger rows = new AtomicInteger();
    queues.drain();
    commits.awaitUntil(commits::isIdle, rows::addAndGet);
    return rows.get();
  }

  private static List<Block> batch(long key) {
    return List.of(Counters.block(List.of(key)));
  }
}

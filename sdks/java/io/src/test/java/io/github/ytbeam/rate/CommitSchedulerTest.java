package io.github.ytbeam.rate;

import static java.util.stream.Collectors.toList;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.After;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.Timeout;

public class CommitSchedulerTest {
  @Rule public final Timeout timeout = Timeout.seconds(60);

  private final CommitScheduler scheduler = new CommitScheduler(4, 100);
  private final CountDownLatch recovery = new CountDownLatch(1);
  private final Set<Thread> threads = ConcurrentHashMap.newKeySet();

  @After
  public void stop() {
    scheduler.close();
  }

  @Test
  public void manyCommitsShareAFewThreads() throws Exception {
    List<Future<?>> commits = stall("a", 500, 1);

    recovery.countDown();
    for (Future<?> commit : commits) {
      commit.get();
    }
    assertEquals(4, threads.size());
  }

  @Test
  public void commitsWaitOnceTheMemoryIsSpent() throws Exception {
    List<Future<?>> commits = stall("a", 4, 60);

    recovery.countDown();
    for (Future<?> commit : commits) {
      commit.get();
    }
    assertEquals(2, threads.size());
  }

  @Test
  public void aStalledWriteLeavesAnotherItsShare() throws Exception {
    stall("a", 9, 25);
    stall("b", 1, 5);

    Future<List<Boolean>> second =
        scheduler.submit("b", 5, turn -> List.of(turn.tryGrow(15), turn.tryGrow(1)));

    assertEquals(List.of(true, false), second.get());
  }

  @Test
  public void aWeightMultipliesWhatACommitHoldsAndWhatJoinsIt() throws Exception {
    assertEquals(
        List.of(true, false),
        scheduler
            .submit("a", 2, /* weight= */ 5, turn -> List.of(turn.tryGrow(8), turn.tryGrow(1)))
            .get());
  }

  @Test
  public void onlyHalfOfTheThreadsAndOfTheMemoryIsSpare() throws Exception {
    stall("a", 1, 10);
    assertTrue(scheduler.hasSpare("a"));
    assertEquals(
        List.of(true, false),
        scheduler.submit("a", 10, turn -> List.of(turn.tryGrow(30), turn.tryGrow(1))).get());

    stall("a", 1, 1);
    assertFalse(scheduler.hasSpare("a"));
  }

  @Test
  public void aCancelledCommitFreesItsMemoryAndItsInterruptHitsNoOther() throws Exception {
    Future<?> first = stall("a", 1, 100).get(0);
    Future<Boolean> next = scheduler.submit("a", 1, turn -> Thread.interrupted());

    first.cancel(true);

    assertFalse(next.get());
  }

  private List<Future<?>> stall(String write, int commits, long bytes) {
    CommitScheduler.Work<Void> waiting =
        turn -> {
          threads.add(Thread.currentThread());
          recovery.await();
          return null;
        };
    return Stream.generate(() -> scheduler.submit(write, bytes, waiting))
        .limit(commits)
        .collect(toList());
  }
}

package io.github.ytbeam.emulator.rpc;

import com.google.common.util.concurrent.Uninterruptibles;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;

/** The threads that run one proxy's calls. There are as many as calls, since a fault holds one. */
final class Workers {
  private final Set<Thread> threads = ConcurrentHashMap.newKeySet();
  private final ExecutorService pool;

  Workers(ThreadFactory factory) {
    pool =
        Executors.newCachedThreadPool(
            work -> {
              Thread thread = factory.newThread(work);
              threads.removeIf(old -> old.getState() == Thread.State.TERMINATED);
              threads.add(thread);
              return thread;
            });
  }

  void run(Runnable call) {
    pool.execute(call);
  }

  /** Interrupts the calls in progress and waits for their threads. No more may be submitted. */
  void stop() {
    pool.shutdownNow();
    threads.forEach(Uninterruptibles::joinUninterruptibly);
  }
}

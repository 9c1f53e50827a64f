package io.github.ytbeam.emulator.fault;

import com.google.common.base.Suppliers;
import io.github.ytbeam.emulator.driver.Command;
import io.github.ytbeam.emulator.driver.Driver;
import io.github.ytbeam.emulator.driver.Reply;
import io.github.ytbeam.emulator.driver.Request;
import io.github.ytbeam.emulator.error.Refusal;
import io.github.ytbeam.emulator.store.TableChanges;
import io.github.ytbeam.protocol.error.ErrorCode;
import io.github.ytbeam.protocol.error.YtError;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/** Runs requests under the faults and the latency that a test has asked for. Thread-safe. */
public final class FaultInjector {
  private interface Wait {
    void run() throws InterruptedException;
  }

  private final List<InjectedFault> faults = new CopyOnWriteArrayList<>();
  private volatile Duration commitLatency = Duration.ZERO;
  private volatile Duration readLatency = Duration.ZERO;

  public InjectedFault inject(Fault fault) {
    InjectedFault injected = new InjectedFault(fault);
    faults.add(injected);
    return injected;
  }

  /** Ends a fault and releases the requests that it holds. */
  public void remove(InjectedFault fault) {
    faults.remove(fault);
    fault.close();
  }

  public void clear() {
    faults.forEach(this::remove);
  }

  public void setCommitLatency(Duration latency) {
    commitLatency = latency;
  }

  public void setReadLatency(Duration latency) {
    readLatency = latency;
  }

  /**
   * Executes a request under the first fault that strikes it.
   *
   * @return the reply, or nothing if the transport is to close the connection
   * @throws Refusal if the request fails
   */
  public Optional<Reply> execute(Driver driver, Request request) {
    Supplier<List<TableChanges>> changes = Suppliers.memoize(() -> driver.preview(request));
    for (InjectedFault fault : faults) {
      if (fault.matches(request, changes) && fault.strikes()) {
        return executeUnder(fault, driver, request);
      }
    }
    return Optional.of(apply(driver, request));
  }

  private Optional<Reply> executeUnder(InjectedFault fault, Driver driver, Request request) {
    Effect effect = fault.effect();
    if (effect instanceof Effect.Hang hang) {
      return Optional.of(hang(driver, request, hang.afterApplying(), fault));
    }
    fault.reportHit();
    if (effect instanceof Effect.Refuse refuse) {
      return Optional.of(refuse(driver, request, refuse.error()));
    }
    if (effect instanceof Effect.FailLate late) {
      return Optional.of(new Reply.Failed((Reply.Tabular) apply(driver, request), late.error()));
    }
    if (effect instanceof Effect.BreakStream) {
      return Optional.of(new Reply.Broken((Reply.Tabular) apply(driver, request)));
    }
    if (((Effect.Disconnect) effect).afterApplying()) {
      try {
        apply(driver, request);
      } catch (Refusal lost) {
        // An error is a reply too, and is lost like any other.
      }
    }
    return Optional.empty();
  }

  private Reply refuse(Driver driver, Request request, YtError error) {
    if (!request.commits()) {
      throw new Refusal(error);
    }
    // Failing from inside the commit ends its transaction, as any failed commit does.
    return driver.execute(
        request,
        () -> {
          throw new Refusal(error).within("Error committing transaction");
        });
  }

  /** Reports the hit only once the request is held, so that a test cannot overtake it. */
  private Reply hang(Driver driver, Request request, boolean afterApplying, InjectedFault fault) {
    AtomicBoolean held = new AtomicBoolean();
    Runnable holdOnce =
        () -> {
          if (!held.getAndSet(true)) {
            fault.reportHit();
            await(fault::awaitClose);
          }
        };
    try {
      if (afterApplying) {
        return apply(driver, request);
      }
      if (request.command() == Command.COMMIT_TRANSACTION) {
        // Held inside the commit, it outlasts the lease and the client's abort, and so lands late.
        return driver.execute(request, holdOnce);
      }
      holdOnce.run();
      return apply(driver, request);
    } finally {
      holdOnce.run();
    }
  }

  private Reply apply(Driver driver, Request request) {
    if (request.command().returnsRows()) {
      await(() -> TimeUnit.NANOSECONDS.sleep(readLatency.toNanos()));
    }
    return driver.execute(
        request, () -> await(() -> TimeUnit.NANOSECONDS.sleep(commitLatency.toNanos())));
  }

  private static void await(Wait wait) {
    try {
      wait.run();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw Refusal.of(ErrorCode.UNAVAILABLE, "The proxy is stopping");
    }
  }
}

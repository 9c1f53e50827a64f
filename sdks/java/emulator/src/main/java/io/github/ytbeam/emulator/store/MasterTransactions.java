package io.github.ytbeam.emulator.store;

import io.github.ytbeam.emulator.error.Refusal;
import io.github.ytbeam.protocol.error.ErrorCode;
import io.github.ytbeam.protocol.yson.Yson;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** The open master transactions of a cluster, which every proxy serves. Thread-safe. */
public final class MasterTransactions {
  private static final Duration MAX_TIMEOUT = Duration.ofHours(1);

  private static final class Lease {
    private final MasterTransaction transaction;
    private final Duration timeout;
    private long renewedAt = System.nanoTime();
    private boolean committing;

    private Lease(MasterTransaction transaction, Duration timeout) {
      this.transaction = transaction;
      this.timeout = timeout;
    }

    private boolean hasRunOut() {
      return System.nanoTime() - renewedAt >= timeout.toNanos();
    }
  }

  private final Map<String, Lease> leases = new LinkedHashMap<>();

  public static boolean isMasterId(String id) {
    return Ids.MASTER_TRANSACTION.isTypeOf(id) || Ids.NESTED_TRANSACTION.isTypeOf(id);
  }

  /** Starts a transaction, and returns its id. A longer timeout than an hour is cut to that. */
  public String start(Optional<String> parent, Duration timeout, Map<String, Yson> attributes) {
    synchronized (SharedClock.LOCK) {
      Duration capped = Collections.min(List.of(timeout, MAX_TIMEOUT));
      MasterTransaction transaction =
          new MasterTransaction(
              parent.map(this::get).orElse(null),
              Yson.of(attributes).with("timeout", Yson.of(capped.toMillis())).asMap());
      leases.put(transaction.id(), new Lease(transaction, capped));
      return transaction.id();
    }
  }

  public void ping(String id, boolean ancestorsToo) {
    synchronized (SharedClock.LOCK) {
      Lease lease = lease(id);
      lease.renewedAt = System.nanoTime();
      MasterTransaction parent = lease.transaction.parent();
      if (ancestorsToo && parent != null) {
        ping(parent.id(), true);
      }
    }
  }

  /**
   * Commits a transaction, and aborts those that are still open inside it.
   *
   * @param beforeCommit runs, with no lock held, once neither an abort nor the timeout can stop the
   *     commit; if it fails, the transaction is aborted
   */
  public void commit(String id, Runnable beforeCommit) {
    synchronized (SharedClock.LOCK) {
      active(id).committing = true;
    }
    try {
      beforeCommit.run();
      synchronized (SharedClock.LOCK) {
        MasterTransaction transaction = get(id);
        transaction.lockedNodes().forEach(Node::touch);
        transaction.merge();
        end(transaction);
      }
    } finally {
      synchronized (SharedClock.LOCK) {
        find(id).ifPresent(this::end);
      }
    }
  }

  /** As on a server, aborting a transaction that has ended, in whatever way, is no error. */
  public void abort(String id) {
    synchronized (SharedClock.LOCK) {
      if (find(id).isPresent()) {
        end(active(id).transaction);
      }
    }
  }

  public int count() {
    synchronized (SharedClock.LOCK) {
      expireOverdue();
      return leases.size();
    }
  }

  /** Aborts the transactions as if every timeout had passed. */
  public void expireAll() {
    synchronized (SharedClock.LOCK) {
      expire(lease -> true);
    }
  }

  /** Aborts the transactions whose timeouts have passed. Doing so on demand needs no thread. */
  void expireOverdue() {
    if (!leases.isEmpty()) {
      expire(Lease::hasRunOut);
    }
  }

  Optional<MasterTransaction> find(String id) {
    expireOverdue();
    return Optional.ofNullable(leases.get(id)).map(lease -> lease.transaction);
  }

  MasterTransaction get(String id) {
    return lease(id).transaction;
  }

  private Lease lease(String id) {
    expireOverdue();
    Lease lease = leases.get(id);
    if (lease == null) {
      throw Refusal.of(ErrorCode.NO_SUCH_TRANSACTION, "No such transaction %s", id);
    }
    return lease;
  }

  private Lease active(String id) {
    Lease lease = lease(id);
    if (lease.committing) {
      throw Refusal.of(
          ErrorCode.INVALID_TRANSACTION_STATE, "Transaction %s is being committed", id);
    }
    return lease;
  }

  private void expire(Predicate<Lease> due) {
    leases.values().stream()
        .filter(lease -> !lease.committing && due.test(lease))
        .toList()
        .forEach(lease -> end(lease.transaction));
  }

  private void end(MasterTransaction outermost) {
    for (Lease lease : List.copyOf(leases.values())) {
      if (lease.transaction.isWithin(outermost)) {
        // A node's expiration timeout starts anew when a lock on it ends.
        lease.transaction.lockedNodes().forEach(Node::touch);
        lease.transaction.release();
        leases.remove(lease.transaction.id());
      }
    }
  }
}

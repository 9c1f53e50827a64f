package io.github.ytbeam.emulator.store;

import static io.github.ytbeam.protocol.error.ErrorCode.NO_SUCH_TRANSACTION;

import com.google.common.base.Ticker;
import io.github.ytbeam.emulator.error.Refusal;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** The open transactions of one proxy. No other proxy knows of them. */
public final class TransactionPool {
  private record Lease(Transaction transaction, Duration timeout, long renewedAt) {
    boolean hasExpired(long now) {
      return transaction.isAborted()
          || (Duration.ofNanos(now - renewedAt).compareTo(timeout) >= 0
              && !transaction.isCommitting());
    }
  }

  private final Ticker ticker;
  private final Map<String, Lease> leases = new HashMap<>();

  public TransactionPool(Ticker ticker) {
    this.ticker = ticker;
  }

  /** Keeps a transaction until it finishes or has been idle for the timeout. */
  public synchronized void register(Transaction transaction, Duration timeout) {
    long now = ticker.read();
    leases.values().removeIf(lease -> lease.hasExpired(now));
    leases.put(transaction.id(), new Lease(transaction, timeout, now));
  }

  /** Returns a transaction and renews its lease. */
  public synchronized Transaction find(String id) {
    long now = ticker.read();
    Lease lease = leases.get(id);
    if (lease == null || lease.hasExpired(now)) {
      throw Refusal.of(
          NO_SUCH_TRANSACTION,
          "Sticky transaction %s is not found, this usually means that you use tablet"
              + " transactions within HTTP API; consider using RPC API instead",
          id);
    }
    leases.put(id, new Lease(lease.transaction(), lease.timeout(), now));
    return lease.transaction();
  }

  public synchronized void forget(Transaction transaction) {
    leases.remove(transaction.id());
  }
}

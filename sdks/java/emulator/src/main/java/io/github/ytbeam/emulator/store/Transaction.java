package io.github.ytbeam.emulator.store;

import static io.github.ytbeam.emulator.error.Refusal.check;
import static io.github.ytbeam.protocol.error.ErrorCode.INVALID_TRANSACTION_STATE;
import static io.github.ytbeam.protocol.error.ErrorCode.PROTOCOL_ERROR;

import io.github.ytbeam.emulator.error.Refusal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/** A tablet transaction: a snapshot to read from, and the rows that wait for its commit. */
public final class Transaction {
  private enum State {
    ACTIVE,
    COMMITTING,
    ABORTED
  }

  /** The numbered requests of one source. */
  private static final class Sequence {
    private final Map<Long, Modification> early = new HashMap<>();
    private long next;
  }

  private final String id;
  private final Atomicity atomicity;
  private final long startTimestamp;
  private final List<Modification> modifications = new ArrayList<>();
  private final Map<Long, Sequence> sequences = new HashMap<>();
  private State state = State.ACTIVE;
  private OptionalLong queueStamp = OptionalLong.empty();

  Transaction(Atomicity atomicity, long startTimestamp) {
    this.id =
        (atomicity == Atomicity.FULL ? Ids.ATOMIC_TRANSACTION : Ids.NON_ATOMIC_TRANSACTION).next();
    this.atomicity = atomicity;
    this.startTimestamp = startTimestamp;
  }

  public String id() {
    return id;
  }

  public Atomicity atomicity() {
    return atomicity;
  }

  public long startTimestamp() {
    return startTimestamp;
  }

  public synchronized void add(Modification modification) {
    checkActive();
    modifications.add(modification);
  }

  /** Buffers a request behind the earlier ones of its source. A bad number aborts everything. */
  public synchronized void add(Modification modification, long source, long number) {
    checkActive();
    Sequence sequence = sequences.computeIfAbsent(source, unused -> new Sequence());
    if (number < sequence.next || sequence.early.putIfAbsent(number, modification) != null) {
      abort();
      throw Refusal.of("Sequence number %d is negative or has been used", number);
    }
    while (sequence.early.containsKey(sequence.next)) {
      modifications.add(sequence.early.remove(sequence.next++));
    }
  }

  public synchronized List<Modification> modifications() {
    for (Sequence sequence : sequences.values()) {
      if (!sequence.early.isEmpty()) {
        throw Refusal.of(
            PROTOCOL_ERROR, "Request with sequence number %d is missing", sequence.next);
      }
    }
    return List.copyOf(modifications);
  }

  /** Gives the rows for queues this second as their {@code $timestamp}, and not the commit's. */
  public synchronized void backdate(Instant committedAt) {
    check(
        committedAt.getEpochSecond() >= 0 && committedAt.getEpochSecond() < 1L << Integer.SIZE,
        "A timestamp cannot hold the time %s",
        committedAt);
    queueStamp = OptionalLong.of(SharedClock.firstOf(committedAt));
  }

  synchronized OptionalLong queueStamp() {
    return queueStamp;
  }

  /** From here on, neither the client nor the lease can stop the commit. */
  public synchronized void beginCommit() {
    checkActive();
    state = State.COMMITTING;
  }

  public synchronized void abort() {
    checkActive();
    state = State.ABORTED;
  }

  synchronized boolean isCommitting() {
    return state == State.COMMITTING;
  }

  synchronized boolean isAborted() {
    return state == State.ABORTED;
  }

  private void checkActive() {
    if (state != State.ACTIVE) {
      throw Refusal.of(INVALID_TRANSACTION_STATE, "Transaction %s is in state %s", id, state);
    }
  }
}

package io.github.ytbeam.emulator;

import io.github.ytbeam.emulator.store.Replica;

/**
 * A replica made by {@link YtEmulator#addReplica}. Nothing is replicated in the background: a
 * replica gets the commits that it took no part in only from {@link #catchUp}. Thread-safe.
 */
public final class YtReplica {
  private final Replica replica;

  YtReplica(Replica replica) {
    this.replica = replica;
  }

  /** Returns the replica's key in {@code @replicas}, which is its table's upstream replica id. */
  public String id() {
    return replica.id();
  }

  /** Changes the mode. While an enabled sync replica lacks commits, writes fail. */
  public void setSync(boolean sync) {
    replica.setSync(sync);
  }

  /**
   * Changes the state. A chaos table is written without its disabled replicas, but a replicated
   * table refuses writes while a sync replica is disabled.
   */
  public void setEnabled(boolean enabled) {
    replica.setEnabled(enabled);
  }

  /**
   * Applies the commits that the replica lacks, in order and each as a transaction of its own.
   *
   * @throws IllegalArgumentException if the replica is disabled, or its table cannot take a commit;
   *     the next call goes on from that commit
   */
  public void catchUp() {
    Fixtures.run(replica::catchUp);
  }
}

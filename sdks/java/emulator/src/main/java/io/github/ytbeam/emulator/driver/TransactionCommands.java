package io.github.ytbeam.emulator.driver;

import static io.github.ytbeam.emulator.error.Refusal.check;

import com.google.common.collect.ImmutableMap;
import io.github.ytbeam.emulator.error.Refusal;
import io.github.ytbeam.emulator.store.Atomicity;
import io.github.ytbeam.emulator.store.Cluster;
import io.github.ytbeam.emulator.store.Ids;
import io.github.ytbeam.emulator.store.Transaction;
import io.github.ytbeam.emulator.store.TransactionPool;
import io.github.ytbeam.protocol.yson.Yson;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/** The commands that start and end the tablet transactions of one proxy. */
record TransactionCommands(Cluster cluster, TransactionPool pool) {
  private static final long DEFAULT_TIMEOUT_MILLIS = 30_000;

  private enum Durability {
    SYNC,
    ASYNC
  }

  Reply start(Parameters parameters) {
    parameters.refuseUnless("type", "tablet");
    Transaction transaction = open(parameters);
    pool.register(
        transaction, Duration.ofMillis(parameters.number("timeout", DEFAULT_TIMEOUT_MILLIS)));
    return new Reply.Started(transaction);
  }

  Reply ping(Parameters parameters) {
    require(parameters);
    return Reply.done();
  }

  Reply commit(Parameters parameters, Runnable beforeCommit) {
    Transaction transaction = require(parameters);
    transaction.beginCommit();
    try {
      beforeCommit.run();
      Yson timestamp = Yson.unsigned(cluster.commit(transaction));
      return new Reply.Value(
          Yson.of(
              ImmutableMap.of(
                  "primary_commit_timestamp",
                  timestamp,
                  "commit_timestamps",
                  Yson.of(Map.of(Integer.toString(Ids.CELL_TAG), timestamp)))));
    } finally {
      pool.forget(transaction);
    }
  }

  Reply abort(Parameters parameters) {
    Transaction transaction = require(parameters);
    transaction.abort();
    pool.forget(transaction);
    return Reply.done();
  }

  /** Starts a transaction that only its caller knows of. */
  Transaction open(Parameters parameters) {
    parameters.refuseUnimplemented("prerequisite_transaction_ids");
    Atomicity atomicity = parameters.choice("atomicity", Atomicity.FULL);
    check(
        parameters.choice("durability", Durability.SYNC) == Durability.SYNC
            || atomicity == Atomicity.NONE,
        "Durability must be \"sync\" for tablet transactions with \"full\" atomicity");
    return cluster.startTransaction(atomicity);
  }

  Optional<Transaction> find(Parameters parameters) {
    return parameters.id("transaction_id").map(pool::find);
  }

  Transaction require(Parameters parameters) {
    return find(parameters).orElseThrow(() -> Refusal.of("Transaction is required"));
  }
}

package io.github.ytbeam.emulator.driver;

import io.github.ytbeam.emulator.store.MasterTransactions;
import io.github.ytbeam.protocol.yson.Yson;
import java.time.Duration;
import java.util.Optional;

/** The commands that start and end master transactions. */
record MasterTransactionCommands(MasterTransactions transactions, ResponseKeeper responses) {
  private static final long DEFAULT_TIMEOUT_MILLIS = 30_000;

  Reply start(Parameters parameters) {
    parameters.refuseUnimplemented("deadline", "prerequisite_transaction_ids", "sticky");
    String id =
        transactions.start(
            parameters.id("transaction_id"),
            Duration.ofMillis(parameters.number("timeout", DEFAULT_TIMEOUT_MILLIS)),
            parameters.section("attributes").values());
    return Reply.of("transaction_id", Yson.of(id));
  }

  Reply ping(Parameters parameters) {
    transactions.ping(id(parameters), parameters.flag("ping_ancestor_transactions", false));
    return Reply.done();
  }

  /** A commit may be held up, so it cannot run inside the response keeper as other mutations do. */
  Reply commit(Parameters parameters, Runnable beforeCommit) {
    parameters.refuseUnimplemented("prerequisite_transaction_ids", "prerequisite_revisions");
    Optional<String> mutation = parameters.id("mutation_id");
    if (mutation.filter(responses::knows).isEmpty()) {
      transactions.commit(id(parameters), beforeCommit);
    }
    return mutation
        .map(id -> responses.once(id, parameters.flag("retry", false), Reply::done))
        .orElseGet(Reply::done);
  }

  Reply abort(Parameters parameters) {
    transactions.abort(id(parameters));
    return Reply.done();
  }

  private static String id(Parameters parameters) {
    return parameters.require("transaction_id", Yson::asString);
  }
}

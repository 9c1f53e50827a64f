package io.github.ytbeam.emulator.store;

import static io.github.ytbeam.emulator.error.Refusal.check;
import static io.github.ytbeam.protocol.error.ErrorCode.TOO_MANY_ROWS_IN_TRANSACTION;
import static io.github.ytbeam.protocol.error.ErrorCode.TRANSACTION_LOCK_CONFLICT;
import static java.util.stream.Collectors.groupingBy;

import io.github.ytbeam.emulator.error.Refusal;
import io.github.ytbeam.protocol.yson.Yson;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;

/** What a transaction does to one table, in order. */
public record TableChanges(Table table, List<Modification> requests, List<RowChange> changes) {
  private static final int MAX_ROWS_PER_TABLET = 100_000;

  static TableChanges validate(Table table, List<Modification> requests) {
    List<RowChange> changes = new ArrayList<>();
    try {
      requests.forEach(request -> changes.addAll(request.validate(table)));
    } catch (Refusal | ArithmeticException e) {
      throw Refusal.from(e).within("Error submitting rows for table %s", table.path());
    }
    if (changes.size() > MAX_ROWS_PER_TABLET && table.role().hasTablets()) {
      changes.stream()
          .collect(groupingBy(RowChange::tablet))
          .values()
          .forEach(oneTablet -> checkRowCount(table, oneTablet));
    }
    return new TableChanges(table, requests, changes);
  }

  void checkCommittable(Transaction transaction) {
    for (RowChange change : changes) {
      table.checkServes(change.tablet(), Tablets.State.MOUNTED);
      check(
          transaction.atomicity() == table.atomicity(),
          "Invalid atomicity mode: \"%s\" instead of \"%s\"",
          transaction.atomicity(),
          table.atomicity());
      if (transaction.atomicity() == Atomicity.FULL && table.isSorted()) {
        OptionalLong winner = table.rows().findConflict(change, transaction.startTimestamp());
        if (winner.isPresent()) {
          throw conflict(change, transaction, winner.getAsLong());
        }
      }
    }
  }

  void checkMounted() {
    changes.forEach(change -> table.checkServes(change.tablet(), Tablets.State.MOUNTED));
  }

  /** A log keeps no rows, so it never finds a conflict. Only its data replicas do. */
  void apply(long timestamp, long queueStamp) {
    if (!table.isSorted()) {
      changes.forEach(change -> table.queue().append(change, timestamp, queueStamp));
    } else if (table.role().nodeType().equals(Node.TABLE)) {
      changes.forEach(change -> table.rows().apply(change, timestamp));
    }
  }

  private Refusal conflict(RowChange change, Transaction loser, long winner) {
    int group = Integer.numberOfTrailingZeros(change.lockGroups());
    return Refusal.of(TRANSACTION_LOCK_CONFLICT, "Row lock conflict")
        .with("key", Yson.of(change.key()))
        .with(
            "lock",
            Yson.of(change.lockGroups() < 0 ? "<primary>" : table.layout().lockGroups().get(group)))
        .with("table_path", Yson.of(table.path()))
        .with("tablet_id", Yson.of(table.tablets().all().get(change.tablet()).id()))
        .with("loser_transaction_id", Yson.of(loser.id()))
        .with("winner_transaction_commit_timestamp", Yson.unsigned(winner));
  }

  private static void checkRowCount(Table table, List<RowChange> oneTablet) {
    long rows =
        table.isSorted()
            ? oneTablet.stream().map(RowChange::key).distinct().count()
            : oneTablet.size();
    if (rows > MAX_ROWS_PER_TABLET) {
      throw Refusal.of(TOO_MANY_ROWS_IN_TRANSACTION, "Transaction affects too many rows")
          .with("limit", Yson.of(MAX_ROWS_PER_TABLET));
    }
  }
}

package io.github.ytbeam.it.postgres;

import static org.junit.Assert.assertFalse;

import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.DebeziumEngine.RecordCommitter;
import io.debezium.engine.format.Json;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/** Debezium's embedded engine, whose snapshots a test can hold up to make changes meanwhile. */
final class Debezium implements Closeable {
  private final Database database;
  private final KafkaPublisher publisher;
  private final DebeziumEngine<ChangeEvent<String, String>> engine;
  private final CompletableFuture<Void> end = new CompletableFuture<>();
  private final Queue<ChangeEvent<String, String>> published = new ConcurrentLinkedQueue<>();
  private volatile Hold nextHold;

  /** Where the engine waits with a batch of snapshot rows. */
  private record Hold(CompletableFuture<Void> reached, CompletableFuture<Void> released) {}

  Debezium(PostgresServer postgres, Database database, KafkaPublisher publisher) {
    this.database = database;
    this.publisher = publisher;
    engine =
        DebeziumEngine.create(Json.class, Json.class, Json.class)
            .using(DebeziumSettings.of(postgres))
            .using(
                (boolean success, String message, Throwable error) -> {
                  if (success) {
                    end.complete(null);
                  } else {
                    end.completeExceptionally(new IllegalStateException(message, error));
                  }
                })
            .notifying(this::publish)
            .build();
  }

  /** Starts the engine, and runs the changes in the middle of its snapshot of the first table. */
  void startAndDuringSnapshot(Runnable changes) {
    holdSnapshot(
        () -> new Thread(engine, "debezium").start(),
        () -> {
          changes.run();
          assertFalse("The snapshot ended before the changes", snapshotTransactions().isEmpty());
        });
  }

  /** Takes an incremental snapshot, and runs the changes in the middle of its first chunk. */
  void snapshotIncrementally(ShopTable table, Runnable changes) {
    holdSnapshot(
        () ->
            database.execute(
                "INSERT INTO "
                    + DebeziumSettings.SIGNAL_TABLE
                    + " VALUES (?, 'execute-snapshot', ?)",
                UUID.randomUUID().toString(),
                "{\"data-collections\": [\"" + table.sqlName() + "\"]}"),
        changes);
    await(
        "the incremental snapshot is complete",
        () ->
            hasPublished(
                event ->
                    event.destination().equals(DebeziumSettings.NOTIFICATION_TOPIC)
                        && says(event, "\"Incremental Snapshot\"")
                        && says(event, "\"type\":\"COMPLETED\"")));
  }

  /** Waits until Kafka has all that is committed, by sending a message after it through the WAL. */
  void awaitCaughtUp() {
    String marker = UUID.randomUUID().toString();
    database.execute("SELECT pg_logical_emit_message(true, ?, '')", marker);
    await(
        "Debezium has caught up",
        () ->
            hasPublished(event -> event.destination().endsWith(".message") && says(event, marker)));
  }

  boolean hasPublished(Predicate<ChangeEvent<String, String>> wanted) {
    return published.stream().anyMatch(wanted);
  }

  static boolean says(ChangeEvent<String, String> event, String text) {
    return event.value() != null && event.value().contains(text);
  }

  /** Also drops the slot, so that the changes from now on are lost, as after a failover. */
  @Override
  public void close() throws IOException {
    if (end.isDone()) {
      return;
    }
    engine.close();
    Conditions.await(
        "the slot is free",
        () -> database.query("SELECT 1 FROM pg_replication_slots WHERE active").isEmpty());
    database.execute("SELECT pg_drop_replication_slot(?)", DebeziumSettings.SLOT);
  }

  private void holdSnapshot(Runnable start, Runnable meanwhile) {
    Hold hold = new Hold(new CompletableFuture<>(), new CompletableFuture<>());
    nextHold = hold;
    try {
      start.run();
      await("a snapshot has begun", hold.reached()::isDone);
      meanwhile.run();
    } finally {
      hold.released().complete(null);
    }
  }

  /** A snapshot keeps its lock on each table that it has begun, until its transaction ends. */
  private List<String> snapshotTransactions() {
    return database.query(
        "SELECT pid FROM pg_locks JOIN pg_stat_activity USING (pid)"
            + " WHERE application_name LIKE 'Debezium%' AND relation = '"
            + ShopTable.CUSTOMERS.sqlName()
            + "'::regclass");
  }

  private void publish(
      List<ChangeEvent<String, String>> events,
      RecordCommitter<ChangeEvent<String, String>> committer)
      throws InterruptedException {
    Hold hold = nextHold;
    if (hold != null && events.stream().anyMatch(event -> says(event, "\"op\":\"r\""))) {
      nextHold = null;
      hold.reached().complete(null);
      hold.released().join();
    }
    publisher.publish(events);
    published.addAll(events);
    for (ChangeEvent<String, String> event : events) {
      committer.markProcessed(event);
    }
    committer.markBatchFinished();
  }

  /** Fails at once, with the cause, if the engine has failed. */
  private void await(String what, BooleanSupplier condition) {
    Conditions.await(
        what,
        () -> {
          end.getNow(null);
          return condition.getAsBoolean();
        });
  }
}

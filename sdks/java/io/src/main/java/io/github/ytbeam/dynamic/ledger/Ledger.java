package io.github.ytbeam.dynamic.ledger;

import com.google.common.collect.ImmutableMap;
import io.github.ytbeam.client.Atomicity;
import io.github.ytbeam.client.TabletTransaction;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.dynamic.table.DynamicTable;
import io.github.ytbeam.dynamic.table.SharedShards;
import io.github.ytbeam.dynamic.table.SideTable;
import io.github.ytbeam.dynamic.table.TableKind;
import io.github.ytbeam.protocol.error.ErrorClass;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.retry.RetryLoop;
import java.io.IOException;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.joda.time.Duration;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One ledger, as the threads of a worker share it: its runs, and the proof that it is still it. */
public final class Ledger {
  private static final Logger LOG = LoggerFactory.getLogger(Ledger.class);
  private static final int FORMAT = 1;
  private static final long IDENTITY_LIFE_MILLIS = Duration.standardMinutes(1).getMillis();

  private record Identity(String id, long checkedAtMillis) {}

  private final YtClient client;
  private final LedgerSpec spec;
  private final InstantSource clock;
  private final SideTable table;
  private volatile @Nullable Identity identity;

  public Ledger(YtClient client, LedgerSpec spec, InstantSource clock) {
    this.client = client;
    this.spec = spec;
    this.clock = clock;
    this.table = spec.table(client);
  }

  /** Begins a run and pins its table's shards, or finds the run that has this id. One attempt. */
  public Run start(String runId, String tablePath, TableKind kind, DynamicTable target)
      throws IOException, InterruptedException {
    return start(
        runId,
        tablePath,
        table.prepare(tablePath),
        Yson.of(target.id()),
        kind.router(target).pin());
  }

  /** The same for a write with a table per element. */
  public Run start(String runId, SharedShards shards) throws IOException, InterruptedException {
    return start(runId, "", table.prepare(null), Yson.of(""), PinnedShards.of(shards));
  }

  private Run start(String runId, String tablePath, String ledgerId, Yson tableId, Yson shards)
      throws IOException, InterruptedException {
    Entries entries = new Entries(spec.path(), runId, tablePath);
    Yson record;
    try (TabletTransaction transaction = client.startTransaction(Atomicity.FULL)) {
      Optional<Yson> found = entries.read(transaction::lookupRows, List.of(entries.run())).get(0);
      record = found.orElseGet(() -> newRecord(ledgerId, tableId, shards));
      if (found.isEmpty()) {
        transaction.modify(entries.write(Map.of(entries.run(), record)));
        transaction.commit();
      }
      LOG.info(
          "{} run {} in the ledger {}",
          found.isEmpty() ? "Began the new" : "Joining the existing",
          runId,
          spec.path());
    }
    if (!record.get("table_id").equals(tableId)) {
      throw new LedgerException(
          String.format(
              "Run %s wrote to an earlier table at %s, and would skip rows that this one never got;"
                  + " choose a new id in withRunId()",
              runId, tablePath));
    }
    return new Run(
        runId, tablePath, record.get("ledger_id").asString(), record.get("started_at").asLong());
  }

  /** Returns the shards that a run pinned when it began. One attempt. */
  public Yson shardsOf(Run run) throws IOException, InterruptedException {
    return inLedgerOf(run, () -> recordOf(run, client::lookupRows).get("shards"));
  }

  /**
   * Records all of a bounded run's input, or checks it against an earlier attempt's, before any of
   * it is committed. A shard's markers alone would not notice rows for a shard that had none.
   */
  public Total fixInput(Run run, Total input) throws IOException, InterruptedException {
    Entries entries = entriesOf(run);
    Total first =
        inLedgerOf(
            run,
            () -> {
              try (TabletTransaction transaction = client.startTransaction(Atomicity.FULL)) {
                Optional<Yson> found =
                    entries.read(transaction::lookupRows, List.of(entries.input())).get(0);
                if (found.isEmpty()) {
                  transaction.commit(
                      List.of(entries.write(Map.of(entries.input(), input.toYson()))));
                }
                return found.map(Total::parse).orElse(input);
              }
            });
    if (!first.equals(input)) {
      throw new LedgerException(
          String.format(
              "Run %s had other rows for %s than it has now: %d then, and %d now. This attempt has written"
                  + " nothing. To finish that run, give it the same input; for new input, choose a new id"
                  + " in withRunId()",
              run.id(), run.target(), first.rows(), input.rows()));
    }
    return first;
  }

  /** Runs an attempt, unless the ledger is gone or is not the one that the run began in. */
  <T> T inLedgerOf(Run run, RetryLoop.Attempt<T> attempt) throws IOException, InterruptedException {
    Identity known = identity;
    if (known == null
        || !known.id().equals(run.ledgerId())
        || clock.millis() - known.checkedAtMillis() > IDENTITY_LIFE_MILLIS) {
      checkIdentity(run);
    }
    try {
      return attempt.run();
    } catch (YtException e) {
      // A table that is removed or swapped shows like this.
      if (e.error().errorClass() == ErrorClass.NEEDS_OPERATOR
          || e.error().errorClass() == ErrorClass.STALE_TABLET_MAP) {
        identity = null;
      }
      throw e;
    }
  }

  /** Fails unless a shard that has no head can be trusted never to have had one. */
  void checkNotEmptied(Run run, Entries.Reader reader) throws IOException, InterruptedException {
    checkIdentity(run);
    // A stream may outlive its run's row. Its other shards' heads are then the witnesses.
    if (stillHolds(run.startedAtMillis())) {
      recordOf(run, reader);
    }
  }

  boolean stillHolds(long sinceMillis) {
    return spec.stillHolds(sinceMillis, clock.millis());
  }

  LedgerException lost(Run run, String finding) {
    return LedgerException.lost(spec.path(), run, finding);
  }

  Entries entriesOf(Run run) {
    return new Entries(spec.path(), run.id(), run.table());
  }

  YtClient client() {
    return client;
  }

  private void checkIdentity(Run run) throws IOException, InterruptedException {
    String id = table.id().orElseThrow(() -> lost(run, "the ledger is gone"));
    if (!id.equals(run.ledgerId())) {
      throw lost(run, "the ledger was replaced: its id is " + id + ", not " + run.ledgerId());
    }
    identity = new Identity(id, clock.millis());
  }

  private Yson newRecord(String ledgerId, Yson tableId, Yson shards) {
    return Yson.of(
        ImmutableMap.of(
            "format", Yson.of(FORMAT),
            "started_at", Yson.of(clock.millis()),
            "ledger_id", Yson.of(ledgerId),
            "table_id", tableId,
            "shards", shards));
  }

  private Yson recordOf(Run run, Entries.Reader reader) throws IOException, InterruptedException {
    Entries entries = entriesOf(run);
    Yson record =
        entries
            .read(reader, List.of(entries.run()))
            .get(0)
            .filter(found -> found.get("started_at").asLong() == run.startedAtMillis())
            .orElseThrow(() -> lost(run, "the ledger was emptied, or its rows have expired"));
    if (record.get("format").asLong() > FORMAT) {
      throw new LedgerException(
          "A newer release of ytbeam began run " + run.id() + "; use that one");
    }
    return record;
  }
}

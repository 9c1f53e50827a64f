package io.github.ytbeam.dynamic.ledger;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Strings;
import com.google.common.collect.ImmutableMap;
import io.github.ytbeam.batch.TableRef;
import io.github.ytbeam.client.Atomicity;
import io.github.ytbeam.client.TabletTransaction;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.connection.Freshness;
import io.github.ytbeam.dynamic.table.SideTable;
import io.github.ytbeam.frontend.OptionName;
import io.github.ytbeam.launch.RunIdentity;
import io.github.ytbeam.launch.RunRegister;
import io.github.ytbeam.protocol.error.ErrorClass;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.retry.RetryLoop;
import io.github.ytbeam.stored.Versioned;
import java.io.IOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Records runs in a ledger table, and checks that the table has not been replaced or emptied. The
 * threads of a worker share one instance. No method retries: the caller does.
 */
@Internal
public final class Ledger {
  private static final Logger LOG = LoggerFactory.getLogger(Ledger.class);
  private static final int FORMAT = 1;
  private static final Duration IDENTITY_LIFE = Duration.ofMinutes(1);

  private record Identity(String id, long checkedAtMillis) {}

  private final YtClient client;
  private final LedgerSpec spec;
  private final InstantSource clock;
  private final SideTable table;
  private final RunTables tables;
  private volatile @Nullable Identity identity;

  public Ledger(YtClient client, LedgerSpec spec, InstantSource clock) {
    this.client = client;
    this.spec = spec;
    this.clock = clock;
    this.table = spec.table(client);
    this.tables = new RunTables(this, spec, clock);
  }

  /**
   * Creates the ledger if it is missing, and finds out whether it can be written.
   *
   * @param tablePath the run's table, or null for a table per element
   */
  public void prepare(@Nullable String tablePath) throws IOException, InterruptedException {
    table.prepare(tablePath);
    // Test the right to write with a delete. No run has an empty id, so this changes nothing.
    Entries none = new Entries(spec.path(), "", tablePath);
    client.commit(List.of(none.delete(none.run())), Atomicity.FULL);
  }

  /**
   * Fails if a launch must not begin its run: an earlier one is unfinished, or this one has begun
   * before and the ledger no longer says what it wrote. This check changes nothing.
   */
  public void checkMayStart(RunIdentity launch, @Nullable String tablePath)
      throws IOException, InterruptedException {
    Optional<Run> earlier = onRecord(launch, tablePath);
    if (earlier.isPresent()) {
      recordOfEarlier(earlier.get());
    }
  }

  /**
   * Begins a launch's run and pins its shards, or finds the run that has its id.
   *
   * @param tableId the object id of the run's table; null, like the path, for a table per element
   */
  public Run start(
      RunIdentity launch, @Nullable String tablePath, @Nullable String tableId, Yson shards)
      throws IOException, InterruptedException {
    // A run that may have written rows is never begun again, whatever has become of the ledger.
    Optional<Run> earlier = onRecord(launch, tablePath);
    Yson record =
        earlier.isPresent()
            ? recordOfEarlier(earlier.get())
            : findOrBegin(launch, tablePath, tableId, shards);
    Run run =
        new Run(
            launch.id(),
            tablePath,
            record.get("ledger_id").asString(),
            record.get("started_at").asLong());
    if (!record.get("table_id").asString().equals(Strings.nullToEmpty(tableId))) {
      throw LedgerException.replaced(run, run.target());
    }
    launch.checkBelongsTo(Versioned.optionalText(record, "step"));
    return run;
  }

  /** Adds a run to the {@link RunRegister}. This must come before the run's first commit. */
  public void enter(Run run, boolean bounded, RunIdentity launch)
      throws IOException, InterruptedException {
    inLedgerOf(
        run,
        () -> {
          registerOf(run.table())
              .enter(
                  run.id(),
                  new RunRegister.Start(run.startedAtMillis(), bounded, run.ledgerId()),
                  launch);
          return true;
        });
  }

  /** Notes in the {@link RunRegister} that all of a run's shards have ended. */
  public void finish(Run run) throws IOException, InterruptedException {
    registerOf(run.table()).finish(run.id());
  }

  /** Fails unless a table is the one that a run first found at its path. */
  public void checkTable(Run run, TableRef table, String tableId)
      throws IOException, InterruptedException {
    tables.check(
        run,
        requireNonNull(table.isOnly() ? run.table() : table.path(), TableRef.SWITCHED),
        tableId);
  }

  /** Returns the shards that a run pinned when it began. */
  public Yson shardsOf(Run run) throws IOException, InterruptedException {
    return inLedgerOf(run, () -> recordOf(run, client::lookupRows).get("shards"));
  }

  /**
   * Records the digest of a bounded run's whole input, or compares it with an earlier attempt's,
   * before any commit. Markers alone would not notice new rows for a shard that had none before.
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
              "Run %s had other rows for %s than it has now: %d then, and %d now. This attempt has"
                  + " written nothing. To finish that run, give it the same input; for new input, choose a new id in %s",
              run.id(),
              run.target(),
              first.rows(),
              input.rows(),
              OptionName.RUN_ID.inAnyFrontEnd()));
    }
    return first;
  }

  /** Runs an attempt, unless the ledger is gone or is not the one that the run began in. */
  <T> T inLedgerOf(Run run, RetryLoop.Attempt<T> attempt) throws IOException, InterruptedException {
    Identity known = identity;
    if (known == null || !known.id().equals(run.ledgerId())) {
      checkIdentity(run);
    } else if (clock.millis() - known.checkedAtMillis() > IDENTITY_LIFE.toMillis()) {
      if (Freshness.forPeriod(IDENTITY_LIFE).confirms(Optional.of(known.id()), table::id)) {
        identity = new Identity(known.id(), clock.millis());
      } else {
        checkIdentity(run);
      }
    }
    try {
      return attempt.run();
    } catch (YtException e) {
      // These errors can mean that the ledger was removed or replaced, so check its id next time.
      if (e.error().errorClass() == ErrorClass.NEEDS_OPERATOR
          || e.error().errorClass() == ErrorClass.STALE_TABLET_MAP) {
        identity = null;
      }
      throw e;
    }
  }

  /** Fails if the ledger was replaced or emptied, in which case a missing row proves nothing. */
  void checkNotEmptied(Run run, Entries.Reader reader) throws IOException, InterruptedException {
    checkIdentity(run);
    // The run's own row must exist, unless a long stream has outlived it. A loss then shows only in
    // the heads of the run's other shards.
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

  // Addresses the ledger by object id. By path, a transaction could read a head from one ledger and
  // write it to that ledger's replacement.
  Entries entriesOf(Run run) {
    return new Entries("#" + run.ledgerId(), run.id(), run.table());
  }

  YtClient client() {
    return client;
  }

  private void checkIdentity(Run run) throws IOException, InterruptedException {
    String id = table.id(Freshness.CURRENT).orElseThrow(() -> lost(run, "the ledger is gone"));
    if (!id.equals(run.ledgerId())) {
      throw lost(run, "the ledger was replaced: its id is " + id + ", not " + run.ledgerId());
    }
    identity = new Identity(id, clock.millis());
  }

  private Optional<Run> onRecord(RunIdentity launch, @Nullable String tablePath)
      throws IOException, InterruptedException {
    return registerOf(tablePath)
        .admit(launch)
        .map(
            start ->
                new Run(
                    launch.id(),
                    tablePath,
                    requireNonNullElse(start.ledgerId(), "none"),
                    start.atMillis()));
  }

  private Yson recordOfEarlier(Run run) throws IOException, InterruptedException {
    checkIdentity(run);
    Yson record = recordOf(run, client::lookupRows);
    LOG.info("Joining the existing run {} in the ledger {}", run.id(), spec.path());
    return record;
  }

  private Yson findOrBegin(
      RunIdentity launch, @Nullable String tablePath, @Nullable String tableId, Yson shards)
      throws IOException, InterruptedException {
    String ledgerId = table.prepare(tablePath);
    Entries entries = new Entries("#" + ledgerId, launch.id(), tablePath);
    try (TabletTransaction transaction = client.startTransaction(Atomicity.FULL)) {
      Optional<Yson> found = entries.read(transaction::lookupRows, List.of(entries.run())).get(0);
      Yson record = found.orElseGet(() -> newRecord(launch.step(), ledgerId, tableId, shards));
      if (found.isEmpty()) {
        transaction.commit(List.of(entries.write(Map.of(entries.run(), record))));
      }
      LOG.info(
          "{} run {} in the ledger {}",
          found.isEmpty() ? "Began the new" : "Joining the existing",
          launch.id(),
          spec.path());
      return record;
    }
  }

  private RunRegister registerOf(@Nullable String tablePath) {
    return new RunRegister(client, requireNonNullElse(tablePath, spec.path()));
  }

  private Yson newRecord(String step, String ledgerId, @Nullable String tableId, Yson shards) {
    return Yson.of(
        ImmutableMap.of(
            "format", Yson.of(FORMAT),
            "started_at", Yson.of(clock.millis()),
            "ledger_id", Yson.of(ledgerId),
            "step", Yson.of(step),
            "table_id", Yson.of(Strings.nullToEmpty(tableId)),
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

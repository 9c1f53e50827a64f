package io.github.ytbeam.dynamic.write.commit;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Lists;
import io.github.ytbeam.batch.AttemptResult;
import io.github.ytbeam.batch.BadRowException;
import io.github.ytbeam.batch.Change;
import io.github.ytbeam.batch.TableRef;
import io.github.ytbeam.client.Atomicity;
import io.github.ytbeam.client.Modification;
import io.github.ytbeam.client.TabletTransaction;
import io.github.ytbeam.dynamic.ledger.BatchTarget;
import io.github.ytbeam.dynamic.ledger.Run;
import io.github.ytbeam.dynamic.ledger.ShardId;
import io.github.ytbeam.dynamic.ledger.ShardLog;
import io.github.ytbeam.dynamic.table.DynamicTable;
import io.github.ytbeam.dynamic.table.TableCache;
import io.github.ytbeam.dynamic.version.VersionGate;
import io.github.ytbeam.dynamic.version.VersionedTable;
import io.github.ytbeam.dynamic.write.BadRecords;
import io.github.ytbeam.dynamic.write.OpenTable;
import io.github.ytbeam.dynamic.write.TableCheck;
import io.github.ytbeam.dynamic.write.WriteMetrics;
import io.github.ytbeam.dynamic.write.WriteSpec;
import io.github.ytbeam.dynamic.write.WriteWorker;
import io.github.ytbeam.metrics.MetricCatalog;
import io.github.ytbeam.protocol.error.ErrorCode;
import io.github.ytbeam.protocol.error.YtError;
import io.github.ytbeam.protocol.error.YtException;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.Nullable;

/** Commits rows to their table. No method retries: the caller does. */
@Internal
public final class TableWriter implements BatchTarget {
  private interface Sender {
    AttemptResult send(DynamicTable table) throws IOException, InterruptedException;
  }

  private final WriteSpec spec;
  private final WriteWorker worker;
  private final WriteMetrics metrics;
  private final @Nullable VersionGate gate;
  private final @Nullable Run run;

  /** The run is null unless the write is exactly-once. */
  TableWriter(WriteSpec spec, WriteWorker worker, WriteMetrics metrics, @Nullable Run run) {
    this.run = run;
    this.spec = spec;
    this.worker = worker;
    this.metrics = metrics;
    this.gate =
        spec.versions() == null
            ? null
            : new VersionGate(spec.versions(), spec.columns(), spec.isExactlyOnce());
  }

  /** Readies the tables that the sink creates for a change, and throws until they are mounted. */
  void prepare(Change change) throws IOException, InterruptedException {
    if (worker.table(change.table()).absence().isPresent()) {
      return;
    }
    TableCache cache = worker.table(change.table()).cache();
    DynamicTable table = cache.get();
    if ((spec.target().definition() != null || spec.target().table() == null)
        && table.tabletState().equals("transient")) {
      cache.expire();
      throw new YtException(ErrorCode.TABLE_MOUNT_INFO_NOT_READY, "The table is not mounted yet");
    }
    if (gate != null) {
      worker.table(change.table()).withTombstones(table);
    }
  }

  /** Commits rows of one table in a transaction of their own, with no ledger. */
  AttemptResult commit(List<Change> rows) throws IOException, InterruptedException {
    return attempt(
        rows,
        table -> {
          if (gate == null) {
            commitPlainly(requests(table, rows), table.atomicity());
            return AttemptResult.committed(Set.of());
          }
          try (TabletTransaction transaction = worker.client().startTransaction(Atomicity.FULL)) {
            return commitIn(transaction, table, rows, stale -> List.of());
          }
        });
  }

  @Override
  public AttemptResult commit(
      TabletTransaction transaction, List<Change> rows, Function<Set<Integer>, Modification> record)
      throws IOException, InterruptedException {
    return attempt(rows, table -> commitIn(transaction, table, rows, record.andThen(List::of)));
  }

  @Override
  public void checkTables(List<Change> rows) throws IOException, InterruptedException {
    for (TableRef table : rows.stream().map(Change::table).distinct().toList()) {
      checkIsOfRun(table, worker.table(table).cache().get());
    }
  }

  @Override
  public boolean isRateLimited() {
    return spec.isRateLimited();
  }

  @Override
  public void awaitTurn(int shard, int shardCount, List<Change> rows) throws InterruptedException {
    Stopwatch waiting = Stopwatch.createStarted();
    worker
        .pacer()
        .pace(shard, shardCount, rows.size(), rows.stream().mapToLong(Change::bytes).sum());
    metrics.waited(waiting.elapsed().toMillis());
  }

  @Override
  public void checkMayReject(Change row, YtError refusal) throws BadRowException {
    new BadRecords(spec, metrics).checkHandled(row, refusal, requireNonNull(run).id());
  }

  @Override
  public void filtered() {
    metrics.count(MetricCatalog.BATCHES_FILTERED, 1);
  }

  private AttemptResult attempt(List<Change> rows, Sender sender)
      throws IOException, InterruptedException {
    OpenTable open = worker.table(rows.get(0).table());
    Optional<String> absence = open.absence();
    if (absence.isPresent()) {
      return AttemptResult.refused(YtError.of(ErrorCode.RESOLVE_ERROR, absence.get()));
    }
    Refusals refusals = new Refusals(open.cache());
    DynamicTable table = open.cache().get();
    checkIsOfRun(open.table(), table);
    Optional<YtError> outdated =
        refusals
            .ofOutdatedValues(rows, table)
            .or(() -> gate == null ? Optional.empty() : gate.refusalOf(rows));
    if (outdated.isPresent()) {
      return AttemptResult.refused(outdated.get());
    }
    Optional<String> missingReplica = TableCheck.missingReplica(spec, table);
    if (missingReplica.isPresent()) {
      open.cache().expire();
      throw new YtException(ErrorCode.NO_SYNC_REPLICAS, missingReplica.get());
    }
    Stopwatch latency = Stopwatch.createStarted();
    try {
      AttemptResult result =
          open.limitFor(rows.get(0), open.layoutOf(table)).run(() -> sender.send(table));
      if (result.refusal().isEmpty()) {
        metrics.committed(latency.elapsed());
      }
      return result;
    } catch (YtException e) {
      if (e.error().contains(ErrorCode.RESOLVE_ERROR)) {
        open.suspectRemoval();
      }
      return AttemptResult.refused(refusals.blameOrRethrow(e, rows));
    }
  }

  private void checkIsOfRun(TableRef ref, DynamicTable table)
      throws IOException, InterruptedException {
    if (run != null) {
      worker.ledger().checkTable(run, ref, table.id());
    }
  }

  private void commitPlainly(List<Modification> requests, Atomicity atomicity)
      throws YtException, InterruptedException {
    if (spec.target().cluster().singleRequestWrites()) {
      worker.client().commitInOneRequest(requests, atomicity);
    } else {
      worker.client().commit(requests, atomicity);
    }
  }

  private AttemptResult commitIn(
      TabletTransaction transaction,
      DynamicTable table,
      List<Change> rows,
      Function<Set<Integer>, List<Modification>> record)
      throws IOException, InterruptedException {
    if (gate == null) {
      transaction.commit(
          Stream.concat(record.apply(Set.of()).stream(), requests(table, rows).stream()).toList());
      return AttemptResult.committed(Set.of());
    }
    VersionedTable versioned = worker.table(rows.get(0).table()).withTombstones(table);
    VersionGate.Decision first = decideAndCommit(gate, transaction, versioned, rows, record);
    VersionGate.Decision last = first;
    while (gate.isOvertaken(worker.client(), versioned, last)) {
      try (TabletTransaction again = worker.client().startTransaction(Atomicity.FULL)) {
        last = decideAndCommit(gate, again, versioned, rows, stale -> List.of());
      }
    }
    if (last.refusal().isPresent()) {
      return AttemptResult.refused(last.refusal().get());
    }
    metrics.versioned(first, versioned.newestTimeIn(rows));
    return AttemptResult.committed(first.stale());
  }

  private static VersionGate.Decision decideAndCommit(
      VersionGate gate,
      TabletTransaction transaction,
      VersionedTable table,
      List<Change> rows,
      Function<Set<Integer>, List<Modification>> record)
      throws IOException, InterruptedException {
    VersionGate.Decision decision = gate.decide(transaction, table, rows);
    List<Modification> requests =
        Stream.concat(record.apply(decision.stale()).stream(), decision.requests().stream())
            .toList();
    if (decision.refusal().isEmpty() && !requests.isEmpty()) {
      transaction.commit(requests);
    }
    return decision;
  }

  private List<Modification> requests(DynamicTable table, List<Change> rows) {
    // Requests name the table by object id, since a replacement may give the bytes another meaning.
    List<Modification> requests = spec.target().kind().requests(table, rows);
    return spec.options().requireSyncReplica()
        ? requests
        : Lists.transform(requests, Modification::withoutSyncReplica);
  }

  /** Returns a shard's log, which reports its commits and retries to the given metrics. */
  public static ShardLog logOf(ShardId shard, WriteWorker worker, WriteMetrics metrics) {
    WriteSpec spec = worker.spec();
    return new ShardLog(
        worker.ledger(),
        shard,
        new TableWriter(spec, worker, metrics, shard.run()),
        spec.transactionLimits(),
        spec.options().batchesPerTransaction(),
        worker.retries(metrics));
  }
}

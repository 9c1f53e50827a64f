package io.github.ytbeam.dynamic.write.commit;

import io.github.ytbeam.DeliveryGuarantee;
import io.github.ytbeam.batch.AttemptResult;
import io.github.ytbeam.batch.BadRowException;
import io.github.ytbeam.batch.BadRowSearch;
import io.github.ytbeam.batch.Change;
import io.github.ytbeam.batch.TableRef;
import io.github.ytbeam.dynamic.table.DynamicTable;
import io.github.ytbeam.dynamic.write.OpenTable;
import io.github.ytbeam.dynamic.write.WriteMetrics;
import io.github.ytbeam.dynamic.write.WriteSpec;
import io.github.ytbeam.dynamic.write.WriteWorker;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.retry.RetryLoop;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/**
 * Commits a shard's batches without a ledger, one transaction for each batch or joined group.
 *
 * <p>An attempt whose outcome is unknown is repeated, and later changes of its keys wait for that.
 * A sorted table then gets the same values again, and a queue the same rows twice. {@link
 * BadRowSearch} takes a refused batch apart.
 */
final class BatchCommitter implements ShardQueues.Committer<BatchResult> {
  private final WriteSpec spec;
  private final WriteWorker worker;
  private final WriteMetrics metrics;
  private final RetryLoop retries;
  private final TableWriter writer;

  BatchCommitter(WriteSpec spec, WriteWorker worker, WriteMetrics metrics) {
    this.spec = spec;
    this.worker = worker;
    this.metrics = metrics;
    this.retries = worker.retries(metrics);
    this.writer = new TableWriter(spec, worker, metrics, /* run= */ null);
  }

  /** In a table with a secondary index, rows of different keys can conflict over an index entry. */
  @Override
  public boolean mayOvertake(List<Change> changes) throws IOException, InterruptedException {
    for (TableRef table : changes.stream().map(Change::table).distinct().toList()) {
      if (describe(worker.table(table)).filter(DynamicTable::hasIndexes).isPresent()) {
        return false;
      }
    }
    return JoinPolicy.mayOverlap(spec);
  }

  @Override
  public BatchResult commit(int shard, List<Change> changes) throws Exception {
    return changes.isEmpty()
        ? new BatchResult(spec, metrics)
        : worker.failedShards().noting(shard, () -> commitAll(shard, changes));
  }

  private BatchResult commitAll(int shard, List<Change> changes)
      throws IOException, InterruptedException, BadRowException {
    BatchResult result = new BatchResult(spec, metrics);
    for (List<Change> batch : spec.transactionLimits().cut(changes)) {
      pace(shard, batch);
      if (spec.options().deliveryGuarantee() == DeliveryGuarantee.NONE) {
        commitOrLose(batch, result);
      } else {
        commitOrSplit(batch, result);
      }
    }
    return result;
  }

  /** Returns nothing for a missing table whose rows are to be rejected. */
  private Optional<DynamicTable> describe(OpenTable table)
      throws IOException, InterruptedException {
    return retries.run(
        "read the tablets of " + spec.target(),
        () -> table.absence().isPresent() ? Optional.empty() : Optional.of(table.cache().get()));
  }

  private void pace(int shard, List<Change> batch) throws IOException, InterruptedException {
    if (spec.isRateLimited()) {
      OpenTable open = worker.table(batch.get(0).table());

      Optional<DynamicTable> table = describe(open);
      if (table.isPresent()) {
        writer.awaitTurn(shard, open.shardCount(open.layoutOf(table.get())), batch);
      }
    }
  }

  private void commitOrLose(List<Change> batch, BatchResult result)
      throws IOException, InterruptedException {
    // The batch gets only one attempt, so first wait for the tables that the sink creates to mount.
    retries.run(
        "prepare " + spec.target(),
        () -> {
          writer.prepare(batch.get(0));
          return true;
        });
    AttemptResult attempt;
    try {
      attempt = writer.commit(batch);
    } catch (YtException e) {
      attempt = AttemptResult.refused(e.error());
    }
    if (attempt.refusal().isEmpty()) {
      result.committed(batch, attempt.stale());
    } else {
      result.lost(batch, attempt.refusal().get());
    }
  }

  private void commitOrSplit(List<Change> batch, BatchResult result)
      throws IOException, InterruptedException, BadRowException {
    String table = spec.target().nameOf(batch.get(0).table());
    new BadRowSearch(batch.size())
        .writeAll(
            batch,
            rows -> {
              AttemptResult attempt =
                  retries.run(
                      "commit " + rows.size() + " rows to " + table, () -> writer.commit(rows));
              if (attempt.refusal().isEmpty()) {
                result.committed(rows, attempt.stale());
              }
              return attempt.refusal();
            },
            result::rejected);
  }
}

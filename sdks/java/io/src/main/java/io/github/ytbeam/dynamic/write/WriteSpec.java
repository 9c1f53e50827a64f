package io.github.ytbeam.dynamic.write;

import static java.util.Objects.requireNonNull;

import io.github.ytbeam.batch.BatchLimits;
import io.github.ytbeam.batch.ColumnRoles;
import io.github.ytbeam.batch.JoinLimits;
import io.github.ytbeam.dynamic.ledger.LedgerSpec;
import io.github.ytbeam.dynamic.table.SharedShards;
import io.github.ytbeam.dynamic.version.VersionSpec;
import io.github.ytbeam.launch.RunnerLimits;
import io.github.ytbeam.rate.RateLimits;
import io.github.ytbeam.retry.RetryPolicy;
import java.io.Serializable;
import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.Nullable;

/**
 * The settings of one write, as its stages need them.
 *
 * @param versions null unless the write has a version column
 * @param ledgerSpec null unless the guarantee is exactly-once
 * @param parallelism the most tasks that run a stage at once: 1 if all share a JVM, and 0 if
 *     unknown
 * @param handlesBadRows whether a bad row goes to an error handler instead of failing the job
 */
@Internal
public record WriteSpec(
    WriteOptions options,
    LaunchFacts launch,
    Target target,
    ColumnRoles columns,
    @Nullable VersionSpec versions,
    @Nullable LedgerSpec ledgerSpec,
    RetryPolicy retryPolicy,
    boolean bounded,
    int parallelism,
    RunnerLimits runnerLimits,
    boolean handlesBadRows)
    implements Serializable {
  // With versions, each row is parsed and has a history, a tombstone and a reply beside it.
  private static final int WEIGHT_OF_VERSIONS = 8;

  /** Returns an id that tells this write from others in the same JVM. */
  public String id() {
    return launch.id();
  }

  public boolean isExactlyOnce() {
    return ledgerSpec != null;
  }

  public LedgerSpec ledger() {
    return requireNonNull(ledgerSpec, "Only an exactly-once write has a ledger");
  }

  public BatchLimits limits() {
    return new BatchLimits(options.maxRowsPerBatch(), options.maxBytesPerBatch());
  }

  public BatchLimits transactionLimits() {
    return new BatchLimits(
        options.maxRowsPerBatch() * options.batchesPerTransaction(), options.maxBytesPerBatch());
  }

  /** Returns how many times the memory of its unpacked rows a commit takes. */
  public int memoryWeight() {
    return versions == null ? 1 : WEIGHT_OF_VERSIONS;
  }

  public boolean isRateLimited() {
    return !options.rateLimits().equals(RateLimits.NONE);
  }

  SharedShards sharedShards() {
    return isRateLimited() ? SharedShards.DENSE : SharedShards.SPARSE;
  }

  public JoinLimits joinLimits() {
    return new JoinLimits(options.batchesPerTransaction(), options.maxBytesPerBatch());
  }
}

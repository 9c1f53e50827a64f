package io.github.ytbeam.sorted;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import io.github.ytbeam.DeliveryGuarantee;
import io.github.ytbeam.YtConnection;
import io.github.ytbeam.batch.BatchLimits;
import io.github.ytbeam.batch.ColumnRoles;
import io.github.ytbeam.batch.Mode;
import io.github.ytbeam.batch.Mutation;
import io.github.ytbeam.batch.SchemaCheck;
import io.github.ytbeam.dynamic.ledger.LedgerSpec;
import io.github.ytbeam.dynamic.version.VersionSpec;
import io.github.ytbeam.dynamic.write.Counts;
import io.github.ytbeam.dynamic.write.ElementReader;
import io.github.ytbeam.dynamic.write.Target;
import io.github.ytbeam.dynamic.write.WriteSpec;
import io.github.ytbeam.protocol.path.RichPath;
import io.github.ytbeam.retry.RetryPolicy;
import io.github.ytbeam.runners.Parallelism;
import io.github.ytbeam.sorted.model.YtCommit;
import io.github.ytbeam.sorted.model.YtMutation;
import io.github.ytbeam.sorted.model.YtTableSpec;
import io.github.ytbeam.sorted.model.YtWriteMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.runners.TransformHierarchy;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.transforms.SerializableFunction;
import org.apache.beam.sdk.transforms.SimpleFunction;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.joda.time.Duration;
import org.jspecify.annotations.Nullable;

/** Fills in a write's defaults, and refuses options that contradict each other or the input. */
record WriteResolver<T>(YtSortedTableIO.Write<T> write, PCollection<T> input) {
  private static final Duration LEDGER_RETENTION = Duration.standardDays(7);
  private static final Duration TOMBSTONE_RETENTION = Duration.standardDays(30);

  WriteSpec spec() {
    Target target = target();
    VersionSpec versions = versions(target);
    LedgerSpec ledger = ledger(target);
    checkArgument(
        versions == null || !versions.tombstones().equals(ledger.path()),
        "withLedgerTable() and withTombstoneTable() must name two tables");
    return new WriteSpec(
        UUID.randomUUID().toString(),
        target,
        columns(),
        versions,
        new BatchLimits(write.maxRowsPerBatch(), write.maxBytesPerBatch()),
        write.maxBatchesPerTransaction(),
        write.maxBufferingDuration(),
        write.rateLimits(),
        retryPolicy(),
        write.deliveryGuarantee(),
        ledger,
        input.isBounded() == PCollection.IsBounded.BOUNDED,
        Parallelism.of(input.getPipeline().getOptions()),
        write.errorHandler() != null);
  }

  /** Two writes under one run id would take each other's equal batches for their own. */
  void checkRunIdIsItsOwn() {
    List<String> users = new ArrayList<>();
    input
        .getPipeline()
        .traverseTopologically(
            new Pipeline.PipelineVisitor.Defaults() {
              @Override
              public CompositeBehavior enterCompositeTransform(TransformHierarchy.Node step) {
                if (step.getTransform() instanceof YtSortedTableIO.Write<?> other
                    && other.runId() != null
                    && Objects.equals(other.runId(), write.runId())
                    && Objects.equals(pathOf(other), pathOf(write))) {
                  users.add(step.getFullName());
                }
                return CompositeBehavior.ENTER_TRANSFORM;
              }
            });
    checkArgument(
        users.size() <= 1,
        "The writes %s have the same table and run id: give each its own in withRunId(), or flatten"
            + " their inputs into one write",
        users);
  }

  private static @Nullable String pathOf(YtSortedTableIO.Write<?> write) {
    RichPath table = write.table();
    return table == null ? null : table.path();
  }

  SchemaCheck schemaCheck() {
    return new SchemaCheck(elementSchema(), modeOf(write.effectiveMode()), columns());
  }

  ElementReader<T> reader(Target target) {
    SerializableFunction<T, YtMutation> toMutation = toMutation();
    return new ElementReader<>(
        target,
        element -> {
          YtMutation mutation =
              requireNonNull(toMutation.apply(element), "The mutation function returned null");
          return new Mutation(modeOf(mutation.getMode()), mutation.getFields());
        },
        write.tableFn());
  }

  static final class ToCommit extends SimpleFunction<Counts, YtCommit> {
    private static final long serialVersionUID = 1L;

    @Override
    public YtCommit apply(Counts counts) {
      return YtCommit.of(counts.table(), counts.written(), counts.rejected(), counts.stale());
    }
  }

  private static Mode modeOf(YtWriteMode mode) {
    return switch (mode) {
      case UPDATE -> Mode.UPDATE;
      case OVERWRITE -> Mode.OVERWRITE;
      case DELETE -> Mode.DELETE;
    };
  }

  private Target target() {
    checkArgument(
        write.table() != null || write.tableFn() != null,
        "No table is given: call to(\"//path/to/table\")");
    PipelineOptions options = input.getPipeline().getOptions();
    YtConnection connection =
        requireNonNullElseGet(write.connection(), () -> YtConnection.fromOptions(options))
            .withDefaults(options);
    YtTableSpec onDemand = write.tableSpec();
    Target target =
        new Target(
            connection,
            write.table(),
            onDemand == null ? null : onDemand.resolve(writtenFields()),
            write.tabletRefreshPeriod(),
            write.requireSyncReplica());
    target.cluster(); // Refuses a name without an address.
    return target;
  }

  private ColumnRoles columns() {
    return new ColumnRoles(write.columnFilter(), write.aggregateColumns(), write.versionColumn());
  }

  private @Nullable Schema elementSchema() {
    if (write.mutationFn() != null) {
      return null;
    }
    checkArgument(
        input.hasSchema(),
        "The elements have no Beam schema: give them one, or call withMutationFn()");
    return input.getSchema();
  }

  private @Nullable Schema writtenFields() {
    Schema all = elementSchema();
    return all == null
        ? null
        : all.getFields().stream()
            .filter(field -> write.columnFilter().includes(field.getName()))
            .collect(Schema.toSchema());
  }

  private SerializableFunction<T, YtMutation> toMutation() {
    SerializableFunction<T, YtMutation> mutationFn = write.mutationFn();
    if (mutationFn != null) {
      checkArgument(
          write.writeMode() == null,
          "Each mutation has its own mode: drop withWriteMode() or withMutationFn()");
      checkArgument(
          write.deleteIf() == null,
          "Each mutation has its own mode: drop withDeleteIf() or withMutationFn()");
      return mutationFn;
    }
    requireNonNull(elementSchema());
    SerializableFunction<T, Row> toRow = input.getToRowFunction();
    YtWriteMode mode = write.effectiveMode();
    SerializableFunction<T, Boolean> isDelete = write.deleteIf();
    checkArgument(
        isDelete == null || mode != YtWriteMode.DELETE,
        "The write mode DELETE would delete every row: drop withWriteMode() or withDeleteIf()");
    return element ->
        switch (isDelete != null && isDelete.apply(element) ? YtWriteMode.DELETE : mode) {
          case UPDATE -> YtMutation.update(toRow.apply(element));
          case OVERWRITE -> YtMutation.overwrite(toRow.apply(element));
          case DELETE -> YtMutation.delete(toRow.apply(element));
        };
  }

  private RetryPolicy retryPolicy() {
    Duration limit = write.maxRetryDuration();
    return limit == null
        ? RetryPolicy.standard(
            write.backoffDuration(), input.isBounded() == PCollection.IsBounded.BOUNDED)
        : RetryPolicy.limitedTo(limit, write.backoffDuration());
  }

  private LedgerSpec ledger(Target target) {
    Duration retention = requireNonNullElse(write.ledgerRetention(), LEDGER_RETENTION);
    if (write.deliveryGuarantee() == DeliveryGuarantee.EXACTLY_ONCE) {
      checkArgument(
          write.maxBatchesPerTransaction() == 1,
          "EXACTLY_ONCE commits each batch with its own marker: drop withMaxBatchesPerTransaction()");
      return new LedgerSpec(
          sideTable(target, write.ledgerTable(), ".ledger", "withLedgerTable()"), retention);
    }
    String remedy = ": add withDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE)";
    checkArgument(
        write.aggregateColumns().names().isEmpty(),
        "A retry would count the deltas of withAggregateColumns() again%s",
        remedy);
    checkArgument(
        write.ledgerTable() == null && write.ledgerRetention() == null && write.runId() == null,
        "Only an exactly-once write has a ledger and a run id%s",
        remedy);
    return new LedgerSpec("", retention);
  }

  private @Nullable VersionSpec versions(Target target) {
    String column = write.versionColumn();
    if (column == null) {
      checkArgument(
          write.tombstoneTable() == null && write.tombstoneRetention() == null,
          "Only a write with versions has tombstones: add withVersionColumn()");
      return null;
    }
    checkArgument(
        write.effectiveMode() != YtWriteMode.UPDATE,
        "A late update would lose columns, so withVersionColumn() needs the write mode OVERWRITE");
    checkArgument(
        write.aggregateColumns().names().isEmpty(),
        "A stale delta would be dropped: use either withVersionColumn() or withAggregateColumns()");
    checkArgument(
        write.requireSyncReplica(),
        "Conflicts between versions are checked only on a synchronous replica: drop withRequireSyncReplica(false)");
    return new VersionSpec(
        column,
        sideTable(target, write.tombstoneTable(), ".tombstones", "withTombstoneTable()"),
        requireNonNullElse(write.tombstoneRetention(), TOMBSTONE_RETENTION));
  }

  private static String sideTable(
      Target target, @Nullable RichPath named, String suffix, String option) {
    if (named != null) {
      checkArgument(
          target.isOnCluster(named),
          "%s must share transactions with %s: name a path on that table's cluster in %s",
          named,
          target,
          option);
      checkArgument(
          target.table() == null || !named.path().equals(target.table().path()),
          "%s names the table that is written; give it a path of its own",
          option);
      return named.path();
    }
    RichPath table = target.table();
    checkArgument(
        table != null && table.path().contains("/"),
        "With a table per element, or a table given by its id, there is no default for %s: call it",
        option);
    return table.path() + suffix;
  }
}

package io.github.ytbeam.sorted;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableSet;
import io.github.ytbeam.DeliveryGuarantee;
import io.github.ytbeam.batch.AggregateColumns;
import io.github.ytbeam.batch.ColumnFilter;
import io.github.ytbeam.batch.ColumnRoles;
import io.github.ytbeam.batch.SchemaCheck;
import io.github.ytbeam.dynamic.WritePlan;
import io.github.ytbeam.dynamic.WritePlanner;
import io.github.ytbeam.dynamic.table.TableDefinition;
import io.github.ytbeam.dynamic.table.TableKind;
import io.github.ytbeam.dynamic.version.VersionSource;
import io.github.ytbeam.dynamic.version.VersionSpec;
import io.github.ytbeam.dynamic.write.Counts;
import io.github.ytbeam.dynamic.write.Target;
import io.github.ytbeam.dynamic.write.WriteOptions;
import io.github.ytbeam.dynamic.write.WriteSpec;
import io.github.ytbeam.dynamic.write.encode.FunctionReader;
import io.github.ytbeam.frontend.OptionName;
import io.github.ytbeam.protocol.path.RichPath;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.rows.BeamValues;
import io.github.ytbeam.rows.FieldRules;
import io.github.ytbeam.sorted.model.NewSchemas;
import io.github.ytbeam.sorted.model.YtCommit;
import io.github.ytbeam.sorted.model.YtMutation;
import io.github.ytbeam.sorted.model.YtTableSpec;
import io.github.ytbeam.sorted.model.YtWriteMode;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.transforms.SerializableFunction;
import org.apache.beam.sdk.transforms.SimpleFunction;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.jspecify.annotations.Nullable;

/** Fills in a write's defaults, and refuses options that contradict each other or the input. */
final class WriteResolver<T> {
  private final YtSortedTableIO.Write<T> write;
  private final PCollection<T> input;
  private final WritePlanner planner;
  private final WriteOptions options;
  private final ColumnFilter filter;
  private final FieldRules rules;

  WriteResolver(YtSortedTableIO.Write<T> write, PCollection<T> input) {
    this.write = write;
    this.input = input;
    this.planner = new WritePlanner(write, input);
    this.options = planner.options();
    this.filter = planner.settings().columnFilter;
    this.rules = planner.settings().fieldRules().toBuilder().setSkipsNulls(write.skipNulls).build();
  }

  WritePlan<T> plan() {
    checkArgument(
        options.table() != null || write.tableFn != null,
        "No table is given: call to(\"//path/to/table\")");
    Target target = planner.target(new TableKind.Sorted(), definition());
    checkArgument(
        !write.skipNulls || write.mutationFn != null || write.effectiveMode() == YtWriteMode.UPDATE,
        "Only an update can leave a column alone, so "
            + OptionName.SKIP_NULLS
            + " needs the write mode UPDATE");
    VersionSpec versions = versions(target);
    checkArgument(
        options.deliveryGuarantee() == DeliveryGuarantee.EXACTLY_ONCE
            || aggregates().names().isEmpty(),
        "A retry would count the deltas of %s again: add %s",
        OptionName.AGGREGATE_COLUMNS,
        OptionName.EXACTLY_ONCE);
    WriteSpec spec = planner.spec(target, columns(), versions);
    checkArgument(
        versions == null
            || !spec.isExactlyOnce()
            || !versions.tombstones().equals(spec.ledger().path()),
        OptionName.LEDGER_TABLE + " and " + OptionName.TOMBSTONE_TABLE + " must name two tables");
    return new WritePlan<>(
        spec,
        planner.settings(),
        new FunctionReader<>(
            target,
            toMutation(),
            write.tableFn,
            toDefinition(target),
            /* onlyAdds= */ !aggregates().names().isEmpty()),
        new SchemaCheck(elementSchema(), write.effectiveMode(), columns()));
  }

  /** Returns the attributes of a table that is created on demand, as {@link Target} takes them. */
  private @Nullable String definition() {
    YtTableSpec spec = write.tableSpec;
    return spec == null
        ? null
        : NewSchemas.definitionOf(spec, writtenFields(), rules, this::columnsOf);
  }

  private @Nullable SerializableFunction<T, TableDefinition> toDefinition(Target target) {
    SerializableFunction<T, YtTableSpec> toSpec = write.tableSpecFn;
    String shared = target.definition();
    checkArgument(
        !options.rejectsMissingTables()
            || (write.tableFn != null && toSpec == null && shared == null),
        "%s is for a write with a table per element that creates none",
        OptionName.MISSING_TABLES_REJECTED);
    if (toSpec != null) {
      checkArgument(
          write.tableFn != null,
          "A spec for each element needs a table for each element: give to() a function");
      return new SpecDefinitions<>(toSpec, writtenFields(), rules);
    }
    if (!options.evolvesSchema()) {
      return null;
    }
    checkArgument(
        shared != null,
        "%s needs the columns that the table is to have: add %s",
        OptionName.SCHEMA_EVOLUTION,
        OptionName.CREATE_IF_NEEDED);
    TableDefinition definition = TableDefinition.of(requireNonNull(shared));
    return element -> definition;
  }

  private Yson columnsOf(RichPath model) {
    checkArgument(
        planner.settings().validation(),
        "A table that is like another needs the cluster at launch: drop "
            + OptionName.NO_VALIDATION
            + ", or give the columns");
    return ModelTable.columnsOf(planner.clusters(), model);
  }

  // Flink's savepoints hold this object, inside the coder of the commits.
  static final class ToCommit extends SimpleFunction<Counts, YtCommit> {
    private static final long serialVersionUID = 1L;

    @Override
    public YtCommit apply(Counts counts) {
      return YtCommit.of(counts.table(), counts.written(), counts.rejected(), counts.stale());
    }
  }

  private ColumnRoles columns() {
    return new ColumnRoles(filter, aggregates(), write.versionColumns, rules);
  }

  // Under exactly-once, the only guarantee that allows deltas, a missing list may be an oversight.
  // So the written columns are passed along, to be checked for any that aggregates.
  private AggregateColumns aggregates() {
    ImmutableSet<String> listed = write.aggregateColumns;
    if (listed != null) {
      return new AggregateColumns(listed);
    }
    if (options.deliveryGuarantee() != DeliveryGuarantee.EXACTLY_ONCE
        || !write.versionColumns.isEmpty()
        || write.effectiveMode() == YtWriteMode.DELETE) {
      return AggregateColumns.NONE;
    }
    Schema fields = writtenFields();
    return new AggregateColumns(
        ImmutableSet.of(),
        fields == null ? filter : new ColumnFilter(ImmutableSet.copyOf(fields.getFieldNames())));
  }

  private @Nullable Schema elementSchema() {
    if (write.mutationFn != null) {
      return null;
    }
    return BeamValues.schemaOf(input, rules, "give them one, or call withMutationFn()");
  }

  private @Nullable Schema writtenFields() {
    Schema all = elementSchema();
    return all == null ? null : filter.select(all, rules);
  }

  private SerializableFunction<T, YtMutation> toMutation() {
    SerializableFunction<T, YtMutation> mutationFn = write.mutationFn;
    if (mutationFn != null) {
      checkArgument(
          write.writeMode == null,
          "Each mutation has its own mode: drop withWriteMode() or withMutationFn()");
      checkArgument(
          write.deleteIf == null,
          "Each mutation has its own mode: drop withDeleteIf() or withMutationFn()");
      return mutationFn;
    }
    requireNonNull(elementSchema());
    SerializableFunction<T, Row> toRow = input.getToRowFunction();
    YtWriteMode mode = write.effectiveMode();
    SerializableFunction<T, Boolean> isDelete = write.deleteIf;
    checkArgument(
        isDelete == null || mode != YtWriteMode.DELETE,
        "The write mode DELETE would delete every row: drop %s or %s",
        OptionName.WRITE_MODE,
        OptionName.DELETE_IF);
    return element ->
        switch (isDelete != null && isDelete.apply(element) ? YtWriteMode.DELETE : mode) {
          case UPDATE -> YtMutation.update(toRow.apply(element));
          case OVERWRITE -> YtMutation.overwrite(toRow.apply(element));
          case DELETE -> YtMutation.delete(toRow.apply(element));
        };
  }

  private @Nullable VersionSpec versions(Target target) {
    if (write.versionColumns.isEmpty()) {
      checkArgument(
          write.tombstoneTable == null && write.tombstoneRetention == null,
          "Only a write with versions has tombstones: add " + OptionName.VERSION_COLUMN);
      checkArgument(
          write.ties == null,
          "Only a write with versions has ties: add " + OptionName.VERSION_COLUMN);
      return null;
    }

    checkArgument(
        aggregates().names().isEmpty(),
        "A stale delta would be dropped: use either %s or %s",
        OptionName.VERSION_COLUMN,
        OptionName.AGGREGATE_COLUMNS);
    checkArgument(
        options.requireSyncReplica(),
        "Conflicts between versions are checked only on a synchronous replica: drop "
            + OptionName.NO_SYNC_REPLICA);
    return new VersionSpec(
        write.versionColumns,
        new VersionSource.Trusted(),
        write.ties,
        target.sideTable(write.tombstoneTable, VersionSpec.SUFFIX, OptionName.TOMBSTONE_TABLE),
        write.tombstoneTable != null,
        write.tombstoneRetention);
  }
}

package io.github.ytbeam.cli;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.ImmutableSet;
import io.github.ytbeam.DeliveryGuarantee;
import io.github.ytbeam.YtConnection;
import io.github.ytbeam.YtTies;
import io.github.ytbeam.cli.load.Input;
import io.github.ytbeam.cli.load.Line;
import io.github.ytbeam.cli.load.LineRules;
import io.github.ytbeam.cli.load.LineToMutation;
import io.github.ytbeam.cli.load.Load;
import io.github.ytbeam.cli.load.LoadRun;
import io.github.ytbeam.cli.load.LoadedTable;
import io.github.ytbeam.cli.load.Totals;
import io.github.ytbeam.cli.wording.Wording;
import io.github.ytbeam.sorted.YtSortedTableIO;
import io.github.ytbeam.sorted.model.YtWriteMode;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.Optional;
import org.apache.beam.sdk.options.PipelineOptions;
import org.joda.time.Duration;

/** {@code examples/run load}. */
final class LoadCommand {
  private LoadCommand() {}

  static void run(Flags flags, PrintStream out, PrintStream err)
      throws IOException, InterruptedException {
    Path input = flags.path("input").orElseThrow(() -> Flags.missing("--input=FILE"));
    DeliveryGuarantee guarantee =
        flags.choice("guarantee", DeliveryGuarantee.class).orElse(DeliveryGuarantee.AT_LEAST_ONCE);
    Optional<String> runId = flags.text("runId");
    Optional<String> version = flags.text("versionColumn");
    YtWriteMode mode =
        flags
            .choice("writeMode", YtWriteMode.class)
            .orElse(version.isPresent() ? YtWriteMode.OVERWRITE : YtWriteMode.UPDATE);

    Optional<String> deleteFlag = flags.text("deleteFlag");
    checkArgument(
        deleteFlag.isEmpty() || mode != YtWriteMode.DELETE,
        "--writeMode=DELETE deletes every line, whatever its flag; drop it or --deleteFlag");
    String table = flags.text("table").orElseThrow(() -> Flags.missing("--table=PATH"));
    Optional<String[]> columns = flags.names("columns");
    Optional<String[]> deltas = flags.names("aggregateColumns");
    Optional<YtTies> ties = flags.choice("ties", YtTies.class);
    YtSortedTableIO.Write<Line> sink = sink(table, flags).withDeliveryGuarantee(guarantee);
    sink = columns.map(sink::withColumnFilter).orElse(sink);
    sink = deltas.map(sink::withAggregateColumns).orElse(sink);
    sink = ties.map(sink::withTies).orElse(sink);
    Optional<Path> schemaPath = flags.path("schema");
    SchemaFile schema = schemaPath.isPresent() ? SchemaFile.read(schemaPath.get()) : null;
    Path deadLetters = flags.path("deadLetters").orElse(null);
    YtConnection connection = ConnectionFlags.take(flags).connection();
    PipelineOptions options = BeamFlags.parse(flags.rest());
    sink = sink.withConnection(connection);
    Load load =
        new Load(
            new LoadedTable(connection, table, schema == null ? null : schema.yson()),
            version.map(sink::withVersionColumn).orElse(sink),
            new LineRules(
                new LineToMutation(mode, deleteFlag.orElse(null)),
                columns.map(ImmutableSet::copyOf).orElse(ImmutableSet.of()),
                deltas.map(ImmutableSet::copyOf).orElse(ImmutableSet.of()),
                version.orElse(null),
                ties.orElse(null)),
            deadLetters,
            runId.isPresent() || guarantee == DeliveryGuarantee.EXACTLY_ONCE
                ? LoadRun.of(runId)
                : null,
            Wording.LOAD);
    try (Input lines = Input.scan(input)) {
      if (deleteFlag.isPresent()) {
        DeleteFlag flag = new DeleteFlag(deleteFlag.get());
        flag.checkIsNoColumnOf(table, connection);
        if (schema != null) {
          flag.checkIsNoColumnOf(schema.file().toString(), schema.schema());
        }
        flag.warnIfAbsentFrom(lines, err);
      }
      Totals totals = load.run(lines, options, err);
      out.println(totals);
      checkState(
          totals.lost() == 0,
          "%s rows were lost in batches that failed, since --guarantee=NONE does not retry",
          totals.lost());
      totals.checkNoLineWasHidden();
      totals.checkSomeLineWasGood();
    }
  }

  private static YtSortedTableIO.Write<Line> sink(String table, Flags flags) {
    YtSortedTableIO.Write<Line> write = YtSortedTableIO.<Line>write().to(table);
    write = flags.integer("maxRowsPerBatch", 1).map(write::withMaxRowsPerBatch).orElse(write);
    write = flags.text("ledgerTable").map(write::withLedgerTable).orElse(write);
    return flags
        .integer("backoffMillis", 1)
        .map(Duration::millis)
        .map(write::withBackoffDuration)
        .orElse(write);
  }
}

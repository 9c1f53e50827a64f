package io.github.ytbeam.portable;

import static com.google.common.base.Preconditions.checkArgument;
import static io.github.ytbeam.portable.Option.choice;
import static io.github.ytbeam.portable.Option.duration;
import static io.github.ytbeam.portable.Option.group;
import static io.github.ytbeam.portable.Option.text;
import static io.github.ytbeam.portable.Option.texts;
import static java.util.Objects.requireNonNull;

import com.google.auto.service.AutoService;
import com.google.common.base.Ascii;
import com.google.common.base.Strings;
import io.github.ytbeam.YtTies;
import io.github.ytbeam.rows.BeamValues;
import io.github.ytbeam.sorted.YtSortedTableIO;
import io.github.ytbeam.sorted.YtSortedTableIO.Write;
import io.github.ytbeam.sorted.model.YtCommit;
import io.github.ytbeam.sorted.model.YtWriteMode;
import java.util.ArrayList;
import java.util.List;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.annotations.Internal;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.transforms.SchemaTransformProvider;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionRowTuple;
import org.apache.beam.sdk.values.Row;
import org.jspecify.annotations.Nullable;

/** Offers the sorted sink to other SDKs, and to SQL. Its outputs are in the global window. */
@AutoService(SchemaTransformProvider.class)
@Internal
public final class SortedWriteProvider extends Provider<Write<Row>> {
  private static final Schema COMMIT =
      Schema.builder()
          .addStringField("table")
          .addInt64Field("written")
          .addInt64Field("rejected")
          .addInt64Field("stale")
          .build();
  private static final String TABLE = "table";
  private static final String TABLE_FIELD = "table_field";
  private static final String CHANGE_TYPE_FIELD = "change_type_field";

  private static final List<Option<Write<Row>>> OPTIONS =
      SharedOptions.<Write<Row>>ofDynamicSink(
          List.of(
              text(TABLE, "The table, as //path or cluster://path.", Write::to),
              text(
                  TABLE_FIELD,
                  "A field that names each row's table, in place of table. It is not written.",
                  (write, field) ->
                      write.to(row -> requireNonNull(BeamValues.textOf(row, field), "it is null"))),
              text(
                  CHANGE_TYPE_FIELD,
                  "A field that says DELETE or d for a delete, and INSERT, UPDATE, UPSERT, c, u or"
                      + " r for a write. It is not written.",
                  (write, field) ->
                      write.withDeleteIf(row -> isDelete(BeamValues.textOf(row, field)))),
              choice(
                  "write_mode",
                  "What a row does, by default UPDATE, or with versions OVERWRITE.",
                  YtWriteMode.class,
                  Write::withWriteMode),
              Option.optIn(
                  "skip_nulls",
                  "Leaves a column alone if its field is null.",
                  Write::withSkipNulls),
              group(
                  "create_if_needed",
                  "The table to create if it is missing.",
                  TableSpecOptions.SCHEMA,
                  (write, spec) -> write.withCreateIfNeeded(TableSpecOptions.spec(spec))),
              Option.optIn(
                  "schema_evolution",
                  "Adds and widens columns so that the table holds those of create_if_needed.",
                  Write::withSchemaEvolution),
              Option.optIn(
                  "missing_tables_rejected",
                  "With table_field, makes a row whose table is missing a bad row. Otherwise the"
                      + " write waits.",
                  Write::withMissingTablesRejected),
              texts(
                  "aggregate_columns",
                  "Columns whose values are folded into the stored ones. They need EXACTLY_ONCE.",
                  Write::withAggregateColumns),
              text(
                  "version_column",
                  "A change applies only if this field is above the stored value.",
                  Write::withVersionColumn),
              texts(
                  "version_columns",
                  "A version of several fields, in place of version_column. The first that differs"
                      + " decides.",
                  Write::withVersionColumns),
              choice(
                  "ties",
                  "The rule for two different changes of one key and version. Without one, the"
                      + " second is a bad row.",
                  YtTies.class,
                  Write::withTies),
              text(
                  "tombstone_table",
                  "Where versioned deletes are remembered, by default the table's path plus"
                      + " .tombstones.",
                  Write::withTombstoneTable),
              duration(
                  "tombstone_retention",
                  "How long a delete is remembered, by default for ever.",
                  Write::withTombstoneRetention)));

  public SortedWriteProvider() {
    super(
        Names.withInput(
            "yt_sorted_table_write",
            "SortedWrite",
            "Writes rows to a YTsaurus sorted dynamic table, matching fields to columns by name."
                + " Outputs a row for each commit, with the counts of rows written, rejected and"
                + " stale.",
            "commits"),
        YtSortedTableIO.write(),
        OPTIONS,
        ErrorRows.OPTION);
  }

  @Override
  PCollectionRowTuple expand(Row configuration, PCollectionRowTuple input) {
    PCollection<Row> rows = RowInput.of(input);
    Write<Row> write = write(configuration, rows.getSchema(), rows.getPipeline());
    return ErrorRows.alongside(
        configuration, rows, write, write::withErrorHandler, sink -> output(commits(rows, sink)));
  }

  Write<Row> write(Row configuration, Schema input, Pipeline pipeline) {
    require(configuration, TABLE, TABLE_FIELD);
    checkArgument(
        configuration.getValue("version_column") == null
            || configuration.getValue("version_columns") == null,
        "Give either version_column or version_columns");
    List<String> written = new ArrayList<>(input.getFieldNames());
    for (String option : List.of(TABLE_FIELD, CHANGE_TYPE_FIELD)) {
      String field = configuration.getString(option);
      if (field != null) {
        checkArgument(
            input.hasField(field) && BeamValues.isText(input.getField(field).getType()),
            "The option %s must name a text field of the input, which has %s",
            option,
            input.getFieldNames());
        written.remove(field);
      }
    }
    Write<Row> write = configured(configuration, pipeline);
    return written.size() < input.getFieldCount() && configuration.getValue("column_filter") == null
        ? write.withColumnFilter(written.toArray(String[]::new))
        : write;
  }

  private static PCollection<Row> commits(PCollection<Row> rows, Write<Row> write) {
    return toRows(RowInput.commitsOf(rows, input -> input.apply("Write", write).getCommits()));
  }

  static PCollection<Row> toRows(PCollection<YtCommit> commits) {
    return toRows(
        commits,
        COMMIT,
        commit ->
            List.of(
                commit.getTable(), commit.getWritten(), commit.getRejected(), commit.getStale()));
  }

  private static boolean isDelete(@Nullable String changeType) {
    return switch (Ascii.toLowerCase(Strings.nullToEmpty(changeType))) {
      case "delete", "d" -> true;
      case "insert", "update", "upsert", "c", "u", "r" -> false;
      default ->
          throw new IllegalArgumentException(
              "its change_type_field is none of INSERT, UPDATE, UPSERT, DELETE, c, u, r and d");
    };
  }
}

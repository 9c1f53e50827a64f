package io.github.ytbeam.portable;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.auto.service.AutoService;
import io.github.ytbeam.statictable.YtStaticTableIO;
import io.github.ytbeam.statictable.YtStaticWrite;
import java.util.List;
import org.apache.beam.sdk.annotations.Internal;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.transforms.SchemaTransformProvider;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionRowTuple;
import org.apache.beam.sdk.values.Row;

/** Offers the bounded write to other SDKs. A stream of tables needs a Java pipeline. */
@AutoService(SchemaTransformProvider.class)
@Internal
public final class StaticWriteProvider extends Provider<YtStaticWrite<Row>> {
  private static final String TABLE = "table";

  private static final Schema WRITTEN =
      Schema.builder().addStringField("table").addInt64Field("written").build();
  private static final List<Option<YtStaticWrite<Row>>> OPTIONS =
      SharedOptions.<YtStaticWrite<Row>>ofSink(
          List.of(
              Option.text(TABLE, "The table, as //path or cluster://path.", YtStaticWrite::to),
              Option.choice(
                  "write_mode",
                  "What becomes of the table's old rows. There is no default.",
                  YtStaticTableIO.WriteMode.class,
                  YtStaticWrite::withWriteMode),
              Option.text(
                  "run_id",
                  "Names the run, so that a repeated launch adds nothing.",
                  YtStaticWrite::withRunId),
              Option.text(
                  "table_attributes",
                  "The attributes of the table if it must be created, as the text of a JSON object."
                      + " The text of a YSON map also works.",
                  (write, text) -> write.withTableAttributes(JsonText.toYsonMap(text))),
              Option.text(
                  "staging_directory",
                  "Where the temporary tables go, by default beside the table.",
                  YtStaticWrite::withStagingDirectory),
              Option.number(
                  "max_bytes_per_chunk",
                  "The size of a temporary table, in bytes, by default {default}.",
                  YtStaticWrite::withMaxBytesPerChunk)));

  public StaticWriteProvider() {
    super(
        Names.withInput(
            "yt_static_table_write",
            "StaticWriteProvider.StaticWrite",
            "Replaces or appends to the rows of a YTsaurus static table, all at once and exactly"
                + " once. Outputs one row, with the table and the count of rows written.",
            "tables"),
        YtStaticTableIO.write(),
        OPTIONS,
        ErrorRows.OPTION);
  }

  @Override
  PCollectionRowTuple expand(Row configuration, PCollectionRowTuple input) {
    PCollection<Row> rows = RowInput.of(input);
    require(configuration, TABLE);
    checkArgument(
        rows.isBounded() == PCollection.IsBounded.BOUNDED,
        "The input is unbounded, and a stream of static tables needs a Java pipeline");
    YtStaticWrite<Row> write = configured(configuration, rows.getPipeline());
    return ErrorRows.alongside(
        configuration, rows, write, write::withErrorHandler, sink -> output(tables(rows, sink)));
  }

  private static PCollection<Row> tables(PCollection<Row> rows, YtStaticWrite<Row> write) {
    return toRows(
        rows.apply("Write", write).getTables(),
        WRITTEN,
        table -> List.of(table.getTable(), table.getWritten()));
  }
}

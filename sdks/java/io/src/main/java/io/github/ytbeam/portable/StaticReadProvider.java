package io.github.ytbeam.portable;

import static io.github.ytbeam.portable.KeyRangeOptions.FROM_KEY;
import static io.github.ytbeam.portable.KeyRangeOptions.TO_KEY;
import static java.util.Objects.requireNonNullElse;

import com.google.auto.service.AutoService;
import io.github.ytbeam.statictable.YtStaticRead;
import io.github.ytbeam.statictable.YtStaticTableIO;
import io.github.ytbeam.statictable.read.DirectoryPolling;
import java.util.List;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.annotations.Internal;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.Schema.FieldType;
import org.apache.beam.sdk.schemas.transforms.SchemaTransformProvider;
import org.apache.beam.sdk.values.PCollectionRowTuple;
import org.apache.beam.sdk.values.Row;

/** Offers the reader of static tables to other SDKs. */
@AutoService(SchemaTransformProvider.class)
@Internal
public final class StaticReadProvider extends Provider<YtStaticRead> {
  private static final String TABLES = "tables";
  private static final String DIRECTORY = "directory";
  private static final Schema.Field FROM_ROW =
      Option.field("from_row", FieldType.INT64, "The index of each table's first row to read.");
  private static final Schema.Field TO_ROW =
      Option.field("to_row", FieldType.INT64, "The index before which to stop in each table.");

  private static final List<Option<YtStaticRead>> OPTIONS =
      SharedOptions.ofRead(
          List.of(
              Option.texts(
                  TABLES, "The tables, each as //path or cluster://path.", YtStaticRead::from),
              Option.text(
                  DIRECTORY,
                  "A directory to watch for new tables, in place of tables.",
                  YtStaticRead::fromDirectory),
              Option.duration(
                  "poll_period",
                  "How often the directory is listed, by default "
                      + DirectoryPolling.DEFAULTS.period().getStandardSeconds()
                      + "s.",
                  YtStaticRead::withPollPeriod),
              Option.text(
                  "name_filter",
                  "A regular expression for the whole names of the directory's tables.",
                  YtStaticRead::withNameFilter),
              Option.optIn(
                  "changed_tables_skipped",
                  "Goes on when a table of the directory changes after it was found.",
                  YtStaticRead::withChangedTablesSkipped)));

  public StaticReadProvider() {
    super(
        Names.ofSource(
            "yt_static_table_read",
            "StaticReadProvider.StaticRead",
            "Reads a list of YTsaurus static tables under a snapshot, or those that appear in a"
                + " directory."),
        YtStaticTableIO.read(),
        OPTIONS,
        FROM_ROW,
        TO_ROW,
        FROM_KEY,
        TO_KEY);
  }

  @Override
  PCollectionRowTuple expand(Row configuration, PCollectionRowTuple input) {
    return output(input.getPipeline().apply("Read", read(configuration, input.getPipeline())));
  }

  private YtStaticRead read(Row configuration, Pipeline pipeline) {
    require(configuration, TABLES, DIRECTORY);
    return configured(configuration, pipeline)
        .withRowRange(
            requireNonNullElse(configuration.getInt64(FROM_ROW.getName()), 0L),
            requireNonNullElse(configuration.getInt64(TO_ROW.getName()), Long.MAX_VALUE))
        .withKeyRange(
            KeyRangeOptions.key(FROM_KEY, configuration),
            KeyRangeOptions.key(TO_KEY, configuration));
  }
}

package io.github.ytbeam.portable;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNullElse;

import com.google.auto.service.AutoService;
import com.google.common.collect.ImmutableList;
import io.github.ytbeam.statictable.YtStaticRead;
import io.github.ytbeam.statictable.YtStaticTableIO;
import java.util.List;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.Schema.FieldType;
import org.apache.beam.sdk.schemas.transforms.SchemaTransform;
import org.apache.beam.sdk.schemas.transforms.SchemaTransformProvider;
import org.apache.beam.sdk.values.PCollectionRowTuple;
import org.apache.beam.sdk.values.Row;

/** Offers the reader of static tables to other SDKs. */
@AutoService(SchemaTransformProvider.class)
public final class StaticReadProvider implements SchemaTransformProvider {
  private static final String TABLES = "tables";
  private static final String DIRECTORY = "directory";
  private static final Schema.Field FROM_ROW =
      Option.field("from_row", FieldType.INT64, "The index of each table's first row to read.");
  private static final Schema.Field TO_ROW =
      Option.field("to_row", FieldType.INT64, "The index before which to stop in each table.");
  private static final Schema.Field FROM_KEY =
      Option.field(
          "from_key", FieldType.STRING, "The first key, or a prefix, as the text of a JSON array.");
  private static final Schema.Field TO_KEY =
      Option.field(
          "to_key", FieldType.STRING, "The key or prefix before which to stop, in the same form.");
  private static final ImmutableList<Option<YtStaticRead>> OPTIONS =
      ReadOptions.after(
          List.of(
              Option.texts(
                  TABLES, "The tables, each as //path or cluster://path.", YtStaticRead::from),
              Option.text(
                  DIRECTORY,
                  "A directory to watch for new tables, in place of tables.",
                  YtStaticRead::fromDirectory),
              Option.duration(
                  "poll_period",
                  "How often the directory is listed, by default 30s.",
                  YtStaticRead::withPollPeriod),
              Option.text(
                  "name_filter",
                  "A regular expression for the whole names of the directory's tables.",
                  YtStaticRead::withNameFilter),
              Option.optIn(
                  "changed_tables_skipped",
                  "Whether the job goes on when a table of the directory changes after it was found.",
                  YtStaticRead::withChangedTablesSkipped)));

  @Override
  public String identifier() {
    return "beam:schematransform:io.github.ytbeam:yt_static_table_read:v1";
  }

  @Override
  public String description() {
    return "Reads a list of YTsaurus static tables under a snapshot, or those that appear in a directory.";
  }

  @Override
  public Schema configurationSchema() {
    return ReadOptions.schemaOf(OPTIONS, FROM_ROW, TO_ROW, FROM_KEY, TO_KEY);
  }

  @Override
  public SchemaTransform from(Row configuration) {
    return new StaticRead(configuration);
  }

  @Override
  public List<String> inputCollectionNames() {
    return List.of();
  }

  @Override
  public List<String> outputCollectionNames() {
    return List.of(ReadOptions.OUTPUT);
  }

  private static YtStaticRead read(Row configuration, Pipeline pipeline) {
    checkArgument(
        (configuration.getValue(TABLES) == null) != (configuration.getValue(DIRECTORY) == null),
        "Give either %s or %s",
        TABLES,
        DIRECTORY);
    return Option.apply(OPTIONS, configuration, YtStaticTableIO.read())
        .withConnection(ConnectionOptions.connection(configuration, pipeline.getOptions()))
        .withRowRange(
            requireNonNullElse(configuration.getInt64(FROM_ROW.getName()), 0L),
            requireNonNullElse(configuration.getInt64(TO_ROW.getName()), Long.MAX_VALUE))
        .withKeyRange(
            Option.parse(FROM_KEY, configuration, JsonText::array, List.of()),
            Option.parse(TO_KEY, configuration, JsonText::array, List.of()));
  }

  private static final class StaticRead extends SchemaTransform {
    private static final long serialVersionUID = 1L;

    private final Row configuration;

    StaticRead(Row configuration) {
      this.configuration = configuration;
    }

    @Override
    public PCollectionRowTuple expand(PCollectionRowTuple input) {
      Pipeline pipeline = input.getPipeline();
      return OptionNames.inMistakesOf(
          () ->
              PCollectionRowTuple.of(
                  ReadOptions.OUTPUT, pipeline.apply("Read", read(configuration, pipeline))));
    }
  }
}

package io.github.ytbeam.portable;

import static com.google.common.base.Preconditions.checkArgument;
import static io.github.ytbeam.portable.Option.text;

import com.google.auto.service.AutoService;
import com.google.common.collect.ImmutableList;
import com.google.common.primitives.Longs;
import io.github.ytbeam.sorted.YtSortedRead;
import io.github.ytbeam.sorted.YtSortedTableIO;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.Schema.FieldType;
import org.apache.beam.sdk.schemas.transforms.SchemaTransform;
import org.apache.beam.sdk.schemas.transforms.SchemaTransformProvider;
import org.apache.beam.sdk.values.PCollectionRowTuple;
import org.apache.beam.sdk.values.Row;
import org.joda.time.Instant;

/** Offers the scan to other SDKs, and to SQL. */
@AutoService(SchemaTransformProvider.class)
public final class SortedReadProvider implements SchemaTransformProvider {
  private static final Schema.Field FROM_KEY =
      Option.field(
          "from_key", FieldType.STRING, "The first key, or a prefix, as the text of a JSON array.");
  private static final Schema.Field TO_KEY =
      Option.field(
          "to_key", FieldType.STRING, "The key or prefix before which to stop, in the same form.");
  private static final Schema.Field PREDICATE =
      Option.field(
          "predicate",
          FieldType.STRING,
          "A condition in YTsaurus's query language, with {name} for a placeholder.");
  private static final Schema.Field PLACEHOLDERS =
      Option.field(
          "placeholders",
          FieldType.STRING,
          "The predicate's values, as the text of a JSON object.");
  private static final ImmutableList<Option<YtSortedRead>> OPTIONS =
      ReadOptions.after(
          List.of(
              text(
                  ReadOptions.TABLE, "The table, as //path or cluster://path.", YtSortedRead::from),
              text(
                  "timestamp",
                  "The moment to read, as a timestamp of YTsaurus's or in ISO 8601 with an offset. By default the job's start.",
                  SortedReadProvider::withTimestamp)));

  @Override
  public String identifier() {
    return "beam:schematransform:io.github.ytbeam:yt_sorted_table_read:v1";
  }

  @Override
  public String description() {
    return "Reads the rows of a YTsaurus sorted dynamic table, as of one timestamp.";
  }

  @Override
  public Schema configurationSchema() {
    return ReadOptions.schemaOf(OPTIONS, FROM_KEY, TO_KEY, PREDICATE, PLACEHOLDERS);
  }

  @Override
  public SchemaTransform from(Row configuration) {
    return new SortedRead(configuration);
  }

  @Override
  public List<String> inputCollectionNames() {
    return List.of();
  }

  @Override
  public List<String> outputCollectionNames() {
    return List.of(ReadOptions.OUTPUT);
  }

  /** Returns the scan that a configuration describes. */
  public static YtSortedRead read(Row configuration, Pipeline pipeline) {
    YtSortedRead read =
        ReadOptions.apply(OPTIONS, configuration, YtSortedTableIO.read(), pipeline)
            .withKeyRange(
                Option.parse(FROM_KEY, configuration, JsonText::array, List.of()),
                Option.parse(TO_KEY, configuration, JsonText::array, List.of()));
    String predicate = configuration.getString(PREDICATE.getName());
    Map<String, Object> values =
        Option.parse(PLACEHOLDERS, configuration, JsonText::object, Map.of());
    checkArgument(
        predicate != null || values.isEmpty(), "The option placeholders needs a predicate");
    return predicate == null ? read : read.withPredicate(predicate, values);
  }

  private static YtSortedRead withTimestamp(YtSortedRead read, String text) {
    Long number = Longs.tryParse(text);
    try {
      return number != null
          ? read.withTimestamp(number)
          : read.withTimestamp(
              Instant.ofEpochMilli(OffsetDateTime.parse(text).toInstant().toEpochMilli()));
    } catch (DateTimeParseException e) {
      throw new IllegalArgumentException(
          '"' + text + "\" is neither a number nor a time such as 2024-05-17T09:30:00Z", e);
    }
  }

  private static final class SortedRead extends SchemaTransform {
    private static final long serialVersionUID = 1L;

    private final Row configuration;

    SortedRead(Row configuration) {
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

package io.github.ytbeam.portable;

import static com.google.common.base.Preconditions.checkArgument;
import static io.github.ytbeam.portable.Option.count;
import static io.github.ytbeam.portable.Option.group;
import static io.github.ytbeam.portable.Option.text;
import static io.github.ytbeam.portable.Option.texts;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.auto.service.AutoService;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.github.ytbeam.sorted.YtSortedLookup;
import io.github.ytbeam.sorted.YtSortedTableIO;
import java.util.Collections;
import java.util.List;
import org.apache.beam.sdk.annotations.Internal;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.coders.NullableCoder;
import org.apache.beam.sdk.coders.RowCoder;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.Schema.FieldType;
import org.apache.beam.sdk.schemas.transforms.SchemaTransformProvider;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionRowTuple;
import org.apache.beam.sdk.values.Row;
import org.jspecify.annotations.Nullable;

/** Offers the lookup to other SDKs. */
@AutoService(SchemaTransformProvider.class)
@Internal
public final class SortedLookupProvider extends Provider<YtSortedLookup<Row>> {
  private static final Schema.Field OUTPUT_FIELD =
      Option.field(
          "output_field",
          FieldType.STRING,
          "The name of the field that is added, by default found.");
  private static final List<Option<YtSortedLookup<Row>>> OPTIONS =
      SharedOptions.<YtSortedLookup<Row>>ofRead(
          List.of(
              text("table", "The table, as //path or cluster://path.", YtSortedLookup::from),
              texts(
                  "key_fields",
                  "The field for each key column that is not computed. By default the columns'"
                      + " names.",
                  YtSortedLookup::withKeyFields),
              count(
                  "max_keys_per_batch",
                  "The most keys in a request, by default {default}.",
                  YtSortedLookup::withMaxKeysPerBatch),
              count(
                  "max_requests_in_flight",
                  "The most requests that a thread has under way, by default {default}.",
                  YtSortedLookup::withMaxRequestsInFlight),
              group(
                  "cache",
                  "The answers that a worker remembers, by default none.",
                  Schema.of(
                      Schema.Field.of("max_keys", FieldType.INT64)
                          .withDescription("How many keys are remembered."),
                      Schema.Field.of("time_to_live", FieldType.STRING)
                          .withDescription(
                              "How long each is remembered. A duration, such as 30s.")),
                  (lookup, cache) ->
                      lookup.withCache(
                          requireNonNull(cache.getInt64("max_keys")),
                          Option.parseDuration(requireNonNull(cache.getString("time_to_live")))))));

  public SortedLookupProvider() {
    super(
        Names.withInput(
            "yt_sorted_table_lookup",
            "SortedLookupProvider.SortedLookup",
            "Adds a field to each row: the row that a YTsaurus sorted dynamic table has for its"
                + " key, or null.",
            "output"),
        YtSortedTableIO.lookup(),
        SharedOptions.ofFields(OPTIONS),
        OUTPUT_FIELD,
        ErrorRows.OPTION);
  }

  @Override
  PCollectionRowTuple expand(Row configuration, PCollectionRowTuple input) {
    PCollection<Row> rows = RowInput.of(input);
    require(configuration, "table");
    String field = requireNonNullElse(configuration.getString(OUTPUT_FIELD.getName()), "found");
    checkArgument(
        !rows.getSchema().hasField(field),
        "The input has a field \"%s\"; give output_field another name",
        field);
    YtSortedLookup<Row> lookup = configured(configuration, rows.getPipeline());
    return ErrorRows.alongside(
        configuration,
        rows,
        lookup,
        lookup::withErrorHandler,
        step -> output(asRows(rows.apply("Lookup", step), rows.getSchema(), field)));
  }

  private static PCollection<Row> asRows(
      PCollection<KV<Row, @Nullable Row>> pairs, Schema input, String field) {
    // Only the coder knows the schema of a row inside a pair.
    NullableCoder<?> found = (NullableCoder<?>) ((KvCoder<?, ?>) pairs.getCoder()).getValueCoder();
    Schema schema =
        Schema.builder()
            .addFields(input.getFields())
            .addNullableRowField(field, ((RowCoder) found.getValueCoder()).getSchema())
            .build();
    return toRows(
        pairs,
        schema,
        pair ->
            Lists.newArrayList(
                Iterables.concat(
                    pair.getKey().getValues(), Collections.singleton(pair.getValue()))));
  }
}

package io.github.ytbeam.portable;

import static com.google.common.base.Preconditions.checkArgument;
import static io.github.ytbeam.portable.Option.count;
import static io.github.ytbeam.portable.Option.field;
import static io.github.ytbeam.portable.Option.text;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import io.github.ytbeam.sorted.model.YtTableSpec;
import java.util.Collection;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.Schema.FieldType;
import org.apache.beam.sdk.values.Row;

/** The options that make a {@link YtTableSpec}. */
final class TableSpecOptions {
  private static final String KEY_COLUMNS = "key_columns";
  private static final String COLUMNS = "schema";

  private static final ImmutableList<Option<YtTableSpec>> OPTIONS =
      ImmutableList.of(
          count(
              "hash_tablets",
              "Spreads the rows over this many tablets by a hash of the key.",
              YtTableSpec::withHashTablets),
          text(
              "attributes",
              "Further attributes of the table, as the text of a JSON object.",
              TableSpecOptions::withAttributes));

  static final Schema SCHEMA =
      Stream.concat(
              Stream.of(
                  field(
                      KEY_COLUMNS,
                      FieldType.array(FieldType.STRING),
                      "The key, in order. The columns are derived from the input's fields."),
                  field(
                      COLUMNS,
                      FieldType.STRING,
                      "The columns as text YSON, in place of key_columns.")),
              OPTIONS.stream().map(Option::field))
          .collect(Schema.toSchema());

  private TableSpecOptions() {}

  static YtTableSpec spec(Row configuration) {
    Collection<String> key = configuration.getArray(KEY_COLUMNS);
    String columns = configuration.getString(COLUMNS);
    checkArgument((key == null) != (columns == null), "give either %s or %s", KEY_COLUMNS, COLUMNS);
    return Option.apply(
        OPTIONS,
        configuration,
        key == null
            ? YtTableSpec.ofSchema(requireNonNull(columns))
            : YtTableSpec.keyedBy(key.toArray(String[]::new)));
  }

  private static YtTableSpec withAttributes(YtTableSpec start, String json) {
    YtTableSpec spec = start;
    for (Map.Entry<String, Object> attribute : JsonText.object(json).entrySet()) {
      spec = spec.withAttribute(attribute.getKey(), attribute.getValue());
    }
    return spec;
  }
}

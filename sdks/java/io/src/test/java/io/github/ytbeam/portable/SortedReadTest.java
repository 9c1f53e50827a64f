package io.github.ytbeam.portable;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.junit.Assert.assertThrows;

import io.github.ytbeam.emulator.YtEmulator;
import io.github.ytbeam.protocol.yson.YsonParser;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.transforms.SchemaTransform;
import org.apache.beam.sdk.schemas.transforms.SchemaTransformProvider;
import org.apache.beam.sdk.testing.PAssert;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionRowTuple;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.junit.After;
import org.junit.Before;
import org.junit.Test;
import org.junit.function.ThrowingRunnable;

/** The scan and the lookup as schema transforms. */
public class SortedReadTest {
  private static final String TABLE = "//tmp/t";
  private static final Schema VISIT = Schema.builder().addInt64Field("user").build();

  private final YtEmulator emulator = YtEmulator.start();
  private final Pipeline pipeline = Pipeline.create();

  @Before
  public void fillTable() {
    emulator.createTable(
        TABLE, "[{name=id;type=int8;sort_order=ascending};{name=name;type=string}]");
    emulator.insertRows(TABLE, "{id=1;name=a};{id=2;name=b};{id=3;name=c};{id=4;name=d}");
  }

  @After
  public void stopEmulator() {
    emulator.close();
  }

  @Test
  public void eachOptionOfAScanNarrowsIt() {
    long before =
        YsonParser.parse(emulator.execute("generate_timestamp", "{}")).get("timestamp").asLong();
    emulator.insertRows(TABLE, "{id=2;name=new}");

    PCollection<Row> rows =
        read(
            Map.of(
                "from_key",
                "[2]",
                "to_key",
                "[4]",
                "predicate",
                "name != {not}",
                "placeholders",
                "{\"not\": \"c\"}",
                "timestamp",
                Long.toString(before),
                "columns",
                List.of("name"),
                "text_columns",
                List.of("name")));

    PAssert.that(rows).containsInAnyOrder(Row.withSchema(rows.getSchema()).addValue("b").build());
    PAssert.that(read(Map.of("timestamp", "2024-05-17T12:30:00+03:00"))).empty();
    pipeline.run().waitUntilFinish();
  }

  @Test
  public void aLookupAddsAFieldAndSetsBadKeysAside() {
    SortedLookupProvider provider = new SortedLookupProvider();
    Schema options = provider.configurationSchema();
    PCollectionRowTuple outputs =
        lookUp(
            Map.of(
                "key_fields",
                List.of("user"),
                "output_field",
                "who",
                "columns",
                List.of("name"),
                "text_columns",
                List.of("name"),
                "cache",
                Row.withSchema(options.getField("cache").getType().getRowSchema())
                    .withFieldValues(Map.of("max_keys", 5L, "time_to_live", "1m"))
                    .build(),
                "error_handling",
                Row.withSchema(options.getField("error_handling").getType().getRowSchema())
                    .addValue("bad")
                    .build()));

    PAssert.that(
            outputs
                .get("output")
                .apply(
                    MapElements.into(TypeDescriptors.strings())
                        .via(
                            row ->
                                row.getInt64("user")
                                    + " "
                                    + (row.getRow("who") == null
                                        ? "absent"
                                        : row.getRow("who").getString("name")))))
        .containsInAnyOrder("1 a", "9 absent");
    PAssert.that(
            outputs
                .get("bad")
                .apply(
                    MapElements.into(TypeDescriptors.longs())
                        .via(row -> row.getRow("failed_row").getInt64("user"))))
        .containsInAnyOrder(300L);
    pipeline.run().waitUntilFinish();
  }

  @Test
  public void mistakesNameTheirOptions() {
    assertRefused("from_key", () -> read(Map.of("from_key", "2")));
    assertRefused(
        "placeholders needs a predicate", () -> read(Map.of("placeholders", "{\"a\": 1}")));
    assertRefused("neither a number nor a time", () -> read(Map.of("timestamp", "yesterday")));
    assertRefused(
        "text_columns names \"nope\"", () -> read(Map.of("text_columns", List.of("nope"))));
    assertRefused("name the right one with key_fields", () -> lookUp(Map.of()));
    assertRefused("give output_field another name", () -> lookUp(Map.of("output_field", "user")));
  }

  private static void assertRefused(String part, ThrowingRunnable expansion) {
    assertThat(
        assertThrows(IllegalArgumentException.class, expansion).getMessage(), containsString(part));
  }

  private PCollection<Row> read(Map<String, Object> options) {
    return PCollectionRowTuple.empty(pipeline)
        .apply(configured(new SortedReadProvider(), options))
        .get("output");
  }

  private PCollectionRowTuple lookUp(Map<String, Object> options) {
    List<Row> visits =
        Stream.of(1L, 9L, 300L).map(user -> Row.withSchema(VISIT).addValue(user).build()).toList();
    return PCollectionRowTuple.of("input", pipeline.apply(Create.of(visits).withRowSchema(VISIT)))
        .apply(configured(new SortedLookupProvider(), options));
  }

  private SchemaTransform configured(
      SchemaTransformProvider provider, Map<String, Object> options) {
    return provider.from(
        Row.withSchema(provider.configurationSchema())
            .withFieldValue("proxy", emulator.address())
            .withFieldValue("table", TABLE)
            .withFieldValues(options)
            .build());
  }
}

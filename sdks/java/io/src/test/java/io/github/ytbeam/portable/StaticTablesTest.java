package io.github.ytbeam.portable;

import static java.util.Objects.requireNonNull;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;

import io.github.ytbeam.emulator.YtEmulator;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.schemas.transforms.SchemaTransform;
import org.apache.beam.sdk.schemas.transforms.SchemaTransformProvider;
import org.apache.beam.sdk.testing.PAssert;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionRowTuple;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.junit.After;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.function.ThrowingRunnable;
import org.junit.rules.Timeout;

/** Reading and writing static tables as schema transforms. */
public class StaticTablesTest {
  private static final String SOURCE = "//tmp/in/source";
  private static final String TARGET = "//tmp/target";

  @Rule public final Timeout timeout = Timeout.seconds(60);

  private final YtEmulator emulator = YtEmulator.start();
  private final Pipeline pipeline = Pipeline.create();

  @Before
  public void fillTable() {
    emulator.createStaticTable(
        SOURCE, "[{name=id;type=int64;sort_order=ascending};{name=name;type=string}]");
    emulator.insertRows(SOURCE, "{id=1;name=a};{id=2;name=b};{id=300;name=c};{id=400;name=d}");
  }

  @After
  public void stopEmulator() {
    emulator.close();
  }

  @Test
  public void rowsAreCopiedWithinTheirRangesAndBadOnesAreOutput() {
    PCollection<Row> rows =
        read(
            Map.of(
                "tables",
                List.of(SOURCE),
                "from_key",
                "[2]",
                "to_row",
                3L,
                "text_columns",
                List.of("name")));
    Row errorHandling =
        Row.withSchema(requireNonNull(ErrorRows.OPTION.getType().getRowSchema()))
            .addValue("errors")
            .build();
    PCollectionRowTuple written =
        write(
            rows,
            Map.of(
                "table",
                TARGET,
                "write_mode",
                "append",
                "table_attributes",
                "{schema=[{name=id;type=int8};{name=name;type=utf8}]}",
                "error_handling",
                errorHandling));

    PCollection<Row> tables = written.get("tables");
    PAssert.that(tables)
        .containsInAnyOrder(Row.withSchema(tables.getSchema()).addValues(TARGET, 1L).build());
    PAssert.that(
            written
                .get("errors")
                .apply(
                    MapElements.into(TypeDescriptors.longs())
                        .via(error -> requireNonNull(error.getRow("failed_row")).getInt64("id"))))
        .containsInAnyOrder(300L);
    pipeline.run().waitUntilFinish();

    assertEquals(List.of(Map.of("id", 2L, "name", "b")), emulator.readTable(TARGET));
  }

  @Test
  public void aDirectoryIsAStreamThatOneTableRefuses() {
    PCollection<Row> rows =
        read(
            Map.of(
                "directory",
                "//tmp/in",
                "name_filter",
                "s.*",
                "poll_period",
                "5s",
                "changed_tables_skipped",
                true));

    assertEquals(List.of("id", "name"), rows.getSchema().getFieldNames());
    assertRefused("needs a Java pipeline", () -> write(rows, Map.of("table", TARGET)));
  }

  @Test
  public void mistakesNameOptions() {
    assertRefused("Give either tables or directory", () -> read(Map.of()));
    assertRefused(
        "name_filter is invalid", () -> read(Map.of("directory", "//tmp/in", "name_filter", "(")));
    assertRefused(
        "poll_period, name_filter and changed_tables_skipped need a directory",
        () -> read(Map.of("tables", List.of(SOURCE), "poll_period", "1s")));
    PCollection<Row> rows = read(Map.of("tables", List.of(SOURCE)));
    assertRefused("Give the option table", () -> write(rows, Map.of()));
    assertRefused("REPLACE or APPEND with write_mode", () -> write(rows, Map.of("table", TARGET)));
  }

  private static void assertRefused(String message, ThrowingRunnable build) {
    assertThat(
        assertThrows(IllegalArgumentException.class, build).getMessage(), containsString(message));
  }

  private PCollection<Row> read(Map<String, Object> options) {
    return PCollectionRowTuple.empty(pipeline)
        .apply(configured(new StaticReadProvider(), options))
        .get("output");
  }

  private PCollectionRowTuple write(PCollection<Row> rows, Map<String, Object> options) {
    return PCollectionRowTuple.of("input", rows)
        .apply(configured(new StaticWriteProvider(), options));
  }

  private SchemaTransform configured(
      SchemaTransformProvider provider, Map<String, Object> options) {
    return provider.from(
        Row.withSchema(provider.configurationSchema())
            .withFieldValue("proxy", emulator.address())
            .withFieldValues(options)
            .build());
  }
}

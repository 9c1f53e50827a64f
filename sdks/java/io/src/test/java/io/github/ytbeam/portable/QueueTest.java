package io.github.ytbeam.portable;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsInAnyOrder;
import static org.hamcrest.Matchers.containsString;
import static org.junit.Assert.assertThrows;

import io.github.ytbeam.emulator.YtEmulator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.schemas.transforms.SchemaTransform;
import org.apache.beam.sdk.schemas.transforms.SchemaTransformProvider;
import org.apache.beam.sdk.testing.PAssert;
import org.apache.beam.sdk.transforms.Count;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionRowTuple;
import org.apache.beam.sdk.values.Row;
import org.junit.After;
import org.junit.Before;
import org.junit.Test;

/** The queue's source and sink as schema transforms. */
public class QueueTest {
  private final YtEmulator emulator = YtEmulator.start();
  private final Pipeline pipeline = Pipeline.create();

  @Before
  public void fillQueue() {
    emulator.createQueue("//tmp/in", "[{name=n;type=int64};{name=\"$timestamp\";type=uint64}]", 4);
    emulator.createQueue("//tmp/out", "[{name=n;type=int64;required=%true}]", 2);
    emulator.insertRows(
        "//tmp/in", "{\"$tablet_index\"=0;n=1}", java.time.Instant.parse("2024-05-16T23:59:59Z"));
    emulator.insertRows(
        "//tmp/in",
        "{\"$tablet_index\"=0;n=2};{\"$tablet_index\"=1;n=3};{\"$tablet_index\"=2;n=4};{\"$tablet_index\"=3;n=5};{\"$tablet_index\"=3}");
  }

  @After
  public void stopEmulator() {
    emulator.close();
  }

  @Test
  public void oneQueueIsCopiedToAnotherByTheOptions() {
    PCollection<Row> rows =
        read(
            Map.of(
                "finite",
                true,
                "partitions",
                "0, 2-3",
                "start_time",
                "17.05.2024",
                "start_time_pattern",
                "dd.MM.yyyy"));
    QueueWriteProvider sink = new QueueWriteProvider();
    Row errors = Row.withSchema(ErrorRows.OPTION.getType().getRowSchema()).addValue("bad").build();
    PCollectionRowTuple outputs =
        PCollectionRowTuple.of("input", rows)
            .apply(
                configure(
                    sink,
                    Map.of(
                        "queue",
                        "//tmp/out",
                        "routing_key",
                        List.of("n"),
                        "delivery_guarantee",
                        "EXACTLY_ONCE",
                        "error_handling",
                        errors)));
    PAssert.thatSingleton(outputs.get("bad").apply(Count.globally())).isEqualTo(1L);
    pipeline.run().waitUntilFinish();

    assertThat(
        emulator.readTable("//tmp/out").stream().map(row -> row.get("n")).toList(),
        containsInAnyOrder(2L, 4L, 5L));
  }

  @Test
  public void mistakesNameTheirOptions() {
    assertRefused(Map.of("partitions", "0..3"), "The option partitions is invalid");
    assertRefused(Map.of("start", "latest", "start_time", "1"), "either start or start_time");
    assertRefused(Map.of("consumer", "//tmp/c", "finite", true), "either consumer or finite");
    assertRefused(Map.of("start_time_pattern", "yyyy"), "needs a start_time");
    assertRefused(Map.of("partitions", "9", "finite", true), "partitions names none");
  }

  private void assertRefused(Map<String, Object> options, String message) {
    assertThat(
        assertThrows(IllegalArgumentException.class, () -> read(options)).getMessage(),
        containsString(message));
  }

  private PCollection<Row> read(Map<String, Object> options) {
    Map<String, Object> all = new HashMap<>(options);
    all.put("queue", "//tmp/in");
    return PCollectionRowTuple.empty(pipeline)
        .apply(configure(new QueueReadProvider(), all))
        .get("output");
  }

  private SchemaTransform configure(SchemaTransformProvider provider, Map<String, Object> options) {
    return provider.from(
        Row.withSchema(provider.configurationSchema())
            .withFieldValues(options)
            .withFieldValue("proxy", emulator.address())
            .build());
  }
}

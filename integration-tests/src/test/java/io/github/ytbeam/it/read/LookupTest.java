package io.github.ytbeam.it.read;

import static io.github.ytbeam.it.harness.Conditions.await;
import static java.util.stream.Collectors.toSet;
import static org.junit.Assert.assertEquals;
import static org.junit.Assume.assumeTrue;

import com.google.common.collect.Lists;
import io.github.ytbeam.emulator.YtFault;
import io.github.ytbeam.it.harness.Collector;
import io.github.ytbeam.it.harness.Mode;
import io.github.ytbeam.it.harness.NumberStream;
import io.github.ytbeam.it.harness.Orders;
import io.github.ytbeam.it.harness.SinkTest;
import io.github.ytbeam.sorted.YtSortedTableIO;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.beam.runners.flink.FlinkPipelineOptions;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.io.Read;
import org.apache.beam.sdk.transforms.GroupByKey;
import org.apache.beam.sdk.transforms.Reify;
import org.apache.beam.sdk.transforms.WithTimestamps;
import org.apache.beam.sdk.transforms.windowing.SlidingWindows;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TimestampedValue;
import org.joda.time.Duration;
import org.joda.time.Instant;
import org.junit.Before;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;
import org.junit.runners.Parameterized.Parameters;

/** Lookups on every runner. The table has the even ids. */
@RunWith(Parameterized.class)
public class LookupTest extends SinkTest {
  private static final int ROWS = 600;
  private static final AtomicBoolean RESUMED = new AtomicBoolean();

  @Parameters(name = "{0}")
  public static Mode[] modes() {
    return Mode.usually(Mode.DIRECT_BATCH, Mode.FLINK_STREAMING);
  }

  public LookupTest(Mode mode) {
    super(mode);
  }

  @Before
  public void fillTable() {
    cluster.createTable(Orders.PATH, Orders.TABLE_SCHEMA, 4);
    Orders.insert(cluster, Orders.PATH, LongStream.range(0, ROWS).filter(id -> id % 2 == 0));
  }

  @Test
  public void eachElementKeepsItsWindowsAndTimeThroughAnOutage() {
    List<YtFault.Handle> faults =
        Stream.of(YtFault.failInTrailers(105), YtFault.loseReply(), YtFault.refuse(1702))
            .map(fault -> emulator().inject(fault.on("lookup_rows").times(2)))
            .toList();
    PCollection<Long> ids =
        mode.isStreaming()
            ? numbers(ROWS)
            : numbers(ROWS).apply(WithTimestamps.of(Instant::ofEpochMilli));
    PCollection<KV<Long, Row>> found =
        ids.apply(Window.into(SlidingWindows.of(Duration.millis(200)).every(Duration.millis(100))))
            .apply(
                YtSortedTableIO.<Long>lookup()
                    .withConnection(connection)
                    .from(Orders.PATH)
                    .withSchema(Orders.SCHEMA)
                    .withKeyFn(id -> Map.of("id", id))
                    .withMaxKeysPerBatch(7)
                    .withBackoffDuration(Duration.millis(10)));
    // Grouping would drop an output that came after the watermark had passed its window.
    Collector<KV<Long, Iterable<TimestampedValue<Row>>>> grouped =
        Collector.of(found.apply(Reify.timestampsInValue()).apply(GroupByKey.create()));
    run();

    Set<List<Object>> expected = new HashSet<>();
    for (long id = 0; id < ROWS; id++) {
      for (long end : List.of(id / 100 * 100 + 99, id / 100 * 100 + 199)) {
        expected.add(
            List.of(
                id,
                end,
                List.of(
                    TimestampedValue.of(
                        id % 2 == 0 ? Orders.row(id) : null, Instant.ofEpochMilli(id)))));
      }
    }
    assertEquals(2 * ROWS, grouped.values().size());
    assertEquals(
        expected,
        grouped.byWindow().stream()
            .map(
                each ->
                    List.of(
                        each.getValue().getKey(),
                        each.getKey().maxTimestamp().getMillis(),
                        Lists.newArrayList(each.getValue().getValue())))
            .collect(toSet()));
    faults.forEach(fault -> assertEquals(2, fault.hits()));
  }

  @Test
  public void aCheckpointDuringAPauseHoldsNoElementBack() throws Exception {
    assumeTrue(mode == Mode.FLINK_STREAMING);
    FlinkPipelineOptions options = mode.flinkOptions();
    options.setMaxBundleTimeMills(3_600_000L);
    pipeline = Pipeline.create(options);
    Collector<KV<Long, Row>> found =
        Collector.of(
            pipeline
                .apply(Read.from(NumberStream.upTo(20).gatedBy(id -> id < 10 || RESUMED.get())))
                .apply(
                    YtSortedTableIO.<Long>lookup()
                        .withConnection(connection)
                        .from(Orders.PATH)
                        .withKeyFn(id -> Map.of("id", id))));

    Future<PipelineResult> job = start();
    await("the elements before the pause are out", () -> found.values().size() == 10);
    RESUMED.set(true);
    job.get();

    assertEquals(
        LongStream.range(0, 20).boxed().toList(),
        found.values().stream().map(KV::getKey).sorted().toList());
  }
}

package io.github.ytbeam.it.deploy;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.summingLong;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsInAnyOrder;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.greaterThan;
import static org.junit.Assert.assertEquals;

import io.github.ytbeam.DeliveryGuarantee;
import io.github.ytbeam.emulator.YtFault;
import io.github.ytbeam.it.harness.Collector;
import io.github.ytbeam.it.harness.Local;
import io.github.ytbeam.it.harness.Mode;
import io.github.ytbeam.it.harness.Orders;
import io.github.ytbeam.it.harness.TestCluster;
import io.github.ytbeam.sorted.model.YtCommit;
import io.github.ytbeam.sorted.model.YtMutation;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.transforms.Filter;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.Wait;
import org.apache.beam.sdk.transforms.WithTimestamps;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.joda.time.Duration;
import org.joda.time.Instant;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;
import org.junit.runners.Parameterized.Parameters;

/** Every guarantee, bounded and unbounded. An order's id is its time in milliseconds. */
@RunWith(Parameterized.class)
public class JavaHarnessGuaranteesIT extends JavaHarnessFixture {
  private static final int ROWS = 1250;
  private static final int WIDTH = 500;
  private static final long UNFIT = 450;
  private static final long REFUSED = 777;

  private final DeliveryGuarantee guarantee;

  @Parameters(name = "{0} {1}")
  public static List<Object[]> cases() {
    return Stream.of(Mode.HARNESS_BATCH, Mode.HARNESS_STREAMING)
        .flatMap(
            mode -> Stream.of(DeliveryGuarantee.values()).map(each -> new Object[] {mode, each}))
        .toList();
  }

  public JavaHarnessGuaranteesIT(Mode mode, DeliveryGuarantee guarantee) {
    super(mode);
    this.guarantee = guarantee;
  }

  @Test
  public void windowsWaitForTheirRowsThroughLostRepliesAndBadRows() {
    cluster.createTable(Orders.PATH, Orders.TABLE_SCHEMA, 4);
    emulator().setCommitLatency(java.time.Duration.ofMillis(50));
    emulator().inject(YtFault.refuseRow(Orders.PATH, row -> row.get("id").equals(REFUSED), 307));
    YtFault.Handle lost = emulator().inject(YtFault.loseReply().skip(2).times(5));
    PCollection<Long> ids =
        input(ROWS)
            .apply(WithTimestamps.of(Instant::ofEpochMilli))
            .apply(Window.into(FixedWindows.of(Duration.millis(WIDTH))));
    Outputs outputs =
        collect(
            ids,
            under(guarantee, this.<Long>writeTo(Orders.PATH))
                .withMaxRowsPerBatch(50)
                .withMaxBufferingDuration(Duration.millis(200))
                .withMutationFn(
                    id ->
                        id == UNFIT
                            ? YtMutation.update(Map.of("id", id, "total", "not a number"))
                            : YtMutation.update(Orders.row(id))));
    Collector<KV<Long, Long>> storedAtSignal = storedOnceSignalled(ids, outputs);

    launch();
    await("the two full windows have closed", () -> storedAtSignal.values().size() >= 2);
    PipelineResult result = finish();

    assertEquals(5, lost.hits());
    assertThat(
        storedAtSignal.values(),
        containsInAnyOrder(
            Stream.of(0L, 500L, 1000L)
                .map(start -> KV.of(start, storedFrom(start, cluster)))
                .toArray()));
    if (guarantee == DeliveryGuarantee.NONE) {
      assertOnlyFailedBatchesAreLost(outputs, result);
    } else {
      Orders.assertStored(cluster, ROWS, id -> id != UNFIT && id != REFUSED);
      assertEquals(Map.of(0L, 499L, 500L, 499L, 1000L, 250L), writtenByWindow(outputs));
      assertThat(
          outputs.reasons(), containsInAnyOrder(containsString("total"), containsString("307")));
    }
  }

  private void assertOnlyFailedBatchesAreLost(Outputs outputs, PipelineResult result) {
    Set<Object> stored =
        cluster.readTable(Orders.PATH).stream()
            .map(row -> row.get("id"))
            .collect(Collectors.toSet());
    long written = outputs.total(YtCommit::getWritten);
    Orders.assertStored(cluster, ROWS, id -> id != UNFIT && id != REFUSED && stored.contains(id));
    assertEquals("The refused one, and five without a reply", 6, counter(result, "batches_lost"));
    assertEquals(ROWS - 1, written + counter(result, "rows_lost"));
    assertThat((long) stored.size(), greaterThan(written));
  }

  /** Says how many of each window's ids are stored at the moment when {@code Wait.on} lets go. */
  private Collector<KV<Long, Long>> storedOnceSignalled(PCollection<Long> ids, Outputs outputs) {
    Local<TestCluster> shared = new Local<>(cluster);
    return Collector.of(
        ids.apply("FirstOfEachWindow", Filter.by(id -> id % WIDTH == 0))
            .apply(Wait.on(outputs.signal()))
            .apply(
                "CountStored",
                MapElements.into(
                        TypeDescriptors.kvs(TypeDescriptors.longs(), TypeDescriptors.longs()))
                    .via(start -> KV.of(start, storedFrom(start, shared.get())))));
  }

  private static long storedFrom(long start, TestCluster cluster) {
    return cluster.readTable(Orders.PATH).stream()
        .filter(row -> (Long) row.get("id") / WIDTH == start / WIDTH)
        .count();
  }

  private static Map<Long, Long> writtenByWindow(Outputs outputs) {
    return outputs.commits().byWindow().stream()
        .collect(
            groupingBy(
                commit -> ((IntervalWindow) commit.getKey()).start().getMillis(),
                summingLong(commit -> commit.getValue().getWritten())));
  }
}

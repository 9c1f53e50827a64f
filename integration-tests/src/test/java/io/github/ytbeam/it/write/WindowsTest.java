package io.github.ytbeam.it.write;

import static io.github.ytbeam.it.harness.Conditions.await;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.summingLong;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsInAnyOrder;
import static org.junit.Assert.assertEquals;
import static org.junit.Assume.assumeTrue;

import io.github.ytbeam.it.harness.Collector;
import io.github.ytbeam.it.harness.Local;
import io.github.ytbeam.it.harness.Mode;
import io.github.ytbeam.it.harness.NumberStream;
import io.github.ytbeam.it.harness.Orders;
import io.github.ytbeam.it.harness.SinkTest;
import io.github.ytbeam.it.harness.TestCluster;
import io.github.ytbeam.sorted.YtSortedTableIO;
import io.github.ytbeam.sorted.model.YtCommit;
import io.github.ytbeam.sorted.model.YtMutation;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.beam.sdk.coders.VarLongCoder;
import org.apache.beam.sdk.io.Read;
import org.apache.beam.sdk.testing.TestStream;
import org.apache.beam.sdk.transforms.Count;
import org.apache.beam.sdk.transforms.Filter;
import org.apache.beam.sdk.transforms.Keys;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.Wait;
import org.apache.beam.sdk.transforms.WithTimestamps;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.GlobalWindow;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;
import org.apache.beam.sdk.transforms.windowing.Sessions;
import org.apache.beam.sdk.transforms.windowing.SlidingWindows;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.TimestampedValue;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.joda.time.Duration;
import org.joda.time.Instant;
import org.junit.Before;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;
import org.junit.runners.Parameterized.Parameters;

/** Commits and {@code Wait.on} under windowing. An order's id is its time in milliseconds. */
@RunWith(Parameterized.class)
public class WindowsTest extends SinkTest {
  private static final Duration WIDTH = Duration.millis(100);

  @Parameters(name = "{0}")
  public static Mode[] modes() {
    return Mode.usually(Mode.DIRECT_BATCH, Mode.FLINK_STREAMING);
  }

  public WindowsTest(Mode mode) {
    super(mode);
  }

  @Before
  public void createTable() {
    cluster.createTable(Orders.PATH, Orders.TABLE_SCHEMA, 2);
    cluster.ifEmulated(emulator -> emulator.setCommitLatency(java.time.Duration.ofMillis(50)));
  }

  /** Returns a write for which the ids from 1000 to 1099 are bad rows. */
  protected YtSortedTableIO.Write<Long> write() {
    return this.<Long>writeTo(Orders.PATH)
        .withMutationFn(
            id ->
                id / 100 == 10
                    ? YtMutation.update(Map.of("id", id, "total", "not a number"))
                    : YtMutation.update(Orders.row(id)));
  }

  @Test
  public void eachCommitIsReportedInItsRowsWindow() {
    PCollection<Long> ids = stamped(250).apply(Window.into(FixedWindows.of(WIDTH)));
    Outputs outputs = collect(ids, write());
    Collector<String> after = storedOnceSignalled(ids, outputs);

    run();

    assertEquals(Map.of(window(0), 100L, window(100), 100L, window(200), 50L), written(outputs));
    assertThat(after.values(), containsInAnyOrder("0: 100", "100: 100", "200: 50"));
  }

  @Test
  public void waitOnFollowsTheGlobalWindow() {
    PCollection<Long> ids = numbers(100);
    Collector<String> after = storedOnceSignalled(ids, collect(ids, write()));

    run();

    assertThat(after.values(), contains("0: 100"));
  }

  @Test
  public void aRowIsReportedInEachOfItsSlidingWindows() {
    SlidingWindows halves = SlidingWindows.of(WIDTH).every(Duration.millis(50));
    Outputs outputs = collect(stamped(100).apply(Window.into(halves)), write());

    run();

    Orders.assertStored(cluster, 100);
    assertEquals(Map.of(window(-50), 50L, window(0), 100L, window(50), 50L), written(outputs));
  }

  @Test
  public void sessionsAreReportedInTheGlobalWindow() {
    Outputs outputs =
        collect(stamped(100).apply(Window.into(Sessions.withGapDuration(WIDTH))), write());

    run();

    Orders.assertStored(cluster, 100);
    assertEquals(Map.of(GlobalWindow.INSTANCE, 100L), written(outputs));
  }

  @Test
  public void rowsStampedAtTheEndOfTimeAreWritten() {
    assumeTrue("Beam groups no unbounded input in the global window", !mode.isStreaming());
    Outputs outputs = collect(numbers(100).apply(Count.perElement()).apply(Keys.create()), write());

    run();

    Orders.assertStored(cluster, 100);
    assertEquals(100, outputs.total(YtCommit::getWritten));
  }

  @Test
  public void waitOnFiresWhileTheStreamGoesOn() throws Exception {
    assumeTrue(mode.isStreaming());
    Local<AtomicBoolean> end = new Local<>(new AtomicBoolean());
    PCollection<Long> ids =
        pipeline
            .apply(Read.from(NumberStream.upTo(1250).gatedBy(id -> id < 1250 || end.get().get())))
            .apply(Filter.greaterThanEq(900L))
            .apply(Window.into(FixedWindows.of(WIDTH)));
    Collector<String> after = storedOnceSignalled(ids, collect(ids, write()));

    Future<?> job = start();
    await("three windows have closed", () -> after.values().size() == 3);
    assertThat(after.values(), containsInAnyOrder("900: 100", "1000: 0", "1100: 100"));
    end.get().set(true);
    job.get();

    assertThat(after.values(), containsInAnyOrder("900: 100", "1000: 0", "1100: 100", "1200: 50"));
  }

  @Test
  public void waitOnIsNotEarlyForRowsOutOfTimeOrder() {
    assumeTrue(mode.isStreaming());
    TestStream.Builder<Long> stream = TestStream.create(VarLongCoder.of());
    // Each shard's batch starts with a row of the last window, and is still open at the watermark.
    for (long id = 299; id >= 0; id--) {
      stream = stream.addElements(at(id));
    }
    PCollection<Long> ids =
        pipeline
            .apply(
                stream
                    .advanceWatermarkTo(Instant.ofEpochMilli(250))
                    .addElements(at(1000))
                    .advanceWatermarkTo(Instant.ofEpochMilli(2000))
                    .advanceWatermarkToInfinity())
            .apply(Window.into(FixedWindows.of(WIDTH)));
    Collector<String> after =
        storedOnceSignalled(
            ids, collect(ids, write().withMaxBufferingDuration(Duration.standardHours(1))));

    run();

    assertThat(after.values(), containsInAnyOrder("0: 100", "100: 100", "200: 100", "1000: 0"));
  }

  @Test
  public void aLateRowIsWritten() {
    assumeTrue(mode.isStreaming());
    pipeline
        .apply(
            TestStream.create(VarLongCoder.of())
                .addElements(at(0))
                .advanceWatermarkTo(Instant.ofEpochMilli(5000))
                .addElements(at(1), at(2))
                .advanceWatermarkToInfinity())
        .apply(Window.into(FixedWindows.of(WIDTH)))
        .apply(write());

    run();

    Orders.assertStored(cluster, 3);
  }

  private PCollection<Long> stamped(int count) {
    return numbers(count).apply(WithTimestamps.of(Instant::ofEpochMilli));
  }

  /** Says how many of each hundred ids are stored at the moment when {@code Wait.on} lets go. */
  private Collector<String> storedOnceSignalled(PCollection<Long> ids, Outputs outputs) {
    Local<TestCluster> shared = new Local<>(cluster);
    return Collector.of(
        ids.apply("FirstOfEachHundred", Filter.by(id -> id % 100 == 0))
            .apply(Wait.on(outputs.signal()))
            .apply(
                "CountStored",
                MapElements.into(TypeDescriptors.strings())
                    .via(first -> first + ": " + hundredFrom(first, shared.get()))));
  }

  private static long hundredFrom(long first, TestCluster cluster) {
    return cluster.readTable(Orders.PATH).stream()
        .filter(row -> (Long) row.get("id") / 100 == first / 100)
        .count();
  }

  private static Map<BoundedWindow, Long> written(Outputs outputs) {
    return outputs.commits().byWindow().stream()
        .collect(groupingBy(KV::getKey, summingLong(commit -> commit.getValue().getWritten())));
  }

  private static TimestampedValue<Long> at(long id) {
    return TimestampedValue.of(id, Instant.ofEpochMilli(id));
  }

  private static IntervalWindow window(long start) {
    return new IntervalWindow(Instant.ofEpochMilli(start), WIDTH);
  }
}

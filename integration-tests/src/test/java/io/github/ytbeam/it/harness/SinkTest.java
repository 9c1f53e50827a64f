package io.github.ytbeam.it.harness;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;

import com.google.common.base.Throwables;
import io.github.ytbeam.YtConnection;
import io.github.ytbeam.emulator.YtEmulator;
import io.github.ytbeam.sorted.YtSortedTableIO;
import io.github.ytbeam.sorted.model.YtCommit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.metrics.MetricKey;
import org.apache.beam.sdk.metrics.MetricResult;
import org.apache.beam.sdk.transforms.errorhandling.BadRecord;
import org.apache.beam.sdk.transforms.errorhandling.ErrorHandler;
import org.apache.beam.sdk.values.PCollection;
import org.joda.time.Duration;
import org.junit.After;
import org.junit.Rule;
import org.junit.function.ThrowingRunnable;
import org.junit.rules.Timeout;

/** A pipeline for one runner, and a cluster for it to write to. */
public abstract class SinkTest {
  @Rule
  public final Timeout timeout = Timeout.seconds(patiences() * Conditions.PATIENCE.toSeconds());

  protected final Mode mode;
  protected final TestCluster cluster;
  protected final YtConnection connection;
  protected Pipeline pipeline;

  /** What a write gave back. */
  public record Outputs(
      PCollection<YtCommit> signal, Collector<YtCommit> commits, Collector<BadRecord> badRows) {
    public long total(ToLongFunction<YtCommit> count) {
      return commits.values().stream().mapToLong(count).sum();
    }

    public List<String> reasons() {
      return badRows.values().stream().map(bad -> bad.getFailure().getDescription()).toList();
    }
  }

  protected SinkTest(Mode mode) {
    this(mode, TestCluster.start());
  }

  protected SinkTest(Mode mode, TestCluster cluster) {
    this.cluster = cluster;
    this.connection = cluster.connection();
    this.mode = mode;
    this.pipeline = newPipeline();
  }

  /** Returns how many times a test may wait as long as it is allowed to. */
  protected int patiences() {
    return 2;
  }

  @After
  public final void closeCluster() {
    cluster.close();
  }

  /**
   * Skips the test on a real cluster. A test that needs this only while its job runs must call
   * {@link #needsEmulator} first, or the job would outlive it.
   */
  protected final YtEmulator emulator() {
    return cluster.emulator();
  }

  protected final void needsEmulator() {
    YtEmulator unused = emulator();
  }

  protected final Pipeline newPipeline() {
    return Pipeline.create(mode.options());
  }

  protected <T> YtSortedTableIO.Write<T> writeTo(String table) {
    return YtSortedTableIO.<T>write()
        .withConnection(connection)
        .to(table)
        .withBackoffDuration(Duration.millis(10));
  }

  protected PCollection<Long> numbers(long count) {
    return mode.numbers(pipeline, count);
  }

  /** Applies a write with an error handler. */
  protected <T> Outputs collect(PCollection<T> input, YtSortedTableIO.Write<T> write) {
    Collector<BadRecord> badRows = new Collector<>();
    try (ErrorHandler.BadRecordErrorHandler<?> handler =
        pipeline.registerBadRecordErrorHandler(badRows)) {
      PCollection<YtCommit> commits = input.apply(write.withErrorHandler(handler)).getCommits();
      return new Outputs(commits, Collector.of(commits), badRows);
    }
  }

  /** Runs the pipeline to its end, and makes a new one. */
  protected PipelineResult run() {
    PipelineResult result = pipeline.run();
    assertEquals(PipelineResult.State.DONE, result.waitUntilFinish());
    pipeline = newPipeline();
    return result;
  }

  protected Future<PipelineResult> start() {
    FutureTask<PipelineResult> job = new FutureTask<>(this::run);
    Thread thread = new Thread(job, "pipeline");
    thread.setDaemon(true);
    thread.start();
    return job;
  }

  /** Returns the stack trace of a job that must fail. */
  protected String failure() {
    return Throwables.getStackTraceAsString(assertThrows(RuntimeException.class, this::run));
  }

  /** Checks that building or launching a pipeline fails with a message, and makes a new one. */
  protected void assertRefusedAtLaunch(Runnable build, String... parts) {
    String message = refusalOf(build);
    for (String part : parts) {
      assertThat(message, containsString(part));
    }
  }

  /** Returns the message with which building or launching a pipeline fails, and makes a new one. */
  protected String refusalOf(Runnable build) {
    ThrowingRunnable launch =
        () -> {
          build.run();
          run();
        };
    String message = assertThrows(IllegalArgumentException.class, launch).getMessage();
    pipeline = newPipeline();
    return message;
  }

  protected void remove(String path) {
    cluster.execute("remove", "{path=\"" + path + "\";recursive=%true}");
  }

  protected static long counter(PipelineResult result, String name) {
    return metric(result.metrics().allMetrics().getCounters(), name, value -> value).stream()
        .mapToLong(Long::longValue)
        .sum();
  }

  protected static <M, T> List<T> metric(
      Iterable<MetricResult<M>> metrics, String name, Function<M, T> read) {
    // Beam's portable runner lists a result twice: as of a bundle's last progress report, then
    // final.
    Map<MetricKey, MetricResult<M>> latest = new LinkedHashMap<>();
    metrics.forEach(metric -> latest.put(metric.getKey(), metric));
    return latest.values().stream()
        .filter(metric -> metric.getName().getName().equals(name))
        // DirectRunner's attempted values can lag behind a finished job, and Flink has no others.
        .map(metric -> metric.hasCommitted() ? metric.getCommitted() : metric.getAttempted())
        .map(read)
        .toList();
  }
}

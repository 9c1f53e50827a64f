package io.github.ytbeam.it.write;

import static io.github.ytbeam.it.harness.Conditions.PATIENCE;
import static io.github.ytbeam.it.harness.Conditions.await;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.toMap;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.hasEntry;
import static org.hamcrest.Matchers.hasItem;
import static org.hamcrest.Matchers.not;

import com.google.common.collect.Sets;
import io.github.ytbeam.YtConnection;
import io.github.ytbeam.client.ProxyAddress;
import io.github.ytbeam.emulator.YtEmulator;
import io.github.ytbeam.emulator.YtFault;
import io.github.ytbeam.it.harness.Logs;
import io.github.ytbeam.it.harness.Mode;
import io.github.ytbeam.it.harness.Orders;
import io.github.ytbeam.it.harness.SinkTest;
import io.github.ytbeam.sorted.YtSortedTableIO;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import org.apache.beam.runners.direct.DirectOptions;
import org.apache.beam.runners.flink.FlinkPipelineOptions;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.metrics.Lineage;
import org.apache.beam.sdk.metrics.StringSetResult;
import org.apache.beam.sdk.runners.TransformHierarchy;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.display.DisplayData;
import org.apache.beam.sdk.util.construction.PipelineTranslation;
import org.apache.beam.sdk.values.Row;
import org.joda.time.Duration;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/** What an operator sees, and must not see. */
public class OperatorTest extends SinkTest {
  private static final String TOKEN = "ytct-0badc0de-secret";

  @Rule public final TemporaryFolder folder = new TemporaryFolder();

  public OperatorTest() {
    super(Mode.DIRECT_BATCH);
  }

  @Before
  public void createTable() {
    cluster.createTable(Orders.PATH, Orders.TABLE_SCHEMA);
  }

  @Test
  public void displayDataShowsTheSettings() {
    Map<String, String> shown =
        DisplayData.from(writeTo(Orders.PATH).withMaxRowsPerBatch(7)).items().stream()
            .collect(toMap(DisplayData.Item::getKey, item -> String.valueOf(item.getValue())));

    assertThat(
        shown,
        allOf(
            hasEntry("table", Orders.PATH),
            hasEntry("address", cluster.address()),
            hasEntry("writeMode", "UPDATE"),
            hasEntry("deliveryGuarantee", "AT_LEAST_ONCE"),
            hasEntry("maxRowsPerBatch", "7")));
  }

  @Test
  public void lineageNamesClusterAndTable() {
    Orders.of(numbers(10)).apply(writeTo(Orders.PATH));

    assertThat(
        Lineage.query(run().metrics(), Lineage.Type.SINK),
        contains(
            allOf(
                containsString("ytsaurus:"),
                containsString(ProxyAddress.parse(cluster.address()).host()),
                containsString(Orders.PATH))));
  }

  @Test
  public void aRetryShowsInTheLogAndTheMetricsWithoutRowValues() {
    emulator().inject(YtFault.refuse(1703, "Node is out of tablet memory").times(1));
    Orders.of(numbers(1)).apply(writeTo(Orders.PATH));

    try (Logs logs = new Logs("io.github.ytbeam")) {
      PipelineResult result = run();

      assertThat(logs.containing("out of tablet memory"), contains(containsString(Orders.PATH)));
      assertThat(logs.containing("customer 0"), empty());
      assertThat(
          metric(
              result.metrics().allMetrics().getStringSets(),
              "errors",
              StringSetResult::getStringSet),
          hasItem(contains("1703 ALL_WRITES_DISABLED")));
    }
  }

  @Test
  public void theTokenIsInNoGraphDisplayDataLogOrError() throws IOException {
    Path tokenFile = Files.writeString(folder.newFile().toPath(), TOKEN + "\n");
    try (YtEmulator guarded = YtEmulator.builder().withToken(TOKEN).start();
        Logs ours = new Logs("io.github.ytbeam");
        Logs http = new Logs("org.apache.hc.client5")) {
      guarded.createTable(Orders.PATH, Orders.TABLE_SCHEMA);
      guarded.inject(YtFault.refuse(901, "Access denied for OAuth " + TOKEN));
      YtSortedTableIO.Write<Row> write =
          this.<Row>writeTo(Orders.PATH)
              .withConnection(
                  YtConnection.to(guarded.address()).withTokenFile(tokenFile.toString()))
              .withMaxRetryDuration(Duration.millis(100));
      Orders.of(numbers(1)).apply(write);
      String graph = PipelineTranslation.toProto(pipeline) + serializedFunctions();

      String failure = failure();

      assertThat(failure, allOf(containsString("Access denied"), not(containsString(TOKEN))));
      assertThat(ours.containing("Access denied"), not(empty()));
      assertThat(ours.containing(TOKEN), empty());
      assertThat(http.containing(TOKEN), empty());
      assertThat(DisplayData.from(write).toString(), not(containsString(TOKEN)));
      assertThat(graph, allOf(containsString(tokenFile.toString()), not(containsString(TOKEN))));
    }
  }

  @Test
  public void aRefusedTokenFailsTheLaunch() throws IOException {
    Path tokenFile = Files.writeString(folder.newFile().toPath(), TOKEN);
    try (YtEmulator guarded = YtEmulator.builder().withToken("another").start()) {
      Orders.of(numbers(1))
          .apply(
              this.<Row>writeTo(Orders.PATH)
                  .withConnection(
                      YtConnection.to(guarded.address()).withTokenFile(tokenFile.toString())));

      assertThat(
          failure(),
          allOf(
              containsString("token was missing or refused"),
              containsString(tokenFile.toString()),
              not(containsString(TOKEN))));
    }
  }

  @Test
  public void cancellingAJobEndsItsWaitsAndThreads() throws IOException {
    // A DirectRunner job that fails can leave a bundle running.
    Set<Thread> earlier = commitThreads();
    YtFault.Handle outage = emulator().inject(YtFault.refuse(1703));
    FlinkPipelineOptions options = Mode.FLINK_STREAMING.options().as(FlinkPipelineOptions.class);
    options.setAttachedMode(false);
    pipeline = Pipeline.create(options);
    Orders.of(Mode.FLINK_STREAMING.numbers(pipeline, 10))
        .apply(this.<Row>writeTo(Orders.PATH).withBackoffDuration(Duration.standardHours(1)));

    PipelineResult job = pipeline.run();
    outage.awaitHits(1, PATIENCE);
    job.cancel();

    await("the sink's threads have ended", () -> earlier.containsAll(commitThreads()));
  }

  @Test
  public void cancellingOnDirectRunnerEndsAWaitForTheTable() throws IOException {
    YtFault.Handle missing = emulator().inject(YtFault.refuse(500).on("get"));
    pipeline.getOptions().as(DirectOptions.class).setBlockOnRun(false);
    Orders.of(numbers(1))
        .apply(
            this.<Row>writeTo(Orders.PATH)
                .withoutValidation()
                .withBackoffDuration(Duration.standardHours(1)));

    PipelineResult job = pipeline.run();
    missing.awaitHits(1, PATIENCE);
    job.cancel();

    await(
        "no thread waits for a retry",
        () ->
            Thread.getAllStackTraces().values().stream()
                .flatMap(Arrays::stream)
                .noneMatch(frame -> frame.getClassName().endsWith("ShardPacker")));
  }

  private static Set<Thread> commitThreads() {
    return Sets.filter(
        Thread.getAllStackTraces().keySet(), t -> t.getName().startsWith("ytbeam-commit"));
  }

  /** The graph holds functions compressed, where no search would find a token. */
  private String serializedFunctions() throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    ObjectOutputStream out = new ObjectOutputStream(bytes);
    pipeline.traverseTopologically(
        new Pipeline.PipelineVisitor.Defaults() {
          @Override
          public void visitPrimitiveTransform(TransformHierarchy.Node node) {
            if (node.getTransform() instanceof ParDo.MultiOutput<?, ?> parDo) {
              try {
                out.writeObject(parDo.getFn());
              } catch (IOException e) {
                throw new AssertionError(e);
              }
            }
          }
        });
    out.close();
    return bytes.toString(ISO_8859_1);
  }
}

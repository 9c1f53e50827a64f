package io.github.ytbeam.it.once;

import static io.github.ytbeam.it.harness.TestCluster.rooted;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.anyOf;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.not;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import com.google.common.collect.Lists;
import com.google.common.net.InetAddresses;
import io.github.ytbeam.DeliveryGuarantee;
import io.github.ytbeam.emulator.YtEmulator;
import io.github.ytbeam.it.harness.Counters;
import io.github.ytbeam.it.harness.Logs;
import io.github.ytbeam.it.harness.Mode;
import io.github.ytbeam.it.harness.SinkTest;
import io.github.ytbeam.it.harness.TestCluster;
import io.github.ytbeam.launch.LaunchException;
import io.github.ytbeam.launch.Problem;
import io.github.ytbeam.portable.SortedWriteProvider;
import io.github.ytbeam.portable.StaticReadProvider;
import io.github.ytbeam.portable.StaticWriteProvider;
import io.github.ytbeam.sorted.YtSortedTableIO;
import io.github.ytbeam.sorted.model.YtTableSpec;
import io.github.ytbeam.statictable.YtStaticTableIO;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.List;
import java.util.Map;
import org.apache.beam.runners.direct.DirectRunner;
import org.apache.beam.runners.flink.FlinkPipelineOptions;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineRunner;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.transforms.SchemaTransform;
import org.apache.beam.sdk.schemas.transforms.SchemaTransformProvider;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionRowTuple;
import org.apache.beam.sdk.values.Row;
import org.junit.Test;

/** What holds for a launch as a whole, whichever way it is made. */
public class PreflightTest extends SinkTest {
  private static final Schema DELTA =
      Schema.builder().addInt64Field("id").addInt64Field("rows").build();

  private final YtSortedTableIO.Write<Long> counters = Counters.write(connection);

  public PreflightTest() {
    super(Mode.DIRECT_BATCH);
  }

  @Test
  public void allSinksMistakesComeInOneMessageAndNothingIsCreated() {
    PCollection<Long> numbers = numbers(1);
    numbers.apply("Good", counters.withCreateIfNeeded(YtTableSpec.ofSchema(Counters.SCHEMA)));
    numbers.apply("Bad", counters.to(rooted("//home/missing")));
    numbers.apply("Worse", counters.to(rooted("//home/absent")));

    LaunchException refusal = assertThrows(LaunchException.class, this::run);

    assertThat(
        Lists.transform(refusal.problems(), Problem::subject),
        contains(
            containsString(rooted("//home/missing")), containsString(rooted("//home/absent"))));
    assertEquals(
        "{\"value\"=%false}",
        cluster.execute("exists", rooted("{path=\"//home/stats\"}")).replace(";", ""));
  }

  @Test
  public void aRunnerThatIsCalledDirectlyWritesNothingExactlyOnce() {
    cluster.createTable(Counters.PATH, Counters.SCHEMA);
    numbers(1).apply(counters);

    RuntimeException failure =
        assertThrows(
            RuntimeException.class,
            () -> DirectRunner.fromOptions(pipeline.getOptions()).run(pipeline));

    assertThat(failure.getMessage(), containsString("Launch it with Pipeline.run()"));
    assertThat(cluster.readTable(Counters.PATH), empty());
  }

  @Test
  public void onePathOnTwoClustersMayHaveOneRunId() {
    try (YtEmulator east = YtEmulator.start()) {
      PCollection<Long> numbers = numbers(10);
      for (TestCluster each : List.of(cluster, TestCluster.of(east))) {
        each.createTable(Counters.PATH, Counters.SCHEMA);
        numbers.apply(each.address(), Counters.write(each.connection()).withRunId("monday"));
      }
      run();

      Counters.assertExact(cluster, 10);
      Counters.assertExact(TestCluster.of(east), 10);
    }
  }

  @Test
  public void theFlinkOptionIsSetOnceForAnyConnectorInTheOptionsThatTheJobRunsWith() {
    cluster.createStaticTable(rooted("//tmp/static"), "[{name=id;type=int64}]");
    for (String name : List.of("First", "Second")) {
      pipeline.apply(
          name, YtStaticTableIO.read().withConnection(connection).from(rooted("//tmp/static")));
    }
    FlinkPipelineOptions flink = Mode.FLINK_BATCH.options().as(FlinkPipelineOptions.class);

    try (Logs logs = new Logs("io.github.ytbeam.launch")) {
      pipeline.run(flink).waitUntilFinish();

      assertTrue(flink.getFinishBundleBeforeCheckpointing());
      assertThat(logs.containing("--finishBundleBeforeCheckpointing"), hasSize(1));
    }
  }

  @Test
  public void aSumThatIsNotListedIsRefusedAndAnEmptyListReplacesIt() {
    cluster.createTable(Counters.PATH, Counters.SCHEMA);
    cluster.insertRows(Counters.PATH, "{id=1;rows=500}");
    YtSortedTableIO.Write<Row> once =
        this.<Row>writeTo(Counters.PATH).withDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE);

    deltas().apply(once);
    LaunchException refusal = assertThrows(LaunchException.class, this::run);
    assertThat(
        Lists.transform(refusal.problems(), Problem::description),
        contains(containsString("\"rows\" has the aggregate sum")));
    pipeline = newPipeline();
    deltas().apply(once.withoutValidation());
    assertThat(failure(), containsString("list it in withAggregateColumns()"));
    assertEquals(500, Counters.rowsCounted(cluster));

    pipeline = newPipeline();
    deltas().apply(once.withAggregateColumns());
    run();
    assertEquals(1, Counters.rowsCounted(cluster));
  }

  @Test
  public void twoStepsOfAnotherSdkCannotShareARunId() throws Exception {
    cluster.createTable(Counters.PATH, Counters.SCHEMA);
    Map<SchemaTransformProvider, Map<String, Object>> sinks =
        Map.of(
            new SortedWriteProvider(),
            Map.of(
                "table",
                Counters.PATH,
                "delivery_guarantee",
                "EXACTLY_ONCE",
                "run_id",
                "monday",
                "aggregate_columns",
                List.of("rows")),
            new StaticWriteProvider(),
            Map.of("table", rooted("//tmp/static"), "write_mode", "APPEND", "run_id", "monday"));
    for (Map.Entry<SchemaTransformProvider, Map<String, Object>> sink : sinks.entrySet()) {
      pipeline = expansionService();
      for (String step : List.of("First", "Second")) {
        PCollectionRowTuple.of("input", deltas())
            .apply(step, configure(sink.getKey(), sink.getValue(), cluster.portableConnection()));
      }
      pipeline.getOptions().setRunner(DirectRunner.class);

      RuntimeException failure =
          assertThrows(
              RuntimeException.class,
              () -> DirectRunner.fromOptions(pipeline.getOptions()).run(pipeline));

      assertThat(failure.getMessage(), containsString("Give each step its own run_id"));
    }
  }

  @Test
  public void aReadOfAnotherSdkIsSentOnlyToOptionsThatItHas() throws Exception {
    cluster.execute("create", rooted("{type=table;path=\"//tmp/bare\"}"));
    // The socket holds a port, and does not listen on it.
    try (Socket deaf = new Socket()) {
      deaf.bind(new InetSocketAddress(InetAddresses.forString("127.0.0.1"), 0));
      Map<String, Object> unreachable = Map.of("proxy", "127.0.0.1:" + deaf.getLocalPort());
      for (Map<String, Object> proxy : List.of(cluster.portableConnection(), unreachable)) {
        SchemaTransform read =
            configure(
                new StaticReadProvider(), Map.of("tables", List.of(rooted("//tmp/bare"))), proxy);
        Pipeline foreign = expansionService();

        assertThat(
            assertThrows(
                    IllegalArgumentException.class,
                    () -> PCollectionRowTuple.empty(foreign).apply(read))
                .getMessage(),
            allOf(
                anyOf(
                    containsString("give the table a schema"),
                    containsString("check the address.")),
                not(containsString("validation"))));
      }
    }
  }

  @SuppressWarnings("unchecked")
  private static Pipeline expansionService() throws ClassNotFoundException {
    PipelineOptions options = PipelineOptionsFactory.create();
    options.setRunner(
        (Class<? extends PipelineRunner<?>>)
            Class.forName(
                "org.apache.beam.sdk.expansion.service.ExpansionService$NotRunnableRunner"));
    return Pipeline.create(options);
  }

  private static SchemaTransform configure(
      SchemaTransformProvider provider, Map<String, Object> own, Map<String, Object> shared) {
    return provider.from(
        Row.withSchema(provider.configurationSchema())
            .withFieldValues(own)
            .withFieldValues(shared)
            .build());
  }

  private PCollection<Row> deltas() {
    return pipeline.apply(
        Create.of(Row.withSchema(DELTA).addValues(1L, 1L).build()).withRowSchema(DELTA));
  }
}

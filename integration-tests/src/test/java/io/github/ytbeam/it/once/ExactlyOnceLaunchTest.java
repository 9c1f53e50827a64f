package io.github.ytbeam.it.once;

import static io.github.ytbeam.it.harness.TestCluster.rooted;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNotEquals;

import io.github.ytbeam.DeliveryGuarantee;
import io.github.ytbeam.YtConnection;
import io.github.ytbeam.YtTransport;
import io.github.ytbeam.emulator.YtEmulator;
import io.github.ytbeam.emulator.YtFault;
import io.github.ytbeam.it.harness.Counters;
import io.github.ytbeam.it.harness.Mode;
import io.github.ytbeam.it.harness.RequestBalancer;
import io.github.ytbeam.it.harness.SinkTest;
import io.github.ytbeam.sorted.YtSortedTableIO;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.beam.runners.flink.FlinkPipelineOptions;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.options.ValueProvider;
import org.apache.beam.sdk.transforms.Create;
import org.joda.time.Duration;
import org.junit.Before;
import org.junit.Test;

/** A set-up that could not keep the promise is refused, with its remedy. */
public class ExactlyOnceLaunchTest extends SinkTest {
  private static final String OTHER = rooted("//home/other");

  private final YtSortedTableIO.Write<Long> counters = Counters.write(connection);

  public ExactlyOnceLaunchTest() {
    super(Mode.DIRECT_STREAMING);
  }

  @Before
  public void createTable() {
    cluster.createTable(Counters.PATH, Counters.SCHEMA);
  }

  @Test
  public void aggregatesOrALedgerWithoutExactlyOnce() {
    YtSortedTableIO.Write<Long> atLeastOnce =
        counters.withDeliveryGuarantee(DeliveryGuarantee.AT_LEAST_ONCE);

    assertRefused(atLeastOnce, "withAggregateColumns()", "DeliveryGuarantee.EXACTLY_ONCE");
    assertRefused(atLeastOnce.withAggregateColumns().withRunId("a"), "run id", "EXACTLY_ONCE");
  }

  @Test
  public void aListedColumnThatDoesNotAggregateOrGetsNoValues() {
    assertRefused(
        counters.withAggregateColumns("id", "rowz", "gauge").withColumnFilter("id", "rows"),
        "\"id\" is in withAggregateColumns() but does not aggregate; drop it",
        "\"rowz\" is in withAggregateColumns() but not in the table",
        "\"gauge\" is in withAggregateColumns(), but would get no deltas");
  }

  @Test
  public void withoutValidationAListedColumnThatDoesNotAggregateFailsTheJob() {
    numbers(1).apply(counters.withAggregateColumns("id").withoutValidation());

    assertThat(failure(), containsString("does not aggregate"));
  }

  @Test
  public void aRequiredAggregateBesideOneThatIsReplaced() {
    cluster.createTable(OTHER, Counters.SCHEMA.replaceFirst("=sum", "=sum;required=%true"));

    assertRefused(counters.to(OTHER), "\"rows\" is required and aggregates", "list every");
  }

  @Test
  public void twoWritesWithOneRunId() {
    numbers(1).apply("First", counters.withRunId("job"));

    assertRefusedAtLaunch(
        () -> pipeline.apply("More", Create.of(1L)).apply("Second", counters.withRunId("job")),
        "[First, Second] have the same table and run id");
  }

  @Test
  public void aTableWithoutAtomicity() {
    cluster.execute(
        "create",
        "{type=table;path=\"%s\";attributes={dynamic=%%true;atomicity=none;schema=%s}}"
            .formatted(OTHER, Counters.SCHEMA));
    cluster.execute("mount_table", "{path=\"" + OTHER + "\"}");

    assertRefused(counters.to(OTHER), "atomicity=none", "set atomicity=full");
  }

  @Test
  public void aLedgerOnAnotherCluster() {
    assertRefused(
        counters
            .withConnection(connection.withCluster("far", "127.0.0.1:1"))
            .withLedgerTable(rooted("far://home/ledger")),
        rooted("far://home/ledger"),
        "on that table's cluster");
  }

  @Test
  public void aLedgerThatIsSomethingElse() {
    assertRefused(
        counters.withLedgerTable(Counters.PATH), "the table that is written", "withLedgerTable()");
    assertRefused(
        counters.withLedgerTable(rooted("//home/stats")), "is something else", "withLedgerTable()");
  }

  @Test
  public void aLedgerThatForgetsTooSoon() {
    numbers(0).apply(counters.withLedgerRetention(Duration.standardHours(1)));
    run();

    assertRefused(counters, "keeps rows for 3600000 ms", "max_data_ttl");
  }

  @Test
  public void noRightToCreateTheLedger() {
    // The first table is the stand-in that the check of permissions makes.
    emulator().inject(YtFault.refuse(901, "Access denied").on("create").skip(1));

    assertRefused(counters, Counters.LEDGER, "Access denied", "withLedgerTable()");
  }

  @Test
  public void flinkWithoutCheckpointsEvenWithoutValidation() {
    FlinkPipelineOptions options = Mode.FLINK_STREAMING.options().as(FlinkPipelineOptions.class);
    options.setCheckpointingInterval(-1L);
    pipeline = Pipeline.create(options);

    assertRefused(counters.withoutValidation(), "set --checkpointingInterval");
  }

  @Test
  public void flinkWithCheckpointsThatRepeatElements() {
    FlinkPipelineOptions options = Mode.FLINK_STREAMING.options().as(FlinkPipelineOptions.class);
    options.setCheckpointingMode("AT_LEAST_ONCE");
    pipeline = Pipeline.create(options);

    assertRefused(counters, "set --checkpointingMode=EXACTLY_ONCE");
  }

  @Test
  public void aBalancerThatScattersTransactionsIsNamedAndNotRetriedForEver() throws IOException {
    try (YtEmulator emulator = YtEmulator.builder().withDataProxies(2).start();
        RequestBalancer balancer = new RequestBalancer(emulator.dataProxyAddresses())) {
      emulator.createTable(Counters.PATH, Counters.SCHEMA);
      YtSortedTableIO.Write<Long> scattered =
          counters.withConnection(
              YtConnection.to(balancer.address())
                  .withTransport(YtTransport.HTTP)
                  .withProxyDiscovery(false));

      assertRefused(scattered, "is a balancer", "discovery on");
      numbers(1).apply(scattered.withoutValidation());
      assertThat(failure(), containsString("is a balancer"));
    }
  }

  @Test
  public void aTemplatesRunIdIsReadOnTheWorkers() {
    numbers(10).apply(counters.withRunId(new RunTimeId(Thread.currentThread().getName())));

    run();

    Counters.assertExact(cluster, 10);
    assertEquals(
        List.of(Map.of("run_id", "from the template")),
        cluster.selectRows("run_id from [" + Counters.LEDGER + "] group by run_id"));
  }

  private record RunTimeId(String launcher) implements ValueProvider<String> {
    @Override
    public String get() {
      assertNotEquals("Read at launch", launcher, Thread.currentThread().getName());
      return "from the template";
    }

    @Override
    public boolean isAccessible() {
      return false;
    }
  }

  private void assertRefused(YtSortedTableIO.Write<Long> write, String... parts) {
    assertRefusedAtLaunch(() -> numbers(1).apply(write), parts);
    assertThat(cluster.readTable(Counters.PATH), empty());
  }
}

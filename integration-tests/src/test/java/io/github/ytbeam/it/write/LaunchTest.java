package io.github.ytbeam.it.write;

import static io.github.ytbeam.it.harness.TestCluster.rooted;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.empty;
import static org.junit.Assume.assumeTrue;

import io.github.ytbeam.YtConnection;
import io.github.ytbeam.YtOptions;
import io.github.ytbeam.emulator.YtFault;
import io.github.ytbeam.it.harness.Conditions;
import io.github.ytbeam.it.harness.Mode;
import io.github.ytbeam.it.harness.Orders;
import io.github.ytbeam.it.harness.SinkTest;
import io.github.ytbeam.sorted.YtSortedTableIO;
import io.github.ytbeam.sorted.model.YtMutation;
import io.github.ytbeam.sorted.model.YtWriteMode;
import java.util.concurrent.Future;
import org.apache.beam.sdk.values.Row;
import org.joda.time.Duration;
import org.junit.Before;
import org.junit.Test;

/** Mistakes in the set-up fail before the job starts, and name their remedy. */
public class LaunchTest extends SinkTest {
  private static final String OTHER = rooted("//tmp/other");
  private final YtSortedTableIO.Write<Row> orders = writeTo(Orders.PATH);

  public LaunchTest() {
    super(Mode.DIRECT_BATCH);
  }

  @Before
  public void createTable() {
    cluster.createTable(Orders.PATH, Orders.TABLE_SCHEMA);
  }

  @Test
  public void aClusterThatIsDown() {
    emulator().close();

    assertRefused(orders, emulator().address(), "cannot be reached");
  }

  @Test
  public void aClusterThatStaysSilent() {
    emulator().inject(YtFault.hang().on("get"));

    assertRefused(
        orders.withConnection(connection.withRequestTimeout(Duration.millis(300))),
        emulator().address(),
        "cannot be reached");
  }

  @Test
  public void aMissingTable() {
    assertRefused(writeTo(OTHER), OTHER, "does not exist");
  }

  @Test
  public void aFolder() {
    assertRefused(writeTo(rooted("//home/shop")), rooted("//home/shop is a map_node"));
  }

  @Test
  public void aStaticTable() {
    cluster.execute("create", "{type=table;path=\"" + OTHER + "\";recursive=%true}");

    assertRefused(writeTo(OTHER), OTHER + " is a static table");
  }

  @Test
  public void anOrderedTable() {
    cluster.createTable(OTHER, "[{name=id;type=int64}]");

    assertRefused(writeTo(OTHER), OTHER + " is an ordered table");
  }

  @Test
  public void aFrozenTable() {
    cluster.execute("freeze_table", "{path=\"" + Orders.PATH + "\"}");

    assertRefused(orders, "yt unfreeze-table " + Orders.PATH);
  }

  @Test
  public void everyMisfitIsListedAtOnce() {
    cluster.createTable(
        OTHER,
        """
        [{name=order_id;type=int64;sort_order=ascending};{name=customer;type=int64};
         {name=total;type=double};{name=status;type=string;required=%true}]
        """);
    cluster.execute("unmount_table", "{path=\"" + OTHER + "\"}");

    assertRefused(
        writeTo(OTHER),
        "yt mount-table " + OTHER,
        "Column \"order_id\" is part of the key",
        "Column \"customer\" does not fit",
        "Column \"status\" is required",
        "Field \"id\" has no column");
  }

  @Test
  public void aFilterWithoutTheKeyOrWithAnUnknownName() {
    assertRefused(
        orders.withColumnFilter("total", "totl"),
        "Column \"id\" is part of the key; add it",
        "Column \"totl\" is to be written but is not in the table");
  }

  @Test
  public void anUpdateOfNothingButTheKey() {
    assertRefused(orders.withColumnFilter("id"), "An update needs a column besides the key");
  }

  @Test
  public void aClusterNameWithoutAnAddress() {
    assertRefused(writeTo(rooted("hahn://tmp/t")), "withCluster(\"hahn\", address)");
  }

  @Test
  public void optionsThatContradictOrAreMissing() {
    assertRefused(YtSortedTableIO.write(), "No table is given");
    assertRefused(
        orders.withMutationFn(YtMutation::update).withWriteMode(YtWriteMode.DELETE),
        "Each mutation has its own mode");
    assertRefusedAtLaunch(() -> numbers(1).apply(writeTo(Orders.PATH)), "no Beam schema");
  }

  @Test
  public void optionsOutOfRange() {
    assertRefusedAtLaunch(() -> orders.withMaxRowsPerBatch(0), "from 1 to 2000");
    assertRefusedAtLaunch(() -> orders.withMaxRowsPerBatch(2001), "from 1 to 2000");
    assertRefusedAtLaunch(() -> orders.withMaxBytesPerBatch((10 << 20) + 1), "from 1 to 10485760");
    assertRefusedAtLaunch(() -> orders.withMaxBufferingDuration(Duration.ZERO), "above zero");
    assertRefusedAtLaunch(() -> orders.withBackoffDuration(Duration.ZERO), "above zero");
    assertRefusedAtLaunch(() -> orders.withTabletRefreshPeriod(Duration.ZERO), "above zero");
    assertRefusedAtLaunch(
        () -> orders.withMaxRetryDuration(Duration.millis(-1)), "not be negative");
    assertRefusedAtLaunch(() -> orders.to("home/orders"), "home/orders");
  }

  @Test
  public void theAddressMayComeFromTheOptions() {
    assumeTrue(
        "The options hold only an address, and this cluster needs more",
        connection.equals(YtConnection.to(cluster.address())));
    pipeline.getOptions().as(YtOptions.class).setYtProxy(cluster.address());
    Orders.of(numbers(5)).apply(YtSortedTableIO.<Row>write().to(Orders.PATH));
    run();
    Orders.assertStored(cluster, 5);
  }

  @Test
  public void theAddressMayComeByName() {
    Orders.of(numbers(9))
        .apply(
            orders
                .to("<cluster=hahn>" + Orders.PATH)
                .withConnection(connection.withCluster("hahn", cluster.address())));
    run();
    Orders.assertStored(cluster, 9);
  }

  @Test
  public void withoutValidationTheWorkersWaitForTheTable() throws Exception {
    YtFault.Handle missing = emulator().inject(YtFault.refuse(500).on("get"));
    Orders.of(numbers(5)).apply(orders.withoutValidation());

    Future<?> job = start();
    missing.awaitHits(3, Conditions.PATIENCE);
    missing.close();
    job.get();

    Orders.assertStored(cluster, 5);
  }

  private void assertRefused(YtSortedTableIO.Write<Row> write, String... parts) {
    assertRefusedAtLaunch(() -> Orders.of(numbers(1)).apply(write), parts);
    cluster.ifEmulated(emulator -> assertThat(emulator.transactions(), empty()));
  }
}

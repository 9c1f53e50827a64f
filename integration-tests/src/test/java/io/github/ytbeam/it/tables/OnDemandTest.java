package io.github.ytbeam.it.tables;

import static io.github.ytbeam.it.harness.Conditions.PATIENCE;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.greaterThan;
import static org.hamcrest.Matchers.lessThanOrEqualTo;
import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;

import io.github.ytbeam.DeliveryGuarantee;
import io.github.ytbeam.emulator.YtFault;
import io.github.ytbeam.emulator.YtTransactionRecord;
import io.github.ytbeam.it.harness.Mode;
import io.github.ytbeam.it.harness.Orders;
import io.github.ytbeam.it.harness.SinkTest;
import io.github.ytbeam.sorted.YtSortedTableIO;
import io.github.ytbeam.sorted.model.YtMutation;
import io.github.ytbeam.sorted.model.YtTableSpec;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.stream.LongStream;
import org.apache.beam.runners.direct.DirectOptions;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.logicaltypes.FixedPrecisionNumeric;
import org.apache.beam.sdk.schemas.logicaltypes.SqlTypes;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.joda.time.Duration;
import org.junit.Test;

/** Tables that the sink creates. */
public class OnDemandTest extends SinkTest {
  private static final String KEY_AND_VALUE =
      "[{name=id;type=int64;sort_order=ascending};{name=n;type=int64}]";
  private static final YtTableSpec SPEC = YtTableSpec.keyedBy("id").withHashTablets(16);

  private final YtSortedTableIO.Write<Row> orders =
      this.<Row>writeTo(Orders.PATH).withCreateIfNeeded(SPEC);

  public OnDemandTest() {
    super(Mode.DIRECT_BATCH);
  }

  @Test
  public void theSchemaIsDerivedAndAttributesArePassedOn() {
    String bundle = cluster.isReal() ? "default" : "shop";
    Orders.of(numbers(200))
        .apply(
            orders
                .withCreateIfNeeded(
                    SPEC.withAttribute("tablet_cell_bundle", bundle)
                        .withAttribute("max_data_ttl", 3_601_000))
                .withDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE));

    run();

    Orders.assertStored(cluster, 200);
    assertThat(attribute(Orders.PATH, "schema"), containsString("farm_hash([id])"));
    assertThat(attribute(Orders.PATH, "max_data_ttl"), containsString("3601000"));
    assertThat(attribute(Orders.PATH + ".ledger", "tablet_cell_bundle"), containsString(bundle));
    cluster.ifEmulated(
        emulator -> {
          for (YtTransactionRecord transaction : emulator.transactions()) {
            assertThat(transaction.tablets(Orders.PATH).size(), lessThanOrEqualTo(1));
          }
        });
  }

  @Test
  public void nestedAndLogicalTypesGetColumnsThatTakeThem() {
    Schema address = Schema.builder().addStringField("city").addNullableInt16Field("floor").build();
    Schema schema =
        Schema.builder()
            .addStringField("hash")
            .addRowField("address", address)
            .addMapField("tags", Schema.FieldType.STRING, Schema.FieldType.DOUBLE)
            .addLogicalTypeField("price", FixedPrecisionNumeric.of(10, 2))
            .addLogicalTypeField("day", SqlTypes.DATE)
            .build();
    Row row =
        Row.withSchema(schema)
            .addValues(
                "a",
                Row.withSchema(address).addValues("Oslo", (short) 3).build(),
                Map.of("t", 0.5),
                new BigDecimal("19.99"),
                LocalDate.ofEpochDay(9))
            .build();
    pipeline
        .apply(Create.of(row).withRowSchema(schema))
        .apply(orders.withCreateIfNeeded(YtTableSpec.keyedBy("hash").withHashTablets(2)));

    run();

    Map<String, Object> stored = cluster.readTable(Orders.PATH).get(0);
    assertEquals(
        List.of("_hash", "hash", "address", "tags", "price", "day"), List.copyOf(stored.keySet()));
    assertEquals(Map.of("city", "Oslo", "floor", 3L), stored.get("address"));
    assertEquals(List.of(List.of("t", 0.5)), stored.get("tags"));
    assertArrayEquals(HexFormat.of().parseHex("80000000000007cf"), (byte[]) stored.get("price"));
    assertEquals(9L, stored.get("day"));
  }

  @Test
  public void eightWorkersRaceToCreateOneTable() throws Exception {
    YtFault.Handle creating = emulator().inject(YtFault.hang().on("create"));
    pipeline.getOptions().as(DirectOptions.class).setTargetParallelism(16);
    for (int worker = 0; worker < 8; worker++) {
      pipeline
          .apply("Number" + worker, Create.of((long) worker))
          .apply(
              "Write" + worker,
              this.<Long>writeTo(Orders.PATH)
                  .withCreateIfNeeded(YtTableSpec.ofSchema(KEY_AND_VALUE).withHashTablets(16))
                  .withMutationFn(n -> YtMutation.update(Map.of("id", n, "n", n)))
                  .withoutValidation());
    }
    Future<?> job = start();
    creating.awaitHits(8, PATIENCE);
    creating.close();
    job.get();

    assertEquals(
        LongStream.range(0, 8).mapToObj(n -> Map.of("id", n, "n", n)).toList(),
        cluster.selectRows("id, n from [" + Orders.PATH + "] order by id limit 100"));
    assertSixteenTablets();
  }

  @Test
  public void aTableWhoseCreatorDiedBeforeMountingItIsMountedByTheNextWorker() {
    YtFault.Handle death = emulator().inject(YtFault.dropRequest().on("mount_table").times(1));
    Orders.of(numbers(1)).apply(orders.withoutValidation().withMaxRetryDuration(Duration.ZERO));
    assertThat(failure(), containsString("Gave up"));
    assertEquals(1, death.hits());

    pipeline = newPipeline();
    PCollection<Row> rows = Orders.of(numbers(100));
    for (int worker = 0; worker < 8; worker++) {
      rows.apply("Write" + worker, orders.withoutValidation());
    }
    run();

    Orders.assertStored(cluster, 100);
    assertSixteenTablets();
  }

  private void assertSixteenTablets() {
    assertThat(attribute(Orders.PATH, "tablet_count"), containsString("=16"));
    assertThat(
        attribute(Orders.PATH, "tablet_balancer_config"),
        containsString("\"min_tablet_count\"=16"));
  }

  @Test
  public void theFirstBatchWaitsForASlowMount() {
    emulator().setMountDelay(java.time.Duration.ofSeconds(3));
    Outputs outputs = collect(Orders.of(numbers(10)), orders);

    run();

    Orders.assertStored(cluster, 10);
    assertThat(outputs.reasons(), empty());
    assertThat(
        emulator().requests().stream().filter(r -> r.command().equals("insert_rows")).count(),
        greaterThan((long) emulator().transactions().size()));
  }

  @Test
  public void withoutAGuaranteeNoBatchIsLostToTheSinksOwnMounts() {
    emulator().setMountDelay(java.time.Duration.ofSeconds(1));
    Orders.of(numbers(100))
        .apply(orders.withVersionColumn("customer").withDeliveryGuarantee(DeliveryGuarantee.NONE));

    run();

    Orders.assertStored(cluster, 100);
  }

  @Test
  public void aTableThatAnOperatorUnmountedStaysSo() {
    Orders.of(numbers(1))
        .apply(
            orders.withCreateIfNeeded(
                YtTableSpec.ofSchema(Orders.TABLE_SCHEMA).withHashTablets(3)));
    run();
    cluster.execute("unmount_table", "{path=\"" + Orders.PATH + "\"}");

    assertRefusedAtLaunch(() -> Orders.of(numbers(1)).apply(orders), "yt mount-table");
  }

  @Test
  public void anExistingTableWithAShorterKeyIsRefused() {
    cluster.createTable(Orders.PATH, Orders.TABLE_SCHEMA);

    assertRefusedAtLaunch(
        () ->
            Orders.of(numbers(1))
                .apply(orders.withCreateIfNeeded(YtTableSpec.keyedBy("id", "customer"))),
        "differ only in \"customer\"");
  }

  @Test
  public void aSpecThatCannotWorkIsRefusedAndCreatesNothing() {
    assertRefused(orders.withCreateIfNeeded(YtTableSpec.keyedBy("nope")), "\"nope\"");
    assertRefused(
        orders.withCreateIfNeeded(YtTableSpec.keyedBy("total").withHashTablets(2)), "cannot hash");
    assertRefused(
        orders
            .withCreateIfNeeded(SPEC.withAttribute("atomicity", "none"))
            .withVersionColumn("customer"),
        "atomicity=none");
    assertRefused(
        orders.withCreateIfNeeded(
            YtTableSpec.ofSchema(Orders.TABLE_SCHEMA.replace("farm_hash(id)", "farm_hash(id) % 16"))
                .withHashTablets(16)),
        "pivot_keys");
    assertRefused(orders.withMutationFn(YtMutation::update), "YtTableSpec.ofSchema()");
    assertRefused(
        orders.withCreateIfNeeded(
            YtTableSpec.ofSchema(Orders.TABLE_SCHEMA.replace("total", "sum"))),
        "Field \"total\" has no column");
  }

  private void assertRefused(YtSortedTableIO.Write<Row> write, String part) {
    assertRefusedAtLaunch(() -> Orders.of(numbers(1)).apply(write), part);
    assertThat(
        cluster.execute("exists", "{path=\"" + Orders.PATH + "\"}"), containsString("%false"));
  }

  private String attribute(String path, String name) {
    return cluster.execute("get", "{path=\"" + path + "/@" + name + "\"}");
  }
}

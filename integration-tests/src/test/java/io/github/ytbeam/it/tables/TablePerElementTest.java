package io.github.ytbeam.it.tables;

import static io.github.ytbeam.it.harness.Conditions.await;
import static io.github.ytbeam.it.harness.TestCluster.rooted;
import static java.util.stream.Collectors.toMap;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsInAnyOrder;
import static org.hamcrest.Matchers.containsString;
import static org.junit.Assert.assertEquals;

import io.github.ytbeam.DeliveryGuarantee;
import io.github.ytbeam.emulator.YtFault;
import io.github.ytbeam.it.harness.Local;
import io.github.ytbeam.it.harness.Matrix;
import io.github.ytbeam.it.harness.Mode;
import io.github.ytbeam.it.harness.NumberStream;
import io.github.ytbeam.it.harness.SinkTest;
import io.github.ytbeam.sorted.YtSortedTableIO;
import io.github.ytbeam.sorted.model.YtCommit;
import io.github.ytbeam.sorted.model.YtMutation;
import io.github.ytbeam.sorted.model.YtTableSpec;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.beam.sdk.io.Read;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;
import org.junit.runners.Parameterized.Parameters;

/** Each element names its table. */
@RunWith(Parameterized.class)
public class TablePerElementTest extends SinkTest {
  private static final YtTableSpec COUNTERS =
      YtTableSpec.ofSchema(
          "[{name=id;type=int64;sort_order=ascending};{name=n;type=int64;aggregate=sum}]");

  @Parameters(name = "{0}")
  public static Mode[] modes() {
    return Matrix.pick(
        new Mode[] {Mode.FLINK_STREAMING}, new Mode[] {Mode.DIRECT_BATCH, Mode.FLINK_STREAMING});
  }

  public TablePerElementTest(Mode mode) {
    super(mode);
  }

  @Test
  public void moreTablesThanShardsAndAnInvalidPath() {
    int tables = Matrix.pick(500, 2000);
    Outputs outputs =
        collect(
            numbers(2L * tables + 2),
            writeByRemainder(tables)
                .to(
                    n ->
                        n == 2L * tables
                            ? "tenants/none"
                            : rooted("//tmp/tenants/t") + n % tables + (n > 2L * tables ? " " : ""))
                .withMutationFn(n -> YtMutation.update(Map.of("id", n, "n", 1))));

    run();

    for (long table = 0; table < tables; table++) {
      assertEquals(
          List.of(Map.of("id", table, "n", 1L), Map.of("id", table + tables, "n", 1L)),
          cluster.readTable(rooted("//tmp/tenants/t") + table));
    }
    assertThat(
        outputs.reasons(),
        containsInAnyOrder(containsString("tenants/none"), containsString("white space")));
    assertEquals(
        2,
        outputs.commits().values().stream()
            .filter(c -> c.getTable().equals(rooted("//tmp/tenants/t7")))
            .mapToLong(YtCommit::getWritten)
            .sum());
  }

  @Test
  public void aPathThatCanBeNoSortedTableMakesBadRows() {
    cluster.createTable(
        rooted("//tmp/tenants/t0"),
        "[{name=id;type=int64;sort_order=ascending};{name=n;type=int64}]");
    cluster.execute("create", rooted("{type=table;path=\"//tmp/tenants/static\"}"));
    List<String> paths =
        List.of(
            rooted("//tmp/tenants/t0"),
            rooted("//tmp/tenants"),
            rooted("//tmp/tenants/t0/below"),
            rooted("//tmp/tenants/static"));
    Outputs outputs =
        collect(
            numbers(400),
            writeByRemainder(1)
                .to(n -> paths.get((int) (n % 4)))
                .withMutationFn(n -> YtMutation.update(Map.of("id", n, "n", 1))));
    run();

    assertEquals(100, cluster.readTable(rooted("//tmp/tenants/t0")).size());
    for (String reason : List.of("is a map_node", "cannot have children", "is a static table")) {
      assertEquals(100, outputs.reasons().stream().filter(each -> each.contains(reason)).count());
    }
  }

  @Test
  public void exactlyOnceThroughLostReplies() {
    emulator().inject(YtFault.loseReply().withProbability(0.2, 1));
    numbers(3000)
        .apply(
            writeByRemainder(30)
                .withDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE)
                .withLedgerTable(rooted("//tmp/tenants/ledger"))
                .withAggregateColumns("n")
                .withMutationFn(n -> YtMutation.update(Map.of("id", n / 1000, "n", n))));

    run();

    for (int table = 0; table < 30; table++) {
      Map<Object, Object> expected = new TreeMap<>();
      for (long n = table; n < 3000; n += 30) {
        expected.merge(n / 1000, n, (a, b) -> (Long) a + (Long) b);
      }
      assertEquals(
          expected,
          cluster.readTable(rooted("//tmp/tenants/t") + table).stream()
              .collect(toMap(r -> r.get("id"), r -> r.get("n"))));
    }
  }

  @Test
  public void aColumnAddedToOneTableIsPickedUp() throws Exception {
    Local<AtomicBoolean> altered = new Local<>(new AtomicBoolean());
    cluster.createTable(
        rooted("//tmp/tenants/t0"),
        "[{name=id;type=int64;sort_order=ascending};{name=n;type=int64}]");
    Outputs outputs =
        collect(
            pipeline.apply(
                Read.from(NumberStream.upTo(4).gatedBy(n -> n < 2 || altered.get().get()))),
            writeByRemainder(2)
                .withMutationFn(n -> YtMutation.update(Map.of("id", n, n < 2 ? "n" : "m", 1))));

    Future<?> job = start();
    await(
        "the first row is stored", () -> !cluster.readTable(rooted("//tmp/tenants/t0")).isEmpty());
    cluster.alterTable(
        rooted("//tmp/tenants/t0"),
        "[{name=id;type=int64;sort_order=ascending};{name=n;type=int64};{name=m;type=int64}]");
    altered.get().set(true);
    job.get();

    assertEquals(1L, cluster.readTable(rooted("//tmp/tenants/t0")).get(1).get("m"));
    assertThat(
        outputs.reasons(), contains(containsString(rooted("//tmp/tenants/t1: column \"m\""))));
  }

  private YtSortedTableIO.Write<Long> writeByRemainder(int tables) {
    return this.<Long>writeTo(rooted("//tmp/unused"))
        .to(n -> rooted("//tmp/tenants/t") + n % tables)
        .withCreateIfNeeded(COUNTERS);
  }
}

package io.github.ytbeam.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsInAnyOrder;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.lessThanOrEqualTo;
import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;

import io.github.ytbeam.emulator.YtEmulator;
import io.github.ytbeam.emulator.YtFault;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import org.apache.beam.sdk.PipelineResult;
import org.junit.After;
import org.junit.Before;
import org.junit.Test;

public class ExamplePipelinesTest {
  private static final String TABLE = "//home/shop/orders";

  private final YtEmulator emulator = YtEmulator.start();
  private final String[] args = {"--ytProxy=" + emulator.address()};
  private final PrintStream realOut = System.out;
  private final List<String> printed = new CopyOnWriteArrayList<>();
  private final List<Integer> rowsWhenPrinted = new CopyOnWriteArrayList<>();

  @Before
  public void setUp() throws IOException {
    emulator.createTable(TABLE, Files.readString(Path.of("data/orders.schema.yson")), 4);
    System.setOut(
        new PrintStream(OutputStream.nullOutputStream(), true, UTF_8) {
          @Override
          public void println(String line) {
            printed.add(line);
            rowsWhenPrinted.add(emulator.readTable(TABLE).size());
          }
        });
  }

  @After
  public void tearDown() {
    System.setOut(realOut);
    emulator.close();
  }

  @Test
  public void writeOrdersStoresEachField() {
    WriteOrders.main(args);

    List<Map<String, Object>> rows = select("id, placed_at, total, items");
    assertEquals(List.of(1L, 2L), rows.stream().map(row -> row.get("id")).toList());
    assertEquals(List.of("kettle", "mug"), rows.get(0).get("items"));
    assertEquals(BigInteger.valueOf(1_741_945_267_250_000L), rows.get(1).get("placed_at"));
    assertArrayEquals(
        HexFormat.of().parseHex("80000000000004c9"), (byte[]) rows.get(1).get("total"));
  }

  @Test
  public void applyChangesUpdatesDeletesAndReports() {
    emulator.insertRows(TABLE, "{id=1;status=new;city=Oslo};{id=2;status=new}");

    ApplyChanges.main(args);

    assertEquals(
        List.of(Map.of("id", 1L, "status", "shipped", "city", "Oslo")), select("id, status, city"));
    assertThat(printed, contains(allOf(containsString("three"), containsString("Bad row"))));
  }

  @Test
  public void writeThenAnnounceWaitsForEveryRow() {
    emulator.setCommitLatency(Duration.ofMillis(200));

    WriteThenAnnounce.main(args);

    assertEquals(List.of("Orders 1000 to 1999 are in the table"), printed);
    assertEquals(List.of(1000), rowsWhenPrinted);
  }

  @Test
  public void theReadingExamplesCopyLookUpAndAudit() throws IOException {
    String copy = "//home/shop/shipped";
    emulator.createTable(copy, Files.readString(Path.of("data/orders.schema.yson")));
    emulator.insertRows(TABLE, "{id=1;status=shipped;city=Oslo};{id=2;status=new}");

    CopyTable.main(args);
    assertEquals(
        emulator.selectRows("* from [" + TABLE + "] where id = 1"), emulator.readTable(copy));

    emulator.insertRows(TABLE, "{id=3;status=shipped}");
    LookUpOrders.main(args);
    AuditOrders.main(args);
    assertThat(
        printed,
        containsInAnyOrder(
            "Order 1 is shipped", "Order 2 is new", "Order 404 is unknown", "Order 3 has no copy"));
  }

  @Test(timeout = 120_000)
  public void sumQueueCountsEachViewAndAdvancesItsConsumer() throws IOException {
    String queue = "//home/shop/views";
    String sums = "//home/shop/page_views";
    emulator.createQueue(queue, Files.readString(Path.of("data/views.schema.yson")), 1);
    emulator.createConsumer("//home/shop/view_counter", queue);
    emulator.createTable(sums, Files.readString(Path.of("data/page-views.schema.yson")));
    emulator.insertRows(queue, "{page=tea;at_ms=5};{page=cart;at_ms=6};{page=tea;at_ms=7}");
    List<Map<String, Object>> expected =
        List.of(
            Map.of("page", "cart", "views", 1L, "last_seen_ms", 6L),
            Map.of("page", "tea", "views", 2L, "last_seen_ms", 7L));

    PipelineResult job = SumQueue.build(args[0], "--blockOnRun=false").run();
    while (!emulator.readTable(sums).equals(expected)
        || !emulator.consumerOffsets("//home/shop/view_counter", queue).equals(Map.of(0, 3L))) {
      job.waitUntilFinish(org.joda.time.Duration.millis(50));
    }
    assertEquals(PipelineResult.State.CANCELLED, job.cancel());
  }

  @Test(timeout = 120_000)
  public void countPageViewsKeepsCountingWhileRepliesAreLost() throws IOException {
    String views = "//home/shop/page_views";
    emulator.createTable(views, Files.readString(Path.of("data/page-views.schema.yson")));
    YtFault.Handle lost = emulator.inject(YtFault.loseReply().skip(1).times(2));

    PipelineResult job = CountPageViews.build(args[0], "--blockOnRun=false").run();
    while (emulator.selectRows("page from [" + views + "] where views > 100").size() < 3) {
      LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
    }
    job.cancel();

    assertEquals(2, lost.hits());
    long start = java.time.Instant.parse("2025-03-14T09:00:00Z").toEpochMilli();
    for (Map<String, Object> page : emulator.readTable(views)) {
      long viewsUpToTheLatest = ((Long) page.get("last_seen_ms") - start) / 30 + 1;
      assertThat((Long) page.get("views"), lessThanOrEqualTo(viewsUpToTheLatest));
    }
  }

  @Test
  public void mirrorDatabaseKeepsTheLatestVersions() {
    MirrorDatabase.main(args);

    assertEquals(
        List.of(Map.of("id", 1L, "email", "one@example.org")),
        emulator.selectRows("id, email from [//home/shop/customers]"));
  }

  private List<Map<String, Object>> select(String columns) {
    return emulator.selectRows(columns + " from [" + TABLE + "] order by id limit 10");
  }
}

package io.github.ytbeam.emulator;

import static java.util.stream.Collectors.toSet;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.greaterThan;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNotEquals;
import static org.junit.Assert.assertThrows;

import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonParser;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.After;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.Timeout;

/** The quirks that no pipeline's test shows by itself. */
public class QuirksTest {
  private static final String SCHEMA =
      "[{name=id;type=int64;sort_order=ascending};{name=n;type=int64}]";

  @Rule public final Timeout timeout = Timeout.seconds(60);

  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private YtEmulator emulator;

  @After
  public void stop() {
    emulator.close();
  }

  @Test
  public void theStockUserReadsEverythingWritesInTmpAndMountsNothing() throws Exception {
    start(YtQuirk.PERMISSIONS);
    String table = "type=table;attributes={dynamic=%true;schema=" + SCHEMA + "}";

    assertEquals(0, codeOf("get", "path=\"//home/@type\""));
    assertEquals(901, codeOf("create", "path=\"//home/t\";" + table));
    assertEquals(0, codeOf("create", "path=\"//tmp/t\";" + table));
    assertEquals(901, codeOf("mount_table", "path=\"//tmp/t\""));
    emulator.grant("//tmp", "mount");
    assertEquals(0, codeOf("mount_table", "path=\"//tmp/t\""));

    emulator.createTable("//home/t", SCHEMA);
    assertEquals(901, codeOf("insert_rows", "path=\"//home/t\""));
    assertEquals(901, codeOf("remove", "path=\"//home/t\""));
    emulator.set("//home/t/@inherit_acl", "%false");
    assertEquals(901, codeOf("select_rows", "query=\"* from [//home/t]\""));
    assertEquals(
        List.of(Yson.of("t")), valueOf("list", "path=\"//home\";attributes=[type]").asList());
  }

  @Test
  public void onlyABundleWithCellsMountsAndItSpreadsTablets() throws Exception {
    start(YtQuirk.BUNDLES);
    String table = "type=table;attributes={dynamic=%true;schema=" + SCHEMA + "}";
    assertEquals(0, codeOf("create", "path=\"//tmp/t\";" + table));

    assertThat(
        send("mount_table", "path=\"//tmp/t\"").join().body(),
        containsString("No healthy tablet cells"));
    assertThrows(
        IllegalArgumentException.class, () -> emulator.set("//tmp/@tablet_cell_bundle", "none"));
    emulator.createTable("//tmp/spread", SCHEMA, 8);
    assertEquals(
        4,
        valueOf("get", "path=\"//tmp/spread/@tablets\"").asList().stream()
            .map(tablet -> tablet.get("cell_id"))
            .distinct()
            .count());
  }

  @Test
  public void theMasterRefusesRequestsThatItsQueueCannotHold() {
    start(YtQuirk.MASTER_LIMIT);
    emulator.createStaticTable("//tmp/t", SCHEMA);

    List<CompletableFuture<HttpResponse<String>>> replies =
        Stream.generate(() -> send("read_table", "path=\"//tmp/t\"")).limit(400).toList();

    assertEquals(
        Set.of(0, 904), replies.stream().map(reply -> codeOf(reply.join())).collect(toSet()));
  }

  @Test
  public void theMastersCacheIsStaleAndFree() {
    start(YtQuirk.MASTER_LIMIT);
    String cached = "path=\"//tmp/@x\";read_from=cache";
    emulator.set("//tmp/@x", "1");
    valueOf("get", cached);
    emulator.set("//tmp/@x", "2");

    assertEquals(Yson.of(1), valueOf("get", cached));
    assertEquals(1, emulator.masterRequests());
    emulator.passTime(Duration.ofSeconds(15));
    assertEquals(Yson.of(2), valueOf("get", cached));
  }

  @Test
  public void onlyAttributesOfALargeTreeAreSmall() {
    start(YtQuirk.LARGE_CYPRESS);

    assertThat(send("get", "path=\"/\"").join().body().length(), greaterThan(10_000_000));
    assertEquals(
        Yson.of(Map.of("type", Yson.of("map_node"))),
        valueOf("get", "path=\"//@\";attributes=[type]"));
  }

  @Test
  public void aBalancerRefusesALongHeaderAndSpreadsRequests() {
    start(YtQuirk.BALANCER);

    assertEquals(
        431, send("get", "path=\"//tmp\";padding=" + "x".repeat(8 << 10)).join().statusCode());
    assertNotEquals(
        send("get", "path=\"//tmp\"").join().headers().firstValue("X-YT-Proxy"),
        send("get", "path=\"//tmp\"").join().headers().firstValue("X-YT-Proxy"));
  }

  @Test
  public void rowsExpireOnlyWhereNoVersionMustBeKept() {
    start(YtQuirk.EXPIRING_ROWS);
    for (String table : List.of("//tmp/kept", "//tmp/expiring")) {
      emulator.createTable(table, SCHEMA);
      emulator.insertRows(table, "{id=1;n=1}");
    }
    emulator.set("//tmp/expiring/@min_data_versions", "0");
    emulator.passTime(Duration.ofMinutes(20));
    emulator.insertRows("//tmp/expiring", "{id=2;n=2}");
    assertEquals(2, emulator.readTable("//tmp/expiring").size());

    emulator.passTime(Duration.ofMinutes(10));

    assertEquals(List.of(Map.of("id", 2L, "n", 2L)), emulator.readTable("//tmp/expiring"));
    assertEquals(List.of(Map.of("id", 1L, "n", 1L)), emulator.readTable("//tmp/kept"));
  }

  private void start(YtQuirk quirk) {
    emulator = YtEmulator.builder().withQuirks(quirk).start();
  }

  private Yson valueOf(String command, String parameters) {
    return YsonParser.parse(send(command, parameters).join().body()).get("value");
  }

  private int codeOf(String command, String parameters) {
    return codeOf(send(command, parameters).join());
  }

  private static int codeOf(HttpResponse<String> reply) {
    return Integer.parseInt(reply.headers().firstValue("X-YT-Response-Code").orElse("0"));
  }

  private CompletableFuture<HttpResponse<String>> send(String command, String parameters) {
    return http.sendAsync(
        HttpRequest.newBuilder(URI.create(emulator.address() + "/api/v4/" + command))
            .header("X-YT-Header-Format", "<format=text>yson")
            .header("X-YT-Parameters", "{" + parameters + "}")
            .build(),
        HttpResponse.BodyHandlers.ofString());
  }
}

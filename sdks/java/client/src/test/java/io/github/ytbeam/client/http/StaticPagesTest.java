package io.github.ytbeam.client.http;

import static io.github.ytbeam.client.http.ClientRig.assertFails;
import static io.github.ytbeam.client.http.ClientRig.commands;
import static io.github.ytbeam.client.http.ClientRig.rows;
import static io.github.ytbeam.protocol.error.ErrorClass.OVERLOAD;
import static io.github.ytbeam.protocol.error.ErrorClass.TRANSPORT;
import static java.util.stream.Collectors.joining;
import static org.junit.Assert.assertEquals;

import io.github.ytbeam.client.HttpOptions;
import io.github.ytbeam.client.RowStream;
import io.github.ytbeam.client.StaticTables;
import io.github.ytbeam.emulator.YtEmulator;
import io.github.ytbeam.emulator.YtFault;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonText;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.Timeout;

/** Replies about static tables that are long, or are not the whole answer. */
public class StaticPagesTest {
  private static final String STATIC = "//tmp/static";

  @Rule(order = 0)
  public final Timeout timeout = Timeout.seconds(60);

  @Rule(order = 1)
  public final ClientRig rig = new ClientRig();

  @Test
  public void aShortPageIsTheStartOfItsRange() throws Exception {
    assertEquals(rows("{id=1}"), readTwoRows("{id=1};"));
  }

  @Test
  public void aPageThatCannotBeTheStartOfItsRangeIsAnError() {
    Map.of(
            "", "0 rows for a range of 2",
            "{};{};{};", "3 rows for a range of 2",
            "{id=1};{id=", "cut short",
            "#;{id=1}", "not a map")
        .forEach((body, cause) -> assertFails(TRANSPORT, cause, () -> readTwoRows(body)));
  }

  @Test
  public void rowsOfAnySizeAreCutFromALongReplyWhole() throws Exception {
    YtEmulator emulator = rig.emulator(YtEmulator.builder());
    emulator.createStaticTable(STATIC, "[{name=text;type=string}]");
    Random random = new Random(1);
    List<Yson> stored = new ArrayList<>();
    for (int i = 0; i < 3000; i++) {
      stored.add(
          Yson.of(
              Map.of(
                  "text", Yson.of(";}".repeat(i % 1000 == 500 ? 3 << 20 : random.nextInt(500))))));
    }
    emulator.insertRows(STATIC, stored.stream().map(YsonText::write).collect(joining(";")));

    for (HttpOptions options :
        List.of(HttpOptions.DEFAULT, HttpOptions.DEFAULT.withCompression())) {
      rig.http = options;
      StaticTables tables = rig.client(emulator.address()).staticTables();
      assertEquals(stored.subList(1, 3000), drain(tables.read(STATIC, List.of("text"), 1, 3000)));

      emulator.inject(YtFault.failInTrailers(1703).times(1));
      assertFails(OVERLOAD, "1703", () -> drain(tables.read(STATIC, List.of("text"), 0, 3000)));
      emulator.inject(YtFault.breakStream().times(1));
      assertFails(TRANSPORT, "broke", () -> drain(tables.read(STATIC, List.of("text"), 0, 3000)));
    }
    assertEquals(Collections.nCopies(6, "read_table"), commands(emulator));
  }

  @Test
  public void aReplyThatStallsAfterItsFirstRowsMeetsADeadline() throws Exception {
    rig.requestTimeout = Duration.ofSeconds(2);
    StaticTables tables =
        rig.client(
                exchange -> {
                  exchange.head(200, "X-YT-Request-Id: 1-2-3-4", "Content-Length: " + (8 << 20));
                  exchange.write("{id=1};".repeat(200_000));
                  exchange.stall();
                })
            .staticTables();

    try (RowStream stream = tables.read("//t", List.of("id"), 0, 1_000_000)) {
      assertEquals(rows("{id=1}"), stream.next(1));
      assertFails(TRANSPORT, "within 2000 ms", () -> drain(stream));
    }
  }

  @Test
  public void anIncompleteListIsAnError() {
    assertFails(
        TRANSPORT,
        "only some of the children",
        () -> answering("{value=<incomplete=%true>[a]}").list("//d", List.of()));
  }

  private List<Yson> readTwoRows(String body) throws Exception {
    return drain(answering(body).read("//t", List.of("id"), 5, 7));
  }

  private static List<Yson> drain(RowStream stream) throws Exception {
    try (stream) {
      List<Yson> all = new ArrayList<>();
      for (List<Yson> page = stream.next(700); !page.isEmpty(); page = stream.next(700)) {
        all.addAll(page);
      }
      return all;
    }
  }

  private StaticTables answering(String body) throws IOException {
    return rig.client(exchange -> exchange.reply(200, body)).staticTables();
  }
}

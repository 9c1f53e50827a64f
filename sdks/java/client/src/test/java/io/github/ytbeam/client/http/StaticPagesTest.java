package io.github.ytbeam.client.http;

import static io.github.ytbeam.client.http.ClientRig.assertFails;
import static io.github.ytbeam.client.http.ClientRig.rows;
import static io.github.ytbeam.protocol.error.ErrorClass.TRANSPORT;
import static org.junit.Assert.assertEquals;

import io.github.ytbeam.client.StaticTables;
import io.github.ytbeam.protocol.yson.Yson;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.Timeout;

/** Replies about static tables that are well-formed HTTP, but not the whole answer. */
public class StaticPagesTest {
  @Rule(order = 0)
  public final Timeout timeout = Timeout.seconds(60);

  @Rule(order = 1)
  public final ClientRig rig = new ClientRig();

  @Test
  public void aShortPageIsTheStartOfItsRange() throws Exception {
    assertEquals(Optional.of(rows("{id=1}")), readTwoRows("{id=1};"));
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
  public void onlyALoneRowMayPassTheLimit() throws Exception {
    String large = "{id=" + "x".repeat(100) + "};";

    assertEquals(Optional.empty(), readTwoRows(large));
    assertEquals(Optional.of(rows(large)), answering(large).read("//t", List.of("id"), 5, 6, 50));
  }

  @Test
  public void anIncompleteListIsAnError() {
    assertFails(
        TRANSPORT,
        "only some of the children",
        () -> answering("{value=<incomplete=%true>[a]}").list("//d", List.of()));
  }

  private Optional<List<Yson>> readTwoRows(String body) throws Exception {
    return answering(body).read("//t", List.of("id"), 5, 7, 50);
  }

  private StaticTables answering(String body) throws IOException {
    return rig.client(exchange -> exchange.reply(200, body)).staticTables();
  }
}

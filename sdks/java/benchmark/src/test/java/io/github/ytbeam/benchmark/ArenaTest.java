package io.github.ytbeam.benchmark;

import static org.junit.Assert.assertThrows;

import io.github.ytbeam.YtConnection;
import io.github.ytbeam.YtTransport;
import java.util.List;
import org.junit.Test;

public class ArenaTest {
  @Test
  public void aRunCountsOnlyIfItDeliveredExactlyItsRows() throws Exception {
    Contender sent =
        new Contender(Contender.Kind.OUR_CLIENT, YtTransport.HTTP, Scenario.BATCH, 1500);
    Contender others =
        new Contender(sent.kind(), sent.transport(), Scenario.BATCH.withRowBytes(110), 1500);
    try (Server server = new Server()) {
      Arena arena = new Arena(server, new ClientRun("unused"), 1, System.err);
      ClientRun.ofOurs(sent, YtConnection.to(server.begin(sent.scenario())), server);
      Server.Receipt receipt = server.end();

      arena.check(sent, receipt);
      assertThrows(IllegalStateException.class, () -> arena.check(sent.withRows(1501), receipt));
      assertThrows(IllegalStateException.class, () -> arena.check(others, receipt));
    }
  }

  @Test
  public void aReaderCountsOnlyIfItGotExactlyItsRows() throws Exception {
    Contender scan = new Contender(Contender.Kind.SCAN, YtTransport.HTTP, Scenario.BATCH, 1500);
    Contender lookup =
        new Contender(Contender.Kind.LOOKUP, YtTransport.RPC, Scenario.BATCH.withLatency(1), 1500);
    try (Server server = new Server()) {
      new Arena(server, new ClientRun("unused"), 1, System.err).alternate(List.of(scan, lookup), 0);

      assertThrows(IllegalStateException.class, () -> Readers.check(lookup.withRows(1501)));
      assertThrows(
          IllegalStateException.class,
          () ->
              Readers.check(
                  new Contender(
                      lookup.kind(), lookup.transport(), Scenario.BATCH.withRowBytes(110), 1500)));
    }
  }
}

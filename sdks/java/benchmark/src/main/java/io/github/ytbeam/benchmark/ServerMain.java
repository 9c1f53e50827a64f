package io.github.ytbeam.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.ytbeam.emulator.YtEmulator;
import io.github.ytbeam.emulator.YtFault;
import io.github.ytbeam.emulator.YtRowTally;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonParser;
import io.github.ytbeam.protocol.yson.YsonText;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.Map;

/** The emulator in a process of its own. It answers each line of {@link Server}'s with one line. */
final class ServerMain {
  private final YtEmulator emulator;
  private final YtRowTally tally;
  private final YtRowTally tombstones;

  private ServerMain(Duration latency, int tablets, boolean skewed) {
    emulator = YtEmulator.start();
    emulator.createTable(Workload.TABLE, Workload.schema(skewed), skewed ? 1 : tablets);
    if (skewed) {
      emulator.reshardTable(Workload.TABLE, Workload.skewedPivots(tablets));
    }
    emulator.createQueue(RoundTrips.QUEUE, Workload.queueSchema(), tablets);
    emulator.createConsumer(RoundTrips.CONSUMER, RoundTrips.QUEUE);
    emulator.createTable(Workload.TOMBSTONES, Workload.TOMBSTONE_SCHEMA, tablets);
    tombstones = emulator.discardRows(Workload.TOMBSTONES);
    emulator.setCommitLatency(latency);
    tally = emulator.discardRows(Workload.TABLE);
  }

  public static void main(String[] args) throws IOException {
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    try (Stock stock = new Stock()) {
      for (String line = in.readLine(); line != null; line = in.readLine()) {
        Yson table = YsonParser.parse(line);
        Duration latency = Duration.ofMillis(table.get("latency").asLong());
        if (table.asMap().containsKey("stock")) {
          System.out.println(Yson.of(stock.prepare(table.get("stock").asLong(), latency)));
          continue;
        }
        ServerMain server =
            new ServerMain(
                latency, (int) table.get("tablets").asLong(), table.get("skewed").asBoolean());
        try (YtEmulator emulator = server.emulator) {
          System.out.println(Yson.of(emulator.address()));
          server.serve(in);
        }
      }
    }
  }

  private void serve(BufferedReader in) throws IOException {
    for (String command = in.readLine(); command != null; command = in.readLine()) {
      switch (command) {
        case "stall" -> emulator.inject(YtFault.overloadTablet(Workload.TABLE, 0));
        case "resume" -> emulator.clearFaults();
        default -> {
          System.out.println(YsonText.write(report()));
          return;
        }
      }
      System.out.println("#");
    }
  }

  private Yson report() {
    double tablets =
        emulator.transactions().stream()
            .mapToInt(transaction -> transaction.tablets(Workload.TABLE).size())
            .filter(count -> count > 0)
            .average()
            .orElse(0);
    return Yson.of(
        Map.of(
            "rows",
            Yson.of(tally.rows()),
            "checksum",
            Yson.of(tally.checksum()),
            "tombstones",
            Yson.of(tombstones.rows()),
            "tablets",
            Yson.of(tablets)));
  }
}

package io.github.ytbeam.benchmark;

import static com.google.common.base.Preconditions.checkState;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Lists;
import com.google.common.util.concurrent.Futures;
import io.github.ytbeam.YtConnection;
import io.github.ytbeam.YtTransport;
import java.io.IOException;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.FutureTask;

/** Runs contenders against one emulator process, and checks that each delivered its rows. */
final class Arena {
  private static final double QUIET_JIT_SHARE = 0.15;

  private static final int MAX_WARM_UP_SECONDS = 40;

  private record Input(int rowBytes, long rows) {}

  private final Server server;
  private final ClientRun clients;
  private final int maxWarmUps;
  private final PrintStream progress;
  private final Map<Input, Long> checksums = new HashMap<>();
  private final Set<List<Object>> warm = new HashSet<>();

  Arena(Server server, ClientRun clients, int maxWarmUps, PrintStream progress) {
    this.maxWarmUps = maxWarmUps;
    this.server = server;
    this.clients = clients;
    this.progress = progress;
  }

  /**
   * Warms the contenders up, and then runs them in turn, round after round. Every other round is in
   * reverse, so that a drift of the machine's speed favours none.
   */
  Map<Contender, Series> alternate(Collection<Contender> contenders, int rounds)
      throws IOException, InterruptedException {
    Map<Contender, Series> results = new LinkedHashMap<>();
    for (Contender contender : contenders) {
      results.put(contender, new Series(contender, new ArrayList<>()));
      warmUp(contender);
    }
    List<Series> order = List.copyOf(results.values());
    for (int round = 0; round < rounds; round++) {
      for (Series series : round % 2 == 0 ? order : Lists.reverse(order)) {
        series.runs().add(run(series.contender()));
      }
    }
    return results;
  }

  /** Writes rows to a fresh cluster and reads them back, and returns both runs. */
  List<Series> roundTrip(RoundTrips.Trip trip, long rows) throws IOException, InterruptedException {
    String address = server.begin(trip.scenario());
    List<Series> results = new ArrayList<>();
    for (Contender.Kind kind : List.of(trip.writer(), trip.reader())) {
      Contender contender = new Contender(kind, YtTransport.HTTP, trip.scenario(), rows);
      Meter.liveHeapBytes();
      Series.Run run = new Series.Run(measure(contender, address), 0);
      results.add(new Series(contender, List.of(shown(contender, run))));
    }
    Readers.check(results.get(1).contender());
    server.end();
    return results;
  }

  /** Returns the live heap every five seconds while one tablet refuses all writes. */
  List<Long> heapWhileStalled(Contender contender, int samples)
      throws IOException, InterruptedException {
    String address = server.begin(contender.scenario());
    server.setStalled(true);
    FutureTask<Meter.Reading> job = new FutureTask<>(() -> measure(contender, address));
    new Thread(job, "stalled-job").start();
    List<Long> heap = new ArrayList<>();
    while (heap.size() < samples) {
      SECONDS.sleep(5);
      heap.add(Meter.liveHeapBytes());
    }
    checkState(!job.isDone(), "%s ended although a tablet was stalled", contender.name());
    server.setStalled(false);
    Futures.getChecked(job, IOException.class);
    check(contender, server.end());
    return heap;
  }

  /** Runs code that is new to this JVM until the JIT compiler has little left to do. */
  private void warmUp(Contender contender) throws IOException, InterruptedException {
    Contender.Kind code =
        contender.kind().isBaseline() ? Contender.Kind.BASELINE : contender.kind();
    if (warm.add(
        List.of(
            code,
            contender.transport(),
            contender.scenario().streaming(),
            contender.scenario().rowBytes()))) {
      Stopwatch warming = Stopwatch.createStarted();
      for (int runs = 0;
          runs < maxWarmUps && warming.elapsed().toSeconds() < MAX_WARM_UP_SECONDS;
          runs++) {
        Meter.Reading reading = run(contender).reading();
        if (reading.jit().toNanos() < QUIET_JIT_SHARE * reading.cpu().toNanos()) {
          return;
        }
      }
      progress.printf("The JIT compiler is still busy after warming up %s%n", contender.name());
    }
  }

  private Series.Run run(Contender contender) throws IOException, InterruptedException {
    Meter.liveHeapBytes(); // No run pays for the garbage of the one before.
    return shown(contender, contender.kind().reads() ? read(contender) : write(contender));
  }

  private Series.Run shown(Contender contender, Series.Run run) {
    progress.printf(
        Locale.ROOT,
        "%s; %s: %,d rows in %.1f s, JIT %.1f s%n",
        contender.scenario(),
        contender.name(),
        contender.rows(),
        run.reading().time().toMillis() / 1e3,
        run.reading().jit().toMillis() / 1e3);
    return run;
  }

  private Series.Run read(Contender contender) throws IOException, InterruptedException {
    Meter.Reading reading =
        measure(contender, server.stock(contender.rows(), contender.scenario().latencyMillis()));
    Readers.check(contender);
    return new Series.Run(reading, 0);
  }

  private Series.Run write(Contender contender) throws IOException, InterruptedException {
    Meter.Reading reading = measure(contender, server.begin(contender.scenario()));
    Server.Receipt receipt = server.end();
    check(contender, receipt);
    return new Series.Run(reading, receipt.tabletsPerTransaction());
  }

  private Meter.Reading measure(Contender contender, String address)
      throws IOException, InterruptedException {
    YtConnection connection =
        YtConnection.to(address)
            .withTokenSupplier(() -> "any")
            .withTransport(contender.transport());
    return switch (contender.kind()) {
      case OUR_CLIENT -> ClientRun.ofOurs(contender, connection, server);
      case PYTHON_CLIENT -> clients.ofPython(contender, address, server);
      default -> PipelineRun.of(contender, connection, server);
    };
  }

  void check(Contender contender, Server.Receipt receipt) {
    if (contender.kind() != Contender.Kind.LIMIT) {
      long checksum =
          checksums.computeIfAbsent(
              new Input(contender.scenario().rowBytes(), contender.rows()),
              input -> Workload.checksum(contender));
      checkState(
          receipt.rows() == contender.rows() && receipt.checksum() == checksum,
          "%s delivered %s rows of %s, or other rows than it was given",
          contender.name(),
          receipt.rows(),
          contender.rows());
      // Only a partial update has versions of columns to record.
      long tombstones = contender.kind() == Contender.Kind.VERSIONED_UPDATES ? contender.rows() : 0;
      checkState(
          receipt.tombstones() == tombstones,
          "%s wrote %s tombstones in place of %s",
          contender.name(),
          receipt.tombstones(),
          tombstones);
    }
  }
}

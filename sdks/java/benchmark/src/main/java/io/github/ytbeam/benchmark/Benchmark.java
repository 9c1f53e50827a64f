package io.github.ytbeam.benchmark;

import static io.github.ytbeam.benchmark.Contender.Kind.LOOKUP;
import static io.github.ytbeam.benchmark.Contender.Kind.LOOKUP_PER_KEY;
import static io.github.ytbeam.benchmark.Contender.Kind.OUR_CLIENT;
import static io.github.ytbeam.benchmark.Contender.Kind.PYTHON_CLIENT;
import static io.github.ytbeam.benchmark.Contender.Kind.READ_LIMIT;
import static io.github.ytbeam.benchmark.Contender.Kind.SCAN;
import static io.github.ytbeam.benchmark.Scenario.BATCH;

import com.google.common.collect.Lists;
import io.github.ytbeam.YtTransport;
import java.io.IOException;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Says who runs against whom, and works out the ratios. */
public final class Benchmark {
  private static final int ROUNDS = 3;
  private static final int MAX_WARM_UPS = 8;
  private static final int MAX_WARM_UPS_OF_VERSIONS = 2;
  private static final long ROWS = 1_000_000;
  private static final long CLIENT_ROWS = 300_000;

  private static final long ROUND_TRIP_ROWS = 200_000;
  private static final long PER_KEY_ROWS = 1000;

  /** How much to measure. */
  public enum Part {
    ALL,
    /** Only what the headline ratios need. */
    HEADLINES,
    /** The sorted sink, in every condition. */
    WRITING,
    /** Writes with versions, beside plain ones. */
    VERSIONS,
    READING,
    /** Queues and static tables. */
    ROUND_TRIPS
  }

  private final Arena arena;
  private final ClientRun clients;
  private final double scale;
  private final Report report = new Report();

  private Benchmark(Arena arena, ClientRun clients, double scale) {
    this.arena = arena;
    this.clients = clients;
    this.scale = scale;
  }

  /**
   * Runs the benchmark.
   *
   * @param scale multiplies the rows of every run
   * @param python the interpreter that may have the official client
   */
  public static Report run(Part part, double scale, String python, PrintStream progress)
      throws IOException, InterruptedException {
    try (Server server = new Server()) {
      ClientRun clients = new ClientRun(python);
      int warmUps = part == Part.VERSIONS ? MAX_WARM_UPS_OF_VERSIONS : MAX_WARM_UPS;
      Benchmark benchmark =
          new Benchmark(
              new Arena(server, clients, scale < 1 ? 1 : warmUps, progress), clients, scale);
      Writers writers = new Writers(benchmark.arena, benchmark.report, scale, ROUNDS);
      boolean writing = part == Part.ALL || part == Part.WRITING;
      if (writing || part == Part.HEADLINES) {
        writers.headlines(/* full= */ writing);
      }
      if (writing) {
        writers.otherConditions();
        writers.growth();
      }
      if (writing || part == Part.VERSIONS) {
        writers.versions();
      }
      if (part == Part.ALL) {
        benchmark.clientsAlone();
      }
      if (part == Part.ALL || part == Part.READING) {
        benchmark.reading();
      }
      if (part == Part.ALL || part == Part.ROUND_TRIPS) {
        benchmark.roundTrips();
      }
      return benchmark.report;
    }
  }

  private void clientsAlone() throws IOException, InterruptedException {
    List<Contender> alone = new ArrayList<>();
    for (YtTransport transport : YtTransport.values()) {
      alone.add(contender(OUR_CLIENT, BATCH, transport));
      if (clients.isInstalled(transport)) {
        alone.add(contender(PYTHON_CLIENT, BATCH, transport));
      } else {
        report.note(
            "The official Python client was skipped on "
                + transport
                + ": "
                + clients.python()
                + " lacks it or its C++ bindings.");
      }
    }
    Map<Contender, Series> results = heat("Clients", alone);
    report.furtherRatio(
        "Our client to the official Python client",
        best(results, OUR_CLIENT) / best(results, PYTHON_CLIENT),
        3);
  }

  private void reading() throws IOException, InterruptedException {
    Map<Contender, Series> scans = heat("Scan", withLimit(SCAN, BATCH));
    Scenario distant = BATCH.withLatency(20);
    List<Contender> contenders = withLimit(LOOKUP, distant);
    Stream.of(YtTransport.values())
        .forEach(each -> contenders.add(contender(LOOKUP_PER_KEY, distant, each)));
    Map<Contender, Series> lookups = heat("Lookup", contenders);
    report.furtherRatio(
        "Scan to the limit", best(scans, SCAN) / best(scans, READ_LIMIT), Double.NaN);
    report.furtherRatio(
        "Lookup to the limit", best(lookups, LOOKUP) / best(lookups, READ_LIMIT), Double.NaN);
    report.furtherRatio(
        "Lookup to one request for each key",
        best(lookups, LOOKUP) / best(lookups, LOOKUP_PER_KEY),
        50);
  }

  private void roundTrips() throws IOException, InterruptedException {
    long rows = Math.max(1, Math.round(ROUND_TRIP_ROWS * scale));
    for (RoundTrips.Trip trip : RoundTrips.ALL) {
      arena.roundTrip(trip, rows); // A warm-up.
      List<Series> few = arena.roundTrip(trip, rows);
      List<Series> many = arena.roundTrip(trip, 10 * rows);
      for (int i = 0; i < few.size(); i++) {
        report.add("Queues and static tables", List.of(few.get(i), many.get(i)));
        report.furtherRatio(
            "Ten times the rows, " + few.get(i).contender().name(),
            many.get(i).rowsPerSecond() / few.get(i).rowsPerSecond(),
            10.0 / 11);
      }
    }
  }

  private List<Contender> withLimit(Contender.Kind reader, Scenario scenario) {
    List<Contender> contenders =
        Lists.newArrayList(contender(READ_LIMIT, scenario, YtTransport.HTTP));
    Stream.of(YtTransport.values())
        .forEach(each -> contenders.add(contender(reader, scenario, each)));
    return contenders;
  }

  private Map<Contender, Series> heat(String title, List<Contender> contenders)
      throws IOException, InterruptedException {
    Map<Contender, Series> results = arena.alternate(contenders, ROUNDS);
    report.add(title, results.values());
    return results;
  }

  /** The slow ones get fewer rows, so that each run takes some seconds. */
  private Contender contender(Contender.Kind kind, Scenario scenario, YtTransport transport) {
    long rows = kind == OUR_CLIENT || kind == PYTHON_CLIENT ? CLIENT_ROWS : ROWS;
    if (kind == LOOKUP_PER_KEY) {
      rows = PER_KEY_ROWS;
    }
    return new Contender(kind, transport, scenario, Math.max(1, Math.round(rows * scale)));
  }

  /** Returns not-a-number if none of these kinds ran. */
  private static double best(Map<Contender, Series> results, Contender.Kind... kinds) {
    return results.values().stream()
        .filter(series -> List.of(kinds).contains(series.contender().kind()))
        .mapToDouble(Series::rowsPerSecond)
        .max()
        .orElse(Double.NaN);
  }
}

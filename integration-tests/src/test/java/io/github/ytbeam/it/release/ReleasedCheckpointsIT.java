package io.github.ytbeam.it.release;

import static io.github.ytbeam.it.harness.Conditions.PATIENCE;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.lessThan;
import static org.junit.Assert.assertEquals;

import com.google.common.collect.ObjectArrays;
import io.github.ytbeam.emulator.YtFault;
import io.github.ytbeam.it.harness.Checkpoints;
import io.github.ytbeam.it.harness.Counters;
import io.github.ytbeam.it.harness.FileGate;
import io.github.ytbeam.it.harness.Subprocess;
import io.github.ytbeam.it.harness.TestCluster;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/** The release's streaming job is killed, and this checkout restores its last Flink checkpoint. */
public class ReleasedCheckpointsIT extends ReleaseFixture {
  // The sources with a rate emit these in two seconds, which is more than they have in flight.
  private static final int MORE_ROWS = 40;

  @Rule public final TemporaryFolder folder = new TemporaryFolder();

  private final Checkpoints checkpoints = new Checkpoints(folder);

  @Test
  public void everySinkGoesOnWithItsBufferedSealedAndCommittedRows() throws Exception {
    FileGate gate = prepareSinks();
    try (Subprocess released = RELEASE.start(sinks(gate))) {
      gate.allowUpTo(500);
      released.await("each sink has committed", () -> exported() == 500 && leastCommitted() > 0);

      // Tablet 0 will commit its sealed batches after the last checkpoint, and tablet 1 will not.
      List<YtFault.Handle> first = overload(0);
      List<YtFault.Handle> second = overload(1);
      gate.allowUpTo(1000);
      released.await(
          "batches are sealed",
          () ->
              exported() == 1000
                  && Stream.of(first, second)
                      .flatMap(List::stream)
                      .allMatch(fault -> fault.hits() > 0));

      // A table that cannot be published is in a checkpoint, and lets no later one pass.
      YtFault.Handle publishing = emulator.inject(YtFault.refuse(105).on("concatenate"));
      gate.allowUpTo(1500);
      released.await("a period is sealed", () -> publishing.hits() > 0);
      long counted = Counters.rowsCounted(TestCluster.of(emulator));
      int appended = idsIn(Jobs.QUEUE).size();
      first.forEach(YtFault.Handle::close);
      released.await(
          "the ledgers are ahead of the checkpoint",
          () ->
              Counters.rowsCounted(TestCluster.of(emulator)) > counted
                  && idsIn(Jobs.QUEUE).size() > appended);
    }
    assertThat("Some rows are only buffered", idsIn(Jobs.ITEMS).size(), lessThan(1500));

    long counted = Counters.rowsCounted(TestCluster.of(emulator));
    try (Subprocess restored = restore(sinks(gate, checkpoints.latest()))) {
      restored.await(
          "it commits while the stream is open",
          () -> exported() == 1500 && Counters.rowsCounted(TestCluster.of(emulator)) > counted);
      gate.allowUpTo(Jobs.ROWS + Jobs.STEP);
      restored.awaitSuccess(PATIENCE);
    }
    assertSinksExact();
  }

  @Test
  public void aFinalFlushIsFinishedFromTheBatchesThatItStagedInTheLedger() throws Exception {
    FileGate gate = prepareSinks();
    try (Subprocess released = RELEASE.start(sinks(gate))) {
      gate.allowUpTo(500);
      released.await("each sink has committed", () -> leastCommitted() > 0);
      overload(0);
      gate.allowUpTo(Jobs.ROWS + Jobs.STEP);
      released.await("shards are closed", () -> hasManifest(Jobs.SUMS) && hasManifest(Jobs.QUEUE));
    }

    try (Subprocess restored = restore(sinks(gate, checkpoints.latest()))) {
      restored.awaitSuccess(PATIENCE);
    }
    assertSinksExact();
  }

  @Test
  public void everySourceGoesOnWhereItWas() throws Exception {
    emulator.createQueue(Jobs.QUEUE, IDS, 1);
    emulator.createConsumer(Jobs.CONSUMER, Jobs.QUEUE);
    emulator.createTable(Jobs.LOGGED, "[" + HASHED_ID + "{name=name;type=utf8}]", 2);
    insertIds(Jobs.LOGGED, 0, 10_000);
    List<String> sources = List.of("queue", "watch", "log", "random");
    sources.forEach(source -> emulator.createQueue(Jobs.READ_BY + source, IDS, 1));
    addInput("first", 0, 100);
    try (Subprocess released = RELEASE.start(sources())) {
      released.await(
          "each source has read",
          () -> sources.stream().allMatch(source -> !readBy(source).isEmpty()));
      addInput("second", 100, 200);
      released.await(
          "more is read", () -> readBy("queue").size() > 100 && readBy("watch").size() > 100);
    }

    addInput("third", 200, 300);
    List<Long> logged = idsIn(Jobs.LOGGED).subList(0, readBy("log").size() + MORE_ROWS);
    List<Long> random =
        LongStream.range(0, readBy("random").size() + MORE_ROWS)
            .mapToObj(n -> Jobs.randomRows().rowByNumber().apply(n).getInt64("id"))
            .toList();
    List<Long> added = LongStream.range(0, 300).boxed().toList();
    Map<String, List<Long>> due =
        Map.of("queue", added, "watch", added, "log", logged, "random", random);
    // The job has a static read after a scan, so this is the upgrade step of the changelog.
    try (Subprocess restored =
        restore(ObjectArrays.concat(sources(checkpoints.latest()), "--ytKeepImpulseIds"))) {
      due.forEach(
          (source, ids) ->
              restored.await(source + " has gone on", () -> readBy(source).containsAll(ids)));
      restored.await(
          "the consumer follows",
          () -> emulator.consumerOffsets(Jobs.CONSUMER, Jobs.QUEUE).equals(Map.of(0, 300L)));
    }
    for (String source : sources) {
      assertEquals(
          source + " read a row twice", Set.copyOf(readBy(source)).size(), readBy(source).size());
    }
  }

  @Test
  public void aFinishedScanIsNotReadAgainAfterTheUpgradeOrALaterChange() throws Exception {
    emulator.createTable(Jobs.LOGGED, "[" + HASHED_ID + "{name=name;type=utf8}]", 2);
    insertIds(Jobs.LOGGED, 0, 100);
    emulator.createQueue(Jobs.READ_BY + "scan", IDS, 1);
    try (Subprocess released = RELEASE.start(job("scan", "", onFlink(Long.MAX_VALUE)))) {
      released.await("the scan is written", () -> readBy("scan").size() == 100);
      checkpoints.awaitNext();
    }
    long selects = selects();

    String checkpoint = checkpoints.latest();
    try (Subprocess unclear = restore(job("scan", "", onFlink(Long.MAX_VALUE, checkpoint)))) {
      assertEquals(1, unclear.awaitExit(PATIENCE));
      assertThat(unclear.output(), containsString("--ytUnclearReads=RESUME"));
    }
    selects++;
    for (String name : List.of("scan", "changed scan")) {
      String[] flags =
          name.equals("scan")
              ? ObjectArrays.concat(onFlink(Long.MAX_VALUE, checkpoint), "--ytUnclearReads=RESUME")
              : onFlink(
                  Long.MAX_VALUE,
                  checkpoints.latest(),
                  "execution.state-recovery.ignore-unclaimed-state: true");
      try (Subprocess restored = restore(job(name, "", flags))) {
        restored.await("it has taken checkpoints", () -> checkpoints.count() >= 10);
      }
      // Each launch has the server judge its query.
      assertEquals(++selects, selects());
    }
    assertEquals(100, readBy("scan").size());
  }

  private long selects() {
    return emulator.requests().stream()
        .filter(request -> request.command().equals("select_rows"))
        .count();
  }

  private FileGate prepareSinks() throws IOException {
    emulator.createTable(Jobs.SUMS, Counters.SCHEMA, 2);
    emulator.createTable(Jobs.ITEMS, "[" + HASHED_ID + Jobs.VALUE_COLUMNS + "]", 2);
    emulator.createQueue(Jobs.QUEUE, ITEM_COLUMNS, 2);
    for (String directory : List.of(Jobs.EXPORTS, Jobs.DAILY_EXPORTS)) {
      emulator.execute("create", "{type=map_node;path=\"" + directory + "\"}");
    }
    return new FileGate(folder.newFolder().toString(), Jobs.STEP);
  }

  private void assertSinksExact() {
    Counters.assertExact(TestCluster.of(emulator), Jobs.ROWS);
    assertItems(Jobs.ITEMS);
    assertItems(Jobs.QUEUE);
    assertItems(tablesIn(Jobs.EXPORTS));
    assertItems(tablesIn(Jobs.DAILY_EXPORTS));
  }

  private String[] sinks(FileGate gate, String... settings) throws IOException {
    return job("sinks", gate.folder(), onFlink(0, settings));
  }

  private String[] sources(String... settings) throws IOException {
    return job("sources", "", onFlink(Long.MAX_VALUE, settings));
  }

  private String[] onFlink(long shutdownSourcesAfterIdleMs, String... settings) throws IOException {
    return new String[] {
      "--runner=FlinkRunner",
      "--flinkMaster=[local]",
      "--flinkConfDir=" + checkpoints.options(settings).getFlinkConfDir(),
      "--parallelism=2",
      "--checkpointingInterval=200",
      "--numberOfExecutionRetries=0",
      "--shutdownSourcesAfterIdleMs=" + shutdownSourcesAfterIdleMs
    };
  }

  private Subprocess restore(String[] job) throws IOException {
    emulator.clearFaults();
    emulator.expireMasterTransactions();
    return new Subprocess(Subprocess.brief(Subprocess.OWN_CLASSPATH, Jobs.class.getName(), job));
  }

  private List<YtFault.Handle> overload(int tablet) {
    return Stream.of(Jobs.SUMS, Jobs.QUEUE)
        .map(table -> emulator.inject(YtFault.overloadTablet(table, tablet)))
        .toList();
  }

  private long leastCommitted() {
    return Stream.of(Jobs.SUMS, Jobs.QUEUE, Jobs.ITEMS)
        .mapToLong(table -> idsIn(table).size())
        .min()
        .orElseThrow();
  }

  private long exported() {
    return Stream.of(tablesIn(Jobs.EXPORTS)).mapToLong(table -> idsIn(table).size()).sum();
  }

  private boolean hasManifest(String table) {
    return emulator
        .execute("select_rows", "{query=\"* from [" + table + ".ledger] where kind = 'head'\"}")
        .contains("manifest");
  }

  private String[] tablesIn(String directory) {
    return emulator.list(directory).stream()
        .map(name -> directory + "/" + name)
        .toArray(String[]::new);
  }

  private void addInput(String table, long from, long to) {
    insertIds(Jobs.QUEUE, from, to);
    emulator.createStaticTable("//tmp/draft", IDS);
    insertIds("//tmp/draft", from, to);
    emulator.execute(
        "move",
        "{source_path=\"//tmp/draft\";destination_path=\"%s/%s\";recursive=%%true}"
            .formatted(Jobs.WATCHED, table));
  }

  private List<Long> readBy(String source) {
    return idsIn(Jobs.READ_BY + source);
  }
}

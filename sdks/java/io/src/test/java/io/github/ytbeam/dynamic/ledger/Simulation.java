package io.github.ytbeam.dynamic.ledger;

import static org.junit.Assert.assertEquals;

import com.google.common.base.Ticker;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import com.google.common.hash.Hashing;
import io.github.ytbeam.batch.BadRowException;
import io.github.ytbeam.batch.BatchLimits;
import io.github.ytbeam.batch.Block;
import io.github.ytbeam.batch.Change;
import io.github.ytbeam.batch.TableRef;
import io.github.ytbeam.launch.RunIdentity;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.retry.RetryListener;
import io.github.ytbeam.retry.RetryLoop;
import io.github.ytbeam.retry.RetryPolicy;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import org.joda.time.Duration;

/**
 * One seeded life of one shard. The runner checkpoints, drops callbacks, crashes and replays its
 * input in another order, and the writers that it has given up for dead go on as zombies.
 */
class Simulation {
  private static final LedgerSpec LEDGER =
      new LedgerSpec(SimulatedCluster.LEDGER, Duration.standardDays(7));
  private static final int FAULTY_STEPS = 60;
  static final RetryLoop RETRIES =
      new RetryLoop(
          RetryPolicy.standard(Duration.millis(1), false),
          RetryListener.SILENT,
          Ticker.systemTicker(),
          millis -> {});

  private interface Action {
    void run() throws IOException, InterruptedException, BadRowException;
  }

  /** All that a checkpoint holds. What was reported downstream is rolled back with it. */
  private static final class State {
    final List<Long> unread = new ArrayList<>();
    final List<SealedBatch> pending = new ArrayList<>();
    final Multiset<Long> written = HashMultiset.create();
    final Multiset<Long> rejected = HashMultiset.create();
    Progress progress = Progress.START;
    Run run;
    SimulatedCluster.Node table;

    State copy() {
      State copy = new State();
      copy.unread.addAll(unread);
      copy.pending.addAll(pending);
      copy.written.addAll(written);
      copy.rejected.addAll(rejected);
      copy.progress = progress;
      copy.run = run;
      copy.table = table;
      return copy;
    }

    void report(List<Change> changes, Marker marker) {
      for (int i = 0; i < changes.size(); i++) {
        (marker.rejected().containsKey(i) ? rejected : written).add(Counters.idOf(changes.get(i)));
      }
    }
  }

  final SimulatedCluster cluster;
  final Random random;
  private final Set<Long> refusedIds = new HashSet<>();
  private final List<Long> input = new ArrayList<>();
  private final List<SealedBatch> armed = new ArrayList<>();
  private final List<Action> callbacks = new ArrayList<>();
  private final List<Action> zombies = new ArrayList<>();
  private State state = new State();
  private State checkpoint;
  private RunIdentity launch;
  private boolean entered;
  private String latestOnRecord;
  private long clockMillis;
  private int depth;

  Simulation(long seed) {
    random = new Random(Hashing.murmur3_128().hashLong(seed).asLong());
    for (int rows = 1 + random.nextInt(24); rows > 0; rows--) {
      input.add(random.nextLong(30));
    }
    input.stream().filter(id -> random.nextInt(12) == 0).forEach(refusedIds::add);
    cluster = new SimulatedCluster(random, refusedIds, this::interleave);
    state.unread.addAll(input);
    checkpoint = state.copy();
  }

  ShardLog newLog(Ledger ledger, ShardId shard, BatchTarget table, BatchLimits limits) {
    return new ShardLog(
        ledger, shard, table, limits, /* maxBatches= */ 1 + random.nextInt(4), RETRIES);
  }

  /** Hears of a crash, and may throw to end the job in place of restarting it. */
  void crashed() throws IOException {}

  /** Gives a person a turn, in the middle of any call. */
  void meddle() {}

  /** Returns whether a writer that is still alive may find that the run cannot go on. */
  boolean mayFail() {
    return false;
  }

  /** Runs one job to its end, and lets every zombie and late commit have its say. */
  void run(boolean bounded) throws Exception {
    launch(bounded, /* runId= */ null, /* restoring= */ false);
    settle();
  }

  /** Runs a job. One that is not restored reads a stream from where the last checkpoint left it. */
  final void launch(boolean bounded, String runId, boolean restoring) throws Exception {
    launch = RunIdentity.of(runId);
    launch.draw(UUID.randomUUID().toString(), "Write", /* stepsAreCompared= */ true);
    state = checkpoint.copy();
    if (!restoring) {
      state = new State();
      state.unread.addAll(checkpoint.unread);
      state.table = checkpoint.table;
    }
    State atLaunch = state.copy();
    State lastCheckpoint = checkpoint;
    forgetWriters();
    boolean done = false;
    for (int step = 0; !done; step++) {
      cluster.faulty = step < (bounded ? 6 : FAULTY_STEPS);
      try {
        begin(bounded);
        done = (bounded ? commitSorted() : streamOneStep()) && finishRun();
      } catch (SimulatedCluster.Crash e) {
        crashed();
        cluster.events.add("restore");
        state = (checkpoint == lastCheckpoint ? atLaunch : checkpoint).copy();
        forgetWriters();
      }
    }
  }

  final void settle() {
    cluster.faulty = false;
    while (!callbacks.isEmpty() || !zombies.isEmpty() || cluster.landLateCommit()) {
      runOne(callbacks);
      runOne(zombies);
    }
  }

  /**
   * Returns the id of the latest run that has gone on record, which is the one that messages name.
   */
  final String runId() {
    return latestOnRecord;
  }

  void assertExact() {
    Multiset<Long> good = HashMultiset.create(input);
    good.removeAll(refusedIds);
    assertEquals("The table", good, state.table.counters);
    assertEquals("Reported as written", good, state.written);
    assertEquals(
        "Dead letters", Multisets.difference(HashMultiset.create(input), good), state.rejected);
  }

  boolean hasDoubledRows() {
    return cluster.tables.stream()
        .anyMatch(
            table -> !Multisets.containsOccurrences(HashMultiset.create(input), table.counters));
  }

  private void begin(boolean bounded) throws IOException, InterruptedException {
    Ledger ledger = ledger();
    if (state.run == null) {
      state.run =
          RETRIES.run(
              "start",
              () -> {
                // Whoever rebuilds the table also rewinds its source.
                if (state.table != cluster.table()) {
                  state.unread.clear();
                  state.unread.addAll(input);
                }
                state.table = cluster.table();
                return ledger.start(launch, Counters.PATH, state.table.id, Yson.entity());
              });
    }
    if (!entered) {
      entered =
          RETRIES.run(
              "enter",
              () -> {
                ledger.checkTable(state.run, TableRef.ONLY, cluster.table().id);
                ledger.enter(state.run, bounded, launch);
                latestOnRecord = state.run.id();
                return true;
              });
    }
  }

  private boolean finishRun() throws IOException, InterruptedException {
    Ledger ledger = ledger();
    return RETRIES.run(
        "finish",
        () -> {
          ledger.checkTable(state.run, TableRef.ONLY, cluster.table().id);
          ledger.finish(state.run);
          return true;
        });
  }

  private boolean streamOneStep() throws Exception {
    switch (random.nextInt(12)) {
      case 0, 1 -> takeCheckpoint();
      case 2, 3, 4 -> runOne(callbacks);
      case 5, 6 -> fireTimer();
      case 7 -> {
        if (cluster.faulty && random.nextBoolean()) {
          throw new SimulatedCluster.Crash();
        }
      }
      default -> {
        if (state.unread.isEmpty()) {
          Run run = state.run;
          Progress progress = state.progress;
          List<SealedBatch> pending = List.copyOf(state.pending);
          return finish(
              reports ->
                  () ->
                      new ShardCloser(log(run))
                          .close(
                              progress, pending, (batch, m) -> reports.report(batch.changes(), m)));
        }
        seal();
      }
    }
    return false;
  }

  private void seal() {
    Collections.shuffle(state.unread, random);
    List<Long> ids = state.unread.subList(0, Math.min(state.unread.size(), 1 + random.nextInt(5)));
    SealedBatch batch = Counters.seal(state.progress, Counters.block(ids), 0);
    ids.clear();
    state.progress = state.progress.afterSealing(batch.identity());
    state.pending.add(batch);
    armed.add(batch);
  }

  private void takeCheckpoint() {
    Run run = state.run;
    checkpoint = state.copy();
    for (List<SealedBatch> some : Lists.partition(List.copyOf(armed), 1 + random.nextInt(3))) {
      if (random.nextInt(5) == 0) {
        cluster.events.add("callback dropped");
      } else {
        callbacks.add(() -> log(run).filterAndCommit(some, (batch, marker) -> {}));
      }
    }
    armed.clear();
  }

  private void fireTimer() throws IOException, InterruptedException {
    Run run = state.run;
    try {
      if (!state.pending.isEmpty()) {
        List<Marker> markers =
            log(run).recorded(Lists.transform(state.pending, SealedBatch::identity));
        markers.forEach(marker -> state.report(state.pending.remove(0).changes(), marker));
        state.progress = state.progress.afterSettling(markers.size());
      } else if (state.progress.sealed() > 0) {
        log(run).keepAlive(state.progress);
      }
    } catch (YtException e) {
      cluster.events.add("timer failed");
    }
    armed.addAll(state.pending);
  }

  private boolean commitSorted() throws Exception {
    Run run = state.run;
    List<Long> arrival = new ArrayList<>(input);
    Collections.shuffle(arrival, random);
    List<Block> blocks = Lists.transform(Lists.partition(arrival, 4), Counters::block);
    return finish(
        reports ->
            () -> {
              try (SortedBatches batches = new SortedBatches()) {
                batches.sort(blocks);
                List<Change> batch = batches.next().changes();
                reports.report(batch, log(run).commit(Progress.START.identify(batch, 0), batch));
              }
            });
  }

  /** Does the last work. The runner may give up on it before it begins, or after it has ended. */
  private boolean finish(Function<State, Action> lastWork) throws Exception {
    if (cluster.faulty && random.nextInt(4) == 0) {
      zombies.add(lastWork.apply(new State()));
      throw new SimulatedCluster.Crash();
    }
    lastWork.apply(state).run();
    if (cluster.faulty && random.nextInt(3) == 0) {
      cluster.events.add("crash after the end");
      throw new SimulatedCluster.Crash();
    }
    return true;
  }

  private void forgetWriters() {
    entered = false;
    armed.clear();
    zombies.addAll(callbacks);
    callbacks.clear();
  }

  private void interleave() {
    meddle();
    if (depth < 3 && random.nextInt(8) == 0) {
      switch (random.nextInt(3)) {
        case 0 -> cluster.landLateCommit();
        case 1 -> runOne(callbacks);
        default -> runOne(zombies);
      }
    }
  }

  private void runOne(List<Action> actors) {
    if (actors.isEmpty()) {
      return;
    }
    boolean zombie = actors == zombies;
    depth++;
    try {
      actors.remove(random.nextInt(Math.min(2, actors.size()))).run();
      cluster.events.add(zombie ? "zombie ran" : "callback ran");
    } catch (SimulatedCluster.Crash e) {
      cluster.events.add("writer died");
    } catch (IOException | InterruptedException | BadRowException e) {
      // A zombie may find that the run has gone on without it. The living must never fail.
      if (!(zombie || mayFail()) || !(e instanceof LedgerException)) {
        throw new AssertionError(e);
      }
    } finally {
      depth--;
    }
  }

  /** Each writer has limits of its own, as restored jobs may. */
  private ShardLog log(Run run) {
    Ledger ledger = ledger();
    BatchTarget table =
        new Counters.Table() {
          @Override
          String path() throws IOException, InterruptedException {
            String id = cluster.table().id;
            ledger.checkTable(run, TableRef.ONLY, id);
            return "#" + id;
          }
        };
    return newLog(
        ledger,
        new ShardId(run, 0, 1),
        table,
        new BatchLimits(1 + random.nextInt(random.nextBoolean() ? 8 : 20), 1 << 20));
  }

  private Ledger ledger() {
    return new Ledger(cluster, LEDGER, () -> java.time.Instant.ofEpochMilli(++clockMillis));
  }
}

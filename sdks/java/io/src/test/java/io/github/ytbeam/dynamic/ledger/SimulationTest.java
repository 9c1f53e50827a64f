package io.github.ytbeam.dynamic.ledger;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.greaterThan;
import static org.junit.Assert.assertFalse;

import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Multiset;
import io.github.ytbeam.batch.BatchLimits;
import io.github.ytbeam.client.TabletTransaction;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.LongFunction;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.BeforeClass;
import org.junit.Test;

public class SimulationTest {
  private static final int STREAMS = System.getProperty("yt.full") == null ? 2_500 : 10_000;

  private static final int RELAUNCHES = Integer.getInteger("yt.schedules", STREAMS);
  private static final Logger LEDGER_LOG = Logger.getLogger(Ledger.class.getName());

  @BeforeClass
  public static void logNoRuns() {
    LEDGER_LOG.setLevel(Level.WARNING);
  }

  @Test
  public void withRelaunchesAndReplacementsEveryScheduleIsExactOrFails() {
    Multiset<String> events = ConcurrentHashMultiset.create();
    IntStream.range(0, RELAUNCHES)
        .parallel()
        .forEach(
            seed -> {
              Relaunches life = new Relaunches(seed);
              try {
                if (life.runUntilOneSucceeds(/* bounded= */ seed % 3 == 0)) {
                  life.assertExact();
                }
                assertFalse("Rows are doubled", life.hasDoubledRows());
              } catch (Exception | AssertionError e) {
                throw new AssertionError("Seed " + seed + ": " + e, e);
              }
              events.addAll(life.cluster.events.elementSet());
            });

    System.out.println("Of " + RELAUNCHES + " schedules: " + events);
    for (String event :
        List.of("killed", "launch refused", "loss noticed", "later launch succeeded")) {
      assertThat(event, events.count(event), greaterThan(RELAUNCHES / 10));
    }
  }

  /**
   * The ledger is emptied under a commit that then lands, and the table is replaced. The job is
   * then restored in the first schedule, and launched again with its id in the second.
   */
  @Test
  public void aHeadThatComesBackDoesNotVouchForANewTable() throws Exception {
    for (long seed : List.of(256_948L, 60_366L)) {
      Relaunches life = new Relaunches(seed);
      if (life.runUntilOneSucceeds(/* bounded= */ seed % 3 == 0)) {
        life.assertExact();
      }
    }
  }

  @Test
  public void withoutTheRegisterARelaunchDoublesRows() throws Exception {
    int doubled = 0;
    for (int seed = 0; seed < 200; seed++) {
      Relaunches life = new Relaunches(seed);
      life.cluster.keepsAttributes = false;
      life.runUntilOneSucceeds(/* bounded= */ true);
      doubled += life.hasDoubledRows() ? 1 : 0;
    }

    assertThat(doubled, greaterThan(0));
  }

  @Test
  public void everyScheduleOfAStreamIsExact() {
    Multiset<String> events = assertExact(STREAMS, /* bounded= */ false);

    for (String event :
        List.of(
            "restore",
            "zombie ran",
            "callback dropped",
            "reply lost",
            "late commit landed",
            "late commit refused",
            "conflict",
            "crash after the end")) {
      assertThat(event, events.count(event), greaterThan(STREAMS / 10));
    }
  }

  @Test
  public void everyScheduleOfABoundedRunIsExact() {
    assertThat(
        assertExact(STREAMS / 5, /* bounded= */ true).count("restore"), greaterThan(STREAMS / 10));
  }

  @Test
  public void withoutTheMarkerCheckRowsAreDoubled() {
    assertThat(schedulesThatDouble(WithoutMarkerCheck::new), greaterThan(0L));
  }

  @Test
  public void withoutConflictsLateCommitsDoubleRows() {
    LongFunction<Simulation> withoutConflicts =
        seed -> {
          Simulation simulation = new Simulation(seed);
          simulation.cluster.detectsConflicts = false;
          return simulation;
        };

    assertThat(schedulesThatDouble(withoutConflicts), greaterThan(0L));
  }

  private static Multiset<String> assertExact(int schedules, boolean bounded) {
    Multiset<String> events = ConcurrentHashMultiset.create();
    IntStream.range(0, schedules)
        .parallel()
        .forEach(seed -> events.addAll(eventsOfExactRun(seed, bounded)));
    return events;
  }

  private static Multiset<String> eventsOfExactRun(int seed, boolean bounded) {
    Simulation simulation = new Simulation(seed);
    try {
      simulation.run(bounded);
      simulation.assertExact();
    } catch (Exception | AssertionError e) {
      throw new AssertionError("Seed " + seed + ": " + e, e);
    }
    return simulation.cluster.events;
  }

  private static long schedulesThatDouble(LongFunction<Simulation> broken) {
    return LongStream.range(0, 200)
        .mapToObj(broken)
        .filter(
            simulation -> {
              try {
                simulation.run(/* bounded= */ false);
              } catch (Exception | AssertionError loudFailure) {
                return false;
              }
              return simulation.hasDoubledRows();
            })
        .count();
  }

  /** Takes a batch that is recorded as complete for a new one. */
  private static final class WithoutMarkerCheck extends Simulation {
    WithoutMarkerCheck(long seed) {
      super(seed);
    }

    @Override
    ShardLog newLog(Ledger ledger, ShardId shard, BatchTarget table, BatchLimits limits) {
      return new ShardLog(
          ledger, shard, table, new BatchLimits(99, 1 << 20), /* maxBatches= */ 1, RETRIES) {
        @Override
        Optional<Position> locate(
            TabletTransaction transaction, BatchIdentity stamp, boolean staged)
            throws IOException, InterruptedException {
          return super.locate(transaction, stamp, staged)
              .map(
                  found ->
                      found.marker().completes(stamp)
                          ? new Position(found.head(), Marker.fresh(stamp))
                          : found);
        }
      };
    }
  }
}

package io.github.ytbeam.it.once;

import static io.github.ytbeam.it.harness.Conditions.await;
import static io.github.ytbeam.it.harness.TestCluster.rooted;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.both;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.greaterThan;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.lessThan;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import com.google.common.collect.Sets;
import io.github.ytbeam.emulator.YtFault;
import io.github.ytbeam.it.harness.Counters;
import io.github.ytbeam.it.harness.Mode;
import io.github.ytbeam.it.harness.Remedy;
import io.github.ytbeam.it.harness.SinkTest;
import io.github.ytbeam.sorted.YtSortedTableIO;
import io.github.ytbeam.sorted.model.YtCommit;
import io.github.ytbeam.sorted.model.YtMutation;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import org.apache.beam.sdk.transforms.Wait;
import org.apache.beam.sdk.values.PCollection;
import org.joda.time.Duration;
import org.junit.Before;
import org.junit.Test;

/** A bounded run fails half way, and the job is launched again. */
public class UnfinishedRunsTest extends SinkTest {
  private static final int ROWS = 1000;

  private final YtSortedTableIO.Write<Long> counters = Counters.write(connection);
  private final YtSortedTableIO.Write<Long> perElement =
      counters.to(n -> Counters.PATH).withLedgerTable(Counters.LEDGER);

  public UnfinishedRunsTest() {
    super(Mode.DIRECT_BATCH);
  }

  @Before
  public void createTable() {
    cluster.createTable(Counters.PATH, Counters.SCHEMA);
  }

  @Test
  public void theNextLaunchIsRefusedUntilTheRunIsFinishedByItsId() {
    int runs = 0;
    for (YtSortedTableIO.Write<Long> write : List.of(counters, perElement)) {
      String id = failHalfWay(write);

      assertRefusedAtLaunch(
          () -> apply(write),
          "The run " + id + " of the step \"Write\"",
          "give that id to withRunId()",
          "on purpose");
      assertThat(
          failureOf(write.withoutValidation()), containsString("The run " + id + " of the step"));

      apply(write.withRunId(id));
      run();
      assertCounted(++runs);
      apply(write);
      run();
      assertCounted(++runs);
    }
  }

  @Test
  public void aLaunchThatFinishesOneWriteMustNameItsSiblingsToo() {
    YtSortedTableIO.Write<Long> sibling =
        counters.withMutationFn(n -> YtMutation.update(Map.of("id", -1, "rows", 1)));
    PCollection<YtCommit> first = numbers(ROWS).apply("Sibling", sibling).getCommits();
    numbers(ROWS).apply(Wait.on(first)).apply("Write", counters);
    emulator().inject(YtFault.refuseRow(Counters.PATH, row -> row.get("id").equals(7L), 1741));
    String id = idIn(failure(), "in run ");
    emulator().clearFaults();

    pipeline = newPipeline();
    numbers(ROWS).apply("Sibling", sibling);
    String refusal = failureOf(counters.withRunId(id));
    assertThat(refusal, containsString("\"Sibling\" would count its rows again"));
    numbers(ROWS).apply("Sibling", sibling.withRunId(idIn(refusal, "withRunId(\"")));
    apply(counters.withRunId(id));
    run();

    assertEquals(
        List.of(Map.of("total", 2L * ROWS)),
        cluster.selectRows("sum(rows) as total from [" + Counters.PATH + "] group by 1"));
  }

  @Test
  public void anotherStepOrANewIdIsAnotherRunAndAnOldOneCanBeGivenUp() {
    failHalfWay(counters);
    YtSortedTableIO.Write<Long> otherKeys =
        counters.withMutationFn(n -> YtMutation.update(Map.of("id", -1, "rows", 1)));

    numbers(ROWS).apply("Other", otherKeys);
    run();
    apply(otherKeys.withRunId("on purpose"));
    run();
    Remedy.remove(cluster, failureOf(otherKeys));
    apply(otherKeys);
    run();

    assertEquals(
        List.of(Map.of("rows", 3L * ROWS)),
        cluster.selectRows("rows from [" + Counters.PATH + "] where id = -1"));
  }

  @Test
  public void aRunThatHasWrittenNothingIsInNobodysWay() {
    assertThat(
        failureOf(counters.withMutationFn(n -> n == ROWS - 1 ? null : Counters.delta(n))),
        containsString("Bad row"));

    apply(counters);
    run();

    assertCounted(1);
  }

  @Test
  public void aFailureBeforeTheShuffleNamesTheRunToo() {
    YtSortedTableIO.Write<Long> monday = counters.withRunId("monday");
    assertThat(
        failureOf(monday.withMutationFn(n -> null)), containsString("In run monday: Bad row"));
    assertThat(
        failureOf(
            perElement
                .withRunId("tuesday")
                .to(n -> rooted("//tmp/missing"))
                .withMaxRetryDuration(Duration.millis(100))),
        allOf(containsString("In run tuesday: "), containsString("read the schema of")));
  }

  @Test
  public void aRepeatWhoseLedgerIsGoneFailsWithOrWithoutValidation() {
    apply(counters.withRunId("monday"));
    run();
    remove(Counters.LEDGER);

    for (YtSortedTableIO.Write<Long> write :
        List.of(
            counters,
            counters.withoutValidation(),
            counters.withLedgerTable(rooted("//tmp/other")))) {
      assertThat(
          failureOf(write.withRunId("monday")),
          containsString("has lost the record of run monday"));
    }
    assertCounted(1);

    apply(counters.withRunId("tuesday"));
    run();
    assertThat(failureOf(counters.withRunId("monday")), containsString("the ledger was replaced"));
    assertCounted(2);
  }

  @Test
  public void withATablePerElementEachTableNoticesThatTheLedgerIsGone() {
    apply(perElement.withRunId("monday"));
    run();
    remove(Counters.LEDGER);

    String failure = failureOf(perElement.withRunId("monday"));

    assertThat(failure, containsString("has been replaced since it served " + Counters.PATH));
    assertCounted(1);
    Remedy.remove(cluster, failure);
    apply(perElement.withRunId("tuesday"));
    run();
    assertCounted(2);
  }

  @Test
  public void aRepeatFailsIfItsTableHasBeenReplaced() {
    for (YtSortedTableIO.Write<Long> write :
        List.of(counters.withRunId("one"), perElement.withRunId("many"))) {
      apply(write);
      run();
      remove(Counters.PATH);
      cluster.createTable(Counters.PATH, Counters.SCHEMA);

      assertThat(failureOf(write), containsString("wrote to an earlier table at " + Counters.PATH));
      assertThat(cluster.readTable(Counters.PATH), empty());
    }
  }

  @Test
  public void aDeleteAndAWriteOfOneKeyNeedVersions() {
    YtSortedTableIO.Write<Long> mixed =
        counters.withMutationFn(
            n -> n == 7 ? YtMutation.delete(Map.of("id", 7)) : Counters.delta(n));
    assertThat(
        failureOf(mixed.withRunId("mixed")),
        allOf(containsString("Run mixed has both"), containsString("withVersionColumn()")));

    apply(
        counters.withMutationFn(
            n -> n % 100 == 7 ? YtMutation.delete(Map.of("id", 7)) : Counters.delta(n)));
    run();
    assertThat(cluster.readTable(Counters.PATH), hasSize(99));
  }

  /** Returns the run's id, which the failure names. */
  private String failHalfWay(YtSortedTableIO.Write<Long> write) {
    long before = Counters.rowsCounted(cluster);
    emulator().inject(YtFault.refuseRow(Counters.PATH, row -> true, 105).skip(3));
    String id = idIn(failureOf(write.withMaxRetryDuration(Duration.millis(500))), "in run ");
    emulator().clearFaults();
    assertThat(
        Counters.rowsCounted(cluster) - before, both(greaterThan(0L)).and(lessThan((long) ROWS)));
    return id;
  }

  private static String idIn(String message, String lead) {
    Matcher id = Pattern.compile(Pattern.quote(lead) + "([-0-9a-f]{36})").matcher(message);
    assertTrue(message, id.find());
    return id.group(1);
  }

  private String failureOf(YtSortedTableIO.Write<Long> write) {
    apply(write);
    Set<Thread> before = Thread.getAllStackTraces().keySet();
    String failure = failure();
    // DirectRunner reports a failure while its other bundles still run, and a remedy would free
    // them.
    await(
        "the failed job has ended",
        () ->
            Sets.difference(Thread.getAllStackTraces().keySet(), before).stream()
                .noneMatch(thread -> thread.getName().equals("direct-runner-worker")));
    pipeline = newPipeline();
    return failure;
  }

  private void apply(YtSortedTableIO.Write<Long> write) {
    numbers(ROWS).apply("Write", write);
  }

  private void assertCounted(int times) {
    Counters.assertExact(cluster, LongStream.range(0, (long) times * ROWS).map(n -> n % ROWS));
  }
}

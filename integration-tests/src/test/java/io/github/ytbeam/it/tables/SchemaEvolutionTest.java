package io.github.ytbeam.it.tables;

import static io.github.ytbeam.it.harness.Conditions.PATIENCE;
import static io.github.ytbeam.it.harness.Conditions.await;
import static io.github.ytbeam.it.harness.TestCluster.rooted;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.not;
import static org.joda.time.Duration.millis;
import static org.junit.Assert.assertEquals;

import io.github.ytbeam.emulator.YtFault;
import io.github.ytbeam.it.harness.Local;
import io.github.ytbeam.sorted.YtSortedTableIO;
import io.github.ytbeam.sorted.model.YtMutation;
import io.github.ytbeam.sorted.model.YtTableSpec;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;
import org.apache.beam.sdk.Pipeline;
import org.junit.Before;
import org.junit.Test;

/** A table grows to hold its elements, and ends mounted unless an operator has unmounted it. */
public class SchemaEvolutionTest extends TablesFixture {
  private static final String PATH = rooted("//tmp/evolving");
  private static final String N = "{name=n;type=int32}";
  private static final String WITH_NOTE = schema(N + ";{name=note;type=utf8}");
  private static final Map<String, Object> OLD = Map.of("id", 0L, "n", 7L);
  private static final YtMutation NOTE = row(1, "note", "new");
  private static final List<Map<String, Object>> OLD_AND_NOTE =
      List.of(OLD, Map.of("id", 1L, "note", "new"));

  @Before
  public void createTable() {
    cluster.createTable(PATH, schema(N));
    cluster.insertRows(PATH, "{id=0;n=7}");
  }

  @Test
  public void addsAColumnAndWidensAnother() {
    List<String> reasons =
        apply(
            evolvingTo(schema("{name=n;type=int64};{name=note;type=utf8;required=%true}")),
            NOTE,
            row(2, "n", 1L << 40));

    assertEquals(List.of(), reasons);
    assertEquals(
        List.of(OLD, Map.of("id", 1L, "note", "new"), Map.of("id", 2L, "n", 1L << 40)),
        rowsOf(PATH));
    assertSettled();
  }

  @Test
  public void aChangeThatCannotBeMadeIsNamed() {
    assertThat(
        apply(evolvingTo(schema("{name=n;type=utf8}")), row(1, "n", "text")),
        contains(
            allOf(
                containsString("cannot change the column from int32 to utf8"),
                containsString("To rebuild the table"))));
    assertEquals(List.of(OLD), rowsOf(PATH));
  }

  @Test
  public void anotherKeyMakesBadRows() {
    YtTableSpec other =
        YtTableSpec.ofSchema(schema("{name=note;type=utf8;sort_order=ascending};" + N));

    assertThat(
        apply(evolvingTo(WITH_NOTE).to(change -> PATH).withCreateIfNeeded(change -> other), NOTE),
        contains(containsString("the key [id], which cannot change to [id, note]")));
    assertEquals(List.of(OLD), cluster.readTable(PATH));
  }

  @Test
  public void aColumnThatTheClusterRefusesLeavesTheTableMounted() {
    assertThat(
        apply(evolvingTo(schema(N + ";{name=note;type=utf8;aggregate=sum}")), NOTE),
        contains(containsString("the table's schema cannot change")));
    assertEquals(List.of(OLD), cluster.readTable(PATH));
    assertSettled();
  }

  @Test
  public void anAlterationThatKeepsFailingNamesItsCause() {
    emulator().inject(YtFault.refuse(1, "The index has another type").on("alter_table"));
    input(pipeline, NOTE).apply(evolvingTo(WITH_NOTE).withMaxRetryDuration(millis(300)));

    assertThat(failure(), containsString("The index has another type"));
    assertEquals("mounted", state());
  }

  @Test
  public void racingJobsEachGetTheirColumns() throws Exception {
    // Every job is about to unmount the table before any does.
    var held =
        cluster.fromEmulator(emulator -> emulator.inject(YtFault.hang().on("unmount_table")));
    List<FutureTask<?>> jobs = new ArrayList<>();
    List<Map<String, Object>> expected = new ArrayList<>(List.of(OLD));
    for (long first = 1; first <= 6; first += 2) {
      Pipeline job = newPipeline();
      input(job, row(first, "c" + first, 1), row(first + 1, "c" + (first + 1), 1))
          .apply(
              evolvingTo(WITH_NOTE)
                  .to(change -> PATH)
                  .withCreateIfNeeded(
                      change ->
                          YtTableSpec.ofSchema(
                              schema("{name=c" + change.getFields().get("id") + ";type=int64}"))));
      jobs.add(new FutureTask<>(() -> job.run().waitUntilFinish()));
    }
    LongStream.rangeClosed(1, 6).forEach(id -> expected.add(Map.of("id", id, "c" + id, 1L)));

    jobs.forEach(job -> new Thread(job).start());
    held.ifPresent(
        fault -> {
          fault.awaitHits(jobs.size(), PATIENCE);
          fault.close();
        });
    for (FutureTask<?> job : jobs) {
      job.get();
    }

    assertEquals(expected, rowsOf(PATH));
    assertSettled();
  }

  @Test
  public void theNextLaunchFinishesWhatACrashHasLeft() throws Exception {
    YtFault.Handle outage = emulator().inject(YtFault.refuse(105).on("alter_table", "mount_table"));
    input(pipeline, NOTE).apply(evolvingTo(WITH_NOTE).withMaxRetryDuration(millis(300)));
    assertThat(failure(), containsString("Injected fault"));
    assertEquals("unmounted", state());
    outage.close();
    pipeline = newPipeline();

    // This write evolves nothing itself, and its launch does not see the mount end.
    assertWaitsForTheMount(this.<YtMutation>writeTo(PATH).withMutationFn(change -> change));
  }

  @Test
  public void rowsWaitForASlowMount() throws Exception {
    assertWaitsForTheMount(evolvingTo(WITH_NOTE));
    assertSettled();
  }

  @Test
  public void anOperatorsUnmountIsLeftAlone() {
    cluster.execute("unmount_table", "{path=\"" + PATH + "\"}");
    await("the table is unmounted", () -> state().equals("unmounted"));
    input(pipeline, NOTE)
        .apply(evolvingTo(WITH_NOTE).withoutValidation().withMaxRetryDuration(millis(300)));

    assertThat(failure(), containsString("its tablets are unmounted"));
    assertEquals("unmounted", state());
    assertThat(attribute("schema"), not(containsString("note")));
  }

  private void assertWaitsForTheMount(YtSortedTableIO.Write<YtMutation> write) throws Exception {
    emulator().setMountDelay(Duration.ofHours(1));
    Local<AtomicBoolean> hasBegun = new Local<>(new AtomicBoolean());
    input(pipeline, NOTE)
        .apply(
            write.withMutationFn(
                change -> {
                  hasBegun.get().set(true);
                  return change;
                }));
    Future<?> job = start();
    await(
        "the mount has begun",
        () -> job.isDone() || (hasBegun.get().get() && state().equals("transient")));
    int seen = emulator().requests().size();
    await("the job has tried again", () -> job.isDone() || emulator().requests().size() > seen + 2);
    assertEquals(List.of(OLD), rowsOf(PATH));

    emulator().finishMounts();
    job.get();

    assertEquals(OLD_AND_NOTE, rowsOf(PATH));
  }

  private YtSortedTableIO.Write<YtMutation> evolvingTo(String schema) {
    return this.<YtMutation>writeTo(PATH)
        .withMutationFn(change -> change)
        .withCreateIfNeeded(YtTableSpec.ofSchema(schema))
        .withSchemaEvolution();
  }

  private void assertSettled() {
    assertEquals("mounted", state());
    assertThat(
        cluster.execute("exists", "{path=\"" + PATH + "/@ytbeam_schema_changes\"}"),
        containsString("%false"));
  }

  private String state() {
    return attribute("tablet_state").replaceAll("value|\\W", "");
  }

  private String attribute(String name) {
    return cluster.execute("get", "{path=\"" + PATH + "/@" + name + "\"}");
  }
}

package io.github.ytbeam.dynamic.ledger;

import static java.util.stream.Collectors.toMap;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsInAnyOrder;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.greaterThan;
import static org.hamcrest.Matchers.hasSize;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.primitives.Longs;
import io.github.ytbeam.Clusters;
import io.github.ytbeam.YtConnection;
import io.github.ytbeam.batch.AttemptResult;
import io.github.ytbeam.batch.BatchLimits;
import io.github.ytbeam.batch.Block;
import io.github.ytbeam.batch.Change;
import io.github.ytbeam.batch.TableRef;
import io.github.ytbeam.client.Atomicity;
import io.github.ytbeam.client.Modification;
import io.github.ytbeam.client.TabletTransaction;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.connection.RefCountedCache.Lease;
import io.github.ytbeam.dynamic.table.DynamicTable;
import io.github.ytbeam.dynamic.table.TableKind;
import io.github.ytbeam.emulator.YtEmulator;
import io.github.ytbeam.emulator.YtFault;
import io.github.ytbeam.launch.RunIdentity;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonParser;
import io.github.ytbeam.protocol.yson.YsonText;
import io.github.ytbeam.retry.RetriesExhaustedException;
import io.github.ytbeam.retry.RetryListener;
import io.github.ytbeam.retry.RetryLoop;
import io.github.ytbeam.retry.RetryPolicy;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.joda.time.Duration;
import org.junit.After;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.function.ThrowingRunnable;
import org.junit.rules.Timeout;

/** The protocol's rules, one by one, over a socket. */
public class LedgerTest {
  private static final String LEDGER = "//tmp/ledgers/shared";
  private static final LedgerSpec SPEC = new LedgerSpec(LEDGER, Duration.standardDays(7));
  private static final java.time.Duration PATIENCE = java.time.Duration.ofMinutes(1);
  private static final RetryLoop RETRIES =
      new RetryLoop(RetryPolicy.standard(Duration.millis(1), false), RetryListener.SILENT);
  private static final RetryLoop NO_RETRIES =
      new RetryLoop(RetryPolicy.limitedTo(Duration.ZERO, Duration.millis(1)), RetryListener.SILENT);

  @Rule public final Timeout timeout = Timeout.seconds(120);

  private final YtEmulator emulator = YtEmulator.start();
  private final Lease<YtClient> client =
      new Clusters(YtConnection.to(emulator.address())).resolve(null).client();
  private final Counters.Table table = new Counters.Table();
  private final List<SealedBatch> batches = new ArrayList<>();
  private final List<Marker> markers = new ArrayList<>();
  private final BatchListener collect = (batch, marker) -> markers.add(marker);
  private Progress progress = Progress.START;
  private int maxBatches = 1;
  private long now = 1_000_000;
  private Run run;

  @Before
  public void startRun() throws Exception {
    emulator.createTable(Counters.PATH, Counters.SCHEMA, 2);
    run = start("first");
  }

  @After
  public void stop() {
    client.close();
    emulator.close();
  }

  @Test
  public void aNewLedgerIsSpreadOverTabletsAndTrimsItsRows() throws Exception {
    Map<String, Yson> expected =
        YsonParser.parse(
                """
                {tablet_state=mounted;tablet_count=16;min_data_versions=0;max_data_versions=1;
                 min_data_ttl=120000;max_data_ttl=604800000;merge_rows_on_flush=%true}
                """)
            .asMap();
    for (int shard = 0; shard < 16; shard++) {
      log(shard, RETRIES).keepAlive(Progress.START);
    }

    assertEquals(expected, client.get().getAttributes(LEDGER, List.copyOf(expected.keySet())));
    assertThat(
        emulator.transactions().stream()
            .flatMap(t -> t.tablets(LEDGER).stream())
            .distinct()
            .count(),
        greaterThan(5L));
  }

  @Test
  public void aRunKeepsItsShardsAndANewOneRealigns() throws Exception {
    Yson pinned = ledger().shardsOf(run);
    emulator.reshardTable(Counters.PATH, 40);
    now++;

    assertEquals(run, start("first"));
    assertEquals(pinned, ledger().shardsOf(run));
    assertThat(ledger().shardsOf(start("second")).get("pivots").asList(), hasSize(40));
  }

  @Test
  public void filterAndCommitSkipsWhatIsRecordedAndStopsAtAGap() throws Exception {
    seal(1, 2);
    seal(2, 3);
    seal(4);

    assertEquals(0, log().filterAndCommit(batches.subList(1, 3), collect));
    assertEquals(1, log().filterAndCommit(List.of(batches.get(0), batches.get(2)), collect));
    assertEquals(2, log().filterAndCommit(batches, collect));

    assertCounters(Map.of(1L, 1L, 2L, 2L, 3L, 1L, 4L, 1L));
    assertEquals(1, table.filtered);
    assertThat(
        Iterables.getLast(emulator.transactions()).tables(),
        containsInAnyOrder(Counters.PATH, LEDGER));
  }

  @Test
  public void aFailedAttemptIsAborted() throws Exception {
    seal(1);
    emulator.inject(YtFault.refuse(1703).on("insert_rows").times(1));

    log().filterAndCommit(batches, collect);

    assertEquals(1, requests("abort_transaction"));
    assertCounters(Map.of(1L, 1L));
  }

  @Test
  public void aCommitThatLandsAfterItsRetryConflicts() throws Exception {
    seal(1);
    YtFault.Handle held = emulator.inject(YtFault.hang().times(1));
    Future<?> late = inBackground(() -> log().filterAndCommit(batches, (batch, marker) -> {}));
    held.awaitHits(1, PATIENCE);

    log().filterAndCommit(batches, collect);
    held.close();
    late.get();

    assertCounters(Map.of(1L, 1L));
  }

  @Test
  public void aLateManifestConflictsWithACallback() throws Exception {
    seal(1, 2);
    seal(3);
    Progress ended = progress;
    List<SealedBatch> tail = List.copyOf(batches);
    YtFault.Handle held = emulator.inject(YtFault.hang().on("commit_transaction").skip(1).times(1));
    Future<?> zombie = inBackground(() -> close(ended, tail, NO_RETRIES));
    held.awaitHits(1, PATIENCE);

    replay();
    seal(3, 1);
    seal(2);
    log().filterAndCommit(batches.subList(0, 1), collect);
    held.close();

    assertThat(
        assertThrows(ExecutionException.class, zombie::get).getMessage(), containsString("1700"));
    close(progress, batches, RETRIES);
    assertCounters(Map.of(1L, 1L, 2L, 1L, 3L, 1L));
  }

  @Test
  public void aReplayFinishesTheStagedBatchesEvenIfLargerThanAValue() throws Exception {
    add(Counters.block(List.of(1L, 2L), "x".repeat(9 << 20)));
    emulator.inject(YtFault.refuse(105).on("commit_transaction").skip(7).times(1));
    assertThrows(RetriesExhaustedException.class, () -> close(progress, batches, NO_RETRIES));
    assertCounters(Map.of(1L, 1L));

    replay();
    add(Counters.block(List.of(2L), "x".repeat(9 << 20)));
    add(Counters.block(List.of(1L), "x".repeat(9 << 20)));
    assertEquals(0, log().filterAndCommit(batches, collect));
    close(progress, batches, RETRIES);

    assertCounters(Map.of(1L, 1L, 2L, 1L));
  }

  @Test
  public void aReplayWithOtherRowsFails() throws Exception {
    seal(1);
    log().filterAndCommit(batches, collect);
    seal(2);
    close(progress, batches, RETRIES);

    replay();
    seal(9);
    assertFails("batch 0 differs", () -> log().filterAndCommit(batches, collect));

    replay();
    seal(1);
    seal(9);
    assertFails("the input ended once with 2 rows", () -> close(progress, batches, RETRIES));
    seal(2);
    assertFails(
        "goes on past", () -> log().recorded(Lists.transform(batches, SealedBatch::identity)));
    assertCounters(Map.of(1L, 1L, 2L, 1L));
  }

  @Test
  public void aSplitIsRecordedAndResumed() throws Exception {
    seal(0, 1, 2, 3, 4, 5, 6, 7);
    emulator.inject(YtFault.refuseRow(Counters.PATH, row -> row.get("id").equals(5L), 1741));
    emulator.inject(YtFault.loseReply().times(1));
    assertThrows(
        RetriesExhaustedException.class,
        () -> log(0, NO_RETRIES).filterAndCommit(batches, collect));
    assertThat(emulator.readTable(Counters.PATH), hasSize(4));

    log().filterAndCommit(batches, collect);
    emulator.clearFaults();
    log().filterAndCommit(batches, collect);

    assertCounters(Map.of(0L, 1L, 1L, 1L, 2L, 1L, 3L, 1L, 4L, 1L, 6L, 1L, 7L, 1L));
    assertEquals(markers.get(0), markers.get(1));
    assertEquals(Set.of(5), markers.get(1).rejected().keySet());
    assertEquals(1741, markers.get(1).rejected().get(5).code());
  }

  @Test
  public void aLedgerThatIsGoneOrReplacedFails() throws Exception {
    seal(1);
    ShardLog working = log();
    working.filterAndCommit(batches, collect);

    emulator.execute("remove", "{path=\"" + LEDGER + "\"}");
    assertFails("the ledger is gone", () -> working.filterAndCommit(batches, collect));
    start("first");
    assertFails("the ledger was replaced", () -> working.filterAndCommit(batches, collect));

    assertCounters(Map.of(1L, 1L));
  }

  @Test
  public void aLedgerThatIsEmptiedFails() throws Exception {
    seal(1);
    log().filterAndCommit(batches, collect);
    seal(2);
    deleteFromLedger("run", "head", "marker");
    now++;
    start("first");

    assertFails("emptied", () -> log().filterAndCommit(batches, collect));
    assertFails("emptied", () -> log().recorded(List.of(batches.get(1).identity())));
    assertFails("emptied", () -> close(progress, batches, RETRIES));
    assertCounters(Map.of(1L, 1L));
  }

  @Test
  public void aBatchAsOldAsTheRetentionFails() throws Exception {
    seal(1);
    now += SPEC.retention().getMillis();

    assertFails("as old as the retention", () -> log().filterAndCommit(batches, collect));
    assertFails(
        "as old as the retention", () -> log().recorded(List.of(batches.get(0).identity())));
    assertCounters(Map.of());
  }

  @Test
  public void aRunOutlivesTheMarkersOfItsSettledBatchesButNotItsHead() throws Exception {
    seal(1);
    log().filterAndCommit(batches, collect);
    progress = progress.afterSettling(1);
    batches.clear();
    now += 10 * SPEC.retention().getMillis();
    deleteFromLedger("run", "marker");

    log().keepAlive(progress);
    seal(2);
    log().filterAndCommit(batches, collect);
    assertThat(log().recorded(List.of(batches.get(0).identity())), hasSize(1));
    assertCounters(Map.of(1L, 1L, 2L, 1L));

    deleteFromLedger("head");
    assertFails("has expired", () -> log().keepAlive(progress));
  }

  @Test
  public void aRunIdDoesNotCarryOverToARecreatedTable() {
    emulator.execute("remove", "{path=\"" + Counters.PATH + "\"}");
    emulator.createTable(Counters.PATH, Counters.SCHEMA);

    assertFails("an earlier table", () -> start("first"));
  }

  @Test
  public void aRunOnRecordIsNotTakenForANewOneOnceItsRowsHaveExpired() throws Exception {
    RunIdentity launch = RunIdentity.of("first");
    launch.draw(UUID.randomUUID().toString(), "Write", true);
    ledger().enter(run, /* bounded= */ true, launch);
    deleteFromLedger("run");

    assertFails("its rows have expired", () -> start("first"));
  }

  @Test
  public void aSecondJobOfOneTemplateCannotStartTheStreamOfTheFirstAfresh() throws Exception {
    RunIdentity template = RunIdentity.of("first");
    template.draw(UUID.randomUUID().toString(), "Write", true);
    ledger().enter(run, /* bounded= */ false, template.inJob("monday"));

    ledger().checkMayStart(template.inJob("monday"), Counters.PATH);
    IOException refusal =
        assertThrows(
            IOException.class,
            () -> ledger().checkMayStart(template.inJob("tuesday"), Counters.PATH));
    assertThat(refusal.getMessage(), containsString("restore the job"));
  }

  @Test
  public void aRunStillKnowsItsTableWhenItsOwnRowHasExpired() throws Exception {
    String id = DynamicTable.fetch(client.get(), Counters.PATH).id();
    now += SPEC.keepAlivePeriod().getMillis() + 1;
    ledger().checkTable(run, TableRef.ONLY, id);
    deleteFromLedger("run");

    ledger().checkTable(run, TableRef.ONLY, id);
    assertFails("an earlier table", () -> ledger().checkTable(run, TableRef.ONLY, "1-2-3-4"));
  }

  /** Users keep this in their ledgers. A change here needs a migration. */
  @Test
  public void storedFormat() throws Exception {
    emulator.inject(YtFault.refuseRow(Counters.PATH, row -> row.get("id").equals(2L), 1741));
    seal(1, 2);
    close(progress, batches, RETRIES);

    List<String> rows = new ArrayList<>();
    for (Yson row :
        client.get().selectRows("* from [" + LEDGER + "] order by shard, kind limit 9", Map.of())) {
      rows.add(
          YsonText.write(row)
              .replace("\"", "")
              .replaceAll("\\p{XDigit}+(-\\p{XDigit}+){3,4}", "ID")
              .replaceAll("data=.*;last", "data=BATCH;last"));
    }
    assertEquals(
"""
{hash=1689782210446662008u;run_id=first;table_path=//tmp/counters;shard=-1;kind=run;se\
quence=0;part=0;value={format=1;started_at=1000000;ledger_id=ID;step=Write;table_id=ID;shards={ke\
y=[{name=id;type_v3={type_name=optional;item=int64};sort_order=ascending}];pivots=[[];\
[0]];slices=8}}}
{hash=10312084750714414987u;run_id=first;table_path=//tmp/counters;shard=0;kind=head;s\
equence=0;part=0;value={next=1;total=[2;-6608300466982391763;-3095300721848013991];man\
ifest={attempt=ID;first=0;end=1;total=[2;-6608300466982391763;-3095300721848013991]};run_started_at=1000000}}
{hash=10312084750714414987u;run_id=first;table_path=//tmp/counters;shard=0;kind=marker\
;sequence=0;part=0;value={digest=c1bb5ccff1cd6db715e64cd77a94e763;next_row=2;rejected=\
[{code=1741;message=Injected fault;attributes={};row=1}]}}
{hash=10312084750714414987u;run_id=first;table_path=//tmp/counters;shard=0;kind=staged\
 ID;sequence=0;part=0;value={data=BATCH;last=%true}}""",
        String.join("\n", rows));
  }

  @Test
  public void joinedBatchesTakeOneTransactionAndEachIsRecorded() throws Exception {
    maxBatches = 3;
    LongStream.range(0, 4).forEach(id -> seal(id, 9));
    emulator.inject(YtFault.loseReply().times(1));

    log().filterAndCommit(batches, collect);

    assertCounters(Map.of(0L, 1L, 1L, 1L, 2L, 1L, 3L, 1L, 9L, 4L));
    assertEquals(
        2,
        emulator.transactions().stream()
            .filter(each -> !each.tablets(Counters.PATH).isEmpty())
            .count());
    assertEquals(markers, log().recorded(Lists.transform(batches, SealedBatch::identity)));
    assertEquals(4, markers.size());
  }

  @Test
  public void aRefusedRowAmongJoinedBatchesIsRecordedInItsOwn() throws Exception {
    maxBatches = 3;
    seal(1, 2);
    seal(3, 4);
    seal(5);
    emulator.inject(YtFault.refuseRow(Counters.PATH, row -> row.get("id").equals(4L), 1741));

    log().filterAndCommit(batches, collect);

    assertCounters(Map.of(1L, 1L, 2L, 1L, 3L, 1L, 5L, 1L));
    assertEquals(
        List.of(Set.of(), Set.of(1), Set.of()),
        Lists.transform(markers, marker -> marker.rejected().keySet()));
  }

  @Test
  public void eachJoinedBatchRecordsItsOwnStaleRows() throws Exception {
    seal(1, 2);
    seal(3, 4, 5);
    BatchTarget withVersions =
        new Counters.Table() {
          @Override
          public AttemptResult commit(
              TabletTransaction transaction,
              List<Change> rows,
              Function<Set<Integer>, Modification> record)
              throws IOException, InterruptedException {
            transaction.commit(List.of(record.apply(Set.of(1, 2, 4))));
            return AttemptResult.committed(Set.of(1, 2, 4));
          }
        };

    new ShardLog(
            ledger(), new ShardId(run, 0, 16), withVersions, new BatchLimits(9, 999), 2, RETRIES)
        .filterAndCommit(batches, collect);

    assertEquals(List.of(Set.of(1), Set.of(0, 2)), Lists.transform(markers, Marker::stale));
    assertEquals(markers, log().recorded(Lists.transform(batches, SealedBatch::identity)));
  }

  @Test
  public void aBatchThatHasAMarkerJoinsNoOther() throws Exception {
    seal(1);
    seal(2);
    log().filterAndCommit(batches, collect);
    deleteFromLedger("head");
    Entries entries = ledger().entriesOf(run);
    client.get().commit(List.of(entries.delete(entries.marker(0, 0))), Atomicity.FULL);
    maxBatches = 2;

    assertFails("does not fit its head", () -> log().filterAndCommit(batches, collect));
  }

  private Run start(String id) throws IOException, InterruptedException {
    RunIdentity launch = RunIdentity.of(id);
    launch.draw(UUID.randomUUID().toString(), "Write", true);
    DynamicTable target = DynamicTable.fetch(client.get(), Counters.PATH);
    Yson shards = new TableKind.Sorted().router(target).pin();
    return RETRIES.run("start", () -> ledger().start(launch, Counters.PATH, target.id(), shards));
  }

  private Ledger ledger() {
    return new Ledger(client.get(), SPEC, () -> java.time.Instant.ofEpochMilli(now));
  }

  private ShardLog log() {
    return log(0, RETRIES);
  }

  private ShardLog log(int shard, RetryLoop retries) {
    return new ShardLog(
        ledger(),
        new ShardId(run, shard, 16),
        table,
        new BatchLimits(1000, 5 << 20),
        maxBatches,
        retries);
  }

  private Void close(Progress ended, List<SealedBatch> pending, RetryLoop retries)
      throws Exception {
    new ShardCloser(log(0, retries)).close(ended, pending, (batch, marker) -> {});
    return null;
  }

  private void seal(long... ids) {
    add(Counters.block(Longs.asList(ids)));
  }

  private void add(Block block) {
    SealedBatch batch = Counters.seal(progress, block, now);
    batches.add(batch);
    progress = progress.afterSealing(batch.identity());
  }

  private void replay() {
    batches.clear();
    progress = Progress.START;
  }

  private void deleteFromLedger(String... kinds) throws Exception {
    List<Yson> keys =
        client
            .get()
            .selectRows(
                "run_id, table_path, shard, kind, sequence, part from [" + LEDGER + "]", Map.of())
            .stream()
            .filter(key -> List.of(kinds).contains(key.get("kind").asString()))
            .toList();
    client
        .get()
        .commit(List.of(new Modification(LEDGER, Modification.Kind.DELETE, keys)), Atomicity.FULL);
  }

  private long requests(String command) {
    return emulator.requests().stream()
        .filter(request -> request.command().equals(command))
        .count();
  }

  private void assertCounters(Map<Long, Long> expected) {
    assertEquals(
        expected,
        emulator.readTable(Counters.PATH).stream()
            .collect(toMap(r -> r.get("id"), r -> r.get("n"))));
  }

  private static void assertFails(String finding, ThrowingRunnable action) {
    assertThat(assertThrows(LedgerException.class, action).getMessage(), containsString(finding));
  }

  private static Future<?> inBackground(Callable<?> action) {
    FutureTask<?> task = new FutureTask<>(action);
    new Thread(task).start();
    return task;
  }
}

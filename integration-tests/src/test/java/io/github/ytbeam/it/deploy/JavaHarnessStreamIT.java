package io.github.ytbeam.it.deploy;

import static io.github.ytbeam.it.harness.TestCluster.rooted;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.everyItem;
import static org.hamcrest.Matchers.greaterThan;
import static org.hamcrest.Matchers.lessThanOrEqualTo;
import static org.junit.Assert.assertEquals;

import io.github.ytbeam.DeliveryGuarantee;
import io.github.ytbeam.dynamic.ledger.SealedBatch;
import io.github.ytbeam.dynamic.ledger.ShardId;
import io.github.ytbeam.dynamic.write.once.SealStage;
import io.github.ytbeam.emulator.YtFault;
import io.github.ytbeam.it.harness.Collector;
import io.github.ytbeam.it.harness.Counters;
import io.github.ytbeam.it.harness.DroppedCallbacks;
import io.github.ytbeam.it.harness.Local;
import io.github.ytbeam.it.harness.Mode;
import io.github.ytbeam.it.harness.Orders;
import io.github.ytbeam.sorted.YtSortedTableIO;
import io.github.ytbeam.sorted.model.YtCommit;
import io.github.ytbeam.sorted.model.YtMutation;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.SerializableFunction;
import org.apache.beam.sdk.transforms.errorhandling.BadRecord;
import org.apache.beam.sdk.transforms.windowing.GlobalWindow;
import org.apache.beam.sdk.values.KV;
import org.junit.Before;
import org.junit.Test;

/** What an exactly-once stream meets on Dataflow as a matter of course. */
public class JavaHarnessStreamIT extends JavaHarnessFixture {
  private static final int ROWS = 2000;

  private final YtSortedTableIO.Write<Long> counters =
      under(DeliveryGuarantee.EXACTLY_ONCE, Counters.write(connection));

  public JavaHarnessStreamIT() {
    super(Mode.HARNESS_STREAMING);
  }

  @Before
  public void createTable() {
    cluster.createTable(Counters.PATH, Counters.SCHEMA, 4);
  }

  @Test
  public void sumsAreExactWithCallbacksDroppedRepliesLostAndAKeyRefused() {
    emulator().inject(YtFault.refuseRow(Counters.PATH, row -> row.get("id").equals(7L), 1741));
    Outputs outputs = collect(input(ROWS), counters);
    Set<Object> dropped = DroppedCallbacks.firstOfEachShard(pipeline);
    YtFault.Handle lost = emulator().inject(YtFault.loseReply().withProbability(0.2, 1));

    launch();
    await("all rows are reported", () -> settled(outputs) >= ROWS);
    Counters.assertExact(cluster, LongStream.range(0, ROWS).filter(n -> n % 100 != 7));
    finish();

    Counters.assertExact(cluster, LongStream.range(0, ROWS).filter(n -> n % 100 != 7));
    assertThat(dropped.size(), greaterThan(10));
    assertThat(lost.hits(), greaterThan(5));
    assertEquals(1980, outputs.total(YtCommit::getWritten));
    assertThat(outputs.reasons(), contains(Collections.nCopies(20, containsString("1741"))));
  }

  @Test
  public void shardsThatMoveWithTheirBatchesPendingStayExact() {
    Outputs outputs = collect(input(ROWS), counters);
    AtomicBoolean moved = new AtomicBoolean();
    Set<Object> shards = DroppedCallbacks.allUntil(pipeline, moved);
    SealStage seal = SealStage.of(pipeline);

    launch();
    await("most shards have sealed a batch", () -> shards.size() > 10);
    assertEquals(0, Counters.rowsCounted(cluster));
    moved.set(true);
    seal.move(shards);
    await("all rows are reported", () -> settled(outputs) >= ROWS);
    finish();

    Counters.assertExact(cluster, ROWS);
    assertEquals(ROWS, outputs.total(YtCommit::getWritten));
  }

  @Test
  public void aBacklogTooLargeForOneBundleIsRequestedAgainInParts() {
    cluster.createTable(Orders.PATH, Orders.TABLE_SCHEMA);
    Outputs outputs = collect(input(10), largeRows());
    Local<Set<Long>> requested = new Local<>(ConcurrentHashMap.newKeySet());
    Collector<Integer> repeatsInEachBundle =
        Collector.of(
            SealStage.of(pipeline)
                .requests()
                .apply(
                    ParDo.of(
                        new CountFn<KV<ShardId, SealedBatch>>(
                            request -> !requested.get().add(request.getValue().sequence())))));
    AtomicBoolean mended = new AtomicBoolean();
    DroppedCallbacks.allUntil(pipeline, mended);

    launch();
    await("three parts have come", () -> repeatsInEachBundle.values().size() >= 3);
    mended.set(true);
    await("all rows are reported", () -> settled(outputs) >= 10);

    assertEquals(10, outputs.total(YtCommit::getWritten));
    assertEquals("Four would pass 16 MiB", 3, (int) Collections.max(repeatsInEachBundle.values()));
  }

  @Test
  public void deadLettersTooLargeForOneBundleComeInSeveral() throws Exception {
    cluster.createTable(Orders.PATH, Orders.TABLE_SCHEMA);
    emulator().inject(YtFault.refuseRow(Orders.PATH, row -> true, 307));
    Outputs outputs = collect(input(8), largeRows());
    SealStage seal = SealStage.of(pipeline);
    Collector<Integer> inEachBundle =
        Collector.of(seal.badRows().apply(ParDo.of(new CountFn<BadRecord>(any -> true))));
    Collector<KV<ShardId, SealedBatch>> requests = Collector.of(seal.requests());
    DroppedCallbacks.allUntil(pipeline, new AtomicBoolean());

    launch();
    await(
        "all are sealed",
        () -> requests.values().stream().anyMatch(request -> request.getValue().sequence() == 7));
    seal.commitElsewhere(requests.values());
    await(
        "all rows are reported",
        () ->
            inEachBundle.values().stream().mapToInt(n -> n).sum() >= 8
                && outputs.reasons().size() >= 8);

    assertEquals(8, outputs.reasons().size());
    assertThat("Each holds its row twice", inEachBundle.values(), everyItem(lessThanOrEqualTo(2)));
  }

  @Test
  public void aRowThatDataflowCouldNotCarryIsABadRow() throws Exception {
    String table = rooted("//tmp/wide");
    List<String> columns = List.of("a", "b", "c", "d", "e");
    cluster.createTable(
        table,
        "[{name=id;type=int64;sort_order=ascending};{name=a;type=utf8};{name=b;type=utf8};"
            + "{name=c;type=utf8};{name=d;type=utf8};{name=e;type=utf8}]");
    Outputs outputs =
        collect(
            input(3),
            counters
                .to(table)
                .withAggregateColumns()
                .withMutationFn(
                    id -> {
                      Map<String, Object> row = new HashMap<>(Map.of("id", id));
                      String value = "x".repeat(id == 1 ? 15 << 20 : 1);
                      columns.forEach(column -> row.put(column, value));
                      return YtMutation.update(row);
                    }));

    launch();
    await("all rows are reported", () -> settled(outputs) >= 3 && !outputs.reasons().isEmpty());

    assertEquals(
        List.of(Map.of("id", 0L), Map.of("id", 2L)), cluster.selectRows("id from [" + table + "]"));
    assertThat(outputs.reasons(), contains(containsString("a Dataflow stream can carry 64 MiB")));
  }

  /** Each row has 4 MiB and so is a batch, and all are in one shard. */
  private YtSortedTableIO.Write<Long> largeRows() {
    return counters
        .to(Orders.PATH)
        .withAggregateColumns()
        .withMutationFn(n -> YtMutation.update(Map.of("id", 1, "customer", "x".repeat(4 << 20))));
  }

  private static long settled(Outputs outputs) {
    return outputs.total(commit -> commit.getWritten() + commit.getRejected());
  }

  /** Counts the matching elements of each bundle that has any. */
  private static final class CountFn<T> extends DoFn<T, Integer> {
    private final SerializableFunction<T, Boolean> matches;
    private int count;

    CountFn(SerializableFunction<T, Boolean> matches) {
      this.matches = matches;
    }

    @ProcessElement
    public void processElement(@Element T element) {
      count += matches.apply(element) ? 1 : 0;
    }

    @FinishBundle
    public void finishBundle(FinishBundleContext context) {
      if (count > 0) {
        context.output(count, GlobalWindow.INSTANCE.maxTimestamp(), GlobalWindow.INSTANCE);
      }
      count = 0;
    }
  }
}

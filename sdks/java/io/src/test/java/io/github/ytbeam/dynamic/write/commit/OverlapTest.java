package io.github.ytbeam.dynamic.write.commit;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import com.google.common.collect.Sets;
import io.github.ytbeam.Clusters;
import io.github.ytbeam.YtConnection;
import io.github.ytbeam.batch.BadRowException;
import io.github.ytbeam.batch.Block;
import io.github.ytbeam.batch.BlockBuilder;
import io.github.ytbeam.batch.ColumnRoles;
import io.github.ytbeam.batch.JoinLimits;
import io.github.ytbeam.batch.KeySet;
import io.github.ytbeam.batch.RowEncoder;
import io.github.ytbeam.batch.TableRef;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.connection.RefCountedCache.Lease;
import io.github.ytbeam.dynamic.table.TableKind;
import io.github.ytbeam.dynamic.write.LaunchFacts;
import io.github.ytbeam.dynamic.write.ShardOrder;
import io.github.ytbeam.dynamic.write.Target;
import io.github.ytbeam.dynamic.write.WriteMetrics;
import io.github.ytbeam.dynamic.write.WriteOptions;
import io.github.ytbeam.dynamic.write.WriteSpec;
import io.github.ytbeam.dynamic.write.WriteWorker;
import io.github.ytbeam.emulator.YtEmulator;
import io.github.ytbeam.emulator.YtFault;
import io.github.ytbeam.launch.RunIdentity;
import io.github.ytbeam.launch.RunnerLimits;
import io.github.ytbeam.protocol.path.RichPath;
import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.protocol.yson.YsonParser;
import io.github.ytbeam.rate.MemoryBudget;
import io.github.ytbeam.retry.RetryPolicy;
import io.github.ytbeam.sorted.model.YtMutation;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.beam.sdk.values.KV;
import org.joda.time.Duration;
import org.joda.time.Instant;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.Timeout;

/** The commit stage against an emulator, with transactions that overlap. */
public class OverlapTest {
  private static final String TABLE = "//tmp/t";
  private static final String SCHEMA =
      "[{name=id;type=int64;sort_order=ascending};{name=v;type=int64}]";
  private static final RowEncoder ENCODER =
      new RowEncoder(TABLE, TableSchema.parse(YsonParser.parse(SCHEMA)), ColumnRoles.NONE);
  private static final int SEEDS = 6;

  @Rule public final Timeout timeout = Timeout.seconds(120);

  @Test
  public void withRefusalsAndLateCommitsEachKeyEndsWithItsLastValue() throws Exception {
    for (int seed = 0; seed < SEEDS; seed++) {
      assertEquals("Seed " + seed, Set.of(), wrongKeys(seed, new ShardOrder(KeySet::intersects)));
    }
  }

  @Test
  public void withoutTheCheckOnKeysSomeEndWithAnOlderValue() throws Exception {
    boolean found = false;
    for (int seed = 0; seed < SEEDS && !found; seed++) {
      found = !wrongKeys(seed, new ShardOrder((earlier, later) -> false)).isEmpty();
    }
    assertTrue(found);
  }

  @Test
  public void rowsOvertakeOnlyInASortedTableWithoutASecondaryIndex() throws Exception {
    try (YtEmulator emulator = YtEmulator.start()) {
      emulator.createTable(TABLE, SCHEMA);
      assertTrue(mayOvertake(spec(YtConnection.to(emulator.address()))));

      try (Lease<YtClient> client =
          new Clusters(YtConnection.to(emulator.address())).resolve(null).client()) {
        client
            .get()
            .set(TABLE + "/@secondary_indices", YsonParser.parse("{\"1-2-3-4\"={kind=unique}}"));
      }
      assertFalse(mayOvertake(spec(YtConnection.to(emulator.address()))));
    }
  }

  @Test
  public void hundredsOfInstancesOfTheStageShareTheJvmsThreads() throws Exception {
    try (YtEmulator emulator = YtEmulator.start()) {
      emulator.createTable(TABLE, SCHEMA, 1);
      emulator.reshardTable(
          TABLE,
          IntStream.range(1, 300)
              .mapToObj(id -> "[" + id + "]")
              .collect(joining(";", "[[];", "]")));
      WriteSpec spec = spec(YtConnection.to(emulator.address()));
      YtFault.Handle held = emulator.inject(YtFault.hang());
      List<CommitFn> instances = Stream.generate(() -> new CommitFn(spec)).limit(300).toList();
      try {
        for (int id = 0; id < instances.size(); id++) {
          instances.get(id).setup();
          instances.get(id).startBundle();
          instances
              .get(id)
              .processElement(
                  KV.of(id, List.of(block(List.of(YtMutation.update(Map.of("id", id, "v", 0)))))),
                  Instant.EPOCH,
                  /* out= */ null);
        }
        held.awaitHits(128, java.time.Duration.ofMinutes(1));
        assertEquals(128, held.hits());

        held.close();
        while (emulator.readTable(TABLE).size() < instances.size()) {
          LockSupport.parkNanos(1_000_000);
        }
      } finally {
        for (CommitFn instance : instances) {
          instance.teardown();
        }
      }
    }
  }

  private static Set<Object> wrongKeys(int seed, ShardOrder order) throws Exception {
    Random random = new Random(seed);
    Map<Object, Object> expected = new HashMap<>();
    try (YtEmulator emulator = YtEmulator.start();
        Lease<WriteWorker> worker =
            WriteWorker.lease(
                spec(
                    YtConnection.to(emulator.address()).withRequestTimeout(Duration.millis(300))));
        Backlog backlog = new Backlog(new MemoryBudget(2000), Backlog.DISK);
        BackgroundCommits<BatchResult> commits =
            new BackgroundCommits<>(worker.get().scheduler(), "write", /* weight= */ 1, () -> {})) {
      emulator.createTable(TABLE, SCHEMA);
      YtFault.Handle late = emulator.inject(YtFault.hang().skip(5 + random.nextInt(10)).times(2));
      emulator.inject(YtFault.refuse(1700).withProbability(0.3, seed));
      emulator.inject(YtFault.loseReply().withProbability(0.05, seed + 100));
      WriteSpec spec = worker.get().spec();
      ShardQueues<BatchResult> queues =
          new ShardQueues<>(
              new JoinPolicy(new JoinLimits(1 + seed % 3, 1 << 20), 4, /* bounded= */ false),
              backlog,
              commits,
              shard -> order,
              new BatchCommitter(spec, worker.get(), new WriteMetrics(spec)));
      for (long batch = 0; batch < 120; batch++) {
        List<YtMutation> changes = new ArrayList<>();
        for (int rows = 1 + random.nextInt(3); rows > 0; rows--) {
          // The keys in use move on, so that a key's last changes are close to each other.
          long id = batch + random.nextInt(12);
          boolean deletes = random.nextInt(6) == 0;
          changes.add(
              deletes
                  ? YtMutation.delete(Map.of("id", id))
                  : YtMutation.update(Map.of("id", id, "v", batch)));
          expected.compute(id, (key, old) -> changes.get(changes.size() - 1).getFields().get("v"));
        }
        List<Block> blocks = List.of(block(changes));
        commits.awaitUntil(() -> queues.offer(0, blocks), result -> {});
      }
      queues.drain();
      commits.awaitUntil(commits::isIdle, result -> {});
      assertEquals(2, late.hits());
      landLateCommits(late);

      Map<Object, Object> stored =
          emulator.readTable(TABLE).stream()
              .collect(toMap(row -> row.get("id"), row -> row.get("v")));
      return Sets.union(expected.keySet(), stored.keySet()).stream()
          .filter(id -> !Objects.equals(expected.get(id), stored.get(id)))
          .collect(toSet());
    }
  }

  private static void landLateCommits(YtFault.Handle late) {
    late.close();
    while (Thread.getAllStackTraces().values().stream()
        .flatMap(Arrays::stream)
        .anyMatch(frame -> frame.getMethodName().equals("hang"))) {
      LockSupport.parkNanos(1_000_000);
    }
  }

  private static boolean mayOvertake(WriteSpec spec) throws Exception {
    try (Lease<WriteWorker> worker = WriteWorker.lease(spec)) {
      return new BatchCommitter(spec, worker.get(), new WriteMetrics(spec))
          .mayOvertake(block(List.of(YtMutation.delete(Map.of("id", 1)))).unpack());
    }
  }

  private static Block block(List<YtMutation> changes) throws BadRowException {
    BlockBuilder block = new BlockBuilder(TableRef.ONLY);
    for (YtMutation change : changes) {
      block.add(ENCODER.encode(change), "");
    }
    return block.build();
  }

  private static WriteSpec spec(YtConnection connection) {
    return new WriteSpec(
        WriteOptions.DEFAULTS,
        new LaunchFacts(RunIdentity.of(null)),
        new Target(new Clusters(connection), new TableKind.Sorted(), RichPath.parse(TABLE), null),
        ColumnRoles.NONE,
        null,
        null,
        RetryPolicy.standard(Duration.millis(2), false),
        false,
        1,
        RunnerLimits.NONE,
        false);
  }
}

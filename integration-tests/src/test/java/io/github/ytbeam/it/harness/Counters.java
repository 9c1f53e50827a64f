package io.github.ytbeam.it.harness;

import static io.github.ytbeam.it.harness.TestCluster.rooted;
import static org.junit.Assert.assertEquals;

import io.github.ytbeam.DeliveryGuarantee;
import io.github.ytbeam.YtConnection;
import io.github.ytbeam.sorted.YtSortedTableIO;
import io.github.ytbeam.sorted.model.YtMutation;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.joda.time.Duration;

/**
 * A table of sums. Each number adds 1 and its own square to one of a hundred keys, so that a lost
 * row and a doubled one cannot cancel.
 */
public final class Counters {
  public static final String PATH = rooted("//home/stats/counters");
  public static final String LEDGER = PATH + ".ledger";
  public static final String SCHEMA =
      """
      [{name=hash;type=uint64;sort_order=ascending;expression="farm_hash(id)"};
       {name=id;type=int64;sort_order=ascending};
       {name=rows;type=int64;aggregate=sum};
       {name=squares;type=int64;aggregate=sum};
       {name=gauge;type=int64;aggregate=sum}]
      """;
  private static final int KEYS = 100;

  private Counters() {}

  public static YtSortedTableIO.Write<Long> write(YtConnection connection) {
    return YtSortedTableIO.<Long>write()
        .withConnection(connection)
        .to(PATH)
        .withDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE)
        .withAggregateColumns("rows", "squares")
        .withMutationFn(Counters::delta)
        .withMaxRowsPerBatch(50)
        .withMaxBufferingDuration(Duration.millis(100))
        .withBackoffDuration(Duration.millis(10));
  }

  public static YtMutation delta(long n) {
    return YtMutation.update(Map.of("id", n % KEYS, "rows", 1, "squares", n * n));
  }

  public static long rowsCounted(TestCluster cluster) {
    return cluster.readTable(PATH).stream().mapToLong(row -> (Long) row.get("rows")).sum();
  }

  public static void assertExact(TestCluster cluster, long count) {
    assertExact(cluster, LongStream.range(0, count));
  }

  public static void assertExact(TestCluster cluster, LongStream numbers) {
    Map<Object, List<Object>> expected = new TreeMap<>();
    numbers.forEach(
        n ->
            expected.merge(
                n % KEYS,
                List.of(1L, n * n),
                (sum, one) -> List.of((Long) sum.get(0) + 1, (Long) sum.get(1) + n * n)));
    Map<Object, List<Object>> stored = new TreeMap<>();
    cluster
        .readTable(PATH)
        .forEach(row -> stored.put(row.get("id"), List.of(row.get("rows"), row.get("squares"))));
    assertEquals(expected, stored);
  }
}

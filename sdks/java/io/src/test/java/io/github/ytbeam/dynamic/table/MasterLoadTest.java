package io.github.ytbeam.dynamic.table;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.both;
import static org.hamcrest.Matchers.greaterThan;
import static org.hamcrest.Matchers.lessThan;
import static org.junit.Assert.assertEquals;

import com.google.common.base.Ticker;
import io.github.ytbeam.Clusters;
import io.github.ytbeam.YtConnection;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.connection.RefCountedCache.Lease;
import io.github.ytbeam.dynamic.write.WriteOptions;
import io.github.ytbeam.emulator.YtEmulator;
import io.github.ytbeam.emulator.YtQuirk;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.After;
import org.junit.Test;

/** What many workers' caches of many tables ask of a master that has the default limit. */
public class MasterLoadTest {
  private static final int WORKERS = 100;
  private static final int TABLES = 60;
  private static final Duration PERIOD = Duration.ofMinutes(WriteOptions.DEFAULT_REFRESH_MINUTES);
  private static final long TENTH_OF_THE_LIMIT = 10 * PERIOD.toSeconds();

  private final YtEmulator emulator = YtEmulator.builder().withQuirks(YtQuirk.MASTER_LIMIT).start();
  private final Clusters clusters = new Clusters(YtConnection.to(emulator.address()));
  private final Lease<YtClient> client = clusters.resolve(null).client();
  private final AtomicLong nanos = new AtomicLong();
  private final Ticker ticker =
      new Ticker() {
        @Override
        public long read() {
          return nanos.get();
        }
      };

  @After
  public void stop() {
    client.close();
    emulator.close();
  }

  @Test
  public void aHundredWorkersOnSixtyTablesStayUnderATenthOfTheLimit() throws Exception {
    for (int table = 0; table < TABLES; table++) {
      create("//tmp/t" + table);
    }
    List<List<TableCache>> workers =
        Stream.generate(
                () ->
                    IntStream.range(0, TABLES)
                        .mapToObj(table -> cacheOf("//tmp/t" + table))
                        .toList())
            .limit(WORKERS)
            .toList();
    assertEquals(
        "Each worker's first look at a table", WORKERS * TABLES, requestsInAPeriod(workers));

    assertThat(requestsInAPeriod(workers), both(greaterThan(0L)).and(lessThan(TENTH_OF_THE_LIMIT)));

    // After an outage every cache is expired, as a failed commit leaves it.
    workers.forEach(caches -> caches.forEach(TableCache::expire));
    assertThat(requestsInAPeriod(workers), lessThan(TENTH_OF_THE_LIMIT));
    assertEquals(3 * WORKERS * TABLES, emulator.requests().size());
  }

  @Test
  public void aStaleCacheDelaysAChangeOnlyByItsAgeAndNeverUndoesOne() throws Exception {
    create("//tmp/t");
    TableCache early = cacheOf("//tmp/t");
    String first = early.get().id();
    early.expire();
    early.get();
    emulator.execute("remove", "{path=\"//tmp/t\"}");
    create("//tmp/t");
    TableCache late = cacheOf("//tmp/t");
    String second = late.get().id();

    early.expire();
    late.expire();
    assertEquals(List.of(first, second), List.of(early.get().id(), late.get().id()));

    pass(Duration.ofSeconds(15));
    assertEquals(second, early.get().id());
  }

  /** Gives the workers a turn each, spread evenly over one period. */
  private long requestsInAPeriod(List<List<TableCache>> workers) throws Exception {
    long before = emulator.masterRequests();
    for (List<TableCache> caches : workers) {
      pass(PERIOD.dividedBy(WORKERS));
      for (TableCache cache : caches) {
        cache.get();
      }
    }
    return emulator.masterRequests() - before;
  }

  private void pass(Duration time) {
    nanos.addAndGet(time.toNanos());
    emulator.passTime(time);
  }

  private void create(String path) {
    emulator.createTable(path, "[{name=id;type=int64;sort_order=ascending};{name=n;type=int64}]");
  }

  private TableCache cacheOf(String path) {
    return new TableCache(
        new TableDescriber(
            client.get(), clusters, new TableKind.Sorted(), path, /* definition= */ () -> null),
        PERIOD,
        ticker);
  }
}

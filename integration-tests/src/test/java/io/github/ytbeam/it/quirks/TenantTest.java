package io.github.ytbeam.it.quirks;

import static java.util.stream.Collectors.joining;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.everyItem;
import static org.hamcrest.Matchers.not;
import static org.junit.Assert.assertEquals;

import io.github.ytbeam.YtTransport;
import io.github.ytbeam.emulator.YtQuirk;
import io.github.ytbeam.emulator.YtRequestRecord;
import io.github.ytbeam.it.harness.Collector;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.sorted.YtSortedTableIO;
import io.github.ytbeam.sorted.model.YtTableSpec;
import io.github.ytbeam.statictable.YtStaticTableIO;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.junit.Test;

/** What a job asks of a cluster that others share. */
public class TenantTest extends QuirkTest {
  private static final int ROW_BYTES = 64 << 10;

  public TenantTest() {
    super(YtQuirk.LARGE_CYPRESS, YtQuirk.BALANCER);
  }

  @Test
  public void aPathThatNamesAHugeFolderIsRefusedAsAFolder() {
    assertRefusedAtLaunch(
        () -> input(1).apply(writeTo("//home")), "//home is a map_node, not a table");
  }

  @Test
  public void longParametersPassABalancer() {
    input(3)
        .apply(
            this.<Row>writeTo(TABLE)
                .withCreateIfNeeded(YtTableSpec.keyedBy("id").withHashTablets(500)));
    run();
    assertEquals(Yson.of(500), get(TABLE + "/@tablet_count"));

    cluster.reshardTable(TABLE, 1);
    String predicate =
        LongStream.range(1, 2000).mapToObj(Long::toString).collect(joining(", ", "id in (", ")"));
    assertEquals(
        List.of(row(1), row(2)),
        read(
            YtSortedTableIO.read()
                .withConnection(
                    connection.withProxyDiscovery(false).withTransport(YtTransport.HTTP))
                .from(TABLE)
                .withSchema(FIELDS)
                .withPredicate(predicate, Map.of())));
  }

  @Test
  public void aScanRunsInTheBatchCategory() {
    cluster.createTable(TABLE, SCHEMA);

    read(
        YtSortedTableIO.read()
            .withConnection(connection.withTransport(YtTransport.HTTP))
            .from(TABLE));

    List<String> queries =
        emulator().requests().stream()
            .filter(request -> request.command().equals("select_rows"))
            .map(YtRequestRecord::parameters)
            .toList();
    assertThat(queries, not(empty()));
    assertThat(
        queries, everyItem(containsString("\"workload_descriptor\"={\"category\"=\"batch\"}")));
  }

  @Test
  public void aStaticReadAsksTheMasterNoMoreForMorePages() {
    assertEquals(masterRequestsToRead(256), masterRequestsToRead(1536));
  }

  private long masterRequestsToRead(int rows) {
    String path = "//tmp/rows" + rows;
    cluster.createStaticTable(path, "[{name=id;type=int64};{name=text;type=utf8}]");
    cluster.insertRows(
        path,
        IntStream.range(0, rows)
            .mapToObj(id -> "{id=%d;text=%s};".formatted(id, "x".repeat(ROW_BYTES)))
            .collect(joining()));
    long before = emulator().masterRequests();

    Collector<Long> ids =
        Collector.of(
            pipeline
                .apply(YtStaticTableIO.read().withConnection(connection).from(path))
                .apply(MapElements.into(TypeDescriptors.longs()).via(row -> row.getInt64("id"))));
    run();

    assertEquals(
        LongStream.range(0, rows).boxed().toList(), ids.values().stream().sorted().toList());
    return emulator().masterRequests() - before;
  }
}

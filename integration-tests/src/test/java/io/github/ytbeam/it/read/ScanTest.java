package io.github.ytbeam.it.read;

import static io.github.ytbeam.it.harness.Conditions.PATIENCE;
import static java.util.stream.Collectors.joining;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.hasItem;
import static org.hamcrest.Matchers.not;
import static org.junit.Assert.assertEquals;

import io.github.ytbeam.emulator.YtFault;
import io.github.ytbeam.emulator.YtRequestRecord;
import io.github.ytbeam.it.harness.Collector;
import io.github.ytbeam.it.harness.Mode;
import io.github.ytbeam.it.harness.Orders;
import io.github.ytbeam.it.harness.SinkTest;
import io.github.ytbeam.sorted.YtSortedRead;
import io.github.ytbeam.sorted.YtSortedTableIO;
import java.util.List;
import java.util.concurrent.Future;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.util.construction.graph.ProjectionPushdownOptimizer;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.joda.time.Duration;
import org.junit.Before;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;
import org.junit.runners.Parameterized.Parameters;

/** Scans on every runner. */
@RunWith(Parameterized.class)
public class ScanTest extends SinkTest {
  private static final int ROWS = 3000;

  @Parameters(name = "{0}")
  public static Mode[] modes() {
    return new Mode[] {Mode.DIRECT_BATCH, Mode.FLINK_BATCH, Mode.FLINK_STREAMING};
  }

  public ScanTest(Mode mode) {
    super(mode);
  }

  @Before
  public void fillTable() {
    cluster.createTable(Orders.PATH, Orders.TABLE_SCHEMA, 4);
    Orders.insert(cluster, Orders.PATH, LongStream.range(0, ROWS));
  }

  @Test
  public void givesTheSnapshotThroughWritesAReshardAndFaults() throws Exception {
    Collector<Row> rows = Collector.of(pipeline.apply(read()));
    YtFault.Handle held = emulator().inject(YtFault.hang().on("select_rows").skip(2));
    List<YtFault.Handle> faults =
        Stream.of(YtFault.failInTrailers(105), YtFault.loseReply(), YtFault.refuse(1701))
            .map(fault -> emulator().inject(fault.on("select_rows").skip(1).times(2)))
            .toList();

    Future<PipelineResult> job = start();
    held.awaitHits(1, PATIENCE);
    cluster.insertRows(
        Orders.PATH,
        LongStream.range(0, 2 * ROWS)
            .mapToObj(id -> "{id=" + id + ";customer=new}")
            .collect(joining(";")));
    cluster.reshardTable(Orders.PATH, 7);
    held.close();

    assertEquals(ROWS, counter(job.get(), "rows_read"));
    Orders.assertRead(rows.values(), LongStream.range(0, ROWS));
    faults.forEach(fault -> assertEquals(2, fault.hits()));
  }

  @Test
  public void readsOnlyTheFieldsThatThePipelineUses() {
    PCollection<Row> rows =
        pipeline.apply(YtSortedTableIO.read().withConnection(connection).from(Orders.PATH));
    Collector<Double> seen = Collector.of(rows.apply(ParDo.of(new TotalFn())));
    Collector<Long> ids = Collector.of(rows.apply(ParDo.of(new IdFn())));
    if (!mode.isFlink()) {
      ProjectionPushdownOptimizer.optimize(pipeline); // Flink and Dataflow do this themselves.
    }
    run();

    assertEquals(
        LongStream.range(0, ROWS).mapToObj(id -> id / 4.0).toList(),
        seen.values().stream().sorted().toList());
    assertEquals(
        LongStream.range(0, ROWS).boxed().toList(), ids.values().stream().sorted().toList());
    cluster.ifEmulated(
        emulator -> {
          List<String> requests =
              emulator.requests().stream().map(YtRequestRecord::parameters).toList();
          assertThat(requests, hasItem(containsString("`total`")));
          assertThat(requests, not(hasItem(containsString("`customer`"))));
        });
  }

  private YtSortedRead read() {
    return YtSortedTableIO.read()
        .withConnection(connection)
        .from(Orders.PATH)
        .withSchema(Orders.SCHEMA)
        .withBackoffDuration(Duration.millis(10));
  }

  private static final class TotalFn extends DoFn<Row, Double> {
    @ProcessElement
    public void processElement(@FieldAccess("total") Row row, OutputReceiver<Double> out) {
      out.output(row.getDouble("total"));
    }
  }

  private static final class IdFn extends DoFn<Row, Long> {
    @ProcessElement
    public void processElement(@FieldAccess("id") Row row, OutputReceiver<Long> out) {
      out.output(row.getInt64("id"));
    }
  }
}

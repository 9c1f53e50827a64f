package io.github.ytbeam.it.queue;

import static io.github.ytbeam.it.harness.Conditions.PATIENCE;
import static org.junit.Assert.assertEquals;

import io.github.ytbeam.DeliveryGuarantee;
import io.github.ytbeam.emulator.YtFault;
import io.github.ytbeam.it.harness.Collector;
import io.github.ytbeam.it.harness.CommitFaults;
import io.github.ytbeam.it.harness.Mode;
import io.github.ytbeam.it.harness.Orders;
import io.github.ytbeam.queue.YtQueueCommit;
import io.github.ytbeam.queue.YtQueueIO;
import io.github.ytbeam.queue.YtQueueWrite;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.errorhandling.BadRecord;
import org.apache.beam.sdk.transforms.errorhandling.ErrorHandler;
import org.apache.beam.sdk.values.Row;
import org.joda.time.Duration;
import org.junit.Test;

/** Appending, under each guarantee. */
public class QueueWriteTest extends QueueFixture {
  private static final int ROWS = 2000;

  private final YtQueueWrite<Row> append =
      YtQueueIO.<Row>write()
          .withConnection(connection)
          .to(Events.PATH)
          .withMaxRowsPerBatch(50)
          .withMaxBufferingDuration(Duration.millis(100))
          .withBackoffDuration(Duration.millis(10));
  private final YtQueueWrite<Row> once =
      append.withDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE);

  public QueueWriteTest() {
    super(Mode.DIRECT_BATCH);
  }

  @Test
  public void aKeyPicksItsTabletAsTheServersOwnHashWould() {
    cluster.reshardTable(Events.PATH, 5);
    Events.of(numbers(ROWS)).apply(append.withRoutingKey("user"));
    run();

    assertEquals(Events.numbers(0, ROWS), Events.stored(cluster));
    List<Map<String, Object>> rows =
        cluster.selectRows(
            "[$tablet_index] as actual, int64(farm_hash(user) % 5u) as expected from ["
                + Events.PATH
                + "]");
    rows.forEach(row -> assertEquals(row.get("expected"), row.get("actual")));
    assertEquals(5, rows.stream().map(row -> row.get("actual")).distinct().count());
  }

  @Test
  public void aLostReplyRepeatsABatchAtLeastOnceAndARefusalLosesOneWithNone() {
    // One user has one shard, which commits in turn. Commits that overlap would share an RPC
    // connection and all lose their replies with it, and the latency would make them overlap.
    List<Long> oneUser = LongStream.range(0, 10).mapToObj(i -> 100 * i).toList();
    YtQueueWrite<Row> rowByRow = append.withRoutingKey("user").withMaxRowsPerBatch(1);
    emulator().setCommitLatency(java.time.Duration.ofMillis(50));
    emulator().inject(YtFault.loseReply().times(1));
    Events.of(pipeline.apply(Create.of(oneUser))).apply(rowByRow);
    run();
    assertEquals(11, Events.stored(cluster).size());
    assertEquals(oneUser, Events.stored(cluster).stream().distinct().toList());

    emulator().inject(YtFault.refuse(1703).times(1));
    Events.of(pipeline.apply(Create.of(oneUser)))
        .apply(rowByRow.withDeliveryGuarantee(DeliveryGuarantee.NONE));
    assertEquals(1, counter(run(), "rows_lost"));
    assertEquals(20, Events.stored(cluster).size());
  }

  @Test
  public void equalRowsAreAllKeptAndBadOnesGoToTheHandler() {
    emulator().inject(YtFault.refuseRow(Events.PATH, row -> row.get("n").equals(3L), 307));
    Schema loose =
        Schema.builder().addNullableInt64Field("n").addNullableStringField("user").build();
    Collector<BadRecord> bad = new Collector<>();
    ErrorHandler.BadRecordErrorHandler<?> handler = pipeline.registerBadRecordErrorHandler(bad);
    List<Row> rows =
        Stream.of(1L, 1L, 1L, null, 3L, 2L)
            .map(n -> Row.withSchema(loose).addValues(n, "user " + n).build())
            .toList();
    Collector<YtQueueCommit> commits =
        Collector.of(
            pipeline
                .apply(Create.of(rows).withRowSchema(loose))
                .apply(once.withErrorHandler(handler))
                .getCommits());
    handler.close();
    run();

    assertEquals(List.of(1L, 1L, 1L, 2L), Events.stored(cluster));
    assertEquals(2, bad.values().size());
    assertEquals(4, commits.values().stream().mapToLong(YtQueueCommit::getWritten).sum());
    assertEquals(2, commits.values().stream().mapToLong(YtQueueCommit::getRejected).sum());
  }

  @Test
  public void exactlyOnceInAStreamThroughCrashesAndAnAddedTablet() throws Exception {
    crashWhileCommitting(Mode.FLINK_STREAMING, once.withRoutingKey("user"));
  }

  @Test
  public void exactlyOnceInABatchJobThroughTheSame() throws Exception {
    crashWhileCommitting(Mode.FLINK_BATCH, once);
  }

  @Test
  public void mistakesAreRefusedAtLaunch() {
    cluster.createTable(Orders.PATH, Orders.TABLE_SCHEMA);
    assertRefusedAtLaunch(
        () -> Orders.of(numbers(1)).apply(append.to(Orders.PATH)),
        "is a sorted table, not a queue");
    assertRefusedAtLaunch(
        () -> Events.of(numbers(1)).apply(append.withRoutingKey("usr")),
        "withRoutingKey() names \"usr\"");
    assertRefusedAtLaunch(
        () -> Orders.of(numbers(1)).apply(append.withRoutingKey("id")),
        "Column \"n\" is required",
        "Field \"customer\" has no column",
        "no column \"id\" of a type that farm_hash takes");
  }

  /** Allows no retry, so that each of these faults is a crash. */
  private void crashWhileCommitting(Mode runner, YtQueueWrite<Row> write) throws Exception {
    pipeline = Pipeline.create(runner.restartingFlinkOptions());
    CommitFaults faults = new CommitFaults(emulator(), /* firstDrop= */ 15);
    Events.of(runner.numbers(pipeline, ROWS))
        .apply(
            write
                .withMaxRetryDuration(Duration.ZERO)
                .withConnection(connection.withRequestTimeout(Duration.standardSeconds(2))));

    faults.awaitEnd(start(), PATIENCE, () -> cluster.reshardTable(Events.PATH, 5));

    assertEquals(Events.numbers(0, ROWS), Events.stored(cluster));
  }
}

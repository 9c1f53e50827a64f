package io.github.ytbeam.it.queue;

import static io.github.ytbeam.it.harness.TestCluster.rooted;
import static org.junit.Assert.assertEquals;

import io.github.ytbeam.DeliveryGuarantee;
import io.github.ytbeam.it.harness.Mode;
import io.github.ytbeam.queue.YtQueueIO;
import io.github.ytbeam.queue.YtQueueWrite;
import io.github.ytbeam.statictable.YtStaticTableIO;
import io.github.ytbeam.statictable.YtStaticWrite;
import io.github.ytbeam.statictable.YtWrittenTable;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.values.PBegin;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.joda.time.Duration;

/** A queue with a consumer, and two sinks for its rows. */
abstract class ConsumerFixture extends QueueFixture {
  static final String ARCHIVE = rooted("//tmp/archive");
  static final String COPY = rooted("//tmp/copy");

  ConsumerFixture() {
    super(Mode.DIRECT_BATCH);
    cluster.createConsumer(Events.CONSUMER, Events.PATH);
    cluster.createQueue(COPY, Events.QUEUE_SCHEMA, 1);
  }

  YtQueueWrite<Row> copy() {
    return YtQueueIO.<Row>write()
        .withConnection(connection)
        .to(COPY)
        .withDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE);
  }

  YtStaticWrite<Row> archive() {
    return YtStaticTableIO.<Row>write()
        .withConnection(connection)
        .to(ARCHIVE)
        .withWriteMode(YtStaticTableIO.WriteMode.APPEND);
  }

  /** Without retries, each fault of the read is a crash. */
  PTransform<PBegin, PCollection<YtWrittenTable>> archiving(YtStaticWrite<Row> write) {
    return consuming
        .withMaxRetryDuration(Duration.ZERO)
        .advancingAfter(rows -> rows.apply(write).getTables());
  }

  void assertArchivedAndConsumed(long rows) {
    assertEquals(Events.numbers(0, rows), numbersIn(ARCHIVE));
    assertEquals(Map.of(0, rows, 1, 0L, 2, 0L, 3, 0L), offsets());
  }

  List<Long> numbersIn(String table) {
    return cluster.readTable(table).stream().map(row -> (Long) row.get("n")).sorted().toList();
  }
}

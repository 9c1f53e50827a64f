package io.github.ytbeam.it.queue;

import static io.github.ytbeam.it.harness.Conditions.await;

import io.github.ytbeam.it.harness.Collector;
import io.github.ytbeam.it.harness.Mode;
import io.github.ytbeam.it.harness.SinkTest;
import io.github.ytbeam.queue.YtQueueRead;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.values.PBegin;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.joda.time.Instant;

/** A pipeline, and a queue of four tablets for it. */
abstract class QueueFixture extends SinkTest {
  /** Ten minutes ago, at the start of a second. */
  static final Instant T = Instant.ofEpochSecond(Instant.now().getMillis() / 1000 - 600);

  final YtQueueRead events = Events.read(connection);
  final YtQueueRead consuming = events.withConsumer(Events.CONSUMER).asFinite();

  QueueFixture(Mode mode) {
    super(mode);
    cluster.createQueue(Events.PATH, Events.QUEUE_SCHEMA, 4);
  }

  void add(int tablet, long from, long to) {
    cluster.insertRows(Events.PATH, Events.yson(tablet, from, to));
  }

  void add(int tablet, long from, long to, long secondsAfterT) {
    emulator()
        .insertRows(
            Events.PATH,
            Events.yson(tablet, from, to),
            java.time.Instant.ofEpochMilli(T.getMillis()).plusSeconds(secondsAfterT));
  }

  void orderByCommit() {
    cluster.execute("remove", "{path=\"" + Events.PATH + "\"}");
    cluster.execute(
        "create",
        "{type=table;path=\"%s\";attributes={dynamic=%%true;tablet_count=4;commit_ordering=strong;schema=%s}}"
            .formatted(Events.PATH, Events.QUEUE_SCHEMA));
    cluster.execute("mount_table", "{path=\"" + Events.PATH + "\"}");
  }

  Map<Integer, Long> offsets() {
    return cluster.consumerOffsets(Events.CONSUMER, Events.PATH);
  }

  void setOffset(int tablet, long offset) {
    cluster.execute(
        "advance_queue_consumer",
        "{consumer_path=\"%s\";queue_path=\"%s\";partition_index=%d;new_offset=%d}"
            .formatted(Events.CONSUMER, Events.PATH, tablet, offset));
  }

  List<Row> readAll(YtQueueRead read) {
    return rowsOf(read.asFinite());
  }

  List<Row> rowsOf(PTransform<PBegin, PCollection<Row>> source) {
    Collector<Row> seen = Collector.of(pipeline.apply(source));
    run();
    return seen.values();
  }

  static PTransform<PBegin, PCollection<Row>> advancing(YtQueueRead read) {
    return read.advancingAfter(rows -> rows);
  }

  /** Waits for as many rows as some ranges have, and checks that they are those. */
  static void awaitRead(Collector<Row> seen, long... ranges) {
    int count = Events.numbers(ranges).size();
    await(count + " rows are read", () -> seen.values().size() >= count);
    Events.assertRead(seen.values(), ranges);
  }
}

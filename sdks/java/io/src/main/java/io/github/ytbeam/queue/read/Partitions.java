package io.github.ytbeam.queue.read;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.Comparators;
import com.google.common.collect.Ordering;
import io.github.ytbeam.client.Timestamps;
import io.github.ytbeam.frontend.OptionName;
import io.github.ytbeam.metrics.MetricCatalog;
import io.github.ytbeam.metrics.StageMetrics;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.source.RowReader;
import io.github.ytbeam.source.RowShape;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.splittabledofn.ManualWatermarkEstimator;
import org.apache.beam.sdk.transforms.splittabledofn.RestrictionTracker;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.Row;
import org.joda.time.Duration;
import org.joda.time.Instant;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads for {@link ReadTabletFn} whichever partitions the runner hands to one thread. */
final class Partitions implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Partitions.class);

  /**
   * One call of {@link ReadTabletFn} for a partition, with its tracker, watermark and outputs.
   *
   * @param marks the output for each page's {@link ReadMark}, if the consumer waits for some work
   */
  record Turn(
      RestrictionTracker<Optional<Cursor>, Optional<Cursor>> tracker,
      ManualWatermarkEstimator<Instant> watermark,
      DoFn.OutputReceiver<Row> out,
      Optional<DoFn.OutputReceiver<KV<Integer, ReadMark>>> marks) {
    Turn(
        RestrictionTracker<Optional<Cursor>, Optional<Cursor>> tracker,
        ManualWatermarkEstimator<Instant> watermark,
        DoFn.OutputReceiver<Row> out) {
      this(tracker, watermark, out, Optional.empty());
    }

    void moveWatermark(Instant time) {
      watermark.setWatermark(notLate(time));
    }

    /** Raises a time to the watermark. A slow clock or a change of queue can give older times. */
    Instant notLate(Instant time) {
      return Ordering.<Instant>natural().max(time, watermark.currentWatermark());
    }
  }

  /**
   * Where a turn ended.
   *
   * @param cursor the last cursor that was claimed, if any
   * @param queue the queue's path, with links resolved
   * @param interrupted whether the runner has taken the partition back
   */
  record Stop(Optional<Cursor> cursor, String queue, boolean interrupted) {}

  private final QueueRead read;
  private final RowShape shape;
  private final StageMetrics metrics = new StageMetrics();
  private final QueueClient client;
  private final TabletReader tablets;

  Partitions(QueueRead read, RowShape shape) {
    this.read = read;
    this.shape = shape;
    this.client = new QueueClient(read.source(), metrics);
    this.tablets = new TabletReader(read, client);
  }

  /** Emits the rows that a partition has now. What comes meanwhile is left for its next turn. */
  Stop serve(Cursor stored, Turn turn) throws IOException, InterruptedException {
    metrics.startBundle();
    QueueState queue = describeFor(stored);
    Cursor cursor = follow(stored, queue);

    if (!cursor.hasTablet() || !read.partitions().contains(cursor.tablet())) {
      // The watermark trails, since the tablet may have been added after the queue was described,
      // and its rows' timestamps are rounded down to a second.
      turn.moveWatermark(
          Instant.now().minus(read.refreshPeriod()).minus(Duration.standardSeconds(1)));
      return new Stop(
          Optional.empty(), queue.path(), !turn.tracker().tryClaim(Optional.of(cursor)));
    }
    RowReader reader = RowReader.of(queue.path(), queue.columns(), shape);
    TabletReader.Look look = tablets.lookAt(cursor, queue);
    cursor = look.cursor();
    Optional<Cursor> claimed = Optional.empty();
    while (true) {
      TabletReader.Step step = tablets.next(cursor, queue, look.extent());
      if (!turn.tracker().tryClaim(Optional.of(step.next()))) {
        return new Stop(claimed, queue.path(), true);
      }
      claimed = Optional.of(step.next());
      emit(step, queue, reader, turn);
      if (step.backlog() == 0 || step.next().offset() == cursor.offset()) {
        return new Stop(claimed, queue.path(), false);
      }
      cursor = step.next();
    }
  }

  @Override
  public void close() {
    client.close();
  }

  private void emit(TabletReader.Step step, QueueState queue, RowReader reader, Turn turn) {
    Instant now = Instant.now();
    Instant latest = BoundedWindow.TIMESTAMP_MIN_VALUE;
    long restamped = 0;
    for (Yson row : step.rows()) {
      Instant time = queue.hasTimestamps() ? timeOf(TabletReader.timestampOf(row)) : now;
      Instant timestamp = turn.notLate(time);
      restamped += queue.hasTimestamps() && timestamp.isAfter(time) ? 1 : 0;
      latest = Comparators.max(latest, timestamp);
      turn.out().outputWithTimestamp(reader.read(row), timestamp);
    }
    if (turn.marks().isPresent()) {
      // A mark is no later than its rows, so the watermark cannot pass them before it arrives.
      ReadMark mark = new ReadMark(queue.path(), step.next().offset(), latest.getMillis());
      turn.marks()
          .get()
          .outputWithTimestamp(
              KV.of(step.next().tablet(), mark), turn.watermark().currentWatermark());
    }
    turn.moveWatermark(queue.hasTimestamps() ? timeOf(step.watermark()) : now);
    client.countRows(step.rows().size());
    MetricCatalog.ROWS_RESTAMPED.inc(restamped);
    MetricCatalog.ROWS_TRIMMED.inc(step.trimmed());
    MetricCatalog.backlogRows(step.next().tablet()).set(step.backlog());
  }

  /** Describes the queue, anew if the cursor conflicts with the cache: the cursor may be newer. */
  private QueueState describeFor(Cursor cursor) throws IOException, InterruptedException {
    QueueState queue = client.describe(read.refreshPeriod());
    return cursor.origin().breakIn(queue).isPresent() ? client.describe(Duration.ZERO) : queue;
  }

  /** Brings a cursor up to date with the configured queue, which a restore may have changed. */
  private Cursor follow(Cursor cursor, QueueState queue) throws IOException, InterruptedException {
    Origin origin = Origin.of(read.source(), queue);
    checkState(
        read.finite() == (cursor.end() != Cursor.ENDLESS),
        "A restore cannot add or drop %s; start the job without its state",
        OptionName.FINITE);
    if (!cursor.origin().isOtherSourceThan(origin)) {
      cursor.origin().checkContinuesIn(queue);
      return cursor.toBuilder().origin(origin).build();
    }
    checkState(
        !read.finite(),
        "A finite read of %s cannot be restored with another queue; start the job without its"
            + " state",
        cursor.origin().source());
    LOG.info(
        "Partition {} leaves {} at row {}, and reads {} from {}",
        cursor.tablet(),
        cursor.origin().source(),
        cursor.offset(),
        origin.source(),
        read.start());
    Placement placement = new Placement(read, client, queue, read.start());
    return cursor.tablet() < queue.tablets()
        ? placement.ofFirst(List.of(cursor.tablet())).get(0)
        : placement.ofAdded(cursor.tablet());
  }

  private static Instant timeOf(long timestamp) {
    return Instant.ofEpochSecond(Timestamps.toEpochSecond(timestamp));
  }
}

package io.github.ytbeam.statictable.read;

import com.google.common.math.LongMath;
import com.google.common.primitives.Longs;
import io.github.ytbeam.connection.RefCountedCache.Lease;
import io.github.ytbeam.metrics.MetricCatalog;
import io.github.ytbeam.metrics.StageMetrics;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.source.RowReader;
import io.github.ytbeam.source.RowShape;
import io.github.ytbeam.statictable.table.StaticTable;
import java.io.IOException;
import java.math.RoundingMode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.apache.beam.sdk.coders.VarLongCoder;
import org.apache.beam.sdk.io.range.OffsetRange;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.splittabledofn.RestrictionTracker;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TupleTag;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads a {@link Part} by pages. Only its row count says where it ends, never a short reply. */
@DoFn.BoundedPerElement
final class ReadFn extends DoFn<Part, Row> {
  static final TupleTag<Row> ROWS = new TupleTag<>("rows");

  /** Counts of finished rows for {@link ReleaseFn}, keyed by their {@link Part.Hold}'s fields. */
  static final TupleTag<KV<KV<String, Long>, Long>> DONE = new TupleTag<>("done");

  static final Coder<KV<KV<String, Long>, Long>> DONE_CODER =
      KvCoder.of(KvCoder.of(StringUtf8Coder.of(), VarLongCoder.of()), VarLongCoder.of());

  private static final Logger LOG = LoggerFactory.getLogger(ReadFn.class);

  // Each split costs the master a few requests, so there are only enough to keep the workers busy.
  private static final long LEAST_SPLIT_BYTES = 4 << 20;
  private static final long MOST_SPLIT_BYTES = 1 << 30;
  private static final int SPLITS_PER_TASK = 4;
  private static final int ASSUMED_PARALLELISM = 16;
  private static final long MAX_SPLITS = 10_000;

  private final Reading reading;
  private final RowShape shape;
  private final LaunchTypes launchTypes;
  private final int parallelism;
  private transient StageMetrics metrics;
  private transient Lease<PausedReaders> paused;
  private transient Map<String, NodeClient> clients;

  /** Takes 0 for the parallelism if the runner does not tell it. */
  ReadFn(Reading reading, RowShape shape, LaunchTypes launchTypes, int parallelism) {
    this.parallelism = parallelism > 0 ? parallelism : ASSUMED_PARALLELISM;
    this.reading = reading;
    this.shape = shape;
    this.launchTypes = launchTypes;
  }

  @Setup
  public void setup() {
    metrics = new StageMetrics();

    clients = new HashMap<>();
    reading.sources().forEach(each -> clients.put(each.identity(), new NodeClient(each, metrics)));
    paused = PausedReaders.lease(reading.sources().get(0).cluster());
  }

  @GetInitialRestriction
  public OffsetRange initialRestriction(@Element Part part) {
    return part.rows();
  }

  /** Splits a part in advance, since some runners never split a range that they have begun. */
  @SplitRestriction
  public void split(
      @Element Part part, @Restriction OffsetRange range, OutputReceiver<OffsetRange> out) {
    long total = range.getTo() - range.getFrom();
    long even = LongMath.divide(total, (long) SPLITS_PER_TASK * parallelism, RoundingMode.CEILING);
    long rows =
        Longs.constrainToRange(
            even, LEAST_SPLIT_BYTES / part.rowBytes(), MOST_SPLIT_BYTES / part.rowBytes());
    range
        .split(Longs.max(1, rows, total / MAX_SPLITS), /* minNumOffsetPerSplit= */ 1)
        .forEach(out::output);
  }

  @GetSize
  public double size(@Element Part part, @Restriction OffsetRange range) {
    return (double) part.rowBytes() * (double) (range.getTo() - range.getFrom());
  }

  @NewTracker
  public PageTracker newTracker(@Restriction OffsetRange range) {
    return new PageTracker(range);
  }

  @ProcessElement
  public void processElement(
      @Element Part part, RestrictionTracker<OffsetRange, Long> tracker, MultiOutputReceiver out)
      throws IOException, InterruptedException {
    metrics.startBundle();
    Claims claims = new Claims(part.hold(), tracker, out);
    NodeClient client = clients.get(part.source());
    if (client == null) {
      LOG.warn(
          "Leaving {} rows of {} unread, since the job has been restored with another source",
          claims.take(claims.left()),
          part.path());
      return;
    }
    try {
      read(part, client, claims, out.get(ROWS));
    } catch (VersionLostException e) {
      if (!reading.skipsChangedTables()) {
        throw new IOException(e.getMessage() + ". " + reading.remedyForChange(), e);
      }
      long skipped = claims.take(claims.left());
      MetricCatalog.ROWS_SKIPPED.inc(skipped);
      LOG.error("{}. Skipping {} rows", e.getMessage(), skipped);
    }
  }

  @Teardown
  public void teardown() {
    if (paused != null) {
      paused.close();
    }
    if (clients != null) {
      clients.values().forEach(NodeClient::close);
    }
  }

  private void read(Part part, NodeClient client, Claims claims, OutputReceiver<Row> out)
      throws IOException, InterruptedException {
    Optional<VersionReader> resumed = paused.get().take(part, claims.next);
    VersionReader table =
        resumed.isPresent()
            ? resumed.get().continuedBy(client)
            : new VersionReader(client, part.path(), part.version(), part.hold().transaction());
    long end = claims.end();
    boolean isPaused = false;
    try {
      StaticTable described = table.describe();
      launchTypes.checkKeptBy(part.path(), described.schema());
      RowReader reader = RowReader.of(part.path(), Columns.of(described, shape), shape);
      while (claims.left() > 0) {
        List<Yson> page = table.peek(reader.columns(), claims.next, end);
        int owned = Math.toIntExact(claims.take(page.size()));
        page.subList(0, owned).forEach(row -> out.output(reader.read(row)));
        table.pass(owned);
        client.countRows(owned);
      }
      isPaused = claims.next < end;
    } finally {
      if (isPaused) {
        paused.get().put(part, claims.next, table);
      } else {
        table.close();
      }
    }
  }

  /** Claims the rows of a range in order, and reports them as done. */
  private static final class Claims {
    private final Part.Hold hold;
    private final RestrictionTracker<OffsetRange, Long> tracker;
    private final MultiOutputReceiver out;
    private long next;

    Claims(Part.Hold hold, RestrictionTracker<OffsetRange, Long> tracker, MultiOutputReceiver out) {
      this.hold = hold;
      this.tracker = tracker;
      this.out = out;
      this.next = tracker.currentRestriction().getFrom();
    }

    long end() {
      return tracker.currentRestriction().getTo();
    }

    long left() {
      return end() - next;
    }

    /** Claims the next rows, and returns how many of them no split has taken away. */
    long take(long rows) {
      if (rows == 0 || !tracker.tryClaim(next + rows - 1)) {
        return 0;
      }
      long taken = Math.min(rows, left());
      next += taken;
      out.get(DONE).output(KV.of(KV.of(hold.transaction(), hold.rows()), taken));
      return taken;
    }
  }
}

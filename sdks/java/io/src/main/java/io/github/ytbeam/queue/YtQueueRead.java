package io.github.ytbeam.queue;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.ImmutableRangeSet;
import com.google.common.collect.Range;
import io.github.ytbeam.YtReadTransform;
import io.github.ytbeam.launch.Findings;
import io.github.ytbeam.launch.Preflight;
import io.github.ytbeam.launch.RunIdentity;
import io.github.ytbeam.protocol.path.RichPath;
import io.github.ytbeam.queue.read.QueueRead;
import io.github.ytbeam.queue.read.Start;
import io.github.ytbeam.queue.read.WorkTraits;
import io.github.ytbeam.source.ReadCheck;
import io.github.ytbeam.source.Source;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Function;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.display.DisplayData;
import org.apache.beam.sdk.values.PBegin;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.joda.time.Duration;
import org.joda.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The transform of {@link YtQueueIO#read}.
 *
 * <h2>Start positions</h2>
 *
 * <p>A tablet that is added later is read from row 0, or from the start time if one is set. A
 * restored job keeps its first position for the tablets that it has yet to find.
 *
 * <h2>Event time</h2>
 *
 * <p>With {@code $timestamp} and {@code commit_ordering=strong}, a tablet's watermark follows its
 * rows, and then the tablet's barrier timestamp. With {@code weak}, it moves to a barrier once all
 * the rows that were there at that barrier are read. Without {@code $timestamp} it is the worker's
 * clock.
 *
 * <p>A row that is older than the watermark gets the watermark's time, and counts in {@code
 * rows_restamped}. That happens after a change of queue. It can also happen on an asynchronous
 * replica, whose barrier knows nothing of its lag.
 *
 * <h2>Restores and reshards</h2>
 *
 * <p>The cluster's address and the path are part of each partition's state. A queue that is reached
 * through a link or at another address is known by its object id, and goes on where it was. A
 * finite read fails if it is restored with another queue, as does any read if {@link #asFinite} is
 * added or dropped.
 *
 * <p>Every reshard gives the tablets new ids, so one that leaves their number as it was counts as
 * down and up. To tell a plain reshard up from one that went down first, each partition and the
 * consumer remember a row of the last tablet that has had any, and look for it before they go on.
 * All partitions therefore wait while that tablet, or the queue's last, is unmounted.
 *
 * <p>The two cannot be told apart if the queue has ended up wider and the new tablet has been
 * trimmed past that row's place, or has an equal row there in a queue without {@code $timestamp}.
 * So do not reshard down while a reader is stopped.
 */
public final class YtQueueRead extends YtReadTransform<PBegin, PCollection<Row>, YtQueueRead> {
  private static final ImmutableRangeSet<Integer> ALL = ImmutableRangeSet.of(Range.all());

  private @Nullable RichPath queue;
  private @Nullable RichPath consumer;
  private @Nullable Start start;
  private @Nullable String runId;
  private ImmutableRangeSet<Integer> partitions = ImmutableRangeSet.of();
  private boolean finite;
  private boolean allowsGaps;
  private Duration tabletRefreshPeriod = Duration.standardSeconds(10);
  private Duration pollPeriod = Duration.millis(250);

  YtQueueRead() {}

  /** Names the queue, as {@code //path}, {@code <cluster=name>//path} or {@code name://path}. */
  public YtQueueRead from(String queue) {
    return with(copy -> copy.queue = RichPath.parse(queue));
  }

  /**
   * Names a consumer that is registered for the queue, on the same cluster. By default a new job
   * starts from its offsets. Without {@link #advancingAfter} the offsets pass rows that are durable
   * in the runner but perhaps not yet written, so a later job must be restored from this one.
   *
   * <p>A tablet without a stored offset starts at row 0. If the consumer has no offset for this
   * queue at all, each tablet starts at its oldest row. On Flink the consumer advances after each
   * checkpoint, and on Dataflow after each bundle. A failed advance is logged and tried again, but
   * a consumer that is removed or can no longer be written stops the job. The refusal of a job that
   * would skip rows rests on an attribute of the consumer whose name begins with {@code
   * ytbeam_queue_}.
   *
   * <p>A consumer keeps its offsets under the name by which it is registered. For a replica that is
   * usually the name of the replicated queue, and the proxy must then be able to reach that queue's
   * cluster.
   */
  public YtQueueRead withConsumer(String consumer) {
    return with(copy -> copy.consumer = RichPath.parse(consumer));
  }

  /** Starts a new job at the oldest rows that are left. Without a consumer, this is the default. */
  public YtQueueRead startingAtEarliest() {
    return with(copy -> copy.start = Start.EARLIEST);
  }

  /**
   * Starts a new job after the rows that are there when it first looks.
   *
   * <p>If the job restarts before its first checkpoint, it looks again.
   */
  public YtQueueRead startingAtLatest() {
    return with(copy -> copy.start = Start.LATEST);
  }

  /**
   * Starts a new job with the rows that were committed in this time's second or later, in every
   * tablet. The queue needs the column {@code $timestamp}. A restored job keeps its first time.
   *
   * <p>If the rows of that time have been trimmed, a tablet starts at its oldest row. With {@code
   * commit_ordering=strong} the start is found by bisection. Rows from before that attribute was
   * set may be out of order, and can then be missed. With the default, {@code weak}, timestamps can
   * step back along a tablet. The server then scans each tablet for the first row that is new
   * enough, 100,000 rows to a query, and older rows that follow it are dropped.
   *
   * @throws IllegalArgumentException if the time is missing or in the future
   */
  public YtQueueRead startingAt(Instant time) {
    return with(copy -> copy.start = Start.at(time));
  }

  /** Like {@link #startingAt(String, String)}, with {@code yyyy-MM-dd'T'HH:mm:ss.SSSXXX}. */
  public YtQueueRead startingAt(String time) {
    return startingAt(time, StartTime.DEFAULT_PATTERN);
  }

  /**
   * Like {@link #startingAt(Instant)}, for text that is read by a pattern of {@link
   * java.time.format.DateTimeFormatter}, or failing that as seconds since the epoch. A pattern
   * without a zone means UTC.
   *
   * <p>Eight digits are not taken for seconds, since they look like a date.
   */
  public YtQueueRead startingAt(String time, String pattern) {
    return startingAt(Instant.ofEpochMilli(StartTime.parse(time, pattern)));
  }

  /**
   * Reads only the tablets from {@code from} up to, but without, {@code to}. Each call adds a
   * range. By default all are read.
   *
   * <p>A restored job takes a changed filter, and keeps the offsets of the tablets that it leaves
   * out.
   */
  public YtQueueRead withPartitions(int from, int to) {
    checkArgument(
        0 <= from && from < to,
        "The partitions from %s up to %s are no range of tablets",
        from,
        to);
    return with(
        copy ->
            copy.partitions = partitions.union(ImmutableRangeSet.of(Range.closedOpen(from, to))));
  }

  /**
   * Names the run of a finite read with {@link #advancingAfter}; give its sinks the same id. A
   * repeat of the latest run has the same rows, even if it had finished, and no other run starts
   * while it is unfinished. By default each launch is a new run.
   *
   * <p>A run keeps the range of its rows in an attribute of the consumer whose name begins with
   * {@code ytbeam_run_}. A named run also counts as finished once the consumer has been moved to or
   * beyond its end on every tablet. A launch reads as follows.
   *
   * <ul>
   *   <li>With the id of the latest run, it reads that run's rows. It fails if any has been
   *       trimmed, even with {@link #allowingGaps}. It also fails if the consumer was moved back to
   *       before those rows, since its advance would skip the rows between.
   *   <li>It fails with the id of one of the 255 named runs before that, counted for each partition
   *       filter. It also fails with the id of a run that was given up, or of a finished run that
   *       the consumer has since passed.
   *   <li>After a failed run that was named, or that had an unnamed exactly-once sink or static
   *       {@code APPEND}, it could write those rows twice. So it fails if it has another id, no id,
   *       or other partitions that overlap.
   *   <li>After any other failed run it reads that run's rows, if it has the same partitions, the
   *       consumer has not moved, and the queue has not been resharded down.
   *   <li>Otherwise it reads from the consumer's offsets to the present end.
   * </ul>
   *
   * <p>A launch that reads an earlier run's rows ignores the start position. If you give up a run
   * that had one, set it again. Any trim within a run's rows is a gap, in the first run too.
   * Windows are the same in a repeat only if the queue has {@code $timestamp}.
   */
  public YtQueueRead withRunId(String runId) {
    RunIdentity.checkId(runId);
    return with(copy -> copy.runId = runId);
  }

  /**
   * Applies some work to the rows, and advances the consumer only past finished rows, so that the
   * next job can start from the consumer. Call this last.
   *
   * <p>A finite read advances the consumer when all the work is done. A run that fails leaves the
   * consumer where it was; see {@link #withRunId} for how to finish it.
   *
   * <p>A stream's rows come in fixed windows of 5 seconds, and the consumer passes a row once the
   * work's output has closed its window. The work may choose other fixed windows, and must not move
   * timestamps beyond them.
   *
   * <p>Each step must lead to the output by main inputs. To feed a side input or {@code Wait.on} is
   * not enough, since a step without input need not wait for either. So an aggregate that only
   * feeds a side input must be in the {@code Flatten} too. This check does not look inside a
   * composite transform. To flatten several outputs, map each to one type, as with {@code
   * ToString.elements()}, and in a finite read put each in the global window. {@code TextIO} has an
   * output with {@code withOutputFilenames()} and {@code getPerDestinationOutputFilenames()}.
   *
   * <p>A stream's work may choose its windows only once. The launch refuses a step in any other
   * windows, even inside a composite, which rules out an error handler. A finite read advances all
   * tablets in one transaction, with a request for each.
   *
   * @param work applies transforms to the rows, and returns an output to which each of them leads,
   *     such as a sink's commits or a {@code Flatten} of several; the launch refuses any other
   * @return a transform with that output; the consumer does not wait for what is applied to it
   */
  public <T> PTransform<PBegin, PCollection<T>> advancingAfter(
      Function<PCollection<Row>, PCollection<T>> work) {
    checkArgument(consumer != null, "advancingAfter() needs withConsumer()");
    checkArgument(finite || runId == null, "A stream goes on from its consumer; drop withRunId()");
    return new Advancing<>(this, requireNonNull(work, "work"));
  }

  /**
   * Ends at the rows that are there when the job first looks, so the output is bounded. With a
   * consumer it needs {@link #advancingAfter}.
   *
   * <p>It cannot start at the latest row. A batch job that restarts as a whole looks again, unless
   * it has a consumer.
   */
  public YtQueueRead asFinite() {
    return with(copy -> copy.finite = true);
  }

  /** Counts and logs rows that were trimmed before they were read. By default they fail the job. */
  public YtQueueRead allowingGaps() {
    return with(copy -> copy.allowsGaps = true);
  }

  /**
   * Sets how often to look for new tablets (default 10 s). The watermark trails by as much.
   *
   * <p>On Flink a restored job keeps its first value.
   */
  public YtQueueRead withTabletRefreshPeriod(Duration period) {
    checkPositive("tabletRefreshPeriod", period);
    return with(copy -> copy.tabletRefreshPeriod = period);
  }

  /** Sets how long a tablet that has been read to its end is left alone. The default is 250 ms. */
  public YtQueueRead withPollPeriod(Duration period) {
    checkPositive("pollPeriod", period);
    return with(copy -> copy.pollPeriod = period);
  }

  @Override
  public PCollection<Row> expand(PBegin begin) {
    checkArgument(
        !finite || consumer == null,
        "A finite read with a consumer needs advancingAfter(): a batch job has no checkpoint after"
            + " which the consumer could advance");
    checkArgument(runId == null, "withRunId() needs advancingAfter()");
    PipelineOptions pipeline = begin.getPipeline().getOptions();
    Preflight.atExpansion(pipeline, this::checkRunner);
    return resolve(pipeline, RunIdentity.of(null), /* work= */ null)
        .expand(begin, ReadCheck.of(this, pipeline));
  }

  @Override
  public void populateDisplayData(DisplayData.Builder builder) {
    super.populateDisplayData(builder);
    builder
        .addIfNotNull(DisplayData.item("queue", Objects.toString(queue, null)))
        .addIfNotNull(DisplayData.item("consumer", Objects.toString(consumer, null)))
        .addIfNotNull(DisplayData.item("runId", runId))
        .add(DisplayData.item("start", effectiveStart().toString()))
        .addIfNotDefault(DisplayData.item("partitions", partitions.toString()), "[]")
        .add(DisplayData.item("finite", finite))
        .add(DisplayData.item("allowsGaps", allowsGaps))
        .add(DisplayData.item("tabletRefreshPeriod", tabletRefreshPeriod))
        .add(DisplayData.item("pollPeriod", pollPeriod));
  }

  @Override
  public void validate(@Nullable PipelineOptions options) {
    Preflight.ofStep(options, this::checkRunner);
  }

  private void checkRunner(Preflight preflight) {
    if (consumer == null) {
      return;
    }
    Findings findings = preflight.about("Cannot read " + queue);
    if (!finite) {
      findings.addAll(preflight.runner().obstaclesToAConsumer());
    } else if (preflight.runner().buildsClassicTemplate()) {
      findings.add("Every job of a classic template would read the same rows; use a Flex Template");
    }
  }

  private QueueRead resolve(PipelineOptions pipeline, RunIdentity run, @Nullable WorkTraits work) {
    checkArgument(
        !finite || effectiveStart().kind() != Start.Kind.LATEST,
        "A finite read that starts at the latest row would skip all rows; start elsewhere");
    Source source = Source.of(this, queue, pipeline, finite);
    checkArgument(
        consumer == null
            || consumer.cluster() == null
            || Source.of(this, consumer, pipeline, finite).cluster().equals(source.cluster()),
        "The consumer %s must be on the cluster of %s",
        consumer,
        queue);
    return new QueueRead(
        UUID.randomUUID().toString(),
        run,
        work,
        source,
        consumer == null ? null : consumer.path(),
        effectiveStart(),
        partitions.isEmpty() ? ALL : partitions,
        finite,
        allowsGaps,
        tabletRefreshPeriod,
        pollPeriod);
  }

  private Start effectiveStart() {
    return requireNonNullElse(start, consumer == null ? Start.EARLIEST : Start.CONSUMER);
  }

  private static final class Advancing<T> extends PTransform<PBegin, PCollection<T>> {

    private final YtQueueRead read;
    private final transient Function<PCollection<Row>, PCollection<T>> work;

    Advancing(YtQueueRead read, Function<PCollection<Row>, PCollection<T>> work) {
      super(read.getName());
      this.read = read;
      this.work = work;
    }

    @Override
    public PCollection<T> expand(PBegin begin) {
      PipelineOptions pipeline = begin.getPipeline().getOptions();
      return read.resolve(pipeline, RunIdentity.of(read.runId), new WorkTraits())
          .expand(begin, ReadCheck.of(read, pipeline), work);
    }

    @Override
    public void validate(@Nullable PipelineOptions options) {
      Preflight.ofStep(options, this::check);
    }

    private void check(Preflight preflight) {
      read.checkRunner(preflight);
      if (!read.finite && !preflight.runner().expiresWindows()) {
        preflight
            .about("Cannot read " + read.queue)
            .add(
                "A stream with advancingAfter() needs a Java pipeline on Flink, Dataflow or"
                    + " DirectRunner, since other runners may end it without the last advance");
      }
    }

    @Override
    public void populateDisplayData(DisplayData.Builder builder) {
      builder.delegate(read);
    }
  }
}

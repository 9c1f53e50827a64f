package io.github.ytbeam.queue.read;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Comparators;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.github.ytbeam.metrics.StageMetrics;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.beam.sdk.coders.ListCoder;
import org.apache.beam.sdk.state.StateSpec;
import org.apache.beam.sdk.state.StateSpecs;
import org.apache.beam.sdk.state.TimeDomain;
import org.apache.beam.sdk.state.Timer;
import org.apache.beam.sdk.state.TimerSpec;
import org.apache.beam.sdk.state.TimerSpecs;
import org.apache.beam.sdk.state.ValueState;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.windowing.PartitioningWindowFn;
import org.apache.beam.sdk.values.KV;
import org.joda.time.Instant;

/**
 * Holds back each {@link ReadMark} of a tablet until the watermark of the work's output has passed
 * the windows of all the rows before that mark.
 */
final class AwaitWindowsFn extends DoFn<KV<Integer, ReadMark>, KV<Integer, ReadMark>> {
  private static final String WAITING = "waiting";
  private static final String PASSED = "passed";
  private static final String DUE = "due";
  // Caps the state while a backlog holds the watermark: further marks are merged into the last.
  private static final int MAX_WAITING = 100;

  private final QueueRead read;
  private final ImmutableList<PartitioningWindowFn<?, ?>> windows;

  @StateId(WAITING)
  private final StateSpec<ValueState<List<ReadMark>>> waitingSpec =
      StateSpecs.value(ListCoder.of(new ReadMark.StoredCoder()));

  @StateId(PASSED)
  private final StateSpec<ValueState<ReadMark>> passedSpec =
      StateSpecs.value(new ReadMark.StoredCoder());

  @TimerId(DUE)
  private final TimerSpec dueSpec = TimerSpecs.timer(TimeDomain.EVENT_TIME);

  /** Takes the rows' windowings in order, since each may move a row to the end of its window. */
  AwaitWindowsFn(QueueRead read, ImmutableList<PartitioningWindowFn<?, ?>> windows) {
    this.read = read;
    this.windows = windows;
  }

  @ProcessElement
  public void processElement(
      @Element KV<Integer, ReadMark> element,
      @Timestamp Instant timestamp,
      @StateId(WAITING) ValueState<List<ReadMark>> waitingState,
      @TimerId(DUE) Timer timer) {
    ReadMark mark = element.getValue();
    Instant due = Comparators.max(timestamp, Instant.ofEpochMilli(mark.dueMillis()));
    for (PartitioningWindowFn<?, ?> windowFn : windows) {
      due = windowFn.assignWindow(due).maxTimestamp();
    }
    List<ReadMark> before = requireNonNullElse(waitingState.read(), List.of());
    List<ReadMark> waiting = plus(before, mark.dueAt(due.getMillis()), mark.hasRows());
    waitingState.write(waiting);
    if (before.isEmpty() || before.get(0).dueMillis() != waiting.get(0).dueMillis()) {
      timer.set(Instant.ofEpochMilli(waiting.get(0).dueMillis()));
    }
  }

  @OnTimer(DUE)
  public void onDue(
      @Key Integer tablet,
      OnTimerContext context,
      @StateId(WAITING) ValueState<List<ReadMark>> waitingState,
      @StateId(PASSED) ValueState<ReadMark> passedState,
      @TimerId(DUE) Timer timer) {
    List<ReadMark> waiting = new ArrayList<>(requireNonNullElse(waitingState.read(), List.of()));
    while (!waiting.isEmpty()
        && waiting.get(0).dueMillis() <= context.fireTimestamp().getMillis()) {
      ReadMark passed = waiting.remove(0);
      passedState.write(passed);
      context.output(KV.of(tablet, passed));
    }
    waitingState.write(waiting);
    if (!waiting.isEmpty()) {
      timer.set(Instant.ofEpochMilli(waiting.get(0).dueMillis()));
    }
  }

  /**
   * Advances the consumer directly, since a drain ends the job before any further finalization
   * callback, and the next job must start where this one ends.
   */
  @OnWindowExpiration
  public void onEndOfInput(
      @Key Integer tablet,
      @StateId(WAITING) ValueState<List<ReadMark>> waitingState,
      @StateId(PASSED) ValueState<ReadMark> passedState)
      throws IOException, InterruptedException {
    ReadMark last =
        Iterables.getLast(requireNonNullElse(waitingState.read(), List.of()), passedState.read());
    if (last == null) {
      return;
    }
    String consumer = requireNonNull(read.consumer());
    try (QueueClient client = new QueueClient(read.source(), new StageMetrics())) {
      client.ask(
          "advance the consumer " + consumer,
          yt -> {
            QueueConsumer target = new QueueConsumer(yt, consumer, last.queue());
            target.advance(tablet, last.offset());
            return true;
          });
    }
  }

  /**
   * Adds a mark to the waiting ones, which stay sorted by offset, with none due before a row below
   * it. Marks can come in any order, and a tablet's timestamps can step back. Marks of a queue that
   * the job no longer reads are dropped.
   */
  static List<ReadMark> plus(List<ReadMark> waiting, ReadMark added, boolean hasRows) {
    List<ReadMark> marks =
        Lists.newArrayList(Iterables.filter(waiting, mark -> mark.queue().equals(added.queue())));
    if (hasRows) {
      marks.replaceAll(
          mark ->
              mark.offset() < added.offset()
                  ? mark
                  : mark.dueAt(Math.max(mark.dueMillis(), added.dueMillis())));
    }
    ReadMark last = Iterables.getLast(marks, null);
    if (last == null) {
      return List.of(added);
    }
    if (last.offset() < added.offset()) {
      if (last.dueMillis() >= added.dueMillis() || marks.size() == MAX_WAITING) {
        marks.remove(marks.size() - 1);
      }
      marks.add(added.dueAt(Math.max(last.dueMillis(), added.dueMillis())));
    }
    return marks;
  }
}

package io.github.ytbeam.queue.read;

import static com.google.common.base.Preconditions.checkState;

import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.source.Source;
import java.util.List;

/**
 * The queue that some state belongs to.
 *
 * @param source as {@link Source#identity} gives it
 * @param tablets the most that it has been seen to have
 */
record Origin(String source, String queueId, int tablets) {
  static Origin of(Source source, QueueState queue) {
    return new Origin(source.identity(), queue.id(), queue.tablets());
  }

  /** The same queue under a new name, or behind another proxy, is no other source. */
  boolean isOtherSourceThan(Origin configured) {
    return !source.equals(configured.source) && !queueId.equals(configured.queueId);
  }

  /** Throws if the offsets that were kept have lost their meaning. */
  void checkContinuesIn(QueueState queue) {
    checkState(
        queueId.equals(queue.id()),
        "The queue %s was replaced, so the offsets in this job's state mean nothing. Start the job without its state",
        queue.path());
    checkState(
        tablets <= queue.tablets(),
        "The queue %s was resharded from %s tablets down to %s, which renumbers rows, so they would be read again. Start the job without its state, from a position of your choice",
        queue.path(),
        tablets,
        queue.tablets());
  }

  Yson toYson() {
    return Yson.of(List.of(Yson.of(source), Yson.of(queueId), Yson.of(tablets)));
  }

  static Origin parse(Yson stored) {
    List<Yson> parts = stored.asList();
    return new Origin(
        parts.get(0).asString(), parts.get(1).asString(), Math.toIntExact(parts.get(2).asLong()));
  }
}

package io.github.ytbeam.queue.read;

import static java.util.stream.Collectors.toMap;

import io.github.ytbeam.client.Queues;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.connection.Freshness;
import io.github.ytbeam.metrics.StageMetrics;
import io.github.ytbeam.protocol.error.ErrorClass;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.source.Source;
import io.github.ytbeam.source.SourceClient;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** A client for one queue that is being read. */
final class QueueClient extends SourceClient<QueueState> {
  private final Source source;

  QueueClient(Source source, StageMetrics metrics) {
    super(source, metrics);
    this.source = source;
  }

  @Override
  protected QueueState fetchDescription(YtClient yt, Freshness freshness)
      throws YtException, InterruptedException {
    return QueueState.fetch(yt, path(), freshness);
  }

  @Override
  protected boolean isUnmounted(QueueState queue) {
    return queue.unmounted();
  }

  /** Returns the extents of some tablets, by their indexes. */
  Map<Integer, Queues.Extent> extents(QueueState queue, List<Integer> tablets)
      throws IOException, InterruptedException {
    List<Queues.Extent> extents =
        ask(watchful(queue, yt -> yt.queues().extents(queue.pathById(), tablets)));
    return IntStream.range(0, tablets.size()).boxed().collect(toMap(tablets::get, extents::get));
  }

  Witness.RowSource rowsOf(QueueState queue) {
    return (tablet, offset) ->
        ask(
                watchful(
                    queue,
                    yt -> yt.queues().pull(queue.pathById(), tablet, offset, /* maxRows= */ 1)))
            .stream()
            .findFirst();
  }

  /** Wraps a request so that a failure is not retried if the queue was replaced or renumbered. */
  <T> Request<T> watchful(QueueState queue, Request<T> request) {
    return yt -> {
      try {
        return request.send(yt);
      } catch (YtException e) {
        if (e.error().errorClass() != ErrorClass.TRANSPORT
            && e.error().errorClass() != ErrorClass.OVERLOAD) {
          Origin.of(source, queue).checkContinuesIn(fetchDescription(yt, Freshness.CURRENT));
        }
        throw e;
      }
    };
  }
}

package io.github.ytbeam.queue.read;

import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.retry.StageMetrics;
import io.github.ytbeam.source.Source;
import io.github.ytbeam.source.SourceClient;
import java.io.IOException;

/** Calls about one queue that is being read. */
final class QueueClient extends SourceClient<QueueState> {
  QueueClient(Source source, StageMetrics metrics) {
    super(source, metrics);
  }

  @Override
  protected QueueState fetchDescription(YtClient yt) throws IOException, InterruptedException {
    return QueueState.fetch(yt, path());
  }

  @Override
  protected boolean isUnmounted(QueueState queue) {
    return queue.unmounted();
  }
}

package io.github.ytbeam.statictable.read;

import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.connection.Freshness;
import io.github.ytbeam.launch.Remedies;
import io.github.ytbeam.metrics.StageMetrics;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.source.Source;
import io.github.ytbeam.source.SourceClient;

/** A client for one table or directory that is being read. Its description is the node's type. */
final class NodeClient extends SourceClient<String> {
  NodeClient(Source source, StageMetrics metrics) {
    super(source, metrics);
  }

  @Override
  protected String fetchDescription(YtClient yt, Freshness freshness)
      throws YtException, InterruptedException {
    return yt.staticTables()
        .findAttribute(path(), "type")
        .orElseThrow(() -> Remedies.wrongKind(path() + " does not exist; check the path"))
        .asString();
  }

  @Override
  protected boolean isUnmounted(String type) {
    return false;
  }
}

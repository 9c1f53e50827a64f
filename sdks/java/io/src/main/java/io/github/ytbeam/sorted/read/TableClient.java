package io.github.ytbeam.sorted.read;

import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.connection.Freshness;
import io.github.ytbeam.dynamic.table.DynamicTable;
import io.github.ytbeam.metrics.StageMetrics;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.source.ExactDoubles;
import io.github.ytbeam.source.Source;
import io.github.ytbeam.source.SourceClient;
import org.apache.beam.sdk.annotations.Internal;

/** The client through which a reader describes and queries one sorted table. */
@Internal
public final class TableClient extends SourceClient<DynamicTable> {
  public TableClient(Source source, StageMetrics metrics) {
    super(source, metrics);
  }

  @Override
  protected DynamicTable fetchDescription(YtClient yt, Freshness freshness)
      throws YtException, InterruptedException {
    return DynamicTable.fetch(yt, path(), freshness);
  }

  @Override
  protected boolean isUnmounted(DynamicTable table) {
    return table.tabletState().equals("unmounted");
  }

  /** Returns a query in the form in which this table, which must have been described, needs it. */
  public String exact(String query) {
    return described().hasReplicas() ? ExactDoubles.in(query) : query;
  }
}

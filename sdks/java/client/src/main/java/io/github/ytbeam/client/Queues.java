package io.github.ytbeam.client;

import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.yson.Yson;
import java.util.List;
import java.util.Optional;

/** The calls of the Queue API. They go to the HTTP proxies, whatever the transport. */
public interface Queues {
  /**
   * The extent of one tablet.
   *
   * @param trimmed the index of the first row that is still there
   * @param end the index that the next row will get
   * @param barrier a timestamp such that every commit up to it lies below {@code end}
   */
  record Extent(long trimmed, long end, long barrier) {}

  /**
   * The names under which a consumer is registered for a queue, and keeps its offsets. Those of a
   * replica can be its replicated table's.
   */
  record Registration(String queueCluster, String queuePath, String consumerCluster) {}

  /** Returns the tablets' extents in the order asked for. */
  List<Extent> extents(String queue, List<Integer> tablets)
      throws YtException, InterruptedException;

  /** Returns some rows from an offset on, with their indexes. Trimmed ones are silently skipped. */
  List<Yson> pull(String queue, int tablet, long offset, int maxRows)
      throws YtException, InterruptedException;

  /** Sets a consumer's offset, and fails if it is not the expected one. No offset counts as 0. */
  void advance(String consumer, String queue, int tablet, long expected, long offset)
      throws YtException, InterruptedException;

  /** Returns nothing if the consumer is not registered for the queue. */
  Optional<Registration> registration(String consumer, String queue)
      throws YtException, InterruptedException;
}

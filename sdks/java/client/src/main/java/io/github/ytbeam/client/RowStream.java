package io.github.ytbeam.client;

import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.yson.Yson;
import java.util.List;

/** The rows of one reply, which are read from the socket as they are needed. For one thread. */
public interface RowStream extends AutoCloseable {
  /**
   * Returns the next rows: at least one, or none once the reply has ended. It can end before the
   * range that was asked for, but not before its first row. After a failure it can only be closed.
   */
  List<Yson> next(int maxRows) throws YtException, InterruptedException;

  @Override
  void close();
}

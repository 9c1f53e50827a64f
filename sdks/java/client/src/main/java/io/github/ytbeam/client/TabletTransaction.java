package io.github.ytbeam.client;

import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.yson.Yson;
import java.util.List;
import java.util.Optional;

/**
 * A transaction over dynamic tables, for one thread. It lives in the proxy that started it, so
 * after any failure it can only be closed.
 */
public interface TabletTransaction extends AutoCloseable {
  /** The attribute of an error that says that the calls of one transaction met several proxies. */
  String SCATTERED = "transaction_scattered";

  /** Reads rows as they were when the transaction started. Its own writes are not seen. */
  List<Optional<Yson>> lookupRows(String path, List<Yson> keys)
      throws YtException, InterruptedException;

  /** Like {@link #lookupRows(String, List)}, but only these columns need come back. */
  default List<Optional<Yson>> lookupRows(String path, List<Yson> keys, List<String> columns)
      throws YtException, InterruptedException {
    return lookupRows(path, keys);
  }

  /** Hands rows to the proxy, which checks most things only at the commit. */
  void modify(Modification modification) throws YtException, InterruptedException;

  /** Like {@link Queues#advance}, as a part of this transaction. */
  void advanceConsumer(String consumer, String queue, int tablet, long expected, long offset)
      throws YtException, InterruptedException;

  void commit() throws YtException, InterruptedException;

  /** Sends modifications, in order, and commits. */
  default void commit(List<Modification> modifications) throws YtException, InterruptedException {
    for (Modification modification : modifications) {
      modify(modification);
    }
    commit();
  }

  /** Aborts the transaction, unless its commit was sent or the proxy has stopped answering. */
  @Override
  void close();
}

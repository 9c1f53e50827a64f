package io.github.ytbeam.client;

import io.github.ytbeam.protocol.error.ErrorCode;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.yson.Yson;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * One cluster, safe to share between threads.
 *
 * <p>A client reports what happened and never repeats a change that a proxy may have executed.
 * Every call has a deadline, and ends at once when its thread is interrupted. Rows and keys are
 * YSON maps by column name, without computed columns, and each value is of its column's own type.
 */
public interface YtClient extends AutoCloseable {

  /** Returns those of the named attributes that a Cypress node has. */
  Map<String, Yson> getAttributes(String path, List<String> names)
      throws YtException, InterruptedException;

  /**
   * Like {@link #getAttributes}, but from the master's cache, which spares the user's limit on
   * requests. The answer can be somewhat older than {@code maxAge}, if caches are stacked.
   */
  default Map<String, Yson> getCachedAttributes(String path, List<String> names, Duration maxAge)
      throws YtException, InterruptedException {
    return getAttributes(path, names);
  }

  /** Like {@link #getAttributes}, but returns nothing if there is no such node. */
  default Optional<Map<String, Yson>> findAttributes(String path, List<String> names)
      throws YtException, InterruptedException {
    try {
      return Optional.of(getAttributes(path, names));
    } catch (YtException e) {
      if (e.error().contains(ErrorCode.RESOLVE_ERROR)) {
        return Optional.empty();
      }
      throw e;
    }
  }

  /** Sets an attribute, given as {@code //path/@name}. */
  void set(String path, Yson value) throws YtException, InterruptedException;

  /** Returns nothing if the node or its attribute is missing. */
  default Optional<Yson> findAttribute(String path, String name)
      throws YtException, InterruptedException {
    return staticTables().findAttribute(path, name);
  }

  /** Changes an attribute so that no other such change is lost, and returns its new value. */
  default Optional<Yson> updateAttribute(String path, String name, AttributeChange change)
      throws IOException, InterruptedException {
    return new SharedAttribute(staticTables(), path, name).update(change);
  }

  /** Creates a table and its parents. A table that is already there is left as it is. */
  void createTable(String path, Map<String, Yson> attributes)
      throws YtException, InterruptedException;

  /** Begins to mount a table. Its {@code tablet_state} tells when that is done. */
  void mountTable(String path) throws YtException, InterruptedException;

  TabletTransaction startTransaction(Atomicity atomicity) throws YtException, InterruptedException;

  /** Fails unless a transaction's calls can reach its proxy. It changes nothing. */
  default void tryTransaction() throws YtException, InterruptedException {
    startTransaction(Atomicity.FULL).close();
  }

  /**
   * Commits modifications, in order, in a transaction of their own. If this call times out and its
   * commit lands late, that conflicts with every write of the same keys that was made since.
   */
  default void commit(List<Modification> modifications, Atomicity atomicity)
      throws YtException, InterruptedException {
    if (modifications.isEmpty()) {
      return;
    }
    try (TabletTransaction transaction = startTransaction(atomicity)) {
      transaction.commit(modifications);
    }
  }

  /**
   * Like {@link #commit}, but sends a lone modification in one request where the transport can. The
   * proxy starts its transaction when it arrives, so a late request replaces newer rows.
   */
  default void commitInOneRequest(List<Modification> modifications, Atomicity atomicity)
      throws YtException, InterruptedException {
    commit(modifications, atomicity);
  }

  /** Returns the latest row of each key, in the order of the keys. */
  default List<Optional<Yson>> lookupRows(String path, List<Yson> keys)
      throws YtException, InterruptedException {
    return lookupRows(path, keys, List.of());
  }

  /** Like {@link #lookupRows(String, List)}, for some columns. None means all. */
  List<Optional<Yson>> lookupRows(String path, List<Yson> keys, List<String> columns)
      throws YtException, InterruptedException;

  /** Runs a query, in which <code>{name}</code> stands for a placeholder's value. */
  default List<Yson> selectRows(String query, Map<String, Yson> placeholders)
      throws YtException, InterruptedException {
    return selectRows(query, placeholders, Timestamps.LATEST);
  }

  /**
   * Runs a query on the state at a timestamp. A result that would be incomplete is an error. A
   * query of the past is part of a scan, so where the transport can say so it yields to interactive
   * ones.
   */
  List<Yson> selectRows(String query, Map<String, Yson> placeholders, long timestamp)
      throws YtException, InterruptedException;

  /** Returns a timestamp at which every commit that has ended is visible. */
  long generateTimestamp() throws YtException, InterruptedException;

  Administration administration();

  Queues queues();

  StaticTables staticTables();

  @Override
  void close();
}

package io.github.ytbeam.client;

import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.yson.Yson;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Calls about static tables and the Cypress nodes around them, inside one master transaction or
 * outside any. They go to the HTTP proxies, whatever the transport.
 */
public interface StaticTables {
  /** Returns the same calls inside a master transaction. */
  StaticTables in(String transaction);

  /** Returns the id of a new transaction, which ends if it is not pinged within the timeout. */
  String startTransaction(String title, Duration timeout) throws YtException, InterruptedException;

  void pingTransaction() throws YtException, InterruptedException;

  void commitTransaction() throws YtException, InterruptedException;

  void abortTransaction() throws YtException, InterruptedException;

  /** Freezes a node for this transaction, and returns its id. The path itself is not frozen. */
  String lockSnapshot(String path) throws YtException, InterruptedException;

  void lockExclusively(String path) throws YtException, InterruptedException;

  /** Keeps others from setting one attribute of a node. */
  void lockAttribute(String path, String name) throws YtException, InterruptedException;

  /** Returns those of the named attributes that a node has. */
  Map<String, Yson> getAttributes(String path, List<String> names)
      throws YtException, InterruptedException;

  /**
   * Returns nothing if the node or its attribute is missing. It fetches no child of a directory.
   */
  Optional<Yson> findAttribute(String path, String name) throws YtException, InterruptedException;

  /**
   * The master's answer on a permission.
   *
   * @param deniedBy the object whose ACL denies the permission outright, if one does
   */
  record Verdict(boolean isAllowed, Optional<String> deniedBy) {}

  Verdict checkPermission(String user, String permission, String path)
      throws YtException, InterruptedException;

  void setAttribute(String path, String name, Yson value) throws YtException, InterruptedException;

  /**
   * Sets an attribute, or given nothing removes it, and fails unless the node has this revision.
   */
  void replaceAttribute(String path, String name, Optional<Yson> value, long revision)
      throws YtException, InterruptedException;

  /**
   * Returns the names of all of a directory's children, each with the named attributes unless the
   * user may not read it.
   */
  List<Yson> list(String directory, List<String> attributes)
      throws YtException, InterruptedException;

  /** Creates a directory and its parents. One that is already there is left as it is. */
  void createDirectory(String path, Map<String, Yson> attributes)
      throws YtException, InterruptedException;

  /** Creates a table in a directory that exists, and returns its id. The name must be free. */
  String createTable(String path, Map<String, Yson> attributes)
      throws YtException, InterruptedException;

  /** Removes a node with all that it holds, if it is there. */
  void remove(String path) throws YtException, InterruptedException;

  /**
   * Begins to read the rows from the index {@code from} up to {@code to}. The table must have them.
   */
  RowStream read(String table, List<String> columns, long from, long to)
      throws YtException, InterruptedException;

  /** Replaces a table's rows with those of a binary YSON list fragment. */
  void write(String table, byte[] rows) throws YtException, InterruptedException;

  /** Appends the rows of some tables to another, in order, without copying them. */
  void concatenate(List<String> sources, String destination)
      throws YtException, InterruptedException;
}

package io.github.ytbeam.client;

import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.yson.Yson;
import java.util.List;

/**
 * Calls about users, proxies and the set-up of tables. They go to the HTTP proxies, whatever the
 * transport.
 */
public interface Administration {
  /** Returns the user whom the token stands for. */
  String currentUser() throws YtException, InterruptedException;

  /**
   * Returns the HTTP proxies that the cluster lists now for rows, whether or not they can be
   * reached.
   */
  List<ProxyAddress> listHttpProxies() throws YtException, InterruptedException;

  /** Begins to unmount a table. Its {@code tablet_state} tells when that is done. */
  void unmountTable(String path) throws YtException, InterruptedException;

  /** Gives an unmounted table a schema that its rows still fit. */
  void alterTable(String path, Yson schema) throws YtException, InterruptedException;

  /** Creates a consumer, and begins to mount it. */
  void createConsumer(String path) throws YtException, InterruptedException;

  /** Registers a consumer as one that is not vital, and so holds back no trimming. */
  void registerConsumer(String consumer, String queue) throws YtException, InterruptedException;

  void unregisterConsumer(String consumer, String queue) throws YtException, InterruptedException;
}

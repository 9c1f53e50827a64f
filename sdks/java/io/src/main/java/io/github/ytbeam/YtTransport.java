package io.github.ytbeam;

/** The kind of proxy that rows go to. Tables are described and created over HTTP with either. */
public enum YtTransport {
  /** The HTTP proxies, which need no port but the cluster's own. */
  HTTP,

  /**
   * The RPC proxies, which YTsaurus recommends for dynamic tables. Every worker must be able to
   * reach each of them directly.
   */
  RPC
}

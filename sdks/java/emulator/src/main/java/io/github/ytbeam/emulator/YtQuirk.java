package io.github.ytbeam.emulator;

/**
 * A way in which a real cluster is harder to use than a plain emulator. Switch them on with {@link
 * YtEmulator.Builder#withQuirks} or {@link YtEmulator.Builder#withAllQuirks}.
 */
public enum YtQuirk {
  /**
   * Clients act as {@code user}, who has a new cluster's permissions: to read everything, to write
   * and remove in {@code //tmp}, and to mount nothing. {@link YtEmulator#grant} gives more.
   *
   * <p>The user may also use the account {@code tmp} and the bundles. The attributes {@code acl}
   * and {@code inherit_acl} count once they are committed.
   */
  PERMISSIONS,

  /**
   * The bundle {@code default} has no cells, so nothing in it can be mounted. The bundle {@code
   * pipelines} has four, and holds the tables that the emulator's own methods create.
   */
  BUNDLES,

  /**
   * The master serves 100 reads and 100 writes a second, and refuses a request with error 904 while
   * 100 others wait. A read from its cache can be stale, and is free.
   *
   * <p>The cache is up to 15 seconds old.
   */
  MASTER_LIMIT,

  /** A {@code get} of {@code /} or {@code //home} returns more than a million nodes. */
  LARGE_CYPRESS,

  /**
   * A proxy checks written rows by a table's old schema for up to 30 seconds after it changes.
   *
   * <p>It learns the new schema as soon as a row passes.
   */
  STALE_SCHEMAS,

  /**
   * The addresses that the cluster lists for its proxies take no connections, as from outside
   * Kubernetes. Those on the network {@code external} do.
   */
  UNREACHABLE_PROXIES,

  /**
   * {@link YtEmulator#address} is a balancer that gives each request to the next data proxy, and
   * refuses a header above 8 KiB.
   */
  BALANCER,

  /**
   * A sorted table loses its history after {@code min_data_ttl}. With {@code min_data_versions=0},
   * it also loses each row after {@code max_data_ttl}.
   */
  EXPIRING_ROWS
}

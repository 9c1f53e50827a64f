package io.github.ytbeam.dynamic.write.encode;

import org.apache.beam.sdk.annotations.Internal;

/** The form in which the encoding stage emits, which depends on what its runner is slow at. */
@Internal
public enum Outlet {
  /** Blocks, with tallies and bad rows as side outputs. */
  BLOCKS,

  /**
   * Like {@link #BLOCKS}, but with {@link Parcels} from the first table of many shards on. {@link
   * PackFn} must follow.
   */
  PARCELS,

  /** Blocks alone, among which tallies and bad rows travel as notes. */
  ONE_OUTPUT
}

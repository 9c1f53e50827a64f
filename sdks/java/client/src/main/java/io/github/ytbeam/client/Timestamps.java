package io.github.ytbeam.client;

/** YTsaurus's timestamps: Unix seconds in the high bits, and a counter below them. */
public final class Timestamps {
  /** Asks for the latest committed values, which need not all be of one moment. */
  public static final long LATEST = 0x3fffffffffffff01L;

  /** The greatest timestamp that stands for a moment. */
  public static final long MAX = 0x3fffffffffffff00L;

  private static final int COUNTER_BITS = 30;

  private Timestamps() {}

  /** Returns the first timestamp of a second. */
  public static long ofEpochSecond(long second) {
    return second << COUNTER_BITS;
  }

  public static long toEpochSecond(long timestamp) {
    return timestamp >> COUNTER_BITS;
  }
}

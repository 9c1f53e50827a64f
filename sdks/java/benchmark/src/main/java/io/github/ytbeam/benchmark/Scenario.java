package io.github.ytbeam.benchmark;

/**
 * The conditions of a run.
 *
 * @param latencyMillis of a commit, or for a reader of a request
 * @param skewed whether four keys in five belong to one tablet
 * @param tinyBundles whether the runner ends a bundle after each element, whatever a contender asks
 */
record Scenario(
    boolean streaming,
    int latencyMillis,
    int rowBytes,
    int tablets,
    boolean skewed,
    boolean tinyBundles) {
  static final Scenario BATCH = new Scenario(false, 0, 100, 16, false, false);
  static final Scenario STREAM = new Scenario(true, 100, 100, 16, false, false);

  Scenario withLatency(int millis) {
    return new Scenario(streaming, millis, rowBytes, tablets, skewed, tinyBundles);
  }

  Scenario withRowBytes(int bytes) {
    return new Scenario(streaming, latencyMillis, bytes, tablets, skewed, tinyBundles);
  }

  Scenario withTablets(int count) {
    return new Scenario(streaming, latencyMillis, rowBytes, count, skewed, tinyBundles);
  }

  Scenario withSkew() {
    return new Scenario(streaming, latencyMillis, rowBytes, tablets, true, tinyBundles);
  }

  Scenario withTinyBundles() {
    return new Scenario(streaming, latencyMillis, rowBytes, tablets, skewed, true);
  }

  @Override
  public String toString() {
    return "%s, %d ms, %d B, %d tablet%s%s%s"
        .formatted(
            streaming ? "streaming" : "batch",
            latencyMillis,
            rowBytes,
            tablets,
            tablets == 1 ? "" : "s",
            skewed ? ", skewed" : "",
            tinyBundles ? ", bundles of one row" : "");
  }
}

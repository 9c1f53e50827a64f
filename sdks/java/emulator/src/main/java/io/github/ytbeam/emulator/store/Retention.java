package io.github.ytbeam.emulator.store;

import com.google.common.collect.ImmutableList;
import io.github.ytbeam.protocol.yson.Yson;
import java.time.Duration;
import java.util.Map;

/** Drops what a sorted table need no longer keep, as if a compaction had just ended. */
record Retention(Cypress cypress, Timeline timeline) {
  private static final long DEFAULT_TTL_MILLIS = Duration.ofMinutes(30).toMillis();
  private static final ImmutableList<String> ATTRIBUTES =
      ImmutableList.of("min_data_ttl", "max_data_ttl", "min_data_versions", "mount_config");

  void apply(Table table) {
    Yson attributes =
        cypress.read(
            Cypress.Access.UNSEEN,
            tree -> tree.get(NodePath.parse("#" + table.id() + "/@"), ATTRIBUTES));
    long leastTtl = option(attributes, "min_data_ttl", DEFAULT_TTL_MILLIS);
    long ttl = Math.max(leastTtl, option(attributes, "max_data_ttl", DEFAULT_TTL_MILLIS));
    table.rows().retainFrom(timeline.newestOlderThan(Duration.ofMillis(leastTtl)));
    if (option(attributes, "min_data_versions", 1) == 0) {
      table.rows().expireUpTo(timeline.newestOlderThan(Duration.ofMillis(ttl)));
    }
  }

  private static long option(Yson attributes, String name, long standard) {
    return attributes
        .getOrDefault("mount_config", Yson.of(Map.of()))
        .getOrDefault(name, attributes.getOrDefault(name, Yson.of(standard)))
        .asLong();
  }
}

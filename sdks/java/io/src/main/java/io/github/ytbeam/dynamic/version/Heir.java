package io.github.ytbeam.dynamic.version;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.ImmutableMap;
import io.github.ytbeam.protocol.yson.Yson;
import java.util.Set;

/**
 * The key to which an update has moved a row. Older changes of the old key still follow it there.
 *
 * @param movedAt the update's version
 * @param ownColumns the columns that the update set itself, and so does not inherit
 */
record Heir(Version movedAt, Yson key, Set<String> ownColumns) {
  static Heir parse(Yson stored) {
    return new Heir(
        Version.parse(stored.get("at")),
        stored.get("key"),
        stored.get("own").asList().stream().map(Yson::asString).collect(toImmutableSet()));
  }

  Yson toYson() {
    return Yson.of(
        ImmutableMap.of(
            "at",
            movedAt.toYson(),
            "key",
            key,
            "own",
            Yson.of(ownColumns.stream().map(Yson::of).toList())));
  }
}

package io.github.ytbeam.statictable.write;

import com.google.common.collect.ImmutableMap;
import com.google.common.hash.Hashing;
import io.github.ytbeam.protocol.yson.Yson;

/** A count of rows, with a digest that does not depend on their order. */
record Total(long rows, long digest) {
  static final Total NONE = new Total(0, 0);

  static Total ofRow(byte[] encoded) {
    return new Total(1, Hashing.farmHashFingerprint64().hashBytes(encoded).asLong());
  }

  static Total parse(Yson node) {
    return new Total(node.get("rows").asLong(), node.get("digest").asLong());
  }

  Total and(Total other) {
    return new Total(rows + other.rows, digest + other.digest);
  }

  Yson toYson() {
    return Yson.of(ImmutableMap.of("rows", Yson.of(rows), "digest", Yson.of(digest)));
  }
}

package io.github.ytbeam.statictable.write;

import static com.google.common.base.Preconditions.checkState;

import io.github.ytbeam.protocol.yson.Yson;
import java.util.Map;

/** The version number in the attributes that a write leaves on the cluster. */
final class Versioned {
  private static final long VERSION = 1;

  /** The map to which such an attribute adds its entries. */
  static final Yson EMPTY = Yson.of(Map.of("version", Yson.of(VERSION)));

  private Versioned() {}

  static Yson read(Yson stored, String attribute) {
    long version = stored.get("version").asLong();
    checkState(
        version == VERSION,
        "Cannot read format %s of the attribute %s; a newer release of ytbeam stored it",
        version,
        attribute);
    return stored;
  }
}

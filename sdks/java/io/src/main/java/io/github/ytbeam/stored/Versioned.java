package io.github.ytbeam.stored;

import static com.google.common.base.Preconditions.checkState;

import io.github.ytbeam.protocol.yson.Yson;
import java.util.Map;

/** The version number in the attributes that a transform leaves on the cluster. */
public final class Versioned {
  private static final long VERSION = 1;

  /** The map to which such an attribute adds its entries. */
  public static final Yson EMPTY = Yson.of(Map.of("version", Yson.of(VERSION)));

  private Versioned() {}

  public static Yson read(Yson stored, String attribute) {
    long version = stored.get("version").asLong();
    checkState(
        version == VERSION,
        "Cannot read format %s of the attribute %s; a newer release of ytbeam stored it",
        version,
        attribute);
    return stored;
  }
}

package io.github.ytbeam.client;

import io.github.ytbeam.protocol.yson.Yson;
import java.util.Locale;

/** A table's {@code atomicity}, which a transaction that writes to it must match. */
public enum Atomicity {
  FULL,
  NONE;

  /** Reads it from the map of a table's attributes. */
  public static Atomicity ofTable(Yson attributes) {
    return NONE.toYson().equals(attributes.asMap().get("atomicity")) ? NONE : FULL;
  }

  public Yson toYson() {
    return Yson.of(name().toLowerCase(Locale.ROOT));
  }
}

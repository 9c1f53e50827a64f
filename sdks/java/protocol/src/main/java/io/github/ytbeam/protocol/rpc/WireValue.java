package io.github.ytbeam.protocol.rpc;

import io.github.ytbeam.protocol.schema.ValueType;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonBinary;
import io.github.ytbeam.protocol.yson.YsonParser;

/**
 * One value of a row on the wire.
 *
 * @param id the column's index in the message's name table
 * @param aggregate whether it is folded into the stored value
 * @param value for the types {@code ANY} and {@code COMPOSITE}, a string that holds the YSON
 */
public record WireValue(int id, ValueType type, boolean aggregate, Yson value) {
  /** Wraps a value in its stored form as its column's type demands. */
  public static WireValue of(int id, ValueType ofColumn, boolean aggregate, Yson stored) {
    ValueType own = scalarTypeOf(stored);
    if (own == ValueType.NULL || (own != ValueType.ANY && !holdsYson(ofColumn))) {
      return new WireValue(id, own, aggregate, stored);
    }
    ValueType type = holdsYson(ofColumn) ? ofColumn : ValueType.ANY;
    return new WireValue(id, type, aggregate, Yson.of(YsonBinary.write(stored)));
  }

  /**
   * Returns the value in its stored form.
   *
   * @throws io.github.ytbeam.protocol.yson.YsonException if it should hold YSON and does not
   */
  public Yson stored() {
    return holdsYson(type) ? YsonParser.parse(value.asBytes()) : value;
  }

  private static boolean holdsYson(ValueType type) {
    return type == ValueType.ANY || type == ValueType.COMPOSITE;
  }

  private static ValueType scalarTypeOf(Yson value) {
    if (value instanceof Yson.Bytes) {
      return ValueType.STRING;
    } else if (value instanceof Yson.Int64) {
      return ValueType.INT64;
    } else if (value instanceof Yson.Uint64) {
      return ValueType.UINT64;
    } else if (value instanceof Yson.Float64) {
      return ValueType.DOUBLE;
    } else if (value instanceof Yson.Bool) {
      return ValueType.BOOLEAN;
    }
    return value instanceof Yson.Entity ? ValueType.NULL : ValueType.ANY;
  }
}

package io.github.ytbeam.rows;

import io.github.ytbeam.protocol.schema.ColumnType;
import io.github.ytbeam.protocol.yson.Yson;
import org.apache.beam.sdk.annotations.Internal;

/** A field's value whose meaning depends on its column's type, which only the sink knows. */
@Internal
@FunctionalInterface
public interface DeferredValue {
  /** Returns what a column of this type is to store. */
  Yson toColumn(ColumnType type, FieldRules rules) throws BadValueException;
}

package io.github.ytbeam.rows;

import java.io.Serializable;
import java.util.AbstractMap;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.apache.beam.sdk.annotations.Internal;
import org.apache.beam.sdk.schemas.Schema;
import org.jspecify.annotations.Nullable;

/**
 * The plain values of a row's fields, as a read-only map. It is only an array beside the schema.
 */
@Internal
public final class RowFields extends AbstractMap<String, @Nullable Object> implements Serializable {
  private final Schema schema;
  private final @Nullable Object[] values;

  RowFields(Schema schema, @Nullable Object[] values) {
    this.schema = schema;
    this.values = values;
  }

  public Schema schema() {
    return schema;
  }

  public @Nullable Object valueAt(int field) {
    return values[field];
  }

  @Override
  public int size() {
    return values.length;
  }

  @Override
  public boolean containsKey(@Nullable Object key) {
    return key instanceof String name && schema.hasField(name);
  }

  @Override
  public @Nullable Object get(@Nullable Object key) {
    return key instanceof String name && schema.hasField(name)
        ? values[schema.indexOf(name)]
        : null;
  }

  @Override
  public Set<Map.Entry<String, @Nullable Object>> entrySet() {
    return Collections.unmodifiableMap(copy()).entrySet();
  }

  // Users' checkpoints can hold mutations, so the serialized form is a plain map.
  private Object writeReplace() {
    return copy();
  }

  private Map<String, @Nullable Object> copy() {
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    for (int i = 0; i < values.length; i++) {
      fields.put(schema.getField(i).getName(), values[i]);
    }
    return fields;
  }
}

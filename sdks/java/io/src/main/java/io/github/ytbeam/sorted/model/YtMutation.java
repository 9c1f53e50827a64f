package io.github.ytbeam.sorted.model;

import io.github.ytbeam.rows.BeamValues;
import io.github.ytbeam.rows.RowFields;
import java.io.Serializable;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.apache.beam.sdk.values.Row;
import org.jspecify.annotations.Nullable;

/**
 * A change to one row, given as values by column name.
 *
 * <p>An absent field is not a null: an update keeps a column that the map leaves out, and clears
 * one that it maps to {@code null}.
 */
public final class YtMutation implements Serializable {
  private static final long serialVersionUID = 1L;

  private final YtWriteMode mode;
  private final Map<String, @Nullable Object> fields;

  private YtMutation(YtWriteMode mode, Map<String, @Nullable Object> fields) {
    this.mode = mode;
    this.fields = fields;
  }

  /** Writes the given columns and keeps the others. */
  public static YtMutation update(Map<String, ?> fields) {
    return new YtMutation(YtWriteMode.UPDATE, new LinkedHashMap<>(fields));
  }

  /** Writes the row's fields, null ones too, and keeps the other columns. */
  public static YtMutation update(Row row) {
    return new YtMutation(YtWriteMode.UPDATE, BeamValues.fieldsOf(row));
  }

  /** Writes the given columns and sets the others to null. */
  public static YtMutation overwrite(Map<String, ?> fields) {
    return new YtMutation(YtWriteMode.OVERWRITE, new LinkedHashMap<>(fields));
  }

  /** Writes the row's fields and sets the other columns to null. */
  public static YtMutation overwrite(Row row) {
    return new YtMutation(YtWriteMode.OVERWRITE, BeamValues.fieldsOf(row));
  }

  /** Removes the row that has this key. Other fields are ignored. */
  public static YtMutation delete(Map<String, ?> key) {
    return new YtMutation(YtWriteMode.DELETE, new LinkedHashMap<>(key));
  }

  /** Removes the row that has this key. Other fields are ignored. */
  public static YtMutation delete(Row key) {
    return new YtMutation(YtWriteMode.DELETE, BeamValues.fieldsOf(key));
  }

  public YtWriteMode getMode() {
    return mode;
  }

  /** Returns the values by column name, read-only. */
  public Map<String, @Nullable Object> getFields() {
    return fields instanceof RowFields ? fields : Collections.unmodifiableMap(fields);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof YtMutation that && mode == that.mode && fields.equals(that.fields);
  }

  @Override
  public int hashCode() {
    return Objects.hash(mode, fields);
  }

  /** Names the fields but not their values, which may end up in a log. */
  @Override
  public String toString() {
    return mode + " " + fields.keySet();
  }
}

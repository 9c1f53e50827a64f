package io.github.ytbeam.sorted.model;

import static com.google.common.base.Preconditions.checkState;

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

  private final @Nullable Map<String, @Nullable Object> oldKey;
  private final boolean isTruncation;

  private YtMutation(YtWriteMode mode, Map<String, @Nullable Object> fields) {
    this(mode, fields, /* oldKey= */ null, /* isTruncation= */ false);
  }

  private YtMutation(
      YtWriteMode mode,
      Map<String, @Nullable Object> fields,
      @Nullable Map<String, @Nullable Object> oldKey,
      boolean isTruncation) {
    this.mode = mode;
    this.fields = fields;
    this.oldKey = oldKey;
    this.isTruncation = isTruncation;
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

  /**
   * Removes every row whose version is below this one, also those that arrive later. The write
   * needs versions that order the changes of all keys, and a guarantee other than exactly-once.
   *
   * @param version the values of the version columns; other fields are ignored
   */
  public static YtMutation truncate(Map<String, ?> version) {
    return new YtMutation(
        YtWriteMode.DELETE,
        new LinkedHashMap<>(version),
        /* oldKey= */ null,
        /* isTruncation= */ true);
  }

  /**
   * Returns this update or overwrite as a change of key, which also deletes the row of the old key.
   * An update carries the columns that it leaves out over from that row, so send no separate delete
   * for it. The write needs versions that order the changes of both keys.
   */
  public YtMutation movedFrom(Map<String, ?> oldKey) {
    checkState(mode != YtWriteMode.DELETE, "Only an update or an overwrite can change a row's key");
    return new YtMutation(mode, fields, new LinkedHashMap<>(oldKey), /* isTruncation= */ false);
  }

  /** Returns whether this is a truncation, whose mode is {@code DELETE}. */
  public boolean isTruncation() {
    return isTruncation;
  }

  /** Returns the key given to {@link #movedFrom}, read-only, or null if the key does not change. */
  public @Nullable Map<String, @Nullable Object> getOldKey() {
    return oldKey == null ? null : Collections.unmodifiableMap(oldKey);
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
    return other instanceof YtMutation that
        && mode == that.mode
        && fields.equals(that.fields)
        && Objects.equals(oldKey, that.oldKey)
        && isTruncation == that.isTruncation;
  }

  @Override
  public int hashCode() {
    return Objects.hash(mode, fields, oldKey, isTruncation);
  }

  /** Names the fields but not their values, which may end up in a log. */
  @Override
  public String toString() {
    return (isTruncation ? "TRUNCATE" : mode) + " " + fields.keySet();
  }
}

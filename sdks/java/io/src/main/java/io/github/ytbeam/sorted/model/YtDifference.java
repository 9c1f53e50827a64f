package io.github.ytbeam.sorted.model;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.auto.value.AutoValue;
import io.github.ytbeam.rows.BeamValues;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.beam.sdk.values.Row;
import org.jspecify.annotations.Nullable;

/**
 * A key for which a table and a collection disagree. Its rows have the types in which the table is
 * read, and no computed columns.
 */
@AutoValue
public abstract class YtDifference {
  /** How the table departs from the collection. */
  public enum Kind {
    /** Only the collection has the key. */
    MISSING,
    /** Only the table has the key. */
    EXTRA,
    /** Both have the key, with different values. */
    DIFFERENT
  }

  YtDifference() {}

  public static YtDifference of(
      @Nullable Row expected, @Nullable Row stored, List<String> columns) {
    checkArgument(expected != null || stored != null, "A difference needs at least one row");
    return new AutoValue_YtDifference(expected, stored, List.copyOf(columns));
  }

  /** Returns the compared columns as the collection has them, or null if the row is extra. */
  public abstract @Nullable Row getExpected();

  /** Returns all the columns as the table has them, or null if the row is missing. */
  public abstract @Nullable Row getStored();

  /** Returns the columns whose values differ, which are none if one of the rows is absent. */
  @SuppressWarnings("AutoValueImmutableFields") // Guava is relocated, so the API cannot show it.
  public abstract List<String> getColumns();

  public final Kind getKind() {
    return getStored() == null ? Kind.MISSING : getExpected() == null ? Kind.EXTRA : Kind.DIFFERENT;
  }

  /** Returns the delete of an extra row, or else an update of the compared columns alone. */
  public final YtMutation toRepair() {
    Row expected = getExpected();
    return expected == null
        ? YtMutation.delete(requireNonNull(getStored()))
        : YtMutation.update(expected);
  }

  /**
   * Returns the repair for a write with versions, as a whole row. The columns that were not
   * compared, such as the version, have the values that were read.
   */
  public final YtMutation toVersionedRepair() {
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    Stream.of(getStored(), getExpected())
        .filter(Objects::nonNull)
        .forEach(row -> fields.putAll(BeamValues.fieldsOf(row)));
    return getKind() == Kind.EXTRA ? YtMutation.delete(fields) : YtMutation.overwrite(fields);
  }

  /** Names the columns but not their values, which may end up in a log. */
  @Override
  public final String toString() {
    return getKind() + (getColumns().isEmpty() ? "" : " " + getColumns());
  }
}

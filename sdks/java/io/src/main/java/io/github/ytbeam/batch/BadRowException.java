package io.github.ytbeam.batch;

import java.util.Map;
import java.util.Optional;
import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.Nullable;

/** Thrown for an element that can never be written. The message names table, column and reason. */
@Internal
public final class BadRowException extends Exception {
  private static final long serialVersionUID = 1L;
  private static final String LEAD = "Bad row for table ";
  private static final String SEPARATOR = ": ";

  private final @Nullable String column;

  public BadRowException(String table, String reason, @Nullable Throwable cause) {
    this(describe(table, reason), cause, /* column= */ null);
  }

  private BadRowException(String message, @Nullable Throwable cause, @Nullable String column) {
    super(message, cause, false, false);
    this.column = column;
  }

  /** Writes a colon in the table's path as an escape, if it could be taken for the path's end. */
  public static String describe(String table, String reason) {
    return LEAD + table.replace(SEPARATOR, "\\x3a ") + SEPARATOR + reason;
  }

  /** Returns the table that a text of {@link #describe} names, and nothing for any other text. */
  static Optional<String> tableIn(String description) {
    int end = description.indexOf(SEPARATOR);
    return description.startsWith(LEAD) && end >= 0
        ? Optional.of(description.substring(LEAD.length(), end))
        : Optional.empty();
  }

  public static BadRowException inColumn(String table, String column, @Nullable String reason) {
    return new BadRowException(
        describe(table, "column \"" + column + "\": " + reason), /* cause= */ null, column);
  }

  /** Returns this error with the advice that a map has for its column, if there is any. */
  public BadRowException advised(Map<String, String> adviceByColumn) {
    String advice = column == null ? null : adviceByColumn.get(column);
    return advice == null
        ? this
        : new BadRowException(getMessage() + ". " + advice, getCause(), column);
  }
}

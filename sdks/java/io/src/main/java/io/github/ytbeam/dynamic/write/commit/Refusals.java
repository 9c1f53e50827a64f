package io.github.ytbeam.dynamic.write.commit;

import com.google.common.collect.Sets;
import io.github.ytbeam.batch.Change;
import io.github.ytbeam.batch.StoredColumn;
import io.github.ytbeam.dynamic.table.DynamicTable;
import io.github.ytbeam.dynamic.table.TableCache;
import io.github.ytbeam.dynamic.write.TableKey;
import io.github.ytbeam.protocol.error.ErrorCode;
import io.github.ytbeam.protocol.error.YtError;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.schema.ColumnType;
import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.rows.TypeChange;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Tells errors that a batch's rows cause from all others, so that an outage makes no bad rows. */
record Refusals(TableCache tables) {
  private static final Pattern UNKNOWN_COLUMN =
      Pattern.compile("No column \"(.+)\" in table schema");

  private static final Pattern ANY_COLUMN = Pattern.compile("[Cc]olumn \"");

  // A proxy asks for a schema every 30 seconds, from a cache that can be another 15 behind.
  private static final Duration PROXY_LAG = Duration.ofMinutes(1);

  /** Returns the error if the batch's content caused it, and throws it if a retry may succeed. */
  YtError blameOrRethrow(YtException failure, List<Change> batch)
      throws YtException, InterruptedException {
    YtError error = failure.error();
    switch (error.errorClass()) {
      case BAD_ROW -> {
        checkProxyKnowsSchema(error, batch);
        return error;
      }
      case TOO_LARGE -> {
        if (batch.size() > 1) {
          return error;
        }
      }
      // The table may have been resharded, recreated or given another atomicity.
      case STALE_TABLET_MAP, NEEDS_OPERATOR, UNRECOGNIZED -> tables.expire();
      default -> {}
    }
    throw failure;
  }

  /** Refuses rows that were encoded for another key, aggregate or incompatible column type. */
  Optional<YtError> ofOutdatedValues(List<Change> batch, DynamicTable table)
      throws YtException, InterruptedException {
    Set<List<StoredColumn>> shapes = shapesOf(batch);
    // Reread the schema before refusing, since another worker may have encoded by a newer one.
    return outdated(shapes, table.schema()).isEmpty()
        ? Optional.empty()
        : outdated(shapes, tables.fetchedSince(tables.now()).schema());
  }

  private static Set<List<StoredColumn>> shapesOf(List<Change> batch) {
    Set<List<StoredColumn>> shapes = Sets.newIdentityHashSet();
    for (int i = 0; i < batch.size(); i++) {
      if (i == 0 || !batch.get(i).columns().equals(batch.get(i - 1).columns())) {
        shapes.add(batch.get(i).columns());
      }
    }
    return shapes;
  }

  private static Optional<YtError> outdated(Set<List<StoredColumn>> shapes, TableSchema schema) {
    Set<StoredColumn> columns = Sets.newIdentityHashSet();
    for (List<StoredColumn> shape : shapes) {
      Optional<String> otherKey = TableKey.of(shape).conflictWith(schema);
      if (otherKey.isPresent()) {
        return otherKey.map(
            why -> YtError.of(ErrorCode.SCHEMA_VIOLATION, "When the row was encoded, " + why));
      }
      columns.addAll(shape);
    }
    for (StoredColumn stored : columns) {
      int index = schema.indexOf(stored.name());
      if (index < 0) {
        continue;
      }
      ColumnType current = schema.columns().get(index).type();
      if (stored.holdsDeltas()
          && !Objects.equals(stored.foldedBy(), schema.columns().get(index).aggregate())) {
        return Optional.of(
            YtError.of(
                ErrorCode.SCHEMA_VIOLATION,
                String.format(
                    "Column \"%s\" had the aggregate %s when the row was encoded, and has no longer",
                    stored.name(), stored.foldedBy())));
      }
      if (!TypeChange.keepsMeaning(stored.type(), current)) {
        return Optional.of(
            YtError.of(
                ErrorCode.SCHEMA_VIOLATION,
                String.format(
                    "Column \"%s\" had the type \"%s\" when the row was encoded, and now has the"
                        + " type \"%s\"",
                    stored.name(), stored.type(), current)));
      }
    }
    return Optional.empty();
  }

  /**
   * Throws if the proxy may have judged the rows by an older schema. They have passed the same
   * check here, so a complaint about a column is in doubt until every proxy must have the present
   * one.
   */
  private void checkProxyKnowsSchema(YtError error, List<Change> batch)
      throws YtException, InterruptedException {
    boolean isAboutSchema =
        error.contains(ErrorCode.SCHEMA_VIOLATION)
            || error.contains(ErrorCode.MISSING_REQUIRED_COLUMN_IN_SCHEMA);
    if (!isAboutSchema
        || error.tree().noneMatch(each -> ANY_COLUMN.matcher(each.message()).find())) {
      return;
    }
    TableSchema schema = tables.fetchedSince(tables.now()).schema();
    Matcher unknown = UNKNOWN_COLUMN.matcher(error.decisive().message());
    boolean isInDoubt =
        unknown.matches()
            ? schema.indexOf(unknown.group(1)) >= 0
            : tables.schemaAge().compareTo(PROXY_LAG) < 0
                && outdated(shapesOf(batch), schema).isEmpty();
    if (isInDoubt) {
      throw new YtException(
          YtError.of(
              ErrorCode.TABLE_MOUNT_INFO_NOT_READY,
              "The proxy may not yet have learnt of the table's schema",
              error));
    }
  }
}

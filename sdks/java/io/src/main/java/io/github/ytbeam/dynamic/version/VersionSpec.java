package io.github.ytbeam.dynamic.version;

import static java.util.Objects.requireNonNullElse;

import io.github.ytbeam.YtTies;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.dynamic.table.SideTable;
import io.github.ytbeam.frontend.OptionName;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonParser;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.beam.sdk.annotations.Internal;
import org.joda.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The columns that order a key's changes, and where and how long deletes are remembered.
 *
 * @param ties which of two different changes with the same version wins; null to refuse them
 * @param tombstones the path of the tombstone table
 * @param tombstonesAreNamed whether the user gave that path
 * @param retention null to remember deletes for ever
 */
@Internal
public record VersionSpec(
    List<String> columns,
    VersionSource source,
    @Nullable YtTies ties,
    String tombstones,
    boolean tombstonesAreNamed,
    @Nullable Duration retention)
    implements Serializable {
  /** Appended to a table's path, this gives the default path of its tombstone table. */
  public static final String SUFFIX = ".tombstones";

  // Without a retention, an existing tombstone table must still keep its rows for this long.
  private static final Duration LEAST_RETENTION = Duration.standardDays(30);

  private static final SideTable.Kind TOMBSTONES =
      new SideTable.Kind(
          "The tombstone table",
          OptionName.TOMBSTONE_TABLE,
          OptionName.TOMBSTONE_RETENTION,
          YsonParser.parse(
              """
              [{name=hash;type=uint64;sort_order=ascending;expression="farm_hash(key_digest)"};
               {name=table_path;type=string;sort_order=ascending};
               {name=key_digest;type=string;sort_order=ascending};
               {name=version;type=any}]
              """));

  /** Returns a row's version, with a null for each column that it lacks. */
  Version versionOf(Function<String, Yson> row) {
    return new Version(columns.stream().map(row).toList());
  }

  Optional<String> doubtAbout(Version one, Version other) {
    return isWhole(one) && isWhole(other)
        ? source.doubtAbout(one.first(columns.size()).parts(), other.first(columns.size()).parts())
        : Optional.empty();
  }

  boolean mayRepeat(Version one, Version other) {
    return isWhole(one)
        && isWhole(other)
        && source.mayRepeat(one.first(columns.size()).parts(), other.first(columns.size()).parts());
  }

  /** A key may have no version at all, and a row that another writer has stored may have nulls. */
  private boolean isWhole(Version version) {
    return !version.parts().isEmpty()
        && !version.first(columns.size()).parts().contains(Yson.entity());
  }

  /** Fails if a version in a tombstone table was made of another number of columns. */
  void checkFits(Version stored) throws IOException {
    if (!stored.parts().isEmpty() && stored.parts().size() != columns.size()) {
      throw new IOException(
          String.format(
              "The table's tombstones have versions of %d columns, which cannot be compared with"
                  + " those of %s. Keep the version columns, or write to a new table",
              stored.parts().size(), columns));
    }
  }

  SideTable tombstoneTable(YtClient client, String path) {
    return new SideTable(
        client,
        TOMBSTONES,
        path,
        requireNonNullElse(retention, LEAST_RETENTION),
        /* keepsRowsForEver= */ retention == null);
  }
}

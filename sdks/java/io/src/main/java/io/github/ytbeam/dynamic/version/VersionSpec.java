package io.github.ytbeam.dynamic.version;

import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.dynamic.table.SideTable;
import io.github.ytbeam.protocol.yson.YsonParser;
import java.io.Serializable;
import org.joda.time.Duration;

/** The column that orders a key's changes, and where and how long deletes are remembered. */
public record VersionSpec(String column, String tombstones, Duration retention)
    implements Serializable {
  private static final SideTable.Kind TOMBSTONES =
      new SideTable.Kind(
          "The tombstone table",
          "withTombstone",
          YsonParser.parse(
              """
              [{name=hash;type=uint64;sort_order=ascending;expression="farm_hash(key_digest)"};
               {name=table_path;type=string;sort_order=ascending};
               {name=key_digest;type=string;sort_order=ascending};
               {name=version;type=any}]
              """));

  public SideTable tombstoneTable(YtClient client) {
    return new SideTable(client, TOMBSTONES, tombstones, retention);
  }
}

package io.github.ytbeam.dynamic.version;

import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.dynamic.table.MapAttribute;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.path.RichPath;
import io.github.ytbeam.protocol.yson.Yson;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.beam.sdk.annotations.Internal;

/**
 * A truncation that has come before its table exists. It waits in an attribute of the table's
 * directory, for the first writer that sets the table up. No method retries: the caller does.
 */
@Internal
public record EarlyTruncation(YtClient client, String tablePath) {
  private static final String ATTRIBUTE = "ytbeam_truncations";

  /**
   * Records a version, unless a higher one waits already. The caller must then look for the table
   * again.
   */
  public void put(List<Yson> version) throws IOException, InterruptedException {
    client.staticTables().createDirectory(directory(), Map.of());
    waiting()
        .change(
            tables ->
                tables.merge(
                    name(),
                    Yson.of(version),
                    (one, other) ->
                        Version.parse(one).isBelow(Version.parse(other)) ? other : one));
  }

  public Optional<List<Yson>> find() throws YtException, InterruptedException {
    return Optional.ofNullable(waiting().read().get(name())).map(Yson::asList);
  }

  public void remove(List<Yson> applied) throws IOException, InterruptedException {
    waiting().change(tables -> tables.remove(name(), Yson.of(applied)));
  }

  private MapAttribute waiting() {
    return new MapAttribute(client, directory(), ATTRIBUTE, "tables");
  }

  /** Not the whole path, since the directory may be moved, or be reached through a link. */
  private String name() {
    return tablePath.substring(directory().length() + 1);
  }

  private String directory() {
    return RichPath.parentOf(tablePath);
  }
}

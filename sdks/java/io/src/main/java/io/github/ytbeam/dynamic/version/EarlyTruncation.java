package io.github.ytbeam.dynamic.version;

import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.path.RichPath;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.stored.Versioned;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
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
    change(
        tables ->
            tables.merge(
                name(),
                Yson.of(version),
                (one, other) -> Version.parse(one).isBelow(Version.parse(other)) ? other : one));
  }

  public Optional<List<Yson>> find() throws YtException, InterruptedException {
    return Optional.ofNullable(parse(client.findAttribute(directory(), ATTRIBUTE)).get(name()))
        .map(Yson::asList);
  }

  public void remove(List<Yson> applied) throws IOException, InterruptedException {
    change(tables -> tables.remove(name(), Yson.of(applied)));
  }

  private void change(Consumer<Map<String, Yson>> change) throws IOException, InterruptedException {
    client.updateAttribute(
        directory(),
        ATTRIBUTE,
        stored -> {
          Map<String, Yson> tables = new TreeMap<>(parse(stored));
          change.accept(tables);
          return tables.isEmpty()
              ? Optional.empty()
              : Optional.of(Versioned.EMPTY.with("tables", Yson.of(tables)));
        });
  }

  private static Map<String, Yson> parse(Optional<Yson> stored) {
    return stored
        .map(node -> Versioned.read(node, ATTRIBUTE).get("tables").asMap())
        .orElse(Map.of());
  }

  /** Not the whole path, since the directory may be moved, or be reached through a link. */
  private String name() {
    return tablePath.substring(directory().length() + 1);
  }

  private String directory() {
    return RichPath.parentOf(tablePath);
  }
}

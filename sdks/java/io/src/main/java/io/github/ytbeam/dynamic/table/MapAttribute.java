package io.github.ytbeam.dynamic.table;

import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.stored.Versioned;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.beam.sdk.annotations.Internal;

/**
 * An attribute of ours that holds one map, which several workers change. It is removed when the map
 * is empty.
 *
 * @param entry the map's name beside the format's version
 */
@Internal
public record MapAttribute(YtClient client, String path, String name, String entry) {

  public Map<String, Yson> read() throws YtException, InterruptedException {
    return parse(client.findAttribute(path, name));
  }

  /** Changes the map so that no other change is lost. The change may be called more than once. */
  public void change(Consumer<Map<String, Yson>> change) throws YtException, InterruptedException {
    try {
      client.updateAttribute(
          path,
          name,
          stored -> {
            Map<String, Yson> map = new TreeMap<>(parse(stored));
            change.accept(map);
            return map.isEmpty()
                ? Optional.empty()
                : Optional.of(Versioned.EMPTY.with(entry, Yson.of(map)));
          });
    } catch (IOException e) {
      // The change itself throws nothing, so this can only be the cluster's error.
      throw (YtException) e;
    }
  }

  private Map<String, Yson> parse(Optional<Yson> stored) {
    return stored.map(node -> Versioned.read(node, name).get(entry).asMap()).orElse(Map.of());
  }
}

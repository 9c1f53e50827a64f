package io.github.ytbeam.dynamic.table;

import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonParser;
import io.github.ytbeam.protocol.yson.YsonText;
import io.github.ytbeam.stored.Versioned;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.Nullable;

/**
 * The table that some elements need.
 *
 * @param attributes those of a new table, as text YSON
 * @param whyNotCreated null unless the schema names only the key and some columns, and so can
 *     extend a table but not make one
 */
@Internal
public record TableDefinition(String attributes, @Nullable String whyNotCreated)
    implements Serializable {
  static final String DEFAULTS = "ytbeam_defaults";

  public static TableDefinition of(String attributes) {
    return new TableDefinition(attributes, null);
  }

  /** Adds the stored values that columns get in the rows whose overwrites lack them. */
  public TableDefinition withDefaults(Map<String, Yson> defaults) {
    return defaults.isEmpty()
        ? this
        : new TableDefinition(
            YsonText.write(
                YsonParser.parse(attributes)
                    .with(DEFAULTS, Versioned.EMPTY.with("columns", Yson.of(defaults)))),
            whyNotCreated);
  }

  public List<Yson> columns() {
    return YsonParser.parse(attributes).get("schema").asList();
  }

  public Map<String, Yson> defaults() {
    return defaultsIn(YsonParser.parse(attributes).asMap());
  }

  static Map<String, Yson> defaultsIn(Map<String, Yson> attributes) {
    Yson stored = attributes.get(DEFAULTS);
    return stored == null ? Map.of() : Versioned.read(stored, DEFAULTS).get("columns").asMap();
  }
}

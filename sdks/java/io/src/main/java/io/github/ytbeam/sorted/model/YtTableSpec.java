package io.github.ytbeam.sorted.model;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import io.github.ytbeam.protocol.key.Pivots;
import io.github.ytbeam.protocol.schema.SimpleType;
import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonParser;
import io.github.ytbeam.protocol.yson.YsonText;
import io.github.ytbeam.rows.BadValueException;
import io.github.ytbeam.rows.ColumnValues;
import java.io.Serializable;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.beam.sdk.annotations.Internal;
import org.apache.beam.sdk.schemas.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Describes a table to create if it is missing. Each {@code with…} method returns a changed copy.
 *
 * <pre>{@code
 * YtTableSpec.keyedBy("id").withHashTablets(16).withAttribute("tablet_cell_bundle", "shop")
 * }</pre>
 */
public final class YtTableSpec implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final int MOST_TABLETS = 10_000;
  private static final ImmutableSet<String> OWN_ATTRIBUTES = ImmutableSet.of("dynamic", "schema");

  private final ImmutableList<String> keyColumns;
  // As text YSON, which is serializable.
  private final @Nullable String schema;
  private final String attributes;
  private final int hashTablets;

  private YtTableSpec(
      ImmutableList<String> keyColumns,
      @Nullable String schema,
      String attributes,
      int hashTablets) {
    this.keyColumns = keyColumns;
    this.schema = schema;
    this.attributes = attributes;
    this.hashTablets = hashTablets;
  }

  /** Derives the columns from the elements' Beam schema, with these fields as the key, in order. */
  public static YtTableSpec keyedBy(String... keyColumns) {
    checkArgument(keyColumns.length > 0, "A sorted table needs at least one key column");
    checkArgument(
        ImmutableSet.copyOf(keyColumns).size() == keyColumns.length, "A key column is named twice");
    return new YtTableSpec(ImmutableList.copyOf(keyColumns), null, "{}", 0);
  }

  /**
   * Takes the columns as text YSON, as in {@code [{name=id;type=int64;sort_order=ascending};…]}.
   */
  public static YtTableSpec ofSchema(String ysonSchema) {
    checkArgument(
        !TableSchema.parse(YsonParser.parse(ysonSchema)).keyColumns().isEmpty(),
        "The schema has no key: give its first column sort_order=ascending");
    return new YtTableSpec(ImmutableList.of(), ysonSchema, "{}", 0);
  }

  /**
   * Spreads the rows evenly over 1 to 10,000 tablets, by a computed first column that hashes the
   * key. A schema that already begins with a {@code farm_hash} column keeps that one.
   */
  public YtTableSpec withHashTablets(int tablets) {
    checkArgument(
        tablets >= 1 && tablets <= MOST_TABLETS,
        "hashTablets must be from 1 to %s, but is %s",
        MOST_TABLETS,
        tablets);
    return new YtTableSpec(keyColumns, schema, attributes, tablets);
  }

  /**
   * Sets an attribute of the new table, such as {@code tablet_cell_bundle} or {@code max_data_ttl}.
   *
   * @param value text, a number, a boolean, or a list or map of those; a duration is a number of
   *     milliseconds
   */
  public YtTableSpec withAttribute(String name, Object value) {
    checkArgument(!OWN_ATTRIBUTES.contains(name), "The attribute %s is set by the sink", name);
    try {
      Yson all =
          YsonParser.parse(attributes).with(name, ColumnValues.convert(SimpleType.YSON, value));
      return new YtTableSpec(keyColumns, schema, YsonText.write(all), hashTablets);
    } catch (BadValueException e) {
      throw new IllegalArgumentException("Attribute " + name + ": " + e.getMessage(), e);
    }
  }

  /** Returns all the attributes of the new table, as text YSON. */
  @Internal
  public String resolve(@Nullable Schema fields) {
    Yson columns =
        schema == null ? NewSchemas.derive(fields, keyColumns) : YsonParser.parse(schema);
    Yson table = YsonParser.parse(attributes).with("dynamic", Yson.of(true));
    if (hashTablets == 0) {
      return YsonText.write(table.with("schema", columns));
    }
    checkArgument(
        !table.asMap().containsKey("pivot_keys"),
        "Give either withHashTablets() or the attribute pivot_keys");
    // Or the balancer would merge the tablets while they are still empty.
    Map<String, Yson> balancer =
        new LinkedHashMap<>(Map.of("min_tablet_count", Yson.of(hashTablets)));
    balancer.putAll(table.getOrDefault("tablet_balancer_config", Yson.of(Map.of())).asMap());
    return YsonText.write(
        table
            .with("schema", NewSchemas.withHashColumn(columns))
            .with("pivot_keys", Pivots.ofHashes(hashTablets).toYson())
            .with("tablet_balancer_config", Yson.of(balancer)));
  }
}

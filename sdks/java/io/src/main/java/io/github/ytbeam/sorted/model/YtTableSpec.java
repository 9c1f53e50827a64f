package io.github.ytbeam.sorted.model;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import io.github.ytbeam.frontend.OptionName;
import io.github.ytbeam.protocol.key.Pivots;
import io.github.ytbeam.protocol.path.RichPath;
import io.github.ytbeam.protocol.schema.SimpleType;
import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonParser;
import io.github.ytbeam.protocol.yson.YsonText;
import io.github.ytbeam.rows.BadValueException;
import io.github.ytbeam.rows.ColumnValues;
import io.github.ytbeam.rows.DerivedTypes;
import io.github.ytbeam.rows.FieldRules;
import java.io.Serializable;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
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

  /** Where the columns come from. YSON is kept as text, which is serializable. */
  private sealed interface Columns extends Serializable {}

  private record Derived(ImmutableList<String> key, ImmutableMap<String, String> types)
      implements Columns {}

  private record Given(String schema) implements Columns {}

  private record Like(RichPath table) implements Columns {}

  private final Columns columns;
  private final String attributes;
  private final int hashTablets;

  private YtTableSpec(Columns columns, String attributes, int hashTablets) {
    this.columns = columns;
    this.attributes = attributes;
    this.hashTablets = hashTablets;
  }

  /** Derives the columns from the elements' Beam schema, with these fields as the key, in order. */
  public static YtTableSpec keyedBy(String... keyColumns) {
    checkArgument(keyColumns.length > 0, "A sorted table needs at least one key column");
    checkArgument(
        ImmutableSet.copyOf(keyColumns).size() == keyColumns.length, "A key column is named twice");
    return new YtTableSpec(
        new Derived(ImmutableList.copyOf(keyColumns), ImmutableMap.of()), "{}", 0);
  }

  /** Takes the columns as YSON, such as {@code [{name=id;type=int64;sort_order=ascending};…]}. */
  public static YtTableSpec ofSchema(String ysonSchema) {
    checkArgument(
        !TableSchema.parse(YsonParser.parse(ysonSchema)).keyColumns().isEmpty(),
        "The schema has no key: give its first column sort_order=ascending");
    return new YtTableSpec(new Given(ysonSchema), "{}", 0);
  }

  /**
   * Takes the columns of an existing sorted table, with their types, key, expressions and
   * aggregates, but not its tablets or attributes. They are read while the pipeline is built.
   */
  public static YtTableSpec like(String table) {
    return new YtTableSpec(new Like(RichPath.parse(table)), "{}", 0);
  }

  /**
   * Sets the type of one column of {@link #keyedBy}, in place of the one that its field would give.
   *
   * @param type a name such as {@code date} or {@code decimal(10,2)}, or a {@code type_v3} as YSON
   */
  public YtTableSpec withColumnType(String column, String type) {
    if (!(columns instanceof Derived derived)) {
      throw new IllegalArgumentException(
          OptionName.COLUMN_TYPES + " is only for columns that are derived from fields");
    }
    ImmutableMap<String, String> types =
        ImmutableMap.<String, String>builder()
            .putAll(derived.types())
            .put(column, YsonText.write(NewSchemas.parseType(column, type).toYson()))
            .buildKeepingLast();
    return new YtTableSpec(new Derived(derived.key(), types), attributes, hashTablets);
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
    return new YtTableSpec(columns, attributes, tablets);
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
      return new YtTableSpec(columns, YsonText.write(all), hashTablets);
    } catch (BadValueException e) {
      throw new IllegalArgumentException("Attribute " + name + ": " + e.getMessage(), e);
    }
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof YtTableSpec that
        && columns.equals(that.columns)
        && attributes.equals(that.attributes)
        && hashTablets == that.hashTablets;
  }

  @Override
  public int hashCode() {
    return Objects.hash(columns, attributes, hashTablets);
  }

  /** Returns all the attributes of the new table, as text YSON. */
  String definition(
      @Nullable Schema fields, FieldRules rules, Function<RichPath, Yson> columnsOfTable) {
    Yson schema;
    if (columns instanceof Derived derived) {
      schema = NewSchemas.derive(fields, new DerivedTypes(rules), derived.key(), derived.types());
    } else if (columns instanceof Like like) {
      schema = columnsOfTable.apply(like.table());
    } else {
      schema = YsonParser.parse(((Given) columns).schema());
    }
    schema = NewSchemas.withFillerIfNeeded(schema);
    Yson table = YsonParser.parse(attributes).with("dynamic", Yson.of(true));
    if (hashTablets == 0) {
      return YsonText.write(table.with("schema", schema));
    }
    checkArgument(
        !table.asMap().containsKey("pivot_keys"),
        "Give either " + OptionName.HASH_TABLETS + " or the attribute pivot_keys");
    // Without a minimum, the tablet balancer would merge the tablets while they are still empty.
    Map<String, Yson> balancer =
        new LinkedHashMap<>(Map.of("min_tablet_count", Yson.of(hashTablets)));
    balancer.putAll(table.getOrDefault("tablet_balancer_config", Yson.of(Map.of())).asMap());
    return YsonText.write(
        table
            .with("schema", NewSchemas.withHashColumn(schema))
            .with("pivot_keys", Pivots.ofHashes(hashTablets).toYson())
            .with("tablet_balancer_config", Yson.of(balancer)));
  }
}

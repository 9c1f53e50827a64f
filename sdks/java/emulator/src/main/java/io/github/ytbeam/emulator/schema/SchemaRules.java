package io.github.ytbeam.emulator.schema;

import static io.github.ytbeam.emulator.error.Refusal.check;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import io.github.ytbeam.emulator.error.Refusal;
import io.github.ytbeam.protocol.schema.Column;
import io.github.ytbeam.protocol.schema.ColumnType;
import io.github.ytbeam.protocol.schema.ColumnType.DictType;
import io.github.ytbeam.protocol.schema.ColumnType.UnknownType;
import io.github.ytbeam.protocol.schema.DecimalType;
import io.github.ytbeam.protocol.schema.SimpleType;
import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.protocol.schema.Types;
import io.github.ytbeam.protocol.schema.ValueType;
import io.github.ytbeam.protocol.yson.Yson;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** What a server demands of a schema, and how it reports one. */
public final class SchemaRules {
  private static final int MAX_KEY_COLUMNS = 128;
  private static final int MAX_NAME_BYTES = 256;
  private static final int MAX_LOCK_GROUPS = 32;
  private static final int MAX_TYPE_DEPTH = 32;
  private static final ImmutableSet<String> REPORTED_AS_GIVEN =
      ImmutableSet.of(
          "name", "sort_order", "expression", "aggregate", "lock", "group", "max_inline_hunk_size");
  private static final ImmutableSet<SimpleType> AGGREGATABLE =
      ImmutableSet.of(
          SimpleType.INT64,
          SimpleType.UINT64,
          SimpleType.DOUBLE,
          SimpleType.BOOL,
          SimpleType.STRING,
          SimpleType.YSON);

  private SchemaRules() {}

  /** Checks a schema, and returns it as the {@code schema} attribute shows it. */
  public static Yson normalize(Yson declared, boolean dynamic) {
    TableSchema schema = TableSchema.parse(declared);
    boolean sorted = !schema.keyColumns().isEmpty();
    List<Yson> columns = new ArrayList<>();
    for (Yson given : declared.asList()) {
      Column column = Column.parse(given);
      try {
        checkColumn(column, sorted, dynamic);
        columns.add(describe(column, given.asMap()));
      } catch (Refusal e) {
        throw e.within("Error validating schema of column \"%s\"", column.name());
      }
    }
    Yson attributes = Yson.of(declared.attributes());
    boolean strict = attributes.getOrDefault("strict", Yson.of(true)).asBoolean();
    boolean unique = attributes.getOrDefault("unique_keys", Yson.of(false)).asBoolean();
    check(sorted || !unique, "\"unique_keys\" can only be true if key columns are present");
    if (dynamic) {
      check(strict, "\"strict\" cannot be \"false\" for a dynamic table");
      checkDynamic(schema);
    }
    return Yson.of(columns)
        .withAttributes(
            ImmutableMap.of(
                "strict", Yson.of(strict), "unique_keys", Yson.of(unique || (dynamic && sorted))));
  }

  /** Returns the names of the lock groups other than the primary one. */
  public static List<String> lockGroups(TableSchema schema) {
    return schema.columns().stream().map(Column::lock).filter(Objects::nonNull).distinct().toList();
  }

  private static void checkDynamic(TableSchema schema) {
    int keys = schema.keyColumns().size();
    check(keys < schema.columns().size(), "There must be at least one non-key column");
    check(keys <= MAX_KEY_COLUMNS, "Too many key columns: %d, limit %d", keys, MAX_KEY_COLUMNS);
    int locks = lockGroups(schema).size() + 1;
    check(locks <= MAX_LOCK_GROUPS, "Too many column locks: %d, limit %d", locks, MAX_LOCK_GROUPS);
  }

  private static void checkColumn(Column column, boolean sorted, boolean dynamic) {
    int nameBytes = column.name().getBytes(UTF_8).length;
    check(nameBytes > 0, "Column name cannot be empty");
    check(nameBytes <= MAX_NAME_BYTES, "Column name is longer than %d bytes", MAX_NAME_BYTES);
    if (sorted && column.name().startsWith("$")) {
      throw Refusal.notImplemented("system columns in sorted tables");
    }
    if (column.name().startsWith("$")) {
      QueueColumns.checkDeclared(column);
    }
    check(Types.depth(column.type()) <= MAX_TYPE_DEPTH, "Type exceeds the depth limit");
    checkType(column.type());
    check(
        Types.untagged(column.type()) != SimpleType.YSON,
        "Column of type \"any\" cannot be required");
    check(!"".equals(column.lock()), "Column lock name cannot be empty");
    check(!(column.isComputed() && column.isRequired()), "Computed column cannot be required");
    if (column.isKey()) {
      checkKey(column, dynamic);
    } else {
      check(!(dynamic && column.isComputed()), "Non-key column cannot be computed");
    }
    if (column.aggregate() != null) {
      checkAggregate(column.aggregate(), column.type().present());
    }
  }

  private static void checkType(ColumnType type) {
    check(!(type instanceof UnknownType), "Unknown type \"%s\"", type);
    List<String> names = Types.memberNames(type);
    check(
        !names.contains("") && Set.copyOf(names).size() == names.size(),
        "Members of %s need distinct, non-empty names",
        type);
    Types.parts(type).forEach(SchemaRules::checkType);
  }

  private static void checkKey(Column column, boolean dynamic) {
    if ("descending".equals(column.sortOrder())) {
      check(!dynamic, "Descending sort order is not available in this context yet");
    } else {
      check("ascending".equals(column.sortOrder()), "Invalid sort order %s", column.sortOrder());
    }
    check(
        column.type().valueType() == ValueType.ANY
            || !Types.anyWithin(column.type(), SchemaRules::isUnordered),
        "Key column cannot be of type %s",
        column.type());
    check(column.lock() == null, "Column lock cannot be set on a key column");
    check(column.aggregate() == null, "Key column cannot be aggregated");
  }

  private static boolean isUnordered(ColumnType type) {
    return Types.isNamed(type)
        || type instanceof DictType
        || type == SimpleType.JSON
        || type == SimpleType.YSON;
  }

  private static void checkAggregate(String name, ColumnType type) {
    if (name.equals("xdelta") || name.equals("dict_sum") || name.startsWith("nested_")) {
      throw Refusal.notImplemented("the aggregate function \"%s\"", name);
    }
    Aggregate aggregate =
        Aggregate.named(name)
            .orElseThrow(() -> Refusal.of("Invalid aggregate function \"%s\"", name));
    check(
        AGGREGATABLE.contains(type) && aggregate.types().contains(type.valueType()),
        "A column aggregated by \"%s\" is forbidden to have type %s",
        name,
        type);
  }

  private static Yson describe(Column column, Map<String, Yson> given) {
    Yson name = Yson.of(column.name());
    if (!given.getOrDefault("stable_name", name).equals(name)) {
      throw Refusal.notImplemented("renamed columns");
    }
    Map<String, Yson> entries = new LinkedHashMap<>(given);
    entries.keySet().retainAll(REPORTED_AS_GIVEN);
    entries.values().removeIf(Yson::isEntity);
    entries.put("type", Yson.of(legacyName(column.type())));
    entries.put("required", Yson.of(column.isRequired()));
    entries.put("type_v3", column.type().toYson());
    for (String key : List.of("type", "required")) {
      check(
          !given.containsKey(key) || given.get(key).equals(entries.get(key)),
          "\"%s\" does not match the type %s",
          key,
          column.type());
    }
    return Yson.of(entries);
  }

  private static String legacyName(ColumnType type) {
    ValueType stored = type.valueType();
    if (stored == ValueType.ANY || stored == ValueType.COMPOSITE) {
      return "any";
    }
    if (stored == ValueType.BOOLEAN) {
      return "boolean";
    }
    return type.present() instanceof DecimalType ? "string" : type.present().toString();
  }
}

package io.github.ytbeam.dynamic.table;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Maps;
import io.github.ytbeam.protocol.schema.Column;
import io.github.ytbeam.protocol.schema.ColumnType;
import io.github.ytbeam.protocol.schema.ColumnType.DictType;
import io.github.ytbeam.protocol.schema.ColumnType.ListType;
import io.github.ytbeam.protocol.schema.ColumnType.OptionalType;
import io.github.ytbeam.protocol.schema.ColumnType.StructType;
import io.github.ytbeam.protocol.schema.SimpleType;
import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.rows.Filler;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.beam.sdk.annotations.Internal;

/**
 * What it takes for a table to hold some columns, within what YTsaurus allows a table with rows.
 *
 * @param added the new columns, as they are to be declared
 * @param widened the new type of each column that changes
 * @param impossible the wanted type of each column that cannot become it
 */
@Internal
public record Widening(
    List<Yson> added, Map<String, ColumnType> widened, Map<String, ColumnType> impossible) {
  private static final ImmutableList<ImmutableList<SimpleType>> LADDERS =
      ImmutableList.of(
          ImmutableList.of(SimpleType.INT8, SimpleType.INT16, SimpleType.INT32, SimpleType.INT64),
          ImmutableList.of(
              SimpleType.UINT8, SimpleType.UINT16, SimpleType.UINT32, SimpleType.UINT64),
          ImmutableList.of(SimpleType.FLOAT, SimpleType.DOUBLE),
          ImmutableList.of(SimpleType.UTF8, SimpleType.STRING));

  /** Never adds a key column, since that would change which rows are the same. */
  public static Widening of(TableSchema table, List<Yson> wanted) {
    Widening widening =
        new Widening(new ArrayList<>(), new LinkedHashMap<>(), new LinkedHashMap<>());
    for (Yson declared : wanted) {
      Column column = Column.parse(declared);
      int index = table.indexOf(column.name());
      if (index >= 0) {
        ColumnType present = table.columns().get(index).type();
        Optional<ColumnType> both = join(present, column.type());
        if (both.isEmpty()) {
          widening.impossible.put(column.name(), column.type());
        } else if (!both.get().equals(present)) {
          widening.widened.put(column.name(), both.get());
        }
      } else if (!column.isKey() && !column.name().equals(Filler.NAME)) {
        widening.added.add(retyped(declared, optional(column.type())));
      }
    }
    return widening;
  }

  public boolean changesNothing() {
    return added.isEmpty() && widened.isEmpty();
  }

  /** Returns a table's {@code schema} attribute after the change. */
  public Yson applyTo(Yson schema) {
    List<Yson> columns = new ArrayList<>();
    for (Yson column : schema.asList()) {
      ColumnType type = widened.get(column.getOrDefault("name", Yson.of("")).asString());
      columns.add(type == null ? column : retyped(column, type));
    }
    columns.addAll(added);
    return Yson.of(columns).withAttributes(schema.attributes());
  }

  /**
   * Returns the narrowest type that holds the values of two, if a column of the first can become
   * it.
   */
  private static Optional<ColumnType> join(ColumnType present, ColumnType wanted) {
    if (present.equals(wanted)) {
      return Optional.of(present);
    }
    if (present instanceof OptionalType || wanted instanceof OptionalType) {
      ColumnType first = present instanceof OptionalType optional ? optional.item() : present;
      ColumnType second = wanted instanceof OptionalType optional ? optional.item() : wanted;
      return first.nullable() || second.nullable()
          ? Optional.empty()
          : join(first, second).map(OptionalType::new);
    }
    if (present instanceof ListType first && wanted instanceof ListType second) {
      return join(first.item(), second.item()).map(ListType::new);
    }
    if (present instanceof DictType first && wanted instanceof DictType second) {
      return join(first.key(), second.key())
          .flatMap(
              key -> join(first.value(), second.value()).map(value -> new DictType(key, value)));
    }
    if (present instanceof StructType first && wanted instanceof StructType second) {
      return joinMembers(first, second);
    }
    if (present instanceof SimpleType first && wanted instanceof SimpleType second) {
      return LADDERS.stream()
          .filter(ladder -> ladder.contains(first) && ladder.contains(second))
          .findAny()
          .map(ladder -> ladder.get(Math.max(ladder.indexOf(first), ladder.indexOf(second))));
    }
    return Optional.empty();
  }

  /** A struct keeps the order of its members, and may gain optional ones at its end. */
  private static Optional<ColumnType> joinMembers(StructType present, StructType wanted) {
    Map<String, ColumnType> members = new LinkedHashMap<>();
    present.members().forEach(member -> members.put(member.name(), member.type()));
    for (ColumnType.Member member : wanted.members()) {
      ColumnType known = members.get(member.name());
      Optional<ColumnType> both =
          known == null ? Optional.of(optional(member.type())) : join(known, member.type());
      if (both.isEmpty()) {
        return both;
      }
      members.put(member.name(), both.get());
    }
    return Optional.of(
        new StructType(
            members.entrySet().stream()
                .map(member -> new ColumnType.Member(member.getKey(), member.getValue()))
                .toList()));
  }

  private static ColumnType optional(ColumnType type) {
    return type.nullable() ? type : new OptionalType(type);
  }

  private static Yson retyped(Yson column, ColumnType type) {
    return Yson.of(
            Maps.filterKeys(column.asMap(), key -> !key.equals("type") && !key.equals("required")))
        .with("type_v3", type.toYson());
  }
}

package io.github.ytbeam.sorted.diff;

import static java.util.stream.Collectors.toMap;

import com.google.common.collect.Lists;
import io.github.ytbeam.protocol.schema.ColumnType;
import io.github.ytbeam.protocol.schema.ColumnType.DictType;
import io.github.ytbeam.protocol.schema.ColumnType.ListType;
import io.github.ytbeam.protocol.schema.ColumnType.Member;
import io.github.ytbeam.protocol.schema.ColumnType.OptionalType;
import io.github.ytbeam.protocol.schema.ColumnType.StructType;
import io.github.ytbeam.protocol.schema.ColumnType.TaggedType;
import io.github.ytbeam.protocol.schema.ColumnType.TupleType;
import io.github.ytbeam.protocol.schema.ColumnType.VariantType;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonBinary;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Sorts the entries of each dict within a value, since a Java map has no order to keep. Unlike
 * {@link EntryOrder} it follows the type, and so leaves a list of pairs as it is.
 */
final class DictOrder {
  private static final Comparator<Yson> BY_KEY =
      Comparator.comparing(
          entry -> YsonBinary.write(entry.asList().get(0)), Arrays::compareUnsigned);

  private DictOrder() {}

  /** Takes a value in its named form. Entries with equal keys keep their order. */
  static Yson sorted(Yson value, ColumnType type) {
    List<ColumnType> parts = type.parts();
    if (value.isEntity() || parts.isEmpty()) {
      return value;
    } else if (type instanceof OptionalType optional) {
      return sorted(value, optional.item().nullable() ? new TupleType(parts) : optional.item());
    } else if (type instanceof TaggedType tagged) {
      return sorted(value, tagged.item());
    } else if (type instanceof StructType struct) {
      return Yson.of(
          struct.members().stream()
              .collect(
                  toMap(
                      Member::name,
                      member ->
                          sorted(
                              value.getOrDefault(member.name(), Yson.entity()), member.type()))));
    }
    List<Yson> items = value.asList();
    if (type instanceof DictType) {
      TupleType entry = new TupleType(parts);
      return Yson.of(items.stream().map(item -> sorted(item, entry)).sorted(BY_KEY).toList());
    } else if (type instanceof VariantType variant) {
      return Yson.of(List.of(items.get(0), sorted(items.get(1), chosen(variant, items.get(0)))));
    }
    return Yson.of(
        IntStream.range(0, items.size())
            .mapToObj(i -> sorted(items.get(i), parts.get(type instanceof ListType ? 0 : i)))
            .toList());
  }

  private static ColumnType chosen(VariantType variant, Yson tag) {
    return variant
        .over()
        .parts()
        .get(
            variant.over() instanceof StructType named
                ? Lists.transform(named.members(), Member::name).indexOf(tag.asString())
                : (int) tag.asLong());
  }
}

package io.github.ytbeam.protocol.schema;

import io.github.ytbeam.protocol.schema.ColumnType.ListType;
import io.github.ytbeam.protocol.schema.ColumnType.Member;
import io.github.ytbeam.protocol.schema.ColumnType.StructType;
import io.github.ytbeam.protocol.schema.ColumnType.TaggedType;
import io.github.ytbeam.protocol.schema.ColumnType.TupleType;
import io.github.ytbeam.protocol.schema.ColumnType.VariantType;
import java.util.List;
import java.util.function.Predicate;

/** Walks through nested types. */
public final class Types {
  private Types() {}

  /** Returns the types that stand directly inside this one. A variant's are its alternatives. */
  public static List<ColumnType> parts(ColumnType type) {
    return (type instanceof VariantType variant ? variant.over() : type).parts();
  }

  /** Returns the names of the parts of a struct, or of a variant over one. */
  public static List<String> memberNames(ColumnType type) {
    ColumnType named = type instanceof VariantType variant ? variant.over() : type;
    return named instanceof StructType struct
        ? struct.members().stream().map(Member::name).toList()
        : List.of();
  }

  public static ColumnType untagged(ColumnType type) {
    return type instanceof TaggedType tagged ? untagged(tagged.item()) : type;
  }

  /** Returns the type of the items of a list, or of the pairs of a dict. */
  public static ColumnType itemOf(ColumnType listOrDict) {
    return listOrDict instanceof ListType list ? list.item() : new TupleType(parts(listOrDict));
  }

  public static boolean isNamed(ColumnType type) {
    return (type instanceof VariantType variant ? variant.over() : type) instanceof StructType;
  }

  /** Returns whether this type, or any type inside it, passes a test. */
  public static boolean anyWithin(ColumnType type, Predicate<ColumnType> test) {
    return test.test(type) || parts(type).stream().anyMatch(part -> anyWithin(part, test));
  }

  public static int depth(ColumnType type) {
    return parts(type).stream().mapToInt(part -> depth(part) + 1).max().orElse(0);
  }
}

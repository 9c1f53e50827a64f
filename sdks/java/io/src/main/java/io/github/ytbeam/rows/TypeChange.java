package io.github.ytbeam.rows;

import com.google.common.collect.Streams;
import io.github.ytbeam.protocol.schema.ColumnType;
import io.github.ytbeam.protocol.schema.ColumnType.Member;
import io.github.ytbeam.protocol.schema.ColumnType.OptionalType;
import io.github.ytbeam.protocol.schema.ColumnType.StructType;
import io.github.ytbeam.protocol.schema.ColumnType.TaggedType;
import io.github.ytbeam.protocol.schema.ColumnType.TupleType;
import io.github.ytbeam.protocol.schema.ColumnType.VariantType;
import io.github.ytbeam.protocol.schema.DecimalType;
import io.github.ytbeam.protocol.schema.SimpleType;
import java.util.Optional;
import org.apache.beam.sdk.annotations.Internal;

/**
 * Decides whether a value that was encoded for a column's old type is valid for its new type.
 *
 * <p>It is not after a change of the time unit, of a decimal's scale or byte width, or of a tuple's
 * length, nor after a member is removed or a required one is added.
 */
@Internal
public final class TypeChange {
  private TypeChange() {}

  /**
   * Returns whether an old value means the same in the new type, so that the server's checks of
   * ranges and nulls suffice. The server cannot know that a number counted seconds or had two
   * decimal places, and it refuses a composite of another shape with a code that looks like an
   * outage.
   */
  public static boolean keepsMeaning(ColumnType before, ColumnType after) {
    // The outermost optional is ignored: the server checks a column's own null apart from its type.
    boolean bare = !isWrapped(before) && !isWrapped(after);
    return bare ? keeps(before.present(), after.present()) : keeps(before, after);
  }

  private static boolean keeps(ColumnType before, ColumnType after) {
    ColumnType from = untagged(before);
    ColumnType to = untagged(after);
    if (from.equals(to)) {
      return true;
    }
    if (to instanceof OptionalType current) {
      ColumnType item = from instanceof OptionalType old ? old.item() : from;
      return isWrapped(from) == isWrapped(to) && keeps(item, current.item());
    }
    if (from instanceof SimpleType old && to instanceof SimpleType current) {
      return current == SimpleType.YSON || family(old) == family(current);
    }
    if (from instanceof DecimalType old && to instanceof DecimalType current) {
      return old.scale() == current.scale() && old.width() == current.width();
    }
    if (from instanceof StructType old && to instanceof StructType current) {
      return keepsMembers(old, current)
          && current.members().stream()
              .allMatch(member -> member.type().nullable() || namesake(member, old).isPresent());
    }
    if (from instanceof VariantType old && to instanceof VariantType current) {
      return keepsAlternatives(old.over(), current.over());
    }
    return from.getClass() == to.getClass()
        && !from.parts().isEmpty()
        && from.parts().size() == to.parts().size()
        && keepsParts(from, to);
  }

  private static boolean keepsAlternatives(ColumnType from, ColumnType to) {
    if (from instanceof StructType old && to instanceof StructType current) {
      return keepsMembers(old, current);
    }
    return from instanceof TupleType
        && to instanceof TupleType
        && from.parts().size() <= to.parts().size()
        && keepsParts(from, to);
  }

  private static boolean keepsMembers(StructType from, StructType to) {
    return from.members().stream()
        .allMatch(was -> namesake(was, to).filter(is -> keeps(was.type(), is.type())).isPresent());
  }

  private static boolean keepsParts(ColumnType from, ColumnType to) {
    return Streams.zip(from.parts().stream(), to.parts().stream(), TypeChange::keeps)
        .allMatch(kept -> kept);
  }

  private static Optional<Member> namesake(Member member, StructType struct) {
    return struct.members().stream().filter(each -> each.name().equals(member.name())).findFirst();
  }

  /** Returns whether the type is a nested optional, whose value is written in a one-item list. */
  private static boolean isWrapped(ColumnType type) {
    return untagged(type) instanceof OptionalType optional && optional.item().nullable();
  }

  private static ColumnType untagged(ColumnType type) {
    return type instanceof TaggedType tagged ? untagged(tagged.item()) : type;
  }

  private static SimpleType family(SimpleType type) {
    return switch (type) {
      case INT8, INT16, INT32, UINT8, UINT16, UINT32, UINT64 -> SimpleType.INT64;
      case FLOAT -> SimpleType.DOUBLE;
      case UTF8, JSON -> SimpleType.STRING;
      case DATE -> SimpleType.DATE32;
      case DATETIME -> SimpleType.DATETIME64;
      case TIMESTAMP -> SimpleType.TIMESTAMP64;
      case INTERVAL -> SimpleType.INTERVAL64;
      default -> type;
    };
  }
}

package io.github.ytbeam.rows;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Streams;
import io.github.ytbeam.protocol.schema.ColumnType;
import io.github.ytbeam.protocol.schema.ColumnType.DictType;
import io.github.ytbeam.protocol.schema.ColumnType.ListType;
import io.github.ytbeam.protocol.schema.ColumnType.Member;
import io.github.ytbeam.protocol.schema.ColumnType.OptionalType;
import io.github.ytbeam.protocol.schema.ColumnType.StructType;
import io.github.ytbeam.protocol.schema.ColumnType.TaggedType;
import io.github.ytbeam.protocol.schema.ColumnType.TupleType;
import io.github.ytbeam.protocol.schema.ColumnType.UnknownType;
import io.github.ytbeam.protocol.schema.ColumnType.VariantType;
import io.github.ytbeam.protocol.schema.SimpleType;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.Schema.FieldType;
import org.apache.beam.sdk.schemas.Schema.LogicalType;
import org.apache.beam.sdk.schemas.logicaltypes.OneOfType;

/**
 * Finds, before a job starts, a field or a part of one whose values could never be written. Whether
 * a value is in range, or null, is left to each row.
 */
public final class TypeFit {
  static final String LOST_CONTENT =
      "it is a row without fields, which is what Beam infers for a class that it does not"
          + " know, such as java.time.Instant, UUID or BigInteger; withMutationFn() takes those";

  private TypeFit() {}

  /** Names the part of a type that cannot be written at all. */
  public static Optional<String> unsupportedPart(ColumnType type) {
    if (type instanceof UnknownType
        || (type instanceof SimpleType simple && simple.name().startsWith("TZ_"))) {
      return Optional.of("the type " + type + " is not supported");
    }
    return first(type.parts().stream().map(TypeFit::unsupportedPart));
  }

  /** Says why a Beam field does not fit a column type. */
  public static Optional<String> misfit(FieldType field, ColumnType columnType) {
    if (YsonType.is(field)) {
      return YsonType.fits(columnType)
          ? Optional.empty()
          : Optional.of(YsonType.misfit(columnType));
    }
    ColumnType type = columnType.present();
    if (type instanceof OptionalType || type instanceof TaggedType) {
      return misfit(field, type);
    }
    if (type.nullable() && field.getNullable()) {
      return Optional.empty(); // The types null and void take a field that is always null.
    }
    LogicalType<?, ?> logical = field.getLogicalType();
    if (logical != null && BeamValues.kindOf(logical).isEmpty()) {
      return misfit(logical.getBaseType(), type);
    }
    ValueKind kind = kindOf(field);
    if (kind == ValueKind.ROW && hasLostItsContent(requireNonNull(field.getRowSchema()), type)) {
      return Optional.of(LOST_CONTENT);
    }
    if (!kind.canBecome(type)) {
      return Optional.of(kind.misfit(type));
    }
    return switch (kind) {
      case LIST -> listMisfit(requireNonNull(field.getCollectionElementType()), type);
      case MAP -> mapMisfit(field, type);
      case ROW -> fieldsMisfit(requireNonNull(field.getRowSchema()), type, true);
      case CHOICE ->
          fieldsMisfit(
              casesOf((OneOfType) requireNonNull(logical)),
              type instanceof VariantType variant ? variant.over() : type,
              false);
      default -> Optional.empty();
    };
  }

  // Beam marks every case nullable, but the one that is chosen never is null.
  private static Schema casesOf(OneOfType oneOf) {
    return oneOf.getOneOfSchema().getFields().stream()
        .map(field -> field.withNullable(false))
        .collect(Schema.toSchema());
  }

  private static boolean hasLostItsContent(Schema row, ColumnType type) {
    boolean wantsNothing =
        (type instanceof StructType || type instanceof TupleType) && type.parts().isEmpty();
    return row.getFieldCount() == 0 && !wantsNothing;
  }

  /** Judges a part of a json or any value. Bytes pass for JSON only as the whole value. */
  private static Optional<String> partMisfit(FieldType part, ColumnType whole) {
    return whole == SimpleType.JSON && kindOf(part) == ValueKind.BYTES
        ? Optional.of(ValueKind.BYTES.misfit(whole))
        : misfit(part, whole);
  }

  private static Optional<String> listMisfit(FieldType item, ColumnType type) {
    if (type instanceof DictType dict) {
      return misfit(item, new TupleType(dict.parts()));
    }
    return type instanceof ListType || type instanceof TupleType
        ? first(type.parts().stream().map(itemType -> misfit(item, itemType)))
        : partMisfit(item, type);
  }

  private static Optional<String> mapMisfit(FieldType map, ColumnType type) {
    FieldType key = requireNonNull(map.getMapKeyType());
    FieldType value = requireNonNull(map.getMapValueType());
    if (type instanceof DictType dict) {
      return misfit(key, dict.key()).or(() -> misfit(value, dict.value()));
    }
    if (kindOf(key) != ValueKind.TEXT) {
      return Optional.of("only a map with text keys can be written as " + type);
    }
    if (type instanceof SimpleType) {
      return partMisfit(value, type);
    }
    // Which members a map names is known only from its values.
    List<ColumnType> members =
        (type instanceof VariantType variant ? variant.over() : type).parts();
    if (members.stream().allMatch(member -> misfit(value, member).isPresent())) {
      return Optional.of("the map's values fit no member of " + type);
    }
    Stream<ColumnType> required =
        members.stream().filter(member -> type instanceof StructType && !member.nullable());
    return first(required.map(member -> misfit(value, member)));
  }

  private static Optional<String> fieldsMisfit(Schema row, ColumnType type, boolean allPresent) {
    if (type instanceof StructType struct) {
      Stream<Optional<String>> absent =
          struct.members().stream()
              .filter(member -> allPresent && !member.type().nullable())
              .filter(member -> !row.hasField(member.name()))
              .map(member -> Optional.of("no field has the name of the member " + member));
      return first(
          Stream.concat(
              row.getFields().stream().map(field -> memberMisfit(field, struct)), absent));
    }
    if (!(type instanceof TupleType tuple)) {
      return first(
          row.getFields().stream().map(field -> within(field, partMisfit(field.getType(), type))));
    }
    int spare = tuple.elements().size() - row.getFieldCount();
    if (spare < 0 || (spare > 0 && allPresent)) {
      return Optional.of(row.getFieldCount() + " fields cannot be written as " + type);
    }
    return first(
        Streams.zip(row.getFields().stream(), tuple.parts().stream(), TypeFit::fieldMisfit));
  }

  private static Optional<String> memberMisfit(Schema.Field field, StructType struct) {
    for (Member member : struct.members()) {
      if (member.name().equals(field.getName())) {
        return fieldMisfit(field, member.type());
      }
    }
    return Optional.of(struct + " has no member \"" + field.getName() + "\"");
  }

  private static Optional<String> fieldMisfit(Schema.Field field, ColumnType type) {
    return within(field, misfit(field.getType(), type));
  }

  private static Optional<String> within(Schema.Field field, Optional<String> misfit) {
    return misfit.map(why -> "in \"" + field.getName() + "\", " + why);
  }

  private static ValueKind kindOf(FieldType field) {
    return switch (field.getTypeName()) {
      case BYTE, INT16, INT32, INT64, DECIMAL, FLOAT, DOUBLE -> ValueKind.NUMBER;
      case STRING -> ValueKind.TEXT;
      case DATETIME -> ValueKind.MOMENT;
      case BOOLEAN -> ValueKind.BOOLEAN;
      case BYTES -> ValueKind.BYTES;
      case ARRAY, ITERABLE -> ValueKind.LIST;
      case MAP -> ValueKind.MAP;
      case ROW -> ValueKind.ROW;
      case LOGICAL_TYPE -> {
        LogicalType<?, ?> logical = requireNonNull(field.getLogicalType());
        yield BeamValues.kindOf(logical).orElseGet(() -> kindOf(logical.getBaseType()));
      }
    };
  }

  private static Optional<String> first(Stream<Optional<String>> findings) {
    return findings.flatMap(Optional::stream).findFirst();
  }
}

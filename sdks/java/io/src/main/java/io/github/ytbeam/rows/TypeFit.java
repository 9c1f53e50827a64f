package io.github.ytbeam.rows;

import static io.github.ytbeam.rows.Nullability.isNullable;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Streams;
import io.github.ytbeam.frontend.FrontEnd;
import io.github.ytbeam.frontend.OptionName;
import io.github.ytbeam.protocol.schema.ColumnType;
import io.github.ytbeam.protocol.schema.ColumnType.DictType;
import io.github.ytbeam.protocol.schema.ColumnType.ListType;
import io.github.ytbeam.protocol.schema.ColumnType.OptionalType;
import io.github.ytbeam.protocol.schema.ColumnType.StructType;
import io.github.ytbeam.protocol.schema.ColumnType.TaggedType;
import io.github.ytbeam.protocol.schema.ColumnType.TupleType;
import io.github.ytbeam.protocol.schema.ColumnType.UnknownType;
import io.github.ytbeam.protocol.schema.ColumnType.VariantType;
import io.github.ytbeam.protocol.schema.SimpleType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.beam.sdk.annotations.Internal;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.Schema.FieldType;
import org.jspecify.annotations.Nullable;

/**
 * Finds, before a job starts, a field or a part of one whose values could never be written. Whether
 * a value is in range, or null, is checked later for each row.
 *
 * @param rules the rules for the field that is checked
 */
@Internal
public record TypeFit(FieldRules rules) {
  static String lostContent() {
    return "it is a row without fields"
        + FrontEnd.phrase(
            ", which is what Beam infers for a class that it does not know, such as"
                + " java.time.Instant, UUID or BigInteger; withMutationFn() takes those",
            "; give it fields, or leave it out");
  }

  /** Names the part of a type that cannot be written at all. */
  public static Optional<String> unsupportedPart(ColumnType type) {
    if (type instanceof UnknownType
        || (type instanceof SimpleType simple && simple.name().startsWith("TZ_"))) {
      return Optional.of("the type " + type + " is not supported");
    }
    return first(type.parts().stream().map(TypeFit::unsupportedPart));
  }

  /** Says why a Beam field does not fit a column type. */
  public Optional<String> misfit(FieldType given, ColumnType columnType) {
    if (YsonType.isUnclear(given)) {
      return columnType.present() == SimpleType.YSON
          ? Optional.of(YsonType.UNCLEAR_MISFIT)
          : misfit(
              (YsonType.fits(columnType) ? YsonType.FIELD : FieldType.STRING)
                  .withNullable(isNullable(given)),
              columnType);
    }
    if (YsonType.is(given)) {
      return YsonType.fits(columnType)
          ? Optional.empty()
          : Optional.of(YsonType.misfit(columnType));
    }
    FieldType field = Meaning.effectiveType(given);
    ColumnType type = columnType.present();
    if (type instanceof OptionalType || type instanceof TaggedType) {
      return misfit(field, type);
    }
    if (type.nullable() && isNullable(field)) {
      return Optional.empty(); // The types null and void take a field that is always null.
    }
    ValueCategory kind = ValueCategory.ofField(field);
    if (kind == ValueCategory.ROW
        && hasLostItsContent(requireNonNull(field.getRowSchema()), type)) {
      return Optional.of(lostContent());
    }
    if (!kind.canBecome(type)) {
      return rules.unit() != null && kind.needsUnitFor(type)
          ? Optional.empty()
          : Optional.of(kind.misfit(type));
    }
    return switch (kind) {
      case LIST -> listMisfit(requireNonNull(field.getCollectionElementType()), type);
      case MAP -> mapMisfit(field, type);
      case ROW -> fieldsMisfit(requireNonNull(field.getRowSchema()), type, true);
      case CHOICE ->
          fieldsMisfit(
              requireNonNull(Meaning.partsOf(field)),
              type instanceof VariantType variant ? variant.over() : type,
              false);
      default -> Optional.empty();
    };
  }

  /** Says that a field has no member in a struct or a variant, with the remedy. */
  static String unknownMember(String field, ColumnType type, FieldRules rules) {
    ColumnType parts = type instanceof VariantType variant ? variant.over() : type;
    return String.format(
        "%s has no member \"%s\"%s",
        type,
        field,
        rules
            .caseRemedy(field, FieldTypes.partNames(parts))
            .or(
                () ->
                    Optional.of(
                            OptionName.IGNORE_UNKNOWN_FIELDS.inAnyFrontEnd()
                                + " would leave it out")
                        .filter(any -> type instanceof StructType))
            .map(remedy -> "; " + remedy)
            .orElse(""));
  }

  /** Says that two fields match one column or member. */
  public static String sharedName(@Nullable String first, String second, String name) {
    return String.format("the fields \"%s\" and \"%s\" both stand for \"%s\"", first, second, name);
  }

  private static boolean hasLostItsContent(Schema row, ColumnType type) {
    boolean wantsNothing =
        (type instanceof StructType || type instanceof TupleType) && type.parts().isEmpty();
    return row.getFieldCount() == 0 && !wantsNothing;
  }

  /** Checks a part of a json or any value. Bytes are taken as JSON only as the whole value. */
  private Optional<String> partMisfit(FieldType part, ColumnType whole) {
    return whole == SimpleType.JSON && ValueCategory.ofField(part) == ValueCategory.BYTES
        ? Optional.of(ValueCategory.BYTES.misfit(whole))
        : misfit(part, whole);
  }

  private Optional<String> listMisfit(FieldType item, ColumnType type) {
    if (type instanceof DictType dict) {
      return misfit(item, new TupleType(dict.parts()));
    }
    return type instanceof ListType || type instanceof TupleType
        ? first(type.parts().stream().map(itemType -> misfit(item, itemType)))
        : partMisfit(item, type);
  }

  private Optional<String> mapMisfit(FieldType map, ColumnType type) {
    FieldType key = requireNonNull(map.getMapKeyType());
    FieldType value = requireNonNull(map.getMapValueType());
    if (type instanceof DictType dict) {
      return misfit(key, dict.key()).or(() -> misfit(value, dict.value()));
    }
    if (ValueCategory.ofField(key) != ValueCategory.TEXT) {
      return Optional.of("only a map with text keys can be written as " + type);
    }
    if (type instanceof SimpleType) {
      return partMisfit(value, type);
    }
    // A map's keys are unknown before the job runs, so only its value type can be checked.
    List<ColumnType> members =
        (type instanceof VariantType variant ? variant.over() : type).parts();
    if (members.stream().allMatch(member -> misfit(value, member).isPresent())) {
      return Optional.of("the map's values fit no member of " + type);
    }
    Stream<ColumnType> required =
        members.stream().filter(member -> type instanceof StructType && !member.nullable());
    return first(required.map(member -> misfit(value, member)));
  }

  private Optional<String> fieldsMisfit(Schema row, ColumnType type, boolean allPresent) {
    if (type instanceof StructType struct) {
      return membersMisfit(row, allPresent ? struct : new VariantType(struct), struct);
    }
    if (!(type instanceof TupleType tuple)) {
      return first(
          row.getFields().stream().map(field -> within(field, partMisfit(field.getType(), type))));
    }
    int spare = tuple.elements().size() - row.getFieldCount();
    if (spare < 0 || (spare > 0 && allPresent)) {
      return Optional.of(row.getFieldCount() + " fields cannot be written as " + type);
    }
    return first(Streams.zip(row.getFields().stream(), tuple.parts().stream(), this::fieldMisfit));
  }

  /** Matches fields to members. {@code whole} is the struct itself, or a variant over it. */
  private Optional<String> membersMisfit(Schema row, ColumnType whole, StructType struct) {
    List<String> names = FieldTypes.partNames(struct);
    Map<String, String> fieldsByMember = new HashMap<>();
    for (Schema.Field field : row.getFields()) {
      String name = field.getName();
      int index = rules.indexOf(name, names);
      if (index < 0) {
        if (rules.ignores(name, names) && whole instanceof StructType) {
          continue;
        }
        return Optional.of(unknownMember(name, whole, rules));
      }
      String other = fieldsByMember.put(names.get(index), name);
      Optional<String> misfit =
          other == null
              ? fieldMisfit(field, struct.parts().get(index))
              : Optional.of(sharedName(other, name, names.get(index)));
      if (misfit.isPresent()) {
        return misfit;
      }
    }
    return struct.members().stream()
        .filter(member -> whole instanceof StructType && !member.type().nullable())
        .filter(member -> !fieldsByMember.containsKey(member.name()))
        .map(member -> "no field has the name of the member " + member)
        .findFirst();
  }

  private Optional<String> fieldMisfit(Schema.Field field, ColumnType type) {
    return within(field, new TypeFit(rules.inside(field.getName())).misfit(field.getType(), type));
  }

  private static Optional<String> within(Schema.Field field, Optional<String> misfit) {
    return misfit.map(why -> "in \"" + field.getName() + "\", " + why);
  }

  private static Optional<String> first(Stream<Optional<String>> findings) {
    return findings.flatMap(Optional::stream).findFirst();
  }
}

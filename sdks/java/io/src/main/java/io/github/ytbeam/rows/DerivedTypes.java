package io.github.ytbeam.rows;

import static java.util.Objects.requireNonNull;

import io.github.ytbeam.protocol.schema.ColumnType;
import io.github.ytbeam.protocol.schema.ColumnType.DictType;
import io.github.ytbeam.protocol.schema.ColumnType.ListType;
import io.github.ytbeam.protocol.schema.ColumnType.Member;
import io.github.ytbeam.protocol.schema.ColumnType.OptionalType;
import io.github.ytbeam.protocol.schema.ColumnType.StructType;
import io.github.ytbeam.protocol.schema.ColumnType.VariantType;
import io.github.ytbeam.protocol.schema.DecimalType;
import io.github.ytbeam.protocol.schema.SimpleType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.Schema.FieldType;
import org.apache.beam.sdk.schemas.Schema.LogicalType;
import org.apache.beam.sdk.schemas.logicaltypes.Date;
import org.apache.beam.sdk.schemas.logicaltypes.FixedPrecisionNumeric;
import org.apache.beam.sdk.schemas.logicaltypes.OneOfType;
import org.apache.beam.sdk.values.Row;

/** Chooses a column type for a Beam type. */
public final class DerivedTypes {
  private interface Rule {
    ColumnType typeOf(FieldType field) throws BadValueException;
  }

  private DerivedTypes() {}

  public static ColumnType of(FieldType field) throws BadValueException {
    return nullableLike(field, present(field));
  }

  /**
   * Returns the type in which to read plain YSON, which has no narrow floats, units or scales.
   *
   * @throws BadValueException if the field would need a guess
   */
  public static ColumnType ofUndeclared(FieldType field) throws BadValueException {
    ColumnType type =
        switch (field.getTypeName()) {
          case DECIMAL -> SimpleType.UINT64;
          case ARRAY, ITERABLE ->
              new ListType(ofUndeclared(requireNonNull(field.getCollectionElementType())));
          case ROW -> struct(requireNonNull(field.getRowSchema()), DerivedTypes::ofUndeclared);
          case FLOAT -> throw undeclared(field, "DOUBLE");
          case MAP -> throw undeclared(field, "ROW");
          case DATETIME, LOGICAL_TYPE -> {
            if (!YsonType.is(field)) {
              throw undeclared(field, "number or text");
            }
            yield SimpleType.YSON;
          }
          default -> present(field);
        };
    return nullableLike(field, type);
  }

  private static ColumnType nullableLike(FieldType field, ColumnType type) {
    return field.getNullable() && !type.nullable() ? new OptionalType(type) : type;
  }

  private static ColumnType present(FieldType field) throws BadValueException {
    return switch (field.getTypeName()) {
      case BYTE -> SimpleType.INT8;
      case INT16 -> SimpleType.INT16;
      case INT32 -> SimpleType.INT32;
      case INT64 -> SimpleType.INT64;
      case FLOAT -> SimpleType.FLOAT;
      case DOUBLE -> SimpleType.DOUBLE;
      case BOOLEAN -> SimpleType.BOOL;
      case STRING -> SimpleType.UTF8;
      case BYTES -> SimpleType.STRING;
      case DATETIME -> SimpleType.TIMESTAMP;
      case DECIMAL -> throw noPrecision();
      case ARRAY, ITERABLE -> new ListType(of(requireNonNull(field.getCollectionElementType())));
      case MAP ->
          new DictType(
              of(requireNonNull(field.getMapKeyType())),
              of(requireNonNull(field.getMapValueType())));
      case ROW -> struct(requireNonNull(field.getRowSchema()), DerivedTypes::of);
      case LOGICAL_TYPE ->
          YsonType.is(field) ? SimpleType.YSON : logical(requireNonNull(field.getLogicalType()));
    };
  }

  private static ColumnType logical(LogicalType<?, ?> type) throws BadValueException {
    if (type instanceof FixedPrecisionNumeric numeric) {
      Row size = requireNonNull(numeric.getArgument());
      int precision = requireNonNull(size.getInt32("precision"));
      if (precision < 1) {
        throw noPrecision();
      }
      return new DecimalType(precision, requireNonNull(size.getInt32("scale")));
    }
    if (type instanceof OneOfType oneOf) {
      return new VariantType(struct(oneOf.getOneOfSchema(), DerivedTypes::of));
    }
    Optional<ValueKind> kind = BeamValues.kindOf(type);
    if (kind.isEmpty()) {
      return of(type.getBaseType());
    }
    return switch (kind.get()) {
      case MOMENT -> type instanceof Date ? SimpleType.DATE : SimpleType.TIMESTAMP;
      case DURATION -> SimpleType.INTERVAL;
      case UUID -> SimpleType.UUID;
      default -> SimpleType.UTF8;
    };
  }

  private static StructType struct(Schema row, Rule rule) throws BadValueException {
    if (row.getFieldCount() == 0) {
      throw new BadValueException(TypeFit.LOST_CONTENT);
    }
    List<Member> members = new ArrayList<>();
    for (Schema.Field field : row.getFields()) {
      members.add(new Member(field.getName(), rule.typeOf(field.getType())));
    }
    return new StructType(members);
  }

  private static BadValueException undeclared(FieldType field, String instead) {
    return new BadValueException(
        "no schema declares it, so it cannot be read as "
            + field.withNullable(false)
            + "; read it as a "
            + instead);
  }

  private static BadValueException noPrecision() {
    return new BadValueException("a decimal needs a precision and a scale");
  }
}

package io.github.ytbeam.rows;

import static io.github.ytbeam.rows.Nullability.isNullable;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import io.github.ytbeam.protocol.schema.ColumnType;
import io.github.ytbeam.protocol.schema.ColumnType.DictType;
import io.github.ytbeam.protocol.schema.ColumnType.ListType;
import io.github.ytbeam.protocol.schema.ColumnType.Member;
import io.github.ytbeam.protocol.schema.ColumnType.OptionalType;
import io.github.ytbeam.protocol.schema.ColumnType.StructType;
import io.github.ytbeam.protocol.schema.ColumnType.VariantType;
import io.github.ytbeam.protocol.schema.DecimalType;
import io.github.ytbeam.protocol.schema.SimpleType;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonException;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.beam.sdk.annotations.Internal;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.Schema.FieldType;
import org.apache.beam.sdk.schemas.logicaltypes.FixedPrecisionNumeric;
import org.apache.beam.sdk.values.Row;

/** Chooses a new column's name and type for a Beam field, by the rules for the field's row. */
@Internal
public record DerivedTypes(FieldRules rules) {
  public String nameOf(Schema.Field field) {
    return rules.newNameOf(SourceColumn.of(field).map(Member::name).orElse(field.getName()));
  }

  /** Returns a field's column as a schema lists it, or refuses the field with a remedy. */
  public Yson columnFor(Schema.Field field, String remedy) {
    try {
      return column(nameOf(field), typeOf(field));
    } catch (BadValueException e) {
      throw new IllegalArgumentException(
          String.format(
              "No column type follows from field \"%s\": %s; %s",
              field.getName(), e.getMessage(), remedy),
          e);
    }
  }

  public static Yson column(String name, ColumnType type) {
    return Yson.of(ImmutableMap.of("name", Yson.of(name), "type_v3", type.toYson()));
  }

  /** Returns the type of the column that the field was read from, or else one for its values. */
  private ColumnType typeOf(Schema.Field field) throws BadValueException {
    Optional<Member> source = SourceColumn.of(field);
    return source.isPresent()
        ? nullableLike(field.getType(), source.get().type())
        : new DerivedTypes(rules.inside(field.getName())).of(field.getType());
  }

  public static ColumnType nullableLike(FieldType field, ColumnType type) {
    return isNullable(field) && !type.nullable() ? new OptionalType(type) : type;
  }

  private ColumnType of(FieldType field) throws BadValueException {
    return nullableLike(field, present(field));
  }

  private ColumnType present(FieldType field) throws BadValueException {
    if (YsonType.is(field)) {
      return YsonType.isUnclear(field) ? SimpleType.UTF8 : new OptionalType(SimpleType.YSON);
    }
    if (rules.unit() != null && ValueCategory.ofField(field) == ValueCategory.NUMBER) {
      return rules.unit() == ChronoUnit.DAYS ? SimpleType.DATE32 : SimpleType.TIMESTAMP64;
    }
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
      case DATETIME -> SimpleType.TIMESTAMP64;
      case DECIMAL -> throw noPrecision();
      case ARRAY, ITERABLE -> new ListType(of(requireNonNull(field.getCollectionElementType())));
      case MAP ->
          new DictType(
              forKeys().of(requireNonNull(field.getMapKeyType())),
              of(requireNonNull(field.getMapValueType())));
      case ROW -> struct(requireNonNull(field.getRowSchema()));
      case LOGICAL_TYPE -> logical(field, requireNonNull(field.getLogicalType()));
    };
  }

  private ColumnType logical(FieldType field, Schema.LogicalType<?, ?> type)
      throws BadValueException {
    if (type instanceof FixedPrecisionNumeric numeric) {
      return decimal(requireNonNull(numeric.getArgument()));
    }
    if (ValueCategory.ofField(field) == ValueCategory.CHOICE) {
      return new VariantType(struct(requireNonNull(Meaning.partsOf(field))));
    }
    Optional<Meaning> meaning = Meaning.of(type);
    return meaning.isPresent() ? meaning.get().column : present(type.getBaseType());
  }

  private static ColumnType decimal(Row size) throws BadValueException {
    int precision = requireNonNull(size.getInt32("precision"));
    if (precision < 1) {
      throw noPrecision();
    }
    try {
      return DecimalType.of(precision, requireNonNull(size.getInt32("scale")));
    } catch (YsonException e) {
      throw new BadValueException(String.valueOf(e.getMessage()));
    }
  }

  private StructType struct(Schema row) throws BadValueException {
    if (row.getFieldCount() == 0) {
      throw new BadValueException(TypeFit.lostContent());
    }
    List<Member> members = new ArrayList<>();
    for (Schema.Field field : row.getFields()) {
      try {
        members.add(new Member(nameOf(field), typeOf(field)));
      } catch (BadValueException e) {
        throw e.inside("." + field.getName());
      }
    }
    return new StructType(members);
  }

  /** Drops the time units, which apply to a map's values and never to its keys. */
  private DerivedTypes forKeys() {
    return new DerivedTypes(rules.toBuilder().setUnits(ImmutableMap.of()).build());
  }

  private static BadValueException noPrecision() {
    return new BadValueException("a decimal needs a precision and a scale");
  }
}

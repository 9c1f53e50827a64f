package io.github.ytbeam.rows;

import io.github.ytbeam.protocol.schema.ColumnType;
import io.github.ytbeam.protocol.schema.ColumnType.DictType;
import io.github.ytbeam.protocol.schema.ColumnType.ListType;
import io.github.ytbeam.protocol.schema.ColumnType.Member;
import io.github.ytbeam.protocol.schema.ColumnType.StructType;
import io.github.ytbeam.protocol.schema.ColumnType.TupleType;
import io.github.ytbeam.protocol.schema.ColumnType.VariantType;
import io.github.ytbeam.protocol.schema.DecimalType;
import io.github.ytbeam.protocol.schema.SimpleType;
import io.github.ytbeam.protocol.schema.ValueType;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.Schema.Field;
import org.apache.beam.sdk.schemas.Schema.FieldType;
import org.apache.beam.sdk.schemas.logicaltypes.MicrosInstant;
import org.apache.beam.sdk.schemas.logicaltypes.NanosDuration;
import org.apache.beam.sdk.schemas.logicaltypes.OneOfType;
import org.apache.beam.sdk.schemas.logicaltypes.SqlTypes;

/** Chooses the Beam type in which a column is read, so that the sink writes the same value back. */
public enum FieldTypes {
  /** The closest types that Java has. */
  JAVA,
  /** Only types that Beam's other SDKs decode without loss. Most others become text. */
  PORTABLE;

  /** Takes a type that has no {@linkplain TypeFit#unsupportedPart unsupported part}. */
  public FieldType of(ColumnType column) throws BadValueException {
    ColumnType type = column.present();
    if (type == SimpleType.YSON || lacksBeamType(column)) {
      return javaOnly(YsonType.FIELD, column).withNullable(column.nullable());
    }
    return present(type).withNullable(column.nullable());
  }

  /** Returns a type of text: UTF-8 for a string, and YSON for what has parts. */
  public FieldType textOf(ColumnType column) {
    return (this == JAVA && YsonType.fits(column) ? YsonType.FIELD : FieldType.STRING)
        .withNullable(column.nullable());
  }

  /** Returns the names of the fields that stand for the parts of a struct or a tuple. */
  static List<String> partNames(ColumnType type) {
    return type instanceof StructType struct
        ? struct.members().stream().map(Member::name).toList()
        : IntStream.range(0, type.parts().size()).mapToObj(position -> "f" + position).toList();
  }

  /** Beam has only one null to a field, no null in a one-of, and no use for a row of nothing. */
  private static boolean lacksBeamType(ColumnType column) {
    ColumnType type = column.present();
    if (type instanceof VariantType variant) {
      return variant.over().parts().stream().anyMatch(ColumnType::nullable);
    }
    boolean isRow = type instanceof StructType || type instanceof TupleType;
    return (column.nullable() && column.valueType() != ValueType.NULL && type.nullable())
        || (isRow && type.parts().isEmpty());
  }

  private FieldType present(ColumnType type) throws BadValueException {
    if (type instanceof SimpleType simple) {
      return simple(simple);
    } else if (type instanceof DecimalType) {
      return orText(FieldType.DECIMAL);
    } else if (type instanceof ListType list) {
      return FieldType.array(of(list.item()));
    } else if (type instanceof DictType dict) {
      // A Beam map would lose the order of the pairs, and those with equal keys.
      return FieldType.array(
          FieldType.row(
              Schema.of(Field.of("key", of(dict.key())), Field.of("value", of(dict.value())))));
    } else if (type instanceof VariantType variant) {
      return javaOnly(FieldType.logicalType(OneOfType.create(fields(variant.over()))), type);
    }
    return FieldType.row(new Schema(fields(type)));
  }

  private FieldType simple(SimpleType type) {
    return switch (type) {
      case INT8 -> orLong(FieldType.BYTE);
      case INT16, UINT8 -> orLong(FieldType.INT16);
      case INT32, UINT16 -> orLong(FieldType.INT32);
      case INT64, UINT32 -> FieldType.INT64;
      case UINT64 -> FieldType.DECIMAL;
      case FLOAT -> this == JAVA ? FieldType.FLOAT : FieldType.DOUBLE;
      case DOUBLE -> FieldType.DOUBLE;
      case BOOL -> FieldType.BOOLEAN;
      case STRING -> FieldType.BYTES;
      case UUID -> orText(FieldType.logicalType(SqlTypes.UUID));
      case DATE, DATE32 -> orText(FieldType.logicalType(SqlTypes.DATE));
      case DATETIME, DATETIME64, TIMESTAMP, TIMESTAMP64 ->
          FieldType.logicalType(new MicrosInstant());
      case INTERVAL, INTERVAL64 -> orText(FieldType.logicalType(new NanosDuration()));
      default -> FieldType.STRING;
    };
  }

  private List<Field> fields(ColumnType type) throws BadValueException {
    List<Field> fields = new ArrayList<>();
    for (String name : partNames(type)) {
      fields.add(Field.of(name, of(type.parts().get(fields.size()))));
    }
    return fields;
  }

  private FieldType orLong(FieldType narrow) {
    return this == JAVA ? narrow : FieldType.INT64;
  }

  private FieldType orText(FieldType special) {
    return this == JAVA ? special : FieldType.STRING;
  }

  // Not plain text by default: written back, it would become a string.
  private FieldType javaOnly(FieldType field, ColumnType type) throws BadValueException {
    if (this == PORTABLE) {
      throw new BadValueException(
          "only Java has a type for "
              + type
              + "; get its YSON text with withTextColumns(), or leave it out with withColumns()");
    }
    return field;
  }
}

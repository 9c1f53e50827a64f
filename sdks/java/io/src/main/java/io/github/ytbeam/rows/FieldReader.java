package io.github.ytbeam.rows;

import io.github.ytbeam.protocol.schema.ColumnType;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonText;
import java.util.Optional;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.Schema.FieldType;
import org.apache.beam.sdk.schemas.logicaltypes.PassThroughLogicalType;
import org.jspecify.annotations.Nullable;

/** Converts what a column stores to the value of a Beam field, exactly or not at all. */
@FunctionalInterface
public interface FieldReader {
  @Nullable Object read(Yson stored) throws BadValueException;

  /**
   * Returns the conversion from one type to the other.
   *
   * @throws BadValueException if there is none
   */
  static FieldReader of(ColumnType column, FieldType field) throws BadValueException {
    FieldReader present = ofPresent(column, field);
    boolean entityIsNull = column.nullable();
    return stored -> {
      if (!entityIsNull || !(stored instanceof Yson.Entity)) {
        return present.read(stored);
      }
      if (!field.getNullable()) {
        throw new BadValueException("the value is null, and the field is not nullable");
      }
      return null;
    };
  }

  private static FieldReader ofPresent(ColumnType column, FieldType field)
      throws BadValueException {
    Schema.LogicalType<?, ?> logical = field.getLogicalType();
    FieldType plain = logical instanceof PassThroughLogicalType ? logical.getBaseType() : field;
    Optional<FieldReader> reader;
    if (!YsonType.fits(column)) {
      reader = YsonType.is(field) ? Optional.empty() : ScalarReaders.of(column.present(), plain);
    } else if (plain.getTypeName() == Schema.TypeName.STRING) {
      reader = Optional.of(YsonText::write);
    } else {
      reader = CompositeReaders.of(column.present(), plain);
    }
    return reader.orElseThrow(
        () -> new BadValueException(column + " cannot be read as " + field.withNullable(false)));
  }
}

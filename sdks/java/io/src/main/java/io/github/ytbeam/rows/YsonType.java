package io.github.ytbeam.rows;

import io.github.ytbeam.protocol.schema.ColumnType;
import io.github.ytbeam.protocol.schema.ComplexValues;
import io.github.ytbeam.protocol.schema.RowLimits;
import io.github.ytbeam.protocol.schema.ValueType;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonException;
import io.github.ytbeam.protocol.yson.YsonParser;
import java.io.Serializable;
import org.apache.beam.sdk.schemas.Schema.FieldType;
import org.apache.beam.sdk.schemas.logicaltypes.PassThroughLogicalType;

/** The Beam type of a value as YSON text. Unlike plain text, the sink parses it. */
final class YsonType extends PassThroughLogicalType<String> {
  private static final long serialVersionUID = 1L;
  private static final String IDENTIFIER = "ytbeam:logical_type:yson:v1";
  private static final ComplexValues NAMED =
      new ComplexValues(/* namedMembers= */ true, /* namedDicts= */ false);

  static final FieldType FIELD = FieldType.logicalType(new YsonType());

  /** A value of this type, apart from its row's schema. */
  record Value(String text) implements Serializable {
    Yson toColumn(ColumnType type, int depth) throws BadValueException {
      if (!fits(type)) {
        throw new BadValueException(misfit(type));
      }
      try {
        Yson value =
            new YsonParser(Texts.bytes(text), RowLimits.MAX_VALUE_DEPTH - depth + 1).readDocument();
        // A proxy would refuse a value of the wrong shape in a way that looks like an outage.
        Yson unused = NAMED.toStored(type, value);
        return value;
      } catch (YsonException e) {
        throw new BadValueException("the text is not the YSON of a value of " + type);
      }
    }
  }

  private YsonType() {
    super(IDENTIFIER, FieldType.STRING, "", FieldType.STRING);
  }

  static boolean is(FieldType field) {
    return field.isLogicalType(IDENTIFIER);
  }

  static boolean fits(ColumnType type) {
    return type.valueType() == ValueType.ANY || type.valueType() == ValueType.COMPOSITE;
  }

  static String misfit(ColumnType type) {
    return "YSON text cannot be written as " + type;
  }
}

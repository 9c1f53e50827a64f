package io.github.ytbeam.emulator.schema;

import static io.github.ytbeam.emulator.error.Refusal.check;
import static io.github.ytbeam.protocol.schema.SimpleType.DOUBLE;
import static io.github.ytbeam.protocol.schema.SimpleType.FLOAT;
import static io.github.ytbeam.protocol.schema.SimpleType.INT16;
import static io.github.ytbeam.protocol.schema.SimpleType.INT32;
import static io.github.ytbeam.protocol.schema.SimpleType.INT64;
import static io.github.ytbeam.protocol.schema.SimpleType.INT8;
import static io.github.ytbeam.protocol.schema.SimpleType.STRING;
import static io.github.ytbeam.protocol.schema.SimpleType.UINT16;
import static io.github.ytbeam.protocol.schema.SimpleType.UINT32;
import static io.github.ytbeam.protocol.schema.SimpleType.UINT64;
import static io.github.ytbeam.protocol.schema.SimpleType.UINT8;
import static io.github.ytbeam.protocol.schema.SimpleType.UTF8;
import static io.github.ytbeam.protocol.schema.SimpleType.YSON;

import com.google.common.collect.ImmutableMap;
import io.github.ytbeam.emulator.error.Refusal;
import io.github.ytbeam.protocol.error.ErrorCode;
import io.github.ytbeam.protocol.schema.Column;
import io.github.ytbeam.protocol.schema.ColumnType;
import io.github.ytbeam.protocol.schema.ColumnType.OptionalType;
import io.github.ytbeam.protocol.schema.ColumnType.StructType;
import io.github.ytbeam.protocol.schema.ColumnType.VariantType;
import io.github.ytbeam.protocol.schema.DecimalType;
import io.github.ytbeam.protocol.schema.SimpleType;
import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.protocol.schema.Types;
import io.github.ytbeam.protocol.schema.ValueType;
import java.util.List;
import java.util.Objects;

/** Which changes of schema a table accepts: those that leave every stored row valid. */
public final class SchemaChange {
  private static final ImmutableMap<SimpleType, SimpleType> NEXT_WIDER =
      ImmutableMap.of(
          INT8, INT16, INT16, INT32, INT32, INT64, UINT8, UINT16, UINT16, UINT32, UINT32, UINT64,
          FLOAT, DOUBLE, UTF8, STRING);

  private SchemaChange() {}

  public static void validate(TableSchema from, TableSchema to) {
    try {
      check(
          from.keyColumns().isEmpty() == to.keyColumns().isEmpty(),
          "Cannot change dynamic table type from sorted to ordered or vice versa");
      for (Column old : from.columns()) {
        int index = to.indexOf(old.name());
        check(index >= 0, "Cannot remove column \"%s\" from a strict schema", old.name());
        check(
            !old.isKey() || index == from.indexOf(old.name()),
            "Cannot change position of a key column \"%s\"",
            old.name());
        checkKept(old, to.columns().get(index));
      }
      to.columns().stream()
          .filter(column -> from.indexOf(column.name()) < 0)
          .forEach(SchemaChange::checkAdded);
    } catch (Refusal e) {
      throw e.within(ErrorCode.INCOMPATIBLE_SCHEMAS.number(), "Table schemas are incompatible");
    }
  }

  /** Checks that the rows of a static table fit another schema without a look at them. */
  public static void validateStatic(
      TableSchema from, boolean fromStrict, TableSchema to, boolean toStrict) {
    try {
      check(
          fromStrict || !toStrict,
          "Incompatible strictness: input schema is not strict while output schema is");
      for (Column old : from.columns()) {
        check(
            to.indexOf(old.name()) >= 0
                || (!toStrict && old.type().valueType() != ValueType.COMPOSITE),
            "Column \"%s\" is found in input schema but is missing in output schema",
            old.name());
      }
      for (Column column : to.columns()) {
        int index = from.indexOf(column.name());
        if (index < 0) {
          check(
              fromStrict,
              "Column \"%s\" is present in output schema and is missing in non-strict input schema",
              column.name());
          checkAdded(column);
        } else {
          checkFits(from.columns().get(index), column);
        }
      }
    } catch (Refusal e) {
      throw e.within(ErrorCode.INCOMPATIBLE_SCHEMAS.number(), "Table schemas are incompatible");
    }
  }

  private static void checkFits(Column input, Column output) {
    check(
        widens(input.type(), output.type()),
        "Column \"%s\" input type is incompatible with output type",
        input.name());
    check(
        !output.isComputed() || Objects.equals(input.expression(), output.expression()),
        "Column \"%s\" expression mismatch",
        input.name());
  }

  private static void checkKept(Column old, Column changed) {
    String name = old.name();
    check(
        widens(old.type(), changed.type())
            && (!old.isKey() || old.type().valueType() == changed.type().valueType()),
        "Type mismatch for column \"%s\": old %s, new %s",
        name,
        old.type(),
        changed.type());
    check(old.isKey() == changed.isKey(), "Sort order mismatch for column \"%s\"", name);
    check(
        Objects.equals(old.expression(), changed.expression()),
        "Expression mismatch for column \"%s\"",
        name);
    check(
        old.aggregate() == null || old.aggregate().equals(changed.aggregate()),
        "Aggregate mode mismatch for column \"%s\"",
        name);
  }

  private static void checkAdded(Column column) {
    check(!column.isComputed(), "Cannot introduce a new computed column \"%s\"", column.name());
    check(!column.isRequired(), "Cannot insert a new required column \"%s\"", column.name());
  }

  private static boolean widens(ColumnType taggedFrom, ColumnType taggedTo) {
    ColumnType from = Types.untagged(taggedFrom);
    ColumnType to = Types.untagged(taggedTo);
    if (to instanceof OptionalType optional && !(from instanceof OptionalType)) {
      return !from.nullable() && !optional.item().nullable() && widens(from, optional.item());
    }
    if (from instanceof SimpleType simple) {
      SimpleType wider = NEXT_WIDER.get(simple);
      return to == simple
          || (to == YSON && simple.valueType() != ValueType.NULL)
          || (wider != null && widens(wider, to));
    }
    if (from instanceof DecimalType || from.getClass() != to.getClass()) {
      return from.equals(to);
    }
    return partsWiden(from, to);
  }

  /** A struct may gain optional members at its end, and a variant any alternatives. */
  private static boolean partsWiden(ColumnType from, ColumnType to) {
    List<ColumnType> old = Types.parts(from);
    List<ColumnType> changed = Types.parts(to);
    if (changed.size() < old.size() || Types.isNamed(from) != Types.isNamed(to)) {
      return false;
    }
    List<String> names = Types.memberNames(from);
    boolean fits = Types.memberNames(to).subList(0, names.size()).equals(names);
    for (int i = 0; i < changed.size(); i++) {
      fits &=
          i < old.size()
              ? widens(old.get(i), changed.get(i))
              : to instanceof VariantType
                  || (to instanceof StructType && changed.get(i).nullable());
    }
    return fits;
  }
}

package io.github.ytbeam.emulator.driver;

import static io.github.ytbeam.emulator.error.Refusal.check;
import static io.github.ytbeam.protocol.error.ErrorCode.SCHEMA_VIOLATION;

import io.github.ytbeam.emulator.error.Refusal;
import io.github.ytbeam.emulator.schema.ValueRules;
import io.github.ytbeam.protocol.schema.Column;
import io.github.ytbeam.protocol.schema.ComplexValues;
import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.protocol.schema.ValueType;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Turns a request's input into rows in their stored form. It refuses only what a proxy's parser
 * does: bad syntax, unknown columns and failed conversions.
 */
final class RowParser {
  private enum Mode {
    NAMED,
    POSITIONAL
  }

  private final Request request;
  private final TableSchema schema;
  private final TypeConversion conversion;
  private final ComplexValues complexValues;
  private final boolean nullToEntity;

  /** Prepares to read these columns of a table, apart from the computed ones. */
  RowParser(Request request, List<Column> columns) {
    Parameters attributes = request.inputFormat().attributes();
    Parameters modes = request.inputFormat().ysonAttributes();
    if (request.inputFormat().hasTextDecimals()) {
      throw Refusal.notImplemented("decimal_mode=text for input");
    }
    this.request = request;
    this.schema = new TableSchema(columns.stream().filter(each -> !each.isComputed()).toList());
    this.conversion = TypeConversion.of(attributes);
    this.complexValues =
        new ComplexValues(
            modes.choice("complex_type_mode", Mode.NAMED) == Mode.NAMED,
            modes.choice("string_keyed_dict_mode", Mode.POSITIONAL) == Mode.NAMED);
    this.nullToEntity =
        request.command() == Command.INSERT_ROWS
            && attributes.flag("enable_null_to_yson_entity_conversion", true);
  }

  /** Returns the names of the positions in a row. */
  List<String> columns() {
    return schema.columns().stream().map(Column::name).toList();
  }

  /** Reads the rows. A key column that is left out is null, and in an overwrite any column is. */
  List<Yson[]> parse(boolean overwrite) {
    List<Yson[]> rows = new ArrayList<>();
    int nullIfAbsent = (overwrite ? schema.columns() : schema.keyColumns()).size();
    for (Yson input : request.inputRows()) {
      try {
        rows.add(parseRow(input, nullIfAbsent));
      } catch (Refusal e) {
        throw e.with("row_index", Yson.of(rows.size()));
      }
    }
    return rows;
  }

  /** Reads the rows of a static table one by one, with any columns that its schema lacks. */
  void parseNamed(Consumer<Map<String, Yson>> taker) {
    request.forEachInputRow(
        input -> {
          check(input instanceof Yson.MapNode, "Invalid row format, map expected");
          Map<String, Yson> row = new LinkedHashMap<>(input.asMap());
          row.replaceAll(
              (name, value) -> {
                int index = schema.indexOf(name);
                return index < 0
                    ? requirePlain(value)
                    : parseValue(schema.columns().get(index), value);
              });
          taker.accept(row);
        });
  }

  private static Yson requirePlain(Yson value) {
    check(value.attributes().isEmpty(), "Table values cannot have top-level attributes");
    return value;
  }

  private Yson[] parseRow(Yson input, int nullIfAbsent) {
    check(input instanceof Yson.MapNode, "Invalid row format, map expected");
    Yson[] row = new Yson[schema.columns().size()];
    for (int i = 0; i < nullIfAbsent; i++) {
      row[i] = Yson.entity();
    }
    input
        .asMap()
        .forEach(
            (name, value) -> {
              int index = schema.indexOf(name);
              if (index < 0) {
                throw Refusal.of(SCHEMA_VIOLATION, "No column \"%s\" in table schema", name);
              }
              row[index] = parseValue(schema.columns().get(index), value);
            });
    return row;
  }

  private Yson parseValue(Column column, Yson value) {
    ValueType stored = column.type().valueType();
    if (requirePlain(value).isEntity()) {
      return nullToEntity && stored == ValueType.ANY && !column.isKey()
          ? ValueRules.STORED_ENTITY
          : value;
    }
    if (stored != ValueType.COMPOSITE) {
      return conversion.apply(column, value);
    }
    try {
      return complexValues.toStored(column.type(), value);
    } catch (Refusal | YsonException e) {
      throw Refusal.from(e).within("Error parsing column \"%s\"", column.name());
    }
  }
}

package io.github.ytbeam.source;

import com.google.common.collect.Lists;
import io.github.ytbeam.protocol.schema.Column;
import io.github.ytbeam.protocol.schema.ColumnType;
import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.rows.BadValueException;
import io.github.ytbeam.rows.FieldTypes;
import java.io.Serializable;
import java.util.List;
import java.util.Set;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.Schema.FieldType;
import org.jspecify.annotations.Nullable;

/**
 * The fields that a user wants, and their types.
 *
 * @param columns empty for all
 * @param schema if not null, it says everything itself
 */
public record Projection(List<String> columns, Set<String> textColumns, @Nullable Schema schema)
    implements Serializable {
  public static final Projection ALL = new Projection(List.of(), Set.of(), null);

  /** Returns the schema of the rows, and adds to a list whatever does not fit the table. */
  Schema schemaFor(TableSchema table, FieldTypes types, List<String> problems) {
    if (schema != null) {
      return schema;
    }
    List<String> names =
        columns.isEmpty() ? Lists.transform(table.columns(), Column::name) : columns;
    textColumns.stream()
        .filter(name -> !names.contains(name))
        .forEach(
            name ->
                problems.add(
                    "withTextColumns() names \""
                        + name
                        + "\", which is none of the columns "
                        + names));
    Schema.Builder fields = Schema.builder();
    for (String name : names) {
      try {
        ColumnType type = RowReader.typeOf(name, table);
        FieldType field = textColumns.contains(name) ? types.textOf(type) : types.of(type);
        // A float column can store a double, and a rounded key would be another key.
        boolean widen =
            field.getTypeName() == Schema.TypeName.FLOAT
                && table.columns().get(table.indexOf(name)).isKey();
        fields.addField(name, widen ? FieldType.DOUBLE.withNullable(field.getNullable()) : field);
      } catch (BadValueException e) {
        problems.add(RowReader.problem(name, e));
      }
    }
    return fields.build();
  }
}

package io.github.ytbeam.it.postgres;

import java.sql.Array;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.stream.Stream;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.coders.RowCoder;
import org.apache.beam.sdk.io.jdbc.JdbcIO;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.Schema.FieldType;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;

/**
 * Reads all columns of a table with {@code JdbcIO}. Its own {@code readRows()} does not know
 * PostgreSQL's arrays, and cuts times to the millisecond.
 */
final class SourceRows {
  private SourceRows() {}

  @SuppressWarnings("deprecation") // Without withCoder, JdbcIO finds no coder for a Row.
  static PCollection<Row> read(
      Pipeline pipeline, PostgresServer postgres, Database database, ShopTable table) {
    Schema schema = schemaOf(database, table);
    return pipeline.apply(
        "Read " + table,
        JdbcIO.<Row>read()
            .withDataSourceConfiguration(
                JdbcIO.DataSourceConfiguration.create("org.postgresql.Driver", postgres.jdbcUrl()))
            .withQuery("SELECT * FROM " + table.sqlName())
            .withRowMapper(result -> toRow(result, schema))
            .withCoder(RowCoder.of(schema))
            .withOutputParallelization(false));
  }

  /** Asks the catalog, so that no column can escape the comparison. */
  private static Schema schemaOf(Database database, ShopTable table) {
    String columns =
        " FROM information_schema.columns WHERE table_schema || '.' || table_name = '%s'"
                .formatted(table.sqlName())
            + " ORDER BY ordinal_position";
    var types = database.query("SELECT udt_name" + columns).iterator();
    return database.query("SELECT column_name" + columns).stream()
        .map(name -> Schema.Field.nullable(name, fieldType(types.next())))
        .collect(Schema.toSchema());
  }

  /** The diff reads text as its column's type, so text serves for all the other types. */
  private static FieldType fieldType(String postgresType) {
    return switch (postgresType) {
      case "int4" -> FieldType.INT32;
      case "int8" -> FieldType.INT64;
      case "bytea" -> FieldType.BYTES;
      case "_int4" -> FieldType.array(FieldType.INT32);
      case "_text", "_uuid" -> FieldType.array(FieldType.STRING);
      default -> FieldType.STRING;
    };
  }

  private static Row toRow(ResultSet result, Schema schema) throws SQLException {
    Row.Builder row = Row.withSchema(schema);
    for (Schema.Field field : schema.getFields()) {
      Object value = result.getObject(field.getName());
      if (value instanceof Array array) {
        row.addValue(
            Stream.of((Object[]) array.getArray())
                .map(item -> item instanceof Integer ? item : item.toString())
                .toList());
      } else if (field.getType().getTypeName().isStringType()) {
        row.addValue(result.getString(field.getName()));
      } else {
        row.addValue(value);
      }
    }
    return row.build();
  }
}

package io.github.ytbeam.sql;

import io.github.ytbeam.frontend.FrontEnd;
import io.github.ytbeam.rows.YsonType;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.util.ArrayList;
import java.util.List;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.jspecify.annotations.Nullable;

/** Takes some fields of a scan's rows, in the types and under the names that the query expects. */
final class SelectFn extends DoFn<Row, Row> {
  private static final long serialVersionUID = 1L;

  private final List<String> fields;
  private Schema schema;
  private transient @Nullable PCollection<Row> output;

  private SelectFn(Schema wanted) {
    this.fields = List.copyOf(wanted.getFieldNames());
    this.schema = wanted;
  }

  static PCollection<Row> apply(String step, PCollection<Row> scanned, Schema wanted) {
    SelectFn select = new SelectFn(wanted);
    PCollection<Row> rows = scanned.apply(step, ParDo.of(select)).setRowSchema(wanted);
    select.output = rows;
    return rows;
  }

  @Setup
  public void setUp() {
    FrontEnd.makeWorkersPortable();
  }

  @ProcessElement
  public void processElement(@Element Row row, OutputReceiver<Row> out) {

    List<@Nullable Object> values = new ArrayList<>(fields.size());
    for (String field : fields) {
      Object value = row.getValue(field);
      boolean isYson = YsonType.is(row.getSchema().getField(field).getType());
      values.add(isYson && value instanceof Row text ? text.getString(0) : value);
    }
    out.output(Row.withSchema(schema).attachValues(values));
  }

  /**
   * Beam applies a query's aliases by replacing the schema of the table's output, and never tells
   * the table. Later steps read fields by name, so the rows take the schema that it has at launch.
   */
  private void writeObject(ObjectOutputStream out) throws IOException {
    if (output != null) {
      schema = output.getSchema();
    }
    out.defaultWriteObject();
  }
}

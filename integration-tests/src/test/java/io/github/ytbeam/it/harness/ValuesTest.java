package io.github.ytbeam.it.harness;

import static io.github.ytbeam.it.harness.TestCluster.rooted;
import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.joining;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.protocol.yson.YsonParser;
import io.github.ytbeam.sorted.YtSortedRead;
import io.github.ytbeam.sorted.YtSortedTableIO;
import java.util.ArrayList;
import java.util.List;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.values.PBegin;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;

/** For tests of what becomes of values, for which the runner makes no difference. */
public abstract class ValuesTest extends SinkTest {
  protected static final String TABLE = rooted("//tmp/values");
  protected static final String ID = "{name=id;type=int64;sort_order=ascending}";

  protected ValuesTest() {
    super(Mode.DIRECT_BATCH);
  }

  protected static Row row(Schema schema, Object... values) {
    return Row.withSchema(schema).addValues(values).build();
  }

  protected PCollection<Row> rows(Row... rows) {
    return pipeline.apply(Create.of(List.of(rows)).withRowSchema(rows[0].getSchema()));
  }

  protected <T> void store(PCollection<T> elements, YtSortedTableIO.Write<T> write) {
    elements.apply(write);
    run();
  }

  protected YtSortedRead scan(String table) {
    return YtSortedTableIO.read().withConnection(connection).from(table);
  }

  /** Returns a read's rows in the order of their first field's text. */
  protected List<Row> read(PTransform<PBegin, PCollection<Row>> read) {
    Collector<Row> rows = Collector.of(pipeline.apply(read));
    run();
    return rows.values().stream()
        .sorted(comparing(row -> String.valueOf(row.<Object>getValue(0))))
        .toList();
  }

  /**
   * Returns the first row of a table with each column as its text, which no producer has shaped.
   */
  protected String textOf(String table) {
    Row row =
        read(scan(table).withTextColumns(columnsOf(table).names().toArray(String[]::new))).get(0);
    return row.getSchema().getFieldNames().stream()
        .map(name -> name + "=" + row.getValue(name))
        .collect(joining(" "));
  }

  protected String typesOf(String table) {
    return columnsOf(table).columns().stream()
        .map(column -> column.name() + "=" + column.type().present())
        .collect(joining(" "));
  }

  protected TableSchema columnsOf(String table) {
    return TableSchema.parse(
        YsonParser.parse(cluster.execute("get", "{path=\"" + table + "/@schema\"}")).get("value"));
  }

  /** Creates a table from pairs such as {@code id:int64}. The first is the key. */
  protected void createTable(String table, String columns) {
    List<String> definitions = new ArrayList<>();
    for (String column : Splitter.on(CharMatcher.whitespace()).omitEmptyStrings().split(columns)) {
      definitions.add(
          "{name=%s;type_v3={type_name=optional;item=%s}%s}"
              .formatted(
                  column.substring(0, column.indexOf(':')),
                  column
                      .substring(column.indexOf(':') + 1)
                      .replaceAll(
                          "decimal\\((\\d+),(\\d+)\\)",
                          "{type_name=decimal;precision=$1;scale=$2}"),
                  definitions.isEmpty() ? ";sort_order=ascending" : ""));
    }
    cluster.createTable(table, "[" + String.join(";", definitions) + "]");
  }
}

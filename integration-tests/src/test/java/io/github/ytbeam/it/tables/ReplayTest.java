package io.github.ytbeam.it.tables;

import static io.github.ytbeam.it.harness.TestCluster.rooted;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsInAnyOrder;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.everyItem;
import static org.hamcrest.Matchers.in;
import static org.hamcrest.Matchers.not;
import static org.junit.Assert.assertEquals;

import com.google.common.collect.Maps;
import io.github.ytbeam.sorted.YtSortedTableIO;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.coders.RowCoder;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.errorhandling.ErrorHandler;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.junit.Before;
import org.junit.Test;

/** Dead letters are kept in a table, and written again from there. */
public class ReplayTest extends TablesFixture {
  private static final String PATH = rooted("//tmp/items");
  private static final String LETTERS = rooted("//tmp/letters");
  private static final String SCHEMA = schema("{name=n;type=int32};{name=version;type=int64}");
  private static final Schema FIELDS = fields("id", "n", "version");
  private static final long LARGE = 1L << 40;

  private final YtSortedTableIO.Write<Row> write =
      this.<Row>writeTo(PATH).withVersionColumn("version");

  /** Leaves one letter from encoding, for a large value, and one from a commit, for a tie. */
  @Before
  public void writeBadRows() {
    cluster.createTable(PATH, SCHEMA);
    cluster.insertRows(PATH, "{id=2;n=0;version=5}");
    PCollection<Row> rows =
        pipeline.apply(Create.of(item(1, 1), item(2, 2), item(3, LARGE)).withRowSchema(FIELDS));
    try (ErrorHandler.BadRecordErrorHandler<?> handler = storingLetters()) {
      rows.apply(write.withErrorHandler(handler));
    }
    run();
  }

  @Test
  public void lettersStayOneRowEachUntilTheTableIsMended() {
    List<Map<String, Object>> letters = lettersWith("table", "id", "coder");
    assertThat(
        reasons(),
        containsInAnyOrder(containsString("column \"n\""), containsString("the same version")));
    List<Map<String, Object>> times = lettersWith("failed_at");

    replay(FIELDS);

    assertEquals(letters, lettersWith("table", "id", "coder"));
    assertThat(lettersWith("failed_at"), everyItem(not(in(times))));
    assertEquals(List.of(stored(1, 1), stored(2, 0)), rowsOf(PATH));

    cluster.alterTable(PATH, SCHEMA.replace("int32", "int64"));
    cluster.insertRows(PATH, "{id=2;n=0;version=4}");
    replay(FIELDS);

    assertEquals(List.of(stored(1, 1), stored(2, 2), stored(3, LARGE)), rowsOf(PATH));
  }

  @Test
  public void aLetterIsNotReadWithAnotherMeaning() {
    remove(PATH);
    cluster.createTable(PATH, SCHEMA.replace("int32", "double"));

    replay(fields("n", "id", "version"));

    assertThat(
        reasons(),
        containsInAnyOrder(
            containsString("cannot be replayed as"),
            containsString("its fields are not those of the coder's schema")));
    assertEquals(List.of(), rowsOf(PATH));
  }

  private void replay(Schema fields) {
    PCollection<Row> letters =
        pipeline.apply(YtSortedTableIO.read().withConnection(connection).from(LETTERS));
    try (ErrorHandler.BadRecordErrorHandler<?> handler = storingLetters()) {
      letters.apply(write.withErrorHandler(handler).replaying(RowCoder.of(fields)));
    }
    run();
  }

  private ErrorHandler.BadRecordErrorHandler<?> storingLetters() {
    return pipeline.registerBadRecordErrorHandler(
        YtSortedTableIO.writeDeadLetters().withConnection(connection).to(LETTERS));
  }

  private List<Map<String, Object>> lettersWith(String... columns) {
    return rowsOf(LETTERS).stream()
        .map(row -> Maps.filterKeys(row, List.of(columns)::contains))
        .toList();
  }

  private List<String> reasons() {
    return rowsOf(LETTERS).stream().map(row -> (String) row.get("reason")).toList();
  }

  private static Schema fields(String... names) {
    Schema.Builder fields = Schema.builder();
    List.of(names).forEach(fields::addInt64Field);
    return fields.build();
  }

  private static Row item(long id, long n) {
    return Row.withSchema(FIELDS).addValues(id, n, 5L).build();
  }

  private static Map<String, Object> stored(long id, long n) {
    return Map.of("id", id, "n", n, "version", 5L);
  }
}

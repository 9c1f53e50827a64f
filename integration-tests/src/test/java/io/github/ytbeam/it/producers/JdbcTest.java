package io.github.ytbeam.it.producers;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsInAnyOrder;
import static org.junit.Assert.assertEquals;

import io.github.ytbeam.it.harness.Collector;
import io.github.ytbeam.it.harness.ValuesTest;
import io.github.ytbeam.portable.SortedWriteProvider;
import io.github.ytbeam.sorted.YtSortedTableIO;
import io.github.ytbeam.sorted.model.YtDifference;
import io.github.ytbeam.sorted.model.YtTableSpec;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.beam.sdk.io.jdbc.JdbcIO;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionRowTuple;
import org.apache.beam.sdk.values.Row;
import org.junit.After;
import org.junit.Before;
import org.junit.Test;

/** Rows of every type that {@code JdbcIO} reads, from an embedded database. */
public class JdbcTest extends ValuesTest {
  private static final String TEXT =
      "id=9007199254740993 tiny=-128 small=2 whole=3 single=0.5 wide=0.1 flag=true"
          + " price=123456789012345678.99 code=NO  name=é story=long bits=ab raw=raw picture=png"
          + " born=1965-03-01 opens=PT9H30M placed=1969-12-31T23:59:59.500Z"
          + " paid=2024-05-17T09:30:00Z token=00112233-4455-6677-8899-aabbccddeeff doc=[1,2] op=d";

  private final String url = "jdbc:h2:mem:" + UUID.randomUUID() + ";DATABASE_TO_LOWER=TRUE";
  private Connection database;

  @Before
  public void fillDatabase() throws SQLException {
    database = DriverManager.getConnection(url);
    try (Statement sql = database.createStatement()) {
      sql.execute(
          """
          CREATE TABLE orders (
            id BIGINT PRIMARY KEY, tiny TINYINT, small SMALLINT, whole INTEGER, single REAL, wide DOUBLE PRECISION,
            flag BOOLEAN, price NUMERIC(20, 2), code CHAR(3), name VARCHAR(9), story CLOB, bits BINARY(2),
            raw VARBINARY(9), picture BLOB, born DATE, opens TIME, placed TIMESTAMP(3),
            paid TIMESTAMP(3) WITH TIME ZONE, token VARCHAR(36), doc JSON, op VARCHAR(1));
          INSERT INTO orders VALUES (
            9007199254740993, -128, 2, 3, 0.5, 0.1, TRUE, 123456789012345678.99, 'NO', 'é', 'long', X'6162', X'726177',
            X'706e67', DATE '1965-03-01', TIME '09:30:00', TIMESTAMP '1969-12-31 23:59:59.5',
            TIMESTAMP WITH TIME ZONE '2024-05-17 12:30:00+03', '00112233-4455-6677-8899-aabbccddeeff', JSON '[1,2]', 'd');
          INSERT INTO orders (id) VALUES (91)
          """);
    }
  }

  @After
  public void closeDatabase() throws SQLException {
    database.close();
  }

  @Test
  public void aCreatedTableHoldsEveryColumn() {
    store(
        select("* FROM orders"),
        this.<Row>writeTo(TABLE).withCreateIfNeeded(YtTableSpec.keyedBy("id")));

    assertEquals(
        "id=int64 tiny=int8 small=int16 whole=int32 single=float wide=double flag=bool"
            + " price=decimal(20,2) code=utf8 name=utf8 story=utf8 bits=string raw=string"
            + " picture=string born=date32 opens=interval64 placed=timestamp64 paid=timestamp64"
            + " token=utf8 doc=utf8 op=utf8",
        typesOf(TABLE));
    assertHoldsTheOrders();
  }

  @Test
  public void soDoesAnExistingOne() {
    createTable(
        TABLE,
        """
        id:int64 tiny:int64 small:uint8 whole:int64 single:double wide:double flag:bool price:decimal(35,2) code:string
        name:utf8 story:string bits:utf8 raw:string picture:string born:date32 opens:interval placed:timestamp64
        paid:datetime token:uuid doc:json op:utf8
        """);

    store(select("* FROM orders"), writeTo(TABLE));

    assertHoldsTheOrders();
  }

  @Test
  public void aDiffFindsOnlyWhatTheDatabaseHasChangedSince() throws SQLException {
    store(
        select("* FROM orders"),
        this.<Row>writeTo(TABLE).withCreateIfNeeded(YtTableSpec.keyedBy("id")));
    try (Statement sql = database.createStatement()) {
      sql.execute("UPDATE orders SET price = price - 0.01, paid = DATEADD(MILLISECOND, 1, paid)");
    }

    Collector<YtDifference> found =
        Collector.of(
            select("* FROM orders")
                .apply(YtSortedTableIO.<Row>diff().withConnection(connection).against(TABLE)));
    run();

    assertEquals("[DIFFERENT [price, paid]]", found.values().toString());
  }

  /** As a timestamp, {@code JdbcIO} would cut it to milliseconds. */
  @Test
  public void aTimestampKeepsItsMicrosecondsAsText() {
    store(
        select(
            "1 AS id, CAST(TIMESTAMP WITH TIME ZONE '2024-05-17 12:30:00.123456+03' AS VARCHAR(40))"
                + " AS paid"),
        this.<Row>writeTo(TABLE)
            .withCreateIfNeeded(YtTableSpec.keyedBy("id").withColumnType("paid", "timestamp")));

    assertEquals("id=1 paid=2024-05-17T09:30:00.123456Z", textOf(TABLE));
  }

  @Test
  public void aNumericThatNoDecimalHoldsIsRefusedWithItsSize() {
    assertRefusedAtLaunch(
        () ->
            select("id, CAST(1 AS NUMERIC(100, 2)) AS vast FROM orders")
                .apply(this.<Row>writeTo(TABLE).withCreateIfNeeded(YtTableSpec.keyedBy("id"))),
        "field \"vast\"",
        "decimal(100,2)",
        "1 to 76 digits",
        "withColumnType()");
  }

  @Test
  public void aVarcharIsTextToTheOptionsThatNameAField() {
    createTable(TABLE, "id:int64 tiny:int64");
    cluster.insertRows(TABLE, "{id=9007199254740993;tiny=1};{id=5;tiny=1}");
    SortedWriteProvider sink = new SortedWriteProvider();

    PCollectionRowTuple.of(
            "input",
            select(
                "id, tiny, op, CAST('"
                    + TABLE
                    + "' AS VARCHAR(999)) AS target FROM orders WHERE op = 'd'"))
        .apply(
            sink.from(
                Row.withSchema(sink.configurationSchema())
                    .withFieldValues(cluster.portableConnection())
                    .withFieldValues(Map.of("table_field", "target", "change_type_field", "op"))
                    .build()));
    run();

    assertEquals(List.of(Map.of("id", 5L, "tiny", 1L)), cluster.readTable(TABLE));
  }

  private void assertHoldsTheOrders() {
    assertEquals(TEXT, textOf(TABLE));
    Collector<Row> given = Collector.of(select("* FROM orders"));
    run();
    assertThat(
        read(scan(TABLE).withSchema(given.values().get(0).getSchema())),
        containsInAnyOrder(given.values().toArray()));
  }

  private PCollection<Row> select(String query) {
    return pipeline.apply(
        JdbcIO.readRows()
            .withDataSourceConfiguration(
                JdbcIO.DataSourceConfiguration.create("org.h2.Driver", url))
            .withQuery("SELECT " + query)
            .withOutputParallelization(false));
  }
}

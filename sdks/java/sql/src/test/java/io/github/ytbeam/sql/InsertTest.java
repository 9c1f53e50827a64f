package io.github.ytbeam.sql;

import static java.util.stream.Collectors.toMap;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;

import com.google.common.base.Throwables;
import com.google.common.primitives.Ints;
import io.github.ytbeam.emulator.YtEmulator;
import io.github.ytbeam.emulator.YtFault;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.extensions.sql.SqlTransform;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.values.Row;
import org.junit.After;
import org.junit.Test;

/** Beam SQL brings Beam's Google Cloud module, so these also run beside that. */
public class InsertTest {
  private static final String TABLE = "//home/shop/totals";
  private static final int ROWS = 103;
  private static final Schema INPUT = Schema.builder().addInt64Field("n").build();
  private static final String TOTALS = "id BIGINT, total BIGINT";
  private static final String INSERT = "INSERT INTO t SELECT MOD(n, 7), n FROM PCOLLECTION";

  private final YtEmulator emulator = YtEmulator.start();

  @After
  public void stopEmulator() {
    emulator.close();
  }

  @Test
  public void insertsEveryRowOnBothTransports() {
    for (String transport : List.of("HTTP", "RPC")) {
      String table = TABLE + transport;
      run(
          "id BIGINT, name VARCHAR",
          "LOCATION '" + table + "'",
          """
          "transport": "%s", "max_rows_per_batch": 10, "clusters": {"other": "127.0.0.1:1"},
          "create_if_needed": {"key_columns": ["id"], "hash_tablets": 4}
          """
              .formatted(transport),
          "INSERT INTO t SELECT n, 'é' || CAST(n AS VARCHAR) FROM PCOLLECTION");

      assertEquals(
          LongStream.range(0, ROWS).boxed().collect(toMap(n -> n, n -> "é" + n)),
          column(table, "name"));
    }
  }

  @Test
  public void sumsExactlyOnceThroughLostReplies() {
    createTotals();
    emulator.inject(YtFault.loseReply().times(3));

    run(
        TOTALS,
        "LOCATION '" + TABLE + "'",
        """
        "delivery_guarantee": "EXACTLY_ONCE", "aggregate_columns": ["total"], "backoff_duration": "10ms"
        """,
        INSERT);

    assertEquals(
        LongStream.range(0, ROWS).boxed().collect(toMap(n -> n % 7, n -> n, Long::sum)),
        column(TABLE, "total"));
  }

  @Test
  public void sqlTypesKeepTheirValues() {
    emulator.createTable(
        TABLE,
        """
        [{name=id;type=int32;sort_order=ascending};{name=d;type=date};{name=ts;type=timestamp};
         {name=price;type_v3={type_name=decimal;precision=9;scale=2}};{name=ok;type=boolean};
         {name=note;type=utf8}]
        """);

    run(
        "id INTEGER, d DATE, ts TIMESTAMP, price VARCHAR, ok BOOLEAN, note VARCHAR",
        "LOCATION '" + TABLE + "'",
        "\"write_mode\": \"overwrite\"",
        "INSERT INTO t VALUES (1, DATE '2025-03-14', TIMESTAMP '2025-03-14 08:02:54.781', CAST(19.99 AS VARCHAR), TRUE, NULL)");

    Map<String, Object> row = emulator.readTable(TABLE).get(0);
    assertEquals(BigInteger.valueOf(LocalDate.parse("2025-03-14").toEpochDay()), row.get("d"));
    assertEquals(
        BigInteger.valueOf(Instant.parse("2025-03-14T08:02:54.781Z").toEpochMilli() * 1000),
        row.get("ts"));
    assertArrayEquals(Ints.toByteArray(1999 ^ Integer.MIN_VALUE), (byte[]) row.get("price"));
    assertEquals(true, row.get("ok"));
    assertEquals(null, row.get("note"));
  }

  @Test
  public void mistakesAreNamed() {
    createTotals();
    String location = "LOCATION '" + TABLE + "'";
    String none = "\"validation\": true";

    assertRefused("as LOCATION '//path", () -> run(TOTALS, "", none, INSERT));
    assertRefused("does not exist", () -> run(TOTALS, "LOCATION '//home/none'", none, INSERT));
    assertRefused(
        "\"totl\" has no column", () -> run("id BIGINT, totl BIGINT", location, none, INSERT));
    assertRefused(
        "has write_mod, which", () -> run(TOTALS, location, "\"write_mod\": \"delete\"", INSERT));
    assertRefused(
        "has keys, which",
        () -> run(TOTALS, location, "\"create_if_needed\": {\"keys\": []}", INSERT));
    assertRefused(
        "max_rows_per_batch", () -> run(TOTALS, location, "\"max_rows_per_batch\": 1.5", INSERT));
    assertRefused(
        "drop error_handling", () -> run(TOTALS, location, "\"error_handling\": {}", INSERT));
    assertRefused(
        "declare VARCHAR", () -> run("id BIGINT, total DECIMAL(9, 2)", location, none, INSERT));
    assertEquals(List.of(), emulator.readTable(TABLE));
  }

  private void createTotals() {
    emulator.createTable(
        TABLE, "[{name=id;type=int64;sort_order=ascending};{name=total;type=int64;aggregate=sum}]");
  }

  private void run(String columns, String location, String properties, String query) {
    String ddl =
        "CREATE EXTERNAL TABLE t (%s) TYPE ytsaurus %s TBLPROPERTIES '{\"proxy\": \"%s\", %s}'"
            .formatted(columns, location, emulator.address(), properties);
    Pipeline pipeline = Pipeline.create();
    pipeline
        .apply(
            Create.of(
                    LongStream.range(0, ROWS)
                        .mapToObj(n -> Row.withSchema(INPUT).addValue(n).build())
                        .toList())
                .withRowSchema(INPUT))
        .apply(SqlTransform.query(query).withDdlString(ddl));
    pipeline.run().waitUntilFinish();
  }

  private Map<Object, Object> column(String table, String name) {
    return emulator.readTable(table).stream()
        .collect(toMap(row -> row.get("id"), row -> row.get(name)));
  }

  private static void assertRefused(String part, Runnable job) {
    assertThat(
        Throwables.getStackTraceAsString(assertThrows(RuntimeException.class, job::run)),
        containsString(part));
  }
}

package io.github.ytbeam.sql;

import static org.junit.Assert.assertEquals;

import io.github.ytbeam.YtOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.extensions.sql.SqlTransform;
import org.junit.Test;

/** Runs the example as docs/sql.md says. */
public class ExampleTest extends SqlFixture {
  private static final Path EXAMPLES = Path.of("../../../examples");

  @Test
  public void countsThePaidOrdersOfEachCity() throws IOException {
    emulator.createTable(
        "//home/shop/orders", Files.readString(EXAMPLES.resolve("data/orders.schema.yson")));
    emulator.insertRows(
        "//home/shop/orders",
        "{id=1;status=paid;city=Oslo};{id=2;status=paid;city=Oslo};{id=3;status=new;city=Rome};{id=4;status=paid;city=Rome}");
    Pipeline pipeline = newPipeline();
    pipeline.getOptions().as(YtOptions.class).setYtProxy(emulator.address());

    String[] sql = Files.readString(EXAMPLES.resolve("sql/orders_by_city.sql")).split(";", -1);
    pipeline.apply(SqlTransform.query(sql[2]).withDdlString(sql[0]).withDdlString(sql[1]));
    pipeline.run().waitUntilFinish();

    assertEquals(
        List.of(Map.of("city", "Oslo", "paid", 2L), Map.of("city", "Rome", "paid", 1L)),
        emulator.readTable("//home/shop/orders_by_city"));
  }
}

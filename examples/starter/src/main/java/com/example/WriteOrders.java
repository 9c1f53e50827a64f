package com.example;

import io.github.ytbeam.sorted.YtSortedTableIO;
import io.github.ytbeam.sorted.model.YtTableSpec;
import java.math.BigDecimal;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes three orders to the cluster that {@code --ytProxy} or {@code YT_PROXY} names. */
public final class WriteOrders {
  private static final Logger LOG = LoggerFactory.getLogger(WriteOrders.class);
  private static final Schema ORDER =
      Schema.builder().addInt64Field("id").addStringField("city").addDecimalField("total").build();

  private WriteOrders() {}

  public static void main(String[] args) {
    Pipeline pipeline = Pipeline.create(PipelineOptionsFactory.fromArgs(args).create());
    PCollection<Row> rows =
        pipeline.apply(
            Create.of(
                    order(1, "Oslo", "43.40"),
                    order(2, "Lima", "12.25"),
                    order(3, "Kyoto", "80.00"))
                .withRowSchema(ORDER));

    rows.apply(
        YtSortedTableIO.<Row>write()
            .to("//tmp/orders")
            .withCreateIfNeeded(
                YtTableSpec.keyedBy("id").withColumnType("total", "decimal(10,2)")));

    LOG.info("The pipeline is {}", pipeline.run().waitUntilFinish());
  }

  private static Row order(long id, String city, String total) {
    return Row.withSchema(ORDER).addValues(id, city, new BigDecimal(total)).build();
  }
}

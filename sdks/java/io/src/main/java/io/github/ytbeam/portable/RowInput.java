package io.github.ytbeam.portable;

import static com.google.common.base.Preconditions.checkArgument;

import org.apache.beam.sdk.transforms.windowing.DefaultTrigger;
import org.apache.beam.sdk.transforms.windowing.GlobalWindows;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionRowTuple;
import org.apache.beam.sdk.values.Row;
import org.joda.time.Duration;

/** The input of a schema transform. */
final class RowInput {
  private RowInput() {}

  static PCollection<Row> of(PCollectionRowTuple input) {
    PCollection<Row> rows = input.getSinglePCollection();
    checkArgument(
        rows.hasSchema(),
        "The input has no schema. In Python, make its elements beam.Row, or a NamedTuple that is"
            + " registered with beam.coders.registry.register_coder(TYPE, beam.coders.RowCoder)");
    return rows;
  }

  /**
   * Putting a sink's commits back in their windows takes a window function that only Java knows.
   */
  static PCollection<Row> inGlobalWindow(PCollection<Row> rows) {
    return rows.apply(
        "ToGlobalWindow",
        Window.<Row>into(new GlobalWindows())
            .triggering(DefaultTrigger.of())
            .discardingFiredPanes()
            .withAllowedLateness(Duration.ZERO));
  }
}

package io.github.ytbeam.portable;

import static com.google.common.base.Preconditions.checkArgument;

import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionRowTuple;
import org.apache.beam.sdk.values.Row;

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
}

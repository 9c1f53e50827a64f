package io.github.ytbeam.dynamic;

import static com.google.common.base.Preconditions.checkArgument;

import io.github.ytbeam.Settings;
import io.github.ytbeam.batch.SchemaCheck;
import io.github.ytbeam.dynamic.write.WriteSpec;
import io.github.ytbeam.dynamic.write.encode.ElementReader;
import io.github.ytbeam.dynamic.write.encode.ReplayReader;
import io.github.ytbeam.frontend.OptionName;
import java.util.List;
import org.apache.beam.sdk.annotations.Internal;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;

/**
 * A write's options, as they apply to one input.
 *
 * @param elements checks at launch that the elements fit the table
 */
@Internal
public record WritePlan<T>(
    WriteSpec spec, Settings.OfWrite settings, ElementReader<T> reader, SchemaCheck elements) {

  /** Returns the plan that writes the dead letters of this one, whose elements have this coder. */
  public WritePlan<Row> replaying(Coder<T> coder, PCollection<Row> letters) {
    List<String> columns = List.of("table", "json", "coder", "encoded");
    checkArgument(
        letters.hasSchema() && letters.getSchema().getFieldNames().containsAll(columns),
        "A replay needs the rows of a table of dead letters, with the columns %s",
        columns);
    checkArgument(
        spec.columns().aggregates().names().isEmpty(),
        "Equal deltas make one dead letter, so a write with %s cannot replay them",
        OptionName.AGGREGATE_COLUMNS);
    return new WritePlan<>(
        spec, settings, new ReplayReader<>(reader, coder, spec.target()), elements);
  }
}

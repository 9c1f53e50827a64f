package io.github.ytbeam.batch;

import io.github.ytbeam.rows.BeamValues;
import java.util.Map;
import org.apache.beam.sdk.values.Row;
import org.jspecify.annotations.Nullable;

/** An element as Beam values by column name, before it is checked against a table. */
public record Mutation(Mode mode, Map<String, @Nullable Object> fields) {
  public static Mutation appending(Row row) {
    return new Mutation(Mode.OVERWRITE, BeamValues.fieldsOf(row));
  }
}

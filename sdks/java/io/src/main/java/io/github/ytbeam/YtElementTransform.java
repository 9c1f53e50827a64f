package io.github.ytbeam;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableSet;
import io.github.ytbeam.batch.ColumnFilter;
import org.apache.beam.sdk.transforms.display.DisplayData;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.POutput;

/** The options that every transform has which fits the fields of its elements to columns. */
public abstract class YtElementTransform<
        T, ResultT extends POutput, SelfT extends YtElementTransform<T, ResultT, SelfT>>
    extends YtTransform<PCollection<T>, ResultT, SelfT> {

  ColumnFilter columnFilter = ColumnFilter.ALL;

  protected YtElementTransform() {}

  /** Takes only these fields, which must include any key. By default all are taken. */
  public SelfT withColumnFilter(String... columns) {
    checkArgument(
        columns.length > 0, "The column filter must name at least one column, and all of a key");
    return with(copy -> copy.columnFilter = new ColumnFilter(ImmutableSet.copyOf(columns)));
  }

  /** Leaves out fields that have no column, and nested fields that have no struct member. */
  public SelfT withIgnoreUnknownFields() {
    return with(copy -> copy.fieldRules = fieldRules.toBuilder().setIgnoresUnknown(true).build());
  }

  /** Truncates times to their column's unit. By default a finer time makes a bad row. */
  public SelfT withTruncateTimes() {
    return with(copy -> copy.fieldRules = fieldRules.toBuilder().setTruncatesTimes(true).build());
  }

  @Override
  public void populateDisplayData(DisplayData.Builder builder) {
    super.populateDisplayData(builder);
    builder.addIfNotDefault(
        DisplayData.item("columnFilter", String.join(", ", columnFilter.names())), "");
  }
}

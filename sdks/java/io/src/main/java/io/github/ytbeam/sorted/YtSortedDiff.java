package io.github.ytbeam.sorted;

import static com.google.common.base.Preconditions.checkArgument;

import io.github.ytbeam.Settings;
import io.github.ytbeam.YtElementTransform;
import io.github.ytbeam.batch.ColumnRoles;
import io.github.ytbeam.protocol.path.RichPath;
import io.github.ytbeam.rows.BeamValues;
import io.github.ytbeam.sorted.diff.ComparedColumns;
import io.github.ytbeam.sorted.diff.Diff;
import io.github.ytbeam.sorted.model.YtDifference;
import io.github.ytbeam.source.Source;
import java.util.Objects;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.transforms.display.DisplayData;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.jspecify.annotations.Nullable;

/** The transform of {@link YtSortedTableIO#diff}. */
public final class YtSortedDiff<T>
    extends YtElementTransform<T, PCollection<YtDifference>, YtSortedDiff<T>> {
  private @Nullable RichPath table;

  YtSortedDiff() {}

  /** Names the table, as {@code //path}, {@code <cluster=name>//path} or {@code name://path}. */
  public YtSortedDiff<T> against(String table) {
    return with(copy -> copy.table = RichPath.parse(table));
  }

  @Override
  public PCollection<YtDifference> expand(PCollection<T> input) {
    Settings.OfElements settings = Settings.of(this);
    RichPath path = table;
    checkArgument(path != null, "Name the table with against()");
    checkArgument(
        input.isBounded() == PCollection.IsBounded.BOUNDED,
        "A diff needs bounded input, since only the input's end shows which rows are extra");
    checkArgument(
        settings.validation(),
        "A diff needs the table's columns at launch: drop withoutValidation()");
    Schema elements = BeamValues.schemaOf(input, settings.fieldRules(), "give them one");
    ColumnRoles roles = ColumnRoles.appending(settings.columnFilter, settings.fieldRules());
    YtSortedRead scan = settings.connectAlike(YtSortedTableIO.read()).from(path.toString());

    PipelineOptions options = input.getPipeline().getOptions();
    ComparedColumns columns =
        ComparedColumns.find(Source.of(scan, path, options, /* bounded= */ true), elements, roles);
    PCollection<Row> stored =
        input.getPipeline().apply("Scan", scan.withColumns(columns.read().toArray(String[]::new)));
    return new Diff(path.toString(), columns, roles, stored.getSchema()).expand(input, stored);
  }

  @Override
  public void populateDisplayData(DisplayData.Builder builder) {
    super.populateDisplayData(builder);
    builder.addIfNotNull(DisplayData.item("table", Objects.toString(table, null)));
  }
}

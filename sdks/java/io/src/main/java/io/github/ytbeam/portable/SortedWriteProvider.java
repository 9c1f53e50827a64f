package io.github.ytbeam.portable;

import com.google.auto.service.AutoService;
import com.google.common.collect.Streams;
import java.util.List;
import java.util.stream.Stream;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.transforms.SchemaTransform;
import org.apache.beam.sdk.schemas.transforms.SchemaTransformProvider;
import org.apache.beam.sdk.values.Row;

/** Offers the sorted sink to other SDKs. */
@AutoService(SchemaTransformProvider.class)
public final class SortedWriteProvider implements SchemaTransformProvider {
  @Override
  public String identifier() {
    return "beam:schematransform:io.github.ytbeam:yt_sorted_table_write:v1";
  }

  @Override
  public String description() {
    return "Writes rows to a YTsaurus sorted dynamic table, matching fields to columns by name."
        + " Outputs a row for each commit, with the counts of rows written, rejected and stale.";
  }

  @Override
  public Schema configurationSchema() {
    return Streams.concat(
            SortedWriteOptions.fields(), ConnectionOptions.fields(), Stream.of(ErrorRows.OPTION))
        .collect(Schema.toSchema())
        .sorted();
  }

  @Override
  public SchemaTransform from(Row configuration) {
    return new SortedWrite(configuration);
  }

  @Override
  public List<String> inputCollectionNames() {
    return List.of("input");
  }

  @Override
  public List<String> outputCollectionNames() {
    return List.of(SortedWrite.COMMITS);
  }
}

package io.github.ytbeam.sql;

import static com.google.common.base.Preconditions.checkArgument;

import io.github.ytbeam.portable.SortedReadProvider;
import io.github.ytbeam.portable.SortedWriteProvider;
import io.github.ytbeam.sorted.YtSortedRead;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.beam.sdk.extensions.sql.meta.BeamSqlTableFilter;
import org.apache.beam.sdk.extensions.sql.meta.ProjectSupport;
import org.apache.beam.sdk.extensions.sql.meta.SchemaBaseBeamTable;
import org.apache.beam.sdk.extensions.sql.meta.Table;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.values.PBegin;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionRowTuple;
import org.apache.beam.sdk.values.POutput;
import org.apache.beam.sdk.values.Row;

/** A sorted dynamic table that SQL can select from and insert into. */
final class YtSqlTable extends SchemaBaseBeamTable {
  private static final long serialVersionUID = 1L;

  private final Table table;

  YtSqlTable(Table table) {
    super(table.getSchema());
    this.table = table;
  }

  @Override
  public POutput buildIOWriter(PCollection<Row> rows) {
    for (Schema.Field column : getSchema().getFields()) {
      checkArgument(
          !hasDecimal(column.getType()),
          "Beam SQL would cut off the fraction of a value for the DECIMAL in %s.%s: declare VARCHAR,"
              + " and insert CAST(... AS VARCHAR), which a decimal column takes exactly",
          table.getName(),
          column.getName());
    }
    SortedWriteProvider sink = new SortedWriteProvider();
    Row configuration =
        TableProperties.toConfiguration(
            table, sink.configurationSchema(), new SortedReadProvider().configurationSchema());
    return PCollectionRowTuple.of("input", rows).apply(sink.from(configuration));
  }

  @Override
  public PCollection<Row> buildIOReader(PBegin begin) {
    return read(begin, getSchema());
  }

  @Override
  public PCollection<Row> buildIOReader(
      PBegin begin, BeamSqlTableFilter filters, List<String> fieldNames) {
    return read(begin, fieldNames.stream().map(getSchema()::getField).collect(Schema.toSchema()));
  }

  @Override
  public ProjectSupport supportsProjects() {
    return ProjectSupport.WITHOUT_FIELD_REORDERING;
  }

  @Override
  public PCollection.IsBounded isBounded() {
    return PCollection.IsBounded.BOUNDED;
  }

  private PCollection<Row> read(PBegin begin, Schema fields) {
    Row configuration =
        TableProperties.toConfiguration(
            table,
            new SortedReadProvider().configurationSchema(),
            new SortedWriteProvider().configurationSchema());
    YtSortedRead read =
        SortedReadProvider.read(configuration, begin.getPipeline()).withSchema(fields);
    return begin.apply(
        table.getProperties().path("validation").asBoolean(true) ? read : read.withoutValidation());
  }

  /** Beam's DECIMAL forgets its declared scale, so an insert casts to a scale of zero. */
  private static boolean hasDecimal(Schema.FieldType type) {
    Schema row = type.getRowSchema();
    Stream<Schema.FieldType> parts =
        row == null
            ? Stream.of(
                    type.getCollectionElementType(), type.getMapKeyType(), type.getMapValueType())
                .filter(Objects::nonNull)
            : row.getFields().stream().map(Schema.Field::getType);
    return type.getTypeName() == Schema.TypeName.DECIMAL || parts.anyMatch(YtSqlTable::hasDecimal);
  }
}

package io.github.ytbeam.sql;

import static com.google.common.base.Preconditions.checkArgument;

import io.github.ytbeam.frontend.FrontEnd;
import io.github.ytbeam.portable.SortedReadProvider;
import io.github.ytbeam.portable.SortedWriteProvider;
import io.github.ytbeam.sorted.ScanHints;
import io.github.ytbeam.sorted.YtSortedRead;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.beam.sdk.extensions.sql.meta.BeamSqlTableFilter;
import org.apache.beam.sdk.extensions.sql.meta.ProjectSupport;
import org.apache.beam.sdk.extensions.sql.meta.SchemaBaseBeamTable;
import org.apache.beam.sdk.extensions.sql.meta.Table;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.values.PBegin;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionRowTuple;
import org.apache.beam.sdk.values.POutput;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.vendor.calcite.v1_40_0.org.apache.calcite.rex.RexNode;

/** A sorted dynamic table that SQL can select from and insert into. */
final class YtSqlTable extends SchemaBaseBeamTable {
  private static final long serialVersionUID = 1L;

  private static final SortedReadProvider SCAN = SortedReadProvider.forDeclaredFields();

  private final Table table;

  YtSqlTable(Table table) {
    super(table.getSchema());
    this.table = table;
  }

  @Override
  public POutput buildIOWriter(PCollection<Row> rows) {
    FrontEnd.makeLocalWorkersPortable();
    refuseDecimals(getSchema());
    SortedWriteProvider sink = new SortedWriteProvider();
    Row configuration =
        TableProperties.toConfiguration(
            table, sink.configurationSchema(), SCAN.configurationSchema());
    Schema columns = YsonColumns.of(table).inserting(getSchema());
    PCollection<Row> nested =
        rows.apply("ToColumns", ParDo.of(new InsertFn(columns))).setRowSchema(columns);
    return PCollectionRowTuple.of("input", nested).apply(sink.from(configuration));
  }

  @Override
  public PCollection<Row> buildIOReader(PBegin begin) {
    return buildIOReader(begin, constructFilter(List.of()), getSchema().getFieldNames());
  }

  @Override
  public PCollection<Row> buildIOReader(
      PBegin begin, BeamSqlTableFilter filters, List<String> fieldNames) {
    FrontEnd.makeLocalWorkersPortable();
    return FrontEnd.PORTABLE.speaking(() -> read(begin, fieldNames, (WhereClause) filters));
  }

  @Override
  public WhereClause constructFilter(List<RexNode> conjuncts) {
    return new WhereClause(conjuncts, getSchema());
  }

  @Override
  public ProjectSupport supportsProjects() {
    return ProjectSupport.WITH_FIELD_REORDERING;
  }

  @Override
  public PCollection.IsBounded isBounded() {
    return PCollection.IsBounded.BOUNDED;
  }

  private PCollection<Row> read(PBegin begin, List<String> wanted, WhereClause where) {
    Schema scanned =
        fieldsNamed(Stream.concat(wanted.stream(), where.columns().stream()).distinct());
    refuseDecimals(scanned);
    Row configuration =
        TableProperties.toConfiguration(
            table, SCAN.configurationSchema(), new SortedWriteProvider().configurationSchema());
    boolean asksCluster = table.getProperties().path("validation").asBoolean(true);
    YtSortedRead read =
        ScanHints.add(
            YsonColumns.of(table)
                .selecting(SCAN.read(configuration, begin.getPipeline()), scanned, asksCluster),
            where.hints());
    PCollection<Row> rows = begin.apply(asksCluster ? read : read.withoutValidation());
    PCollection<Row> declared = SelectFn.apply("AsDeclared", rows, scanned);
    return where.isEmpty()
        ? declared
        : SelectFn.apply("Select", where.applyTo(declared), fieldsNamed(wanted.stream()));
  }

  private Schema fieldsNamed(Stream<String> names) {
    return names.map(getSchema()::getField).collect(Schema.toSchema());
  }

  /**
   * Beam forgets the scale of a declared decimal, and casts whatever meets it to a scale of zero.
   */
  private void refuseDecimals(Schema columns) {
    for (Schema.Field column : columns.getFields()) {
      checkArgument(
          !hasDecimal(column.getType()),
          "Beam SQL would cut the fraction off a value that it stores in, or compares with, the"
              + " DECIMAL in %s.%s: declare VARCHAR, compute on CAST(... AS DECIMAL(p,s)), and"
              + " insert CAST(... AS VARCHAR)",
          table.getName(),
          column.getName());
    }
  }

  private static boolean hasDecimal(Schema.FieldType type) {
    Schema.LogicalType<?, ?> logical = type.getLogicalType();
    if (logical != null) {
      return hasDecimal(logical.getBaseType());
    }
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

package io.github.ytbeam.sorted.diff;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.github.ytbeam.batch.ColumnRoles;
import io.github.ytbeam.batch.SchemaCheck;
import io.github.ytbeam.launch.Findings;
import io.github.ytbeam.launch.Preflight;
import io.github.ytbeam.launch.Remedies;
import io.github.ytbeam.metrics.StageMetrics;
import io.github.ytbeam.protocol.schema.Column;
import io.github.ytbeam.protocol.schema.ColumnType;
import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonParser;
import io.github.ytbeam.protocol.yson.YsonText;
import io.github.ytbeam.rows.Filler;
import io.github.ytbeam.rows.TypeFit;
import io.github.ytbeam.sorted.model.YtWriteMode;
import io.github.ytbeam.sorted.read.TableClient;
import io.github.ytbeam.source.Source;
import java.io.Serializable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.beam.sdk.annotations.Internal;
import org.apache.beam.sdk.schemas.Schema;

/**
 * Which columns of a table a diff reads, and which of those it compares.
 *
 * @param schema the table's schema as text YSON, in which a column that is not compared is optional
 * @param read the columns to read: all that a write can set
 * @param compared those of them for which the elements have a field
 */
@Internal
public record ComparedColumns(String schema, List<String> read, List<String> compared)
    implements Serializable {

  private static final Remedies.Purpose READING =
      new Remedies.Purpose(
          "check the path",
          "read",
          "The cluster refused to describe the table",
          /* canSkipValidation= */ false);

  /** Asks the cluster for the columns, and refuses the launch if the elements do not fit them. */
  public static ComparedColumns find(Source source, Schema elements, ColumnRoles roles) {
    Findings findings =
        new Findings("Cannot compare with " + source.path() + " on " + source.cluster().address());
    AtomicReference<TableSchema> described = new AtomicReference<>();
    try (TableClient client =
        new TableClient(source.withRetries(Preflight.BRIEFLY), new StageMetrics())) {
      findings.onCluster(
          source.cluster(), READING, () -> described.set(client.describe().schema()));
    }
    findings.refuseIfAny();
    TableSchema table = requireNonNull(described.get());
    ComparedColumns columns = of(table, elements, roles);
    findings.addAll(
        new SchemaCheck(elements, YtWriteMode.OVERWRITE, roles).problemsWith(columns.table()));
    findings.refuseIfAny();
    return columns;
  }

  private static ComparedColumns of(TableSchema table, Schema elements, ColumnRoles roles) {
    List<String> read =
        table.columns().stream()
            .filter(column -> !column.isComputed() && !column.name().equals(Filler.NAME))
            .filter(column -> TypeFit.unsupportedPart(column.type()).isEmpty())
            .map(Column::name)
            .toList();
    Set<String> given =
        elements.getFieldNames().stream()
            .map(field -> roles.fields().columnOf(field, table))
            .filter(roles.inColumnsOf(table).filter()::includes)
            .collect(toSet());
    List<Yson> schema =
        table.columns().stream()
            .map(column -> describe(column, given.contains(column.name())))
            .toList();
    return new ComparedColumns(
        YsonText.write(Yson.of(schema)), read, read.stream().filter(given::contains).toList());
  }

  TableSchema table() {
    return TableSchema.parse(YsonParser.parse(schema));
  }

  private static Yson describe(Column column, boolean isCompared) {
    ColumnType type =
        column.isRequired() && !column.isKey() && !isCompared
            ? new ColumnType.OptionalType(column.type())
            : column.type();
    Map<String, Yson> attributes = new LinkedHashMap<>();
    attributes.put("name", Yson.of(column.name()));
    attributes.put("type_v3", type.toYson());
    Optional.ofNullable(column.sortOrder())
        .ifPresent(order -> attributes.put("sort_order", Yson.of(order)));
    Optional.ofNullable(column.expression())
        .ifPresent(text -> attributes.put("expression", Yson.of(text)));
    return Yson.of(attributes);
  }
}

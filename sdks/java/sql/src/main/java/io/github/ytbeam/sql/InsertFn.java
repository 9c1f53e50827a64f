package io.github.ytbeam.sql;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;
import static io.github.ytbeam.rows.Nullability.isNullable;
import static java.util.Objects.requireNonNull;

import io.github.ytbeam.frontend.FrontEnd;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.Schema.FieldType;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.values.Row;
import org.jspecify.annotations.Nullable;

/**
 * Puts an insert's values back in the table's columns. Calcite hands over the members of a {@code
 * ROW} as if they were columns, and under names that cannot be trusted, so this goes by position.
 */
final class InsertFn extends DoFn<Row, Row> {
  private static final long serialVersionUID = 1L;

  private final Schema columns;

  InsertFn(Schema columns) {
    this.columns = columns;
  }

  @Setup
  public void setUp() {
    FrontEnd.makeWorkersPortable();
  }

  @ProcessElement
  public void processElement(@Element Row flat, OutputReceiver<Row> out) {
    out.output(whole(columns, flat));
  }

  private static Row whole(Schema schema, Row flat) {
    Iterator<@Nullable Object> leaves =
        IntStream.range(0, flat.getFieldCount())
            .<@Nullable Object>mapToObj(flat::getValue)
            .iterator();
    Row row = nest(schema, leaves);
    checkState(
        !leaves.hasNext(), "Beam SQL has given more values than %s has", schema.getFieldNames());
    return row;
  }

  private static Row nest(Schema schema, Iterator<@Nullable Object> leaves) {
    List<@Nullable Object> values = new ArrayList<>();
    for (Schema.Field field : schema.getFields()) {
      Schema members = field.getType().getRowSchema();
      values.add(
          members == null
              ? leaf(field.getType(), leaves.next())
              : struct(field, nest(members, leaves)));
    }
    return Row.withSchema(schema).attachValues(values);
  }

  private static @Nullable Row struct(Schema.Field field, Row members) {
    if (!isNullable(field.getType()) || !isBlank(members)) {
      return members;
    }
    checkArgument(
        hasRequiredMember(members.getSchema()),
        "Beam SQL does not say whether the ROW \"%s\" is null, or has only null members. Declare a"
            + " member NOT NULL to store null, or the ROW NOT NULL to store a row of nulls."
            + " Declared VARCHAR, it is copied as it is",
        field.getName());
    return null;
  }

  private static boolean isBlank(Row row) {
    return row.getValues().stream()
        .allMatch(value -> value == null || (value instanceof Row inner && isBlank(inner)));
  }

  private static boolean hasRequiredMember(Schema members) {
    return members.getFields().stream()
        .map(Schema.Field::getType)
        .anyMatch(
            type ->
                !isNullable(type)
                    && (type.getRowSchema() == null || hasRequiredMember(type.getRowSchema())));
  }

  private static @Nullable Object leaf(FieldType type, @Nullable Object value) {
    if (value instanceof Row row) {
      return whole(requireNonNull(type.getRowSchema()), row);
    } else if (value instanceof Iterable<?> items) {
      FieldType item = requireNonNull(type.getCollectionElementType());
      List<@Nullable Object> nested = new ArrayList<>();
      items.forEach(each -> nested.add(leaf(item, each)));
      return nested;
    }
    return value;
  }
}

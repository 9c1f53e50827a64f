package io.github.ytbeam.sorted.model;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.CharMatcher;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import io.github.ytbeam.protocol.query.Expression;
import io.github.ytbeam.protocol.query.ExpressionParser;
import io.github.ytbeam.protocol.schema.Column;
import io.github.ytbeam.protocol.schema.SimpleType;
import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.protocol.schema.ValueType;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonParser;
import io.github.ytbeam.rows.BadValueException;
import io.github.ytbeam.rows.DerivedTypes;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import org.apache.beam.sdk.schemas.Schema;
import org.jspecify.annotations.Nullable;

/** Makes the schemas of tables that the sink creates. */
final class NewSchemas {
  private static final ImmutableSet<String> FULL_RANGE_HASHES =
      ImmutableSet.of("farm_hash", "bigb_hash");

  private NewSchemas() {}

  /** Only key columns can be required, since a required column would have to be in every update. */
  static Yson derive(@Nullable Schema fields, List<String> key) {
    checkArgument(
        fields != null,
        "With withMutationFn() no schema can be derived: use YtTableSpec.ofSchema()");
    List<Yson> columns = new ArrayList<>();
    for (String name : key) {
      checkArgument(
          fields.hasField(name),
          "YtTableSpec.keyedBy() names \"%s\", but no such field is written",
          name);
      columns.add(column(fields.getField(name)).with("sort_order", Yson.of("ascending")));
    }
    for (Schema.Field field : fields.getFields()) {
      if (!key.contains(field.getName())) {
        columns.add(column(field.withNullable(true)));
      }
    }
    checkArgument(columns.size() > key.size(), "A sorted table needs a column besides its key");
    return Yson.of(columns);
  }

  static Yson withHashColumn(Yson columns) {
    TableSchema schema = TableSchema.parse(columns);
    Column first = schema.columns().get(0);
    String expression = first.expression();
    if (expression != null && first.type().present() == SimpleType.UINT64) {
      checkArgument(
          ExpressionParser.parse(expression) instanceof Expression.Call call
              && FULL_RANGE_HASHES.contains(call.function()),
          "withHashTablets() divides the whole range of uint64, which \"%s\" may not fill; set the"
              + " attribute pivot_keys instead",
          expression);
      return columns;
    }
    List<String> arguments = new ArrayList<>();
    for (Column column : schema.keyColumns()) {
      checkArgument(
          isHashable(column),
          "withHashTablets() cannot hash the key column \"%s\" of type %s; give a schema that begins"
              + " with a hash of other columns in YtTableSpec.ofSchema()",
          column.name(),
          column.type());
      arguments.add("[" + column.name() + "]");
    }
    String name = "hash";
    while (schema.indexOf(name) >= 0) {
      name = "_" + name;
    }
    Yson hash =
        YsonParser.parse("{type=uint64;sort_order=ascending}")
            .with("name", Yson.of(name))
            .with("expression", Yson.of("farm_hash(" + String.join(", ", arguments) + ")"));
    return Yson.of(ImmutableList.<Yson>builder().add(hash).addAll(columns.asList()).build())
        .withAttributes(columns.attributes());
  }

  private static boolean isHashable(Column column) {
    return !column.isComputed()
        && CharMatcher.anyOf("[]").matchesNoneOf(column.name())
        && EnumSet.of(ValueType.INT64, ValueType.UINT64, ValueType.BOOLEAN, ValueType.STRING)
            .contains(column.type().valueType());
  }

  private static Yson column(Schema.Field field) {
    try {
      return Yson.of(
          ImmutableMap.of(
              "name",
              Yson.of(field.getName()),
              "type_v3",
              DerivedTypes.of(field.getType()).toYson()));
    } catch (BadValueException e) {
      throw new IllegalArgumentException(
          "No column type follows from field \""
              + field.getName()
              + "\": "
              + e.getMessage()
              + "; use YtTableSpec.ofSchema()",
          e);
    }
  }
}

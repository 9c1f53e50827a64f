package io.github.ytbeam.batch;

import com.google.common.collect.Sets;
import io.github.ytbeam.frontend.OptionName;
import io.github.ytbeam.protocol.schema.Column;
import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.rows.Filler;
import io.github.ytbeam.rows.TypeFit;
import io.github.ytbeam.sorted.model.YtWriteMode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.beam.sdk.annotations.Internal;
import org.apache.beam.sdk.schemas.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Compares what is known of the elements at launch with a table's schema.
 *
 * @param elements their Beam schema, or null if a function makes mutations of them
 */
@Internal
public record SchemaCheck(@Nullable Schema elements, YtWriteMode mode, ColumnRoles roles) {
  private static final int MAX_NAMES_SHOWN = 20;

  public List<String> problemsWith(TableSchema table) {
    return new SchemaCheck(elements, mode, roles.inColumnsOf(table)).compareWith(table);
  }

  private List<String> compareWith(TableSchema table) {
    List<String> problems = new ArrayList<>();
    Map<String, Schema.Field> fields = fieldsByColumn(table, problems);
    for (Column column : table.columns()) {
      if (!column.isComputed()
          && (column.isKey() || isVersion(column) || mode != YtWriteMode.DELETE)) {
        problemWith(column, fields.get(column.name()))
            .ifPresent(why -> problems.add(quote("Column", column.name()) + why));
      }
    }
    for (String name : roles.filter().names()) {
      if (table.indexOf(name) < 0 && !roles.fields().ignores(name, table.names())) {
        problems.add(
            quote("Column", name)
                + "is to be written but is not in the table; "
                + roles
                    .fields()
                    .caseRemedy(name, table.names())
                    .orElse("add it, or correct " + OptionName.COLUMN_FILTER.inAnyFrontEnd()));
      }
    }
    problems.addAll(roles.problemsWith(table));
    table
        .columns()
        .forEach(column -> roles.aggregates().problemIfUndecided(column).ifPresent(problems::add));
    for (String name : roles.aggregates().names()) {
      if (table.indexOf(name) >= 0
          && (!roles.filter().includes(name) || (elements != null && !fields.containsKey(name)))) {
        problems.add(
            String.format(
                "%sis in %s, but would get no deltas; the elements and any column filter must have"
                    + " it",
                quote("Column", name), OptionName.AGGREGATE_COLUMNS.inAnyFrontEnd()));
      }
    }
    if (elements != null) {
      addFieldProblems(fields.keySet(), table, problems);
    }
    return problems;
  }

  /** Maps each column's name to its field. A field without a column is under its own name. */
  private Map<String, Schema.Field> fieldsByColumn(TableSchema table, List<String> problems) {
    Map<String, Schema.Field> fields = new LinkedHashMap<>();
    for (Schema.Field field : elements == null ? List.<Schema.Field>of() : elements.getFields()) {
      String column = roles.fields().columnOf(field.getName(), table);
      Schema.Field other = fields.put(column, field);
      if (other != null && roles.filter().includes(column)) {
        problems.add(
            "Drop one field: " + TypeFit.sharedName(other.getName(), field.getName(), column));
      }
    }
    return fields;
  }

  private Optional<String> problemWith(Column column, Schema.@Nullable Field field) {
    String role =
        column.isKey()
            ? "is part of the key"
            : isVersion(column) ? "is the version" : "is required";
    boolean needed =
        column.isKey() || ((column.isRequired() || isVersion(column)) && elements != null);
    if (!roles.filter().includes(column.name())) {
      return needed
          ? Optional.of(role + "; add it to " + OptionName.COLUMN_FILTER.inAnyFrontEnd())
          : Optional.empty();
    }
    if (elements != null && field == null) {
      if (!needed && roles.filter().names().isEmpty()) {
        return Optional.empty();
      }
      return Optional.of(
          (needed ? role : "is in " + OptionName.COLUMN_FILTER.inAnyFrontEnd())
              + ", but the elements have no such field; add the field, or rename one to match");
    }
    Optional<String> unsupported = TypeFit.unsupportedPart(column.type());
    if (unsupported.isPresent()) {
      return Optional.of(
          "cannot be written: "
              + unsupported.get()
              + (needed
                  ? "; change its type"
                  : "; leave it out with " + OptionName.COLUMN_FILTER.inAnyFrontEnd()));
    }
    return field == null
        ? Optional.empty()
        : new TypeFit(roles.fields().inside(field.getName()))
            .misfit(field.getType(), column.type())
            .map(
                why ->
                    "does not fit its field: "
                        + why
                        + (why.contains("; ") ? "" : "; convert the field first"));
  }

  private void addFieldProblems(Set<String> fields, TableSchema table, List<String> problems) {
    List<String> unfilled =
        table.columns().stream()
            .filter(column -> !column.isComputed())
            .map(Column::name)
            .filter(name -> !fields.contains(name))
            .toList();
    boolean hasData = false;
    for (String field : Sets.filter(fields, roles.filter()::includes)) {
      int index = table.indexOf(field);
      boolean isUnknown = index < 0 && !roles.fields().ignores(field, table.names());
      if (isUnknown && roles.filter().names().isEmpty() && mode != YtWriteMode.DELETE) {
        problems.add(
            String.format(
                "%shas no column; %s, or leave the field out with %s. The columns that no field has"
                    + " are %s",
                quote("Field", field),
                roles
                    .fields()
                    .caseRemedy(field, table.names())
                    .orElse(
                        "add the column, use " + OptionName.IGNORE_UNKNOWN_FIELDS.inAnyFrontEnd()),
                OptionName.COLUMN_FILTER.inAnyFrontEnd(),
                unfilled.stream().limit(MAX_NAMES_SHOWN).toList()));
      }
      hasData |= isUnknown || index >= table.keyColumns().size();
    }
    if (mode == YtWriteMode.UPDATE && !hasData && !Filler.isIn(table)) {
      problems.add(
          "An update needs a column besides the key; add one, or use the write mode OVERWRITE");
    } else if (table.keyColumns().isEmpty() && !hasData) {
      problems.add(
          "No field has a column, so every row would be empty. The columns are " + table.names());
    }
  }

  private boolean isVersion(Column column) {
    return roles.version().contains(column.name());
  }

  private static String quote(String what, String name) {
    return what + " \"" + name + "\" ";
  }
}

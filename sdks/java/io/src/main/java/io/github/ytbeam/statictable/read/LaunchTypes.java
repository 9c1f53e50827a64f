package io.github.ytbeam.statictable.read;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.ImmutableMap;
import io.github.ytbeam.frontend.FrontEnd;
import io.github.ytbeam.protocol.schema.Column;
import io.github.ytbeam.protocol.schema.ColumnType;
import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.protocol.yson.YsonParser;
import io.github.ytbeam.protocol.yson.YsonText;
import io.github.ytbeam.rows.TypeChange;
import io.github.ytbeam.source.RowShape;
import java.io.Serializable;
import java.util.List;

/**
 * The column types at launch, against which each table is checked. Without the check, a text field
 * would take a column of nearly any other type, in a form that the user has not asked for.
 *
 * @param types as YSON text, by column
 */
record LaunchTypes(ImmutableMap<String, String> types) implements Serializable {
  /** Checks nothing. It serves a read whose fields the user has given in a schema. */
  static final LaunchTypes ANY = new LaunchTypes(ImmutableMap.of());

  static LaunchTypes of(TableSchema table, RowShape shape) {
    List<String> read = shape.columnsIn(table);
    return new LaunchTypes(
        table.columns().stream()
            .filter(column -> read.contains(column.name()))
            .collect(
                ImmutableMap.toImmutableMap(
                    Column::name, column -> YsonText.write(column.type().toYson()))));
  }

  void checkKeptBy(String path, TableSchema table) {
    for (Column column : table.columns()) {
      String text = types.get(column.name());
      if (text != null) {
        ColumnType expected = ColumnType.parse(YsonParser.parse(text));
        checkState(
            TypeChange.keepsMeaning(column.type(), expected),
            "Cannot read %s. Its column \"%s\" is %s, but was %s at launch; "
                + FrontEnd.phrase(
                    "choose a type for both with withSchema()",
                    "read the tables of each type in a step of their own"),
            path,
            column.name(),
            column.type(),
            expected);
      }
    }
  }
}

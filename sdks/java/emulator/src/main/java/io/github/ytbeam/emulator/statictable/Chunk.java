package io.github.ytbeam.emulator.statictable;

import static io.github.ytbeam.emulator.error.Refusal.check;

import io.github.ytbeam.emulator.schema.LazyLists;
import io.github.ytbeam.emulator.schema.Rowset;
import io.github.ytbeam.protocol.schema.ColumnType.Member;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonParser;
import java.util.List;

/**
 * The rows of one write, at least one. Tables share chunks, so concatenation copies no rows.
 *
 * @param columns those of the schema, and then any others that the rows have
 * @param stored for each row, the binary YSON of each value behind its column's position; empty if
 *     the rows have been discarded
 */
record Chunk(
    StaticSchema schema,
    List<Member> columns,
    List<byte[]> stored,
    int rowCount,
    long weight,
    List<Yson> firstKey,
    List<Yson> lastKey) {

  /** Returns rows that are decoded on access, with a Java null for a column that one lacks. */
  Rowset rows() {
    return new Rowset(columns, LazyLists.of(rowCount, this::decode));
  }

  boolean isDiscarded() {
    return stored.isEmpty();
  }

  void checkIsKept() {
    check(!isDiscarded(), "The rows have been discarded, and cannot be read");
  }

  Chunk discarded() {
    return new Chunk(schema, columns, List.of(), rowCount, weight, firstKey, lastKey);
  }

  private Yson[] decode(int index) {
    checkIsKept();
    Yson[] row = new Yson[columns.size()];
    YsonParser parser = new YsonParser(stored.get(index));
    while (!parser.atEnd()) {
      int position = (int) parser.readLong();
      row[position] = parser.readNode();
    }
    return row;
  }
}

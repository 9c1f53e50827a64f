package io.github.ytbeam.benchmark;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import io.github.ytbeam.protocol.key.FarmHash;
import io.github.ytbeam.protocol.schema.Column;
import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonParser;
import io.github.ytbeam.random.YtRandomIO;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.values.Row;

/** The table and the rows that every contender gets. */
final class Workload {
  static final String TABLE = "//tmp/benchmark";

  static final String TOMBSTONES = TABLE + ".tombstones";
  static final String TOMBSTONE_SCHEMA =
      """
      [{name=hash;type=uint64;sort_order=ascending;expression="farm_hash(key_digest)"};
       {name=table_path;type=string;sort_order=ascending};
       {name=key_digest;type=string;sort_order=ascending};{name=version;type=any}]
      """;

  /** No key comes twice, so any column will do as the version. */
  static final String VERSION = "items";

  private static final String HASH =
      "{name=hash;type=uint64;sort_order=ascending;expression=\"farm_hash(id)\"};";
  private static final String COLUMNS =
      """
      {name=id;type=int64;sort_order=ascending};{name=customer;type=utf8};{name=note;type=utf8};
      {name=items;type=int64};{name=total;type=double};{name=paid;type=boolean}
      """;

  private Workload() {}

  static String schema(boolean skewed) {
    return "[" + (skewed ? "" : HASH) + COLUMNS + "]";
  }

  static String queueSchema() {
    return schema(true).replace(";sort_order=ascending", "");
  }

  /** Returns the columns that the rows have. */
  static List<String> columns() {
    return Lists.transform(
        TableSchema.parse(YsonParser.parse(schema(true))).columns(), Column::name);
  }

  /** The keys are all different, so a sink has none to merge and the count must come out. */
  static String skewedPivots(int tablets) {
    long coldKeys = Long.MAX_VALUE / 5;
    return IntStream.range(1, tablets)
        .mapToObj(i -> "[" + coldKeys / (tablets - 1) * i + "]")
        .collect(joining(";", "[[];", "]"));
  }

  static YtRandomIO.Read source(Contender contender, int partitions) {
    YtRandomIO.Read source =
        YtRandomIO.read()
            .withSchema(schema(false))
            .withRowSize(contender.scenario().rowBytes())
            .withRowCount(contender.rows())
            .withPartitions(partitions);
    return contender.scenario().streaming() ? source.asUnbounded() : source;
  }

  static Stream<Row> rows(Contender contender) {
    return LongStream.range(0, contender.rows()).mapToObj(source(contender, 1).rowByNumber());
  }

  /** Returns what the emulator's checksum must come to. */
  static long checksum(Contender contender) {
    return rows(contender)
        .parallel()
        .map(Workload::toMap)
        .mapToLong(row -> FarmHash.of(List.copyOf(row.asMap().values())))
        .sum();
  }

  /** Converts a row as a user who knows its types would, with no checks. */
  static Yson toMap(Row row) {
    Map<String, Yson> map = new LinkedHashMap<>();
    List<Schema.Field> fields = row.getSchema().getFields();
    for (int i = 0; i < fields.size(); i++) {
      Object value = requireNonNull(row.getValue(i));
      map.put(
          fields.get(i).getName(),
          switch (fields.get(i).getType().getTypeName()) {
            case INT64 -> Yson.of((long) (Long) value);
            case DOUBLE -> Yson.of((double) (Double) value);
            case BOOLEAN -> Yson.of((boolean) (Boolean) value);
            default -> Yson.of((String) value);
          });
    }
    return Yson.of(map);
  }
}

package io.github.ytbeam.it.changes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.github.ytbeam.changes.YtChangeRecord;
import java.util.List;
import java.util.stream.Stream;

/**
 * Makes the records of one table as Debezium's JSON converter writes them. Quotes are written as '.
 */
record Events(String table, String fields) {
  static final String ID = "{'field':'id','type':'int64','optional':false}";
  static final String PLACEHOLDER = "__debezium_unavailable_value";
  private static final long START_MICROS = 1_700_000_000_000_000L;

  static Events of(String table, String... otherFields) {
    return new Events(
        table, Stream.concat(Stream.of(ID), Stream.of(otherFields)).collect(joining(",")));
  }

  static String field(String name, String type) {
    return "{'field':'%s','type':'%s','optional':true}".formatted(name, type);
  }

  static String named(String name, String type, String logicalName) {
    return field(name, type).replace("}", ",'name':'" + logicalName + "'}");
  }

  Events withoutSchemas() {
    return new Events(table, null);
  }

  /** Takes the row's columns other than {@code id}, each with a comma before it. */
  YtChangeRecord write(long offset, String op, long id, String columns) {
    return at(0, offset, offset, op, id, columns);
  }

  YtChangeRecord delete(long offset, long id) {
    return write(offset, "d", id, "");
  }

  YtChangeRecord truncate(long offset) {
    return YtChangeRecord.of(0, offset, null, value("t", "null", offset, offset));
  }

  /** Returns the three records of a change of key, which is committed at one second. */
  List<YtChangeRecord> move(long offset, long committed, long from, long to, String columns) {
    return List.of(
        YtChangeRecord.of(0, offset, key(from), value("d", "null", committed, offset))
            .withHeader("__debezium.newkey", key(to)),
        YtChangeRecord.of(0, offset + 1, key(from), null),
        YtChangeRecord.of(
                0,
                offset + 2,
                key(to),
                value("c", "{'id':" + to + columns + "}", committed, offset + 2))
            .withHeader("__debezium.oldkey", key(from)));
  }

  YtChangeRecord at(int partition, long offset, long second, String op, long id, String columns) {
    return YtChangeRecord.of(
        partition,
        offset,
        key(id),
        value(op, op.equals("d") ? "null" : "{'id':" + id + columns + "}", second, second));
  }

  private byte[] key(long id) {
    return json("{'id':" + id + "}", ID);
  }

  private byte[] value(String op, String after, long committed, long captured) {
    return json(
        "{'op':'%s','after':%s,'ts_us':%d,'source':{'connector':'postgresql','schema':'public','table':'%s','ts_us':%d}}"
            .formatted(
                op,
                after,
                START_MICROS + captured * 1_000_000,
                table,
                START_MICROS + committed * 1_000_000),
        "{'field':'after','type':'struct','fields':[" + fields + "]}");
  }

  private byte[] json(String payload, String schemaFields) {
    String json =
        fields == null
            ? payload
            : "{'schema':{'type':'struct','fields':[%s]},'payload':%s}"
                .formatted(schemaFields, payload);
    return json.replace('\'', '"').getBytes(UTF_8);
  }
}

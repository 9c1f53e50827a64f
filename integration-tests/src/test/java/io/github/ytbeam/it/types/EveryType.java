package io.github.ytbeam.it.types;

import static java.util.stream.Collectors.joining;
import static org.apache.beam.sdk.schemas.Schema.FieldType.logicalType;

import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.Schema.Field;
import org.apache.beam.sdk.schemas.Schema.FieldType;
import org.apache.beam.sdk.schemas.logicaltypes.EnumerationType;
import org.apache.beam.sdk.schemas.logicaltypes.NanosDuration;
import org.apache.beam.sdk.schemas.logicaltypes.NanosInstant;
import org.apache.beam.sdk.schemas.logicaltypes.OneOfType;
import org.apache.beam.sdk.schemas.logicaltypes.SqlTypes;
import org.apache.beam.sdk.values.Row;

/** A table with a column of every supported type, two rows for it, and what they must become. */
public final class EveryType {
  public static final String TABLE =
      """
      [{name=id;type_v3=int64;sort_order=ascending};
       {name=int8;type=int8};{name=int16;type=int16};{name=int32;type=int32};
       {name=int64;type=int64};{name=uint8;type=uint8};{name=uint16;type=uint16};
       {name=uint32;type=uint32};{name=uint64;type=uint64};
       {name=float32;type=float};{name=float64;type=double};{name=flag;type=boolean};
       {name=bytes;type=string};{name=text;type=utf8};{name=label;type=utf8};
       {name=json;type=json};{name=uuid;type=uuid};
       {name=date;type=date};{name=datetime;type=datetime};{name=timestamp;type=timestamp};
       {name=interval;type=interval};{name=date32;type=date32};{name=datetime64;type=datetime64};
       {name=timestamp64;type=timestamp64};{name=interval64;type=interval64};
       {name=any;type=any};{name=nothing;type=null};{name=empty;type=void};
      """
          + optional("decimal4", "decimal;precision=5;scale=4")
          + optional("decimal8", "decimal;precision=10;scale=2")
          + optional("decimal16", "decimal;precision=35;scale=0")
          + optional("decimal32", "decimal;precision=76;scale=6")
          + optional("twice", "optional;item=int32")
          + optional("tagged", "tagged;tag=kind;item=utf8")
          + optional("list", "list;item=uint8")
          + optional(
              "struct",
              "struct;members=[{name=x;type=uint8};{name=y;type={type_name=optional;item=utf8}}]")
          + optional("tuple", "tuple;elements=[{type=int8};{type={type_name=optional;item=utf8}}]")
          + optional("dict", "dict;key=uint16;value=utf8")
          + optional("named", "variant;members=[{name=count;type=int8};{name=word;type=utf8}]")
          + optional("unnamed", "variant;elements=[{type=int8};{type=utf8}]")
          + "]";

  /** The first row as YTsaurus must hold it. */
  public static final String STORED =
      """
      {id=1;int8=-128;int16=32767;int32=-2147483648;int64=-9223372036854775808;
       uint8=255u;uint16=65535u;uint32=4294967295u;uint64=18446744073709551615u;
       float32=0.10000000149011612;float64=0.1;flag=%true;
       bytes="\\xff\\x00";text="é😀";label=MONDAY;json="{\\"a\\":[1]}";
       uuid="\\x01\\x10\\x20\\x30\\x40\\x50\\x60\\x70\\x80\\x90\\xa0\\xb0\\xc0\\xd0\\xe0\\xf0";
       date=49672u;datetime=4291747199u;timestamp=1715938200123456u;interval=-3600000001;
       date32=-1;datetime64=-2208988800;timestamp64=-1;interval64=8640000000000000;
       any={x=1;y=#};nothing=#;empty=#;twice=[7];tagged=image;list=[1u;2u];struct={x=1u;y=#};
       tuple=[1;#];dict=[[5u;five]];named=[word;hi];unnamed=[1;hi];
      """
          + bytes("decimal4", "7fff95d2")
          + bytes("decimal8", "800000000000013a")
          + bytes("decimal16", "8013426172c74d822b878fe7ffffffff")
          + bytes("decimal32", "7f" + "ff".repeat(31))
          + "}";

  private static final Schema POINT =
      Schema.builder().addInt32Field("x").addNullableStringField("y").build();
  private static final EnumerationType DAY = EnumerationType.create("SUNDAY", "MONDAY");
  private static final OneOfType CHOICE =
      OneOfType.create(Field.of("count", FieldType.INT32), Field.of("word", FieldType.STRING));
  private static final List<Cell> CELLS = cells();

  public static final Schema SCHEMA =
      CELLS.stream().map(cell -> Field.nullable(cell.name, cell.type)).collect(Schema.toSchema());

  /** The second row as YTsaurus must hold it. */
  public static final String STORED_NULLS =
      CELLS.stream().skip(1).map(cell -> cell.name + "=#").collect(joining(";", "{id=2;", "}"));

  private record Cell(String name, FieldType type, Object value) {}

  private EveryType() {}

  /** Returns a row of values, and a row of nulls. */
  public static List<Row> rows() {
    return List.of(
        Row.withSchema(SCHEMA).addValues(CELLS.stream().map(Cell::value).toList()).build(),
        Row.withSchema(SCHEMA).withFieldValue("id", 2L).build());
  }

  private static List<Cell> cells() {
    Row point = Row.withSchema(POINT).addValues(1, null).build();
    FieldType duration = logicalType(new NanosDuration());
    return List.of(
        new Cell("id", FieldType.INT64, 1L),
        new Cell("int8", FieldType.BYTE, Byte.MIN_VALUE),
        new Cell("int16", FieldType.INT16, Short.MAX_VALUE),
        new Cell("int32", FieldType.INT32, Integer.MIN_VALUE),
        new Cell("int64", FieldType.INT64, Long.MIN_VALUE),
        new Cell("uint8", FieldType.INT16, (short) 255),
        new Cell("uint16", FieldType.INT32, 65_535),
        new Cell("uint32", FieldType.INT64, 4_294_967_295L),
        new Cell("uint64", FieldType.DECIMAL, new BigDecimal("18446744073709551615")),
        new Cell("float32", FieldType.FLOAT, 0.1f),
        new Cell("float64", FieldType.DOUBLE, 0.1),
        new Cell("flag", FieldType.BOOLEAN, true),
        new Cell("bytes", FieldType.BYTES, new byte[] {-1, 0}),
        new Cell("text", FieldType.STRING, "é😀"),
        new Cell("label", logicalType(DAY), DAY.valueOf("MONDAY")),
        new Cell("json", FieldType.STRING, "{\"a\":[1]}"),
        new Cell(
            "uuid",
            logicalType(SqlTypes.UUID),
            UUID.fromString("30201001-5040-7060-8090-a0b0c0d0e0f0")),
        new Cell("date", logicalType(SqlTypes.DATE), LocalDate.of(2105, 12, 31)),
        new Cell(
            "datetime", FieldType.DATETIME, org.joda.time.Instant.parse("2105-12-31T23:59:59Z")),
        new Cell(
            "timestamp",
            logicalType(SqlTypes.TIMESTAMP),
            Instant.parse("2024-05-17T09:30:00.123456Z")),
        new Cell("interval", duration, Duration.ofHours(-1).minusNanos(1000)),
        new Cell("date32", logicalType(SqlTypes.DATE), LocalDate.of(1969, 12, 31)),
        new Cell("datetime64", logicalType(SqlTypes.DATETIME), LocalDateTime.of(1900, 1, 1, 0, 0)),
        new Cell("timestamp64", logicalType(new NanosInstant()), Instant.EPOCH.minusNanos(1000)),
        new Cell("interval64", duration, Duration.ofDays(100_000)),
        new Cell("decimal4", FieldType.DECIMAL, new BigDecimal("-2.7182")),
        new Cell("decimal8", FieldType.DECIMAL, new BigDecimal("3.14")),
        new Cell("decimal16", FieldType.DECIMAL, new BigDecimal("9".repeat(35))),
        new Cell("decimal32", FieldType.DECIMAL, new BigDecimal("-0.000001")),
        new Cell("any", FieldType.row(POINT), point),
        new Cell("nothing", FieldType.STRING, null),
        new Cell("empty", FieldType.STRING, null),
        new Cell("twice", FieldType.INT32, 7),
        new Cell("tagged", FieldType.STRING, "image"),
        new Cell("list", FieldType.array(FieldType.INT32), List.of(1, 2)),
        new Cell("struct", FieldType.row(POINT), point),
        new Cell("tuple", FieldType.row(POINT), point),
        new Cell("dict", FieldType.map(FieldType.INT32, FieldType.STRING), Map.of(5, "five")),
        new Cell("named", logicalType(CHOICE), CHOICE.createValue("word", "hi")),
        new Cell("unnamed", logicalType(CHOICE), CHOICE.createValue("word", "hi")));
  }

  /** Returns an optional column, given what follows {@code type_name=} in its item. */
  static String optional(String name, String item) {
    return "{name=" + name + ";type_v3={type_name=optional;item={type_name=" + item + "}}};";
  }

  private static String bytes(String name, String hex) {
    return name + "=\"" + hex.replaceAll("..", "\\\\x$0") + "\";";
  }
}

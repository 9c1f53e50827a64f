package io.github.ytbeam.it.types;

import static io.github.ytbeam.it.harness.TestCluster.rooted;
import static java.util.Comparator.comparing;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.containsInAnyOrder;
import static org.hamcrest.Matchers.containsString;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import io.github.ytbeam.YtConnection;
import io.github.ytbeam.YtTransport;
import io.github.ytbeam.it.harness.Collector;
import io.github.ytbeam.it.harness.Mode;
import io.github.ytbeam.it.harness.SinkTest;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.sorted.YtSortedRead;
import io.github.ytbeam.sorted.YtSortedTableIO;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.LongStream;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.logicaltypes.OneOfType;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.Reshuffle;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.Row;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;
import org.junit.runners.Parameterized.Parameters;

/** What the sink writes reads back equal, on both transports. */
@RunWith(Parameterized.class)
public class ReadTypesTest extends SinkTest {
  private static final String FROM = rooted("//tmp/from");
  private static final String TO = rooted("//tmp/to");
  private static final String ID = "[{name=id;type=int64;sort_order=ascending};";

  private final YtConnection yt;

  @Parameters(name = "{0}")
  public static YtTransport[] transports() {
    return YtTransport.values();
  }

  public ReadTypesTest(YtTransport transport) {
    super(Mode.DIRECT_BATCH);
    yt = connection.withTransport(transport);
  }

  @Test
  public void everyTypeReadsBackAsItWasWritten() {
    cluster.createTable(FROM, EveryType.TABLE);
    pipeline
        .apply(Create.of(EveryType.rows()).withRowSchema(EveryType.SCHEMA))
        .apply(this.<Row>writeTo(FROM));
    run();

    Collector<Row> scanned = Collector.of(pipeline.apply(read()));
    Collector<KV<Long, Row>> found =
        Collector.of(
            pipeline
                .apply(Create.of(1L, 2L))
                .apply(
                    YtSortedTableIO.<Long>lookup()
                        .withConnection(yt)
                        .from(FROM)
                        .withKeyFn(id -> Map.of("id", id))));
    run();

    List<Row> rows =
        scanned.values().stream().sorted(comparing(row -> row.getInt64("id"))).toList();
    assertThat(found.values(), containsInAnyOrder(KV.of(1L, rows.get(0)), KV.of(2L, rows.get(1))));
    // These were written from other Beam types than a read chooses.
    Map<String, Object> otherwise =
        Map.of(
            "label", "MONDAY",
            "datetime", Instant.parse("2105-12-31T23:59:59Z"),
            "datetime64", Instant.parse("1900-01-01T00:00:00Z"),
            "any", "{\"x\"=1;\"y\"=#}",
            "twice", "[7]",
            "list", List.of((short) 1, (short) 2),
            "struct", Arrays.asList((short) 1, null),
            "tuple", Arrays.asList((byte) 1, null),
            "dict", List.of(List.of(5, "five")));
    for (String name : EveryType.SCHEMA.getFieldNames()) {
      Object expected = otherwise.getOrDefault(name, EveryType.rows().get(0).getValue(name));
      assertTrue(
          name + " is " + rows.get(0).getValue(name),
          Objects.deepEquals(plain(expected), plain(rows.get(0).getValue(name))));
      assertEquals(name, name.equals("id") ? (Object) 2L : null, rows.get(1).getValue(name));
    }
  }

  @Test
  public void aCopyOfEveryTypeIsIdentical() {
    assertCopied(EveryType.TABLE, EveryType.STORED + ";" + EveryType.STORED_NULLS);
  }

  @Test
  public void aCopyKeepsWhatBeamsOwnTypesWouldLose() {
    assertCopied(
        "[{name=hash;type=uint64;sort_order=ascending;expression=\"farm_hash(id)\"};"
            + "{name=id;type=int64;sort_order=ascending};{name=any;type=any};{name=real;type=double};"
            + "{name=far;type=timestamp64};{name=long;type=interval64};{name=day;type=date32};{name=uuid;type=uuid};"
            + EveryType.optional("twice", "optional;item=int32")
            + EveryType.optional("dict", "dict;key=string;value=yson")
            + EveryType.optional("unit", "struct;members=[]")
            + EveryType.optional(
                "flag", "variant;members=[{name=off;type=void};{name=on;type=int8}]")
            + EveryType.optional(
                "deep", "list;item={type_name=optional;item={type_name=optional;item=utf8}}")
            + "]",
        """
        {id=1;any=[<unit=kg>5u;5;5.0;"\\xff";%nan;{}];real=-0.0;twice=[#];dict=[[z;1];["\\xff";#];[z;{a=1}]];unit={};
         flag=[off;#];deep=[#;[#];[x]];far=-4611669897600000000;long=-9223339708800000000;day=-53375809;
         uuid="\\xff\\xfe\\xfd\\xfc\\xfb\\xfa\\xf9\\xf8\\xf7\\xf6\\xf5\\xf4\\xf3\\xf2\\xf1\\xf0"};
        {id=2;any="{a=1}";real=%nan;dict=[];flag=[on;1];deep=[];far=4611669811199999999;long=9223339708800000000;day=53375807};
        {id=3;any=[<only=attributes>#]}
        """);
  }

  @Test
  public void aSchemaChoosesOtherTypes() {
    cluster.createTable(FROM, EveryType.TABLE);
    cluster.insertRows(FROM, EveryType.STORED);
    Schema schema =
        Schema.builder()
            .addInt32Field("id")
            .addStringField("decimal8")
            .addStringField("timestamp")
            .addDateTimeField("datetime")
            .addStringField("uint64")
            .addStringField("struct")
            .addMapField("dict", Schema.FieldType.INT64, Schema.FieldType.STRING)
            .build();

    Collector<Row> rows =
        Collector.of(pipeline.apply(read().withSchema(schema).withoutValidation()));
    run();

    assertEquals(
        List.of(
            Row.withSchema(schema)
                .addValues(
                    1,
                    "3.14",
                    "2024-05-17T09:30:00.123456Z",
                    org.joda.time.Instant.parse("2105-12-31T23:59:59Z"),
                    "18446744073709551615",
                    "{\"x\"=1u;\"y\"=#}",
                    Map.of(5L, "five"))
                .build()),
        rows.values());
  }

  @Test
  public void aValueThatItsFieldCannotHoldFailsTheJob() {
    cluster.createTable(
        FROM,
        ID
            + "{name=big;type=uint64};{name=raw;type=string};{name=at;type=timestamp};{name=none;type=int64};"
            + EveryType.optional("nan", "decimal;precision=3;scale=2")
            + EveryType.optional("dict", "dict;key=int64;value=int64")
            + "]");
    cluster.insertRows(
        FROM,
        "{id=128;big=9223372036854775808u;raw=\"\\xff\";at=1u;nan=\"\\xff\\xff\\xff\\xff\";dict=[[1;1];[1;2]]}");

    assertFails(Schema.builder().addByteField("id"), "outside the range of int8");
    assertFails(Schema.builder().addInt64Field("big"), "outside the range of int64");
    assertFails(Schema.builder().addStringField("raw"), "the bytes are not UTF-8");
    assertFails(Schema.builder().addDateTimeField("at"), "finer than its field");
    assertFails(Schema.builder().addInt64Field("none"), "the field is not nullable");
    assertFails(Schema.builder().addDecimalField("nan"), "NaN or infinite");
    assertFails(
        Schema.builder().addMapField("dict", Schema.FieldType.INT64, Schema.FieldType.INT64),
        "has a key twice");
  }

  @Test
  public void aFloatKeyIsNeverRounded() {
    cluster.createTable(FROM, "[{name=id;type=float;sort_order=ascending};{name=n;type=float}]");
    cluster.insertRows(FROM, "{id=0.1;n=0.1}");

    Collector<Row> rows = Collector.of(pipeline.apply(read()));
    run();

    assertEquals(List.<Object>of(0.1, 0.1f), rows.values().get(0).getValues());
  }

  @Test
  public void keysOfEveryKindArePagedExactly() {
    String name = "odd `na\\me] {x}";
    String schema =
        "[{name="
            + Yson.of(name)
            + ";type=double;sort_order=ascending};{name=flag;type=boolean;sort_order=ascending};"
            + "{name=select;type=string;sort_order=ascending};{name=n;type=int64}]";
    List<String> rows = new ArrayList<>();
    for (String real :
        List.of(
            "#",
            "%-inf",
            "-1e-9",
            "0.0",
            "1e-9",
            "2e-9",
            "0.1234564",
            "0.1234566",
            "1e300",
            "%inf")) {
      for (String flag : List.of("#", "%false", "%true")) {
        for (String text : List.of("#", "\"\"", "\"\\\" or true\"", "\"\\xff\\x00\"")) {
          rows.add(
              "{%s=%s;flag=%s;select=%s;n=%d}"
                  .formatted(Yson.of(name), real, flag, text, rows.size()));
        }
      }
    }
    cluster.createTable(FROM, schema);
    cluster.reshardTable(FROM, "[[];[#;%true];[%-inf];[1e-9;#;\"\"];[0.1234565];[%inf;%false]]");
    cluster.insertRows(FROM, String.join(";", rows));

    Collector<Row> read = Collector.of(pipeline.apply(read()));
    run();

    assertEquals(
        LongStream.range(0, rows.size()).boxed().toList(),
        read.values().stream().map(row -> row.getInt64("n")).sorted().toList());
  }

  private void assertFails(Schema.Builder field, String reason) {
    pipeline = newPipeline();
    pipeline.apply(read().withSchema(field.build()));
    assertThat(
        failure(),
        allOf(
            containsString(
                "Cannot read a row of " + FROM + ". Column \"" + field.build().nameOf(0)),
            containsString(reason)));
  }

  private void assertCopied(String schema, String rows) {
    cluster.createTable(FROM, schema);
    cluster.createTable(TO, schema);
    cluster.insertRows(FROM, rows);

    // The shuffle puts every value through its coder.
    pipeline
        .apply(read())
        .apply(Reshuffle.viaRandomKey())
        .apply(this.<Row>writeTo(TO).withConnection(yt));
    run();

    assertEquals(rows.split("\\{id=").length - 1, cluster.readTable(TO).size());
    assertEquals(dump(FROM), dump(TO));
  }

  private String dump(String table) {
    return cluster.execute("select_rows", "{query=\"* from [" + table + "] limit 100\"}");
  }

  private YtSortedRead read() {
    return YtSortedTableIO.read().withConnection(yt).from(FROM);
  }

  private static Object plain(Object value) {
    if (value instanceof Row row) {
      return plain(row.getValues());
    } else if (value instanceof OneOfType.Value choice) {
      return List.of(choice.getCaseType().getValue(), choice.getValue());
    }
    return value instanceof List<?> items
        ? items.stream().map(ReadTypesTest::plain).toList()
        : value;
  }
}

package io.github.ytbeam.it.producers;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.both;
import static org.hamcrest.Matchers.containsInAnyOrder;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.startsWith;
import static org.junit.Assert.assertEquals;

import com.google.common.collect.Lists;
import com.google.protobuf.ByteString;
import com.google.protobuf.UInt64Value;
import io.github.ytbeam.it.harness.Collector;
import io.github.ytbeam.it.harness.ValuesTest;
import io.github.ytbeam.it.producers.proto.EveryType;
import io.github.ytbeam.it.producers.proto.Part;
import io.github.ytbeam.it.producers.proto.State;
import io.github.ytbeam.sorted.YtSortedTableIO;
import io.github.ytbeam.sorted.model.YtTableSpec;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.apache.beam.runners.direct.DirectOptions;
import org.apache.beam.sdk.extensions.protobuf.ProtoMessageSchema;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TypeDescriptor;
import org.junit.Test;

/** Generated messages, under the schema that Beam's protobuf extension gives them. */
public class ProtobufTest extends ValuesTest {
  private static final int FOUR_BILLION = (int) 4_000_000_000L;
  private static final TypeDescriptor<EveryType> TYPE = TypeDescriptor.of(EveryType.class);
  private static final ProtoMessageSchema SCHEMAS = new ProtoMessageSchema();
  private static final Part PART = Part.newBuilder().setName("lid").setSerial(-2).build();
  private static final EveryType FULL =
      EveryType.newBuilder()
          .setId(-1)
          .setU32(FOUR_BILLION)
          .setF32(-1)
          .setF64(Long.MIN_VALUE)
          .setI32(-1)
          .setI64(Long.MIN_VALUE)
          .setS32(-2)
          .setS64(-3)
          .setSf32(-4)
          .setSf64(-5)
          .setSingle(0.5f)
          .setReal(0.1)
          .setFlag(true)
          .setText("é")
          .setRaw(ByteString.copyFromUtf8("raw"))
          .setState(State.PAID)
          .setMaybe(FOUR_BILLION)
          .setAt(com.google.protobuf.Timestamp.newBuilder().setSeconds(-86_400).setNanos(1000))
          .setTook(com.google.protobuf.Duration.newBuilder().setSeconds(90))
          .setWrapped(UInt64Value.of(-1))
          .setPart(PART)
          .addCounts(FOUR_BILLION)
          .putParts(-1, PART)
          .setAccount(-1)
          .build();
  private static final EveryType BARE = EveryType.newBuilder().setId(2).build();
  private static final String SCALARS =
      "id=18446744073709551615 u32=4000000000 f32=4294967295 f64=9223372036854775808 i32=-1"
          + " i64=-9223372036854775808 s32=-2 s64=-3 sf32=-4 sf64=-5 single=0.5 real=0.1 flag=true text=é raw=raw"
          + " state=PAID maybe=4000000000 at=1969-12-31T00:00:00.000001Z took=PT1M30S wrapped=18446744073709551615 ";

  @Test
  public void aCreatedTableHoldsEveryField() {
    store(
        messages(FULL, BARE),
        this.<EveryType>writeTo(TABLE).withCreateIfNeeded(YtTableSpec.keyedBy("id")));

    assertEquals(
        "id=uint64 u32=uint32 f32=uint32 f64=uint64 i32=int32 i64=int64 s32=int32 s64=int64 sf32=int32 sf64=int64"
            + " single=float real=double flag=bool text=utf8 raw=string state=utf8 maybe=uint32 at=timestamp64"
            + " took=interval64 wrapped=uint64 part=struct<name: utf8, serial: uint64> counts=list<uint32>"
            + " parts=dict<uint64, struct<name: utf8, serial: uint64>> payer=variant<card: utf8, account: uint64>",
        typesOf(TABLE));
    assertThat(textOf(TABLE), startsWith(SCALARS));
    assertReadsBack();
  }

  @Test
  public void soDoesAnExistingOneWithWiderColumns() {
    createTable(
        TABLE,
        """
        id:uint64 u32:int64 f32:uint64 f64:decimal(20,0) i32:int64 i64:int64 s32:int8 s64:int64 sf32:int64 sf64:int16
        single:double real:double flag:bool text:string raw:utf8 state:string maybe:int64 at:timestamp64 took:interval
        wrapped:decimal(20,0) part:yson counts:json payer:yson
        parts:{type_name=dict;key=uint64;value=yson}
        """);

    store(messages(FULL, BARE), writeTo(TABLE));

    assertThat(
        textOf(TABLE), both(startsWith(SCALARS)).and(containsString(" counts=[4000000000] ")));
    assertReadsBack();
  }

  @Test
  public void anUnsignedKeyIsFoundByALookupAndRefusedByASignedColumn() {
    createTable(TABLE, "id:uint64 u32:int32");
    cluster.insertRows(TABLE, "{id=18446744073709551615u;u32=7}");
    Collector<KV<EveryType, Row>> found =
        Collector.of(
            messages(FULL)
                .apply(YtSortedTableIO.<EveryType>lookup().withConnection(connection).from(TABLE)));
    run();
    assertEquals(7, (int) found.values().get(0).getValue().getInt32("u32"));

    messages(FULL).apply(this.<EveryType>writeTo(TABLE).withIgnoreUnknownFields());
    assertThat(
        failure(), containsString("column \"u32\": the number is outside the range of int32"));
  }

  @Test
  public void aValueThatNoColumnCanHoldIsABadRowThatNamesItsField() {
    Outputs written =
        collect(
            messages(
                BARE.toBuilder().setStateValue(3).build(),
                BARE.toBuilder()
                    .setAt(com.google.protobuf.Timestamp.newBuilder().setNanos(1))
                    .build()),
            this.<EveryType>writeTo(TABLE).withCreateIfNeeded(YtTableSpec.keyedBy("id")));
    run();

    assertThat(
        written.reasons(),
        containsInAnyOrder(
            containsString(
                "column \"state\": the enum holds a number for which its schema has no name"),
            containsString("column \"at\": timestamp64 counts whole microseconds")));
  }

  private void assertReadsBack() {
    assertEquals(
        List.of(FULL, BARE),
        Lists.transform(
            read(scan(TABLE).withSchema(SCHEMAS.schemaFor(TYPE))),
            SCHEMAS.fromRowFunction(TYPE)::apply));
  }

  /** The messages are parsed in the step before the sink, so that no row's coder comes between. */
  private PCollection<EveryType> messages(EveryType... messages) {
    pipeline.getOptions().as(DirectOptions.class).setEnforceEncodability(false);
    pipeline.getOptions().as(DirectOptions.class).setEnforceImmutability(false);
    return pipeline
        .apply(Create.of(Stream.of(messages).map(EveryType::toByteArray).toList()))
        .apply(MapElements.into(TYPE).via(bytes -> parse(bytes)))
        .setSchema(
            SCHEMAS.schemaFor(TYPE),
            TYPE,
            SCHEMAS.toRowFunction(TYPE),
            SCHEMAS.fromRowFunction(TYPE));
  }

  private static EveryType parse(byte[] bytes) {
    try {
      return EveryType.parseFrom(bytes);
    } catch (IOException e) {
      throw new AssertionError(e);
    }
  }
}

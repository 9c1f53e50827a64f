package io.github.ytbeam.it.types;

import static io.github.ytbeam.it.types.EveryType.optional;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.stringContainsInOrder;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;

import io.github.ytbeam.emulator.YtEmulator;
import io.github.ytbeam.emulator.YtFault;
import io.github.ytbeam.sorted.model.YtMutation;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.FutureTask;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.Schema.FieldType;
import org.apache.beam.sdk.schemas.transforms.Convert;
import org.apache.beam.sdk.testing.PAssert;
import org.apache.beam.sdk.testing.TestPipeline;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.errorhandling.BadRecord;
import org.apache.beam.sdk.transforms.errorhandling.ErrorHandler;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.junit.Rule;
import org.junit.Test;

public class ColumnTypesTest {
  private static final String KEY = "[{name=id;type=int64;sort_order=ascending};";
  private static final Schema PRICED =
      Schema.builder().addInt64Field("id").addDoubleField("price").build();

  @Rule public final TestPipeline pipeline = TestPipeline.create();
  @Rule public final TestTable table = new TestTable();

  @Test
  public void writesEveryTypeFromARow() {
    table.create(EveryType.TABLE, 1);
    write(EveryType.rows());
    table.assertHolds(List.of(EveryType.STORED, EveryType.STORED_NULLS));
    assertEquals(
        List.of(Map.of("id", 2L)),
        table.cluster().selectRows("id from [" + TestTable.PATH + "] where is_null(any)"));
  }

  @Test
  public void writesEveryTypeFromAPojo() {
    table.create(EveryType.TABLE, 1);
    pipeline.apply(Create.of(new EveryTypePojo())).apply(table.write());
    pipeline.run();
    table.assertHolds(List.of(EveryType.STORED));
  }

  @Test
  public void writesEveryTypeFromAnAutoValue() {
    table.create(EveryType.TABLE, 1);
    pipeline
        .apply(Create.of(new EveryTypePojo()))
        .apply(Convert.to(EveryTypeValue.class))
        .apply(table.write());
    pipeline.run();
    table.assertHolds(List.of(EveryType.STORED));
  }

  @Test
  public void aMutationTakesClassesThatBeamHasNoSchemaFor() {
    table.create(KEY + "{name=at;type=timestamp};{name=n;type=uint64};{name=u;type=uuid}]", 1);
    pipeline
        .apply(Create.of(1L))
        .apply(
            table
                .<Long>write()
                .withMutationFn(
                    id ->
                        YtMutation.update(
                            Map.of(
                                "id", id,
                                "at", Instant.EPOCH.plusNanos(1000),
                                "n", BigInteger.TWO.pow(63),
                                "u", UUID.fromString("64636261-6665-6867-696a-6b6c6d6e6f70")))));
    pipeline.run();
    table.assertHolds(List.of("{id=1;at=1u;n=9223372036854775808u;u=abcdefghijklmnop}"));
  }

  @Test
  public void aNullListAnEmptyListAndAStructOfNullStayDistinct() {
    table.create(
        KEY
            + optional(
                "v",
                "list;item={type_name=struct;"
                    + "members=[{name=f;type={type_name=optional;item=utf8}}]}")
            + "]",
        1);
    Schema item = Schema.builder().addNullableStringField("f").build();
    Schema schema =
        Schema.builder()
            .addInt64Field("id")
            .addNullableArrayField("v", FieldType.row(item))
            .build();
    write(
        List.of(
            Row.withSchema(schema).addValues(1L, null).build(),
            Row.withSchema(schema).addValues(2L, List.of()).build(),
            Row.withSchema(schema).addValues(3L, List.of(Row.nullRow(item))).build()));
    assertEquals(
        "[{id=1, v=null}, {id=2, v=[]}, {id=3, v=[{f=null}]}]",
        table.cluster().readTable(TestTable.PATH).toString());
  }

  @Test
  public void aPriceGoesIntoADecimalExactly() {
    table.create(KEY + optional("price", "decimal;precision=10;scale=2") + "]", 1);
    write(List.of(priced(1, 19.99)));
    // 0x7cf is 1999.
    table.assertHolds(List.of("{id=1;price=\"\\x80\\0\\0\\0\\0\\0\\x07\\xcf\"}"));
  }

  @Test
  public void aPriceWithAFractionIsABadRowForAnInteger() throws Exception {
    table.create(KEY + "{name=price;type=int64}]", 1);
    writeExpectingOneBadRow(
        List.of(priced(1, 19.99), priced(2, 20)),
        "\"price\"",
        "has a fraction, which int64 cannot hold");
    table.assertHolds(List.of("{id=2;price=20}"));
  }

  @Test
  public void aStructThatLosesAMemberInFlightIsABadRowAndNotAnOutage() throws Exception {
    String first = "struct;members=[{name=id;type=int64}";
    table.create(KEY + optional("v", first + ";{name=price;type=double}]") + "]", 1);
    YtEmulator emulator = table.cluster().emulator();
    YtFault.Handle outage = emulator.inject(YtFault.refuse(1700));
    FutureTask<Void> change =
        new FutureTask<>(
            () -> {
              try (outage) {
                outage.awaitHits(1, Duration.ofMinutes(1));
                emulator.execute("remove", "{path=\"" + TestTable.PATH + "\"}");
                emulator.createTable(TestTable.PATH, KEY + optional("v", first + "]") + "]");
              }
              return null;
            });
    new Thread(change).start();

    Schema schema = Schema.builder().addInt64Field("id").addRowField("v", PRICED).build();
    writeExpectingOneBadRow(
        List.of(Row.withSchema(schema).addValues(1L, priced(1, 2)).build()),
        "\"v\"",
        "when the row was encoded");
    change.get();
    assertThat(emulator.readTable(TestTable.PATH), empty());
  }

  private void writeExpectingOneBadRow(List<Row> rows, String column, String reason)
      throws Exception {
    ErrorHandler<BadRecord, PCollection<String>> handler =
        pipeline.registerBadRecordErrorHandler(new Descriptions());
    pipeline
        .apply(Create.of(rows).withRowSchema(rows.get(0).getSchema()))
        .apply(
            table
                .<Row>write()
                .withErrorHandler(handler)
                .withBackoffDuration(org.joda.time.Duration.millis(20))
                .withMaxRetryDuration(org.joda.time.Duration.standardMinutes(1)));
    handler.close();
    PAssert.thatSingleton(handler.getOutput())
        .satisfies(
            description -> {
              assertThat(description, stringContainsInOrder(TestTable.PATH, column, reason));
              return null;
            });
    pipeline.run();
  }

  private static final class Descriptions
      extends PTransform<PCollection<BadRecord>, PCollection<String>> {
    @Override
    public PCollection<String> expand(PCollection<BadRecord> records) {
      return records.apply(
          MapElements.into(TypeDescriptors.strings())
              .via(bad -> bad.getFailure().getDescription()));
    }
  }

  @Test
  public void aTenthReadFromJsonGoesIntoFloatingPointColumns() {
    table.create(KEY + "{name=f;type=float};{name=d;type=double}]", 1);
    Schema schema =
        Schema.builder().addInt64Field("id").addDecimalField("f").addDecimalField("d").build();
    BigDecimal tenth = new BigDecimal("0.1");
    write(List.of(Row.withSchema(schema).addValues(1L, tenth, tenth).build()));
    assertEquals(
        List.of(Map.of("id", 1L, "f", (double) 0.1f, "d", 0.1)),
        table.cluster().readTable(TestTable.PATH));
  }

  @Test
  public void aTypeThatIsLeftOutIsRefusedByNameAtLaunch() {
    table.create(KEY + optional("price", "list;item=tz_timestamp") + "]", 1);
    IllegalArgumentException refusal =
        assertThrows(IllegalArgumentException.class, () -> write(List.of(priced(1, 1))));
    assertThat(
        refusal.getMessage(),
        allOf(
            containsString(TestTable.PATH),
            containsString("\"price\""),
            containsString("the type tz_timestamp is not supported")));
    table.cluster().ifEmulated(emulator -> assertThat(emulator.transactions(), empty()));
  }

  @Test
  public void aColumnOfSuchATypeIsKeptByAnUpdateOfTheOthers() {
    table.create(KEY + "{name=price;type=double};{name=day;type=tz_date}]", 1);
    table.cluster().insertRows(TestTable.PATH, "{id=1;day=\"\\0\\1\\0\\1\"}");
    write(List.of(priced(1, 2.5)));
    table.assertHolds(List.of("{id=1;price=2.5;day=\"\\0\\1\\0\\1\"}"));
  }

  private static Row priced(long id, double price) {
    return Row.withSchema(PRICED).addValues(id, price).build();
  }

  private void write(List<Row> rows) {
    pipeline.apply(Create.of(rows).withRowSchema(rows.get(0).getSchema())).apply(table.write());
    pipeline.run();
  }
}

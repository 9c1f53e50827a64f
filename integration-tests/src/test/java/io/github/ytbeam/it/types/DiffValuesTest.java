package io.github.ytbeam.it.types;

import static io.github.ytbeam.it.harness.TestCluster.rooted;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsInAnyOrder;
import static org.hamcrest.Matchers.containsString;
import static org.junit.Assert.assertEquals;

import com.google.common.collect.Iterables;
import io.github.ytbeam.it.harness.Collector;
import io.github.ytbeam.it.harness.ValuesTest;
import io.github.ytbeam.queue.YtQueueIO;
import io.github.ytbeam.sorted.YtSortedDiff;
import io.github.ytbeam.sorted.YtSortedTableIO;
import io.github.ytbeam.sorted.model.YtDifference;
import io.github.ytbeam.sorted.model.YtDifference.Kind;
import io.github.ytbeam.sorted.model.YtMutation;
import java.math.BigDecimal;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.beam.sdk.coders.SerializableCoder;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.Schema.FieldType;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.junit.Test;

/** Which values a diff takes for equal, and which input it refuses. */
public class DiffValuesTest extends ValuesTest {
  private static final Schema NAMED =
      Schema.builder().addInt64Field("id").addStringField("name").build();

  @Test
  public void aRepairOfEveryTypeLeavesNothingToFind() {
    Row[] rows = EveryType.rows().toArray(Row[]::new);

    cluster.createTable(TABLE, EveryType.TABLE);
    cluster.insertRows(TABLE, EveryType.STORED_NULLS.replace("id=2", "id=1"));

    List<String> withValues =
        EveryType.SCHEMA.getFieldNames().stream()
            .filter(name -> !name.equals("id") && rows[0].getValue(name) != null)
            .toList();
    List<YtDifference> found = repair(rows(rows).apply(diff()));

    assertThat(
        found.stream().map(YtDifference::getKind).toList(),
        containsInAnyOrder(Kind.MISSING, Kind.DIFFERENT));
    assertThat(
        found.stream().flatMap(each -> each.getColumns().stream()).toList(),
        containsInAnyOrder(withValues.toArray()));

    String written = rooted("//tmp/written");
    cluster.createTable(written, EveryType.TABLE);
    store(rows(rows), writeTo(written));
    assertEquals(dump(written), dump(TABLE));
    assertEquals(List.of(), differences(diff(), rows));
  }

  @Test
  public void numbersAreComparedAsStored() {
    createTable(TABLE, "id:uint8 price:decimal(5,2) single:float wide:double");
    Schema schema =
        Schema.builder()
            .addInt64Field("id")
            .addDecimalField("price")
            .addFloatField("single")
            .addDoubleField("wide")
            .build();
    store(
        rows(
            row(schema, 1L, new BigDecimal("1.5"), 0.1f, Double.NaN),
            row(schema, 2L, BigDecimal.ONE, 1f, 0.0)),
        writeTo(TABLE));

    cluster.insertRows(TABLE, "{id=3u;single=0.1;wide=0.0;price=\"\\x80\\x00\\x00\\x00\"}");

    assertEquals(
        List.of("DIFFERENT [price, wide]"),
        differences(
            diff(),
            row(schema, 1L, new BigDecimal("1.500"), 0.1f, Double.NaN),
            row(schema, 2L, new BigDecimal("1.01"), 1f, -0.0),
            row(schema, 3L, BigDecimal.ZERO, 0.1f, 0.0)));
  }

  @Test
  public void theOrderOfADictDoesNotCountButThatOfAListOfPairsDoes() {
    cluster.createTable(
        TABLE,
        "["
            + ID
            + """
            ;{name=both;type_v3={type_name=struct;members=[
              {name=dict;type={type_name=dict;key=utf8;value=int64}};
              {name=pairs;type={type_name=list;item={type_name=list;item=int64}}}]}}]
            """);
    cluster.insertRows(
        TABLE,
        "{id=1;both={dict=[[b;2];[a;1]];pairs=[[1;2];[3;4]]}};{id=2;both={dict=[[a;1];[b;2]];pairs=[[3;4];[1;2]]}}");
    Schema both =
        Schema.builder()
            .addMapField("dict", FieldType.STRING, FieldType.INT64)
            .addArrayField("pairs", FieldType.array(FieldType.INT64))
            .build();
    Schema schema = Schema.builder().addInt64Field("id").addRowField("both", both).build();
    Row value =
        row(
            both,
            new TreeMap<>(Map.of("a", 1L, "b", 2L)),
            List.of(List.of(1L, 2L), List.of(3L, 4L)));

    Collector<YtDifference> found =
        Collector.of(rows(row(schema, 1L, value), row(schema, 2L, value)).apply(diff()));
    run();

    assertEquals(
        Long.valueOf(2), Iterables.getOnlyElement(found.values()).getStored().getInt64("id"));
  }

  @Test
  public void theSinksOptionsFitFieldsAndOtherColumnsSurviveARepair() {
    createTable(TABLE, "user_id:int64 seen_at:datetime note:utf8 kept:utf8");
    cluster.insertRows(
        TABLE, "{user_id=1;seen_at=5u;note=a;kept=x};{user_id=2;seen_at=5u;note=a;kept=y}");
    Schema schema =
        Schema.builder()
            .addInt64Field("userId")
            .addInt64Field("seenAt")
            .addStringField("note")
            .build();

    PCollection<YtDifference> found =
        rows(row(schema, 1L, 5_999L, "b"), row(schema, 2L, 6_000L, "b"))
            .apply(
                diff()
                    .withSnakeCaseColumns()
                    .withTimeUnit("seenAt", ChronoUnit.MILLIS)
                    .withTruncateTimes()
                    .withColumnFilter("userId", "seenAt"));
    assertEquals("[DIFFERENT [seen_at]]", repair(found).toString());

    assertEquals(
        List.of(Map.of("note", "a", "kept", "y")),
        cluster.selectRows("note, kept from [" + TABLE + "] where seen_at = 6u"));
  }

  @Test
  public void aRepairLeavesAloneWhatAnotherWriterHasChangedSinceTheScan() {
    createTable(TABLE, "id:int64 name:utf8 other:utf8 zoned:tz_date");
    cluster.insertRows(TABLE, "{id=1;name=a;other=old}");
    List<YtDifference> found =
        collect(rows(row(NAMED, 1L, "b"), row(NAMED, 2L, "c")).apply(diff()));
    cluster.insertRows(TABLE, "{id=1;name=a;other=new};{id=2;other=new}");

    store(
        pipeline.apply(
            Create.of(found.stream().map(YtDifference::toRepair).toList())
                .withCoder(SerializableCoder.of(YtMutation.class))),
        this.<YtMutation>writeTo(TABLE)
            .withColumnFilter("id", "name", "other")
            .withMutationFn(repair -> repair));

    assertEquals(
        List.of(Map.of("name", "b", "other", "new"), Map.of("name", "c", "other", "new")),
        cluster.selectRows("name, other from [" + TABLE + "] limit 9"));
  }

  @Test
  public void keysMatchAsTheTableMatchesThem() {
    cluster.createTable(
        TABLE, "[{name=id;type=double;sort_order=ascending};{name=name;type=utf8}]");
    cluster.insertRows(TABLE, "{id=#;name=a};{id=0.0;name=b}");
    Schema schema = Schema.builder().addNullableDoubleField("id").addStringField("name").build();

    assertEquals(
        List.of("DIFFERENT [name]"),
        differences(diff(), row(schema, null, "a"), row(schema, -0.0, "c")));
  }

  @Test
  public void differencesCanBeStoredInATable() {
    createTable(TABLE, "id:int64 name:utf8");
    cluster.insertRows(TABLE, "{id=1;name=a}");
    String report = rooted("//tmp/report");
    cluster.createQueue(
        report,
        "[{name=kind;type=utf8};{name=columns;type=any};{name=expected;type=any};{name=stored;type=any}]",
        1);

    rows(row(NAMED, 1L, "b"))
        .apply(diff())
        .apply(YtQueueIO.<YtDifference>write().withConnection(connection).to(report));
    run();

    assertEquals(
        List.of(Map.of("kind", "DIFFERENT", "stored", Map.of("id", 1L, "name", "a"))),
        cluster.selectRows("kind, stored from [" + report + "]"));
  }

  @Test
  public void elementsThatContradictEachOtherOrDoNotFitFailTheJob() {
    createTable(TABLE, "id:int8 name:utf8");

    rows(row(NAMED, 1L, "a"), row(NAMED, 1L, "b")).apply(diff());
    assertThat(failure(), containsString("and differ in [name]. Keep one element for each key"));

    pipeline = newPipeline();
    rows(row(NAMED, 128L, "a")).apply(diff());
    assertThat(failure(), containsString("column \"id\""));
  }

  @Test
  public void mistakesAreRefusedAtLaunch() {
    Row row = row(NAMED, 1L, "a");
    assertRefusedAtLaunch(() -> rows(row).apply(diff()), "Cannot compare with " + TABLE);
    createTable(TABLE, "key:int64 name:int64");
    assertRefusedAtLaunch(
        () -> rows(row).apply(diff()),
        "\"key\" is part of the key",
        "\"name\" does not fit",
        "\"id\" has no column");
    assertRefusedAtLaunch(
        () -> rows(row).apply(diff().withoutValidation()), "drop withoutValidation()");
    assertRefusedAtLaunch(() -> rows(row).apply(YtSortedTableIO.diff()), "against()");
    assertRefusedAtLaunch(
        () -> rows(row).setIsBoundedInternal(PCollection.IsBounded.UNBOUNDED).apply(diff()),
        "needs bounded input");
  }

  private String dump(String table) {
    return cluster.execute("select_rows", "{query=\"* from [" + table + "] limit 100\"}");
  }

  private YtSortedDiff<Row> diff() {
    return YtSortedTableIO.<Row>diff().withConnection(connection).against(TABLE);
  }

  private List<String> differences(YtSortedDiff<Row> diff, Row... rows) {
    return collect(rows(rows).apply(diff)).stream().map(YtDifference::toString).toList();
  }

  private List<YtDifference> repair(PCollection<YtDifference> differences) {
    differences.apply(this.<YtDifference>writeTo(TABLE).withMutationFn(YtDifference::toRepair));
    return collect(differences);
  }

  private List<YtDifference> collect(PCollection<YtDifference> differences) {
    Collector<YtDifference> found = Collector.of(differences);
    run();
    return found.values();
  }
}

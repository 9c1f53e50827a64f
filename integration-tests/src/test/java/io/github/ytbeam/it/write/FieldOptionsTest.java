package io.github.ytbeam.it.write;

import static io.github.ytbeam.it.harness.TestCluster.rooted;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.hasSize;
import static org.junit.Assert.assertEquals;

import io.github.ytbeam.it.harness.ValuesTest;
import io.github.ytbeam.queue.YtQueueIO;
import io.github.ytbeam.queue.YtQueueWrite;
import io.github.ytbeam.sorted.YtSortedTableIO;
import io.github.ytbeam.sorted.model.YtCommit;
import io.github.ytbeam.sorted.model.YtMutation;
import io.github.ytbeam.sorted.model.YtTableSpec;
import io.github.ytbeam.sorted.model.YtWriteMode;
import io.github.ytbeam.statictable.YtStaticTableIO;
import io.github.ytbeam.statictable.YtStaticWrite;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.logicaltypes.NanosDuration;
import org.apache.beam.sdk.schemas.logicaltypes.NanosInstant;
import org.apache.beam.sdk.schemas.logicaltypes.SqlTypes;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.junit.Test;

/** The options that fit fields to columns, each of which is off by default. */
public class FieldOptionsTest extends ValuesTest {
  private static final String QUEUE = rooted("//tmp/queue");
  private static final String STATIC = rooted("//tmp/static");
  private static final Schema PLACE =
      Schema.builder().addStringField("zipCode").addInt64Field("floor").build();
  private static final Schema USER =
      Schema.builder()
          .addInt64Field("userID")
          .addNullableStringField("fullName")
          .addNullableRowField("home", PLACE)
          .build();
  private static final Row ANN = row(USER, 1L, "Ann", row(PLACE, "0150", 3L));
  private static final String HOME =
      " home:{type_name=struct;members=[{name=zip_code;type=utf8};{name=floor;type=int64}]}";

  @Test
  public void camelCaseIsSuggestedAndThenMatchesColumnsMembersAndFilters() {
    createTable(TABLE, "user_id:int64 full_name:utf8" + HOME);
    for (YtSortedTableIO.Write<Row> write : List.of(write(), write().withIgnoreUnknownFields())) {
      assertRefusedAtLaunch(
          () -> rows(ANN).apply(write), "withSnakeCaseColumns() would match it to \"full_name\"");
    }

    assertRefusedAtLaunch(
        () ->
            rows(ANN)
                .apply(
                    write()
                        .withIgnoreUnknownFields()
                        .withColumnFilter("userID", "fullName", "home")),
        "would match it to \"full_name\"",
        "would match it to \"zip_code\"");

    store(rows(ANN), write().withSnakeCaseColumns().withColumnFilter("userID", "home"));
    assertEquals(
        "[{user_id=1, full_name=null, home={zip_code=0150, floor=3}}]",
        cluster.readTable(TABLE).toString());
    store(rows(ANN), write().withSnakeCaseColumns());

    assertEquals(List.of(ANN), read(scan(TABLE).withSchema(USER).withSnakeCaseColumns()));
  }

  @Test
  public void soItDoesForCreatedTablesAndQueues() {
    cluster.createQueue(QUEUE, "[{name=user_id;type=int64}]", 2);
    PCollection<Row> users = rows(ANN);
    users.apply(write().withSnakeCaseColumns().withCreateIfNeeded(YtTableSpec.keyedBy("userID")));
    users.apply(toStatic().withSnakeCaseColumns());
    users.apply(
        toQueue().withSnakeCaseColumns().withIgnoreUnknownFields().withRoutingKey("user_id"));
    run();

    for (String table : List.of(TABLE, STATIC)) {
      assertEquals(
          "[{user_id=1, full_name=Ann, home={zip_code=0150, floor=3}}]",
          cluster.readTable(table).toString());
    }
    assertEquals(1L, cluster.readTable(QUEUE).get(0).get("user_id"));
  }

  @Test
  public void twoFieldsForOneColumnAreRefused() {
    createTable(TABLE, "user_id:int64 n:int64");
    Schema twice =
        Schema.builder()
            .addInt64Field("user_id")
            .addInt64Field("userId")
            .addInt64Field("n")
            .build();
    Row row = row(twice, 1L, 2L, 3L);

    assertRefusedAtLaunch(
        () -> rows(row).apply(write().withSnakeCaseColumns()), "both stand for \"user_id\"");
    rows(row).apply(write().withSnakeCaseColumns().withMutationFn(YtMutation::update));
    assertThat(failure(), containsString("column \"user_id\": two fields stand for it"));
  }

  @Test
  public void unknownFieldsAndMembersAreLeftOut() {
    createTable(TABLE, "userID:int64 home:{type_name=struct;members=[{name=floor;type=int64}]}");
    assertRefusedAtLaunch(
        () -> rows(ANN).apply(write()),
        "use withIgnoreUnknownFields()",
        "has no member \"zipCode\"; withIgnoreUnknownFields() would leave it out");

    store(rows(ANN), write().withIgnoreUnknownFields());

    assertEquals("[{userID=1, home={floor=3}}]", cluster.readTable(TABLE).toString());
    cluster.createStaticTable(STATIC, "[{name=other;type=int64}]");
    assertRefusedAtLaunch(
        () -> rows(ANN).apply(toStatic().withIgnoreUnknownFields()), "every row would be empty");
  }

  @Test
  public void aSkippedNullLeavesItsColumnAlone() {
    YtSortedTableIO.Write<Row> write =
        write().withCreateIfNeeded(YtTableSpec.keyedBy("userID")).withSkipNulls();
    store(rows(ANN), write);

    rows(row(USER, 1L, "Anna", null), row(USER, 1L, null, null), row(USER, 2L, null, null))
        .apply(write);

    assertEquals(2, counter(run(), "rows_ignored"));
    assertEquals(
        "[{userID=1, fullName=Anna, home={zipCode=0150, floor=3}}]",
        cluster.readTable(TABLE).toString());
    assertRefusedAtLaunch(
        () -> rows(ANN).apply(write.withWriteMode(YtWriteMode.OVERWRITE)),
        "needs the write mode UPDATE");
  }

  @Test
  public void aWindowOfSkippedElementsStillHasACommit() {
    Outputs written =
        collect(
            rows(row(USER, 1L, null, null))
                .apply(Window.into(FixedWindows.of(org.joda.time.Duration.standardDays(1)))),
            write().withCreateIfNeeded(YtTableSpec.keyedBy("userID")).withSkipNulls());
    run();

    assertThat(written.commits().values(), hasSize(1));
    assertEquals(0, written.total(YtCommit::getWritten));
  }

  @Test
  public void aMomentIsCutTowardsThePastAndALengthTowardsZero() {
    createTable(TABLE, "id:int64 at:timestamp64 day:date32 took:interval");
    Schema times =
        Schema.builder()
            .addInt64Field("id")
            .addLogicalTypeField("at", new NanosInstant())
            .addLogicalTypeField("day", new NanosInstant())
            .addLogicalTypeField("took", new NanosDuration())
            .build();
    Instant early = Instant.EPOCH.minusNanos(1);
    Row row = row(times, 1L, early, early, Duration.ofNanos(-1500));
    rows(row).apply(write());
    assertThat(
        failure(),
        containsString("withTruncateTimes() (truncate_times outside Java) would cut it"));
    pipeline = newPipeline();

    store(rows(row), write().withTruncateTimes());

    assertEquals("[{id=1, at=-1, day=-1, took=-1}]", cluster.readTable(TABLE).toString());
  }

  @Test
  public void aUnitKeepsNanosecondsInAnIntegerColumn() {
    Schema times =
        Schema.builder().addInt64Field("id").addLogicalTypeField("at", new NanosInstant()).build();
    Row row = row(times, 1L, Instant.EPOCH.minusNanos(1));
    YtSortedTableIO.Write<Row> write =
        write().withCreateIfNeeded(YtTableSpec.keyedBy("id").withColumnType("at", "int64"));
    assertRefusedAtLaunch(
        () -> rows(row).apply(write.withTimeUnit("ta", ChronoUnit.NANOS)),
        "withTimeUnit() names \"ta\"");

    store(rows(row), write.withTimeUnit("at", ChronoUnit.NANOS));

    assertEquals("[{id=1, at=-1}]", cluster.readTable(TABLE).toString());
    assertEquals(
        List.of(row), read(scan(TABLE).withSchema(times).withTimeUnit("at", ChronoUnit.NANOS)));
  }

  @Test
  public void aSchemaWithoutFieldsIsRefusedByEverySink() {
    for (PTransform<PCollection<Row>, ?> sink : List.of(write(), toQueue(), toStatic())) {
      assertRefusedAtLaunch(
          () -> rows(row(Schema.of())).apply(sink), "has no fields", "JavaFieldSchema");
    }
  }

  @Test
  public void aTableMayBeAllKey() {
    Schema link =
        Schema.builder().addInt64Field("user").addLogicalTypeField("born", SqlTypes.DATE).build();
    Row row = row(link, 1L, LocalDate.parse("1965-03-01"));

    store(rows(row), write().withCreateIfNeeded(YtTableSpec.keyedBy("user", "born")));

    assertEquals(List.of(row), read(scan(TABLE)));
  }

  @Test
  public void aTableLikeAnotherHasItsColumns() {
    cluster.createTable(
        rooted("//tmp/model"),
        "[{name=hash;type=uint64;sort_order=ascending;expression=\"farm_hash(id)\"};"
            + ID
            + ";{name=n;type=int64;aggregate=sum};{name=j;type=json};{name=d;type_v3={type_name=decimal;precision=9;scale=2}}]");
    cluster.insertRows(rooted("//tmp/model"), "{id=1;n=2;j=\"[]\";d=\"\\x80\\x00\\x07\\xcf\"}");

    store(
        pipeline.apply(scan(rooted("//tmp/model"))),
        write().withCreateIfNeeded(YtTableSpec.like(rooted("//tmp/model")).withHashTablets(2)));

    assertEquals(columnsOf(rooted("//tmp/model")), columnsOf(TABLE));
    assertEquals(textOf(rooted("//tmp/model")), textOf(TABLE));
    assertRefusedAtLaunch(
        () -> rows(ANN).apply(write().withCreateIfNeeded(YtTableSpec.like(rooted("//tmp/none")))),
        rooted("a table like //tmp/none"));
  }

  private YtSortedTableIO.Write<Row> write() {
    return writeTo(TABLE);
  }

  private YtQueueWrite<Row> toQueue() {
    return YtQueueIO.<Row>write().withConnection(connection).to(QUEUE);
  }

  private YtStaticWrite<Row> toStatic() {
    return YtStaticTableIO.<Row>write()
        .withConnection(connection)
        .to(STATIC)
        .withWriteMode(YtStaticTableIO.WriteMode.REPLACE);
  }
}

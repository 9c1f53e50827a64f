package io.github.ytbeam.it.changes;

import static io.github.ytbeam.it.changes.Events.PLACEHOLDER;
import static io.github.ytbeam.it.changes.Events.field;
import static io.github.ytbeam.it.changes.Events.named;
import static io.github.ytbeam.it.harness.TestCluster.rooted;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsInAnyOrder;
import static org.hamcrest.Matchers.containsString;
import static org.junit.Assert.assertEquals;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.github.ytbeam.DeliveryGuarantee;
import io.github.ytbeam.changes.YtChangeRecord;
import io.github.ytbeam.it.harness.Collector;
import io.github.ytbeam.it.harness.Mode;
import io.github.ytbeam.portable.DebeziumWriteProvider;
import io.github.ytbeam.sorted.YtSortedTableIO;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.errorhandling.ErrorHandler;
import org.apache.beam.sdk.values.PCollectionRowTuple;
import org.apache.beam.sdk.values.Row;
import org.junit.Test;

/** What a mirror makes of Debezium's events, and what it refuses. */
public class MirrorTest extends MirrorFixture {
  private static final Events USERS = Events.of("users", field("bio", "string"));
  private static final String UNCHANGED = ",'bio':'" + PLACEHOLDER + "'";
  private static final String PRICE =
      "{'field':'price','type':'bytes','optional':true,'name':'org.apache.kafka.connect.data.Decimal','parameters':{'scale':'%d','connect.decimal.precision':'12'}}";

  public MirrorTest() {
    super(Mode.DIRECT_BATCH);
  }

  @Test
  public void valuesAreDecodedExactly() {
    Events kinds =
        Events.of(
            "kinds",
            PRICE.formatted(2),
            field("real", "float"),
            field("zero", "double"),
            named("day", "int32", "io.debezium.time.Date"),
            named("millis", "int64", "io.debezium.time.Timestamp"),
            named("uuid", "string", "io.debezium.data.Uuid"),
            named("free", "struct", "io.debezium.data.VariableScaleDecimal"),
            "{'field':'list','type':'array','items':{'type':'int32'}}");

    assertEquals(
        List.of(),
        apply(
            kinds.write(
                1,
                "r",
                1,
                ",'price':'/w==','real':0.1,'zero':-0.0,'day':-1,'millis':-1,'uuid':'5e749466-2ea0-4ad8-e731-cc25c6140eb6','free':{'scale':40,'value':'AQ=='},'list':[1,null]")));

    assertEquals(
        Arrays.asList(
            1L,
            new BigDecimal("-0.01"),
            0.1f,
            -0.0,
            LocalDate.parse("1969-12-31"),
            Instant.parse("1969-12-31T23:59:59.999Z"),
            UUID.fromString("5e749466-2ea0-4ad8-e731-cc25c6140eb6"),
            "0." + "0".repeat(39) + "1",
            Arrays.asList(1, null)),
        Iterables.getOnlyElement(read("kinds")).getValues().subList(0, 9));
  }

  @Test
  public void whatCannotBeMirroredExactlyIsRefusedByName() {
    List<String> reasons =
        apply(
            Events.of("a", named("at", "struct", "io.debezium.data.geometry.Point"))
                .write(1, "c", 1, ""),
            Events.of("b", named("ttl", "int64", "io.debezium.time.MicroDuration"))
                .write(1, "c", 1, ",'ttl':2629800000000"),
            Events.of("c", field("_offset", "int64")).write(1, "c", 1, ""),
            USERS.write(1, "c", 1, UNCHANGED),
            YtChangeRecord.of(0, 2, null, USERS.write(2, "c", 2, "").getValue()),
            YtChangeRecord.of(0, 3, null, "{\"id\":1}".getBytes(UTF_8)),
            YtChangeRecord.of(0, 4, null, new byte[] {0, 0, 0, 0, 1}),
            YtChangeRecord.of(0, 5, null, "{\"ts_ms\":1}".getBytes(UTF_8)),
            YtChangeRecord.of(0, 6, null, null));

    assertThat(
        reasons,
        containsInAnyOrder(
            containsString("type io.debezium.data.geometry.Point is not known"),
            containsString("interval.handling.mode=string"),
            containsString("needs this name"),
            containsString("no header __debezium.oldkey"),
            containsString("primary key"),
            containsString("unwrap"),
            containsString("malformed JSON")));
  }

  @Test
  public void aTruncationMayComeBeforeItsTableExists() {
    apply(USERS.truncate(5));
    apply(USERS.write(4, "c", 1, ",'bio':'old'"), USERS.write(6, "c", 2, ",'bio':'new'"));

    assertEquals(Map.of(2L, "new"), column("users", "bio"));
  }

  @Test
  public void anEarlyTruncationMovesWithItsDirectory() {
    String before = rooted("//home/staging");
    mirror = mirror.to(before);
    apply(USERS.truncate(5));
    cluster.execute("move", "{source_path=\"" + before + "\";destination_path=\"" + ROOT + "\"}");
    mirror = mirror.to(ROOT);

    apply(USERS.write(4, "c", 1, ",'bio':'old'"), USERS.write(6, "c", 2, ",'bio':'new'"));

    assertEquals(Map.of(2L, "new"), column("users", "bio"));
  }

  @Test
  public void aJobThatForgetsARaisedGenerationLosesNothingSilently() {
    mirror = mirror.withGeneration(1);
    apply(USERS.at(0, 3, 600, "u", 1, ",'bio':'new'"));
    mirror = mirror.withGeneration(0);

    assertThat(
        apply(
            USERS.write(500, "c", 1, ",'bio':'old'"),
            USERS.at(0, 4, 700, "u", 1, ",'bio':'newer'")),
        contains(containsString("Once withGeneration()")));
  }

  @Test
  public void aNumberWithoutASchemaIsNotRounded() {
    Events items = Events.of("items").withoutSchemas();
    cluster.createTable(
        pathOf("items"), "[{name=id;type=int64;sort_order=ascending};{name=ratio;type=float}]");

    assertThat(
        apply(
            items.write(1, "c", 1, ",'ratio':0.30000000000000004"),
            items.write(2, "c", 2, ",'ratio':0.1"),
            items.write(3, "c", 3, ",'ratio':'NaN'")),
        contains(containsString("ratio")));
    assertEquals(Set.of(2L, 3L), column("items", "ratio").keySet());
  }

  @Test
  public void aNullThatMayStandForAnUnchangedArrayIsRefused() {
    Events docs =
        Events.of(
            "docs",
            "{'field':'vector','type':'array','items':{'type':'float'}}",
            "{'field':'tags','type':'array','items':{'type':'string'}}");
    String nulls = ",'vector':null,'tags':null";

    assertThat(
        apply(
            docs.write(1, "r", 1, ",'vector':[0.5],'tags':null"),
            docs.write(2, "u", 1, nulls),
            docs.write(3, "c", 2, nulls),
            docs.write(4, "u", 3, ",'vector':[],'tags':null"),
            docs.write(5, "u", 4, nulls + "},'before':{'id':4" + nulls)),
        contains(containsString("REPLICA IDENTITY FULL")));
    assertEquals(Map.of(1L, "[0.5]", 2L, "null", 3L, "[]", 4L, "null"), column("docs", "vector"));
  }

  @Test
  public void aLargeValueFollowsItsRowInAnyOrderAndWhenDebeziumRepeatsItself() {
    apply(USERS.move(10, 10, 1, 2, UNCHANGED));
    apply(USERS.write(1, "r", 1, ",'bio':'first'"), USERS.write(2, "u", 1, ",'bio':'large'"));
    assertEquals(Map.of(2L, "large"), column("users", "bio"));

    assertEquals(List.of(), apply(USERS.move(20, 10, 1, 2, UNCHANGED)));
    assertEquals(List.of(), apply(USERS.move(10, 10, 1, 2, UNCHANGED)));
    assertEquals(Map.of(2L, "large"), column("users", "bio"));

    apply(USERS.write(25, "c", 1, ",'bio':'another row'"));
    assertThat(
        apply(USERS.move(30, 10, 1, 2, UNCHANGED)),
        contains(containsString("the old key has been used again")));
    assertEquals(Map.of(1L, "another row", 2L, "large"), column("users", "bio"));
  }

  @Test
  public void aNewColumnsDefaultGoesToOlderRowsInEitherOrder() {
    for (boolean newerFirst : List.of(false, true)) {
      String table = "users_" + newerFirst;
      Events before = Events.of(table);
      Events after = Events.of(table, field("tier", "string").replace("}", ",'default':'free'}"));
      List<List<YtChangeRecord>> jobs =
          List.of(
              List.of(before.write(1, "r", 1, "")),
              List.of(after.write(3, "c", 3, ",'tier':null")));

      (newerFirst ? Lists.reverse(jobs) : jobs).forEach(this::apply);
      assertEquals(List.of(), apply(before.write(1, "r", 1, ""), before.write(2, "r", 2, "")));

      assertEquals(Map.of(1L, "free", 2L, "free", 3L, "null"), column(table, "tier"));
    }
  }

  @Test
  public void offsetsThatBeginAgainAreRefusedUntilTheGenerationIsRaised() {
    apply(USERS.write(500, "c", 1, ",'bio':'old'"));
    YtChangeRecord renumbered = USERS.at(0, 3, 600, "u", 1, ",'bio':'new'");

    assertThat(apply(renumbered), contains(containsString("withGeneration()")));
    mirror = mirror.withGeneration(1);
    assertEquals(List.of(), apply(renumbered));

    assertEquals(Map.of(1L, "new"), column("users", "bio"));
  }

  @Test
  public void severalPartitionsNeedAnOptionUnderWhichOnlyOneKeysEventsHaveAnOrder() {
    pipeline.apply(Create.of(USERS.at(1, 1, 1, "c", 1, ""))).apply(mirror);
    assertThat(failure(), containsString("withPartitionedTopics()"));
    pipeline = newPipeline();
    mirror = mirror.withPartitionedTopics();
    apply(USERS.at(1, 1, 1, "c", 1, ",'bio':'one'"), USERS.write(1, "c", 2, ",'bio':'two'"));
    assertEquals(List.of(), apply(USERS.move(5, 5, 2, 3, ",'bio':'three'")));

    assertThat(
        apply(
            USERS.truncate(9),
            USERS.at(2, 10, 10, "u", 1, ",'bio':'moved'"),
            USERS.move(11, 11, 7, 8, UNCHANGED).get(2)),
        containsInAnyOrder(
            containsString("truncation cannot be applied"),
            containsString("partitions 2 and 1"),
            containsString("REPLICA IDENTITY FULL")));
    assertEquals(Map.of(1L, "one", 3L, "three"), column("users", "bio"));
  }

  @Test
  public void eventsWithoutSchemasNeedATableAndTrustInItsScales() {
    YtChangeRecord event = Events.of("items").withoutSchemas().write(1, "c", 1, ",'price':'B88='");
    assertThat(apply(event), contains(containsString("schemas.enable=true, or create the table")));
    cluster.createTable(
        pathOf("items"),
        "[{name=id;type=int64;sort_order=ascending};{name=price;type_v3={type_name=optional;item={type_name=decimal;precision=12;scale=2}}}]");

    assertThat(apply(event), contains(containsString("withTrustedColumnTypes()")));
    mirror = mirror.withTrustedColumnTypes();
    assertEquals(List.of(), apply(event));

    assertEquals(
        new BigDecimal("19.99"), Iterables.getOnlyElement(read("items")).getDecimal("price"));
  }

  @Test
  public void aDeadLetterIsReplayedIntoARebuiltTable() {
    String letters = rooted("//home/letters");
    apply(Events.of("items", PRICE.formatted(2)).write(1, "c", 1, ",'price':'AQ=='"));
    try (ErrorHandler.BadRecordErrorHandler<?> handler =
        pipeline.registerBadRecordErrorHandler(
            YtSortedTableIO.writeDeadLetters().withConnection(connection).to(letters))) {
      pipeline
          .apply(
              Create.of(Events.of("items", PRICE.formatted(4)).write(2, "u", 1, ",'price':'AQ=='")))
          .apply(mirror.withErrorHandler(handler));
    }
    run();
    assertThat(
        (String) Iterables.getOnlyElement(cluster.readTable(letters)).get("reason"),
        containsString("cannot change the column from decimal(12,2) to decimal(12,4). To rebuild"));
    cluster.execute("unmount_table", "{path=\"" + pathOf("items") + "\"}");
    remove(pathOf("items"));

    pipeline
        .apply(YtSortedTableIO.read().withConnection(connection).from(letters))
        .apply(mirror.replaying());
    run();

    assertEquals(
        new BigDecimal("0.0001"), Iterables.getOnlyElement(read("items")).getDecimal("price"));
  }

  @Test
  public void theSchemaTransformTakesKafkasRowsAndGivesBadOnesBack() {
    Schema header = Schema.builder().addStringField("key").addByteArrayField("value").build();
    Schema kafka =
        Schema.builder()
            .addInt64Field("offset")
            .addByteArrayField("key")
            .addByteArrayField("value")
            .addArrayField("headers", Schema.FieldType.row(header))
            .build();
    List<Row> rows =
        Stream.concat(
                Stream.of(
                    USERS.write(1, "r", 1, ",'bio':'large'"), USERS.write(2, "c", 9, ",'bio':7")),
                USERS.move(3, 3, 1, 2, UNCHANGED).stream())
            .map(
                record ->
                    Row.withSchema(kafka)
                        .addValues(
                            record.getOffset(),
                            record.getKey(),
                            record.getValue(),
                            record.headers().entrySet().stream()
                                .map(
                                    each ->
                                        Row.withSchema(header)
                                            .addValues(each.getKey(), each.getValue())
                                            .build())
                                .toList())
                        .build())
            .toList();
    DebeziumWriteProvider provider = new DebeziumWriteProvider();
    Schema options = provider.configurationSchema();
    Row configuration =
        Row.withSchema(options)
            .withFieldValues(cluster.portableConnection())
            .withFieldValue("root", ROOT)
            .withFieldValue(
                "error_handling",
                Row.withSchema(options.getField("error_handling").getType().getRowSchema())
                    .addValue("errors")
                    .build())
            .build();

    Collector<Row> errors =
        Collector.of(
            PCollectionRowTuple.of("input", pipeline.apply(Create.of(rows).withRowSchema(kafka)))
                .apply(provider.from(configuration))
                .get("errors"));
    run();

    assertEquals(Map.of(2L, "large"), column("users", "bio"));
    assertEquals(
        Long.valueOf(2),
        Iterables.getOnlyElement(errors.values()).getRow("failed_row").getInt64("offset"));
  }

  @Test
  public void optionsThatAMirrorCannotHonourAreRefused() {
    YtChangeRecord any = USERS.delete(1, 1);
    assertRefusedAtLaunch(
        () -> pipeline.apply(Create.of(any)).apply(mirror.withColumnFilter("id")),
        "column.exclude.list");
    assertRefusedAtLaunch(
        () ->
            pipeline
                .apply(Create.of(any))
                .apply(mirror.withDeliveryGuarantee(DeliveryGuarantee.NONE)),
        "needs AT_LEAST_ONCE");
  }
}

package io.github.ytbeam.portable;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.hasItem;
import static org.hamcrest.Matchers.not;
import static org.hamcrest.Matchers.startsWith;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;

import com.google.common.collect.ImmutableList;
import io.github.ytbeam.YtConnection;
import io.github.ytbeam.changes.YtDebeziumWrite;
import io.github.ytbeam.frontend.FrontEnd;
import io.github.ytbeam.frontend.OptionName;
import io.github.ytbeam.protocol.yson.YsonParser;
import io.github.ytbeam.queue.YtQueueRead;
import io.github.ytbeam.queue.YtQueueWrite;
import io.github.ytbeam.sorted.YtSortedLookup;
import io.github.ytbeam.sorted.YtSortedRead;
import io.github.ytbeam.sorted.YtSortedTableIO;
import io.github.ytbeam.sorted.model.YtTableSpec;
import io.github.ytbeam.statictable.YtStaticRead;
import io.github.ytbeam.statictable.YtStaticWrite;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.transforms.SchemaTransformProvider;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.values.PCollectionRowTuple;
import org.apache.beam.sdk.values.Row;
import org.junit.Test;

/** What all the schema transforms have in common. */
public class ProvidersTest {
  private static final ImmutableList<SchemaTransformProvider> PROVIDERS =
      ImmutableList.of(
          new SortedWriteProvider(),
          new SortedReadProvider(),
          new SortedLookupProvider(),
          new QueueWriteProvider(),
          new QueueReadProvider(),
          new StaticWriteProvider(),
          new StaticReadProvider(),
          new DebeziumWriteProvider());

  @Test
  public void stepsKeepTheNamesThatSavepointsKnow() {
    assertEquals(
        List.of(
            "SortedWrite",
            "SortedReadProvider.SortedRead",
            "SortedLookupProvider.SortedLookup",
            "QueueWriteProvider.Append",
            "QueueReadProvider.Pull",
            "StaticWriteProvider.StaticWrite",
            "StaticReadProvider.StaticRead",
            "DebeziumWrite"),
        PROVIDERS.stream()
            .map(provider -> provider.from(Row.nullRow(provider.configurationSchema())).getName())
            .toList());
  }

  @Test
  public void descriptionsGiveTheDefaultsOfTheJavaApi() {
    Schema sink = new SortedWriteProvider().configurationSchema();

    assertEquals(
        "The most rows in a batch, from 1 to 2000, by default 1000.",
        sink.getField("max_rows_per_batch").getDescription());
    assertThat(
        sink.getField("ledger_retention").getDescription(), containsString("by default 7d."));
    assertThat(
        sink.getField("connect_timeout").getDescription(), containsString("by default 10s."));
    assertThat(
        new QueueReadProvider().configurationSchema().getField("poll_period").getDescription(),
        containsString("by default 250ms."));
    allFields()
        .forEach(field -> assertThat(field.getDescription(), not(containsString("{default}"))));
  }

  @Test
  public void everyOptionThatAMessageNamesExistsInBothFrontEnds() {
    List<String> fields = allFields().map(Schema.Field::getName).toList();
    List<String> methods =
        Stream.of(
                YtSortedTableIO.Write.class,
                YtSortedLookup.class,
                YtQueueWrite.class,
                YtQueueRead.class,
                YtStaticWrite.class,
                YtStaticRead.class,
                YtDebeziumWrite.class,
                YtTableSpec.class,
                YtConnection.class)
            .flatMap(type -> Stream.of(type.getMethods()))
            .map(Method::getName)
            .toList();

    for (OptionName option : OptionName.values()) {
      assertThat(
          methods, hasItem(option.in(FrontEnd.JAVA).replaceAll("^YtTableSpec\\.|\\(.*", "")));
      assertThat(fields, hasItem(option.in(FrontEnd.PORTABLE).replaceAll(":.*", "")));
    }
  }

  @Test
  public void aMistakeNamesTheOptionAndLeavesTheUsersTextAlone() {
    SchemaTransformProvider provider = new QueueWriteProvider();
    Row configuration =
        Row.withSchema(provider.configurationSchema())
            .withFieldValues(
                Map.of(
                    "proxy", "localhost", "queue", "//tmp/q", "routing_key", List.of("withCare()")))
            .build();
    Schema input = Schema.builder().addInt64Field("id").build();
    PCollectionRowTuple rows =
        PCollectionRowTuple.of("input", Pipeline.create().apply(Create.empty(input)));

    IllegalArgumentException mistake =
        assertThrows(
            IllegalArgumentException.class, () -> rows.apply(provider.from(configuration)));

    assertThat(mistake.getMessage(), startsWith("routing_key names \"withCare()\""));
    assertEquals("withRoutingKey()", OptionName.ROUTING_KEY.toString());
  }

  @Test
  public void aScanTakesRulesForFieldsOnlyIfItIsGivenFields() {
    YtSortedRead scan =
        YtSortedTableIO.read()
            .withConnection(YtConnection.to("localhost"))
            .from("//tmp/t")
            .withSnakeCaseColumns();

    IllegalArgumentException mistake =
        assertThrows(IllegalArgumentException.class, () -> Pipeline.create().apply(scan));

    assertThat(mistake.getMessage(), containsString("give a schema, or drop them"));
    assertThat(
        new SortedReadProvider().configurationSchema().getFieldNames(), not(hasItem("time_units")));
    assertThat(
        SortedReadProvider.forDeclaredFields().configurationSchema().getFieldNames(),
        hasItem("time_units"));
  }

  @Test
  public void attributesMayBeJsonOrYson() {
    for (String text : List.of("{\"a\": [1, \"x\"]}", "{\"a\"=[1;x]}")) {
      assertEquals(YsonParser.parse("{a=[1;x]}"), YsonParser.parse(JsonText.toYsonMap(text)));
    }
  }

  private static Stream<Schema.Field> allFields() {
    return Stream.concat(
            PROVIDERS.stream().map(SchemaTransformProvider::configurationSchema),
            Stream.of(TableSpecOptions.SCHEMA))
        .flatMap(schema -> schema.getFields().stream());
  }
}

package io.github.ytbeam.it.types;

import static io.github.ytbeam.it.types.OfficialClient.describe;
import static io.github.ytbeam.it.types.TestTable.PATH;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.stream.Collectors.joining;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsInAnyOrder;
import static org.junit.Assert.assertEquals;

import io.github.ytbeam.Clusters;
import io.github.ytbeam.DeliveryGuarantee;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.connection.RefCountedCache.Lease;
import io.github.ytbeam.emulator.YtFault;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonBinary;
import io.github.ytbeam.protocol.yson.YsonParser;
import io.github.ytbeam.protocol.yson.YsonText;
import io.github.ytbeam.queue.YtQueueIO;
import io.github.ytbeam.sorted.model.YtMutation;
import java.math.BigDecimal;
import java.net.URI;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.beam.sdk.testing.TestPipeline;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.values.Row;
import org.joda.time.Duration;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/** YTsaurus's official Python client and C++ YSON bindings, against our code. */
public class PythonClientIT {
  private static final Yson VALUES = YsonParser.parse(EveryType.STORED);
  private static final Yson NULLS = YsonParser.parse(EveryType.STORED_NULLS);

  @Rule public final TestPipeline pipeline = TestPipeline.create();
  @Rule public final TestTable table = new TestTable();
  @Rule public final TemporaryFolder folder = new TemporaryFolder();

  @Test
  public void itReadsExactlyWhatTheSinkWroteToItsTable() throws Exception {
    assertEquals(List.of("mounted"), onTable("create", EveryType.TABLE));
    pipeline
        .apply(Create.of(EveryType.rows()).withRowSchema(EveryType.SCHEMA))
        .apply(table.write());
    pipeline.run();

    assertEquals(List.of(describe(VALUES), describe(NULLS)), onTable("select", ""));
    assertEquals(List.of(describe(NULLS), "entity", describe(VALUES)), onTable("lookup", "2 3 1"));
  }

  @Test
  public void itsCommandShowsADynamicTableWithDecimalsAsText() throws Exception {
    String decimal = "{type_name=decimal;precision=10;scale=2}";
    table.create(
        "[{name=id;type=int64;sort_order=ascending};{name=total;type_v3=%s};{name=parts;type_v3={type_name=list;item=%s}}]"
            .formatted(decimal, decimal),
        2);
    pipeline
        .apply(Create.of(1L, -2L))
        .apply(
            table
                .<Long>write()
                .withMutationFn(
                    id ->
                        YtMutation.update(
                            Map.of(
                                "id",
                                id,
                                "total",
                                BigDecimal.valueOf(150 * id, 2),
                                "parts",
                                List.of(BigDecimal.valueOf(id, 2))))));
    pipeline.run();

    List<String> lines =
        OfficialClient.runCommand(
            folder.getRoot().toPath(),
            table.cluster().emulator().address(),
            "read-table",
            PATH,
            "--format",
            "<format=text;decimal_mode=text>yson");

    assertEquals(
        YsonParser.parse(
            "[{id=-2;total=\"-3.00\";parts=[\"-0.02\"]};{id=1;total=\"1.50\";parts=[\"0.01\"]}]"),
        YsonParser.parse("[" + String.join("", lines) + "]"));
  }

  @Test
  public void weReadExactlyWhatItInserted() throws Exception {
    onTable("create", EveryType.TABLE);
    onTable("insert", "");

    List<Yson> keys = YsonParser.parse("[{id=2};{id=3};{id=1}]").asList();
    try (Lease<YtClient> client = new Clusters(table.connection()).resolve(null).client()) {
      assertEquals(
          List.of(VALUES, NULLS),
          client.get().selectRows("* from [" + PATH + "] order by id limit 100", Map.of()));
      assertEquals(
          List.of(Optional.of(NULLS), Optional.empty(), Optional.of(VALUES)),
          client.get().lookupRows(PATH, keys));
    }
  }

  @Test
  public void whatItAppendsToAQueueComesBackToItThroughAnExactlyOnceCopy() throws Exception {
    String schema = EveryType.TABLE.replaceAll(";?\\s*sort_order\\s*=\\s*ascending", "");
    onTable("create", schema);
    onTable("insert", "");
    table.cluster().createQueue(PATH + ".copy", schema, 1);
    YtFault.Handle lost = table.cluster().emulator().inject(YtFault.loseReply().skip(2).times(1));

    pipeline
        .apply(YtQueueIO.read().withConnection(table.connection()).from(PATH).asFinite())
        .apply(
            YtQueueIO.<Row>write()
                .withConnection(table.connection())
                .to(PATH + ".copy")
                .withBackoffDuration(Duration.millis(10))
                .withDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE));
    pipeline.run();

    // The copy is in no promised order.
    String rowIndex = HexFormat.of().formatHex("$row_index".getBytes(US_ASCII)) + "=int64:\\d+";
    List<String> copied =
        onTable("pull", "", PATH + ".copy").stream()
            .map(row -> row.replaceAll(rowIndex, ""))
            .toList();
    assertThat(
        copied,
        containsInAnyOrder(
            Stream.of(VALUES, NULLS)
                .map(
                    row ->
                        describe(
                                row.with("$tablet_index", Yson.of(0))
                                    .with("$row_index", Yson.of(0)))
                            .replaceAll(rowIndex, ""))
                .toArray()));
    assertEquals(1, lost.hits());
  }

  @Test
  public void itsBindingsParseOurBinaryYsonAndWeParseTheirs() throws Exception {
    exchange(new RandomYson(1), YsonBinary::write);
  }

  @Test
  public void itsBindingsParseOurTextYsonAndWeParseTheirs() throws Exception {
    exchange(new RandomYson(2), tree -> YsonText.write(tree).getBytes(US_ASCII));
  }

  /** The script answers each tree with what it parsed, then with its binary, text and pretty. */
  private void exchange(RandomYson random, Function<Yson, byte[]> writer) throws Exception {
    HexFormat hex = HexFormat.of();
    List<Yson> trees = Stream.generate(() -> random.tree(4)).limit(2000).toList();
    String input = trees.stream().map(writer).map(hex::formatHex).collect(joining("\n"));

    List<String> answers = OfficialClient.run(folder.getRoot().toPath(), input, "yson");

    assertEquals(trees.size(), answers.size());
    for (int i = 0; i < trees.size(); i++) {
      String[] answer = answers.get(i).split(" ", -1);
      assertEquals(describe(trees.get(i)), answer[0]);
      for (int form = 1; form <= 3; form++) {
        assertEquals(trees.get(i), YsonParser.parse(hex.parseHex(answer[form])));
      }
    }
  }

  private List<String> onTable(String command, String input) throws Exception {
    return onTable(command, input, PATH);
  }

  private List<String> onTable(String command, String input, String path) throws Exception {
    String port = String.valueOf(URI.create(table.cluster().emulator().address()).getPort());
    return OfficialClient.run(
        folder.getRoot().toPath(), input, command, port, TestTable.TOKEN, path);
  }
}

package io.github.ytbeam.it.statictable;

import static io.github.ytbeam.it.types.OfficialClient.describe;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsInAnyOrder;

import io.github.ytbeam.it.harness.Mode;
import io.github.ytbeam.it.types.EveryType;
import io.github.ytbeam.it.types.OfficialClient;
import io.github.ytbeam.protocol.yson.YsonParser;
import io.github.ytbeam.statictable.YtStaticTableIO.WriteMode;
import io.github.ytbeam.statictable.YtStaticWrite;
import java.net.URI;
import java.util.List;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.joda.time.Duration;
import org.junit.Test;

/** YTsaurus's official Python client reads what both sinks wrote, and we read what it wrote. */
public class StaticPythonClientIT extends StaticTest {
  private static final String UNSORTED = EveryType.TABLE.replace(";sort_order=ascending", "");
  private static final String VALUES = describe(YsonParser.parse(EveryType.STORED));
  private static final String NULLS = describe(YsonParser.parse(EveryType.STORED_NULLS));

  public StaticPythonClientIT() {
    super(Mode.DIRECT_STREAMING);
  }

  @Test
  public void itReadsATableOfEveryType() throws Exception {
    pipeline
        .apply(Create.of(EveryType.rows()).withRowSchema(EveryType.SCHEMA))
        .apply(ofEveryType().to(TABLE).withWriteMode(WriteMode.REPLACE));
    run();

    assertThat(python("read", TABLE, ""), containsInAnyOrder(VALUES, NULLS));
  }

  @Test
  public void itReadsASequenceOfTables() throws Exception {
    numbers(2)
        .apply(
            MapElements.into(TypeDescriptors.rows()).via(n -> EveryType.rows().get(n.intValue())))
        .setRowSchema(EveryType.SCHEMA)
        .apply(ofEveryType().toDirectory(DIRECTORY).withTimeToLive(Duration.standardDays(1)));
    run();

    assertThat(python("read", DIRECTORY, ""), containsInAnyOrder(VALUES, NULLS));
  }

  @Test
  public void whatItWroteIsReadAndCopiedUnchanged() throws Exception {
    String copy = FOLDER + "/copy";
    python("write", TABLE, EveryType.TABLE);
    pipeline
        .apply(read().from(TABLE))
        .apply(ofEveryType().to(copy).withWriteMode(WriteMode.APPEND));
    run();

    assertThat(python("read", copy, ""), containsInAnyOrder(VALUES, NULLS));
  }

  private YtStaticWrite<Row> ofEveryType() {
    return write().withTableAttributes("{schema=" + UNSORTED + "}");
  }

  private List<String> python(String command, String path, String input) throws Exception {
    String port = String.valueOf(URI.create(emulator().address()).getPort());
    return OfficialClient.runScript(
        "static_tables.py", folder.getRoot().toPath(), input, command, port, path);
  }
}

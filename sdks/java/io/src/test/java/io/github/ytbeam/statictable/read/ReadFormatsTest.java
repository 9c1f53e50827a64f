package io.github.ytbeam.statictable.read;

import static io.github.ytbeam.statictable.Pins.assertStoredAs;
import static org.junit.Assert.assertEquals;

import io.github.ytbeam.YtConnection;
import io.github.ytbeam.statictable.Pins;
import io.github.ytbeam.statictable.YtStaticTableIO;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.io.range.OffsetRange;
import org.apache.beam.sdk.schemas.Schema;
import org.junit.Test;

/** What a read leaves in a savepoint. A change here needs a new version, and a way from the old. */
public class ReadFormatsTest {
  private static final Version VERSION = new Version("1-2-3-4", 9);

  @Test
  public void part() throws IOException {
    Part part =
        new Part(
            "yt:80://d",
            "//d/t",
            VERSION,
            new Part.Hold("5-6-7-8", 30),
            new OffsetRange(2, 12),
            40);
    String stored =
        """
        {id="1-2-3-4";content_revision=9u;source="yt:80://d";path="//d/t";transaction="5-6-7-8";
         transaction_rows=30;from=2;to=12;row_bytes=40}""";

    assertEquals(part, assertStoredAs(stored, new Part.StoredCoder(), part));
  }

  @Test
  public void seen() throws IOException {
    Seen seen = new Seen("yt:80://d", Map.of("t", new Seen.Table(VERSION, true)));
    String stored =
        "{source=\"yt:80://d\";tables={t={id=\"1-2-3-4\";content_revision=9u;had_rows=%true}}}";

    assertEquals(seen, assertStoredAs(stored, new Seen.StoredCoder(), seen));
  }

  @Test
  public void steps() {
    Pipeline pipeline = Pipeline.create();
    pipeline.apply(
        YtStaticTableIO.read()
            .withConnection(YtConnection.to("127.0.0.1"))
            .fromDirectory("//d")
            .withSchema(Schema.builder().addInt64Field("id").build())
            .withoutValidation());

    assertEquals(
        List.of(
            "YtStaticRead/Watch/ParMultiDo(Watch) [seen]",
            "YtStaticRead/Read []",
            "YtStaticRead/Release/ParMultiDo(Release) [read]"),
        Pins.steps(pipeline));
  }
}

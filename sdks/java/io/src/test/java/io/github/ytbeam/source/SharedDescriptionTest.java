package io.github.ytbeam.source;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import io.github.ytbeam.YtConnection;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.connection.Freshness;
import io.github.ytbeam.connection.RefCountedCache.Lease;
import io.github.ytbeam.dynamic.table.DynamicTable;
import io.github.ytbeam.emulator.YtEmulator;
import io.github.ytbeam.protocol.path.RichPath;
import io.github.ytbeam.sorted.YtSortedTableIO;
import java.time.Duration;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.junit.Test;

public class SharedDescriptionTest {
  private static final Duration PERIOD = Duration.ofMinutes(1);

  @Test
  public void aJvmsReadersOfOneTableMakeOneCheckFromTheCache() throws Exception {
    try (YtEmulator emulator = YtEmulator.start()) {
      emulator.createTable(
          "//tmp/t", "[{name=id;type=int64;sort_order=ascending};{name=n;type=int64}]");
      Source source =
          Source.of(
              YtSortedTableIO.read().withConnection(YtConnection.to(emulator.address())),
              RichPath.parse("//tmp/t"),
              PipelineOptionsFactory.create(),
              /* bounded= */ true);
      try (Lease<YtClient> client = source.cluster().client();
          Lease<SharedDescription> one = SharedDescription.lease(source, getClass());
          Lease<SharedDescription> other = SharedDescription.lease(source, getClass())) {
        Freshness.Question<DynamicTable> question =
            freshness -> DynamicTable.fetch(client.get(), "//tmp/t", freshness);
        DynamicTable old = question.ask(Freshness.CURRENT);
        emulator.reshardTable("//tmp/t", 2);
        DynamicTable known = question.ask(Freshness.CURRENT);

        assertTrue(one.get().confirm(known, PERIOD, question).isPresent());
        assertTrue(other.get().confirm(known, PERIOD, question).isPresent());

        assertEquals(3, emulator.requests().size());
        assertThat(
            emulator.requests().get(2).parameters(), containsString("\"read_from\"=\"cache\""));
        assertFalse(other.get().confirm(old, PERIOD, question).isPresent());
      }
    }
  }
}

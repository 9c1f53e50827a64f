package io.github.ytbeam.statictable.read;

import static org.junit.Assert.assertEquals;

import io.github.ytbeam.YtConnection;
import io.github.ytbeam.emulator.YtEmulator;
import io.github.ytbeam.metrics.StageMetrics;
import io.github.ytbeam.protocol.path.RichPath;
import io.github.ytbeam.source.Source;
import io.github.ytbeam.statictable.YtStaticTableIO;
import io.github.ytbeam.statictable.table.StaticTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.beam.sdk.io.range.OffsetRange;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.junit.After;
import org.junit.Before;
import org.junit.Test;

/** A reader that has locked its table anew shows, by its transaction, whether it is still open. */
public class PausedReadersTest {
  private final YtEmulator emulator = YtEmulator.start();
  private final List<Runnable> expiries = new ArrayList<>();
  private final PausedReaders paused = new PausedReaders(expiries::add);
  private NodeClient client;
  private Part part;

  @Before
  public void describeATable() throws Exception {
    emulator.createStaticTable("//tmp/t", "[{name=id;type=int64}]");
    Source source =
        Source.of(
            YtStaticTableIO.read().withConnection(YtConnection.to(emulator.address())),
            RichPath.parse("//tmp/t"),
            PipelineOptionsFactory.create(),
            /* bounded= */ true);
    client = new NodeClient(source, new StageMetrics());
    Version version = Version.of(client.ask(yt -> StaticTable.fetch(yt.staticTables(), "//tmp/t")));
    part =
        new Part(
            source.identity(),
            "//tmp/t",
            version,
            new Part.Hold("5-6-10001-8", 70),
            new OffsetRange(0, 70),
            8);
  }

  @After
  public void stop() {
    client.close();
    emulator.close();
  }

  @Test
  public void aReaderIsClosedOnlyIfNobodyTakesItInTime() throws Exception {
    VersionReader taken = reader();
    paused.put(part, 1, taken);
    paused.put(part, 2, reader());

    assertEquals(Optional.of(taken), paused.take(part, 1));
    expiries.forEach(Runnable::run);

    assertEquals(Optional.empty(), paused.take(part, 2));
    assertEquals(1, emulator.openMasterTransactions());
  }

  @Test
  public void readersBeyondTheLimitAreClosedAndTheOthersAtTheEnd() throws Exception {
    for (int row = 0; row <= PausedReaders.MAX_READERS; row++) {
      paused.put(part, row, reader());
    }
    assertEquals(Optional.empty(), paused.take(part, PausedReaders.MAX_READERS));
    assertEquals(PausedReaders.MAX_READERS, emulator.openMasterTransactions());

    paused.closeAll();

    assertEquals(0, emulator.openMasterTransactions());
  }

  private VersionReader reader() throws Exception {
    VersionReader reader =
        new VersionReader(client, part.path(), part.version(), part.hold().transaction());
    reader.describe();
    return reader;
  }
}

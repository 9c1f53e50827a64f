package com.example;

import static org.junit.Assert.assertEquals;

import io.github.ytbeam.YtTransport;
import io.github.ytbeam.emulator.YtEmulator;
import io.github.ytbeam.emulator.YtFault;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.io.GenerateSequence;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

public class CountEventsTest {
  @Rule public final TemporaryFolder folder = new TemporaryFolder();

  @Test
  public void countsEachEventOnceThoughAReplyIsLost() throws IOException {
    Path token = Files.writeString(folder.newFile().toPath(), "secret\n");
    for (YtTransport transport : YtTransport.values()) {
      try (YtEmulator emulator = YtEmulator.builder().withToken("secret").start()) {
        emulator.inject(YtFault.loseReply().times(1));
        Pipeline pipeline =
            Pipeline.create(
                PipelineOptionsFactory.fromArgs(
                        "--ytProxy=" + emulator.address(),
                        "--ytTransport=" + transport,
                        "--tokenFile=" + token,
                        "--table=//tmp/events")
                    .as(CountEvents.Options.class));

        CountEvents.count(pipeline.apply(GenerateSequence.from(0).to(10)));
        pipeline.run().waitUntilFinish();

        assertEquals(
            List.of(row(0, 3, 8), row(1, 3, 9), row(2, 2, 6), row(3, 2, 7)),
            emulator.readTable("//tmp/events"));
      }
    }
  }

  private static Map<String, Long> row(long bucket, long events, long latest) {
    return Map.of("bucket", bucket, "events", events, "latest", latest);
  }
}

package io.github.ytbeam.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.startsWith;

import io.github.ytbeam.YtConnection;
import io.github.ytbeam.queue.YtQueueIO;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PipedInputStream;
import java.io.PipedOutputStream;
import java.io.PrintStream;
import java.net.URI;
import java.util.List;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.junit.Test;

public class EmulatorCommandTest {
  @Test(timeout = 120_000)
  public void servesItsTableAtTheAddressOnTheFirstLine() throws Exception {
    PipedInputStream pipe = new PipedInputStream();
    PrintStream out = new PrintStream(new PipedOutputStream(pipe), true, UTF_8);
    List<String> args =
        List.of(
            "emulator",
            "--table=//tmp/t",
            "--schema=data/orders.schema.yson",
            "--tablets=2",
            "--quirks=PERMISSIONS",
            "--grant=mount");
    Thread server = new Thread(() -> Main.run(args, out, out));
    server.start();
    try {
      String address = new BufferedReader(new InputStreamReader(pipe, UTF_8)).readLine();
      assertThat(address, startsWith("http://127.0.0.1:"));

      Run load =
          Run.of(
              "load",
              "--input=data/orders.jsonl",
              "--table=//tmp/t",
              "--ytProxy=" + address,
              "--guarantee=EXACTLY_ONCE");
      assertThat(load.succeeded(), contains("200 rows written, 0 rejected"));

      int port = URI.create(address).getPort();
      Run.of("emulator", "--port=" + port).failedWith("Cannot listen on 127.0.0.1:" + port);
    } finally {
      server.interrupt();
      server.join();
    }
  }

  @Test(timeout = 120_000)
  public void aSchemaWithoutAKeyMakesAQueue() throws Exception {
    PipedInputStream pipe = new PipedInputStream();
    PrintStream out = new PrintStream(new PipedOutputStream(pipe), true, UTF_8);
    List<String> args =
        List.of(
            "emulator", "--table=//tmp/q", "--schema=data/views.schema.yson", "--consumer=//tmp/c");
    Thread server = new Thread(() -> Main.run(args, out, out));
    server.start();
    try {
      YtConnection yt =
          YtConnection.to(new BufferedReader(new InputStreamReader(pipe, UTF_8)).readLine());
      PCollection<Row> rows =
          Pipeline.create()
              .apply(YtQueueIO.read().withConnection(yt).from("//tmp/q").withConsumer("//tmp/c"));
      assertThat(rows.getSchema().getFieldNames(), contains("page", "at_ms"));
    } finally {
      server.interrupt();
      server.join();
    }
  }

  @Test(timeout = 120_000)
  public void mistakesAreNamed() {
    Run.of("emulator", "--port=65536").failedWith("port must be from 0 to 65535");
    Run.of("emulator", "--table=//tmp/t").failedWith("--schema");
    Run.of("emulator", "--tablets=2").failedWith("--table");
    Run.of("emulator", "--table=//tmp/t", "--schema=data/orders.schema.yson", "--consumer=//tmp/c")
        .failedWith("needs a queue");
  }
}

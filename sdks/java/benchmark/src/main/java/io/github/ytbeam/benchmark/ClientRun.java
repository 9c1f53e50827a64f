package io.github.ytbeam.benchmark;

import static com.google.common.base.Preconditions.checkState;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.collect.Lists;
import io.github.ytbeam.Clusters;
import io.github.ytbeam.YtConnection;
import io.github.ytbeam.YtTransport;
import io.github.ytbeam.client.Atomicity;
import io.github.ytbeam.client.Modification;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.connection.RefCountedCache.Lease;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonBinary;
import io.github.ytbeam.protocol.yson.YsonParser;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.apache.beam.sdk.values.Row;

/**
 * Runs a client alone: one thread inserts rows that are ready in memory, 1,000 to a transaction.
 */
record ClientRun(String python) {
  private static final int ROWS_PER_CALL = 1000;

  static Meter.Reading ofOurs(Contender contender, YtConnection connection, Server server)
      throws IOException, InterruptedException {
    List<Row> rows = Workload.rows(contender).toList();
    try (Lease<YtClient> client = new Clusters(connection).resolve(null).client()) {
      Meter.liveHeapBytes(); // Or the run would pay for moving its input out of the young heap.
      Meter meter = new Meter(server);
      for (List<Row> part : Lists.partition(rows, ROWS_PER_CALL)) {
        // Python's client, too, starts from its language's own values.
        List<Yson> batch = part.stream().map(Workload::toMap).toList();
        client
            .get()
            .commit(
                List.of(new Modification(Workload.TABLE, Modification.Kind.UPDATE, batch)),
                Atomicity.FULL);
      }
      Meter.Reading reading = meter.read();
      return new Meter.Reading(
          reading.time(), reading.cpu(), reading.jit(), reading.serverCpu(), 0);
    }
  }

  /** Returns whether the Python client is installed, with its C++ bindings, for a transport. */
  boolean isInstalled(YtTransport transport) throws InterruptedException {
    try {
      return command(transport, "--check")
              .redirectOutput(ProcessBuilder.Redirect.DISCARD)
              .start()
              .waitFor()
          == 0;
    } catch (IOException e) {
      return false;
    }
  }

  Meter.Reading ofPython(Contender contender, String address, Server server) throws IOException {
    Process process = command(contender.transport(), "--proxy=" + address).start();
    try (BufferedReader answers = process.inputReader(UTF_8)) {
      try (OutputStream input = process.getOutputStream()) {
        input.write(
            YsonBinary.writeFragment(Workload.rows(contender).map(Workload::toMap).toList()));
      }
      Duration serverCpu = server.cpuTime();
      String answer = answers.readLine();
      checkState(
          answer != null,
          "The Python client failed; run %s to see why",
          command(contender.transport(), "--proxy=ADDRESS").command());
      List<Yson> nanos = YsonParser.parse(answer).asList();
      return new Meter.Reading(
          Duration.ofNanos(nanos.get(0).asLong()),
          Duration.ofNanos(nanos.get(1).asLong()),
          Duration.ZERO,
          server.cpuTime().minus(serverCpu),
          0);
    } finally {
      process.destroy();
    }
  }

  private ProcessBuilder command(YtTransport transport, String argument) {
    Path script = Path.of(System.getProperty("ytbeam.benchmark", "."), "python", "insert_rows.py");
    ProcessBuilder command =
        new ProcessBuilder(
                python,
                script.toString(),
                "--backend=" + Ascii.toLowerCase(transport.name()),
                "--table=" + Workload.TABLE,
                argument)
            .redirectError(ProcessBuilder.Redirect.DISCARD);
    // The client would send even loopback requests through a forward proxy.
    command.environment().keySet().removeIf(name -> Ascii.toLowerCase(name).endsWith("_proxy"));
    return command;
  }
}

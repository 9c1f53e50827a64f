package io.github.ytbeam.benchmark;

import static com.google.common.base.Preconditions.checkState;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonParser;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;

/** Starts and drives {@link ServerMain}, which ends when this process does. */
final class Server implements AutoCloseable {
  /** What reached the table. */
  record Receipt(long rows, long checksum, long tombstones, double tabletsPerTransaction) {}

  private final Process process;
  private final BufferedReader answers;
  private final PrintStream commands;

  Server() throws IOException {
    process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xms2g",
                "-Xmx2g",
                "-XX:+UseParallelGC",
                "-cp",
                System.getProperty("java.class.path"),
                ServerMain.class.getName())
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    answers = process.inputReader(UTF_8);
    commands = new PrintStream(process.getOutputStream(), true, UTF_8);
  }

  /** Starts a fresh cluster with an empty table, and returns its address. */
  String begin(Scenario scenario) throws IOException {
    return ask("{latency=%d;tablets=%d;skewed=%%%b}"
            .formatted(scenario.latencyMillis(), scenario.tablets(), scenario.skewed()))
        .asString();
  }

  /** Returns the address of a lasting cluster, whose table has at least the first so many rows. */
  String stock(long rows, int latencyMillis) throws IOException {
    return ask("{stock=%d;latency=%d}".formatted(rows, latencyMillis)).asString();
  }

  /** Makes the first tablet refuse all writes, or take them again. */
  void setStalled(boolean stalled) throws IOException {
    ask(stalled ? "stall" : "resume");
  }

  Receipt end() throws IOException {
    Yson report = ask("end");
    return new Receipt(
        report.get("rows").asLong(),
        report.get("checksum").asLong(),
        report.get("tombstones").asLong(),
        ((Yson.Float64) report.get("tablets")).value());
  }

  Duration cpuTime() {
    return process.info().totalCpuDuration().orElseThrow();
  }

  @Override
  public void close() {
    process.destroy();
  }

  private Yson ask(String command) throws IOException {
    commands.println(command);
    String answer = answers.readLine();
    checkState(answer != null, "The emulator's process has ended");
    return YsonParser.parse(answer);
  }
}

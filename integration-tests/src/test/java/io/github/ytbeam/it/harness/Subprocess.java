package io.github.ytbeam.it.harness;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Another JVM with the tests' classpath. Closing it kills it. */
public final class Jvm implements AutoCloseable {
  private final Path log;
  private final Process process;

  public Jvm(String heap, String mainClass, String... arguments) throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-Xmx" + heap, "-XX:+ExitOnOutOfMemoryError", "-XX:+UseSerialGC"));
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), mainClass));
    command.addAll(List.of(arguments));
    log =
        Files.createTempFile(
            Files.createDirectories(Path.of("target", "jvm-logs")),
            mainClass.substring(mainClass.lastIndexOf('.') + 1),
            ".log");
    process =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile()).start();
  }

  public void awaitSuccess(Duration limit) throws InterruptedException {
    assertTrue("Still running; see " + log, process.waitFor(limit.toSeconds(), TimeUnit.SECONDS));
    assertEquals("Exit status; see " + log, 0, process.exitValue());
  }

  /** Sends SIGKILL. */
  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}

package io.github.ytbeam.it.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static org.junit.Assert.assertEquals;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A new PostgreSQL cluster. Its programs are in {@code -Dyt.postgresBin}, or on the PATH. */
final class PostgresServer implements Closeable {
  static final String USER = "postgres";
  static final String DATABASE = "postgres";

  private static final String PROGRAMS = System.getProperty("yt.postgresBin", "");
  private static final boolean IS_ROOT = System.getProperty("user.name").equals("root");

  /** PostgreSQL refuses to run as root. */
  private static final String UNPRIVILEGED_ACCOUNT = "nobody";

  private final Path data = Files.createTempDirectory("postgres");
  private final int port = Loopback.freePort();
  private final Thread stopAtExit = new Thread(this::stop);

  PostgresServer() throws IOException {
    if (IS_ROOT) {
      Files.setOwner(
          data,
          data.getFileSystem()
              .getUserPrincipalLookupService()
              .lookupPrincipalByName(UNPRIVILEGED_ACCOUNT));
    }
    run(
        "initdb",
        "--username=" + USER,
        "--auth=trust",
        "--encoding=UTF8",
        "--no-locale",
        "--no-sync");
    Files.write(
        data.resolve("postgresql.conf"),
        List.of(
            "listen_addresses = '" + Loopback.HOST + "'",
            "port = " + port,
            "unix_socket_directories = ''",
            "wal_level = logical",
            "fsync = off",
            "# The test holds Debezium up on purpose.",
            "wal_sender_timeout = 0",
            "# A statement that waits for a held snapshot must fail, and not hang.",
            "lock_timeout = " + Conditions.PATIENCE.toMillis()),
        APPEND);
    run("pg_ctl", "start", "--wait", "--log=" + data.resolve("server.log"));
    Runtime.getRuntime().addShutdownHook(stopAtExit);
  }

  int port() {
    return port;
  }

  String jdbcUrl() {
    return "jdbc:postgresql://%s:%d/%s?user=%s".formatted(Loopback.HOST, port, DATABASE, USER);
  }

  @Override
  public void close() {
    Runtime.getRuntime().removeShutdownHook(stopAtExit);
    stop();
  }

  /** Signals the process whose id is in this cluster's own directory. */
  private void stop() {
    try {
      run("pg_ctl", "stop", "--wait", "--mode=immediate");
      MoreFiles.deleteRecursively(data, RecursiveDeleteOption.ALLOW_INSECURE);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void run(String program, String... arguments) throws IOException {
    List<String> command = new ArrayList<>();
    if (IS_ROOT) {
      command.addAll(
          List.of(
              "setpriv", "--reuid=" + UNPRIVILEGED_ACCOUNT, "--regid=nogroup", "--clear-groups"));
    }
    command.add(Path.of(PROGRAMS, program).toString());
    command.add("--pgdata=" + data);
    command.addAll(List.of(arguments));
    Process process =
        new ProcessBuilder(command).directory(data.toFile()).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertEquals(command + " said: " + output, 0, process.onExit().join().exitValue());
  }
}

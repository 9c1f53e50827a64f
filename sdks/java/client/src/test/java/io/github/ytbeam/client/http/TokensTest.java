package io.github.ytbeam.client.http;

import static io.github.ytbeam.client.http.ClientRig.assertFails;
import static io.github.ytbeam.client.http.ClientRig.describe;
import static io.github.ytbeam.client.http.ClientRig.idsBelow;
import static io.github.ytbeam.client.http.ClientRig.overwrite;
import static io.github.ytbeam.client.http.ClientRig.rows;
import static io.github.ytbeam.client.http.ClientRig.storedIds;
import static io.github.ytbeam.client.http.ClientRig.write;
import static io.github.ytbeam.client.http.ClientRig.writeLargeRow;
import static io.github.ytbeam.protocol.error.ErrorClass.NEEDS_OPERATOR;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.not;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assume.assumeTrue;

import com.google.common.base.Throwables;
import io.github.ytbeam.client.Atomicity;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.client.access.Credentials;
import io.github.ytbeam.emulator.YtEmulator;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.yson.Yson;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;
import java.util.logging.StreamHandler;
import java.util.stream.Stream;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.Timeout;

public class TokensTest {
  @Rule(order = 0)
  public final Timeout timeout = Timeout.seconds(60);

  @Rule(order = 1)
  public final ClientRig rig = new ClientRig();

  private static final String TOKEN = "rec0gnisable-t0ken";

  private final AtomicReference<String> current = new AtomicReference<>(TOKEN);
  private final AtomicInteger reads = new AtomicInteger();

  @Before
  public void countReads() {
    rig.token =
        () -> {
          reads.incrementAndGet();
          return Optional.ofNullable(current.get());
        };
  }

  @Test
  public void theTokenIsReadAgainOnlyAfterARefusal() throws Exception {
    YtEmulator emulator = rig.emulator(YtEmulator.builder().withToken(TOKEN));
    YtClient client = rig.client(emulator.address());
    current.set(null);
    assertFails(NEEDS_OPERATOR, "missing credentials", () -> write(client, 0));
    current.set("expired");
    assertFails(NEEDS_OPERATOR, "status 401", () -> write(client, 0));
    current.set(TOKEN + "\r\n");
    write(client, 0);
    assertFails(NEEDS_OPERATOR, "code 500", () -> client.getAttributes("//absent", List.of()));
    write(client, 1);
    assertEquals(3, reads.get());
    assertEquals(idsBelow(2), storedIds(emulator));
  }

  @Test
  public void concurrentCallsShareOneRead() throws Exception {
    List<Thread> callers = new ArrayList<>();
    Credentials credentials =
        new Credentials(
            () -> {
              reads.incrementAndGet();
              while (!callers.stream()
                      .allMatch(
                          each ->
                              each.equals(Thread.currentThread())
                                  || each.getState() == Thread.State.WAITING)
                  && reads.get() == 1) {
                Thread.onSpinWait();
              }
              return Optional.of(TOKEN);
            });
    List<FutureTask<String>> results =
        Stream.generate(() -> new FutureTask<>(credentials::token)).limit(8).toList();
    results.forEach(result -> callers.add(new Thread(result)));
    callers.forEach(Thread::start);
    for (FutureTask<String> result : results) {
      assertEquals(TOKEN, result.get());
    }
    assertEquals(1, reads.get());
  }

  @Test
  public void aRefusalThatCutsAnUploadShortIsStillHeard() throws Exception {
    assumeTrue(
        "Other systems may drop what they have received when a connection is reset",
        System.getProperty("os.name").equals("Linux"));
    YtClient client = rig.client(exchange -> exchange.head(401, "Content-Length: 0"));
    assertFails(NEEDS_OPERATOR, "status 401", () -> writeLargeRow(client));
  }

  @Test
  public void aTokenThatCannotBeAHeaderIsNotSent() {
    YtEmulator emulator = rig.emulator(YtEmulator.builder());
    for (String rest : List.of("\r\nX-YT-Parameters: {}", " b", "я")) {
      current.set(TOKEN + rest);
      YtException failure =
          assertFails(
              NEEDS_OPERATOR,
              "not printable ASCII",
              () -> write(rig.client(emulator.address()), 0));
      assertThat(failure.getMessage(), not(containsString(TOKEN)));
    }
    rig.token =
        () -> {
          throw new IOException("no such file");
        };
    assertFails(
        NEEDS_OPERATOR,
        "Cannot read the token: no such file",
        () -> write(rig.client(emulator.address()), 0));
    assertThat(emulator.requests(), empty());
  }

  @Test
  public void neitherTokenNorRowsReachAnErrorOrTheFinestLog() throws Exception {
    ByteArrayOutputStream output = new ByteArrayOutputStream();
    StreamHandler handler = new StreamHandler(output, new SimpleFormatter());
    handler.setLevel(Level.ALL);
    Logger root = Logger.getLogger("");
    Level usual = root.getLevel();
    root.addHandler(handler);
    root.setLevel(Level.ALL);
    StringBuilder errors = new StringBuilder();
    try {
      YtClient client = rig.client(rig.emulator(YtEmulator.builder().withToken(TOKEN)).address());
      client.commit(List.of(overwrite("{id=1;name=private}"), overwrite("")), Atomicity.FULL);
      assertEquals(
          rows("{name=private}"),
          client.selectRows(
              "name from [//tmp/t] where name = {n}", Map.of("n", Yson.of("private"))));

      String quoting =
          "{\"code\":900,\"message\":\"Bad "
              + TOKEN
              + "\",\"attributes\":{\"t\":\""
              + TOKEN
              + "\"}}";
      for (ScriptedServer.Script echo :
          List.<ScriptedServer.Script>of(
              exchange -> exchange.reply(401, quoting, "X-YT-Error: " + quoting),
              exchange -> exchange.reply(500, TOKEN),
              exchange -> exchange.reply(200, TOKEN),
              exchange -> exchange.write("HTTP/1.1 " + TOKEN + "\r\n\r\n"),
              exchange -> exchange.head(200, TOKEN))) {
        YtClient echoed = rig.client(echo);
        errors.append(
            Throwables.getStackTraceAsString(
                assertThrows(YtException.class, () -> describe(echoed))));
      }
    } finally {
      root.setLevel(usual);
      root.removeHandler(handler);
      handler.flush();
    }
    assertThat(output.toString(UTF_8), containsString("/api/v4/insert_rows"));
    assertThat(errors.toString(), containsString("Bad <token>"));
    assertEquals(
        List.of(),
        (output.toString(UTF_8) + errors)
            .lines()
            .filter(line -> line.contains(TOKEN) || line.contains("private"))
            .toList());
  }
}

package io.github.ytbeam.client.http;

import static io.github.ytbeam.client.http.ClientRig.PATIENCE;
import static io.github.ytbeam.client.http.ClientRig.assertFails;
import static io.github.ytbeam.client.http.ClientRig.describe;
import static io.github.ytbeam.client.http.ClientRig.selectIds;
import static io.github.ytbeam.client.http.ClientRig.write;
import static io.github.ytbeam.client.http.ClientRig.writeInTransaction;
import static io.github.ytbeam.protocol.error.ErrorClass.TRANSPORT;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.hasItem;
import static org.hamcrest.Matchers.instanceOf;
import static org.hamcrest.Matchers.startsWith;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import com.google.common.collect.Sets;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.emulator.YtEmulator;
import io.github.ytbeam.emulator.YtFault;
import io.github.ytbeam.protocol.error.YtException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.Timeout;

public class WaitingTest {
  @Rule(order = 0)
  public final Timeout timeout = Timeout.seconds(60);

  @Rule(order = 1)
  public final ClientRig rig = new ClientRig();

  @Test
  public void aSilentServerMeetsTheDeadline() throws Exception {
    YtEmulator emulator = rig.emulator(YtEmulator.builder());
    rig.discovery = false;
    rig.requestTimeout = Duration.ofMillis(300);
    emulator.inject(YtFault.hang());
    assertFails(
        TRANSPORT,
        "No reply from " + emulator.address() + " within 300 ms",
        () -> write(rig.client(emulator.address()), 0));
  }

  @Test
  public void aDrippingReplyMeetsTheDeadlineAndIsHungUpOn() throws Exception {
    rig.requestTimeout = Duration.ofSeconds(1);
    for (String start :
        List.of(
            "HTTP/1.1 200 OK\r\nX-Slow: ", "HTTP/1.1 200 OK\r\nContent-Length: 999999\r\n\r\n")) {
      CountDownLatch hungUp = new CountDownLatch(1);
      YtClient client =
          rig.client(
              exchange -> {
                try {
                  exchange.write(start);
                  while (true) {
                    exchange.write(" ");
                    Thread.sleep(10);
                  }
                } finally {
                  hungUp.countDown();
                }
              });
      assertFails(TRANSPORT, "within 1000 ms", () -> selectIds(client));
      hungUp.await();
    }
  }

  @Test
  public void anInterruptEndsDiscovery() throws Exception {
    Thread caller = Thread.currentThread();
    ScriptedServer server =
        rig.server(
            exchange -> {
              caller.interrupt();
              exchange.stall();
            });
    assertThrows(InterruptedException.class, () -> write(rig.client(server.address()), 0));
    assertEquals(List.of("/hosts"), server.targets());
  }

  @Test
  public void closingEndsCallsInFlightAndEveryThread() throws Exception {
    YtEmulator emulator = rig.emulator(YtEmulator.builder());
    YtFault.Handle hang = emulator.inject(YtFault.hang());
    Set<Thread> before = Thread.getAllStackTraces().keySet();
    YtClient client = rig.client(emulator.address());
    FutureTask<Void> call = writing(client);
    new Thread(call, "caller").start();
    hang.awaitHits(1, PATIENCE);
    List<Thread> started =
        Sets.difference(Thread.getAllStackTraces().keySet(), before).stream()
            .filter(thread -> !thread.getName().matches("caller|yt-emulator.*"))
            .toList();
    assertThat(started.stream().map(Thread::getName).toList(), hasItem(startsWith("ytbeam-http")));
    assertTrue(started.stream().allMatch(Thread::isDaemon));

    client.close();

    assertThat(failureOf(call), instanceOf(YtException.class));
    for (Thread thread : started) {
      thread.join(PATIENCE.toMillis());
      assertFalse(thread.getName(), thread.isAlive());
    }
    assertThrows(IllegalStateException.class, () -> describe(client));
  }

  private static FutureTask<Void> writing(YtClient client) {
    return new FutureTask<>(
        () -> {
          writeInTransaction(client, 0);
          return null;
        });
  }

  private static Throwable failureOf(Future<?> call) {
    return assertThrows(ExecutionException.class, call::get).getCause();
  }
}

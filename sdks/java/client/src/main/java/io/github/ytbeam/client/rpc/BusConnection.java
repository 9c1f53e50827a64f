package io.github.ytbeam.client.rpc;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.common.collect.ImmutableList;
import com.google.common.net.HostAndPort;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.github.ytbeam.client.access.NotAcceptedException;
import io.github.ytbeam.messages.CancellationHeader;
import io.github.ytbeam.messages.RequestHeader;
import io.github.ytbeam.messages.ResponseHeader;
import io.github.ytbeam.protocol.error.ErrorCode;
import io.github.ytbeam.protocol.error.YtError;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.rpc.Guid;
import io.github.ytbeam.protocol.rpc.Packet;
import io.github.ytbeam.protocol.rpc.Tag;
import io.github.ytbeam.protocol.rpc.WireException;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Proxy;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingDeque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Many calls at once on one connection to one proxy. Once it has failed, it stays so.
 *
 * <p>Socket calls ignore interrupts and have no overall deadline, so callers never make one: a
 * thread connects and then writes, and another reads.
 */
final class BusConnection implements AutoCloseable {
  static final int MAX_CALLS = 256;

  // Twice the heaviest row allowed.
  static final int MAX_REPLY_BYTES = 256 << 20;

  private static final int BUFFER_BYTES = 64 << 10;
  private static final Logger LOG = LoggerFactory.getLogger(BusConnection.class);
  private static final ThreadFactory THREADS =
      new ThreadFactoryBuilder().setDaemon(true).setNameFormat("ytbeam-rpc-%d").build();

  /** An answer, which may be an error. */
  record Answer(ResponseHeader header, List<byte[]> parts) {}

  private final HostAndPort proxy;
  private final Duration maxIdle;
  private final Socket socket = new Socket(Proxy.NO_PROXY);
  private final Thread writer;
  private final CountDownLatch dialled = new CountDownLatch(1);
  private final Semaphore room = new Semaphore(MAX_CALLS, /* fair= */ true);
  private final Map<Guid, Pending> calls = new ConcurrentHashMap<>();
  private final BlockingDeque<Packet> outbox = new LinkedBlockingDeque<>();
  private final AtomicLong packetsHeard = new AtomicLong();
  private long claimedAtNanos = System.nanoTime();
  private @Nullable YtError failure;

  private BusConnection(HostAndPort proxy, Dialer dialer, Duration maxIdle) {
    this.proxy = proxy;
    this.maxIdle = maxIdle;
    this.writer = THREADS.newThread(() -> dialAndWrite(dialer));
  }

  /** Begins to connect. The connection closes by itself once it has been unused for a while. */
  static BusConnection open(HostAndPort proxy, Dialer dialer, Duration maxIdle) {
    BusConnection connection = new BusConnection(proxy, dialer, maxIdle);
    connection.writer.start();
    return connection;
  }

  /** Returns whether the connection is still of use, and if so keeps it from closing as idle. */
  synchronized boolean claim() {
    claimedAtNanos = System.nanoTime();
    return !hasFailed();
  }

  synchronized boolean hasFailed() {
    return failure != null;
  }

  /**
   * Queues a request as soon as the connection is up and has room for it.
   *
   * @param payload the body and the attachments
   */
  Pending send(RequestHeader header, List<byte[]> payload, Deadline deadline)
      throws NotAcceptedException, InterruptedException {
    if (!dialled.await(deadline.nanosLeft(), NANOSECONDS)) {
      fail(YtError.of(ErrorCode.TIMEOUT, "Cannot connect to " + this + " within " + deadline));
    } else if (!room.tryAcquire(deadline.nanosLeft(), NANOSECONDS)) {
      throw new NotAcceptedException(
          ErrorCode.TIMEOUT, this + " has left " + MAX_CALLS + " calls unanswered for " + deadline);
    }
    return enqueue(new Pending(header, payload, deadline));
  }

  @Override
  public void close() {
    fail(YtError.of(ErrorCode.TRANSPORT_ERROR, "The connection to " + this + " was closed"));
  }

  @Override
  public String toString() {
    return "the RPC proxy " + proxy;
  }

  private synchronized Pending enqueue(Pending call) throws NotAcceptedException {
    if (failure != null) {
      room.release();
      throw new NotAcceptedException(failure);
    }
    calls.put(call.id, call);
    outbox.addLast(call.request);
    return call;
  }

  private void dialAndWrite(Dialer dialer) {
    Socket ready;
    try {
      ready = dialer.dial(socket, proxy);
    } catch (SSLException e) {
      fail(YtError.of(ErrorCode.SSL_ERROR, "TLS with " + this + " failed: " + e.getMessage()));
      return;
    } catch (WireException e) {
      fail(
          YtError.of(
              ErrorCode.PROTOCOL_ERROR,
              proxy + " does not seem to be an RPC proxy's port: " + e.getMessage()));
      return;
    } catch (IOException | RuntimeException e) {
      fail(YtError.of(ErrorCode.TRANSPORT_ERROR, "Cannot connect to " + this + ": " + e));
      return;
    }
    dialled.countDown();
    untilBroken(
        () -> {
          THREADS.newThread(() -> untilBroken(() -> read(ready))).start();
          write(ready);
        });
  }

  private void write(Socket ready) throws IOException, InterruptedException {
    OutputStream out = new BufferedOutputStream(ready.getOutputStream(), BUFFER_BYTES);
    while (!socket.isClosed()) {
      Packet packet = outbox.poll(maxIdle.toNanos(), NANOSECONDS);
      if (packet == null) {
        closeIfIdle();
      } else {
        packet.write(out);
        // Not only once the outbox is empty: what it holds may yet be withdrawn.
        out.flush();
      }
    }
  }

  private void read(Socket ready) throws IOException {
    InputStream in = new BufferedInputStream(ready.getInputStream(), BUFFER_BYTES);
    while (true) {
      Packet packet = Packet.read(in, MAX_REPLY_BYTES);
      packetsHeard.incrementAndGet();
      if (packet.wantsAck()) {
        WireException.check(outbox.size() < 4 * MAX_CALLS, "the peer asks for acks and reads none");
        outbox.addLast(packet.ack());
      }
      if (packet.type() == Packet.Type.MESSAGE) {
        ResponseHeader header = Tag.RESPONSE.headerOf(packet, ResponseHeader.parser());
        // An unknown id belongs to a call that was given up.
        release(Guid.of(header.getRequestId()))
            .ifPresent(
                call ->
                    call.answer.complete(
                        new Answer(header, packet.parts().subList(1, packet.parts().size()))));
      }
    }
  }

  private void untilBroken(Loop loop) {
    try {
      loop.run();
    } catch (Throwable e) {
      // Even a lack of memory must end the calls, or they would all wait out their deadlines.
      fail(
          YtError.of(
              e instanceof WireException ? ErrorCode.PROTOCOL_ERROR : ErrorCode.TRANSPORT_ERROR,
              "The exchange with "
                  + this
                  + " broke: "
                  + (e instanceof WireException ? e.getMessage() : e)));
    }
  }

  private synchronized void closeIfIdle() {
    if (calls.isEmpty() && System.nanoTime() - claimedAtNanos >= maxIdle.toNanos()) {
      close();
    }
  }

  private synchronized void fail(YtError error) {
    if (failure != null) {
      return;
    }
    failure = error;
    try {
      // The socket underneath, as closing a TLS socket waits for a write that is stuck.
      socket.close();
    } catch (IOException e) {
      LOG.debug("Cannot close the connection to {}", this, e);
    }
    writer.interrupt();
    outbox.clear();
    dialled.countDown();
    for (Guid id : calls.keySet()) {
      release(id).ifPresent(call -> call.answer.completeExceptionally(new YtException(error)));
    }
  }

  private Optional<Pending> release(Guid id) {
    Optional<Pending> call = Optional.ofNullable(calls.remove(id));
    call.ifPresent(any -> room.release());
    return call;
  }

  private interface Loop {
    void run() throws IOException, InterruptedException;
  }

  /** A call that is under way. */
  final class Pending {
    private final Guid id;
    private final RequestHeader header;
    private final Packet request;
    private final Deadline deadline;
    private final long packetsHeardBefore = packetsHeard.get();
    private final CompletableFuture<Answer> answer = new CompletableFuture<>();

    private Pending(RequestHeader header, List<byte[]> payload, Deadline deadline) {
      this.id = Guid.of(header.getRequestId());
      this.header = header;
      this.request =
          Packet.message(
              ImmutableList.<byte[]>builder()
                  .add(Tag.REQUEST.before(header))
                  .addAll(payload)
                  .build());
      this.deadline = deadline;
    }

    Answer await() throws YtException, InterruptedException {
      try {
        return answer.get(deadline.nanosLeft(), NANOSECONDS);
      } catch (ExecutionException e) {
        throw new YtException(((YtException) requireNonNull(e.getCause())).error());
      } catch (TimeoutException e) {
        YtError timeout =
            YtError.of(
                ErrorCode.TIMEOUT, "No reply from " + BusConnection.this + " within " + deadline);
        if (packetsHeard.get() == packetsHeardBefore) {
          // Not one packet in all that time: the peer, or the way to it, is gone.
          fail(timeout);
        }
        throw new YtException(timeout);
      }
    }

    /** Gives the call up, if it is unanswered. One that was sent may still take effect. */
    void cancel() {
      if (release(id).isPresent() && !outbox.remove(request)) {
        CancellationHeader cancellation =
            CancellationHeader.newBuilder()
                .setRequestId(header.getRequestId())
                .setService(header.getService())
                .setMethod(header.getMethod())
                .build();
        outbox.addFirst(Packet.message(List.of(Tag.CANCELLATION.before(cancellation))));
      }
    }
  }
}

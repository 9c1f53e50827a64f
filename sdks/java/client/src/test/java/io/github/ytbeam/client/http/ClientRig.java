package io.github.ytbeam.client.http;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;

import com.google.common.base.Ticker;
import io.github.ytbeam.client.Atomicity;
import io.github.ytbeam.client.ClientConfig;
import io.github.ytbeam.client.HttpOptions;
import io.github.ytbeam.client.Modification;
import io.github.ytbeam.client.ProxyAddress;
import io.github.ytbeam.client.TokenSource;
import io.github.ytbeam.client.YtClient;
import io.github.ytbeam.client.rpc.RpcConfig;
import io.github.ytbeam.client.rpc.RpcYtClient;
import io.github.ytbeam.emulator.YtEmulator;
import io.github.ytbeam.emulator.YtRequestRecord;
import io.github.ytbeam.protocol.error.ErrorClass;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonParser;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.security.cert.Certificate;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import javax.net.ssl.SSLContext;
import org.junit.function.ThrowingRunnable;
import org.junit.rules.ExternalResource;

/** Starts servers and clients, and closes them after the test. Set the options before a client. */
public final class ClientRig extends ExternalResource {
  public static final String TABLE = "//tmp/t";
  public static final Duration PATIENCE = Duration.ofSeconds(30);

  public TokenSource token = Optional::empty;
  public boolean discovery = true;
  public String role;
  public HttpOptions http = HttpOptions.DEFAULT;
  public List<Certificate> trusted = List.of();
  public Duration connectTimeout = PATIENCE;
  public Duration requestTimeout = Duration.ofHours(1);

  private final AtomicLong nanos = new AtomicLong();
  private final Deque<AutoCloseable> open = new ArrayDeque<>();

  public YtEmulator emulator(YtEmulator.Builder builder) {
    YtEmulator emulator = own(builder.start());
    emulator.createTable(
        TABLE,
        "[{name=id;type=int64;sort_order=ascending};{name=name;type=string};{name=extra;type=any}]");
    return emulator;
  }

  ScriptedServer server(ScriptedServer.Script script) throws IOException {
    return own(new ScriptedServer(new ServerSocket(), "http", script));
  }

  ScriptedServer server(SSLContext tls, ScriptedServer.Script script) throws IOException {
    return own(
        new ScriptedServer(tls.getServerSocketFactory().createServerSocket(), "https", script));
  }

  /** Returns a port that refuses connections, and that no other program can take meanwhile. */
  public String deadAuthority() throws IOException {
    Socket unused = own(new Socket());
    unused.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
    return "127.0.0.1:" + unused.getLocalPort();
  }

  public ClientConfig config(String address) {
    return new ClientConfig(
        ProxyAddress.parse(address),
        token,
        discovery,
        role,
        http,
        trusted,
        connectTimeout,
        requestTimeout);
  }

  YtClient client(String address) {
    return own(new HttpYtClient(config(address), ticker()));
  }

  public YtClient client(String address, RpcConfig rpc) {
    return own(new RpcYtClient(config(address), rpc, ticker()));
  }

  private Ticker ticker() {
    return new Ticker() {
      @Override
      public long read() {
        return nanos.get();
      }
    };
  }

  /** Returns a client whose every request is answered by a script. */
  YtClient client(ScriptedServer.Script script) throws IOException {
    discovery = false;
    return client(server(script).address());
  }

  /** Moves the clock by which clients refresh their lists of proxies. */
  public void advance(Duration time) {
    nanos.addAndGet(time.toNanos());
  }

  public <T extends AutoCloseable> T own(T resource) {
    open.push(resource);
    return resource;
  }

  @Override
  protected void after() {
    for (AutoCloseable resource : open) {
      try {
        resource.close();
      } catch (Exception e) {
        throw new AssertionError(e);
      }
    }
  }

  public static List<Yson> rows(String fragment) {
    return YsonParser.parse("[" + fragment + "]").asList();
  }

  public static Modification overwrite(String fragment) {
    return new Modification(TABLE, Modification.Kind.OVERWRITE, rows(fragment));
  }

  public static void write(YtClient client, long id) throws YtException, InterruptedException {
    client.commitInOneRequest(List.of(overwrite("{id=" + id + "}")), Atomicity.FULL);
  }

  public static void writeInTransaction(YtClient client, long id)
      throws YtException, InterruptedException {
    client.commit(List.of(overwrite("{id=" + id + "}"), overwrite("")), Atomicity.FULL);
  }

  /** Writes more than the sockets' buffers hold. */
  public static void writeLargeRow(YtClient client) throws YtException, InterruptedException {
    Yson row = Yson.of(Map.of("id", Yson.of(1), "name", Yson.of(new byte[15 << 20])));
    client.commitInOneRequest(
        List.of(new Modification(TABLE, Modification.Kind.OVERWRITE, List.of(row))),
        Atomicity.FULL);
  }

  public static List<Yson> selectIds(YtClient client) throws YtException, InterruptedException {
    return client.selectRows("id from [" + TABLE + "]", Map.of());
  }

  public static Map<String, Yson> describe(YtClient client)
      throws YtException, InterruptedException {
    return client.getAttributes(TABLE, List.of("type"));
  }

  public static List<Long> storedIds(YtEmulator emulator) {
    return emulator.readTable(TABLE).stream().map(row -> (Long) row.get("id")).toList();
  }

  public static List<Long> idsBelow(long end) {
    return LongStream.range(0, end).boxed().toList();
  }

  public static List<String> commands(YtEmulator emulator) {
    return emulator.requests().stream().map(YtRequestRecord::command).toList();
  }

  public static String authority(String address) {
    return URI.create(address).getAuthority();
  }

  public static YtException assertFails(ErrorClass expected, String cause, ThrowingRunnable call) {
    YtException failure = assertThrows(YtException.class, call);
    assertThat(failure.getMessage(), containsString(cause));
    assertEquals(failure.getMessage(), expected, failure.error().errorClass());
    return failure;
  }
}

package io.github.ytbeam.emulator.http;

import io.github.ytbeam.emulator.proxy.Listener;
import java.io.IOException;
import java.net.Socket;
import javax.net.ssl.SSLContext;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.impl.io.DefaultBHttpServerConnection;
import org.apache.hc.core5.http.impl.io.HttpService;
import org.apache.hc.core5.http.io.HttpRequestHandler;
import org.apache.hc.core5.http.io.support.BasicHttpServerExpectationDecorator;
import org.apache.hc.core5.http.io.support.BasicHttpServerRequestHandler;
import org.apache.hc.core5.http.protocol.DefaultHttpProcessor;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.apache.hc.core5.http.protocol.HttpCoreContext;
import org.apache.hc.core5.http.protocol.ResponseContent;
import org.jspecify.annotations.Nullable;

/**
 * HTTP on a listener's sockets. HttpCore's own server would keep the JVM alive, and would close a
 * connection after each status 400.
 */
final class HttpProtocol implements Listener.Protocol {
  private static final Http1Config LIMITS =
      Http1Config.custom().setMaxLineLength(16 << 20).setMaxHeaderCount(1000).build();

  private static final String SOCKET = "socket";

  private final HttpService service;
  private final @Nullable SSLContext tls;

  HttpProtocol(HttpRequestHandler handler, @Nullable SSLContext tls) {
    this.service =
        new HttpService(
            new DefaultHttpProcessor(new ResponseContent()),
            new BasicHttpServerExpectationDecorator(
                new BasicHttpServerRequestHandler((request, context) -> handler)));
    this.tls = tls;
  }

  /** Returns the socket on which a request came. */
  static Socket socketOf(HttpContext context) {
    return (Socket) context.getAttribute(SOCKET);
  }

  static String addressOf(Listener listener, @Nullable SSLContext tls) {
    return scheme(tls) + "://" + listener.hostAndPort();
  }

  @Override
  public void serve(Socket socket) throws IOException {
    try (DefaultBHttpServerConnection connection =
        new DefaultBHttpServerConnection(scheme(tls), LIMITS)) {
      connection.bind(
          tls == null ? socket : tls.getSocketFactory().createSocket(socket, null, true));
      while (connection.isOpen()) {
        HttpContext context = HttpCoreContext.create();
        context.setAttribute(SOCKET, socket);
        service.handleRequest(connection, context);
      }
    } catch (HttpException notHttp) {
      throw new IOException(notHttp);
    }
  }

  static String scheme(@Nullable SSLContext tls) {
    return tls == null ? "http" : "https";
  }
}

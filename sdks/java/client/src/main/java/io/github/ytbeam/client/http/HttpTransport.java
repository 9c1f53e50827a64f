package io.github.ytbeam.client.http;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.github.ytbeam.client.ClientConfig;
import io.github.ytbeam.client.ProxyAddress;
import io.github.ytbeam.client.access.NotAcceptedException;
import io.github.ytbeam.protocol.error.ErrorCode;
import io.github.ytbeam.protocol.error.YtException;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLException;
import org.apache.hc.client5.http.classic.methods.HttpUriRequestBase;
import org.apache.hc.client5.http.config.ConnectionConfig;
import org.apache.hc.client5.http.config.RequestConfig;
import org.apache.hc.client5.http.config.TlsConfig;
import org.apache.hc.client5.http.impl.ChainElement;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.hc.client5.http.protocol.HttpClientContext;
import org.apache.hc.client5.http.ssl.DefaultClientTlsStrategy;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.io.CloseMode;
import org.apache.hc.core5.util.TimeValue;
import org.apache.hc.core5.util.Timeout;
import org.jspecify.annotations.Nullable;

/** Sends one HTTP request and reads its reply, within a deadline and a size limit. */
final class HttpTransport implements AutoCloseable {
  private static final String CONNECTED = "ytbeam.connected";
  private static final String LAST_CALL = "ytbeam.lastCall";
  private static final String HOW_TO_CHOOSE_CLEAR_TEXT =
      ". An address without a scheme means HTTPS; http:// chooses clear text, for the token too";

  // The sink bounds its own concurrency, so the pool must not be what makes a call wait.
  private static final int MAX_CONNECTIONS = 4096;

  private final CloseableHttpClient http;
  // Socket calls ignore interrupts and have no overall deadline, so they run on other threads.
  private final ExecutorService exchanges =
      Executors.newCachedThreadPool(
          new ThreadFactoryBuilder().setDaemon(true).setNameFormat("ytbeam-http-%d").build());

  HttpTransport(ClientConfig config) {
    PoolingHttpClientConnectionManagerBuilder pool =
        PoolingHttpClientConnectionManagerBuilder.create()
            .setConnectionFactory(ProxyConnection::create)
            .setTlsSocketStrategy(new DefaultClientTlsStrategy(config.tlsContext()))
            .setDefaultTlsConfig(
                TlsConfig.custom().setHandshakeTimeout(Timeout.of(config.connectTimeout())).build())
            .setMaxConnTotal(MAX_CONNECTIONS)
            .setMaxConnPerRoute(MAX_CONNECTIONS)
            .setDefaultConnectionConfig(
                ConnectionConfig.custom()
                    .setConnectTimeout(Timeout.of(config.connectTimeout()))
                    // Only a backstop for the deadline in send().
                    .setSocketTimeout(Timeout.of(config.requestTimeout().multipliedBy(2)))
                    .setValidateAfterInactivity(TimeValue.ofSeconds(1))
                    .build());
    http =
        HttpClients.custom()
            .setConnectionManager(pool.build())
            .setDefaultRequestConfig(
                RequestConfig.custom()
                    .setAuthenticationEnabled(false)
                    .setProtocolUpgradeEnabled(false)
                    .build())
            .addExecInterceptorAfter(
                ChainElement.CONNECT.name(),
                CONNECTED,
                (request, scope, chain) -> {
                  scope.clientContext.setAttribute(CONNECTED, true);
                  if (scope.clientContext.getAttribute(LAST_CALL) != null) {
                    // The pool files the connection under this token once the reply is read.
                    scope.clientContext.setUserToken(null);
                  }
                  return chain.proceed(request, scope);
                })
            .setUserAgent("ytbeam")
            .evictIdleConnections(TimeValue.ofMinutes(1))
            .disableAutomaticRetries()
            .disableRedirectHandling()
            .disableContentCompression()
            .disableCookieManagement()
            .build();
  }

  /** Returns a request for a path, and perhaps a query, that are already escaped. */
  static HttpUriRequestBase request(String method, String path) {
    return new HttpUriRequestBase(method, URI.create(path));
  }

  /** Sends a request, and reads its whole reply. */
  Reply send(
      ProxyAddress proxy,
      HttpUriRequestBase request,
      Affinity affinity,
      Duration deadline,
      int maxReplyBytes)
      throws NotAcceptedException, YtException, InterruptedException {
    return new Exchange(proxy, request, deadline)
        .begin(affinity, body -> body.readAll(maxReplyBytes));
  }

  /**
   * Like {@link #send}, but leaves the body of a success unread. Each piece has its own deadline.
   */
  Reply open(ProxyAddress proxy, HttpUriRequestBase request, Duration deadline, int maxErrorBytes)
      throws NotAcceptedException, YtException, InterruptedException {
    Exchange exchange = new Exchange(proxy, request, deadline);
    return exchange.begin(
        Affinity.NONE,
        body -> {
          Reply start = body.start(exchange.restOf(body));
          return start.error().isEmpty() ? start : body.readAll(maxErrorBytes);
        });
  }

  @Override
  public void close() {
    http.close(CloseMode.IMMEDIATE);
    exchanges.shutdownNow();
  }

  private interface BodyReader {
    Reply read(ResponseBody body) throws IOException;
  }

  /** One request and its reply. */
  private final class Exchange {
    private final ProxyAddress proxy;
    private final HttpUriRequestBase request;
    private final Duration deadline;

    private Exchange(ProxyAddress proxy, HttpUriRequestBase request, Duration deadline) {
      this.proxy = proxy;
      this.request = request;
      this.deadline = deadline;
    }

    private Reply begin(Affinity affinity, BodyReader reader)
        throws NotAcceptedException, YtException, InterruptedException {
      HttpClientContext context = HttpClientContext.create();
      context.setUserToken(affinity.owner());
      if (affinity.isLastCall()) {
        context.setAttribute(LAST_CALL, true);
      }
      HttpHost host =
          new HttpHost(proxy.scheme(), proxy.host().replaceAll("[\\[\\]]", ""), proxy.port());
      try {
        return inTime(
            () ->
                reader.read(
                    new ResponseBody(proxy, request, http.executeOpen(host, request, context))));
      } catch (ExecutionException e) {
        throwIfUnconnected(context, e.getCause());
        throw broken(e);
      }
    }

    private Reply.Rest restOf(ResponseBody body) {
      return new Reply.Rest() {
        @Override
        public Reply read(int bytes) throws YtException, InterruptedException {
          try {
            return inTime(() -> body.read(bytes, this));
          } catch (ExecutionException e) {
            throw broken(e);
          }
        }

        @Override
        public void abandon() {
          request.cancel();
        }
      };
    }

    /** Runs a step on another thread. Any failure drops the connection. */
    private Reply inTime(Callable<Reply> step)
        throws ExecutionException, YtException, InterruptedException {
      checkState(!exchanges.isShutdown(), "The client is closed");
      boolean succeeded = false;
      try {
        if (Thread.interrupted()) {
          throw new InterruptedException();
        }
        Reply reply = exchanges.submit(step).get(deadline.toMillis(), MILLISECONDS);
        succeeded = true;
        return reply;
      } catch (TimeoutException e) {
        throw new YtException(
            ErrorCode.TIMEOUT, "No reply from " + proxy + " within " + deadline.toMillis() + " ms");
      } catch (ExecutionException e) {
        Throwable cause = requireNonNullElse(e.getCause(), e);
        Throwables.throwIfInstanceOf(cause, Error.class);
        Throwables.throwIfInstanceOf(cause, YtException.class);
        throw e;
      } finally {
        if (!succeeded) {
          request.cancel();
        }
      }
    }

    private void throwIfUnconnected(HttpClientContext context, @Nullable Throwable cause)
        throws NotAcceptedException {
      if (context.getAttribute(CONNECTED) == null) {
        String hint = proxy.tls() ? HOW_TO_CHOOSE_CLEAR_TEXT : "";
        throw cause instanceof SSLException
            ? new NotAcceptedException(
                ErrorCode.SSL_ERROR, "TLS with " + proxy + " failed: " + cause.getMessage() + hint)
            : new NotAcceptedException(
                ErrorCode.TRANSPORT_ERROR, "Cannot connect to " + proxy + ": " + cause + hint);
      }
    }

    private YtException broken(ExecutionException failure) {
      return new YtException(
          ErrorCode.TRANSPORT_ERROR,
          "The exchange with " + proxy + " broke: " + failure.getCause());
    }
  }
}

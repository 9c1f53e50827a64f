package io.github.ytbeam.client.http;

import com.google.common.base.Ticker;
import io.github.ytbeam.client.ClientConfig;
import io.github.ytbeam.client.HttpOptions;
import io.github.ytbeam.client.ProxyAddress;
import io.github.ytbeam.client.access.Credentials;
import io.github.ytbeam.client.access.Failover;
import io.github.ytbeam.client.access.NotAcceptedException;
import io.github.ytbeam.protocol.error.ErrorCode;
import io.github.ytbeam.protocol.error.YtError;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.yson.Yson;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.apache.hc.client5.http.classic.methods.HttpUriRequestBase;
import org.apache.hc.core5.http.HttpStatus;

/** Gets a call to a suitable proxy, with the token, and turns a failed reply into an exception. */
final class CallSender implements AutoCloseable {
  /** The attribute of a command's error that names the proxy behind any balancer. */
  static final String ANSWERED_BY = "answered_by";

  private final HttpTransport transport;
  private final HttpOptions options;
  private final Proxies proxies;
  private final Credentials credentials;
  private final Duration requestDeadline;
  private final Duration metadataDeadline;

  CallSender(ClientConfig config, Ticker ticker) {
    requestDeadline = config.requestTimeout();
    metadataDeadline = config.metadataTimeout();
    options = config.http();
    transport = new HttpTransport(config);
    proxies = new Proxies(config, transport, ticker);
    credentials = new Credentials(config.token());
  }

  /** Sends a call to the first proxy that accepts it. */
  Reply send(Call call) throws YtException, InterruptedException {
    return send(call, Affinity.NONE);
  }

  Reply send(Call call, Affinity affinity) throws YtException, InterruptedException {
    return Failover.among(
        call.command().isMetadata() ? proxies.forMetadata() : proxies.forRows(),
        proxy -> offer(proxy, call, affinity));
  }

  Reply sendTo(ProxyAddress proxy, Call call, Affinity affinity)
      throws YtException, InterruptedException {
    return Failover.among(List.of(proxy), only -> offer(only, call, affinity));
  }

  List<ProxyAddress> listProxies() throws YtException, InterruptedException {
    return proxies.fetch();
  }

  @Override
  public void close() {
    transport.close();
  }

  private Reply offer(ProxyAddress proxy, Call call, Affinity affinity)
      throws NotAcceptedException, YtException, InterruptedException {
    String token = credentials.token();
    try {
      Reply first = exchange(proxy, call, affinity, token);
      Reply reply =
          first.status() == HttpStatus.SC_TEMPORARY_REDIRECT
              ? exchange(redirectTarget(first), call, affinity, token)
              : first;
      return checked(reply).mapRest(rest -> checking(rest, reply.source(), token));
    } catch (YtException e) {
      throw credentials.afterFailure(token, e);
    }
  }

  private Reply exchange(ProxyAddress proxy, Call call, Affinity affinity, String token)
      throws NotAcceptedException, YtException, InterruptedException {
    Command command = call.command();
    HttpUriRequestBase request = Requests.of(call, token, options);
    boolean light = command.isMetadata() || command == Command.ABORT_TRANSACTION;
    try {
      return command == Command.READ_TABLE
          ? transport.open(proxy, request, requestDeadline, call.maxReplyBytes())
          : transport.send(
              proxy,
              request,
              affinity,
              light ? metadataDeadline : requestDeadline,
              call.maxReplyBytes());
    } catch (NotAcceptedException e) {
      proxies.reportUnreachable(proxy, e.error());
      throw e;
    } catch (YtException e) {
      proxies.reportFailure(proxy);
      throw e;
    }
  }

  /** Makes a failure in the middle of a long reply look like one at its start. */
  private Reply.Rest checking(Reply.Rest rest, ProxyAddress proxy, String token) {
    return new Reply.Rest() {
      @Override
      public Reply read(int bytes) throws YtException, InterruptedException {
        Reply piece;
        try {
          piece = rest.read(bytes);
        } catch (YtException e) {
          proxies.reportFailure(proxy);
          throw e;
        }
        Optional<YtError> error = piece.error();
        if (error.isPresent()) {
          throw credentials.afterFailure(token, new YtException(error.get()));
        }
        return piece.mapRest(same -> this);
      }

      @Override
      public void abandon() {
        rest.abandon();
      }
    };
  }

  private Reply checked(Reply reply) throws NotAcceptedException, YtException {
    Optional<YtError> error = reply.error();
    if (error.isEmpty()) {
      return reply;
    }
    if (reply.status() == HttpStatus.SC_SERVICE_UNAVAILABLE
        && error.get().tree().anyMatch(each -> each.message().startsWith("Control proxy"))) {
      proxies.reportControlRole(reply.source());
      throw new NotAcceptedException(
          ErrorCode.UNAVAILABLE,
          reply.source() + " is a control proxy, which takes no rows, and " + proxies.whyNoOther());
    }
    if (reply.status() >= HttpStatus.SC_SERVER_ERROR) {
      proxies.reportFailure(reply.source());
    }
    throw new YtException(error.get().withAttribute(ANSWERED_BY, Yson.of(reply.answeredBy())));
  }

  private ProxyAddress redirectTarget(Reply reply) throws YtException, InterruptedException {
    Optional<ProxyAddress> named = reply.location();
    Optional<ProxyAddress> target =
        named.isPresent() ? proxies.vouchedFor(named.get()) : Optional.empty();
    return target.orElseThrow(
        () ->
            new YtException(
                ErrorCode.PROTOCOL_ERROR,
                reply.source()
                    + " redirected to "
                    + named.map(ProxyAddress::toString).orElse("an unreadable address")
                    + ", which the cluster does not list as a proxy, so the request was not sent there"));
  }
}

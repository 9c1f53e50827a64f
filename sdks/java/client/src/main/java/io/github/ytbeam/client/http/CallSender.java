package io.github.ytbeam.client.http;

import com.google.common.base.Ticker;
import io.github.ytbeam.client.ClientConfig;
import io.github.ytbeam.client.ProxyAddress;
import io.github.ytbeam.client.access.Credentials;
import io.github.ytbeam.client.access.Failover;
import io.github.ytbeam.client.access.NotAcceptedException;
import io.github.ytbeam.protocol.error.ErrorCode;
import io.github.ytbeam.protocol.error.YtError;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonText;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.apache.hc.client5.http.classic.methods.HttpUriRequestBase;
import org.apache.hc.core5.http.HttpHeaders;
import org.apache.hc.core5.http.HttpStatus;
import org.apache.hc.core5.http.message.BasicHeader;

/** Gets a call to a suitable proxy, with the token, and turns a failed reply into an exception. */
final class CallSender implements AutoCloseable {
  /** The attribute of a command's error that names the proxy behind any balancer. */
  static final String ANSWERED_BY = "answered_by";

  // By default a null in a column of type any would be stored as a YSON entity, not as null.
  private static final String INPUT_FORMAT =
      "<format=binary;enable_null_to_yson_entity_conversion=%false>yson";

  private final HttpTransport transport;
  private final Proxies proxies;
  private final Credentials credentials;
  private final Duration requestDeadline;
  private final Duration metadataDeadline;

  CallSender(ClientConfig config, Ticker ticker) {
    requestDeadline = config.requestTimeout();
    metadataDeadline = config.metadataTimeout();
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

  @Override
  public void close() {
    transport.close();
  }

  private Reply offer(ProxyAddress proxy, Call call, Affinity affinity)
      throws NotAcceptedException, YtException, InterruptedException {
    String token = credentials.token();
    try {
      Reply reply = exchange(proxy, call, affinity, token);
      if (reply.status() == HttpStatus.SC_TEMPORARY_REDIRECT) {
        reply = exchange(redirectTarget(reply), call, affinity, token);
      }
      return checked(reply);
    } catch (YtException e) {
      throw credentials.afterFailure(token, e);
    }
  }

  private Reply exchange(ProxyAddress proxy, Call call, Affinity affinity, String token)
      throws NotAcceptedException, YtException, InterruptedException {
    Command command = call.command();
    HttpUriRequestBase request = HttpTransport.request(command.method(), "/api/v4/" + command);
    if (!token.isEmpty()) {
      request.setHeader(
          new BasicHeader(HttpHeaders.AUTHORIZATION, "OAuth " + token, /* sensitive= */ true));
    }
    request.setHeader("X-YT-Header-Format", "<format=text>yson");
    request.setHeader("X-YT-Parameters", YsonText.write(call.parameters()));
    request.setHeader("X-YT-Output-Format", "<format=binary>yson");
    if (command.method().equals("PUT")) {
      request.setHeader("X-YT-Input-Format", INPUT_FORMAT);
      request.setEntity(call.input());
    }
    boolean light = command.isMetadata() || command == Command.ABORT_TRANSACTION;
    try {
      return transport.send(
          proxy,
          request,
          affinity,
          light ? metadataDeadline : requestDeadline,
          call.maxReplyBytes());
    } catch (NotAcceptedException e) {
      proxies.reportUnreachable(proxy, e.error());
      throw e;
    } catch (YtException e) {
      // A page of a static table can be larger than its reader guessed.
      if (command != Command.READ_TABLE || !HttpTransport.isTooLarge(e)) {
        proxies.reportFailure(proxy);
      }
      throw e;
    }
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

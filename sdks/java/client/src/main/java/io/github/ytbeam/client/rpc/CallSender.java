package io.github.ytbeam.client.rpc;

import static java.util.concurrent.TimeUnit.MICROSECONDS;

import com.google.common.collect.ImmutableSet;
import com.google.common.net.HostAndPort;
import io.github.ytbeam.client.access.Credentials;
import io.github.ytbeam.client.access.Failover;
import io.github.ytbeam.client.access.NotAcceptedException;
import io.github.ytbeam.messages.RequestHeader;
import io.github.ytbeam.protocol.error.ErrorCode;
import io.github.ytbeam.protocol.error.YtError;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.rpc.Codec;
import io.github.ytbeam.protocol.rpc.Guid;
import io.github.ytbeam.protocol.rpc.WireErrors;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Gets calls to a suitable proxy, with the token, and turns a failed reply into an exception. */
final class CallSender {
  private static final int MAJOR_VERSION = 1;
  private static final int MINOR_VERSION = 1;
  private static final int NO_SUCH_METHOD = 103;
  private static final int PEER_BANNED = 115;

  // At the top of an error, these speak of the proxy itself and not of what is behind it.
  private static final ImmutableSet<Integer> PROXY_FAULTS =
      ImmutableSet.of(
          ErrorCode.TIMEOUT.number(),
          ErrorCode.TRANSPORT_ERROR.number(),
          ErrorCode.PROTOCOL_ERROR.number(),
          ErrorCode.NO_SUCH_SERVICE.number(),
          NO_SUCH_METHOD,
          ErrorCode.UNAVAILABLE.number(),
          PEER_BANNED,
          ErrorCode.NO_SUCH_REALM.number(),
          ErrorCode.SSL_ERROR.number(),
          ErrorCode.PROXY_BANNED.number());

  private final RpcProxies proxies;
  private final Credentials credentials;
  private final Codec codec;

  CallSender(RpcProxies proxies, Credentials credentials, Codec codec) {
    this.proxies = proxies;
    this.credentials = credentials;
    this.codec = codec;
  }

  /** Sends a call to the first proxy that accepts it. */
  Reply send(Call call, Duration timeout) throws YtException, InterruptedException {
    return Failover.among(proxies.candidates(), proxy -> offer(proxy, List.of(call), timeout))
        .get(0);
  }

  /**
   * Like {@link #send}, for a light call that is harmless to repeat: it also leaves a proxy that
   * fails it.
   */
  Reply sendRepeatable(Call call, Duration timeout) throws YtException, InterruptedException {
    return Failover.among(
        proxies.candidates(),
        proxy -> {
          try {
            return offer(proxy, List.of(call), timeout).get(0);
          } catch (YtException e) {
            if (blamesProxy(e.error())) {
              throw new NotAcceptedException(e.error());
            }
            throw e;
          }
        });
  }

  /** Sends calls to one proxy without waiting in between, and returns once all have succeeded. */
  List<Reply> sendTo(HostAndPort proxy, List<Call> calls, Duration timeout)
      throws YtException, InterruptedException {
    return Failover.among(List.of(proxy), only -> offer(only, calls, timeout));
  }

  /** Returns whether a proxy that failed like this is worth no further call for now. */
  static boolean blamesProxy(YtError error) {
    return PROXY_FAULTS.contains(error.code())
        && !error.contains(ErrorCode.TABLE_MOUNT_INFO_NOT_READY);
  }

  private List<Reply> offer(HostAndPort proxy, List<Call> calls, Duration timeout)
      throws NotAcceptedException, YtException, InterruptedException {
    String token = credentials.token();
    Deadline deadline = Deadline.in(timeout);
    BusConnection connection = proxies.connectionTo(proxy);
    List<BusConnection.Pending> sent = new ArrayList<>();
    try {
      for (Call call : calls) {
        sent.add(connection.send(headerOf(call, token, timeout), payloadOf(call), deadline));
      }
      List<Reply> replies = new ArrayList<>();
      for (BusConnection.Pending call : sent) {
        BusConnection.Answer answer = call.await();
        if (answer.header().getError().getCode() != 0) {
          throw new YtException(WireErrors.parse(answer.header().getError()));
        }
        replies.add(new Reply(proxy, answer));
      }
      return replies;
    } catch (NotAcceptedException e) {
      proxies.reportUnreachable(proxy, e.error());
      throw e;
    } catch (YtException e) {
      if (blamesProxy(e.error())) {
        proxies.reportFailure(proxy);
      }
      throw credentials.afterFailure(token, e);
    } finally {
      sent.forEach(BusConnection.Pending::cancel);
    }
  }

  private RequestHeader headerOf(Call call, String token, Duration timeout) {
    RequestHeader.Builder header =
        RequestHeader.newBuilder()
            .setRequestId(Guid.random().toMessage())
            .setService("ApiService")
            .setMethod(call.method())
            .setProtocolVersionMajor(MAJOR_VERSION)
            .setProtocolVersionMinor(MINOR_VERSION)
            .setTimeout(MICROSECONDS.convert(timeout))
            .setUserAgent("ytbeam")
            // Even if there is none, or the proxy would expect an older framing.
            .setRequestCodec(codec.id())
            .setResponseCodec(codec.id());
    if (!token.isEmpty()) {
      header.getCredentialsBuilder().setToken(token);
    }
    return header.build();
  }

  private List<byte[]> payloadOf(Call call) {
    return Stream.concat(Stream.of(call.body().toByteArray()), call.attachments().stream())
        .map(codec::compress)
        .toList();
  }
}

package io.github.ytbeam.emulator.rpc;

import static io.github.ytbeam.protocol.error.ErrorCode.AUTHENTICATION_ERROR;
import static io.github.ytbeam.protocol.error.ErrorCode.NO_SUCH_SERVICE;
import static io.github.ytbeam.protocol.error.ErrorCode.PROTOCOL_ERROR;
import static io.github.ytbeam.protocol.error.ErrorCode.RPC_AUTHENTICATION_ERROR;
import static io.github.ytbeam.protocol.rpc.WireException.check;

import io.github.ytbeam.emulator.driver.Driver;
import io.github.ytbeam.emulator.driver.Reply;
import io.github.ytbeam.emulator.error.Refusal;
import io.github.ytbeam.emulator.proxy.ProxyContext;
import io.github.ytbeam.messages.AbortTransactionRequest;
import io.github.ytbeam.messages.AdvanceQueueConsumerRequest;
import io.github.ytbeam.messages.CommitTransactionRequest;
import io.github.ytbeam.messages.DiscoverResponse;
import io.github.ytbeam.messages.GenerateTimestampsRequest;
import io.github.ytbeam.messages.GetTableMountInfoRequest;
import io.github.ytbeam.messages.LookupRowsRequest;
import io.github.ytbeam.messages.ModifyRowsRequest;
import io.github.ytbeam.messages.PingTransactionRequest;
import io.github.ytbeam.messages.RequestHeader;
import io.github.ytbeam.messages.SelectRowsRequest;
import io.github.ytbeam.messages.StartTransactionRequest;
import io.github.ytbeam.protocol.rpc.Packet;
import io.github.ytbeam.protocol.rpc.WireException;
import java.io.IOException;
import java.util.Optional;

/** Answers the requests to one RPC proxy. Thread-safe. */
record ApiService(String address, Driver driver, ProxyContext shared) {
  private static final int ANY_VERSION = -1;
  private static final int MAJOR_VERSION = 1;
  private static final int MINOR_VERSION = 2;
  private static final int NO_SUCH_METHOD = 103;
  private static final int UNSUPPORTED_FEATURE = 114;

  /** A server lets any other call run to its end, a commit included. */
  static boolean isCancelable(RequestHeader header) {
    return header.getMethod().equals("SelectRows");
  }

  /** Returns the reply, or nothing if the connection is to be closed. */
  Optional<Packet> answer(Exchange exchange) {
    Refusal refusal;
    try {
      Optional<Answer> answer = execute(exchange);
      return answer.isEmpty() ? Optional.empty() : Optional.of(exchange.success(answer.get()));
    } catch (IOException malformed) {
      refusal = Refusal.of(PROTOCOL_ERROR, "Error reading the request: %s", malformed.getMessage());
    } catch (Refusal | IllegalArgumentException e) {
      refusal = Refusal.from(e);
    } catch (RuntimeException bug) {
      refusal = Refusal.of("The emulator failed: %s", bug);
    }
    return Optional.of(exchange.failure(refusal.error()));
  }

  private Optional<Answer> execute(Exchange exchange) throws IOException {
    checkHeader(exchange.header());
    exchange.checkCodecs();
    if (exchange.header().getMethod().equals("Discover")) {
      return Optional.of(Answer.of(DiscoverResponse.newBuilder().setUp(true).build()));
    }
    Call call = callOf(exchange);
    shared.log().add(call.command(), address, call.parameters());
    authenticate(exchange.header().getCredentials());
    return shared
        .faults()
        .execute(driver, call.toRequest())
        .filter(reply -> !(reply instanceof Reply.Broken))
        .map(call::answer);
  }

  private static Call callOf(Exchange exchange) throws IOException {
    String method = exchange.header().getMethod();
    return switch (method) {
      case "GetTableMountInfo" -> MountInfo.call(exchange.body(GetTableMountInfoRequest.parser()));
      case "GenerateTimestamps" ->
          TransactionCalls.timestamp(exchange.body(GenerateTimestampsRequest.parser()));
      case "StartTransaction" ->
          TransactionCalls.start(exchange.body(StartTransactionRequest.parser()));
      case "PingTransaction" ->
          TransactionCalls.ping(exchange.body(PingTransactionRequest.parser()));
      case "CommitTransaction" ->
          TransactionCalls.commit(exchange.body(CommitTransactionRequest.parser()));
      case "AbortTransaction" ->
          TransactionCalls.abort(exchange.body(AbortTransactionRequest.parser()));
      case "AdvanceQueueConsumer" ->
          TransactionCalls.advanceConsumer(exchange.body(AdvanceQueueConsumerRequest.parser()));
      case "ModifyRows" -> RowCalls.modify(exchange.body(ModifyRowsRequest.parser()), exchange);
      case "LookupRows" -> RowCalls.lookup(exchange.body(LookupRowsRequest.parser()), exchange);
      case "SelectRows" -> RowCalls.select(exchange.body(SelectRowsRequest.parser()));
      default ->
          throw Refusal.notImplemented("the method %s", method)
              .within(NO_SUCH_METHOD, "Unknown method");
    };
  }

  private static void checkHeader(RequestHeader header) throws WireException {
    if (!header.getService().equals("ApiService")) {
      throw Refusal.notImplemented("the service %s", header.getService())
          .within(NO_SUCH_SERVICE.number(), "Service is not registered");
    }
    int major = header.getProtocolVersionMajor();
    int minor = header.getProtocolVersionMinor();
    check(
        major == ANY_VERSION || (major == MAJOR_VERSION && minor <= MINOR_VERSION),
        "the client's protocol version is %d.%d, and the server's is %d.%d",
        major,
        minor,
        MAJOR_VERSION,
        MINOR_VERSION);
    if (header.getRequiredServerFeatureIdsCount() > 0) {
      throw Refusal.notImplemented("the features %s", header.getRequiredServerFeatureIdsList())
          .within(UNSUPPORTED_FEATURE, "Server does not support the feature requested by client");
    }
  }

  private void authenticate(RequestHeader.Credentials credentials) {
    if (shared.token() != null && !credentials.getToken().equals(shared.token())) {
      Refusal cause =
          credentials.hasToken()
              ? Refusal.of(AUTHENTICATION_ERROR, "The token is not valid")
              : Refusal.of(RPC_AUTHENTICATION_ERROR, "Request is missing credentials");
      throw cause.within(RPC_AUTHENTICATION_ERROR.number(), "Request authentication failed");
    }
  }
}

package io.github.ytbeam.emulator.http;

import static io.github.ytbeam.protocol.error.ErrorCode.AUTHENTICATION_ERROR;
import static io.github.ytbeam.protocol.error.ErrorCode.INVALID_CREDENTIALS;
import static io.github.ytbeam.protocol.error.ErrorCode.PROXY_BANNED;
import static io.github.ytbeam.protocol.error.ErrorCode.RPC_REQUEST_QUEUE_SIZE_LIMIT_EXCEEDED;

import io.github.ytbeam.emulator.driver.Command;
import io.github.ytbeam.emulator.driver.Driver;
import io.github.ytbeam.emulator.driver.Format;
import io.github.ytbeam.emulator.driver.Parameters;
import io.github.ytbeam.emulator.driver.Reply;
import io.github.ytbeam.emulator.error.Refusal;
import io.github.ytbeam.emulator.proxy.Listener;
import io.github.ytbeam.emulator.proxy.ProxyContext;
import io.github.ytbeam.emulator.store.Ids;
import io.github.ytbeam.protocol.error.YtError;
import io.github.ytbeam.protocol.yson.Yson;
import java.io.IOException;
import java.net.Socket;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.ConnectionClosedException;
import org.apache.hc.core5.http.HttpHeaders;
import org.apache.hc.core5.http.HttpStatus;
import org.apache.hc.core5.http.io.HttpRequestHandler;
import org.apache.hc.core5.http.protocol.HttpContext;

/**
 * Answers the requests to one proxy.
 *
 * @param dataProxies each as {@code host:port} on the default network
 */
record ProxyHandler(
    Listener self, boolean isControl, List<String> dataProxies, Driver driver, ProxyContext shared)
    implements HttpRequestHandler {
  private static final String COMMANDS = "/api/v4/";

  @Override
  public void handle(ClassicHttpRequest request, ClassicHttpResponse response, HttpContext context)
      throws IOException {
    response.setHeader("X-YT-Proxy", self.hostAndPort());
    response.setHeader("X-YT-Request-Id", Ids.REQUEST.next());
    try {
      route(new IncomingRequest(request), response, HttpProtocol.socketOf(context));
    } catch (Refusal | IllegalArgumentException e) {
      YtError error = Refusal.from(e).error();
      Responses.sendError(response, statusOf(error), error);
    } catch (RuntimeException bug) {
      fail(response, HttpStatus.SC_SERVER_ERROR, Refusal.of("The emulator failed: %s", bug));
    }
  }

  private void route(IncomingRequest request, ClassicHttpResponse response, Socket socket)
      throws IOException {
    String path = request.path();
    switch (path) {
      case "/ping" -> response.setCode(HttpStatus.SC_OK);
      case "/hosts" -> Responses.sendJson(response, hosts(request));
      case "/auth/whoami" -> {
        authenticate(request);
        Responses.sendJson(response, Yson.of(Map.of("login", Yson.of(driver.user()))));
      }
      case "/api", "/api/" -> Responses.sendJson(response, Yson.of(List.of(Yson.of("v4"))));
      case "/api/v4", COMMANDS ->
          Responses.sendJson(
              response, Yson.of(Arrays.stream(Command.values()).map(Command::describe).toList()));
      default -> {
        Optional<Command> command =
            path.startsWith(COMMANDS)
                ? Command.find(path.substring(COMMANDS.length()))
                : Optional.empty();
        if (command.isPresent()) {
          admit(command.get(), request, response, socket);
        } else {
          fail(response, HttpStatus.SC_NOT_FOUND, Refusal.notImplemented("%s", path));
        }
      }
    }
  }

  private Yson hosts(IncomingRequest request) {
    List<String> listed =
        switch (request.queryParameters().getOrDefault("role", Yson.of("data")).asString()) {
          case "data" -> dataProxies;
          case "control" -> isControl() ? List.of(self.hostAndPort()) : List.of();
          default -> List.of();
        };
    return Yson.of(listed.stream().map(Yson::of).toList());
  }

  private void admit(
      Command command, IncomingRequest request, ClassicHttpResponse response, Socket socket)
      throws IOException {
    Parameters parameters = request.parameters();
    shared.log().add(command, HttpProtocol.addressOf(self, shared.tls()), parameters);
    if (command != Command.DISCOVER_PROXIES) {
      authenticate(request);
    }
    if (isControl() && command.isHeavy() && request.header("X-YT-Suppress-Redirect").isEmpty()) {
      turnAway(command, request, response);
      return;
    }
    Optional<ContentCoding> input = request.coding(HttpHeaders.CONTENT_ENCODING);
    Optional<ContentCoding> output = request.coding(HttpHeaders.ACCEPT_ENCODING);
    if (input.isEmpty() || output.isEmpty()) {
      fail(
          response,
          HttpStatus.SC_UNSUPPORTED_MEDIA_TYPE,
          Refusal.notImplemented("encodings other than %s", List.of(ContentCoding.values())));
      return;
    }
    parameters.refuseUnimplemented("dump_error_into_response");
    Format format = request.outputFormat(parameters);
    Reply reply =
        shared
            .faults()
            .execute(driver, request.toCommand(command, parameters, input.get()))
            .orElseThrow(() -> new ConnectionClosedException("Closed by an injected fault"));
    Responses.sendReply(response, reply, format, request.headerFormat(), output.get(), socket);
    if (command.returnsRows() && request.header("X-YT-Omit-Trailers").isEmpty()) {
      Responses.announceTrailers(response);
    }
  }

  private void authenticate(IncomingRequest request) {
    if (shared.token() == null) {
      return;
    }
    String credentials =
        request
            .header(HttpHeaders.AUTHORIZATION)
            .orElseThrow(() -> Refusal.of(INVALID_CREDENTIALS, "Client is missing credentials"));
    if (Stream.of("OAuth ", "Bearer ")
        .noneMatch(kind -> credentials.equals(kind + shared.token()))) {
      throw Refusal.of(AUTHENTICATION_ERROR, "Authentication failed: the token is not valid");
    }
  }

  private void turnAway(Command command, IncomingRequest request, ClassicHttpResponse response) {
    if (command.hasInput()) {
      response.setHeader(HttpHeaders.RETRY_AFTER, "60");
      fail(
          response,
          HttpStatus.SC_SERVICE_UNAVAILABLE,
          Refusal.of("Control proxy may not serve heavy requests with input data"));
    } else {
      String target = dataProxies.get(ThreadLocalRandom.current().nextInt(dataProxies.size()));
      response.setCode(HttpStatus.SC_TEMPORARY_REDIRECT);
      response.setHeader(
          HttpHeaders.LOCATION,
          HttpProtocol.scheme(shared.tls()) + "://" + target + request.pathWithQuery());
    }
  }

  private static int statusOf(YtError error) {
    if (error.contains(INVALID_CREDENTIALS) || error.contains(AUTHENTICATION_ERROR)) {
      return HttpStatus.SC_UNAUTHORIZED;
    }
    return error.contains(PROXY_BANNED) || error.contains(RPC_REQUEST_QUEUE_SIZE_LIMIT_EXCEEDED)
        ? HttpStatus.SC_SERVICE_UNAVAILABLE
        : HttpStatus.SC_BAD_REQUEST;
  }

  private static void fail(ClassicHttpResponse response, int status, Refusal refusal) {
    Responses.sendError(response, status, refusal.error());
  }
}

package io.github.ytbeam.client.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import io.github.ytbeam.client.ProxyAddress;
import io.github.ytbeam.protocol.error.ErrorCode;
import io.github.ytbeam.protocol.error.YtError;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonException;
import io.github.ytbeam.protocol.yson.YsonJson;
import io.github.ytbeam.protocol.yson.YsonParser;
import java.net.URI;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpHeaders;
import org.apache.hc.core5.http.HttpStatus;
import org.apache.hc.core5.http.message.HeaderGroup;
import org.jspecify.annotations.Nullable;

/** An HTTP response, or a piece of a long one, and what it says. Trailers count as headers. */
final class Reply {
  // A table has at most 10,000 pivot keys, of at most 128 values each.
  private static final long MAX_VALUES_IN_NODE = 2_000_000;

  private final ProxyAddress source;
  private final int status;
  private final HeaderGroup headers;
  private final byte[] body;
  private final @Nullable Rest rest;

  /** The part of a response that is still in the socket. */
  interface Rest {
    /** Returns a piece with this many bytes, or the last piece with fewer. */
    Reply read(int bytes) throws YtException, InterruptedException;

    void abandon();
  }

  Reply(ProxyAddress source, int status, HeaderGroup headers, byte[] body, @Nullable Rest rest) {
    this.rest = rest;
    this.source = source;
    this.status = status;
    this.headers = headers;
    this.body = body;
  }

  ProxyAddress source() {
    return source;
  }

  /** Returns the name of the proxy that answered, which a balancer's address does not tell. */
  String answeredBy() {
    return header("X-YT-Proxy").orElse(source.authority());
  }

  byte[] body() {
    return body;
  }

  boolean goesOn() {
    return rest != null;
  }

  Reply nextPiece(int bytes) throws YtException, InterruptedException {
    return requireNonNull(rest).read(bytes);
  }

  /** Gives up what is left of the response. */
  void abandon() {
    if (rest != null) {
      rest.abandon();
    }
  }

  /** Returns this piece with the rest passing through a wrapper. */
  Reply mapRest(UnaryOperator<Rest> wrap) {
    return rest == null ? this : new Reply(source, status, headers, body, wrap.apply(rest));
  }

  int status() {
    return status;
  }

  /** Returns the server that a redirect names. */
  Optional<ProxyAddress> location() {
    try {
      return header(HttpHeaders.LOCATION)
          .map(URI::create)
          .map(uri -> ProxyAddress.parse(uri.getScheme() + "://" + uri.getRawAuthority()));
    } catch (IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  /** Returns the failure, which can follow status 200 in a trailer. */
  Optional<YtError> error() {
    Optional<String> reported = header("X-YT-Error");
    boolean succeeded =
        (status == HttpStatus.SC_OK || status == HttpStatus.SC_ACCEPTED)
            && header("X-YT-Response-Code").orElse("0").equals("0");
    if (succeeded && reported.isEmpty()) {
      return Optional.empty();
    }
    String answered =
        source
            + " answered with HTTP status "
            + status
            + location().map(target -> " (a redirect to " + target + ")").orElse("");
    YtError error;
    try {
      byte[] json = reported.map(text -> text.getBytes(ISO_8859_1)).orElse(body);
      error = YtError.parse(YsonJson.BYTES_AS_CHARACTERS.parse(json));
    } catch (YsonException e) {
      // Balancers and other servers fail in their own words.
      return Optional.of(YtError.of(statusCode(), answered + " and no readable YTsaurus error"));
    }
    if (succeeded && error.code() == 0) {
      return Optional.empty();
    }
    return Optional.of(
        status == HttpStatus.SC_BAD_REQUEST || status < HttpStatus.SC_REDIRECTION
            ? error
            : YtError.of(statusCode(), answered, error));
  }

  /** Reads the body as one YSON node. */
  <T> T node(Function<Yson, T> reader) throws YtException {
    return read(
        () ->
            reader.apply(
                new YsonParser(body, YsonParser.MAX_DEPTH, MAX_VALUES_IN_NODE).readDocument()));
  }

  <T> T json(Function<Yson, T> reader) throws YtException {
    return read(() -> reader.apply(YsonJson.TEXT.parse(body)));
  }

  List<Yson> rows() throws YtException {
    return rowsIn(body);
  }

  List<Yson> rowsIn(byte[] fragment) throws YtException {
    List<Yson> rows = read(() -> new YsonParser(fragment).readFragment());
    if (!rows.stream().allMatch(row -> row instanceof Yson.MapNode || row.isEntity())) {
      throw unreadable("it has a row that is not a map");
    }
    return rows;
  }

  /** Reads a lookup's rows. A reply that is too short must never pass for missing rows. */
  List<Optional<Yson>> rowsOfKeys(int keyCount) throws YtException {
    List<Yson> rows = rows();
    if (rows.size() != keyCount) {
      throw unreadable("it has " + rows.size() + " rows for " + keyCount + " keys");
    }
    return rows.stream().map(row -> Optional.of(row).filter(any -> !any.isEntity())).toList();
  }

  /** Checks that a write was acknowledged by YTsaurus, not by some page with status 200. */
  void checkAcknowledged() throws YtException {
    if (body.length > 0 || !isFromProxy()) {
      node(Yson::asMap);
    }
  }

  private Optional<String> header(String name) {
    return Optional.ofNullable(headers.getLastHeader(name)).map(Header::getValue);
  }

  private boolean isFromProxy() {
    return headers.containsHeader("X-YT-Proxy") || headers.containsHeader("X-YT-Request-Id");
  }

  private <T> T read(Supplier<T> reader) throws YtException {
    // An empty body means success or no rows, which any web server could claim by accident.
    if (body.length == 0 && !isFromProxy()) {
      throw unreadable("it is empty");
    }
    try {
      return reader.get();
    } catch (YsonException e) {
      throw unreadable(String.valueOf(e.getMessage()));
    }
  }

  YtException unreadable(String problem) {
    return new YtException(
        ErrorCode.PROTOCOL_ERROR,
        "Cannot read the reply from "
            + source
            + (isFromProxy() ? "" : ", which does not seem to be a YTsaurus proxy")
            + ": "
            + problem);
  }

  private ErrorCode statusCode() {
    return switch (status) {
      case HttpStatus.SC_UNAUTHORIZED -> ErrorCode.AUTHENTICATION_ERROR;
      case HttpStatus.SC_FORBIDDEN -> ErrorCode.AUTHORIZATION_ERROR;
      case HttpStatus.SC_REQUEST_TOO_LONG -> ErrorCode.TOO_MANY_ROWS_IN_ROWSET;
      case HttpStatus.SC_TOO_MANY_REQUESTS -> ErrorCode.OVERLOADED;
      default ->
          status >= HttpStatus.SC_SERVER_ERROR ? ErrorCode.UNAVAILABLE : ErrorCode.PROTOCOL_ERROR;
    };
  }
}

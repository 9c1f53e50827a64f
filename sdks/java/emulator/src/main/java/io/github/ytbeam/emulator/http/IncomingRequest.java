package io.github.ytbeam.emulator.http;

import static io.github.ytbeam.emulator.error.Refusal.check;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import io.github.ytbeam.emulator.driver.Command;
import io.github.ytbeam.emulator.driver.Format;
import io.github.ytbeam.emulator.driver.Parameters;
import io.github.ytbeam.emulator.driver.Request;
import io.github.ytbeam.emulator.error.Refusal;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonParser;
import java.io.IOException;
import java.net.URLDecoder;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.HttpHeaders;
import org.apache.hc.core5.http.Method;

/** An HTTP request, read to its end, and the parameters and formats that it carries. */
final class IncomingRequest {
  private static final ImmutableMap<String, Format> FORMATS_BY_MEDIA_TYPE =
      Maps.uniqueIndex(
          List.of(Format.JSON, Format.yson("binary"), Format.TEXT_YSON, Format.yson("pretty")),
          Format::mediaType);

  private final ClassicHttpRequest request;
  private final byte[] body;
  private final List<String> pathAndQuery;

  IncomingRequest(ClassicHttpRequest request) throws IOException {
    HttpEntity entity = request.getEntity();
    this.request = request;
    this.body = entity == null ? new byte[0] : ContentCoding.readBounded(entity.getContent());
    this.pathAndQuery = Splitter.on('?').limit(2).splitToList(request.getPath());
  }

  String path() {
    return pathAndQuery.get(0);
  }

  String pathWithQuery() {
    return request.getPath();
  }

  Optional<String> header(String name) {
    return Optional.ofNullable(request.getFirstHeader(name)).map(Header::getValue);
  }

  /** Returns the coding that a header asks for, or nothing if it is not implemented. */
  Optional<ContentCoding> coding(String header) {
    return ContentCoding.firstOf(header(header).orElse(ContentCoding.IDENTITY.toString()));
  }

  Map<String, Yson> queryParameters() {
    Map<String, Yson> parameters = new LinkedHashMap<>();
    String query = pathAndQuery.size() > 1 ? pathAndQuery.get(1) : "";
    for (String item : Splitter.on('&').omitEmptyStrings().split(query)) {
      List<String> parts = Splitter.on('=').limit(2).splitToList(item);
      String name = URLDecoder.decode(parts.get(0), UTF_8);
      if (name.contains("[")) {
        throw Refusal.notImplemented("nested parameters in a query string, such as %s", name);
      }
      parameters.put(name, Yson.of(parts.size() > 1 ? URLDecoder.decode(parts.get(1), UTF_8) : ""));
    }
    return parameters;
  }

  /** Merges the query string, the header and the body of a POST; the later source wins. */
  Parameters parameters() {
    Map<String, Yson> merged = queryParameters();
    structuredHeader("X-YT-Parameters").ifPresent(header -> merged.putAll(header.asMap()));
    if (isPost() && body.length > 0) {
      check(
          coding(HttpHeaders.CONTENT_ENCODING).equals(Optional.of(ContentCoding.IDENTITY)),
          "Content-Encoding is not supported in a POST body");
      merged.putAll(inputFormatOfHeaders().readNode(body).asMap());
    }
    return new Parameters(merged);
  }

  Request toCommand(Command command, Parameters parameters, ContentCoding coding) {
    return new Request(
        command,
        parameters,
        parameters.find("input_format", Format::of).orElseGet(this::inputFormatOfHeaders),
        isPost() ? new byte[0] : coding.decode(body));
  }

  Format outputFormat(Parameters parameters) {
    return parameters
        .find("output_format", Format::of)
        .or(() -> formatOfHeaders("X-YT-Output-Format", HttpHeaders.ACCEPT))
        .orElseGet(() -> Format.yson("pretty"));
  }

  /** Returns the format of structured headers, in the request and in its reply. */
  Format headerFormat() {
    return header("X-YT-Header-Format").map(YsonParser::parse).map(Format::of).orElse(Format.JSON);
  }

  private boolean isPost() {
    return Method.POST.isSame(request.getMethod());
  }

  private Format inputFormatOfHeaders() {
    return formatOfHeaders("X-YT-Input-Format", HttpHeaders.CONTENT_TYPE).orElse(Format.TEXT_YSON);
  }

  private Optional<Format> formatOfHeaders(String ownHeader, String standardHeader) {
    return structuredHeader(ownHeader)
        .map(Format::of)
        .or(() -> header(standardHeader).map(FORMATS_BY_MEDIA_TYPE::get));
  }

  private Optional<Yson> structuredHeader(String name) {
    Format format = headerFormat();
    try {
      return header(name)
          .map(value -> value.getBytes(ISO_8859_1))
          .or(() -> joinedParts(name))
          .map(format::readNode);
    } catch (IllegalArgumentException e) {
      throw Refusal.from(e).within("Unable to parse %s header", name);
    }
  }

  /** Reads a long value that was encoded in base64 and cut into numbered headers. */
  private Optional<byte[]> joinedParts(String name) {
    StringBuilder encoded = new StringBuilder();
    for (int i = 0; ; i++) {
      Optional<String> part = header(name + i);
      if (part.isEmpty()) {
        part = header(name + "-" + i);
      }
      if (part.isEmpty()) {
        return i == 0
            ? Optional.empty()
            : Optional.of(Base64.getDecoder().decode(encoded.toString()));
      }
      encoded.append(part.get());
    }
  }
}

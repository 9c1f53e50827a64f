package io.github.ytbeam.client.http;

import io.github.ytbeam.client.HttpOptions;
import io.github.ytbeam.protocol.yson.YsonBinary;
import io.github.ytbeam.protocol.yson.YsonText;
import org.apache.hc.client5.http.classic.methods.HttpUriRequestBase;
import org.apache.hc.client5.http.entity.GzipCompressingEntity;
import org.apache.hc.core5.http.HttpHeaders;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.http.message.BasicHeader;

/** Turns calls into HTTP requests. */
final class Requests {
  // By default a null in a column of type any would be stored as a YSON entity, not as null.
  private static final String INPUT_FORMAT =
      "<format=binary;enable_null_to_yson_entity_conversion=%false>yson";
  private static final String BINARY_YSON = "<format=binary>yson";

  // Balancers commonly allow 8 KiB for all the headers, of which the token takes some.
  private static final int MAX_PARAMETER_CHARS = 4 << 10;

  private Requests() {}

  /** Takes an empty token for a request that needs none. */
  static HttpUriRequestBase of(Call call, String token, HttpOptions options) {
    Command command = call.command();
    String parameters = YsonText.write(call.parameters());
    // A proxy takes parameters from the body of any POST, but a command's own input needs the body.
    boolean inBody = parameters.length() > MAX_PARAMETER_CHARS && !command.hasInput();
    HttpUriRequestBase request =
        HttpTransport.request(inBody ? "POST" : command.method(), command.path());
    if (!token.isEmpty()) {
      String label = options.usesBearer() ? "Bearer " : "OAuth ";
      request.setHeader(
          new BasicHeader(HttpHeaders.AUTHORIZATION, label + token, /* sensitive= */ true));
    }
    request.setHeader("X-YT-Header-Format", "<format=text>yson");
    request.setHeader("X-YT-Output-Format", BINARY_YSON);
    if (inBody) {
      request.setHeader("X-YT-Input-Format", BINARY_YSON);
      request.setEntity(new ByteArrayEntity(YsonBinary.write(call.parameters()), null));
    } else {
      request.setHeader("X-YT-Parameters", parameters);
    }
    if (command.hasInput()) {
      request.setHeader("X-YT-Input-Format", INPUT_FORMAT);
      request.setEntity(
          options.compresses() ? new GzipCompressingEntity(call.input()) : call.input());
    }
    if (options.compresses() && command.returnsRows()) {
      request.setHeader(HttpHeaders.ACCEPT_ENCODING, "gzip");
    }
    return request;
  }
}

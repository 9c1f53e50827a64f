package io.github.ytbeam.emulator.http;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.HttpStatus;
import org.apache.hc.core5.http.io.HttpRequestHandler;
import org.apache.hc.core5.http.io.entity.StringEntity;
import org.apache.hc.core5.http.protocol.HttpContext;

/** A layer-7 balancer. It gives each request to the next proxy, whatever its connection. */
final class Balancer implements HttpRequestHandler {
  private static final int MAX_HEADER_CHARS = 8 << 10;

  private final List<HttpRequestHandler> proxies;
  private final AtomicInteger turn = new AtomicInteger();

  Balancer(List<HttpRequestHandler> proxies) {
    this.proxies = proxies;
  }

  @Override
  public void handle(ClassicHttpRequest request, ClassicHttpResponse response, HttpContext context)
      throws IOException, HttpException {
    if (Arrays.stream(request.getHeaders())
        .anyMatch(header -> header.toString().length() > MAX_HEADER_CHARS)) {
      response.setCode(HttpStatus.SC_REQUEST_HEADER_FIELDS_TOO_LARGE);
      response.setEntity(new StringEntity("Request header too large"));
    } else {
      proxies
          .get(Math.floorMod(turn.getAndIncrement(), proxies.size()))
          .handle(request, response, context);
    }
  }
}

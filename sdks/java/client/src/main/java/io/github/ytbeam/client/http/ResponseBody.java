package io.github.ytbeam.client.http;

import io.github.ytbeam.client.ProxyAddress;
import io.github.ytbeam.protocol.error.ErrorCode;
import io.github.ytbeam.protocol.error.YtException;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;
import org.apache.hc.client5.http.classic.methods.HttpUriRequestBase;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.HttpStatus;
import org.apache.hc.core5.http.message.HeaderGroup;
import org.jspecify.annotations.Nullable;

/** The body of a response that is being read. Its methods block, and have no deadline. */
final class ResponseBody {
  private static final int BUFFER_BYTES = 64 << 10;

  private final ProxyAddress proxy;
  private final HttpUriRequestBase request;
  private final ClassicHttpResponse response;
  private final HeaderGroup headers = new HeaderGroup();
  private final @Nullable HttpEntity entity;
  private final PushbackInputStream received;
  private @Nullable InputStream decoded;

  ResponseBody(ProxyAddress proxy, HttpUriRequestBase request, ClassicHttpResponse response)
      throws IOException {
    this.proxy = proxy;
    this.request = request;
    this.response = response;
    this.entity = response.getEntity();
    this.received =
        new PushbackInputStream(
            entity == null ? InputStream.nullInputStream() : entity.getContent());
    headers.setHeaders(response.getHeaders());
    if (entity != null
        && response.getCode() < HttpStatus.SC_REDIRECTION
        && entity.getContentLength() < 0
        && !entity.isChunked()) {
      throw refusal("has neither a length nor chunks, so it may be cut short");
    }
  }

  /** Returns the status and the headers, with all of the body left to {@code rest}. */
  Reply start(Reply.Rest rest) {
    return new Reply(proxy, response.getCode(), headers, new byte[0], rest);
  }

  Reply readAll(int maxBytes) throws IOException {
    if (entity == null || entity.getContentLength() <= maxBytes) {
      Reply reply = read(maxBytes + 1, /* rest= */ null);
      if (reply.body().length <= maxBytes) {
        return reply;
      }
    }
    throw refusal("is larger than the limit of " + maxBytes + " bytes");
  }

  /**
   * Returns the next piece. One with fewer bytes than asked for is the last, and has the trailers.
   */
  Reply read(int bytes, Reply.@Nullable Rest rest) throws IOException {
    byte[] piece;
    try {
      piece = decoded().readNBytes(bytes);
    } catch (EOFException | ZipException e) {
      // A proxy that fails halfway leaves its compressed stream unfinished, and says why after it.
      Reply failed = end(new byte[0]);
      if (failed.error().isEmpty()) {
        throw e;
      }
      return failed;
    }
    return piece.length < bytes
        ? end(piece)
        : new Reply(proxy, response.getCode(), headers, piece, rest);
  }

  private Reply end(byte[] piece) throws IOException {
    if (received.read() >= 0) {
      throw refusal("is not one whole gzip stream");
    }
    if (entity != null && entity.getTrailers() != null) {
      entity.getTrailers().get().forEach(headers::addHeader);
    }
    response.close();
    return new Reply(proxy, response.getCode(), headers, piece, /* rest= */ null);
  }

  private InputStream decoded() throws IOException {
    if (decoded == null) {
      decoded =
          entity != null && "gzip".equals(entity.getContentEncoding()) && !isEmpty()
              ? new GZIPInputStream(received, BUFFER_BYTES)
              : received;
    }
    return decoded;
  }

  private boolean isEmpty() throws IOException {
    int first = received.read();
    if (first >= 0) {
      received.unread(first);
    }
    return first < 0;
  }

  private YtException refusal(String why) {
    // Closing the response instead would read the rest of it.
    request.cancel();
    return new YtException(ErrorCode.PROTOCOL_ERROR, "The reply from " + proxy + " " + why);
  }
}

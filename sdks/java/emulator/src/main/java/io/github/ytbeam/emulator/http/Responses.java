package io.github.ytbeam.emulator.http;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.github.ytbeam.emulator.driver.Format;
import io.github.ytbeam.emulator.driver.Reply;
import io.github.ytbeam.protocol.error.YtError;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonJson;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.HttpHeaders;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.http.io.entity.EntityTemplate;
import org.apache.hc.core5.http.io.entity.HttpEntities;
import org.apache.hc.core5.http.message.BasicHeader;

/** Writes replies and errors the way a proxy does. */
final class Responses {
  private static final String ERROR = "X-YT-Error";
  private static final String CODE = "X-YT-Response-Code";
  private static final String MESSAGE = "X-YT-Response-Message";

  private static final int ROWS_PER_WRITE = 100;

  private Responses() {}

  static void sendJson(ClassicHttpResponse response, Yson value) {
    response.setEntity(
        new ByteArrayEntity(
            json(value).getBytes(US_ASCII), ContentType.create(Format.JSON.mediaType())));
  }

  static void sendError(ClassicHttpResponse response, int status, YtError error) {
    response.setCode(status);
    for (Header field : fieldsOf(error)) {
      response.setHeader(field);
    }
    sendJson(response, error.toYson());
  }

  /** Rows go out in chunks, so that an error can follow them in the trailers. */
  static void sendReply(
      ClassicHttpResponse response,
      Reply reply,
      Format format,
      Format headerFormat,
      ContentCoding coding,
      Closeable connection)
      throws IOException {
    HttpEntity entity =
        reply instanceof Reply.Items items && !format.isJson()
            ? streamed(items, format, coding)
            : new ByteArrayEntity(
                coding.encode(reply.encode(format)),
                ContentType.create(format.mediaType()),
                coding.header(),
                reply instanceof Reply.Tabular);
    if (reply instanceof Reply.Tabular rows) {
      response.setHeader(
          "X-YT-Response-Parameters",
          new String(headerFormat.writeNode(Yson.of(rows.parameters())), US_ASCII));
    }
    if (reply instanceof Reply.Failed failed) {
      entity = HttpEntities.withTrailers(entity, fieldsOf(failed.error()));
    } else if (reply instanceof Reply.Broken) {
      entity = new BrokenEntity(entity, connection);
    }
    response.setEntity(entity);
  }

  /**
   * Writes a table as the client reads it, since it may be far larger than the heap has to spare.
   */
  private static HttpEntity streamed(Reply.Items table, Format format, ContentCoding coding) {
    return new EntityTemplate(
        /* contentLength= */ -1,
        ContentType.create(format.mediaType()),
        coding.header(),
        socket -> {
          try (OutputStream output = coding.encoding(socket)) {
            for (int from = 0; from < table.items().size(); from += ROWS_PER_WRITE) {
              output.write(
                  table.encode(
                      table
                          .items()
                          .subList(from, Math.min(from + ROWS_PER_WRITE, table.items().size())),
                      format));
            }
          }
        });
  }

  static void announceTrailers(ClassicHttpResponse response) {
    response.setHeader(HttpHeaders.TRAILER, String.join(", ", ERROR, CODE, MESSAGE));
  }

  private static Header[] fieldsOf(YtError error) {
    return new Header[] {
      new BasicHeader(ERROR, json(error.toYson())),
      new BasicHeader(CODE, error.code()),
      new BasicHeader(MESSAGE, json(Yson.of(error.message())))
    };
  }

  private static String json(Yson value) {
    return YsonJson.BYTES_AS_CHARACTERS.write(value);
  }
}

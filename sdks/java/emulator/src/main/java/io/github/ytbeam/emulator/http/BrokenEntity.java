package io.github.ytbeam.emulator.http;

import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import org.apache.hc.core5.http.ConnectionClosedException;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.io.entity.HttpEntityWrapper;

/** A chunked body of which only the first half arrives, because the connection is cut. */
final class BrokenEntity extends HttpEntityWrapper {
  private final Closeable connection;

  BrokenEntity(HttpEntity whole, Closeable connection) {
    super(whole);
    this.connection = connection;
  }

  @Override
  public void writeTo(OutputStream output) throws IOException {
    byte[] body = getContent().readAllBytes();
    output.write(body, 0, body.length / 2);
    output.flush();
    // HttpCore writes the last chunk even after an exception, unless the socket is gone.
    connection.close();
    throw new ConnectionClosedException("Closed by an injected fault");
  }
}

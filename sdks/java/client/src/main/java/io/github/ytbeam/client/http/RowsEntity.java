package io.github.ytbeam.client.http;

import io.github.ytbeam.protocol.yson.MapShape;
import io.github.ytbeam.protocol.yson.Yson;
import io.github.ytbeam.protocol.yson.YsonBinary;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.io.entity.AbstractHttpEntity;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;

/** A request's rows, copied to the socket through a small buffer, with no array of them all. */
final class RowsEntity extends AbstractHttpEntity {
  private static final int BUFFER_BYTES = 64 << 10;

  private final List<Yson> rows;
  private final long length;

  private RowsEntity(List<Yson> rows, long length) {
    super((String) null, null);
    this.rows = rows;
    this.length = length;
  }

  /**
   * Streams the rows if they are all packed. Any other's length is known only once it is written.
   */
  static HttpEntity of(List<Yson> rows) {
    long length = 0;
    for (Yson row : rows) {
      int bytes = MapShape.packedBytes(row);
      if (bytes < 0) {
        return new ByteArrayEntity(YsonBinary.writeFragment(rows), null);
      }
      length += bytes + ";".length();
    }
    return new RowsEntity(rows, length);
  }

  @Override
  public long getContentLength() {
    return length;
  }

  @Override
  public void writeTo(OutputStream out) throws IOException {
    YsonBinary buffer = new YsonBinary((int) Math.min(length, 2 * BUFFER_BYTES));
    for (Yson row : rows) {
      if (buffer.node(row).put(';').size() >= BUFFER_BYTES) {
        buffer.writeTo(out);
        buffer.clear();
      }
    }
    buffer.writeTo(out);
  }

  @Override
  public InputStream getContent() {
    return new ByteArrayInputStream(YsonBinary.writeFragment(rows));
  }

  @Override
  public boolean isStreaming() {
    return false;
  }

  @Override
  public void close() {}
}

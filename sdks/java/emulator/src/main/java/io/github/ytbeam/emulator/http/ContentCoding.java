package io.github.ytbeam.emulator.http;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import io.github.ytbeam.emulator.error.Refusal;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.Optional;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import java.util.zip.InflaterInputStream;
import org.jspecify.annotations.Nullable;

/** The compression of a body. */
enum ContentCoding {
  IDENTITY,
  GZIP,
  DEFLATE;

  private static final int MAX_BODY_BYTES = 512 << 20;

  /** Returns the first coding in a header's list that is implemented. */
  static Optional<ContentCoding> firstOf(String header) {
    return Splitter.on(',')
        .trimResults()
        .splitToStream(header)
        .map(item -> item.equals("*") ? IDENTITY.toString() : item.replaceFirst("\\s*;.*", ""))
        .flatMap(name -> Arrays.stream(values()).filter(coding -> coding.toString().equals(name)))
        .findFirst();
  }

  /** Reads a whole body, unless it is absurdly large. */
  static byte[] readBounded(InputStream input) throws IOException {
    byte[] body = input.readNBytes(MAX_BODY_BYTES);
    if (input.read() >= 0) {
      throw Refusal.notImplemented("request bodies of more than %d bytes", MAX_BODY_BYTES);
    }
    return body;
  }

  byte[] decode(byte[] body) {
    if (this == IDENTITY || body.length == 0) {
      return body;
    }
    // The server goes by the data, not the label, and the Python client labels zlib data as gzip.
    boolean isGzip = body[0] == (byte) GZIPInputStream.GZIP_MAGIC;
    InputStream compressed = new ByteArrayInputStream(body);
    try (InputStream input =
        isGzip ? new GZIPInputStream(compressed) : new InflaterInputStream(compressed)) {
      return readBounded(input);
    } catch (IOException e) {
      throw Refusal.of("Error decoding the request body as %s: %s", this, e.getMessage());
    }
  }

  byte[] encode(byte[] body) throws IOException {
    if (this == IDENTITY) {
      return body;
    }
    ByteArrayOutputStream compressed = new ByteArrayOutputStream();
    try (OutputStream output = encoding(compressed)) {
      output.write(body);
    }
    return compressed.toByteArray();
  }

  OutputStream encoding(OutputStream output) throws IOException {
    return switch (this) {
      case IDENTITY -> output;
      case GZIP -> new GZIPOutputStream(output);
      case DEFLATE -> new DeflaterOutputStream(output);
    };
  }

  /** Returns the value of {@code Content-Encoding}, which a plain body does not have. */
  @Nullable String header() {
    return this == IDENTITY ? null : toString();
  }

  @Override
  public String toString() {
    return Ascii.toLowerCase(name());
  }
}

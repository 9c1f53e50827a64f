package io.github.ytbeam.emulator.rpc;

import static io.github.ytbeam.protocol.rpc.WireException.check;

import io.github.ytbeam.emulator.error.Refusal;
import io.github.ytbeam.messages.Envelope;
import io.github.ytbeam.messages.RequestHeader;
import io.github.ytbeam.messages.ResponseHeader;
import io.github.ytbeam.protocol.error.YtError;
import io.github.ytbeam.protocol.rpc.Codec;
import io.github.ytbeam.protocol.rpc.Packet;
import io.github.ytbeam.protocol.rpc.Tag;
import io.github.ytbeam.protocol.rpc.WireErrors;
import io.github.ytbeam.protocol.rpc.WireException;
import io.github.ytbeam.vendor.protobuf.ByteString;
import io.github.ytbeam.vendor.protobuf.Parser;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A request, and the encodings that its header chose for it and for its reply. Where it names no
 * codec, the body is in a legacy envelope and the attachments are not compressed.
 *
 * @param parts the header, the body and the attachments
 */
record Exchange(RequestHeader header, List<byte[]> parts) {
  private static final int ENVELOPE_PREFIX = 2 * Integer.BYTES;
  private static final int ATTACHMENT_BYTES = 64 << 10;

  void checkCodecs() throws WireException {
    Codec.of(header.getRequestCodec());
    Codec.of(header.getResponseCodec());
  }

  <T> T body(Parser<T> parser) throws IOException {
    check(parts.size() > 1, "a request has no body");
    byte[] body = parts.get(1);
    if (header.hasRequestCodec()) {
      return parser.parseFrom(decompress(header.getRequestCodec(), List.of(body)));
    }
    check(body.length >= ENVELOPE_PREFIX, "a body has neither a codec nor an envelope");
    ByteBuffer sizes = ByteBuffer.wrap(body).order(ByteOrder.LITTLE_ENDIAN);
    long start = ENVELOPE_PREFIX + Integer.toUnsignedLong(sizes.getInt());
    long end = start + Integer.toUnsignedLong(sizes.getInt());
    check(end <= body.length, "a body has neither a codec nor an envelope");
    Envelope envelope = Envelope.parseFrom(Arrays.copyOfRange(body, ENVELOPE_PREFIX, (int) start));
    byte[] message = Arrays.copyOfRange(body, (int) start, (int) end);
    return parser.parseFrom(decompress(envelope.getCodec(), List.of(message)));
  }

  /** Returns the attachments, joined. */
  byte[] attachments() throws WireException {
    Refusal.check(parts.size() > 2, "Request is missing rowset in attachments");
    return decompress(header.getRequestCodec(), parts.subList(2, parts.size()));
  }

  Packet success(Answer answer) throws WireException {
    Codec codec = Codec.of(header.getResponseCodec());
    ResponseHeader.Builder reply = ResponseHeader.newBuilder().setRequestId(header.getRequestId());
    byte[] body = answer.body().toByteArray();
    List<byte[]> sent = new ArrayList<>();
    if (header.hasResponseCodec()) {
      sent.add(Tag.RESPONSE.before(reply.setCodec(codec.id()).build()));
      sent.add(codec.compress(body));
    } else {
      sent.add(Tag.RESPONSE.before(reply.build()));
      sent.add(inEnvelope(body));
    }
    ByteString rowset = answer.rowset();
    for (int at = 0; at < rowset.size(); at += ATTACHMENT_BYTES) {
      int end = Math.min(at + ATTACHMENT_BYTES, rowset.size());
      sent.add(codec.compress(rowset.substring(at, end).toByteArray()));
    }
    return Packet.message(sent);
  }

  Packet failure(YtError error) {
    ResponseHeader reply =
        ResponseHeader.newBuilder()
            .setRequestId(header.getRequestId())
            .setError(WireErrors.toMessage(error))
            .build();
    return Packet.message(List.of(Tag.RESPONSE.before(reply)));
  }

  private static byte[] decompress(int codec, List<byte[]> parts) throws WireException {
    return Codec.of(codec).decompress(parts, Bus.MAX_BYTES);
  }

  /** An empty envelope says that the message is not compressed. */
  private static byte[] inEnvelope(byte[] message) {
    byte[] bytes = new byte[ENVELOPE_PREFIX + message.length];
    ByteBuffer.wrap(bytes)
        .order(ByteOrder.LITTLE_ENDIAN)
        .putInt(0)
        .putInt(message.length)
        .put(message);
    return bytes;
  }
}

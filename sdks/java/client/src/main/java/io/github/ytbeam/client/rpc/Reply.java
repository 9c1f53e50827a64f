package io.github.ytbeam.client.rpc;

import com.google.common.net.HostAndPort;
import io.github.ytbeam.protocol.error.ErrorCode;
import io.github.ytbeam.protocol.error.YtException;
import io.github.ytbeam.protocol.rpc.Codec;
import io.github.ytbeam.protocol.rpc.WireException;
import io.github.ytbeam.protocol.rpc.WireRowset;
import io.github.ytbeam.protocol.rpc.WireValue;
import io.github.ytbeam.protocol.yson.YsonException;
import io.github.ytbeam.vendor.protobuf.Parser;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** A proxy's answer to a call that has succeeded. */
record Reply(HostAndPort source, BusConnection.Answer answer) {
  /** Makes something of a reply, and throws if the reply is not what it should be. */
  @FunctionalInterface
  interface Reader<T> {
    T read(Reply reply) throws IOException;
  }

  <T> T as(Reader<T> reader) throws YtException {
    try {
      return reader.read(this);
    } catch (IOException | YsonException e) {
      throw new YtException(
          ErrorCode.PROTOCOL_ERROR,
          "Cannot read the reply from the RPC proxy " + source + ": " + e.getMessage());
    }
  }

  <T> T body(Parser<T> parser) throws IOException {
    return parser.parseFrom(decompress(0, 1));
  }

  List<Optional<List<WireValue>>> rowset() throws WireException {
    return WireRowset.read(decompress(1, answer.parts().size()));
  }

  private byte[] decompress(int from, int to) throws WireException {
    WireException.check(!answer.parts().isEmpty(), "it has no body");
    return Codec.of(answer.header().getCodec())
        .decompress(answer.parts().subList(from, to), BusConnection.MAX_REPLY_BYTES);
  }
}
